"""Any text, in any place of a document, comes out of each format as that text. Real parsers are the oracles."""

import re
import shutil
import subprocess
import unicodedata
from html.parser import HTMLParser

import pytest
from awkward_names import NAMES
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from statkern._reports.characters import visible
from statkern._reports.document import Bar, Cell, Column, Document, Paragraph, Table
from statkern._reports.formats import write

MARKUP = [*"\\`*_[]()<>&|$~#!-+.:;1a \n\x1b", "模", "e\u0301", "&lt;", "<b>", "**", "==="]
names = st.sampled_from(NAMES) | st.lists(st.sampled_from(MARKUP), min_size=1).map("".join) | st.text(min_size=1)
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def everywhere(name):
    table = Table(name, [Column(name, numeric=False), Column(name)], [[Cell(name), Cell("[-1, +2]", True, "*")]], name)
    return Document(name, [table, Paragraph(name, "claim")])


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def columns(line):
    marks = sum(unicodedata.category(c) in ("Mn", "Me", "Cf") for c in line)
    return len(line) - marks + sum(unicodedata.east_asian_width(c) in "WF" and c.isprintable() for c in line)


def compile_latex(source, folder):
    page = f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{source}\n\\end{{document}}\n"
    (folder / "report.tex").write_text(page, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-draftmode", "report.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="latin-1", check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


@given(names, st.integers(1, 8))
def test_text_fits_80_columns_and_holds_no_control_character(name, copies):
    for line in write(everywhere(name * copies), "text").split("\n"):
        assert columns(line) <= 80
        assert not any(unicodedata.category(c) == "Cc" or c == "\u202e" for c in line)


def test_text_lines_up_wide_characters():
    table = Table(
        "t", [Column("Model", False), Column("x")], [[Cell(n), Cell("1")] for n in ("模型模型", "e\u0301", "a")]
    )
    assert {columns(line) for line in write(Document("", [table]), "text").splitlines()[2:]} == {11}


def test_text_splits_a_wide_table_and_loses_no_cell():
    cells = [Cell(f"{k}.00000") for k in range(30)]
    table = Table("t", [Column("Unit", False), *(Column(f"m{k}") for k in range(30))], [[Cell("u"), *cells]])
    lines = write(Document("", [table]), "text").splitlines()
    assert max(map(len, lines)) <= 80
    assert [word for line in lines if line.startswith("u") for word in line.split()[1:]] == [c.text for c in cells]


@given(names.filter(lambda name: visible(name).strip()))
def test_markdown_renders_to_the_same_text(name):
    page = Parsed(MarkdownIt().enable(["table", "strikethrough"]).render(write(everywhere(name), "markdown")))
    assert page.tags == {"h3", "table", "thead", "tbody", "tr", "th", "td", "strong", "sup", "p"}
    assert page.texts.count(visible(name).strip()) >= 6


@given(names, st.sampled_from(["html", "notebook"]))
def test_html_holds_the_same_text(name, format):
    source = write(everywhere(name), format)
    assert source.isascii()
    assert Parsed(source).tags == Parsed(write(everywhere("plain"), format)).tags
    if name.isprintable():
        assert Parsed(source).texts.count(name) >= 6


def test_html_fetches_nothing_and_draws_open_intervals():
    inf, nan = float("inf"), float("nan")
    bars = [Bar(0.1, 0.2, inf, "better"), Bar(-inf, 0, inf, "inconclusive"), Bar(nan, 0, nan, "inconclusive")]
    page = write(Document("t", [Table("t", [Column("m", False)], [[Cell("a")]] * 3, bars=bars)]), "html")
    assert page.startswith("<!DOCTYPE html>")
    assert page.count("<svg") == 3
    assert not re.search(r"<script|<link|src=|href=|url\(|@import|nan|inf\b", page)


@needs_latex
def test_latex_compiles_with_any_character(tmp_path):
    characters = [chr(point) for point in [*range(0x250), *range(0x370, 0x400), *range(0x2000, 0x2030), 0xD800]]
    runs = ["".join(characters[start : start + 40]) for start in range(0, len(characters), 40)]
    rows = [[Cell(c + "x"), Cell(c)] for c in [*characters[32:127], *NAMES]]
    blocks = [block for name in [*NAMES, *runs] for block in everywhere(name).blocks]
    blocks += [Table("t", [Column("(m", False), Column("x")], rows)]
    blocks += [Table("t", [Column(c + "x", False)], [[Cell(c + "x")]]) for c in "([*"]
    compile_latex(write(Document("", blocks), "latex"), tmp_path)


@needs_latex
def test_a_huge_latex_table_continues_on_further_pages(tmp_path):
    rows = [[Cell(f"unit {i}"), *[Cell("0.123 ± 0.010")] * 8] for i in range(1100)]
    source = write(Document("", [Table("t", [Column("Unit", False), *[Column("m")] * 8], rows)]), "latex")
    assert source.count("0.123") == 8800
    assert "too large" not in compile_latex(source, tmp_path)


def test_latex_sets_numbers_as_mathematics_and_leaves_names_alone():
    claim = Paragraph("gpt-4 at lr=1e-3 (-0.5), p = 3.2e-12, n = 1,000, alpha = 0.05.")
    table = Table("t", [Column("m", False), Column("x")], [[Cell("a--b"), Cell("0.5 ± 0.1", True, "†")]])
    source = write(Document("", [claim, table]), "latex")
    assert r"gpt-4 at lr=1e-3 ($-0.5$), $p = 3.2{\times}10^{-12}$, $n = 1{,}000$, $\alpha = 0.05$." in source
    assert r"a-{}-b & $\mathbf{0.5}\,{\scriptstyle\pm 0.1}$\rlap{\textsuperscript{$\dagger$}} \\" in source


def test_an_unknown_format_names_the_known_ones():
    with pytest.raises(ValueError, match="format must be one of 'text', 'markdown'"):
        write(everywhere("a"), "pdf")

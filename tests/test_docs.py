"""Every `pycon` block in the manual and every docstring example runs, and prints what it shows."""

import doctest
import re
from pathlib import Path

import numpy as np
import pytest

import statkern as stk

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = sorted((ROOT / "src").rglob("*.py"))
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def with_examples(paths):
    return [pytest.param(path, id=str(path.relative_to(ROOT))) for path in paths if ">>> " in path.read_text("utf-8")]


def failures(text, path, names):
    report = []
    test = doctest.DocTestParser().get_doctest(text, names, path.name, str(path), 0)
    outcome = doctest.DocTestRunner(optionflags=FLAGS, verbose=False).run(test, out=report.append)
    assert outcome.attempted
    return "".join(report)


@pytest.mark.parametrize("page", with_examples(PAGES))
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"(?ms)^```pycon\n(.*?)^```", page.read_text("utf-8"))
    examples = "\n".join(re.sub(r"\n\n+", "\n", block) for block in blocks)  # to doctest a blank line ends the output
    report = failures(examples, page, {})
    assert not report, report


@pytest.mark.parametrize("source", with_examples(SOURCES))
def test_docstrings(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    docstrings = [text for text in source.read_text("utf-8").split('"""')[1::2] if ">>> " in text]
    report = "".join(failures(text, source, {"np": np, "stk": stk}) for text in docstrings)
    assert not report, report

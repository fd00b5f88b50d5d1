"""Markdown with GitHub's tables."""

import html
import re

from statkern._reports.characters import pad, visible, width
from statkern._reports.document import Cell, Document, Paragraph, Table

_MARKUP = re.compile(
    r"""[\\`*\[\]|$~@{}\#]
    | (?<![^\W_])_ | _(?![^\W_])    # an underscore inside a word is no emphasis
    | :(?=\S) | (?<=www)\.          # bare links and emoji codes
    """,
    re.VERBOSE,
)
_HTML = re.compile(r"[<&](?! )|>")  # written as entities, since not every dialect lets a backslash escape them
_LIST_ITEM = re.compile(r"^(\d*)([-+.)])(?= |$)")
_MOST_PADDING = 40


def write(document: Document) -> str:
    """The document as Markdown, with the tables lined up so that the source reads well too."""
    return "\n\n".join(_table(b) if isinstance(b, Table) else _paragraph(b) for b in document.blocks) + "\n"


def _escape(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", visible(text).strip())
    return _LIST_ITEM.sub(r"\1\\\2", _HTML.sub(lambda found: html.escape(found[0]), text))


def _paragraph(paragraph: Paragraph) -> str:
    return ("> **Note:** " if paragraph.role == "note" else "") + _escape(paragraph.text)


def _table(table: Table) -> str:
    flags = [column.numeric for column in table.columns]
    grid = [
        [_escape(column.heading) for column in table.columns],
        *([*map(_cell, row, flags, strict=True)] for row in table.rows),
    ]
    widths = [min(max(3, *map(width, column)), _MOST_PADDING) for column in zip(*grid, strict=True)]
    dashes = ["-" * (size - 1) for size in widths]
    grid.insert(1, [f"{rule}:" if numeric else f":{rule}" for rule, numeric in zip(dashes, flags, strict=True)])
    lines = [f"| {' | '.join(map(pad, row, widths, flags, strict=True))} |" for row in grid]
    return "\n\n".join(filter(None, [f"### {_escape(table.title)}", "\n".join(lines), _escape(table.legend)]))


def _cell(cell: Cell, numeric: bool) -> str:
    text = _escape(cell.text)
    if numeric:
        text = text.replace("\\[", "[").replace("\\]", "]")  # an interval is no link
    return (f"**{text}**" if cell.bold else text) + (f"<sup>{_escape(cell.mark)}</sup>" if cell.mark else "")

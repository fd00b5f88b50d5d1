"""Plain text for a terminal of 80 columns."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from statkern._reports.characters import pad, visible, width, wrap
from statkern._reports.document import Cell, Document, Paragraph, Table
from statkern._reports.formats.panels import GUTTER, panels, span

COLUMNS = 80
_HEADING_ROOM = 36


def write(document: Document) -> str:
    """The document as lines of at most 80 columns, with no final newline."""
    parts = (_table(block) if isinstance(block, Table) else _paragraph(block) for block in document.blocks)
    return "\n\n".join("\n".join(line.rstrip() for line in lines) for lines in parts)


def _paragraph(paragraph: Paragraph) -> list[str]:
    return wrap(("Note: " if paragraph.role == "note" else "") + visible(paragraph.text), COLUMNS)


def _table(table: Table) -> list[str]:
    headings = (wrap(visible(column.heading), _HEADING_ROOM) for column in table.columns)
    head = list(zip_longest(*headings, fillvalue=""))
    rows = [[*map(_cell, row)] for row in table.rows]
    widths = [max(map(width, column)) for column in zip(*head, *rows, strict=True)]
    if table.split_names and span(widths) - GUTTER > COLUMNS:
        rows = list(_under_headings(table.split_names, rows))
        widths[0] = max(width(row[0]) for row in [*head, *rows])
    lines = wrap(visible(table.title), COLUMNS)
    fits_with_narrow_gutters = sum(widths) + len(widths) - 1 <= COLUMNS
    for panel in panels(widths, span(widths) if fits_with_narrow_gutters else COLUMNS - width(head[0][0])):
        # Numbers keep their room. If narrower gutters do not make enough for a name, it gets a line above them.
        left = COLUMNS - span([widths[k] for k in panel])
        gutter = 1 if left < widths[0] <= left + len(panel) else GUTTER
        room = max(left, 0) if widths[0] > left + len(panel) else widths[0]
        rule = ["-" * room, *("-" * size for size in widths[1:])]
        body = len(rows) - table.footer
        lines.append("")
        for name, *cells in [*head, rule, *rows[:body], *([rule] if table.footer else []), *rows[body:]]:
            own_line = width(name) > room or not cells
            if own_line:
                lines += wrap(name, COLUMNS)
            if cells:
                padded = [pad(cells[k - 1], widths[k], table.columns[k].numeric) for k in panel]
                lines.append((" " * gutter).join([pad("" if own_line else name, room, False), *padded]))
    return [*lines, "", *wrap(visible(table.legend), COLUMNS)] if table.legend else lines


def _under_headings(names: Sequence[tuple[str, str]], rows: Sequence[list[str]]) -> Iterator[list[str]]:
    previous = None
    for (heading, name), row in zip(names, rows, strict=True):
        if heading != previous:
            yield [visible(previous := heading)]
        yield [f"  {visible(name)}", *row[1:]]


def _cell(cell: Cell) -> str:
    return visible(cell.text) + (f" ({cell.mark})" if cell.mark else "")

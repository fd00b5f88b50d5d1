"""HTML with no script and nothing to fetch: a whole page, or a fragment for a notebook."""

import math
from collections.abc import Sequence
from html import escape

from statkern._reports.characters import visible
from statkern._reports.document import Bar, Cell, Document, Paragraph, Table

# Every rule is scoped and no background is set, so a fragment takes on its notebook's theme, light or dark.
_STYLE = """
.statkern { line-height: 1.5; overflow-wrap: anywhere }
.statkern h2 { font-size: 1.05em; margin: 1.6em 0 .4em }
.statkern p { max-width: 50em; margin: .7em 0; text-align: left }
.statkern .scroll { overflow-x: auto }
.statkern table { border-collapse: collapse; table-layout: auto; width: max-content; margin: 0;
  font-variant-numeric: tabular-nums; border-top: 2px solid; border-bottom: 2px solid }
.statkern table th, .statkern table td { padding: .25em .8em; text-align: left; white-space: nowrap }
.statkern table th { white-space: normal; max-width: 20em; overflow-wrap: break-word }
.statkern thead th { border-bottom: 1px solid; vertical-align: bottom }
.statkern tbody th, .statkern tfoot th { font-weight: normal }
.statkern tbody tr:hover { background: #8882 }
.statkern tfoot { border-top: 1px solid }
.statkern table .number { text-align: right }
.statkern sup { display: inline-block; width: 0; line-height: 0 }
.statkern svg { display: block; overflow: visible; stroke: currentColor; fill: currentColor }
.statkern .better { color: #1a7bc4 }
.statkern .worse { color: #cf5300 }
.statkern .inconclusive, .statkern .detail { opacity: .75 }
.statkern .detail { font-size: .9em }
.statkern .claim, .statkern .note { margin: 1.1em 0; padding: .5em .9em; border-left: 3px solid #888;
  background: #8881 }
.statkern .note { border-color: #e0a100; background: #e0a10018 }
"""
_PAGE_STYLE = """
:root { color-scheme: light dark }
body { font: 15px system-ui, sans-serif; max-width: 72em; margin: 2.5em auto; padding: 0 1.2em }
h1 { font-size: 1.5em; overflow-wrap: anywhere }
"""
_BAR_WIDTH = 140


def write_page(document: Document) -> str:
    """The document as a page that stands alone. It is ASCII, so it can be saved in any encoding."""
    title = _text(document.title)
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>{_PAGE_STYLE}{_STYLE}</style>\n</head>\n"
        f"<body>\n<h1>{title}</h1>\n{_body(document)}\n</body>\n</html>\n"
    )


def write_fragment(document: Document) -> str:
    """The document as one element with its styles."""
    return f"<style>{_STYLE}</style>\n{_body(document)}"


def _body(document: Document) -> str:
    blocks = (_table(block) if isinstance(block, Table) else _paragraph(block) for block in document.blocks)
    # The last two classes keep a notebook's MathJax from reading what lies between two dollar signs.
    return "\n".join(['<div class="statkern tex2jax_ignore mathjax_ignore">', *blocks, "</div>"])


def _text(text: str) -> str:
    return escape(visible(text)).encode("ascii", "xmlcharrefreplace").decode()


def _paragraph(paragraph: Paragraph) -> str:
    return f'<p class="{paragraph.role}">{"<b>Note:</b> " * (paragraph.role == "note")}{_text(paragraph.text)}</p>'


def _table(table: Table) -> str:
    flags = [column.numeric for column in table.columns]
    head = [f'<th scope="col"{_classes(c.numeric)}>{_text(c.heading)}</th>' for c in table.columns]
    rows = [
        [f'<th scope="row">{_text(row[0].text)}</th>', *map(_cell, row[1:], flags[1:], strict=True)]
        for row in table.rows
    ]
    if table.bars:
        head.append("<th></th>")
        for row, drawing in zip(rows, _drawings(table.bars), strict=True):
            row.append(f"<td>{drawing}</td>")
    body = len(rows) - table.footer
    lines = [f"<h2>{_text(table.title)}</h2>", '<div class="scroll"><table>']
    for tag, section in (("thead", [head]), ("tbody", rows[:body]), ("tfoot", rows[body:])):
        if section:
            lines += [f"<{tag}>", *(f"<tr>{''.join(row)}</tr>" for row in section), f"</{tag}>"]
    lines.append("</table></div>")
    return "\n".join([*lines, _paragraph(Paragraph(table.legend))] if table.legend else lines)


def _classes(numeric: bool, tone: str = "") -> str:
    names = f"{'number' * numeric} {tone}".strip()
    return f' class="{names}"' if names else ""


def _cell(cell: Cell, numeric: bool) -> str:
    text = f"<b>{_text(cell.text)}</b>" if cell.bold else _text(cell.text)
    mark = f"<sup>{_text(cell.mark)}</sup>" if cell.mark else ""
    return f"<td{_classes(numeric, cell.tone)}>{text}{mark}</td>"


def _drawings(bars: Sequence[Bar]) -> list[str]:
    """Each interval as a small picture, on one scale that includes zero. An open end runs to the edge."""
    finite = [0.0, *(value for bar in bars for value in bar[:3] if math.isfinite(value))]
    left, extent = min(finite), (max(finite) - min(finite)) or 1.0

    def x(value: float) -> str:
        return f"{_BAR_WIDTH * min(max(0.08 + 0.84 * (value - left) / extent, 0), 1):.1f}"

    def draw(bar: Bar) -> str:
        shapes = f'<path d="M{x(0)} -6v28" stroke="#888"/>'
        if bar.low <= bar.high:
            shapes += f'<path d="M{x(bar.low)} 8H{x(bar.high)}" stroke-width="2"/>'
        if math.isfinite(bar.estimate):
            shapes += f'<circle cx="{x(bar.estimate)}" cy="8" r="3"/>'
        return f'<svg class="{bar.tone}" width="{_BAR_WIDTH}" height="16" aria-hidden="true">{shapes}</svg>'

    return [draw(bar) for bar in bars]

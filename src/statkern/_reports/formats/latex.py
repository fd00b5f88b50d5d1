"""A LaTeX fragment whose tables need the booktabs package and no other."""

import math
from collections.abc import Iterator, Sequence

from statkern._reports.characters import visible, wrap
from statkern._reports.document import Cell, Document, Paragraph, Table
from statkern._reports.formats.latex_escapes import escape, figure, prose
from statkern._reports.formats.panels import panels, span

# Widths are counted in digits. So many fit across the article class's page, in each size of type.
_SIZES = {r"\small": 74, r"\footnotesize": 81, r"\scriptsize": 86}
_WIDEST = 100  # the 5.5 inches of most conference styles; on a narrower page such a table is centred on the text
_NAME_ROOM = 26
_HEADING_ROOM = 16
_LINES_A_PAGE = 38
_MOST_WAITING_FLOATS = 12  # LaTeX stops with an error when too many wait for a page


def write(document: Document) -> str:
    """The document as table floats and paragraphs. A table too large for a page continues in further floats."""
    parts, floats = [r"% Needs \usepackage{booktabs}"], 0
    for block in document.blocks:
        if isinstance(block, Paragraph):
            text = (r"\emph{Note:} " if block.role == "note" else "") + prose(block.text)
            parts.append(f"\\begin{{sloppypar}}\n{text}\n\\end{{sloppypar}}")  # names seldom hyphenate
            continue
        for source in _floats(block):
            floats += 1
            parts.append(source + ("" if floats % _MOST_WAITING_FLOATS else "\n\\clearpage"))
    return "\n\n".join(parts) + "\n"


def _floats(table: Table) -> Iterator[str]:
    names = [wrap(visible(row[0].text), _NAME_ROOM) for row in table.rows]
    headings = [wrap(visible(column.heading), _HEADING_ROOM) for column in table.columns]
    cells = [[line for name in names for line in name]]
    cells += [[row[k].text for row in table.rows] for k in range(1, len(headings))]
    widths = [max(map(_width, {*heading, *column})) for heading, column in zip(headings, cells, strict=True)]
    runs = panels(widths, _WIDEST - widths[0])
    widest = widths[0] + max(span([widths[k] for k in run]) for run in runs)
    size = next((size for size, room in _SIZES.items() if widest <= room), r"\scriptsize")

    caption = prose(f"{table.title}. {table.legend}".strip())
    for run in runs:
        alignment = "".join("r" if table.columns[k].numeric else "l" for k in run)
        for page in _pages([len(name) for name in names]):
            lines = [r"\begin{table}[htbp]", f"\\caption{{{caption}}}", r"\smallskip"]
            lines += [
                size + r"\setlength{\tabcolsep}{0.45em}",
                f"\\centerline{{\\begin{{tabular}}{{l{alignment}}}",
                r"\toprule",
            ]
            lines += [_row([_stack(headings[k], "b", table.columns[k].numeric) for k in (0, *run)]), r"\midrule"]
            for index in page:
                if index == len(names) - table.footer:
                    lines.append(r"\midrule")
                figures = [_cell(table.rows[index][k], table.columns[k].numeric) for k in run]
                lines.append(_row([_stack(names[index], "t", False), *figures]))
            yield "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", r"\end{table}"])
            caption = prose(f"{table.title} (continued).")


def _width(text: str) -> int:
    """An estimate from Computer Modern's metrics."""
    mean, sign, sd = text.partition(" ± ")
    if sign:
        return math.ceil(1.15 * _advance(mean) + 0.85 * _advance(sd) + 1.4)  # bold, and smaller
    return math.ceil(_advance(text))


def _advance(text: str) -> float:
    return sum(0.6 if c in ".,:;()[] fijlt" else 1.5 if c in "+<%mw" or c.isupper() else 1 for c in text)


def _pages(heights: Sequence[int]) -> Iterator[range]:
    start = used = 0
    for index, height in enumerate(heights):
        if used and used + height > _LINES_A_PAGE:
            yield range(start, index)
            start, used = index, 0
        used += height
    yield range(start, len(heights))


def _row(cells: Sequence[str]) -> str:
    # A booktabs rule reads a parenthesis that follows it as an option.
    return ("{}" if cells[0].lstrip().startswith("(") else "") + " & ".join(cells) + r" \\"


def _stack(lines: Sequence[str], anchor: str, flush_right: bool) -> str:
    if len(lines) == 1:
        return escape(lines[0])
    stacked = (r" \\ " if flush_right else r" \\ \enspace ").join(map(escape, lines))
    return f"\\begin{{tabular}}[{anchor}]{{@{{}}{'r' if flush_right else 'l'}@{{}}}}{stacked}\\end{{tabular}}"


def _cell(cell: Cell, numeric: bool) -> str:
    text = figure(cell.text, cell.bold) if numeric else escape(cell.text)
    return text + (f"\\rlap{{\\textsuperscript{{{escape(cell.mark)}}}}}" if cell.mark else "")

"""Detect the delimiter and the header row of delimited text from its first lines."""

import csv
import re
from collections import Counter
from contextlib import suppress
from io import TextIOWrapper
from itertools import accumulate, chain, islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Array
from statkern._table._cell_text import BOOLEAN, DECIMAL, INTEGER, INVALID
from statkern._table.text import classify_strings

_DELIMITERS = "\t;,|"  # a tie goes to the earlier, since a comma can also be a decimal mark
_MIN_HEAD_LINES, _MAX_HEAD_LINES, _HEAD_CHARACTERS = 8, 200, 1 << 15
_NUMBER = INTEGER | DECIMAL


class CsvDialect(NamedTuple):
    """How to split a file. Its data start at byte `offset`, below `row_offset` rows that include any titles."""

    delimiter: str
    headers: list[str]
    offset: int = 0
    row_offset: int = 0
    title_count: int = 0


class _Sample(NamedTuple):
    delimiter: str
    rows: list[list[str]]
    line_counts: list[int]  # for each number of rows, the lines that they take


def read_head(text: memoryview) -> list[str]:
    """Return the first lines, with their line ends."""
    head, size = [], 0
    for line in islice(TextIOWrapper(pa.BufferReader(text), "utf-8", newline=""), _MAX_HEAD_LINES):
        head.append(line)
        if (size := size + len(line)) > _HEAD_CHARACTERS and len(head) >= _MIN_HEAD_LINES:
            break
    return head


def detect_dialect(text: memoryview, name: str, header: bool | None, delimiter: str | None = None) -> CsvDialect:
    """Return the dialect of `text`. Its headers are padded with "" to the widest of the first rows."""
    head = read_head(text)
    if not "".join(head).strip():
        raise InputError("is empty", location=name)
    delimiter, rows, line_counts = _split_rows(head, delimiter) if delimiter else _detect_delimiter(head)
    if not (width := _get_usual_width(rows)[0]):
        raise InputError("has no rows of data", location=name)
    top, is_header = _find_top_row(rows, width)
    if header is None and is_header is None:
        raise InputError(
            f"({', '.join(rows[top]):.60}) could be column names or data",
            parameter="header",
            location=f"row {top + 1} of {name}",
            remedy=f"pass {format_argument('header', True)} or {format_argument('header', False)}",
        )
    if is_header if header is None else header:
        headers, start = rows[top], top + 1
        if (
            delimiter in "\t "
            and len(headers) == width - 1
            and all(any(row[width - 1 :]) for row in rows[start:] if row)
        ):
            headers = ["", *headers]  # R omits the header of its row names
    else:
        headers, start = [f"column{number}" for number in range(1, width + 1)], top
    offsets = list(accumulate((len(line.encode()) for line in head[: line_counts[start]]), initial=0))
    padding = [""] * (max(map(len, rows[top:])) - len(headers))
    return CsvDialect(delimiter, headers + padding, offsets[-1], start, sum(map(any, rows[:top])))


def _split_rows(head: list[str], delimiter: str) -> _Sample:
    lines = [" ".join(line.split()) + "\n" for line in head] if delimiter == " " else head
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, line_counts = [], [0]
    with suppress(csv.Error):  # a field over the module's size limit ends the sample
        for row in reader:
            rows.append(list(map(str.strip, row)))
            line_counts.append(reader.line_num)
    return _Sample(delimiter, rows, line_counts)


def _get_usual_width(rows: list[list[str]]) -> tuple[int, float]:
    """Return the most common number of fields, and the fraction of rows that have it."""
    filled = [row for row in rows if any(row)]
    widths = Counter(map(len, [row for row in filled if not row[0].startswith("#")] or filled))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    return width, widths[width] / max(widths.total(), 1)


def _detect_delimiter(head: list[str]) -> _Sample:
    first, *others = [line.strip() for line in head if line.strip()]
    if "," not in first and others and all(re.fullmatch(r"-?\d++(,\d++)?", line) for line in others):
        return _split_rows(head, "\t")  # one column of numbers with decimal commas
    samples = [_split_rows(head, delimiter) for delimiter in _DELIMITERS if any(delimiter in line for line in head)]
    fits = [(sample, *_get_usual_width(sample.rows)) for sample in samples]
    if fractions := [(fraction, sample) for sample, width, fraction in fits if width > 1]:
        return max(fractions, key=itemgetter(0))[1]
    _, rows, _ = aligned = _split_rows(head, " ")
    is_aligned = _get_usual_width(rows)[0] > 1 and (classify_strings(rows[-1] + rows[len(rows) // 2]) & _NUMBER).any()
    return aligned if is_aligned else _split_rows(head, ",")


def _find_top_row(rows: list[list[str]], width: int) -> tuple[int, bool | None]:
    """Return the table's first row, and whether it is a header; None if it could be either."""
    kinds = classify_strings(chain.from_iterable((row + [""] * width)[:width] for row in rows)).reshape(-1, width)
    is_number, is_text, filled_counts = kinds & _NUMBER != 0, kinds & (INVALID | BOOLEAN) != 0, (kinds != 0).sum(axis=1)
    is_comment = np.array([bool(row) and row[0].startswith("# ") for row in rows])
    lengths = np.array(list(map(len, rows)))
    body = np.flatnonzero((lengths >= width) & list(map(any, rows)))
    body = body[len(body) // 2 :]
    is_numeric = is_number[body].sum(axis=0) > is_text[body].sum(axis=0)
    usual_count = np.sort(filled_counts[body])[len(body) // 2]
    is_data = (
        (lengths >= width) & (2 * filled_counts > usual_count) & ~is_comment & (is_number & is_numeric).any(axis=1)
    )
    first_data = int(np.argmax(is_data)) if is_data.any() else len(rows)
    # The first cell is not counted, since an index column has no name and a title has nothing else.
    name_counts = (is_number | is_text)[:, int(width > 1) :].sum(axis=1) * ~(is_comment & (lengths > width))
    above = [index for index in range(first_data) if any(rows[index])]
    top = max(above, key=lambda index: (name_counts[index], not is_comment[index]), default=0)
    if first_data == len(rows):
        return top, True
    if above and width == 1:
        return above[-1], True
    if above and (2 * name_counts[top] >= usual_count - 1 or len(rows[top]) == width - 1 == 1):
        return top, True
    return first_data, _is_numeric_header(rows[first_data], kinds[first_data, is_numeric], bool(kinds[body, 0].all()))


def _is_numeric_header(row: list[str], numeric_kinds: Array, has_row_names: bool) -> bool | None:
    """Return whether a first row that holds numbers is a header, such as one of checkpoints or learning rates."""
    if len(row) == 1:  # pandas heads an unnamed column with 0
        return None if row[0] == "0" else False
    return True if (not row[0] and has_row_names) or (numeric_kinds & INVALID).any() else None

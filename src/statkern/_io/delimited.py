"""Read CSV, TSV and aligned text with Arrow. Every cell is read as text, and its column's role decides its type."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pyarrow.compute as pc
lazy import pyarrow.csv as arrow_csv

from statkern._core.errors import InputError
from statkern._core.ids import text_buffers
from statkern._core.inputs import Integers
from statkern._core.tasks import thread_count
from statkern._io._text_scan import normalize_quotes
from statkern._io.csv_dialect import CsvDialect, detect_dialect
from statkern._io.source import Source, check_column_count, get_memory_pool
from statkern._table.columns import Column, TextColumn
from statkern._table.table import Table, build_locator, check_headers
from statkern._table.text import Strings

_BLOCK_BYTES, _MAX_BLOCK_BYTES = 1 << 21, 2**31 - 1
_SECONDS_PER_BYTE = 3e-9


def read_delimited(source: Source, delimiter: str | None = None) -> Table:
    dialect = detect_dialect(source.utf8, source.name, source.options.header, delimiter)
    check_column_count(len(dialect.headers), source.name)
    check_headers(dialect.headers, source.name)
    table = split_fields(source, dialect)
    note = f"The table starts at row {max(dialect.row_offset, dialect.title_count + 1)}; the text above is ignored."
    return table.add_notes(parse_notes=[note] * bool(dialect.title_count))


def split_fields(source: Source, dialect: CsvDialect, row_noun: str = "row") -> Table:
    """Return the rows below the header, without empty rows, comments and empty columns that have no header."""
    body, delimiter = source.utf8[dialect.offset :], dialect.delimiter
    has_quotes, has_spaces, has_tabs, has_unicode = source.special_bytes
    if delimiter == " ":
        body = memoryview(b"\n".join(b" ".join(line.split()) for line in bytes(body).splitlines()))
    body = body[: len(body) - len(tail := bytes(body[-1024:])) + len(tail.rstrip(b"\r\n\0\x1a"))]
    if not body:
        raise InputError("has no rows of data", location=source.name)
    body = memoryview(bytearray(body)) if has_quotes and body.readonly else body
    unclosed, line_end_count = normalize_quotes(body, ord(delimiter)) if has_quotes else (-1, 0)
    if unclosed >= 0:
        row = dialect.row_offset + len(bytes(body[: unclosed + 1]).splitlines()) - line_end_count
        cause, remedy = "opens a quote that does not close at the end of its cell", 'close it; a quote in a cell is ""'
        raise InputError(cause, location=f"row {row} of {source.name}", remedy=remedy)
    parsed, row_numbers = _parse_rows(body, dialect, source, line_end_count > 0)
    needs_trimming = has_unicode or (has_spaces and delimiter != " ") or (has_tabs and delimiter not in " \t")
    columns = [_to_column(pc.utf8_trim_whitespace(each) if needs_trimming else each) for each in parsed.columns]
    is_blank = np.ones(len(row_numbers), bool)
    used: dict[str, Column] = {}
    for number, (header, column) in enumerate(zip(dialect.headers, columns, strict=True), 1):
        if header and not is_blank.any():
            used[header] = column
            continue
        is_blank &= (is_empty := np.concatenate([is_blank[:0], *(o[1:] == o[:-1] for o, _ in column.strings.chunks)]))
        if header or not (used or is_empty.all()):
            used[header] = column
        elif not is_empty.all():
            row = int(np.argmin(is_empty))
            raise InputError(
                f"has {column.get_label(row)!r:.60} in column {number}, which has no header",
                location=f"row {row_numbers[row]} of {source.name}",
                remedy="name that column, or put quotes around a cell that holds the delimiter",
            )
    locate = build_locator(source.name, row_numbers, row_noun)
    table = Table(used, len(row_numbers), source.name, locate, row_numbers=row_numbers)
    table = replace(table, has_semicolons=dialect.delimiter == ";")
    return table.take(np.flatnonzero(~is_blank)) if is_blank.any() else table


def _to_column(text: Any) -> TextColumn:
    return TextColumn(Strings([text_buffers(chunk) for chunk in text.chunks if len(chunk)]))


def _parse_rows(body: memoryview, dialect: CsvDialect, source: Source, is_multiline: bool) -> tuple[Any, Integers]:
    """Return an Arrow table of text, and the number of each row in the file."""
    width, delimiter = len(dialect.headers), dialect.delimiter
    required_width = max((number for number, header in enumerate(dialect.headers, 1) if header), default=1)
    types = dict.fromkeys(map(str, range(width)), pa.large_string())
    uneven: list[Any] = []

    def collect_row(row: Any) -> str:
        uneven.append(row)
        return "skip"

    def parse(data: Any, use_threads: bool, block_size: int, handle_row: Any = None) -> Any:
        return arrow_csv.read_csv(
            pa.py_buffer(data),
            arrow_csv.ReadOptions(column_names=list(types), block_size=block_size, use_threads=use_threads),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=is_multiline,
                ignore_empty_lines=False,
                invalid_row_handler=handle_row,
            ),
            arrow_csv.ConvertOptions(column_types=types, check_utf8=False),
            get_memory_pool(),
        )

    try:
        # Under a limit on address space, Arrow aborts if it cannot start a thread.
        workers = source.options.workers if get_memory_pool() is None else 1
        table = parse(body, thread_count(workers, _SECONDS_PER_BYTE * len(body)) > 1, _BLOCK_BYTES)
    except pa.ArrowInvalid:  # a row is uneven or longer than a block; only one thread can number the rows
        table = parse(body, False, min(len(body) + 1, _MAX_BLOCK_BYTES), collect_row)
    numbers = np.arange(1, len(table) + len(uneven) + 1)
    numbers = np.delete(numbers, [row.number - 1 for row in uneven]) if uneven else numbers
    padded = {}  # rows that only lack or add empty cells
    for row in uneven:
        stripped = row.text.rstrip(f"{delimiter} \t")
        field_count = row.actual_columns - row.text.count(delimiter, len(stripped))
        if not stripped or (re.match(r'\s*"?#', stripped) and row.actual_columns < required_width):
            continue
        if field_count > width or row.actual_columns < required_width:
            is_cut = row.number == len(table) + len(uneven) and source.utf8[-1] not in b"\r\n"
            remedy = "the file may be cut short" if is_cut else "correct or remove that row"
            raise InputError(
                f"has {row.actual_columns} field{'s' * (row.actual_columns > 1)}, expected {required_width}",
                location=f"row {dialect.row_offset + row.number} of {source.name}",
                remedy="put quotes around a cell that holds the delimiter" if field_count > width else remedy,
            )
        padded[row.number] = f"{stripped}{delimiter * (width - field_count)}\n"
    if padded:
        table = pa.concat_tables([table, parse(data := "".join(padded.values()).encode(), False, len(data) + 1)])
        numbers = np.concatenate([numbers, list(padded)])
        table, numbers = table.take(np.argsort(numbers)), np.sort(numbers)
    return table, numbers + dialect.row_offset

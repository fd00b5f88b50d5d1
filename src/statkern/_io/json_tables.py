"""Read JSON Lines, an array of records, and the layouts of pandas' ``to_json``."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow as pa
lazy import pyarrow.json as arrow_json

from statkern._core.errors import InputError
from statkern._io.arrow_files import wrap_arrow_table
from statkern._io.csv_dialect import read_head
from statkern._io.json_layouts import get_layout_columns, get_record_columns
from statkern._io.source import Source, check_column_count
from statkern._table.adapters import as_table
from statkern._table.columns import NestedColumn
from statkern._table.table import Metadata, Table, build_locator, check_headers

# An object or an array; or a record below one other line, which the parser then reports.
_JSON_START = re.compile(rb'\s*+(\[\s*+)?\{\s*+["}]|\s*+\[\s*+(\[|[-\d.]++\s*+[,\]]|\])|[^\n]*+\n\{"[^\t\n]*\}\r?\n')
_NON_SPACE = re.compile(r"\S")
_ARROW_TYPES = {str: pa.large_string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


def is_json(source: Source) -> bool:
    return bool(_JSON_START.match(source.utf8))


def parse_json(text: memoryview, name: str) -> Iterator[Any]:
    """Yield each of the JSON values in `text`."""
    string, decoder, position = str(text, "utf-8", "replace"), json.JSONDecoder(), 0
    while start := _NON_SPACE.search(string, position):
        try:
            value, position = decoder.raw_decode(string, start.start())
        except json.JSONDecodeError as error:
            is_cut = error.msg.startswith("Unterminated") or len(string[error.pos :].strip()) < 8
            raise InputError(
                f"is not valid JSON ({error.msg.removesuffix(' at')} at character {error.colno})",
                location=f"line {error.lineno} of {name}",
                remedy="the file may be cut short" if is_cut else None,
            ) from None
        except RecursionError, ValueError:
            raise InputError("has JSON that is nested too deeply, or a number too long", location=name) from None
        yield value


def iterate_records(values: Iterable[Any], name: str) -> Iterator[dict[str, Any]]:
    """Yield the records among the JSON `values` of a file, each of which is a record or an array of them."""
    records = chain.from_iterable(value if isinstance(value, list) else [value] for value in values)
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            cause = f"is not a JSON object with named fields: {record!s:.60}"
            raise InputError(cause, location=f"record {number} of {name}")
        yield record


def build_table(columns: Mapping[str, Sequence[Any]], name: str) -> Table:
    """Return the `Table` of lists of JSON values."""
    check_column_count(len(columns), name)
    check_headers(headers := [header.strip() for header in columns], name)
    table = as_table(dict(zip(headers, columns.values(), strict=True)), name)
    return replace(table, locate=build_locator(name, range(1, table.row_count + 1), "record"))


def build_log_table(keys: Mapping[str, Any], scores: Mapping[str, Any], metadata: Metadata, name: str) -> Table:
    """Return the table of an evaluation log. Metrics that are not one number for each unit are only listed."""
    table = build_table({**keys, **scores}, name)
    is_supported = {
        key: table[key].is_numeric and not isinstance(table[key], NestedColumn) for key in map(str.strip, scores)
    }
    metrics = [key for key, supported in is_supported.items() if supported and not table[key].is_empty]
    unsupported = [key for key, supported in is_supported.items() if not supported]
    table = table.select([*map(str.strip, keys), *metrics])
    return replace(table, metadata=replace(metadata, scores=metrics, unsupported_metrics=unsupported))


def read_json(source: Source) -> Table:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return _read_uniform_lines(source)
    values = list(parse_json(source.utf8, source.name))
    columns = get_layout_columns(values[0], source.name) if len(values) == 1 else None
    columns = columns or get_record_columns(list(iterate_records(values, source.name)), source.name)
    return build_table(columns, source.name)


def _read_uniform_lines(source: Source) -> Table:
    """Read JSON Lines with Arrow, if all have the fields and types of the first. Its own inference would round ids."""
    if not re.search(rb"\}[ \r]*+\n\{", source.utf8[: 1 << 20]):
        raise ValueError("not JSON Lines")
    schema = pa.schema(_get_arrow_type([json.loads(line) for line in read_head(source.utf8) if line.strip()]))
    options = arrow_json.ReadOptions(use_threads=source.options.workers != 1)
    table = arrow_json.read_json(
        pa.py_buffer(source.utf8), options, arrow_json.ParseOptions(schema, unexpected_field_behavior="error")
    )
    check_column_count((table := table.flatten().flatten()).num_columns, source.name)
    return replace(wrap_arrow_table(table, source.name, "record"), arrow_columns=None)


def _get_arrow_type(values: list[Any]) -> Any:
    values = [value for value in values if value is not None]
    if (types := set(map(type, values))) != {dict}:
        [kind] = {float} if types == {int, float} else types
        return _ARROW_TYPES[kind]
    keys = dict.fromkeys(chain.from_iterable(values))
    return pa.struct([(key, _get_arrow_type([value.get(key) for value in values])) for key in keys])

"""Adapt data frames, mappings and records to a `Table`."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from statkern._core.errors import Element, InputTypeError, PairingError
from statkern._core.inputs import is_dask
from statkern._core.units import align
from statkern._table.conversion import convert_column
from statkern._table.table import LazyColumns, Metadata, Table, build_locator, check_headers

METADATA_KEY = b"statkern"

_MAX_FIELD_DEPTH = 3


def has_tables(data: Any) -> bool:
    """Return whether `data` maps each model to a table. Frames of one column are tables if they share its name."""
    if not isinstance(data, Mapping) or not data:
        return False
    narrow = [value for value in data.values() if _has_one_column(value)]
    if len(narrow) == len(data):
        headers = {next(iter(getattr(value, "column_names", value.columns))) for value in narrow}
        return len(headers) == 1 and isinstance(headers.pop(), str)
    return all(map(_is_table, data.values()))


def _has_one_column(value: Any) -> bool:
    return hasattr(type(value), "columns") and getattr(value, "shape", ())[1:] == (1,)


def _is_table(value: Any) -> bool:
    if isinstance(value, Mapping):
        first = next(iter(value.values()), 0)
        return isinstance(first, Mapping | list | tuple) or np.ndim(first) > 0
    if isinstance(value, list | tuple):
        return bool(value) and isinstance(value[0], Mapping)
    if isinstance(value, np.ndarray):
        return bool(value.dtype.names)
    return isinstance(value, Table) or hasattr(type(value), "columns")


def as_table(data: Any, name: str) -> Table:
    """Return the table that the argument `name` holds."""
    if isinstance(data, Table):
        return data
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {header: data[header] for header in data.dtype.names}
    elif isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        data = dict(get_record_fields(data))
    if isinstance(data, Mapping):
        return _from_mapping(data, name)
    if hasattr(data, "iloc") and not is_dask(data):
        frame = data if data.ndim == 2 else data.to_frame("score" if data.name is None else data.name)
        columns = [(str(header), column) for header, column in frame.items()]
        return _build_table([*_get_index_columns(frame.index, frame.columns), *columns], len(frame), name)
    if not (type(data).__module__.startswith("pyarrow") and hasattr(data, "column_names")):
        data = _collect_frame(data, name)
    if not hasattr(data, "column_names"):
        return _build_table([(series.name, series) for series in data.get_columns()], len(data), name)
    table = _build_table(list(get_arrow_columns(data)), len(data), name)
    if stored := (data.schema.metadata or {}).get(METADATA_KEY):
        row_count, fields = json.loads(stored)
        metadata = Metadata(**fields)
        return replace(table, metadata=metadata if row_count == len(data) else replace(metadata, unanswered_count=0))
    return table


def get_record_fields(
    records: Sequence[Mapping[Any, Any]], check_count: Callable[[int], object] = int, depth: int = 1
) -> Iterator[tuple[str, list[Any]]]:
    """Yield each field of `records` with its values. The fields of an inner mapping are named like ``metrics.f1``."""
    keys = dict.fromkeys(chain.from_iterable(records))
    check_count(len(keys))
    for key in keys:
        values = [record.get(key) for record in records]
        types = set(map(type, values)) - {type(None)}
        if types != {dict} or depth == _MAX_FIELD_DEPTH:
            yield str(key), values
        if dict in types and depth < _MAX_FIELD_DEPTH:
            inner = get_record_fields(
                [value if type(value) is dict else {} for value in values], check_count, depth + 1
            )
            yield from ((f"{key}.{inner_key}", inner_values) for inner_key, inner_values in inner)


def _build_table(sources: list[tuple[str, Any]], row_count: int, name: str) -> Table:
    check_headers((header for header, _ in sources), name)
    by_header = dict(sources)
    columns = LazyColumns(by_header, lambda header: convert_column(by_header[header], f"{name}[{header!r}]"))
    return Table(columns, row_count, name, build_locator(None if name == "data" else name, range(row_count)))


def _from_mapping(data: Mapping[Any, Any], name: str) -> Table:
    """Pair sequences by position, pandas objects by label, and mappings from unit to value by key."""
    headers, index_columns = list(map(str, data)), []
    check_headers(headers, name)
    sources = {f"{name}[{header!r}]": values for header, values in zip(headers, data.values(), strict=True)}
    if sources and all(isinstance(values, Mapping) for values in sources.values()):
        keys = list(dict.fromkeys(chain.from_iterable(sources.values())))
        sources = {label: [values.get(key) for key in keys] for label, values in sources.items()}
        index_columns = [("", keys)]
    sources = align(sources)
    lengths = {label: _get_length(values, label) for label, values in sources.items()}
    row_count = next(iter(lengths.values()), 0)
    for label, length in lengths.items():
        if length != row_count:
            raise PairingError(
                f"{next(iter(lengths))} has {row_count:,} values and {label} has {length:,}",
                parameter=name,
                remedy="paired data needs one of each for every unit",
            )
    if (labelled := next((values for values in sources.values() if hasattr(values, "iloc")), None)) is not None:
        index_columns = list(_get_index_columns(labelled.index, headers))
    table = _build_table([*index_columns, *zip(headers, sources.values(), strict=True)], row_count, name)

    def locate(row: int, header: str | None) -> str | Element:
        return Element(f"{name}[{header!r}]", (row,)) if header in headers else table.locate(row, header)

    return replace(table, locate=locate)


def _get_length(values: Any, name: str) -> int:
    if is_dask(values):
        convert_column(values, name)  # raises
    if isinstance(values, str | Mapping | set) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) == 0:
        raise InputTypeError(f"{name} must hold one value for each unit, got {values!r:.60}", parameter=name)
    return len(values)


def _get_index_columns(index: Any, headers: Iterable[object]) -> Iterator[tuple[str, Any]]:
    used_headers = set(map(str, headers))
    for level, name in enumerate(index.names):
        header = str(name) if name is not None else f"level_{level}" if index.nlevels > 1 else ""
        if header not in used_headers:
            yield header, index.get_level_values(level)


def get_arrow_columns(table: Any) -> Iterator[tuple[str, Any]]:
    """Yield the columns, with the pandas index. If that is evenly spaced, only the schema's metadata has it."""
    for index in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict):
            labels, header = range(index["start"], index["stop"], index["step"]), str(index["name"] or "")
            if len(labels) == len(table) and header not in table.column_names:
                yield header, np.arange(labels.start, labels.stop, labels.step)
    for header, column in zip(table.column_names, table.columns, strict=True):
        yield "" if header == "__index_level_0__" else header, column


def _collect_frame(data: Any, name: str) -> Any:
    """Return a Polars frame or an Arrow table. A lazy query is run, but Dask's data may not fit in memory."""
    import narwhals.stable.v2 as nw

    frame = nw.from_native(data, pass_through=True)
    if is_dask(data) or not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        remedy = f"if it fits in memory, pass {name}.compute()" if is_dask(data) else None
        if isinstance(data, np.ndarray | list | tuple):
            remedy = "name the models, as in {'old': a, 'new': b} or dict(zip(names, array.T))"
        raise InputTypeError(
            f"{name} must be a mapping from model name to values, a pandas, Polars or Arrow table, or the path of a "
            f"file, got {type(data).__name__}",
            parameter=name,
            remedy=remedy,
        )
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    return frame.to_native() if frame.implementation.is_polars() else frame.to_arrow()

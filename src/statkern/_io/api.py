"""The public `read_table`, and paths as the data of other functions."""

import codecs
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
lazy import pyarrow as pa

from statkern._core.errors import InputError, InputTypeError, format_argument
from statkern._core.extras import require_extra
from statkern._core.options import check_choice, check_flag
from statkern._core.workers import check_workers
from statkern._io.source import ReadOptions
from statkern._table._cell_text import BOOLEAN, DECIMAL, INTEGER, MISSING
from statkern._table.adapters import METADATA_KEY, has_tables
from statkern._table.column_names import is_identifier_name, is_model_name
from statkern._table.columns import NestedColumn, TextColumn
from statkern._table.read_scores import FileTables
from statkern._table.selection import check_model_count
from statkern._table.table import Table
from statkern._table.text import AMBIGUOUS
lazy from statkern._io.formats import read_file

_EXTENSIONS = re.compile(
    r"(?<=.)(\.(csv|tsv|tab|txt|dat|out|parquet|pq|feather|arrows?|ipc|xlsx|jsonl?|ndjson|(trec_?)?eval))?"
    r"(\.(gz|zip|bz2|xz|zstd?))?$",
    re.IGNORECASE,
)
_TIMESTAMP = re.compile(r"_\d{4}-\d\d-\d\dT[\d.:-]+$")


def read_table(
    path: str | os.PathLike[str],
    *,
    encoding: str = "utf-8",
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> Any:
    """Read a file as the command line does. It needs the ``cli`` extra.

    A text column becomes numbers only if that loses nothing, so identifiers such as ``007`` stay text. What a format
    records, such as its metrics and their directions, is kept in the schema's metadata, where `compare` finds it.

    Parameters
    ----------
    path : str or path
        A local file or directory, or "-" for standard input. Its content shows its format.
    encoding : str
        The encoding of a text file.
    decimal : {".", ","}, optional
        The decimal mark, if the numbers leave it ambiguous.
    header : bool, optional
        Whether the first row holds column names, if it could be either.
    sheet : str, optional
        The worksheet, if a workbook has several tables.

    Returns
    -------
    pyarrow.Table

    Examples
    --------
    >>> with open("scores.csv", "w") as file:
    ...     for line in ["user;ndcg", "007;0,25", "008;0,5"]:
    ...         print(line, file=file)
    >>> stk.read_table("scores.csv").to_pydict()
    {'user': ['007', '008'], 'ndcg': [0.25, 0.5]}
    """
    if not is_path(path):
        raise InputTypeError(f"path must be a str or a path, got {type(path).__name__}", parameter="path")
    [table] = _read_files([path], ReadOptions(encoding, decimal, header, sheet))
    columns = table.arrow_columns or {header: _to_arrow(table, header) for header in table.columns}
    return pa.table(columns, metadata={METADATA_KEY: json.dumps([table.row_count, asdict(table.metadata)])})


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def load_paths(data: Any, options: ReadOptions) -> Any:
    """Replace a path, a list of paths, or the paths in a mapping, by their tables. Other data is returned as it is."""
    if isinstance(data, Mapping) and (keys := [key for key, value in data.items() if is_path(value)]):
        check_model_count(len(data))
        data = {**data, **dict(zip(keys, _read_files([data[key] for key in keys], options), strict=True))}
        if not has_tables(data):
            raise InputTypeError("a model's file can only be compared with other files or tables, not with arrays")
        return data
    paths = list(data) if isinstance(data, list | tuple) and data and all(map(is_path, data)) else [data]
    if not is_path(paths[0]):
        _check_options_used(options, set())
        return data
    if len(paths) == 1:
        return _read_files(paths, options)[0]
    check_model_count(len(paths), " files")
    if len({os.path.realpath(path) for path in paths}) < len(paths):
        raise InputError("one file is given twice", remedy="each file must hold another model's results")
    tables = _read_files(paths, options)
    names = [table.metadata.model_name for table in tables]
    is_named = all(names) and len(set(names)) == len(names)
    return FileTables(zip(map(str, names) if is_named else _get_model_names(paths), tables, strict=True))


def _read_files(paths: Sequence[Any], options: ReadOptions) -> list[Table]:
    require_extra("cli", "Reading a file")
    check_workers(options.workers)
    if options.decimal is not None:
        check_choice("decimal", options.decimal, (".", ","))
    if options.header is not None:
        check_flag("header", options.header)
    try:
        "".encode(options.encoding)  # some codecs are not for text
    except LookupError, TypeError:
        cause = f"{format_argument('encoding', options.encoding)} is not an encoding"
        raise InputError(cause, parameter="encoding") from None
    options = options._replace(encoding=codecs.lookup(options.encoding).name)
    tables, formats = zip(*(read_file(os.fsdecode(path), options) for path in paths), strict=True)
    _check_options_used(options, {name for file_format in formats for name in file_format.options})
    return list(tables)


def _check_options_used(options: ReadOptions, used: set[str]) -> None:
    for name, value, default in zip(options._fields, options, ReadOptions(), strict=True):
        if value != default and name not in used and name != "workers":
            cause = f"{format_argument(name, value)} does not apply to this kind of input"
            raise InputError(cause, parameter=name, remedy="omit it")


def _get_model_names(paths: Sequence[Any]) -> list[str]:
    """Return each file's name without its extension, or as much of its directory as tells it from the others."""
    absolute = [Path(os.path.abspath("stdin" if path == "-" else path)) for path in paths]
    parts = [(*path.parent.parts, _EXTENSIONS.sub("", path.name, count=1)) for path in absolute]
    if len({_TIMESTAMP.sub("", part[-1]) for part in parts}) == 1 and len({part[:-1] for part in parts}) == len(parts):
        parts = [part[:-1] for part in parts]  # as in a/scores.csv and b/scores.csv
    for depth in range(1, max(map(len, parts))):
        if len(set(names := ["/".join(part[-depth:]) for part in parts])) == len(names):
            return names
    return list(map(str, paths))


def _to_arrow(table: Table, header: str) -> Any:
    column = table[header]
    if isinstance(column, NestedColumn):
        return pa.array([None if item is None else json.dumps(item) for item in column.items.tolist()], pa.string())
    if not isinstance(column, TextColumn):
        return pa.array(column.numbers.values, from_pandas=True)
    if column.is_numeric:
        values, _, flags = column.numbers
        if flags & AMBIGUOUS:
            table.get_numbers(header)  # raises
        is_name = is_identifier_name(header) or is_model_name(header)
        if column.is_lossless and not (is_name and flags & (DECIMAL | MISSING)):
            dtype = (
                np.float64
                if flags & DECIMAL or not flags & (INTEGER | BOOLEAN)
                else np.int64
                if flags & INTEGER
                else bool
            )
            return pa.array(np.nan_to_num(values, posinf=np.inf, neginf=-np.inf).astype(dtype), mask=np.isnan(values))
    offsets, data = column.strings.join_chunks()
    text = pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))
    rows = np.arange(len(column)) if column.indices is None else column.indices
    return text.take(pa.array(rows, mask=offsets[rows] == offsets[rows + 1]))

"""Read Parquet, a directory of Parquet files, Feather and Arrow streams."""

from collections import Counter
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
lazy import pyarrow.parquet as parquet

from statkern._core.errors import InputError
from statkern._io.source import Source, check_column_count, check_expansion, is_hidden, load_source
from statkern._table.adapters import as_table, get_arrow_columns
from statkern._table.columns import TextColumn
from statkern._table.concat import concatenate_rows
from statkern._table.table import Table, build_locator

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def is_parquet(source: Source) -> bool:
    return source.starts_with(b"PAR1\x15")


def is_ipc(source: Source) -> bool:
    return source.starts_with(b"ARROW1\0\0", b"\xff\xff\xff\xff")


def read_parquet(source: Source) -> Table:
    file = parquet.ParquetFile(pa.BufferReader(source.data), page_checksum_verification=True)
    check_column_count(len(file.schema_arrow), source.name)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    size = max(sum(group.total_byte_size for group in groups), file.metadata.num_rows * len(file.schema_arrow))
    check_expansion(source.name, size, len(source.data))
    return wrap_arrow_table(file.read(use_threads=source.options.workers != 1), source.name)


def read_ipc(source: Source) -> Table:
    is_file = source.starts_with(b"ARROW1")
    reader = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(pa.py_buffer(source.data))
    check_column_count(len(reader.schema), source.name)
    batches, size = [], 0
    for batch in map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader:
        batches.append(batch)
        check_expansion(source.name, size := size + batch.get_total_buffer_size(), len(source.data))
    return wrap_arrow_table(pa.Table.from_batches(batches, reader.schema), source.name)


def read_parquet_directory(source: Source) -> Table:
    """Read the files below a directory as one table. A directory named ``key=value`` adds a column, as in Hive."""
    paths = sorted(path.relative_to(source.path) for path in source.path.rglob("*") if path.is_file())
    tables = []
    for path in (path for path in paths if not is_hidden(path)):
        part = load_source(str(source.path / path), source.options)
        if not is_parquet(part):
            cause = f"is a directory, but neither of lm-evaluation-harness samples nor only of Parquet files ({path})"
            raise InputError(cause, location=source.name, remedy="pass the files themselves")
        partitions = dict(name.split("=", 1) for name in path.parts[:-1] if "=" in name)
        tables.append(_add_partition_columns(read_parquet(part), partitions))
    if not tables:
        raise InputError("is a directory without files", location=source.name)
    counts = Counter(header for table in tables for header in table.columns if header)
    for table in tables:
        if missing := [header for header in counts if header not in table.columns]:
            raise InputError(f"has no column {missing[0]!r:.60}, which other files beside it have", location=table.name)
    return concatenate_rows(tables, source.name)


def wrap_arrow_table(arrow: Any, name: str, row_noun: str = "row") -> Table:
    """Return the `Table` of an Arrow table that was read from the file `name`."""
    arrow.validate(full=True)
    arrow = arrow.rename_columns([header.strip() for header in arrow.column_names]).replace_schema_metadata(
        arrow.schema.metadata
    )
    try:
        table, columns = as_table(arrow, name), dict(get_arrow_columns(arrow))
    except (KeyError, TypeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"has invalid metadata: {error!s:.100}", location=name) from None
    return replace(table, locate=build_locator(name, range(1, len(arrow) + 1), row_noun), arrow_columns=columns)


def _add_partition_columns(table: Table, partitions: dict[str, str]) -> Table:
    codes = np.zeros(table.row_count, np.int64)
    added = {
        unquote(key): TextColumn.from_labels(["" if value == _HIVE_NULL else unquote(value)], codes)
        for key, value in partitions.items()
    }
    return table.add_columns(added)

"""The registry of file formats. A file's content shows its format, whatever its name."""

from collections.abc import Callable
from typing import NamedTuple
lazy import lzma
lazy import zipfile
lazy import zlib
lazy from compression import zstd

import numpy as np
import pyarrow as pa

from statkern._core.errors import InputError
from statkern._io import arrow_files, delimited, inspect_log, json_tables, lm_eval, query_measures, xlsx
from statkern._io.source import ReadOptions, Source, decompress, extract_only_member, get_memory_pool, load_source
from statkern._table.columns import TextColumn
from statkern._table.table import Table
from statkern._table.text import resolve_numbers


class FileFormat(NamedTuple):
    """How to recognize and read a format, and the fields of `ReadOptions` that apply to it."""

    matches: Callable[[Source], bool]
    read: Callable[[Source], Table]
    options: tuple[str, ...] = ()


# The first entry that matches is used.
FORMATS = {
    "lm-evaluation-harness directory": FileFormat(lm_eval.is_directory, lm_eval.read_directory, ("encoding",)),
    "Parquet directory": FileFormat(lambda source: source.path.is_dir(), arrow_files.read_parquet_directory),
    "Parquet": FileFormat(arrow_files.is_parquet, arrow_files.read_parquet),
    "Arrow": FileFormat(arrow_files.is_ipc, arrow_files.read_ipc),
    "xlsx": FileFormat(xlsx.is_workbook, xlsx.read_workbook, ("decimal", "header", "sheet")),
    "Inspect": FileFormat(inspect_log.is_log, inspect_log.read_log, ("encoding",)),
    "lm-evaluation-harness": FileFormat(lm_eval.is_samples, lm_eval.read_samples, ("encoding",)),
    "JSON": FileFormat(json_tables.is_json, json_tables.read_json, ("encoding", "decimal")),
    "trec_eval": FileFormat(query_measures.is_trec_eval, query_measures.read_trec_eval, ("encoding",)),
    "ir_measures": FileFormat(query_measures.is_ir_measures, query_measures.read_ir_measures, ("encoding",)),
    "CSV": FileFormat(lambda source: True, delimited.read_delimited, ("encoding", "decimal", "header")),
}

_UNSUPPORTED = {b"\xd0\xcf\x11\xe0": "an .xls workbook", b"\x93NUMPY": "a NumPy array", b"\x80\x04": "a pickle"}
_UNSUPPORTED |= {b"\x80\x05": "a pickle", b"\x89HDF": "an HDF5 file", b"SQLite format": "an SQLite database"}
_ADDRESS_SPACE_PER_BYTE = 4
_LARGE_FILE_BYTES = 48 << 20


def read_file(path: str, options: ReadOptions) -> tuple[Table, FileFormat]:
    """Return the table in a file, and its format."""
    source = load_source(path, options)
    try:
        source = decompress(source)
        if source.archive is not None and not (xlsx.is_workbook(source) or inspect_log.is_log(source)):
            source = extract_only_member(source)
        _check_readable(source)
        file_format = next(each for each in FORMATS.values() if each.matches(source))
        table = file_format.read(source)
    except InputError, MemoryError:
        raise
    except (
        pa.ArrowException,
        OSError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        zstd.ZstdError,
    ) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"could not be read, and may be damaged or cut short: {cause:.200}", location=source.name
        ) from None
    if not table.row_count:
        raise InputError("has no rows of data", location=source.name)
    is_large = len(source.data) > _LARGE_FILE_BYTES
    del source
    if is_large:  # Arrow's pool would keep the file's bytes for reuse
        pa.default_memory_pool().release_unused()
    if "decimal" in file_format.options:
        strings = [column.strings for column in table.columns.values() if isinstance(column, TextColumn)]
        strings = [each for each in strings if options.decimal or not each.is_plain_text]
        if resolve_numbers(strings, options.decimal, point_may_group=table.has_semicolons, workers=options.workers):
            table = table.add_notes(parse_notes=["Commas are read as decimal marks."])
    return table, file_format


def _check_readable(source: Source) -> None:
    kinds = [kind for signature, kind in _UNSUPPORTED.items() if source.starts_with(signature)]
    if kinds or bytes(source.data[257:262]) == b"ustar":
        remedy = "save the table as CSV, Parquet or xlsx"
        raise InputError(f"is {kinds[0] if kinds else 'a tar archive'}", location=source.name, remedy=remedy)
    if get_memory_pool() is not None:
        # Raises MemoryError now if the table cannot fit, where Arrow could abort the process later.
        np.empty(_ADDRESS_SPACE_PER_BYTE * len(source.data) + (1 << 27) * (len(source.data) > 1 << 20), np.uint8)

"""A file's bytes, decompressed and decoded, and the options for reading them."""

import os
import resource
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple
lazy import bz2
lazy import gzip
lazy import lzma
lazy import zipfile
lazy from compression import zstd

lazy import pyarrow as pa

from statkern._core.errors import InputError, format_argument, format_list
from statkern._io._text_scan import find_bytes

MAX_COLUMNS = 2_000

# Tables of scores compress by a factor of 2 to 50.
_MAX_COMPRESSION_RATIO = 200
_ALWAYS_ALLOWED_BYTES, _MAX_BYTES = 256 << 20, 16 << 30
_BLOCK_BYTES = 1 << 22
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": lambda stream: gzip.open(stream),  # noqa: SIM115
    b"\xfd7zXZ\0": lambda stream: lzma.open(stream),  # noqa: SIM115
    b"\x28\xb5\x2f\xfd": lambda stream: zstd.open(stream),
    **{b"BZh%d1AY&SY" % level: lambda stream: bz2.open(stream) for level in range(1, 10)},  # noqa: SIM115
}


class ReadOptions(NamedTuple):
    """The arguments of `read_table`, and the limit on threads."""

    encoding: str = "utf-8"
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None
    workers: int | None = None


@dataclass
class Source:
    """The bytes of the file that messages call `name`. A directory has none."""

    name: str
    data: memoryview
    options: ReadOptions

    @property
    def path(self) -> Path:
        return Path(self.name)

    def starts_with(self, *signatures: bytes) -> bool:
        return bytes(self.data[:16]).startswith(signatures)

    @cached_property
    def special_bytes(self) -> tuple[bool, bool, bool, bool]:
        """Whether the text may have a quote, a space, a tab and anything but ASCII."""
        return find_bytes(self.data) if self.options.encoding == "utf-8" else (True, True, True, True)

    @cached_property
    def utf8(self) -> memoryview:
        """The text in UTF-8 and normal form C, without a byte-order mark."""
        if not self.special_bytes[3]:
            return self.data
        try:
            text = unicodedata.normalize("NFC", str(self.data, self.options.encoding))
            return memoryview(text.removeprefix("\ufeff").encode())
        except UnicodeError:
            examples = (format_argument("encoding", encoding) for encoding in ("cp1252", "utf-16"))
            raise InputError(
                f"is not {self.options.encoding.upper()} text",
                parameter="encoding",
                location=self.name,
                remedy=f"name its encoding, as in {' or '.join(examples)}",
            ) from None

    @cached_property
    def archive(self) -> zipfile.ZipFile | None:
        if not self.starts_with(b"PK\x03\x04"):
            return None
        with _report_archive_errors():
            return zipfile.ZipFile(BytesIO(self.data))

    def has_member(self, *names: str) -> bool:
        return self.archive is not None and not set(names).isdisjoint(self.archive.namelist())

    def read_member(self, member: str) -> memoryview:
        assert self.archive is not None
        check_expansion(self.name, self.archive.getinfo(member).file_size, len(self.data))
        with _report_archive_errors(), self.archive.open(member) as stream:
            return memoryview(stream.read(self.archive.getinfo(member).file_size + 1))


@contextmanager
def _report_archive_errors() -> Iterator[None]:
    """Raise BadZipFile for the other errors that `zipfile` has for encrypted or damaged archives."""
    try:
        yield
    except (RuntimeError, ValueError) as error:
        raise zipfile.BadZipFile(error) from None


def load_source(path: str, options: ReadOptions) -> Source:
    """Read a local file, or standard input for "-". It is copied, because a mapped file could change under Arrow."""
    name = "standard input" if path == "-" else path
    try:
        if path != "-" and os.path.isdir(path):
            return Source(name, memoryview(b""), options)
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as stream:
            before = os.fstat(stream.fileno())
            # Arrow's allocator provides new pages several times as fast as the one behind `bytes`.
            data = memoryview(pa.allocate_buffer(before.st_size, memory_pool=get_memory_pool())).cast("B")
            data = data[: stream.readinto(data)]
            if remainder := stream.read():  # a pipe has no size
                data = memoryview(bytes(data) + remainder)
            after = os.fstat(stream.fileno())
    except OSError as error:
        remedy = "only local files are read" if "://" in path else None
        raise InputError(f"cannot be opened: {error.strerror or error}", location=name, remedy=remedy) from None
    if (
        before.st_size
        and stream.name == path
        and (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns)
    ):
        raise InputError("changed while it was read", location=name, remedy="run again once it is complete")
    return Source(name, data, options)


def get_memory_pool() -> Any:
    """Return None for Arrow's default pool, unless address space is limited: it reserves a gigabyte at a time."""
    return None if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY else pa.system_memory_pool()


def decompress(source: Source) -> Source:
    """Return the content of a compressed file, or `source` itself."""
    for signature, open_stream in _DECOMPRESSORS.items():
        if source.starts_with(signature):
            compressed, output = BytesIO(source.data), BytesIO()
            with open_stream(compressed) as stream:
                while output.write(stream.read(_BLOCK_BYTES)):
                    check_expansion(source.name, output.tell(), compressed.tell())
            return Source(source.name, output.getbuffer(), source.options)
    return source


def extract_only_member(source: Source) -> Source:
    """Return the one file of a zip archive."""
    assert source.archive is not None
    members = [name for name in source.archive.namelist() if not name.endswith("/") and not is_hidden(Path(name))]
    if len(members) != 1:
        remedy = "extract the table, and save a workbook as .xlsx"
        raise InputError(
            f"is an archive of {format_list(members)}, not of one table", location=source.name, remedy=remedy
        )
    return Source(source.name, source.read_member(members[0]), source.options)


def is_hidden(path: Path) -> bool:
    """Return whether a relative path is one that tools add beside the data, such as ``_SUCCESS`` or ``__MACOSX``."""
    return any(
        part.startswith(
            (".", "_SUCCESS", "_metadata", "_common", "_temporary", "_delta", "_committed", "_started", "__MACOSX")
        )
        for part in path.parts
    )


def check_expansion(name: str, size: int, compressed_size: int) -> None:
    """Raise InputError if `compressed_size` bytes expand to more than the limit."""
    if size > min(_MAX_BYTES, max(_ALWAYS_ALLOWED_BYTES, _MAX_COMPRESSION_RATIO * compressed_size)):
        raise InputError(
            f"expands past the size limit: {_MAX_COMPRESSION_RATIO} times its compressed size once that is over "
            f"{_ALWAYS_ALLOWED_BYTES >> 20} MiB, and {_MAX_BYTES >> 30} GiB in all",
            location=name,
            remedy="if it is a real table, store it uncompressed",
        )


def check_column_count(count: int, name: str) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"has {count:,} columns, but at most {MAX_COLUMNS:,} columns and 1,000 models can be read",
            location=name,
            remedy="omit some, or write one row for each unit",
        )

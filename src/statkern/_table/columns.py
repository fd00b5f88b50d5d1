"""The columns of a table. Each can be read as numbers or as identifiers, and its role decides which."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from statkern._core._id_codes import number_text
from statkern._core.ids import encode_ids
from statkern._core.inputs import Array, Integers, Mask
from statkern._table._cell_text import BOOLEAN, CODE, DECIMAL, INVALID, MISSING, find_words
from statkern._table.text import AMBIGUOUS, NUMBER, Numbers, Strings, has_decorated_numbers

_MAX_WORD_LENGTH = 40
_MIN_DECIMAL_FRACTION = 0.1  # a text column with more decimal numbers holds scores, with invalid cells


class Factorized(NamedTuple):
    """A code for each row, in order of first appearance and -1 if missing, and the first row with each code."""

    codes: Integers
    first_rows: Integers


def factorize(values: Array) -> Factorized:
    """Factorize numbers, of which NaN is missing."""
    codes = encode_ids(values, "identifiers").codes
    maxima, is_first = np.maximum.accumulate(codes), np.empty(len(codes), bool)
    is_first[:1] = codes[:1] >= 0
    np.greater(maxima[1:], maxima[:-1], out=is_first[1:])
    return Factorized(codes, np.flatnonzero(is_first))


def combine_codes(columns: Sequence[Integers]) -> Integers:
    """Return one code for each combination of codes."""
    codes = columns[0]
    for column in columns[1:]:
        codes = encode_ids(codes * (int(column.max(initial=0)) + 2) + column, "identifiers").codes
    return codes


def format_label(label: object) -> str:
    """Format an identifier. An integer stays one, although a missing value made its column floating point."""
    if isinstance(label, bytes):
        return label.replace(b"\\", b"\\\\").decode(errors="backslashreplace")
    return str(int(label)) if isinstance(label, float | np.floating) and float(label).is_integer() else str(label)


class Column:
    """Numbers or booleans in a NumPy array, with NaN for missing values."""

    def __init__(self, values: Array) -> None:
        self.numbers = Numbers(values, None, BOOLEAN if values.dtype.kind == "b" else 0)

    def __len__(self) -> int:
        return len(self.numbers.values)

    def take(self, rows: Integers) -> Column:
        return Column(self.numbers.values[rows])

    def get_labels(self, rows: Integers) -> list[str]:
        """Return the cells at `rows` as text, which is empty for a missing one."""
        return [format_label(value) if value == value else "" for value in self.numbers.values[rows]]

    def get_label(self, row: int | np.integer) -> str:
        return self.get_labels(np.array([row]))[0]

    def get_unique_labels(self) -> list[str]:
        return self.get_labels(self.factorized.first_rows)

    def to_identifiers(self, as_text: bool) -> Array:
        """Return each row's label or None, or else its code or NaN."""
        codes = self.factorized.codes
        return (
            np.array([*self.get_unique_labels(), None], object)[codes]
            if as_text
            else np.where(codes < 0, np.nan, codes)
        )

    def find_words(self) -> dict[int, str]:
        """Return the short labels without digits, and those like "25%", by their codes."""
        return {}

    def to_text(self) -> TextColumn:
        return TextColumn.from_labels(self.get_unique_labels(), self.factorized.codes)

    @cached_property
    def factorized(self) -> Factorized:
        return factorize(self.numbers.values)

    @property
    def unique_count(self) -> int:
        return len(self.factorized.first_rows)

    @property
    def is_distinct(self) -> bool:
        """Whether no label repeats."""
        return self.unique_count == int(np.count_nonzero(self.factorized.codes >= 0))

    @property
    def is_numeric(self) -> bool:
        """Whether the column holds numbers, perhaps with invalid cells among them."""
        return True

    @property
    def is_missing(self) -> Mask:
        """Which cells hold neither a number nor other text."""
        if not self.is_numeric:
            return self.factorized.codes < 0
        values, kinds, _ = self.numbers
        return np.asarray(values != values if kinds is None else kinds & (NUMBER | INVALID) == 0)

    @cached_property
    def present_values(self) -> Array:
        values = self.numbers.values
        return values[~missing] if values.dtype.kind == "f" and (missing := np.isnan(values)).any() else values

    @property
    def is_empty(self) -> bool:
        return self.is_numeric and not self.numbers.flags & INVALID and not len(self.present_values)

    @cached_property
    def is_integer(self) -> bool:
        """Whether every number in the column is an integer."""
        values = self.present_values
        return values.dtype.kind != "f" or all((part == np.rint(part)).all() for part in (values[:64], values))

    @property
    def is_lossless(self) -> bool:
        """Whether the numbers identify the cells, as they do not for "007", or for "1.1" beside "1.10"."""
        return True


class NestedColumn(Column):
    """Lists or structures. They are neither scores nor identifiers, but can be each row's class probabilities."""

    def __init__(self, items: Array) -> None:
        super().__init__(np.full(len(items), np.nan))
        self.items = items

    def take(self, rows: Integers) -> NestedColumn:
        return NestedColumn(self.items[rows])


class TextColumn(Column):
    """Cells as written. Row i is ``strings[indices[i]]``, and only an empty string is a missing identifier."""

    def __init__(self, strings: Strings, indices: Integers | None = None) -> None:
        self.strings, self.indices = strings, indices

    @classmethod
    def from_labels(cls, labels: Sequence[str], codes: Integers) -> TextColumn:
        return cls(Strings.encode(["", *labels]), codes + 1)

    def __len__(self) -> int:
        return self.strings.count if self.indices is None else len(self.indices)

    def take(self, rows: Integers) -> TextColumn:
        return TextColumn(self.strings, self._get_indices(rows))

    def get_labels(self, rows: Integers) -> list[str]:
        return self.strings.decode(self._get_indices(rows))

    def find_words(self) -> dict[int, str]:
        if self.is_numeric and not self.numbers.flags & INVALID:
            return {}
        first_rows = self.factorized.first_rows
        codes = find_words(*self.strings.join_chunks(), self._get_indices(first_rows), _MAX_WORD_LENGTH)
        return dict(zip(codes, self.get_labels(first_rows[codes]), strict=True))

    def to_text(self) -> TextColumn:
        return self

    @cached_property
    def numbers(self) -> Numbers:  # type: ignore[override]
        values, kinds, _ = numbers = self.strings.numbers
        if self.indices is None or kinds is None:
            return numbers
        return Numbers.from_kinds(values[self.indices], kinds[self.indices])

    @cached_property
    def factorized(self) -> Factorized:
        offsets, data = self.strings.join_chunks()
        codes = np.empty(self.strings.count, np.int64)
        first_rows = number_text(offsets, data, codes)
        if self.indices is not None:
            string_codes = codes[self.indices]
            codes, first_rows = factorize(string_codes)
        indices = self._get_indices(first_rows)
        for empty in np.flatnonzero(offsets[indices] == offsets[indices + 1]):
            codes, first_rows = np.where(codes == empty, -1, codes - (codes > empty)), np.delete(first_rows, empty)
        return Factorized(codes, first_rows)

    @cached_property
    def is_numeric(self) -> bool:
        if self.strings.is_plain_text:
            return False
        _, kinds, flags = self.numbers
        if kinds is None or not flags & INVALID:
            return True
        invalid_rows = np.flatnonzero(kinds & INVALID)
        return bool(
            np.count_nonzero(kinds & NUMBER) >= len(invalid_rows)
            or np.count_nonzero(kinds & DECIMAL) >= max(2, _MIN_DECIMAL_FRACTION * len(invalid_rows))
            or has_decorated_numbers(self.strings, self._get_indices(invalid_rows))
        )

    @cached_property
    def is_lossless(self) -> bool:
        if not self.is_numeric or self.numbers.flags & (CODE | INVALID | AMBIGUOUS):
            return False
        values = self.numbers.values[self.factorized.first_rows] if self.numbers.flags & DECIMAL else np.empty(0)
        return len(np.unique(values, equal_nan=False)) == len(values)

    def _get_indices(self, rows: Integers) -> Integers:
        return np.ascontiguousarray(rows, np.int64) if self.indices is None else self.indices[rows]


def concatenate_columns(parts: Sequence[Column]) -> Column:
    """Join columns end to end. Integers match whether they are stored as text, as integers or as floats."""
    if all(isinstance(part, NestedColumn) for part in parts):
        return NestedColumn(np.concatenate([part.items for part in parts if isinstance(part, NestedColumn)]))
    if all(map(_is_fully_numeric, parts)):
        values = np.concatenate([part.numbers.values for part in parts])
        if values.dtype.kind != "f" or not (np.abs(values) >= 2**53).any() or not parts[0].is_integer:
            return Column(values)
    columns = [part.to_text() for part in parts]
    strings = Strings.concatenate([column.strings for column in columns])
    if all(column.indices is None for column in columns):
        return TextColumn(strings)
    starts = np.cumsum([0, *(column.strings.count for column in columns[:-1])])
    indices = [np.arange(len(column)) if column.indices is None else column.indices for column in columns]
    return TextColumn(strings, np.concatenate([start + own for start, own in zip(starts, indices, strict=True)]))


def _is_fully_numeric(column: Column) -> bool:
    if not isinstance(column, TextColumn):
        return True
    return column.is_numeric and not column.numbers.flags & MISSING and column.is_integer and column.is_lossless

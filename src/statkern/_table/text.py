"""Strings in Arrow's layout, and their values as numbers."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from statkern._core.inputs import Array, Integers
from statkern._core.tasks import run_tasks
from statkern._table import _cell_text
from statkern._table._cell_text import (
    BOOLEAN,
    COMMA,
    COMMA_OR_THOUSANDS,
    DECIMAL,
    INTEGER,
    INVALID,
    POINT,
    POINT_OR_THOUSANDS,
)

type Chunk = tuple[Integers, Array]  # offsets, and UTF-8 bytes that are never empty

NUMBER = INTEGER | DECIMAL | BOOLEAN
AMBIGUOUS = POINT_OR_THOUSANDS | COMMA_OR_THOUSANDS

_PROBE_SIZE = 64
_TASK_SIZE = 1 << 17
_SECONDS_PER_CELL = 2e-8
_DECORATION = re.compile(r"^[$€£*]+|(?:[$€£*†]+|±.*|\+/?-.*|\(.*|m?s)$")


class Numbers(NamedTuple):
    """A column's `values`, with NaN for any other cell. For text, `kinds` has each cell's flags from `_cell_text`.

    `flags` is the union of `kinds`. An `AMBIGUOUS` flag that remains means that the decimal mark is unknown.
    """

    values: Array
    kinds: Array | None = None
    flags: int = 0

    @classmethod
    def from_kinds(cls, values: Array, kinds: Array) -> Self:
        return cls(values, kinds, int(np.bitwise_or.reduce(kinds)))


class Strings:
    """Strings in chunks, which are joined only if they are needed as identifiers."""

    def __init__(self, chunks: Sequence[Chunk], parts: Sequence[Strings] = ()) -> None:
        self.chunks, self._parts = list(chunks), parts
        self.count = sum(len(offsets) - 1 for offsets, _ in chunks)

    @classmethod
    def encode(cls, strings: Sequence[str]) -> Self:
        is_ascii = (text := "".join(strings)).isascii()
        pieces = strings if is_ascii else [string.encode(errors="backslashreplace") for string in strings]
        offsets = np.zeros(len(strings) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, pieces), np.int64, len(strings)), out=offsets[1:])
        return cls([(offsets, np.frombuffer(text.encode(errors="backslashreplace") or b" ", np.uint8))])

    @classmethod
    def concatenate(cls, parts: Sequence[Strings]) -> Self:
        """Join `parts`, each of which keeps its own decimal mark."""
        return cls([chunk for part in parts for chunk in part.chunks], parts)

    def join_chunks(self) -> Chunk:
        if len(self.chunks) != 1:
            offsets, pieces, row = np.zeros(self.count + 1, np.int64), [], 0
            for own, data in self.chunks:
                np.add(own, offsets[row] - own[0], out=offsets[row : row + len(own)])
                pieces.append(data[own[0] : own[-1]])
                row += len(own) - 1
            self.chunks = [(offsets, np.concatenate([*pieces, np.zeros(1, np.uint8)]))]
        return self.chunks[0]

    def decode(self, indices: Integers) -> list[str]:
        return _cell_text.decode_cells(*self.join_chunks(), indices)

    @cached_property
    def numbers(self) -> Numbers:
        if self._parts:
            values, kinds, _ = zip(*(part.numbers for part in self._parts), strict=True)
            return Numbers.from_kinds(np.concatenate(values), np.concatenate(kinds))
        resolve_numbers([self])
        return self.numbers

    @cached_property
    def is_plain_text(self) -> bool:
        """Whether the first strings show that parsing the rest is pointless."""
        if self.count <= _PROBE_SIZE:
            return False
        offsets, data = self.chunks[0]
        probe = Strings([(offsets[: _PROBE_SIZE + 1], data)])
        return parse_strings([probe])[0].flags == INVALID and not has_decorated_numbers(probe, np.arange(probe.count))


def has_decorated_numbers(strings: Strings, indices: Integers) -> bool:
    """Return whether most strings at `indices` are numbers with a unit or an annotation, as in "0.83 ± 0.01"."""
    labels = [label[:_PROBE_SIZE] for label in strings.decode(indices[:_PROBE_SIZE])]
    stripped = [bare for label in labels if (bare := _DECORATION.sub("", label)) != label]
    return bool(stripped) and 2 * int(np.count_nonzero(classify_strings(stripped) & NUMBER)) > len(labels)


def classify_strings(strings: Iterable[str]) -> Array:
    """Return the flags of each string."""
    return np.asarray(parse_strings([Strings.encode(list(strings))])[0].kinds)


def parse_strings(columns: Sequence[Strings], workers: int | None = None) -> list[Numbers]:
    """Parse each string with whichever decimal mark makes it a number."""
    outputs = [(np.empty(column.count), np.empty(column.count, np.uint16)) for column in columns]
    tasks = []
    for column, (values, kinds) in zip(columns, outputs, strict=True):
        row = 0
        for offsets, data in column.chunks:
            for start in range(0, len(offsets) - 1, _TASK_SIZE):
                part = offsets[start : start + _TASK_SIZE + 1]
                end = row + len(part) - 1
                tasks.append((part, data, values[row:end], kinds[row:end]))
                row = end
    seconds = _SECONDS_PER_CELL * sum(column.count for column in columns if column.count > _PROBE_SIZE**2)
    run_tasks(lambda index: _cell_text.parse_cells(*tasks[index]), len(tasks), seconds=seconds, workers=workers)
    return [Numbers.from_kinds(*output) for output in outputs]


def resolve_numbers(
    columns: Sequence[Strings], decimal: str | None = None, *, point_may_group: bool = False, workers: int | None = None
) -> bool:
    """Set the `numbers` of one table's columns, and return whether any has decimal commas.

    A column's decimal mark is `decimal`, or the only one that its cells allow, or else the only one that the other
    columns allow. If that leaves it unknown, "1,234" is ambiguous, and so is "1.234" if `point_may_group`.
    """
    parsed = parse_strings(columns, workers)
    marks = [numbers.flags & (POINT | COMMA) for numbers in parsed]
    table_mark = int(np.bitwise_or.reduce([0, *marks]))
    has_commas = False
    for column, numbers, own_mark in zip(columns, parsed, marks, strict=True):
        values, kinds, flags = numbers
        assert kinds is not None
        mark = {".": POINT, ",": COMMA}[decimal] if decimal else own_mark or table_mark
        if mark not in (POINT, COMMA):
            is_ambiguous = flags & (COMMA | COMMA_OR_THOUSANDS) or (point_may_group and flags & POINT_OR_THOUSANDS)
            mark = 0 if is_ambiguous else POINT
        if mark == POINT and not flags & (COMMA | COMMA_OR_THOUSANDS | POINT_OR_THOUSANDS):
            column.numbers = numbers
            continue
        if not mark:
            kinds[kinds & COMMA != 0] |= COMMA_OR_THOUSANDS
        else:
            is_grouped = kinds & (COMMA_OR_THOUSANDS if mark == POINT else POINT_OR_THOUSANDS) != 0
            is_invalid = kinds & (POINT | COMMA) & (0xFFFF ^ mark) != 0
            values[is_grouped] = np.rint(1000 * values[is_grouped])
            values[is_invalid], kinds[is_invalid] = np.nan, INVALID
            kinds &= 0xFFFF ^ AMBIGUOUS
        column.numbers = Numbers.from_kinds(values, kinds)
        has_commas |= mark == COMMA and bool(flags & (COMMA | AMBIGUOUS))
    return has_commas

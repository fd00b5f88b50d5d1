"""The one form of a table, whether it comes from a mapping, a data frame or a file."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from statkern._core.errors import Element, InputError, InputTypeError, format_argument, format_list
from statkern._core.inputs import Floats, Integers, Mask, as_float64
from statkern._core.magnitudes import refuse_rounding
from statkern._table._cell_text import CODE, INVALID, PERCENT
from statkern._table.columns import Column, NestedColumn
from statkern._table.text import AMBIGUOUS, NUMBER


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """What a table's source records about it. The fields are JSON values, so that an Arrow schema can carry them.

    Attributes
    ----------
    parse_notes, notes
        Sentences for the report's `reading` and for its `notes`.
    model_name, unit, repeat, scores, directions
        The model, the roles of the columns and whether higher is better, where the format defines them.
    unsupported_metrics
        Metrics of the source that are not a mean over units.
    fingerprints
        A hash of each unit's content, to detect sources in which one identifier means different units.
    has_independent_repeats
        Whether each value of `repeat` is an independent draw for its unit.
    is_sparse
        Whether a metric can apply to only some of the units.
    unanswered_count
        The number of units that have no row, and that the source counts as 0.
    """

    parse_notes: Sequence[str] = ()
    notes: Sequence[str] = ()
    model_name: str | None = None
    unit: str | None = None
    repeat: str | None = None
    scores: Sequence[str] = ()
    directions: Mapping[str, bool] = field(default_factory=dict)
    unsupported_metrics: Sequence[str] = ()
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    has_independent_repeats: bool = False
    is_sparse: bool = False
    unanswered_count: int = 0


class LazyColumns(Mapping[str, Column]):
    """Columns that are converted when they are first used."""

    def __init__(self, headers: Iterable[str], load_column: Callable[[str], Column]) -> None:
        self._columns: dict[str, Column | None] = dict.fromkeys(headers)
        self._load_column = load_column

    def __getitem__(self, header: str) -> Column:
        if (column := self._columns[header]) is None:
            column = self._columns[header] = self._load_column(header)
        return column

    def __contains__(self, header: object) -> bool:
        return header in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


@dataclass(frozen=True)
class Table:
    """Named columns of `row_count` cells. A column without a header, such as an unnamed pandas index, is named "".

    `locate(row, header)` formats a cell for a message, or the row if `header` is None. `row_numbers` has each row's
    number in its source, if empty rows were skipped. `has_model_keys` says that the headers are the keys of a mapping
    from model to scores, which declares them as models. `has_source_column` says that the first column names the
    file or table that each row came from. `has_semicolons` says that the file is in a locale where "1.234" can be
    an integer. `arrow_columns` are the stored columns of a file that has its own types.
    """

    columns: Mapping[str, Column]
    row_count: int
    name: str
    locate: Callable[[Any, str | None], str | Element]
    metadata: Metadata = field(default_factory=Metadata)
    row_numbers: Integers | None = None
    has_model_keys: bool = False
    has_source_column: bool = False
    has_semicolons: bool = False
    arrow_columns: Mapping[str, Any] | None = None

    def __getitem__(self, header: str) -> Column:
        return self.columns[header]

    def match_header(self, name: object) -> str | None:
        """Return the header that `name` refers to, if any."""
        return str(name) if str(name) in self.columns else match_name(name, self.columns)

    def get_header(self, name: object, parameter: str) -> str:
        """Return the header that the argument `parameter` refers to."""
        if (header := self.match_header(name)) is None:
            raise InputError(
                f"{format_argument(parameter, name):.100} is not a column of {self.name}, whose columns are "
                f"{format_list(filter(None, self.columns), 20)}",
                parameter=parameter,
            )
        return header

    def take(self, rows: Integers) -> Self:
        return replace(
            self,
            columns=LazyColumns(self.columns, lambda header: self[header].take(rows)),
            row_count=len(rows),
            locate=lambda row, header: self.locate(int(rows[row]), header),
            row_numbers=None if self.row_numbers is None else self.row_numbers[rows],
        )

    def add_columns(self, added: Mapping[str, Column]) -> Self:
        columns = LazyColumns(
            [*added, *self.columns], lambda header: added[header] if header in added else self[header]
        )
        return replace(self, columns=columns)

    def select(self, headers: Iterable[str]) -> Self:
        return replace(self, columns=LazyColumns(headers, self.__getitem__))

    def add_notes(self, *, notes: Iterable[str] = (), parse_notes: Iterable[str] = ()) -> Self:
        old = self.metadata
        return replace(
            self, metadata=replace(old, notes=(*old.notes, *notes), parse_notes=(*old.parse_notes, *parse_notes))
        )

    def locate_first(self, mask: Mask, header: str | None = None) -> str | Element:
        return self.locate(int(np.argmax(mask)), header)

    def get_numbers(self, header: str) -> Floats:
        """Return a column as finite numbers or NaN, and raise InputError for any other cell."""
        column = self[header]
        if isinstance(column, NestedColumn):
            cause = f"{header!r:.60} in {self.name} must hold one score for each unit, but it holds lists"
            raise InputError(cause, remedy="for several seeds or metrics, pass a long table")
        values, kinds, _ = column.numbers
        refuse_rounding(header, values)
        values = as_float64(values, header)
        if (is_infinite := np.isinf(values)).any():
            location = self.locate_first(is_infinite, header)
            raise InputError("is infinite", location=location, remedy="leave it empty or use a bounded score")
        if kinds is not None:
            self._check_text(header)
        return values

    def _check_text(self, header: str) -> None:
        values, kinds, flags = self[header].numbers
        assert kinds is not None

        def raise_for_first(mask: Mask, cause: str, remedy: str, parameter: str | None = None) -> None:
            if mask.any():
                error_type = InputTypeError if flags & INVALID else InputError
                cause = f"is {self[header].get_label(np.argmax(mask))!r:.60}, {cause}"
                raise error_type(cause, parameter=parameter, location=self.locate_first(mask, header), remedy=remedy)

        if flags & INVALID:
            raise_for_first(kinds & INVALID != 0, "which is not a number", "correct it or leave it empty")
        if flags & AMBIGUOUS:
            remedy = f"read the file with {format_argument('decimal', ',')} or {format_argument('decimal', '.')}"
            raise_for_first(kinds & AMBIGUOUS != 0, "and the column's decimal mark is ambiguous", remedy, "decimal")
        if flags & PERCENT:
            is_percent = kinds & PERCENT != 0
            is_too_large = ~is_percent & (kinds & NUMBER != 0) & (np.abs(values) > 2 * np.abs(values[is_percent]).max())
            raise_for_first(is_too_large, "but other scores are percentages", "write them all with % or all without")
        if flags & CODE:
            is_rounded = (kinds & CODE != 0) & (np.abs(values) >= 2**53)
            labels = self[header].get_labels(rows := np.flatnonzero(is_rounded))
            digits = [int("".join(filter(str.isdecimal, label))) for label in labels]
            is_rounded[rows] = [number != float(number) for number in digits]
            raise_for_first(is_rounded, "which float64 would round", "subtract a common offset from all the values")


def build_locator(name: str | None, row_numbers: Sequence[int] | Integers, noun: str = "row") -> Callable[..., str]:
    """Build the `locate` function of a table, which gives "row 7 of scores.csv, column 'new'"."""
    source = "" if name is None else f" of {name}"
    return lambda row, header: (
        f"{noun} {row_numbers[row]}{source}{'' if header is None else f', column {header!r:.60}'}"
    )


def match_name(name: object, names: Iterable[str]) -> str | None:
    """Return the one entry of `names` that equals `name` but for letter case and padding, if there is only one."""
    key = str(name).strip().casefold()
    matches = [other for other in names if other.strip().casefold() == key]
    return str(name) if str(name) in matches else matches[0] if len(matches) == 1 else None


def check_headers(headers: Iterable[str], name: str) -> None:
    """Raise InputError if two columns have one header."""
    first_numbers: dict[str, int] = {}
    for number, header in enumerate(headers, 1):
        if header and first_numbers.setdefault(header, number) != number:
            raise InputError(
                f"columns {first_numbers[header]} and {number} of {name} are both named {header!r:.60}",
                remedy="rename one, or if the table has two header rows, save it with one",
            )

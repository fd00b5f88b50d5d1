"""What a report says, apart from how it looks. All text here is raw: each format escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Cell(NamedTuple):
    """One entry of a table. `mark` is a superscript, and `tone` a colour where the format has any."""

    text: str
    bold: bool = False
    mark: str = ""
    tone: Literal["", "better", "worse", "inconclusive"] = ""


class Column(NamedTuple):
    """A column's heading, and whether it holds numbers, which are set flush right and never wrapped."""

    heading: str
    numeric: bool = True


class Bar(NamedTuple):
    """An estimate and its interval, for formats that can draw one beside a row."""

    low: float
    estimate: float
    high: float
    tone: str


@dataclass(frozen=True)
class Table:
    """A titled table whose first column names the rows.

    The last `footer` rows sum up the others. `split_names` gives each row's name in two parts, so that a narrow format
    can print a first part that rows share only once.
    """

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    legend: str = ""
    footer: int = 0
    bars: Sequence[Bar] = ()
    split_names: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Paragraph:
    """A finding to quote, a detail of the method, or a note that the reader should not miss."""

    text: str
    role: Literal["claim", "detail", "note"] = "detail"


@dataclass(frozen=True)
class Document:
    """A report. Only a whole page shows the title."""

    title: str
    blocks: Sequence[Table | Paragraph]

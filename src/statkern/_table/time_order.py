"""Recognize units that are dates or times, and put them in chronological order."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import numpy as np

from statkern._core.errors import InputError
from statkern._core.inputs import Array, Integers
from statkern._table.column_names import is_time_name
from statkern._table.columns import Column

# The formats apply after each run of separators is replaced by one space.
_SEPARATORS = re.compile(r"[-/., ]+")
_DATE_FORMATS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y", "%d %b %y")
_PERIOD_FORMATS = ("%Y %m", "%m %Y", "%b %Y", "%B %Y", "%Y %b", "%YQ%m", "%Y Q%m", "Q%m %Y")
_SHORT_DATE_FORMATS = ("%d %m %y", "%m %d %y")
_TIME_FORMATS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S %f", " %I:%M %p", " %I:%M:%S %p")
_ANY_TIME = re.compile(r"(.*\D|Q\d)?(19|20|21)\d\d(\D.*)?|\d\d?(([/:])\d\d?){1,2}([ .].*)?|\d\d?-[A-Za-z]{3}-\d\d")
_MAX_LABEL_LENGTH = 40


def is_time_column(header: str, column: Column) -> bool:
    """Return whether a column is named like times, or its first label is a date or a time."""
    if is_time_name(header) or column.is_numeric:
        return is_time_name(header)
    first = column.get_label(0)
    return len(first) <= _MAX_LABEL_LENGTH and bool(_ANY_TIME.fullmatch(first)) and any(_find_parsers(first))


def compute_time_ranks(header: str, labels: Column) -> Integers | None:
    """Return the chronological rank of each of the distinct `labels`, or None if they are not dates or times.

    Numbers are times only under a header such as ``day``. Other labels under such a header keep their order.
    """
    if len(labels) < 2 or not is_time_column(header, labels):
        return None
    if labels.is_numeric and len(labels.present_values) == len(labels):
        return _compute_ranks(labels.numbers.values)
    first = labels.get_label(0)
    candidates, texts = [], list[str]()
    for parse in _find_parsers(first):
        texts = texts or labels.get_labels(np.arange(len(labels)))
        with suppress(ValueError):
            candidates.append(_compute_ranks(np.fromiter(map(parse, texts), np.float64, len(texts))))
    if not candidates:
        return np.arange(len(labels)) if is_time_name(header) else None
    monotonic = [ranks for ranks in candidates if (np.abs(np.diff(ranks)) == 1).all()]
    if not monotonic and any((ranks != candidates[0]).any() for ranks in candidates[1:]):
        raise InputError(
            f"the dates, such as {first!r}, could have the day or the month first, and the rows are sorted by neither",
            parameter="unit",
            remedy="write them as 2024-01-31, or sort the rows by date",
        )
    return (monotonic or candidates)[0]


def _find_parsers(label: str) -> Iterator[Callable[[str], float]]:
    """Yield each function that converts `label` to seconds."""
    formats = [date + time for date in (*_DATE_FORMATS, *_SHORT_DATE_FORMATS) for time in _TIME_FORMATS]
    formats += [*_PERIOD_FORMATS, *(time.strip() for time in _TIME_FORMATS[1:])]
    text = _SEPARATORS.sub(" ", label.strip())
    formats = [format for format in formats if all(format.count(mark) == text.count(mark) for mark in " :")]
    parsers: list[Callable[[str], float]] = [_parse_iso, *(partial(_parse_with_format, format) for format in formats)]
    for parse in parsers:
        try:
            parse(label)
        except ValueError:
            continue
        yield parse
        if parse is _parse_iso:
            return


def _parse_iso(label: str) -> float:
    return _to_seconds(datetime.fromisoformat(label.strip().partition("/")[0]))  # a pandas period is "start/end"


def _parse_with_format(format: str, label: str) -> float:
    return _to_seconds(datetime.strptime(_SEPARATORS.sub(" ", label.strip()), format))


def _to_seconds(time: datetime) -> float:
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()


def _compute_ranks(times: Array) -> Integers:
    ranks = np.empty(len(times), np.int64)
    ranks[np.argsort(times, kind="stable")] = np.arange(len(times))
    return ranks

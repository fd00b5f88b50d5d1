"""Words, and the order of rows, that tables, sentences and plots share."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from statkern._comparison.results import ComparisonRow, Report

MOST_PAIRS_SHOWN = 120  # all pairs of 16 models; a screen or a plot sums up more
_MOST_UNSORTED = 10


def rows_by_metric(report: Report) -> dict[str, list[ComparisonRow]]:
    """Each metric's rows: pairs model by model; against one baseline, in the order given or, if many, best first."""
    found: dict[str, list[ComparisonRow]] = {}
    for row in report.rows:
        found.setdefault(row.metric, []).append(row)
    for rows in found.values():
        if sole_baseline(rows) is None:
            order = {model: index for index, model in enumerate(dict.fromkeys(row.model for row in rows))}
            rows.sort(key=lambda row: order[row.model])
        elif len(rows) > _MOST_UNSORTED:
            rows.sort(key=lambda row: -row.gap if row.higher_is_better else row.gap)
    return found


def sole_baseline(rows: Sequence[ComparisonRow]) -> str | None:
    """The baseline, if all rows have the same one."""
    return rows[0].baseline if all(row.baseline == rows[0].baseline for row in rows) else None


def best_model(report: Report, metric: str) -> str | None:
    """The model with the best score, unless the models share too few units for there to be one."""
    return next((each.model for each in report.summaries if each.metric == metric and each.best), None)


def row_names(rows: Sequence[ComparisonRow]) -> list[str]:
    """Each row's model, with its baseline where those differ."""
    if sole_baseline(rows) is None:
        return [f"{row.model} vs {row.baseline}" for row in rows]
    return [row.model for row in rows]


def with_direction(report: Report, metric: str) -> str:
    """A metric's name, and which way is better."""
    assumed = ", assumed" if metric in report.protocol.assumed_directions else ""
    return f"{metric} ({'higher' if report.higher_is_better[metric] else 'lower'} is better{assumed})"


def is_adjusted(report: Report) -> bool:
    """Whether the p-values were corrected for there being several."""
    return len(report.rows) > 1 and report.protocol.adjust != "none"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """Items as prose: "A", "A and B", "A, B and C"."""
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def find_consecutive_runs(indices: Sequence[int]) -> list[range]:
    """Split ascending `indices` into maximal ranges of consecutive integers."""
    starts = [position for position, index in enumerate(indices) if position == 0 or index != indices[position - 1] + 1]
    return [range(indices[start], indices[stop - 1] + 1) for start, stop in pairwise([*starts, len(indices)])]


def extent[Bound: (int, float)](values: Sequence[Bound], show: Callable[[Bound], str] = "{:,}".format) -> str:
    """One value, or the least and the greatest if they differ."""
    return " to ".join(dict.fromkeys([show(min(values)), show(max(values))]))

"""Which test ran and why, what the intervals are, and which units were left out."""

from collections import Counter
from string import ascii_lowercase
from typing import NamedTuple

from statkern._comparison.results import ComparisonRow, Report
from statkern._reports.content.phrases import extent, is_adjusted, listed
from statkern._reports.document import Paragraph

_INTERVALS = {"t": "from the t distribution"}


class Method(NamedTuple):
    """How a row was tested."""

    test: str
    name: str
    reason: str


def method_of(row: ComparisonRow) -> Method:
    """The row's test, and the reason for it."""
    return Method(row.test, row.test_name, row.reason)


def letter(index: int) -> str:
    """a to z, then a2 to z2, and so on."""
    lap, position = divmod(index, len(ascii_lowercase))
    return ascii_lowercase[position] + (str(lap + 1) if lap else "")


def method_marks(report: Report) -> dict[Method, str]:
    """A letter for each method but the commonest, which comes first. None is needed if no metric mixes methods."""
    methods = Counter(map(method_of, report.rows)).most_common()
    mixed = len({(row.metric, method_of(row)) for row in report.rows}) > len(report.higher_is_better)
    return {method: letter(index - 1) if index and mixed else "" for index, (method, _) in enumerate(methods)}


def method_details(report: Report, marks: dict[Method, str]) -> Paragraph:
    """One paragraph on how the figures were reached."""
    protocol, sentences = report.protocol, []
    by_metric = len(marks) > 1 and not any(marks.values())
    for method, mark in marks.items():
        metrics = [row.metric for row in report.rows if method_of(row) == method]
        label = f"Test for {listed(dict.fromkeys(metrics))}" if by_metric else "Test"
        if mark:
            label = f"For {len(metrics):,} comparison{'s' * (len(metrics) > 1)}, marked ({mark})"
        sentences.append(f"{label}: {'none' if method.test == 'none' else method.name}, because {method.reason}.")
    sentences += _intervals(report)
    if any(dropped := [row.n_dropped for row in report.rows]):
        units = protocol.unit if max(dropped) == 1 else protocol.units
        each = " a pair" if len(dropped) > 1 else ""
        sentences.append(f"Left out for a missing score: {extent(dropped)} {units}{each}.")
    if protocol.n_resamples is not None:
        sentences.append(f"Resamples: {protocol.n_resamples:,}, seed {protocol.seed}.")
    return Paragraph(" ".join(sentences))


def _intervals(report: Report) -> list[str]:
    kinds = [_INTERVALS.get(kind, kind) for kind in dict.fromkeys(r.interval for r in report.rows if has_interval(r))]
    if not kinds:
        return []
    if len(report.rows) == 1:
        sentences = [f"Interval: {listed(kinds)}."]
    else:
        scope = "; only the p-values are adjusted" if is_adjusted(report) else ""
        sentences = [f"Intervals: {listed(kinds, 'or')}, per comparison{scope}."]
    return sentences


def has_interval(row: ComparisonRow) -> bool:
    """Whether the row's test gave an interval. Nemenyi's does not."""
    return row.interval != "none"


def is_typical(row: ComparisonRow) -> bool:
    """Whether the row's interval is for the typical difference instead of the mean."""
    return row.interval in ("Hodges-Lehmann", "median")

"""The main table: each gap with its interval, then the p-value, the wins and the verdict."""

import math
from collections.abc import Mapping, Sequence
from statistics import median_high

from statkern._comparison.results import ComparisonRow, Report
from statkern._reports import digits
from statkern._reports.content.methods import Method, has_interval, is_typical, method_of
from statkern._reports.content.phrases import is_adjusted, listed, row_names, sole_baseline, with_direction
from statkern._reports.document import Bar, Cell, Column, Table
from statkern._significance.exact import SMALLEST

_MOST_COUNTED = 9_999  # with more units, percentages are shorter than counts and easier to read


def gap_table(report: Report, rows: Sequence[ComparisonRow], marks: Mapping[Method, str]) -> Table:
    """The table of one metric's rows. A column that no row has a value for is left out."""
    protocol, baseline = report.protocol, sole_baseline(rows)
    columns = {Column("Pair" if baseline is None else "Model", numeric=False): [*map(Cell, row_names(rows))]}
    has_typical = any(map(is_typical, rows))
    columns[Column("Mean gap" if has_typical else "Gap")] = [*map(Cell, gap_texts(rows))]
    if has_typical:
        columns[Column("Estimate")] = [*map(Cell, format_estimates(rows))]
    if any(map(has_interval, rows)):
        level = digits.percent(protocol.confidence_level)
        columns[Column(f"{level} CI")] = [*map(Cell, interval_texts(rows))]
    if rows[0].test == "nemenyi":
        columns[Column("Rank gap")] = [Cell(f"{row.statistic:.2f}") for row in rows]
    tested = any(row.test != "none" for row in rows)
    if tested:
        columns[Column("Adj. p" if is_adjusted(report) else "p")] = [
            Cell(
                digits.pvalue(row.pvalue_adjusted, protocol.alpha, is_bound=row.pvalue_is_bound),
                mark=marks[method_of(row)],
            )
            for row in rows
        ]
    if any(row.wins is not None for row in rows):
        as_percent = max(row.n for row in rows) > _MOST_COUNTED
        columns[Column("Win/tie/loss" + " %" * as_percent)] = [Cell(_record(row, as_percent)) for row in rows]
    if tested:
        columns[Column("Verdict", numeric=False)] = [Cell(row.verdict, tone=row.verdict) for row in rows]
    return Table(
        f"{with_direction(report, rows[0].metric)}: {gap_formula(rows)}",
        list(columns),
        list(zip(*columns.values(), strict=True)),
        legend=_format_legend(rows),
        bars=[Bar(row.ci_low, row.estimate, row.ci_high, row.verdict) for row in rows],
        split_names=[(f"{row.model} vs", row.baseline) for row in rows] if baseline is None else (),
    )


def gap_formula(rows: Sequence[ComparisonRow]) -> str:
    """What is subtracted from what."""
    baseline = sole_baseline(rows)
    return "gap = first - second" if baseline is None else f"gap = model - {baseline}"


def decimals(rows: Sequence[ComparisonRow]) -> list[int | None]:
    """Each row's decimal places: the typical row's, so that a column lines up, unless its figures are far smaller."""
    wanted = [digits.gap_decimals(row.estimate, row.ci_low, row.ci_high) for row in rows]
    known = [places for places in wanted if places is not None]
    if not known:
        return wanted
    shared = median_high(known)
    return [places if places is not None and places > shared + 1 else shared for places in wanted]


def gap_texts(rows: Sequence[ComparisonRow]) -> list[str]:
    """Each gap with its sign and at least two significant digits, unless it is a sum's rounding error."""
    return [*map(_format_difference, [row.gap for row in rows], rows, decimals(rows), strict=True)]


def format_estimates(rows: Sequence[ComparisonRow]) -> list[str]:
    """Format the estimate that each row's interval is for: the typical difference, or else the gap."""
    estimates = [row.estimate if is_typical(row) else row.gap for row in rows]
    return [*map(_format_difference, estimates, rows, decimals(rows), strict=True)]


def describe_typical_estimate(rows: Sequence[ComparisonRow]) -> str:
    """Name the estimators of the typical difference in `rows`, of which there must be at least one."""
    return f"typical difference ({listed(dict.fromkeys(row.interval for row in rows if is_typical(row)), 'or')})"


def interval_texts(rows: Sequence[ComparisonRow]) -> list[str]:
    """Each interval in brackets."""
    return [digits.interval(*snap_interval(row), places) for row, places in zip(rows, decimals(rows), strict=True)]


def snap_interval(row: ComparisonRow) -> tuple[float, float]:
    """Move an end that is only rounding error to 0, as an open end if the interval excludes 0."""
    low, high = row.ci_low, row.ci_high
    if _is_rounding_error(low, row):
        low = SMALLEST if low > 0 else min(0.0, high)
    if _is_rounding_error(high, row):
        high = -SMALLEST if high < 0 else max(0.0, low)
    return low, high


def _format_legend(rows: Sequence[ComparisonRow]) -> str:
    sentences = []
    if tests := dict.fromkeys(row.test_name for row in rows if is_typical(row)):
        scope = ", not for the mean gap"
        if not all(map(is_typical, rows)):
            scope = f" where the {listed(tests, 'or')} gives one, and otherwise the mean gap"
        sentences.append(f"The CI is for the estimate, which is the {describe_typical_estimate(rows)}{scope}.")
    if any(digits.is_open_at_zero(end) for row in rows for end in snap_interval(row)):
        sentences.append("Ties put an end of a CI at 0; it is open where the test excludes 0.")
    return " ".join(sentences)


def _format_difference(value: float, row: ComparisonRow, decimal_places: int | None) -> str:
    return digits.number(0.0 if _is_rounding_error(value, row) else value, decimal_places, keep=2, signed=True)


def _is_rounding_error(value: float, row: ComparisonRow) -> bool:
    """Whether `value` is below the precision of the row's scores, and negligible beside its estimate and interval."""
    margin = min(row.estimate - row.ci_low, row.ci_high - row.estimate)
    scale = max([margin, *(abs(x) for x in (row.estimate, row.ci_low, row.ci_high) if math.isfinite(x))])
    return abs(value) < 1e-15 * max(abs(row.model_score), abs(row.baseline_score)) and abs(value) < 1e-9 * scale


def _record(row: ComparisonRow, as_percent: bool) -> str:
    counts = [count for count in (row.wins, row.ties, row.losses) if count is not None]
    if not counts:
        return digits.MISSING
    return "/".join(digits.number(100 * count / row.n, 1) if as_percent else str(count) for count in counts)

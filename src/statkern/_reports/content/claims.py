"""The sentence to paste into a paper: a finding together with its protocol."""

import math
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from statkern._comparison.results import ComparisonRow, Ranking, Report
from statkern._reports import digits
from statkern._reports.content.gaps import decimals, format_estimates, gap_texts, snap_interval
from statkern._reports.content.methods import has_interval, is_typical
from statkern._reports.content.phrases import extent, is_adjusted, listed, rows_by_metric, sole_baseline

_CORRECTIONS = {
    "holm": "Holm correction",
    "bonferroni": "Bonferroni correction",
    "fdr_bh": "Benjamini-Hochberg correction",
    "fdr_by": "Benjamini-Yekutieli correction",
    "none": "no correction",
}
_SIDES = {"two-sided": "two-sided", "greater": "one-sided for better", "less": "one-sided for worse"}
_MOST_NAMED = 5


def metric_claim(report: Report, rows: Sequence[ComparisonRow]) -> str:
    """What one metric's rows show: every figure for one row, each gap for a few, and a tally for many."""
    if len(rows) == 1:
        return row_claim(report, rows[0])
    gaps, baseline = dict(zip(rows, gap_texts(rows), strict=True)), sole_baseline(rows)
    if all(row.test == "none" for row in rows):
        reach = " to ".join(dict.fromkeys(gaps[end(rows, key=attrgetter("gap"))] for end in (min, max)))
        return f"On {rows[0].metric}, the gaps are {reach} over {_sample(report, rows)}; no test was run."
    if baseline is None:
        findings = f"On {rows[0].metric}, {'; '.join(_pair_findings(gaps))}"
    else:
        findings = _opening(report, rows[0].metric) + "; ".join(_model_findings(gaps, baseline))
    return f"{findings} ({_protocol(report, rows)}).{_power(rows)}"


def row_claim(report: Report, row: ComparisonRow) -> str:
    """One comparison in full."""
    (places,), (gap,), opening = decimals([row]), gap_texts([row]), _opening(report, row.metric)
    scores = (row.model_score, row.baseline_score)
    score_places = max(digits.score_decimals(scores, apart=1), places or 0)
    figures = " against ".join(digits.number(score, score_places) for score in scores)
    if is_typical(row):
        figures += f", a mean gap of {gap} and a {row.interval} estimate of {format_estimates([row])[0]}"
    else:
        figures += f", a gap of {gap}"
    record = ""
    if row.wins is not None:
        losses = f" and losing on {row.losses:,}" if row.ties else ""
        record = f", winning on {row.wins:,}{losses} of {row.n:,} {report.protocol.units}"
        if row.ties == row.n:
            record = f", level on all {row.n:,} {report.protocol.units}"
    if row.test == "none":
        return f"{opening}{row.model} against {row.baseline} was not tested: {figures}{record}."
    evidence = _protocol(report, [row], _p(report, row))
    if has_interval(row) and record:
        figures += f" ({_bounds(report, row, places)})"
    elif has_interval(row):
        evidence = f"{_bounds(report, row, places)}; {evidence}"
    return f"{opening}{_verdict(row)}: {figures}{record} ({evidence}).{_power([row])}"


def ranking_claim(ranking: Ranking) -> str:
    """Whether the models differ at all, and whom the first in rank beats."""
    alpha, friedman, rows = ranking.protocol.alpha, ranking.friedman, ranking.rows
    first, rank = next(iter(ranking.mean_ranks.items()))
    models = f"the {len(ranking.mean_ranks):,} models"
    outcome = f"{models} differ" if friedman.pvalue < alpha else f"{models} show no overall difference"
    if friedman.pvalue < alpha and ranking.protocol.run_variance:  # Friedman's test takes the runs as given
        outcome = f"these runs of {outcome}"
    evidence = f"chi-square {digits.number(friedman.statistic, 2)}, {digits.p_equals(friedman.pvalue, alpha)}"
    level = [model for model, other in ranking.mean_ranks.items() if other == rank and model != first]
    best = f"the best mean rank ({rank:.2f})"
    place = f"shares {best} with {_some(level)}" if level else f"has {best}"
    own = [row for row in rows if row.model == first]
    relations = {"better": "is better than", "worse": "is worse than", "inconclusive": "cannot be told apart from"}
    findings = [
        f"{relation} {_some(others)}"
        for verdict, relation in relations.items()
        if (others := [row.baseline for row in own if row.verdict == verdict])
    ]
    needed = f"critical difference {ranking.critical_difference:.2f}" if ranking.posthoc == "nemenyi" else ""
    return (
        f"Over {_sample(ranking, rows)}, {outcome} in {rows[0].metric} (Friedman test, {evidence}). "
        f"{first} {place}; it {', and '.join(findings)} ({_protocol(ranking, rows, needed)})."
    )


def claims(report: Report) -> list[str]:
    """The claim about each metric."""
    if isinstance(report, Ranking):
        return [ranking_claim(report)]
    return [metric_claim(report, rows) for rows in rows_by_metric(report).values()]


def short_protocol(ranking: Ranking) -> str:
    """The post-hoc test, its correction and alpha, for the foot of a diagram."""
    protocol = ranking.protocol
    correction = "" if ranking.posthoc == "nemenyi" else f", {_CORRECTIONS[protocol.adjust]}"
    return f"{ranking.rows[0].test_name}{correction}, alpha = {protocol.alpha:.10g}"


def _opening(report: Report, metric: str) -> str:
    """Name the metric, unless the scores came without a name."""
    return "" if list(report.higher_is_better) == ["score"] else f"On {metric}, "


def _verdict(row: ComparisonRow) -> str:
    if row.verdict == "inconclusive":
        return f"{row.model} against {row.baseline} is inconclusive"
    return f"{row.model} is {row.verdict} than {row.baseline}"


def _model_findings(gaps: Mapping[ComparisonRow, str], baseline: str) -> Iterator[str]:
    relations = {"better": "better than", "worse": "worse than", "inconclusive": "inconclusive against"}
    for verdict, relation in relations.items():
        if models := [f"{row.model} ({gap})" for row, gap in gaps.items() if row.verdict == verdict]:
            yield f"{_some(models)} {'is' if len(models) == 1 else 'are'} {relation} {baseline}"


def _pair_findings(gaps: Mapping[ComparisonRow, str]) -> Iterator[str]:
    decided = [row for row in gaps if row.verdict != "inconclusive"]
    if not decided:
        yield f"all {len(gaps):,} pairs of models are inconclusive"
        return
    if len(decided) > _MOST_NAMED:
        yield f"{len(decided):,} of the {len(gaps):,} pairs of models differ"
    else:
        yield listed(f"{_verdict(row)} ({gaps[row]})" for row in decided)
    if rest := len(gaps) - len(decided):
        yield "the other pair is inconclusive" if rest == 1 else f"the other {rest:,} pairs are inconclusive"


def _some(models: Sequence[str]) -> str:
    return listed(models) if len(models) <= _MOST_NAMED else f"{len(models):,} models"


def _sample(report: Report, rows: Sequence[ComparisonRow]) -> str:
    clusters = f" in {report.protocol.n_clusters:,} clusters" if report.protocol.n_clusters else ""
    counts = extent([row.n for row in rows])
    if not report.protocol.paired:
        counts = f"{extent([row.n_model for row in rows])} against {extent([row.n_baseline for row in rows])}"
    return f"{counts} {report.protocol.units}{clusters}"


def _bounds(report: Report, row: ComparisonRow, places: int | None) -> str:
    low, high = snap_interval(row)
    low_text, high_text = (digits.format_interval_end(end, places) for end in (low, high))
    if math.isfinite(low) and math.isfinite(high):
        ends = low_text if low == high and digits.is_open_at_zero(low) else f"{low_text} to {high_text}"
    elif math.isfinite(low):
        ends = "above 0" if digits.is_open_at_zero(low) else f"{low_text} or more"
    elif math.isfinite(high):
        ends = "below 0" if digits.is_open_at_zero(high) else f"{high_text} or less"
    else:
        ends = "unbounded"
    return f"{digits.percent(report.protocol.confidence_level)} CI {ends}"


def _p(report: Report, row: ComparisonRow) -> str:
    text = digits.p_equals(row.pvalue_adjusted, report.protocol.alpha, is_bound=row.pvalue_is_bound)
    return "adjusted " * is_adjusted(report) + text


def _protocol(report: Report, rows: Sequence[ComparisonRow], outcome: str = "") -> str:
    protocol, family = report.protocol, len(report.rows)
    tests = listed(dict.fromkeys(row.test_name for row in rows), "or")
    several = family > 1 and protocol.adjust != "nemenyi"  # Nemenyi's test is its own correction
    correction = f"{_CORRECTIONS[protocol.adjust]} for {family:,} comparisons" if several else ""
    scope = "; one run per model, so the verdict is about these runs" * protocol.one_run
    parts = [tests, _SIDES[protocol.alternative], f"n = {_sample(report, rows)}", outcome, correction]
    return ", ".join([*filter(None, parts), f"alpha = {protocol.alpha:.10g}"]) + scope


def _power(rows: Sequence[ComparisonRow]) -> str:
    gaps = [row.detectable_gap for row in rows if row.verdict == "inconclusive" and 0 < row.detectable_gap < math.inf]
    if not gaps:
        return ""
    sizes = extent(gaps, lambda gap: digits.number(gap, digits.decimals_for(gap, 2)))
    subject = "This sample" if len(rows) == 1 else "Where inconclusive, this sample"
    return f" {subject} had 80% power to detect a gap of {sizes}{', depending on the pair' * (' to ' in sizes)}."

"""Turn the `statistic` argument and the samples into a problem for the engine. Every statistic is listed here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Array, Floats, Mask
from statkern._core.magnitudes import exact_difference, need_exact_difference, refuse_blurring
from statkern._resampling.contrast import Contrast
from statkern._resampling.engine import Arm, Problem
from statkern._resampling.intervals.auto import Guard, Guards
from statkern._resampling.intervals.order_statistics import OrderStatistics
from statkern._resampling.intervals.proportions import Proportions, Tally
from statkern._resampling.intervals.unanimity import Unanimity
from statkern._resampling.samples import Arguments, Sample, stacked
from statkern._resampling.settings import Settings
from statkern._resampling.statistics.base import Statistic
from statkern._resampling.statistics.function import Function
from statkern._resampling.statistics.means import Mean, OfMeans, Ratio, StandardDeviation, Variance
from statkern._resampling.statistics.ranks import Quantile, SampleQuantile, SampleTrimmedMean, TrimmedMean

type StatisticLike = Literal["mean", "median", "var", "std"] | Quantile | TrimmedMean | Callable[[Any], Any]

_NAMED: dict[str, Callable[[Floats], Statistic]] = {
    "mean": Mean,
    "median": lambda columns: SampleQuantile(columns, 0.5),
    "var": Variance,
    "std": StandardDeviation,
}


def pose(samples: list[Sample], statistic: StatisticLike, relative: bool, settings: Settings) -> Problem:
    """The problem that `bootstrap`'s arguments describe."""
    contrast = contrast_of(samples, relative)
    is_mean = isinstance(statistic, str) and statistic == "mean"
    if not (is_mean and _is_mean_of_gaps(samples[0], contrast)):
        tables = [table if sample.columns else table[0] for sample in samples for table in sample.scores]
        refuse_blurring({name: table.T for name, table in zip("ab", tables, strict=False)})
    if is_mean:
        return build_mean_problem(samples[0], contrast, partial(_build_mean_arms, samples))
    build = _builder(statistic, settings.workers)
    if samples[0].denominators:
        raise InputError(
            f"{format_argument('denominator')} makes the mean a ratio of sums, so it goes only with "
            f"{format_argument('statistic', 'mean')}",
            parameter="denominator",
        )
    arms = [Arm(build(stacked(sample.scores)), sample.design) for sample in samples]
    guards = (
        _quantile_guards(arms[0], settings) if contrast.kind == "single" else _unanimity(samples[0], arms, contrast)
    )
    return build_problem(contrast, lambda each: Problem(arms, each, guards))


def build_problem(contrast: Contrast, build: Callable[[Contrast], Problem]) -> Problem:
    """Return ``build(contrast)``, with the problem of the absolute difference attached to a relative one."""
    problem = build(contrast)
    return replace(problem, absolute=build(Contrast("gap"))) if contrast.kind == "lift" else problem


def build_mean_problem(
    first: Sample | Arguments,
    contrast: Contrast,
    build_arms: Callable[[Contrast], tuple[list[Arm], Proportions | None]],
) -> Problem:
    """Build the problem for means or ratios. `build_arms` gives the arms from `mean_of`, and their guard."""
    arms, guard = build_arms(contrast)

    def build(each: Contrast) -> Problem:
        if each == contrast:
            return _build_mean_problem(first, arms, guard, each)
        if _is_mean_of_gaps(first, each):  # one column of differences, where the relative difference has two
            return _build_mean_problem(first, *build_arms(each), each)
        return _build_mean_problem(first, arms, guard and replace(guard, relative=False), each)

    return build_problem(contrast, build)


def _build_mean_arms(samples: list[Sample], contrast: Contrast) -> tuple[list[Arm], Proportions | None]:
    return [Arm(mean_of(sample, contrast), sample.design) for sample in samples], proportions_of(samples, contrast)


def contrast_of(arms: Sequence[Sample | Arguments], relative: bool) -> Contrast:
    two = len(arms) == 2 or len(arms[0].scores) == 2
    if relative and not two:
        raise InputError(
            f"{format_argument('relative', True)} divides the gap by b's statistic, so it needs b", parameter="relative"
        )
    return Contrast("lift" if relative else "gap" if two else "single")


def _builder(statistic: StatisticLike, workers: int | None) -> Callable[[Floats], Statistic]:
    if isinstance(statistic, Quantile):
        return lambda columns: SampleQuantile(columns, statistic.q)
    if isinstance(statistic, TrimmedMean):
        return lambda columns: SampleTrimmedMean(columns, statistic.cut)
    if callable(statistic):
        return lambda columns: Function(statistic, [(row,) for row in np.ascontiguousarray(columns)], workers=workers)
    if isinstance(statistic, str) and statistic in _NAMED:
        return _NAMED[statistic]
    raise InputError(
        f"{format_argument('statistic')} must be one of {', '.join(map(repr, _NAMED))}, a Quantile, a TrimmedMean or "
        f"a function; got {statistic!r}",
        parameter="statistic",
    )


def mean_of(sample: Sample, contrast: Contrast, origin: Floats | float | None = None) -> OfMeans:
    """One arm's means, or its ratios of sums."""
    if sample.denominators:
        return Ratio(stacked(sample.scores), stacked(sample.denominators), origin=origin)
    if _is_mean_of_gaps(sample, contrast):
        return Mean(_differences(*sample.scores), owned=True, origin=origin)
    return Mean(stacked(sample.scores), origin=origin)


def _build_mean_problem(
    first: Sample | Arguments, arms: list[Arm], guard: Proportions | None, contrast: Contrast
) -> Problem:
    between = Contrast() if _is_mean_of_gaps(first, contrast) else contrast
    if guard is None:
        return Problem(arms, between, _unanimity(first, arms, contrast))
    low, high = contrast.bounds(0, 1)
    bounds = np.where(guard.where, low, -np.inf), np.where(guard.where, high, np.inf)
    return Problem(arms, between, [guard, *_unanimity(first, arms, contrast)], bounds)


def _unanimity(first: Sample | Arguments, arms: list[Arm], contrast: Contrast) -> list[Guards]:
    paired = first.scores if isinstance(first, Sample) and len(arms) == 1 and not first.denominators else None
    return [] if contrast.kind == "single" else [Unanimity([arm.design.units for arm in arms], paired)]


def _is_mean_of_gaps(arm: Sample | Arguments, contrast: Contrast) -> bool:
    """The gap of paired means is the mean of one column of gaps."""
    return len(arm.scores) == 2 and not arm.denominators and contrast.kind == "gap"


def _differences(a: Array, b: Array) -> Floats:
    return exact_difference(a, b) if need_exact_difference(a, b) else np.subtract(a, b, dtype=np.float64, order="C")


def proportions_of(samples: list[Sample], contrast: Contrast) -> Proportions | None:
    """The guard for the columns that count successes among trials, if there are any."""
    ratio = bool(samples[0].denominators)
    paired = len(samples[0].scores) == 2
    if ratio and paired:  # no trial of a is matched with one of b
        return None
    scores = [table for sample in samples for table in sample.scores]
    if not ratio and len(scores[0]) == 1 and scores[0].size and scores[0].item(0) not in (0, 1):
        return None
    trials = [table for sample in samples for table in sample.denominators or [np.ones((1, 1))] * len(sample.scores)]
    for rows in slice(16), slice(None):  # the first few rows rule out most data
        where = np.all(
            [_are_counts(s[:, rows], t[:, rows] if ratio else None) for s, t in zip(scores, trials, strict=True)],
            axis=0,
        )
        if not where.any():
            return None
    tallies = [
        Tally(s.sum(axis=1, dtype=np.float64) * where, np.broadcast_to(t, s.shape).sum(axis=1, dtype=np.float64))
        for s, t in zip(scores, trials, strict=True)
    ]
    return Proportions(
        where,
        tallies,
        discordant=(scores[0] != scores[1]).sum(axis=1) * 1.0 * where if paired else None,
        relative=contrast.kind == "lift",
        independent=not ratio and all(sample.design.simple for sample in samples),
        units=sum(sample.design.units for sample in samples),
    )


def _are_counts(successes: Array, trials: Array | None) -> Mask:
    if trials is None:
        counts = (successes == 0) | (successes == 1)
    else:
        counts = (successes >= 0) & (successes <= trials) & (successes % 1 == 0) & (trials % 1 == 0)
    mask: Mask = counts.all(axis=1)
    return mask


def _quantile_guards(arm: Arm, settings: Settings) -> list[Guards]:
    """Order statistics for a quantile of a simple sample, unless it is the median of too few values for them."""
    if not (isinstance(arm.statistic, SampleQuantile) and arm.design.simple):
        return []
    interval = OrderStatistics(arm.statistic.ordered, arm.statistic.q)
    if interval.q == 0.5 and interval.depth(0.5, max(settings.areas)) == 0:
        return []
    return [lambda summary: [Guard(interval, np.ones(len(summary.value), bool), alone=True)]]

"""From a problem to the result."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from statkern._core.inputs import Floats
from statkern._core.results import ConfidenceInterval
from statkern._resampling.distribution import Resampled
from statkern._resampling.engine import Problem, Resampler
from statkern._resampling.intervals.auto import Auto
from statkern._resampling.intervals.base import Interval, Summary
from statkern._resampling.intervals.relative import align_relative_ends
from statkern._resampling.intervals.skewed import can_extrapolate, compute_far_tail
from statkern._resampling.intervals.textbook import Basic, Bca, Percentile
from statkern._resampling.result import BootstrapResult
from statkern._resampling.settings import Settings

_TEXTBOOK: dict[str, Callable[[Summary], Interval]] = {"percentile": Percentile, "basic": Basic, "bca": Bca}


class _Solution(NamedTuple):
    summary: Summary
    interval: Interval
    values: Floats | None  # results × resamples, measured from the origin; None for infinitely many resamples
    n_redrawn: int


def solve(problem: Problem, settings: Settings, *, n_dropped: int = 0, columns: bool = False) -> BootstrapResult[Any]:
    """Resample, and give the result. Its numbers are arrays if `columns`, else floats."""
    resampler, absolute = Resampler(problem.arms), problem.absolute
    resampler.check_contrast(problem.contrast)
    if absolute is None:
        [reported] = [tested] = _solve_problems(resampler, [problem], settings)
    elif absolute.arms is problem.arms:
        reported, tested = _solve_problems(resampler, [problem, absolute], settings)
    else:
        [reported] = _solve_problems(resampler, [problem], settings)
        [tested] = _solve_problems(Resampler(absolute.arms), [absolute], settings)
    summary, interval, values, n_redrawn = reported
    below, above = settings.areas
    areas = below or above, above or below
    low, high = interval.ends(*areas)
    if absolute is not None:
        low, high = align_relative_ends((low, high), summary, tested.interval.ends(*areas), resampler.get_baseline())
    pvalue, min_pvalue = _compute_pvalue(tested.summary, tested.interval, settings)
    limit = (summary.origin, summary.distribution) if values is None else None
    values = np.empty((len(low), 0)) if values is None else values
    values += summary.origin[:, None]

    def shaped(numbers: Floats) -> Any:
        return np.array(numbers) if columns else float(numbers[0])

    return BootstrapResult(
        estimate=shaped(summary.estimate),
        confidence_interval=ConfidenceInterval(
            shaped(low if below else np.full(len(low), -np.inf)), shaped(high if above else np.full(len(low), np.inf))
        ),
        standard_error=shaped(summary.distribution.sd),
        bias=shaped(summary.distribution.mean - summary.value),
        pvalue=shaped(pvalue),
        min_pvalue=shaped(min_pvalue),
        method=interval.name,
        confidence_level=settings.confidence_level,
        alternative=settings.alternative,
        n=sum(arm.design.rows for arm in problem.arms),
        n_dropped=n_dropped,
        n_resamples=settings.n_resamples,
        n_redrawn=n_redrawn,
        seed=settings.seed,
        bootstrap_distribution=values.T if columns else values[0],
        _limit=limit,
        _column_methods=interval.column_names if isinstance(interval, Auto) else (interval.name,) * len(low),
    )


def _solve_problems(resampler: Resampler, problems: Sequence[Problem], settings: Settings) -> list[_Solution]:
    """Solve problems that have the arms of `resampler`, from one set of resamples."""
    draws: Sequence[tuple[Floats | None, int]] = [(None, 0)] * len(problems)
    if settings.n_resamples < math.inf:
        contrasts = [problem.contrast for problem in problems]
        draws = resampler.draw(contrasts, int(settings.n_resamples), settings.seed, settings.workers, settings.progress)
    solutions = []
    for problem, (values, n_redrawn) in zip(problems, draws, strict=True):
        if values is None:
            from statkern._resampling.infinite import limit_of

            summary = resampler.summarise(problem, limit_of(problem))
        else:
            summary = resampler.summarise(problem, Resampled(values, settings.workers))
        interval = (
            Auto(summary, problem.guards, max(settings.areas))
            if settings.method == "auto"
            else _TEXTBOOK[settings.method](summary)
        )
        solutions.append(_Solution(summary, interval, values, n_redrawn))
    return solutions


def _compute_pvalue(summary: Summary, interval: Interval, settings: Settings) -> tuple[Floats, Floats]:
    """Return `pvalue` and `min_pvalue`."""
    floor, area = summary.distribution.resolution, max(settings.areas)
    is_extrapolated = np.zeros(len(summary.value), bool)
    if settings.method == "auto":
        floor = floor if floor < area else area / 2  # its t interval resolves an `area` that the resamples do not
        is_extrapolated = can_extrapolate(summary)
    tails, min_tail = np.asarray(interval.tails()), np.full(len(summary.value), floor)
    if (is_extrapolated & (tails < floor)).any():
        np.minimum(compute_far_tail(summary), floor, out=min_tail, where=is_extrapolated)
    greater, less = np.maximum(tails, min_tail)
    pvalue = {"greater": greater, "less": less, "two-sided": 2 * np.minimum(greater, less)}[settings.alternative]
    side_count = 2 if settings.alternative == "two-sided" else 1
    return np.minimum(pvalue, 1), np.where(is_extrapolated, 0.0, side_count * floor)

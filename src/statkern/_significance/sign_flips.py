"""The paired permutation test: flip the signs of the differences, and see how often their mean is as extreme.

Flipping a subset lowers the total exactly when that subset's sum is positive, so everything here is about subset sums.
The interval is Hartigan's: a shift is rejected when too few subsets have a mean beyond it.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.inputs import Floats, Integers
from statkern._core.options import MOST_RESAMPLES, Alternative, NanPolicy, check_count, tail_areas
from statkern._core.progress import Progress, reporting
from statkern._core.seeds import Rng, resolve_seed, stream_key
from statkern._core.tasks import checkpoint, run_tasks, thread_count
from statkern._core.workers import check_workers
from statkern._significance import _sign_flips, _signed_rank
from statkern._significance.exact import DeferredResult, agree_with_test, interval_of, pvalue_of_tail
from statkern._significance.grid import grid_multiples
from statkern._significance.pairs import read_pairs
from statkern._significance.summary import summarize

MOST_ENUMERATED = 40  # non-zero differences: two lists of 2²⁰ sums
_MOST_WITHOUT_GRID = 24  # up to here enumeration is quicker than looking for a grid
_MOST_IN_EXACT_INTERVAL = 16
_MOST_RESAMPLES_PER_TASK = 5000
_VALUES_PER_CALL = 2**17
_SECONDS_PER_FLIP = 4e-11


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PermutationResult[Value: float | Floats](DeferredResult[Value]):
    """The outcome of a sign-flip test: the fields of `TestResult`, and four more.

    `confidence_interval` is computed when first read.

    Attributes
    ----------
    exact
        Whether the p-value counts every pattern of signs.
    min_pvalue
        The least p-value that these pairs, or this many resamples, could give.
    n_resamples, seed
        What repeats a Monte Carlo p-value, and the interval for more than 16 pairs.
    """

    exact: Any
    min_pvalue: Value
    n_resamples: int
    seed: int


class _Sample(NamedTuple):
    """One column's non-zero differences in fixed point, so that their sums are exact in any order."""

    values: Integers
    exponent: int  # a difference is value * 2 ** exponent
    zeros: int


class _Draws(NamedTuple):
    """How to draw the random subsets."""

    size: int
    seed: int
    workers: int | None
    progress: Progress = False


def permutation_test(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    n_resamples: int = 10_000,
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
    rng: Rng = None,
    workers: int | None = None,
    progress: Progress = None,
) -> PermutationResult[Any]:
    """Test the mean of the paired differences ``a - b`` by flipping their signs.

    The p-value is exact for up to 40 non-zero differences, and for any number that lie on a grid of up to 16,384
    steps, such as counts or scores with four decimals. Otherwise it is a Monte Carlo p-value, which is never 0.

    Parameters
    ----------
    a, b : array_like
        One score for each unit, or 2-D with a column for each test. Without `b`, `a` holds the differences.
    n_resamples : int
        The random patterns of signs, at most 10⁸.
    alternative, confidence_level, nan_policy
        As in `paired_t`.
    rng : int or numpy.random.Generator, optional
        One seed gives the same result for any `workers`. An exact test needs none.
    workers : int, optional
        The number of threads.
    progress : bool or callable, optional
        By default a bar appears on a terminal after two seconds. A function receives (done, total).

    Returns
    -------
    PermutationResult
        The statistic and the estimate are the mean difference, and the effect size is Cohen's d_z.

    Examples
    --------
    >>> a, b = [0.3, 0.4, 0.8, 0.7, 0.9, 0.5, 0.8, 0.1], [0.2, 0.3, 0.7, 0.6, 0.6, 0.2, 0.4, 0.2]
    >>> result = stk.permutation_test(a, b)
    >>> result.pvalue, result.method
    (0.046875, 'sign flips, exact')
    """
    areas = tail_areas(confidence_level, alternative)
    n_resamples = check_count("n_resamples", n_resamples, most=MOST_RESAMPLES)
    check_workers(workers)
    reporting(progress, "")
    pairs = read_pairs(a, b, nan_policy)
    summary = summarize(pairs)
    columns = len(pairs.n)
    draws = _Draws(n_resamples, resolve_seed(rng), *((workers, progress) if columns == 1 else (1, False)))

    def test(j: int) -> tuple[_Sample, float, float, bool]:
        return _test_column(*pairs.nonzero(j), int(pairs.n[j]), alternative, draws)

    seconds = 1e-4 * columns + _SECONDS_PER_FLIP * n_resamples * pairs.given[0].size
    tested = (
        [test(0)] if columns == 1 else run_tasks(test, columns, seconds=seconds, workers=workers, progress=progress)
    )
    samples = [outcome[0] for outcome in tested]
    pvalue, floor, exact = (np.array([outcome[i] for outcome in tested]) for i in (1, 2, 3))
    seed = 0 if rng is None and exact.all() else draws.seed  # so that an exact test always gives one interval
    kinds = (["exact"] if exact.any() else []) + ([] if exact.all() else ["Monte Carlo"])
    return PermutationResult(
        statistic=pairs.shaped(summary.mean),
        pvalue=pairs.shaped(pvalue),
        estimate=pairs.shaped(summary.mean),
        effect_size=pairs.shaped(summary.effect_size()),
        n=pairs.shaped(pairs.n),
        n_dropped=pairs.shaped(pairs.n_dropped),
        method="sign flips, " + " or ".join(kinds),
        exact=pairs.shaped(exact),
        min_pvalue=pairs.shaped(floor),
        n_resamples=n_resamples,
        seed=seed,
        _deferred=partial(_intervals, samples, pvalue, areas, _Draws(n_resamples, seed, workers), pairs.flat),
    )


def _test_column(
    values: Floats, slack: Floats, n: int, alternative: Alternative, draws: _Draws
) -> tuple[_Sample, float, float, bool]:
    """The sample, its p-value, the floor of that, and whether it is exact."""
    sample = _to_fixed_point(values, n)
    side = -1 if alternative == "less" or (alternative == "two-sided" and sample.values.sum() < 0) else 1
    steps = grid_multiples(values, slack) if len(values) > _MOST_WITHOUT_GRID else None
    least, tolerance = _least_values(sample, side, values, slack) if steps is None else (side * steps, 0)
    if steps is not None or len(values) <= MOST_ENUMERATED:
        against = tolerance - int(least[least < 0].sum())
        tail, route = _signed_rank.subset_sum_cdf(np.sort(np.abs(least)), against, check=checkpoint)
        if route != _signed_rank.Route.CENTRAL_PEAK:
            pvalue, floor = pvalue_of_tail(np.array([tail, 0.5 ** len(values)]), alternative)
            return sample, pvalue, floor, True
    sums, _ = _random_subsets(least, draws)
    extreme = np.count_nonzero(
        (np.minimum(sums, least.sum() - sums) if alternative == "two-sided" else sums) <= tolerance
    )
    return sample, (1 + int(extreme)) / (1 + draws.size), 1 / (1 + draws.size), False


def _to_fixed_point(values: Floats, n: int) -> _Sample:
    # Any 64 values must sum to under 2⁵⁵, and all of them to under 2⁶¹.
    headroom = max(min(len(values), 64), len(values) >> 6).bit_length()
    exponent = math.frexp(max(values.max(initial=0), -values.min(initial=0)))[1] + headroom - 55
    return _Sample(np.rint(np.ldexp(values, -exponent)).astype(np.int64), exponent, n - len(values))


def _least_values(sample: _Sample, side: int, values: Floats, slack: Floats) -> tuple[Integers, int]:
    """The least that each of ``side * values`` could be in fixed point, and how much that format can add to a sum.

    A subset is then blurred only by its own members, and not by the rounding of a huge value outside it.
    """
    if not slack.any() and (np.ldexp(values, -sample.exponent) == sample.values).all():
        return side * sample.values, 0
    blur = np.ldexp(slack, -sample.exponent)
    # Past some fifty errors they cancel in part, and their worst case would swamp a small real difference.
    blur *= min(1.0, 7 * math.sqrt(blur @ blur) / (blur.sum() or 1))
    least = side * sample.values - np.rint(blur, out=blur).astype(np.int64)
    return least, min(len(values), 4 * math.isqrt(len(values)))


def _random_subsets(values: Integers, draws: _Draws) -> tuple[Integers, Integers]:
    """The sums and sizes of random subsets of the non-zero differences."""
    n, key = len(values), stream_key(draws.seed)
    sums, sizes = np.zeros((2, draws.size), np.int64)
    seconds = _SECONDS_PER_FLIP * max(n, 64) * draws.size
    threads = thread_count(draws.workers, seconds)
    most = _MOST_RESAMPLES_PER_TASK if seconds < 2 else _MOST_RESAMPLES_PER_TASK // 8  # a long job shows progress
    width = math.ceil(draws.size / (threads * math.ceil(draws.size / (threads * most))))

    def task(index: int) -> None:
        part = slice(index * width, (index + 1) * width)
        for start in range(0, n, _VALUES_PER_CALL):
            checkpoint()
            stop = min(n, start + _VALUES_PER_CALL)
            _sign_flips.add_subsets(values, start, stop, key, part.start, sums[part], sizes[part])

    count = math.ceil(draws.size / width)
    run_tasks(task, count, seconds=seconds, workers=threads, progress=draws.progress, label="sign flips")
    return sums, sizes


def _intervals(
    samples: list[_Sample], pvalue: Floats, areas: tuple[float, float], draws: _Draws, flat: bool
) -> dict[str, Any]:
    ends = []
    for sample, p in zip(samples, pvalue, strict=True):
        rising = bool(sample.values.sum() > 0) if all(areas) else areas[0] > 0
        low, high = _interval(sample, areas, draws) if len(sample.values) else (0.0, 0.0)
        ends.append(
            agree_with_test(low if areas[0] else -math.inf, high if areas[1] else math.inf, p < sum(areas), rising)
        )
    return {"confidence_interval": interval_of(ends, flat)}


def _interval(sample: _Sample, areas: tuple[float, float], draws: _Draws) -> tuple[float, float]:
    n = len(sample.values) + sample.zeros
    sums, sizes = np.zeros((2, 1), np.int64)  # the empty subset, which is the data as they are
    if n <= _MOST_IN_EXACT_INTERVAL:
        for value in [*sample.values, *[0] * sample.zeros]:
            sums, sizes = np.append(sums, sums + value), np.append(sizes, sizes + 1)
    else:
        drawn, counts = _random_subsets(sample.values, draws)
        counts += np.random.default_rng(stream_key(draws.seed, 1)).binomial(sample.zeros, 0.5, draws.size)
        sums, sizes = np.append(sums, drawn), np.append(sizes, counts)
    with np.errstate(invalid="ignore"):
        lows = highs = sums / sizes
        if all(areas):
            rest = (sample.values.sum() - sums) / (n - sizes)
            lows, highs = np.minimum(lows, rest), np.maximum(highs, rest)
    # An empty subset has no mean, and counts against every shift.
    at = math.ceil(sum(areas) * len(sums)) - 1
    low, high = (np.partition(np.fmax(means, -np.inf), at)[at] for means in (lows, -highs))
    return math.ldexp(low, sample.exponent), math.ldexp(-high, sample.exponent)

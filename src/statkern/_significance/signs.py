"""The sign test, which on right-or-wrong scores is McNemar's exact test."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.inputs import Floats, Integers, Mask
from statkern._core.options import Alternative, NanPolicy, tail_areas
from statkern._core.results import TestResult
from statkern._significance.exact import agree_with_test, interval_of, pvalue_of_tail
from statkern._significance.pairs import count_signs, read_pairs
from statkern._significance.proportion import clopper_pearson
from statkern._significance.summary import summarize


def sign_test(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
) -> TestResult[Any]:
    """Test whether `a` beats `b` as often as it loses. On 0/1 scores this is McNemar's exact test.

    Parameters
    ----------
    a, b : array_like
        One score for each unit, or 2-D with a column for each test. Without `b`, `a` holds the differences.
    alternative, confidence_level, nan_policy
        As in `paired_t`.

    Returns
    -------
    TestResult
        The statistic is the number of wins, and the effect size is Cohen's d_z. If every difference is -1, 0 or 1,
        the estimate is their mean, such as a gap in accuracy. Otherwise it is the median of those that are not zero.
        The interval leaves out zero exactly when the test rejects.

    Examples
    --------
    >>> result = stk.sign_test([1] * 9 + [0] + [1] * 10, [0] * 9 + [1] + [1] * 10)
    >>> result.statistic, round(result.pvalue, 4), result.estimate
    (9.0, 0.0215, 0.4)
    """
    areas = tail_areas(confidence_level, alternative)
    pairs = read_pairs(a, b, nan_policy)
    wins, losses, unit_steps = count_signs(pairs)
    summary = summarize(pairs)
    against = losses if alternative == "greater" else wins if alternative == "less" else np.minimum(wins, losses)
    pvalue = pvalue_of_tail(_binomial_cdf(against, wins + losses), alternative)
    binary = unit_steps == wins + losses
    estimate, low, high = np.empty((3, len(wins)))
    if binary.any():
        estimate[binary], low[binary], high[binary] = _net_share(
            wins[binary], losses[binary], pairs.n[binary], max(areas)
        )
    if others := np.flatnonzero(~binary).tolist():
        for j, critical in zip(others, _critical_count((wins + losses)[others], max(areas)), strict=True):
            estimate[j], low[j], high[j] = _median(pairs.nonzero(j)[0], critical)
    if not all(areas):
        (high if areas[0] else low).fill(math.inf if areas[0] else -math.inf)
    rising = wins > losses if all(areas) else np.full(len(wins), areas[0] > 0)
    ends = list(map(agree_with_test, low.tolist(), high.tolist(), pvalue < sum(areas), rising, strict=True))
    return TestResult(
        statistic=pairs.shaped(wins.astype(np.float64)),
        pvalue=pairs.shaped(pvalue),
        estimate=pairs.shaped(estimate),
        confidence_interval=interval_of(ends, pairs.flat),
        effect_size=pairs.shaped(summary.effect_size()),
        n=pairs.shaped(pairs.n),
        n_dropped=pairs.shaped(pairs.n_dropped),
        method="exact sign test (McNemar)" if binary.all() else "exact sign test",
    )


def _binomial_cdf(k: Integers, trials: Integers) -> Floats:
    """P(at most k heads) for a fair coin."""
    import scipy.special as special

    inner = special.betainc(np.maximum(trials - k, 1), np.maximum(k, 0) + 1, 0.5)
    return np.where(k >= trials, 1.0, np.where(k < 0, 0.0, inner))


def _critical_count(trials: Integers, area: float) -> Integers:
    """The largest k with P(at most k heads) < area, or -1."""
    import scipy.special as special

    sizes, inverse = np.unique(trials, return_inverse=True)
    k = np.clip(sizes / 2 + special.ndtri(area) * np.sqrt(sizes) / 2 - 0.5, 0, sizes).astype(np.int64)
    while (step := (_binomial_cdf(k + 1, sizes) < area).astype(np.int64) - (_binomial_cdf(k, sizes) >= area)).any():
        k += step
    return k[inverse]


def _median(values: Floats, critical: int) -> tuple[float, float, float]:
    """The median, and the order statistics that have `critical` values outside them."""
    values.sort()
    median = values[(len(values) - 1) // 2] / 2 + values[len(values) // 2] / 2
    return (median, values[critical], values[-1 - critical]) if critical >= 0 else (median, -math.inf, math.inf)


def _net_share(wins: Integers, losses: Integers, n: Integers, area: float) -> tuple[Floats, ...]:
    """(wins - losses) / n and its limits.

    It is the share of pairs that differ, times the lead among them. Each has Clopper-Pearson limits, and their
    distances from the estimate add in quadrature. A limit then has the sign of the lead's, as the exact test does.
    """
    differing = wins + losses
    share, estimate = differing / n, (wins - losses) / n
    least_share, most_share = clopper_pearson(differing, n, area, area)
    least_lead, most_lead = (2 * rate - 1 for rate in clopper_pearson(wins, differing, area, area))

    def distance(lead: Floats, inward: Mask) -> Any:
        reach = lead * (np.where(inward, least_share, most_share) - share)
        return np.hypot(estimate - share * lead, reach)

    return estimate, estimate - distance(least_lead, least_lead > 0), estimate + distance(most_lead, most_lead < 0)

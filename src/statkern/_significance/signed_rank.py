"""Wilcoxon's signed-rank test, with the Hodges-Lehmann estimate and interval."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from statkern._core.inputs import Floats, Integers
from statkern._core.options import Alternative, NanPolicy, check_choice, get_choices, tail_areas
from statkern._core.ordering import sort_rows
from statkern._core.tasks import checkpoint, run_tasks
from statkern._significance import _ranks, _signed_rank
from statkern._significance.exact import DeferredResult, agree_with_test, interval_of, pvalue_of_tail
from statkern._significance.pairs import Pairs, read_pairs
from statkern._significance.summary import standardize
from statkern._significance.walsh import count_negative, walsh_order_statistics

type ZeroMethod = Literal["wilcox", "pratt", "zsplit"]
type Method = Literal["auto", "exact", "asymptotic"]

_ZERO_METHODS, _METHODS = get_choices(ZeroMethod), get_choices(Method)
_SIDES = {"greater": 1, "two-sided": 0, "less": -1}
_PAIRS_PER_TASK = 2**15
_CENTRAL_PEAK = int(_signed_rank.Route.CENTRAL_PEAK)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class WilcoxonResult[Value: float | Floats](DeferredResult[Value]):
    """The outcome of Wilcoxon's test: the fields of `TestResult`, and three more.

    `estimate` and `confidence_interval` are Hodges and Lehmann's, and are computed when first read.

    Attributes
    ----------
    w_plus, w_minus
        The rank sums of the positive and the negative differences.
    min_pvalue
        The p-value that this sample would give if all of its differences had one sign.
    """

    estimate: Value = field(init=False)
    w_plus: Value
    w_minus: Value
    min_pvalue: Value


def wilcoxon(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    zero_method: ZeroMethod = "wilcox",
    method: Method = "auto",
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> WilcoxonResult[Any]:
    """Wilcoxon's signed-rank test of whether the differences ``a - b`` are symmetric about zero.

    The p-value is exact at any size, with ties and zeros. Differences that are equal but for rounding are tied. If a
    sample needs more than several seconds, it gets an approximation, and the result's `method` says so.

    Parameters
    ----------
    a, b : array_like
        One score for each unit, or 2-D with a column for each test. Without `b`, `a` holds the differences.
    zero_method : {"wilcox", "pratt", "zsplit"}
        Zeros are dropped before ranking; or ranked and then dropped; or ranked and shared between the two sums.
    method : {"auto", "exact", "asymptotic"}
        "auto" is "exact". "asymptotic" is the normal approximation, corrected for ties and not for continuity.
    alternative, confidence_level, nan_policy
        As in `paired_t`.
    workers : int, optional
        The threads that share the columns.

    Returns
    -------
    WilcoxonResult
        The statistic is the smaller rank sum, or `w_plus` for a one-sided test. The effect size is the rank-biserial
        correlation. The estimate and interval leave out the zeros that the test does.

    Examples
    --------
    >>> result = stk.wilcoxon([2, 3, 1, 4, 5, 30])
    >>> result.pvalue, result.estimate, result.confidence_interval
    (0.03125, 3.5, ConfidenceInterval(low=1, high=30))
    """
    check_choice("zero_method", zero_method, _ZERO_METHODS)
    check_choice("method", method, _METHODS)
    areas = tail_areas(confidence_level, alternative)
    pairs = read_pairs(a, b, nan_policy)
    exact, rank_zeros = method != "asymptotic", zero_method != "wilcox"
    ordered, out, routes = _rank_and_test(pairs, rank_zeros, _SIDES[alternative], exact, workers)
    plus, minus, signed, sd, tail = out.T
    excess, total = plus - minus, plus + minus
    if zero_method == "zsplit":
        zeros = pairs.n - signed
        plus, minus = plus + zeros * (zeros + 1) / 4, minus + zeros * (zeros + 1) / 4
        sd = sd if exact else np.hypot(sd, (zeros + 1) * np.sqrt(zeros) / 4)
    if exact:
        floor = np.exp2(-signed)
    else:
        lead = abs(excess) if alternative == "two-sided" else _SIDES[alternative] * excess
        tail, floor = _normal_tail(lead, sd), _normal_tail(total, sd)
    pvalue = pvalue_of_tail(tail, alternative)
    return WilcoxonResult(
        statistic=pairs.shaped(np.minimum(plus, minus) if alternative == "two-sided" else plus),
        pvalue=pairs.shaped(pvalue),
        effect_size=pairs.shaped(standardize(excess, plus + minus)),
        n=pairs.shaped(pairs.n),
        n_dropped=pairs.shaped(pairs.n_dropped),
        method="Wilcoxon signed-rank, " + _name_route(routes, exact),
        w_plus=pairs.shaped(plus),
        w_minus=pairs.shaped(minus),
        min_pvalue=pairs.shaped(pvalue_of_tail(floor, alternative)),
        _deferred=partial(_locate, ordered, pairs.n, rank_zeros, exact, areas, sd, pvalue, excess, pairs.flat),
    )


def _rank_and_test(
    pairs: Pairs, rank_zeros: bool, side: int, exact: bool, workers: int | None
) -> tuple[Floats, Floats, NDArray[np.uint8]]:
    """Each column's differences by rising magnitude, its row of `test_columns`, and the route to its tail."""
    rows, columns = pairs.given[0].shape
    keys = np.empty((columns, rows), np.uint64)
    ordered, out, routes = keys.view(np.float64), np.empty((columns, 5)), np.zeros(columns, np.uint8)
    width, arrays = max(1, _PAIRS_PER_TASK // rows), pairs.arrays

    def task(index: int) -> None:
        part = slice(index * width, (index + 1) * width)
        _ranks.fill_keys(*arrays, part.start, keys[part])
        sort_rows(keys[part])
        _ranks.resolve_keys(*arrays, part.start, keys[part])
        _signed_rank.test_columns(
            ordered[part], pairs.n[part], rank_zeros, side, exact, out[part], routes[part], checkpoint
        )

    if columns <= width and workers is None:
        task(0)
    else:
        run_tasks(task, -(-columns // width), seconds=2e-8 * keys.size, workers=workers)
    return ordered, out, routes


def _normal_tail(lead: Floats, sd: Floats) -> Floats:
    """The chance that one rank sum leads the other by `lead` or more."""
    import scipy.special as special

    return np.where(sd == 0, 1.0, special.ndtr(-standardize(lead, 2 * sd)))


def _name_route(routes: NDArray[np.uint8], exact: bool) -> str:
    if not exact:
        return "normal approximation"
    if _CENTRAL_PEAK not in routes.tobytes():
        return "exact"
    smoothed = np.flatnonzero(routes == _CENTRAL_PEAK).tolist()
    return "smoothed inversion" if len(routes) == 1 else f"exact, but smoothed inversion in columns {smoothed}"


def _locate(
    ordered: Floats,
    n: Integers,
    rank_zeros: bool,
    exact: bool,
    areas: tuple[float, float],
    sd: Floats,
    pvalue: Floats,
    excess: Floats,
    flat: bool,
) -> dict[str, Any]:
    estimates, ends = [], []
    for j in range(len(n)):
        estimate, low, high = _hodges_lehmann(ordered[j, : n[j]], rank_zeros, exact, max(areas), float(sd[j]))
        rising = excess[j] > 0 if all(areas) else areas[0] > 0
        low, high = (low if areas[0] else -math.inf), (high if areas[1] else math.inf)
        estimates.append(estimate)
        ends.append(agree_with_test(low, high, pvalue[j] < sum(areas), rising))
    return {"estimate": estimates[0] if flat else np.array(estimates), "confidence_interval": interval_of(ends, flat)}


def _hodges_lehmann(ordered: Floats, rank_zeros: bool, exact: bool, area: float, sd: float) -> tuple[float, ...]:
    """The median of the Walsh averages that the test counts, and the two that leave `area` outside each."""
    import scipy.special as special

    zeros = len(ordered) - np.count_nonzero(ordered)
    if zeros == len(ordered):
        return 0.0, 0.0, 0.0
    x = np.sort(ordered if rank_zeros else ordered[zeros:])
    # A rank sum counts the averages on its side of zero, and the average of two zeros belongs to neither.
    uncounted = int(zeros * (zeros + 1) // 2) if rank_zeros else 0
    negative = count_negative(x) if uncounted else 0
    total = len(x) * (len(x) + 1) // 2 - uncounted
    critical = min(math.ceil(total / 2 + sd * special.ndtri(area)) - 1, total - 1)
    if exact:
        critical = _signed_rank.critical_value(ordered, rank_zeros, area, critical, checkpoint)
    positions = [(total - 1) // 2, total // 2] + ([critical, total - 1 - critical] if critical >= 0 else [])
    values = walsh_order_statistics(x, [at + uncounted * (at >= negative) for at in positions])
    return values[0] / 2 + values[1] / 2, *(values[2:] or [-math.inf, math.inf])

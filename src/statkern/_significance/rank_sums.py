"""Friedman's test of many models on the same data sets, with Nemenyi's comparisons."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError
from statkern._core.inputs import Floats, as_numbers
from statkern._core.magnitudes import in_same_order
from statkern._core.options import NanPolicy, check_flag, check_level
from statkern._core.results import Result
from statkern._core.units import complete_units, require_units
from statkern._significance import _ranks
from statkern._significance.exact import SMALLEST
from statkern._significance.normal_range import range_quantile, range_tail
from statkern._significance.pairs import find_rounding


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FriedmanResult(Result):
    """The outcome of Friedman's test. It unpacks as ``statistic, pvalue``.

    Attributes
    ----------
    statistic, pvalue, df
        The chi-square, corrected for ties.
    f_statistic, f_pvalue
        Iman and Davenport's F form, which is less conservative.
    mean_ranks
        For each model; 1 is best.
    effect_size
        Kendall's W: 0 if the data sets do not agree at all on the order of the models, and 1 if they all do.
    n, n_dropped
        The data sets used, and those left out for a missing score.
    method
        What ran.
    """

    statistic: float
    pvalue: float
    df: int
    f_statistic: float
    f_pvalue: float
    mean_ranks: Floats
    effect_size: float
    n: int
    n_dropped: int
    method: str

    def __iter__(self) -> Iterator[float]:
        return iter((self.statistic, self.pvalue))

    def critical_difference(self, alpha: float = 0.05) -> float:
        """The gap in mean rank past which Nemenyi's test tells two models apart."""
        return range_quantile(check_level("alpha", alpha), len(self.mean_ranks)) * self._rank_error()

    def nemenyi_pvalues(self) -> Floats:
        """Nemenyi's p-value for each two models, as a square matrix. They are already adjusted for their number."""
        gaps = np.abs(self.mean_ranks[:, None] - self.mean_ranks)
        distinct, inverse = np.unique(gaps, return_inverse=True)
        return range_tail(distinct / self._rank_error(), len(gaps))[inverse].reshape(gaps.shape)

    def _rank_error(self) -> float:
        k = len(self.mean_ranks)
        return math.sqrt(k * (k + 1) / (12 * self.n))


def friedman(scores: ArrayLike, *, higher_is_better: bool = True, nan_policy: NanPolicy = "raise") -> FriedmanResult:
    """Friedman's test of whether several models rank alike across data sets.

    Parameters
    ----------
    scores : array_like
        A row for each data set and a column for each model. Rows must be independent: average over seeds first.
    higher_is_better : bool
        Which end gets rank 1.
    nan_policy : {"raise", "omit"}
        With "omit", a data set that lacks any score is dropped.

    Returns
    -------
    FriedmanResult

    Examples
    --------
    >>> result = stk.friedman([[0.9, 0.8, 0.7], [0.8, 0.6, 0.6], [0.7, 0.6, 0.4], [0.9, 0.7, 0.8], [0.5, 0.4, 0.2]])
    >>> result.mean_ranks, round(result.pvalue, 4), round(result.critical_difference(), 2)
    (array([1. , 2.3, 2.7]), 0.0156, 1.48)
    """
    import scipy.special as special

    check_flag("higher_is_better", higher_is_better)
    table = as_numbers(scores, "scores")
    if table.ndim != 2 or table.shape[1] < 2:
        raise InputError(
            f"scores needs a row for each data set and 2 or more columns of models; got shape {table.shape}"
        )
    complete, n_dropped = complete_units({"scores": table}, nan_policy)
    n, k = complete["scores"].shape
    require_units(n, 2, n_dropped=n_dropped, noun="data sets", name="scores")
    rounding, sums = np.zeros(k), np.zeros(k, np.int64)
    values = in_same_order(complete["scores"]).astype(np.float64, copy=False)
    find_rounding(values, table.dtype, rounding)
    squares = _ranks.rank_rows(values, rounding, sums)
    # In whole numbers, so that full agreement leaves a residual of exactly 0.
    between, total = sum(value * value for value in sums.tolist()), n * int(squares)
    agreement = between / total if total else 0.0
    if between < total or not total:
        f_statistic = (n - 1) * between / (total - between) if total else 0.0
        f_pvalue = float(special.fdtrc(k - 1, (k - 1) * (n - 1), f_statistic))
    else:
        f_statistic, f_pvalue = math.inf, _chance_of_agreement(sums.tolist(), n)
    return FriedmanResult(
        statistic=n * (k - 1) * agreement,
        pvalue=float(special.chdtrc(k - 1, n * (k - 1) * agreement)),
        df=k - 1,
        f_statistic=f_statistic,
        f_pvalue=f_pvalue,
        mean_ranks=(n * (k + 1) + (-sums if higher_is_better else sums)) / (2 * n),
        effect_size=agreement,
        n=n,
        n_dropped=n_dropped,
        method="Friedman's chi-square, corrected for ties",
    )


def _chance_of_agreement(ranks: list[int], n: int) -> float:
    """The chance that n shuffles of one row of ranks are all alike."""
    log_orders = math.lgamma(len(ranks) + 1) - sum(math.lgamma(ranks.count(rank) + 1) for rank in set(ranks))
    return max(math.exp((1 - n) * log_orders), SMALLEST)

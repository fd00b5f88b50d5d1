"""The moments of a statistic's influence values, which give BCa's acceleration and the t interval in O(n)."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from statkern._core.inputs import Floats, Integers
from statkern._resampling._moments import power_sums, quotient
from statkern._resampling.design import Design
from statkern._significance.standard_errors import compute_cluster_error, compute_satterthwaite_df


class Units(NamedTuple):
    """Influence values, as outputs × units: the estimate's error is about the sum of its units' values."""

    values: Floats
    copies: Integers | None = None  # how many units each value stands for
    stratum: Integers | None = None
    cluster_sizes: Floats | Integers | None = None


class Influence(NamedTuple):
    """The influence values of all of a design's units, a piece at a time."""

    pieces: Iterable[Units]
    design: Design
    grouped: bool = False  # the values belong to like groups of units, which cut across the strata
    total: Callable[[Callable[[Units], Floats]], Floats] | None = None  # sums a function of pieces that lie elsewhere

    @classmethod
    def of_units(cls, values: Floats, design: Design, copies: Integers | None = None) -> Influence:
        stratum = design.stratum_of_unit if len(design.strata) > 1 else None
        return cls([Units(values, copies, stratum, design.cluster_sizes)], design)


class Spread(NamedTuple):
    """Sums of the centred influence values' powers, and the unbiased variance with its degrees of freedom."""

    squares: Floats
    cubes: Floats
    fourths: Floats
    variance: Floats
    df: Floats

    @property
    def acceleration(self) -> Floats:
        """BCa's a (Efron and Tibshirani 1993, equation 14.15)."""
        return quotient(self.cubes, 6 * self.squares**1.5, 0.0)

    @property
    def widening(self) -> Floats:
        """The unbiased variance over the bootstrap's: n / (n - 1) for a simple sample."""
        return quotient(self.variance, self.squares, 1 + 1 / self.df)

    @property
    def effective_units(self) -> Floats:
        """How many units carry the variance: n / 3 for normal data, 1 under one huge outlier."""
        return quotient(self.squares**2, self.fourths, 0.0)


def simple_spread(sums: Floats) -> Spread:
    """The spread of one pool of like units, from the `power_sums` of values that are roughly centred."""
    count, first, second, third, fourth = sums
    mean = first / count
    squares = np.maximum(second - mean * first, 0)
    cubes = third - 3 * mean * second + 2 * mean**2 * first
    fourths = fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**3 * first
    return Spread(squares, cubes, fourths, squares * count / (count - 1), count - 1)


def spread_of(influence: Influence, weigh: Callable[[Floats], Floats]) -> Spread:
    """The spread of ``weigh(values)``, a linear map that also brings the values near 1."""
    design = influence.design

    def weighed(units: Units) -> Floats:
        values = weigh(units.values)
        finite = np.isfinite(values)  # a unit without which the statistic is undefined counts as one standard error
        return values if finite.all() else np.where(finite, values, 1.0)

    if design.simple or influence.grouped:
        total = influence.total or (lambda function: reduce(np.add, map(function, influence.pieces)))
        spread = simple_spread(total(lambda units: power_sums(weighed(units), units.copies)))
        return spread._replace(df=np.full_like(spread.df, design.units - len(design.strata)))
    values, stratum, sizes = [], [], []
    for units in influence.pieces:
        n, copies = units.values.shape[1], 1 if units.copies is None else units.copies
        values.append(np.repeat(weighed(units), copies, axis=1))
        stratum.append(np.repeat(np.zeros(n, np.int64) if units.stratum is None else units.stratum, copies))
        sizes.append(np.repeat(np.ones(n) if units.cluster_sizes is None else units.cluster_sizes, copies))
    order = np.argsort(np.concatenate(stratum), kind="stable")
    return _pooled_spread(
        np.concatenate(values, axis=1)[:, order], np.concatenate(sizes, dtype=np.float64)[order], design.strata
    )


def _pooled_spread(values: Floats, sizes: Floats, pools: Integers) -> Spread:
    """Centre each stratum on its own, since resampling keeps the strata's sizes."""
    starts = np.cumsum(pools) - pools
    share = sizes / np.repeat(np.add.reduceat(sizes, starts), pools)
    residuals = values - share * np.repeat(np.add.reduceat(values, starts, axis=1), pools, axis=1)
    df = np.maximum(pools - 1.0, 1)
    variances = np.add.reduceat(residuals**2, starts, axis=1) * pools / df
    variances[:, pools == 1] = values[:, starts[pools == 1]] ** 2  # a lone unit is measured from the overall value
    for pool in np.flatnonzero(np.minimum.reduceat(sizes, starts) < np.maximum.reduceat(sizes, starts)):
        part = slice(starts[pool], starts[pool] + pools[pool])
        error, df[pool] = compute_cluster_error(residuals[:, part].T, sizes[part])
        variances[:, pool] = (error * sizes[part].sum()) ** 2
    _, _, squares, cubes, fourths = power_sums(residuals)
    return Spread(squares, cubes, fourths, variances.sum(axis=1), compute_satterthwaite_df(variances.T, df[:, None]))


def add_spreads(spreads: Sequence[Spread]) -> Spread:
    """The spread of a sum of independent estimates."""
    if len(spreads) == 1:
        return spreads[0]
    parts = np.array(spreads)
    squares, cubes, fourths, variance, _ = parts.sum(axis=0)
    return Spread(squares, cubes, fourths, variance, compute_satterthwaite_df(parts[:, 3], parts[:, 4]))

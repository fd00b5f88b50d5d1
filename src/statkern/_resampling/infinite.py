"""Infinitely many resamples: the exact bootstrap distribution of a mean or a gap of means."""

import math
import sys
from collections.abc import Callable

import numpy as np

from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Floats
from statkern._resampling.design import Design
from statkern._resampling.engine import Problem
from statkern._resampling.limit import LimitDistribution, limit_distribution
from statkern._resampling.statistics.means import Mean


class Limit:
    """The `Distribution` of each output: its mean, plus a resampled sum of centred values."""

    def __init__(self, mean: Floats, sums: list[LimitDistribution]) -> None:
        self.mean = mean
        self.sd = np.array([each.sd for each in sums])
        self.resolution = max(sys.float_info.epsilon, *(each.accuracy for each in sums))
        self._sums = sums

    def quantile(self, levels: Floats) -> Floats:
        return self.mean + self._each(LimitDistribution.quantile, levels)

    def levels_at(self, x: Floats, tolerance: Floats) -> tuple[Floats, Floats]:
        return (
            self._each(LimitDistribution.below, x - self.mean - tolerance),
            self._each(LimitDistribution.cdf, x - self.mean + tolerance),
        )

    shares = levels_at  # quantiles are not interpolated, so levels are probabilities

    def _each(self, method: Callable[[LimitDistribution, float], float], arguments: Floats) -> Floats:
        return np.array([method(each, argument) for each, argument in zip(self._sums, arguments.tolist(), strict=True)])


def limit_of(problem: Problem) -> Limit:
    """The limit for a problem whose result is a sum of independent draws, with no division by anything random."""
    means, arms = [], []
    for sign, (statistic, design) in zip((1, -1), problem.arms, strict=False):
        if not isinstance(statistic, Mean) or problem.contrast.kind == "lift":
            raise InputError(
                f"{format_argument('n_resamples', math.inf)} is only for a mean or a gap of means, without relative "
                "or denominator",
                parameter="n_resamples",
                remedy="pass a finite n_resamples",
            )
        if design.cluster_sizes is not None and np.ptp(design.cluster_sizes):
            raise InputError(
                f"{format_argument('n_resamples', math.inf)} needs clusters of one size",
                parameter="n_resamples",
                remedy="pass a finite n_resamples",
            )
        means.append(sign * statistic.columns.mean(axis=1))
        arms.append([_centred_strata(totals, design, sign) for totals in design.totals(statistic.columns)])
    sums = [limit_distribution([part for arm in column for part in arm]) for column in zip(*arms, strict=True)]
    return Limit(np.sum(means, axis=0), sums)


def _centred_strata(totals: Floats, design: Design, sign: int) -> list[Floats]:
    parts = [stratum - stratum.mean() for stratum in np.split(totals, np.cumsum(design.strata[:-1]))]
    for part in parts:
        part /= sign * design.rows
    return parts

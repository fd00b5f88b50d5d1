"""Student's t with a conservative correction for skewness, for tails that the resamples cannot reach.

A t statistic z is the normal score z - 2·a·z² + ..., where a is the acceleration against the direction of z (Cramér's
expansion). log(1 + k·z) / k with k = 4·a has these terms, and increases for every z. A sample
that misses a long tail also underestimates a, so k has a margin that vanishes as 1 / √effective_units.
"""

import sys
from dataclasses import dataclass

import numpy as np
from scipy import special

from statkern._core.inputs import Floats, Mask
from statkern._resampling._moments import quotient
from statkern._resampling.intervals.auto import Guard, is_large
from statkern._resampling.intervals.base import Summary
from statkern._resampling.intervals.student import Student, t_interval
from statkern._resampling.spread import Spread

# From simulation: benches/bootstrap_coverage.py checks the p-values, and benches/coverage_metrics.py the interval.
_INTERVAL_MARGIN = 0.5
_PVALUE_MARGIN = 1.0
_MIN_EFFECTIVE_UNITS = 2
_SMALL_SAMPLE_DF = 50  # p-values scale a by 1 + this / df, since small samples underestimate it most


def _compute_curvature(spread: Spread, skew_weight: Floats | float, margin: float) -> Floats:
    """Return k. `skew_weight` multiplies a, and is positive for a true value above the estimate."""
    return 4 * np.maximum(skew_weight * spread.acceleration, 0) + margin / np.sqrt(np.fmax(spread.effective_units, 1))


def can_extrapolate(summary: Summary) -> Mask:
    """Return where the influence values support `compute_far_tail`."""
    return (summary.spread.effective_units >= _MIN_EFFECTIVE_UNITS) & (summary.distribution.sd > 0) & summary.smooth


def compute_far_tail(summary: Summary) -> Floats:
    """Return the one-sided p-value for a true value of zero, in the direction of the estimate. It is never 0."""
    spread, estimate = summary.spread, summary.estimate
    curvature = _compute_curvature(spread, -np.sign(estimate) * (1 + _SMALL_SAMPLE_DF / spread.df), _PVALUE_MARGIN)
    score = np.log1p(curvature * quotient(np.abs(estimate), summary.standard_error, 0.0)) / curvature
    tail: Floats = np.maximum(special.stdtr(spread.df, -score), sys.float_info.min)
    return tail


@dataclass(frozen=True)
class RightSkewed:
    """The interval `student`, with its upper end at the z for which log(1 + k·z) / k is the normal quantile."""

    student: Student
    curvature: Floats
    name = "skew-corrected t"

    def ends(self, below: float, above: float) -> tuple[Floats, Floats]:
        student = self.student
        with np.errstate(over="ignore"):
            score = np.expm1(-self.curvature * special.ndtri(above)) / self.curvature
            return student.ends(below, above)[0], student.scale.back(student.centre + score * student.standard_error)

    def tails(self) -> tuple[Floats, Floats]:
        return self.student.tails()  # the estimate is positive, so the upper end never excludes zero


def build_right_skew_guards(summary: Summary) -> list[Guard]:
    """Build the guard for one model's mean of squared errors, or its root, whose long right tail a sample can miss."""
    interval = RightSkewed(t_interval(summary), _compute_curvature(summary.spread, 1, _INTERVAL_MARGIN))
    return [Guard(interval, ~is_large(summary) & (summary.distribution.sd > 0), alone=False)]

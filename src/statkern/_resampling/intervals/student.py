"""Intervals of the form centre ± t·standard error, on a scale that suits the estimate."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from statkern._core.inputs import Floats
from statkern._resampling._moments import quotient
from statkern._resampling.intervals.base import Summary


class Scale(NamedTuple):
    """The way back from the scale on which an interval is symmetric, and where zero lies on it."""

    back: Callable[[Floats], Floats]
    zero: float


LINEAR = Scale(np.asarray, 0.0)
LOG = Scale(np.exp, -np.inf)
LOG_OF_ONE_PLUS = Scale(np.expm1, 0.0)


@dataclass(frozen=True)
class Student:
    """With infinite degrees of freedom it is the normal interval."""

    name: str
    centre: Floats
    standard_error: Floats
    df: Floats | float = np.inf
    scale: Scale = LINEAR

    def ends(self, below: float, above: float) -> tuple[Floats, Floats]:
        with np.errstate(over="ignore"):
            return (
                self.scale.back(self.centre + special.stdtrit(self.df, below) * self.standard_error),
                self.scale.back(self.centre - special.stdtrit(self.df, above) * self.standard_error),
            )

    def tails(self) -> tuple[Floats, Floats]:
        distance = self.centre - self.scale.zero
        above = quotient(distance, self.standard_error, np.where(distance > 0, np.inf, -np.inf))
        below = quotient(-distance, self.standard_error, np.where(distance < 0, np.inf, -np.inf))
        df = np.asarray(self.df, np.float64)
        return special.stdtr(df, -above), special.stdtr(df, -below)


def t_interval(summary: Summary) -> Student:
    """Student's interval, on the log scale for a statistic that can be any positive number."""
    estimate, error = summary.estimate, summary.standard_error
    low, high = summary.bounds
    if np.all((low == 0) & (high == np.inf) & (estimate > 0)):
        return Student("t", np.log(estimate), error / estimate, summary.spread.df, LOG)
    return Student("t", np.where(np.abs(estimate) <= summary.tolerance, 0.0, estimate), error, summary.spread.df)

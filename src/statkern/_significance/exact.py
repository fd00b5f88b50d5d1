"""What the exact tests share: p-values from tails, and intervals that agree with them and wait until they are read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from statkern._core.inputs import Floats
from statkern._core.options import Alternative
from statkern._core.results import ConfidenceInterval, TestResult

SMALLEST = 5e-324  # the least positive float


def pvalue_of_tail(tail: Floats, alternative: Alternative) -> Floats:
    """Double a two-sided test's smaller tail. One that underflowed is rounded up, since it is not 0."""
    return np.maximum(np.minimum(2 * tail, 1.0) if alternative == "two-sided" else tail, SMALLEST)


def unanimous_tail(gap: Floats, chance: Floats | float) -> Floats:
    """The p-value for a positive gap when all the units show this same one, as by luck they would with `chance`."""
    return np.where(gap > 0, chance, 1.0)


def unanimous_ends(gap: Floats, chance: Floats | float, area: float) -> tuple[Floats, Floats]:
    """The interval for such a gap: the gap alone, or all that flipped signs can give if luck would explain it."""
    return np.where(chance < area, gap, 0.0 - abs(gap)), np.where(chance < area, gap, abs(gap))


def agree_with_test(low: float, high: float, rejected: bool, rising: bool) -> tuple[float, float]:
    """Settle whether an interval holds zero by the test at zero. `rising` says on which side the data lie.

    With ties an end can fall on zero itself. If the test rejects, that end is open, and becomes the next float.
    """
    if not rejected:
        return min(low, 0.0), max(high, 0.0)
    return (max(low, SMALLEST), max(high, SMALLEST)) if rising else (min(low, -SMALLEST), min(high, -SMALLEST))


def interval_of(ends: list[tuple[float, float]], flat: bool) -> ConfidenceInterval[Any]:
    """One interval from the ends for each column."""
    if flat:
        return ConfidenceInterval(float(ends[0][0]), float(ends[0][1]))
    return ConfidenceInterval(*np.array(ends).T)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class DeferredResult[Value: float | Floats](TestResult[Value]):
    """A result whose costly fields are computed when one of them is first read."""

    confidence_interval: ConfidenceInterval[Value] = field(init=False)
    _deferred: Callable[[], dict[str, Any]] = field(repr=False)

    if not TYPE_CHECKING:  # a type checker would take any name for a field

        def __getattr__(self, name):
            declared = self.__dataclass_fields__.get(name)
            if declared is None or declared.init:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            vars(self).update(self._deferred())
            self.__post_init__()
            return vars(self)[name]

"""What an interval is made from, and what it must provide."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from statkern._core.inputs import Floats
from statkern._resampling.distribution import Distribution
from statkern._resampling.spread import Spread

type Bounds = tuple[Floats | float, Floats | float]


@dataclass(frozen=True, eq=False)
class Summary:
    """What is known of the estimates, with one entry for each. The distribution is measured from `origin`."""

    origin: Floats
    value: Floats  # the estimate, less the origin
    distribution: Distribution
    measure_spread: Callable[[Floats], Spread]  # given the unit to measure it in
    grain: Floats | float = np.inf
    bounds: Bounds = (-np.inf, np.inf)
    smooth: bool = True

    @property
    def estimate(self) -> Floats:
        return self.origin + self.value

    @cached_property
    def unit(self) -> Floats:
        """About one standard error. Powers of influence values in this unit neither overflow nor vanish."""
        return np.ldexp(1.0, np.frexp(np.where(self.distribution.sd > 0, self.distribution.sd, self.estimate))[1])

    @cached_property
    def spread(self) -> Spread:
        return self.measure_spread(self.unit)

    @cached_property
    def tolerance(self) -> Floats:
        """Resampled values this close are equal on paper, as when steps of 0.1 add up to zero."""
        return np.minimum(1e-5 * self.distribution.sd, 1e-6 * self.grain)

    @property
    def standard_error(self) -> Floats:
        """The root of the unbiased variance."""
        if self.smooth:
            return np.sqrt(self.spread.variance) * self.unit
        return np.sqrt(self.spread.widening) * self.distribution.sd


class Interval(Protocol):
    """A family of intervals, one for each pair of tail areas, and the p-values that go with it."""

    @property
    def name(self) -> str: ...

    def ends(self, below: float, above: float) -> tuple[Floats, Floats]:
        """The ends that leave these positive areas outside."""

    def tails(self) -> tuple[Floats, Floats]:
        """The area beyond which the low end is above zero, and that beyond which the high end is below it."""

"""What the bootstrap asks of a statistic. A new one subclasses `OfMeans` or `OfCounts`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from statkern._core.inputs import Floats, Integers
from statkern._resampling.design import Counts, Design
from statkern._resampling.spread import Influence


class Sampler(NamedTuple):
    """A statistic bound to a design. Values are measured from the statistic's `origin`."""

    value: Floats  # in the sample itself, one for each output
    draw: Callable[[int, int, int], Floats]  # (key, first resample, resamples) -> outputs × resamples
    influence: Callable[[], Influence]
    seconds: float  # a rough cost of one resample
    most: int  # the most resamples to ask `draw` for at once, to bound memory
    step: int = 1  # `draw` is quickest on a multiple of this many
    threaded: bool = True  # whether threads speed `draw` up


class Statistic(ABC):
    """One or more outputs computed from the same rows, such as a score for each model or column."""

    origin: Floats | float = 0.0
    """Subtracted from every value, so that a huge common offset costs no digits."""

    grain: Floats | float = math.inf
    """The size of a typical step between values. Far smaller differences are rounding."""

    bounds: tuple[float, float] = (-math.inf, math.inf)
    """The values that the statistic can take."""

    smooth: bool = True
    """Whether the influence values give a good variance. Where they do not, the resamples give it."""

    @abstractmethod
    def bind(self, design: Design) -> Sampler:
        """Prepare to resample. A resample in which the statistic is undefined gives NaN or infinity."""


class OfCounts(Statistic):
    """A statistic computed from how often each row is drawn."""

    order: Integers | None = None
    """If the statistic keeps its rows as ``rows[order]``, counts and influence values follow that order."""

    value: Floats
    seconds_per_row: float = 1e-9
    step: int = 1
    """`of_counts` is quickest on a multiple of this many resamples."""

    @abstractmethod
    def of_counts(self, counts: Counts) -> Floats:
        """From resamples × rows to outputs × resamples. Threads call this at once, so it should release the GIL."""

    @abstractmethod
    def row_influence(self) -> Floats:
        """Outputs × rows: about how much the value falls if each row is left out."""

    def bind(self, design: Design) -> Sampler:
        if self.order is not None:
            design = design.reordered(self.order)
        return Sampler(
            self.value,
            lambda key, first, resamples: self.of_counts(design.counts(key, first, resamples)),
            lambda: Influence.of_units(design.totals(self.row_influence()), design),
            design.rows * self.seconds_per_row,
            2**22 // design.rows,
            self.step,
        )

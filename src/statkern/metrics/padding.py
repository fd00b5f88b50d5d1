"""Intervals for a mean of a few values in [0, 1], such as the AUC of a few positives.

So small a sample can miss the far values altogether, and then its variance says too little. Part of a value is added
to stand for them.
"""

import math
from typing import NamedTuple

_ADDED = 0.3  # by simulation: the least that keeps 95% coverage with five positives, at AUCs from 0.5 to 0.98


def padded_gap_error(standard_error: float, df: float, units: int) -> tuple[float, float]:
    """The standard error and degrees of freedom for the gap between two such means, over the same units."""
    padded = math.hypot(standard_error, _ADDED / max(units - 1, 1))
    if units == 1:  # no variance can be seen, so the interval is to hold every gap
        return padded, 1.0
    return padded, df * (padded / standard_error) ** 2 if standard_error else math.inf


class PaddedBeta(NamedTuple):
    """A lower bound from the beta distribution that has the mean's moments, once `added` of a value is put at 0.

    With a whole value added, and values of 0 or 1, it is Clopper and Pearson's bound.
    """

    mean: float
    standard_error: float
    units: int
    added: float = _ADDED

    def mirrored(self) -> PaddedBeta:
        """The same for ``1 - mean``, which gives the upper bound."""
        return self._replace(mean=1 - self.mean)

    def low(self, area: float) -> float:
        """The bound that leaves this area below it."""
        from scipy.special import betaincinv

        return float(betaincinv(*self._shape(), area)) if self.mean > 0 else 0.0

    def area_below(self, bound: float) -> float:
        """The inverse of `low`."""
        from scipy.special import betainc

        return float(betainc(*self._shape(), bound)) if self.mean > 0 else 1.0

    def _shape(self) -> tuple[float, float]:
        mean, error, units, added = self
        spread = min((units - 1) * error**2, mean * (1 - mean))
        centre = mean * units / (units + added)
        variance = (units * spread + added * mean * centre) / ((units + added) * (units + added + 1))
        size = centre * (1 - centre) / variance - 1
        return centre * size, (1 - centre) * size

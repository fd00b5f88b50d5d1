"""The percentile, basic and BCa intervals (Efron and Tibshirani 1993, chapters 13 and 14)."""

import numpy as np
from scipy import special

from statkern._core.inputs import Floats
from statkern._core.options import BELOW_ONE
from statkern._resampling._moments import clip, quotient
from statkern._resampling.intervals.base import Summary


class Percentile:
    """Quantiles of the bootstrap distribution."""

    name = "percentile"

    def __init__(self, summary: Summary) -> None:
        self.summary = summary

    def ends(self, below: float, above: float) -> tuple[Floats, Floats]:
        areas = below, min(1 - above, BELOW_ONE)
        low, high = (self._end(self._level(np.full(len(self.summary.value), area))) for area in areas)
        return low, high

    def tails(self) -> tuple[Floats, Floats]:
        lowest, highest = self._levels_at_zero()
        return self._area(highest), 1 - self._area(lowest)

    def _end(self, levels: Floats) -> Floats:
        return self._rounded(self.summary.origin + self.summary.distribution.quantile(levels))

    def _rounded(self, end: Floats) -> Floats:
        return np.where(np.abs(end) <= self.summary.tolerance, 0.0, end)

    def _levels_at_zero(self) -> tuple[Floats, Floats]:
        return self.summary.distribution.levels_at(-self.summary.origin, self.summary.tolerance)

    def _level(self, areas: Floats) -> Floats:
        """The level of the quantile that has this nominal area below it."""
        return areas

    def _area(self, levels: Floats) -> Floats:
        """The inverse of `_level`."""
        return levels


class Basic(Percentile):
    """The percentile interval, reflected about the estimate."""

    name = "basic"

    def _end(self, levels: Floats) -> Floats:
        summary = self.summary
        return self._rounded(summary.origin + (2 * summary.value - summary.distribution.quantile(1 - levels)))

    def _levels_at_zero(self) -> tuple[Floats, Floats]:
        summary = self.summary
        lowest, highest = summary.distribution.levels_at(summary.origin + 2 * summary.value, summary.tolerance)
        return 1 - highest, 1 - lowest


class Bca(Percentile):
    """Quantiles at levels that are corrected for bias and skew: Φ(z₀ + (z₀ + z) / (1 - a·(z₀ + z)))."""

    name = "bca"

    def __init__(self, summary: Summary) -> None:
        super().__init__(summary)
        # Resamples that tie with the estimate count on whichever side brings it nearest the median. On lumpy data that
        # covers better than counting half of them, which finds a bias in an estimate that is itself the median.
        share = clip(0.5, *summary.distribution.shares(summary.value, summary.tolerance))
        edge = summary.distribution.resolution / 2
        self._bias: Floats = special.ndtri(clip(share, edge, 1 - edge))
        self._acceleration = summary.spread.acceleration

    def _level(self, areas: Floats) -> Floats:
        z = self._bias + self._score(areas)
        return special.ndtr(self._bias + quotient(z, 1 - self._acceleration * z, np.copysign(np.inf, z)))

    def _area(self, levels: Floats) -> Floats:
        inside = (levels > 0) & (levels < 1)
        w = special.ndtri(np.where(inside, levels, 0.5)) - self._bias
        z = quotient(w, 1 + self._acceleration * w, np.copysign(np.inf, w))
        return np.where(inside, self._area_of_score(z - self._bias), levels)

    def _score(self, areas: Floats) -> Floats:
        return special.ndtri(areas)

    def _area_of_score(self, z: Floats) -> Floats:
        return special.ndtr(z)


class WidenedBca(Bca):
    """BCa with z replaced by Student's t, scaled by the root of the unbiased variance over the bootstrap's."""

    name = "widened bca"

    def _score(self, areas: Floats) -> Floats:
        spread = self.summary.spread
        score: Floats = special.stdtrit(spread.df, areas) * np.sqrt(spread.widening)
        return score

    def _area_of_score(self, z: Floats) -> Floats:
        spread = self.summary.spread
        return special.stdtr(spread.df, z / np.sqrt(spread.widening))

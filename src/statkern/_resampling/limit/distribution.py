"""Choose the method that suits the data, and refuse where none reaches the stated accuracy."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Floats
from statkern._core.magnitudes import unit_of
from statkern._resampling.limit.draws import Draws
from statkern._resampling.limit.enumeration import enumerated, on_grids
from statkern._resampling.limit.inversion import inverted
from statkern._resampling.limit.laws import Atoms, Law
from statkern._resampling.limit.outliers import split_outliers

AIMED_ACCURACY = 1e-5
WORST_ACCURACY = 1e-4

_LEAST_QUICK_ROWS = 200
_REACHES = 1e-12  # a cdf this far short of p has reached it, so that rounding cannot skip an atom


@dataclass(frozen=True)
class LimitDistribution:
    """The distribution of a resampled sum S, of mean zero and standard deviation `sd`."""

    sd: float
    _law: Law
    _unit: float
    _support: tuple[float, float]

    @property
    def accuracy(self) -> float:
        """A bound on the absolute error of every probability."""
        return float(self._law.accuracy)

    @property
    def tolerance(self) -> float:
        """Values of S closer than this are tied."""
        return self._law.tolerance * self._unit

    def cdf(self, x: float) -> float:
        """P(S <= x)."""
        return self._probability(x / self._unit + self._law.tolerance)

    def below(self, x: float) -> float:
        """P(S < x)."""
        return self._probability(math.nextafter(x / self._unit - self._law.tolerance, -math.inf))

    def quantile(self, p: float) -> float:
        """The smallest value whose cdf reaches p. At 0 and 1, the least and greatest possible sums."""
        low, high = self._support
        value = low if p <= 0 else high if p >= 1 else self._law.quantile(p - _REACHES)
        return min(max(value, low), high) * self._unit

    def _probability(self, x: float) -> float:
        if not self._support[0] <= x < self._support[1]:
            return float(x >= self._support[1])
        return min(max(float(self._law.cdf(np.array([x]))[0]), 0.0), 1.0)


def limit_distribution(parts: Sequence[Floats]) -> LimitDistribution:
    """The distribution of the sum, over the parts, of ``len(part)`` draws with replacement from each.

    Each part is a non-empty float64 array, centred on its mean. Raises ValueError if the error cannot be bounded by
    `WORST_ACCURACY`.
    """
    sizes = np.array([len(part) for part in parts])
    draws = Draws(np.ascontiguousarray(parts[0]) if len(parts) == 1 else np.concatenate(parts), sizes, sizes)
    largest = max(float(draws.highs.max()), -float(draws.lows.min()))
    if not math.isfinite(largest):
        raise InputError(
            f"{format_argument('n_resamples', math.inf)} needs values whose spread is finite in float64",
            parameter="n_resamples",
            remedy="rescale the data",
        )
    unit = 1.0
    if largest and not 1e-60 < largest < 1e60:  # squares must neither overflow nor underflow
        unit = unit_of(draws.values)
        draws = Draws(draws.values / unit, sizes, sizes)
    law = _solve(draws, AIMED_ACCURACY, with_outliers=True)
    if law is None or law.accuracy > WORST_ACCURACY:
        raise InputError(
            f"{format_argument('n_resamples', math.inf)} cannot bound its error by {WORST_ACCURACY:g} on this data, "
            "whose resampled means fall in clumps too many to list and too narrow to resolve",
            parameter="n_resamples",
            remedy="pass a finite n_resamples, such as 100_000",
        )
    varies = bool((draws.highs > draws.lows).any())
    return LimitDistribution(math.sqrt(draws.variance) * unit * varies, law, unit, draws.support if varies else (0, 0))


def _solve(draws: Draws, aim: float, with_outliers: bool = False) -> Law | None:
    """The first law that meets the aim, or else the most accurate."""
    varying = (draws.highs > draws.lows) & (draws.counts > 0)
    if not varying.any():
        return Atoms(np.zeros(1), np.ones(1))
    best = None
    for law in _attempts(draws.select(varying), aim, with_outliers):
        if law is not None and (best is None or law.accuracy < best.accuracy):
            best = law
            if law.accuracy <= aim:
                break
    return best


def _attempts(draws: Draws, aim: float, with_outliers: bool) -> Iterator[Law | None]:
    if len(draws.values) >= _LEAST_QUICK_ROWS:
        yield inverted(draws, aim, quick=True)
    yield enumerated(draws, draws.rounding)
    # Decimals that passed through float32 look like narrow clumps until they are rounded to their grid.
    yield on_grids(draws, min(2.0**-21 * float(draws.distances.max()), 1e-4 * draws.typical_distance))
    series = inverted(draws, aim)
    yield series
    if with_outliers and (series is None or series.accuracy > WORST_ACCURACY):
        yield split_outliers(draws, aim, _solve)

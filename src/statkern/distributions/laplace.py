"""The Laplace family, whose loss is the absolute error and whose prior is the L1 penalty."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.cpu import load_build
from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats
from statkern.distributions.arguments import (
    FINITE,
    POSITIVE,
    read_data,
    refuse_constant,
    require_finite,
    total_weight,
    within,
)
from statkern.distributions.blocks import Numbers, by_rows, column_sums
from statkern.distributions.distribution import Distribution
from statkern.distributions.labels import by_column
from statkern.distributions.location_scale import is_moderate, scale_divergence, total_error
from statkern.distributions.medians import column_medians


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Laplace(Distribution):
    """The double exponential distribution, with density ``exp(-|x - loc| / scale) / (2 scale)``.

    Parameters
    ----------
    loc, scale
        The centre and the mean distance from it, which is positive. They broadcast.

    Examples
    --------
    >>> stk.distributions.Laplace(1, 3).variance
    18.0
    """

    loc: Numbers
    scale: Numbers

    def __init__(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0) -> None:
        self._set((FINITE, POSITIVE), loc=loc, scale=scale)

    @property
    def mean(self) -> Numbers:
        return self._spread(self.loc)

    @property
    def variance(self) -> Numbers:
        return self._spread(2 * self.scale * self.scale)

    @property
    def sd(self) -> Numbers:
        return self._spread(math.sqrt(2) * self.scale)

    @property
    def mode(self) -> Numbers:
        return self.mean

    @classmethod
    def fit(
        cls,
        data: ArrayLike,
        *,
        scale: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        workers: int | None = None,
    ) -> Self:
        """The maximum-likelihood fit: the median, and the mean distance from it.

        Parameters
        ----------
        data
            Observations along the first axis. Each column gets its own fit.
        scale
            The scale, if it is known.
        sample_weight
            How many times each row counts.
        workers
            The number of threads.

        Examples
        --------
        >>> stk.distributions.Laplace.fit([1, 2, 3, 4, 100])
        Laplace(loc=3, scale=20.2)
        """
        values, weights = read_data(data, sample_weight)
        loc = column_medians(values, weights)
        if values.ndim == 1:
            errors = total_error(values, loc, 1, weights, workers)
        else:
            errors = sum(by_rows(lambda block, w: column_sums(np.abs(block - loc), w), values, weights, workers))
        if not np.isfinite(errors).all():
            require_finite(values)
            raise InputError("the distances between the values of data overflow float64", remedy="rescale it")
        if scale is not None:
            return cls(loc, within(by_column(scale, "scale", data), "scale", POSITIVE))._fitted_to(data)
        refuse_constant(np.asarray(errors == 0), "scale", "if you know the scale, pass it as scale=")
        return cls(loc, errors / (len(values) if weights is None else weights.sum()))._fitted_to(data)

    _log_prob = staticmethod(load_build("statkern.distributions._log_densities").laplace)

    @staticmethod
    def _cdf(x: Numbers, loc: Numbers, scale: Numbers, out: Floats | None = None) -> Numbers:
        tail = np.exp(-abs(x - loc) / scale) / 2
        return np.abs((x > loc) - tail, out=out)

    @staticmethod
    def _quantile(q: Numbers, loc: Numbers, scale: Numbers, out: Floats | None = None) -> Numbers:
        with np.errstate(divide="ignore"):
            return np.add(np.copysign(np.log(2 * np.minimum(q, 1 - q)), q - 0.5) * scale, loc, out=out)

    @staticmethod
    def _draw(generator: np.random.Generator, count: int, loc: Numbers, scale: Numbers) -> Numbers:
        return generator.laplace(loc, scale, count)

    def _total_loss(self, data: Array, weights: Floats | None, workers: int | None) -> float:
        if not is_moderate(self.scale):
            return math.nan
        distances = total_error(data, self.loc, 1, weights, workers)
        return float(distances / self.scale + total_weight(data, weights) * math.log(2 * self.scale))

    def _entropy(self) -> Numbers:
        return np.log(self.scale) + (1 + math.log(2))

    def _kl(self, other: Self) -> Numbers:
        apart = abs(self.loc - other.loc)
        moved = np.maximum(apart + self.scale * np.expm1(-apart / self.scale), 0)
        return scale_divergence(self.scale, other.scale) + moved / other.scale

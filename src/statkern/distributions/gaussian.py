"""The Gaussian family, whose loss is the squared error and whose prior is the L2 penalty."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.cpu import load_build
from statkern._core.errors import InputTypeError
from statkern._core.inputs import Array, Floats
from statkern.distributions.arguments import (
    FINITE,
    POSITIVE,
    common_shape,
    read_data,
    refuse_constant,
    total_weight,
    within,
)
from statkern.distributions.blocks import Numbers
from statkern.distributions.distribution import Distribution
from statkern.distributions.labels import by_column
from statkern.distributions.laplace import Laplace
from statkern.distributions.location_scale import is_moderate, scale_divergence, total_error
from statkern.distributions.moments import mean_and_sd

_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
_MOST_ROUNDS = 10_000


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Gaussian(Distribution):
    """The normal distribution.

    Parameters
    ----------
    mean, sd
        The centre and the standard deviation, which is positive. They broadcast.

    Examples
    --------
    >>> standard = stk.distributions.Gaussian(0, 1)
    >>> round(standard.cdf(1.6) - standard.cdf(0.4), 2)
    0.29
    """

    mean: Numbers
    sd: Numbers

    def __init__(self, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> None:
        self._set((FINITE, POSITIVE), mean=mean, sd=sd)

    @property
    def variance(self) -> Numbers:
        return self._spread(self.sd * self.sd)

    @property
    def mode(self) -> Numbers:
        return self._spread(self.mean)

    @classmethod
    def fit(
        cls,
        data: ArrayLike,
        prior: Gaussian | Laplace | None = None,
        *,
        sd: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        workers: int | None = None,
    ) -> Self:
        """The maximum-likelihood fit, whose variance divides by n, or the MAP fit under a prior on the mean.

        Parameters
        ----------
        data
            Observations along the first axis. Each column gets its own fit.
        prior
            A `Gaussian` shrinks the mean as an L2 penalty does, and a `Laplace` as an L1 penalty does.
        sd
            The standard deviation, if it is known. Otherwise it is fitted together with the mean.
        sample_weight
            How many times each row counts.
        workers
            The number of threads.

        Examples
        --------
        >>> from statkern.distributions import Gaussian
        >>> Gaussian.fit([1, 3]), Gaussian.fit([1, 3], prior=Gaussian(0, 1), sd=1)
        (Gaussian(mean=2, sd=1), Gaussian(mean=1.33333, sd=1))
        """
        if prior is not None and not isinstance(prior, (Gaussian, Laplace)):
            raise InputTypeError(f"prior must be a Gaussian or a Laplace on the mean, got {prior!r}", parameter="prior")
        values, weights = read_data(data, sample_weight)
        count, mean, spread = mean_and_sd(values, weights, workers)
        known: Numbers = None if sd is None else within(by_column(sd, "sd", data), "sd", POSITIVE)
        prior = None if prior is None else prior._ordered_like(data, "data")
        if prior is not None or sd is not None:
            shapes = {"a row of data": values.shape[1:], "sd": np.shape(known), "prior": getattr(prior, "shape", ())}
            common_shape(shapes)
        if known is not None:
            return cls(mean if prior is None else _shrunk(mean, known / math.sqrt(count), prior), known)._fitted_to(
                data
            )
        refuse_constant(spread == 0, "sd", "if you know the sd, pass it as sd=")
        return cls(*((mean, spread) if prior is None else _joint_mode(count, mean, spread, prior)))._fitted_to(data)

    _log_prob = staticmethod(load_build("statkern.distributions._log_densities").gaussian)

    @staticmethod
    def _cdf(x: Numbers, mean: Numbers, sd: Numbers, out: Floats | None = None) -> Numbers:
        import scipy.special

        return scipy.special.ndtr((x - mean) / sd, out=out)

    @staticmethod
    def _quantile(q: Numbers, mean: Numbers, sd: Numbers, out: Floats | None = None) -> Numbers:
        import scipy.special

        return np.add(scipy.special.ndtri(q) * sd, mean, out=out)

    @staticmethod
    def _draw(generator: np.random.Generator, count: int, mean: Numbers, sd: Numbers) -> Numbers:
        return generator.standard_normal(count) * sd + mean

    def _total_loss(self, data: Array, weights: Floats | None, workers: int | None) -> float:
        if not is_moderate(self.sd):
            return math.nan
        squares = total_error(data, self.mean, 2, weights, workers)
        return float(squares / (2 * self.sd**2) + total_weight(data, weights) * (math.log(self.sd) + _LOG_ROOT_TWO_PI))

    def _entropy(self) -> Numbers:
        return np.log(self.sd) + (_LOG_ROOT_TWO_PI + 0.5)

    def _kl(self, other: Self) -> Numbers:
        moved, widened = (self.mean - other.mean) / other.sd, (self.sd - other.sd) / other.sd
        return scale_divergence(self.sd, other.sd) + (moved * moved + widened * widened) / 2


def _shrunk(mean: Numbers, error: Numbers, prior: Gaussian | Laplace) -> Numbers:
    """The likeliest centre, given the data's mean, its standard error and the prior."""
    with np.errstate(over="ignore"):
        if isinstance(prior, Gaussian):
            both = np.hypot(error, prior.sd)
            return mean * (prior.sd / both) ** 2 + prior.mean * (error / both) ** 2
        pull = error * np.divide(error, prior.scale)
    return np.clip(prior.loc, mean - pull, mean + pull)


def _joint_mode(count: float, mean: Numbers, spread: Numbers, prior: Gaussian | Laplace) -> tuple[Numbers, Numbers]:
    """The mean and sd of greatest posterior density, under a flat prior on the sd.

    Fitting each in turn moves the mean one way until it reaches a peak. There are at most two peaks, one that trusts
    the data and one that trusts the prior, so a climb from each side finds the higher.
    """
    peaks = []
    for centre in (mean, prior.mode):
        for _ in range(_MOST_ROUNDS):
            sd = np.hypot(spread, mean - centre)
            previous, centre = centre, _shrunk(mean, sd / math.sqrt(count), prior)
            if np.all(np.abs(centre - previous) <= 1e-15 * (np.abs(centre) + sd)):
                break
        peaks.append((prior.log_prob(centre) - count * np.log(sd), centre, sd))
    _, centre, sd = np.where(peaks[0][0] >= peaks[1][0], np.broadcast_arrays(*peaks[0]), peaks[1])
    return centre, sd

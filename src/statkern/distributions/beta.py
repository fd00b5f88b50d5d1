"""The Beta family: a belief about a rate, and how counts update it."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.cpu import load_build
from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats
from statkern.distributions import _beta_race
from statkern.distributions.arguments import (
    NOT_NEGATIVE,
    Range,
    common_shape,
    read_data,
    total_weight,
    within,
)
from statkern.distributions.beta_fit import likeliest_shapes, log_sums
from statkern.distributions.blocks import Numbers, elementwise
from statkern.distributions.digamma import digamma_rest
from statkern.distributions.distribution import Distribution
from statkern.distributions.labels import line_up

_kernel = load_build("statkern.distributions._log_densities").beta

_SHAPE = Range(1e-100, 1e100, "must be positive, from 1e-100 to 1e100")
_MOST_RACE_COUNTS = 1e13
_MOST_SUMMED_COUNTS = 1000  # beyond it the terms of the textbook log density cancel to under 13 digits


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Beta(Distribution):
    """The distribution on [0, 1] with density proportional to ``x**(alpha - 1) * (1 - x)**(beta - 1)``.

    Parameters
    ----------
    alpha, beta
        Positive pseudo-counts of successes and failures. They broadcast.

    Examples
    --------
    >>> posterior = stk.distributions.Beta(2, 2).update(successes=7, failures=3)
    >>> posterior, round(posterior.mode, 3)
    (Beta(alpha=9, beta=5), 0.667)
    """

    alpha: Numbers
    beta: Numbers

    _seconds = 3e-6

    def __init__(self, alpha: ArrayLike, beta: ArrayLike) -> None:
        self._set((_SHAPE, _SHAPE), alpha=alpha, beta=beta)

    @property
    def mean(self) -> Numbers:
        return self.alpha / (self.alpha + self.beta)

    @property
    def variance(self) -> Numbers:
        total = self.alpha + self.beta
        return self.alpha / total * (self.beta / total) / (total + 1)

    @property
    def sd(self) -> Numbers:
        return self.variance**0.5

    @property
    def mode(self) -> Numbers:
        """The peak, which may be at 0 or 1. NaN where there is no single one: flat, or rising towards both ends."""
        left, right = np.subtract(self.alpha, 1), np.subtract(self.beta, 1)
        inside = (left > 0) & (right > 0)
        at_end = np.where(np.sign(left) == np.sign(right), np.nan, left > right)
        return self._spread(np.where(inside, left / np.where(inside, left + right, 1), at_end))

    def update(self, successes: ArrayLike, failures: ArrayLike) -> Self:
        """The posterior after these counts, which broadcast against the parameters.

        Examples
        --------
        >>> stk.distributions.Beta(1, 1).update([3, 0], [7, 2])
        Beta(alpha=[4, 1], beta=[8, 3])
        """
        given, labels = line_up({"successes": successes, "failures": failures}, "parameter", self._labels)
        more = {name: within(given[name], name, NOT_NEGATIVE) for name in ("successes", "failures")}
        if self.shape or not all(type(count) is float for count in more.values()):
            common_shape({"the distribution": self.shape} | {name: np.shape(count) for name, count in more.items()})
        posterior = type(self)(self.alpha + more["successes"], self.beta + more["failures"])
        posterior.__dict__["_labels"] = labels
        return posterior

    def prob_greater(self, other: Self, *, workers: int | None = None) -> Numbers:
        """The chance that a draw from this distribution exceeds an independent draw from `other`.

        It is summed from a series of positive terms, so a tiny chance keeps its digits.

        Examples
        --------
        >>> from statkern.distributions import Beta
        >>> round(Beta(50_400, 949_600).prob_greater(Beta(50_000, 950_000)), 4)
        0.9024
        """
        operands = (*self._operands, *self._partner(other)._operands)
        counts: Numbers = sum(operands)
        most = counts if type(counts) is float else counts.max(initial=0)
        if most > _MOST_RACE_COUNTS:
            raise InputError(
                f"prob_greater takes at most {_MOST_RACE_COUNTS:g} counts in all, got {most:g}",
                remedy="at that size a Gaussian with the same mean and sd stands in for each Beta",
            )
        return elementwise(_beta_race.prob_greater, operands, 5e-7 + 2e-8 * math.sqrt(most), workers)

    @classmethod
    def fit(cls, data: ArrayLike, *, sample_weight: ArrayLike | None = None, workers: int | None = None) -> Self:
        """The maximum-likelihood fit.

        Parameters
        ----------
        data
            Rates strictly between 0 and 1, along the first axis. Each column gets its own fit.
        sample_weight
            How many times each row counts.
        workers
            The number of threads.

        Examples
        --------
        >>> stk.distributions.Beta.fit([0.2, 0.3, 0.5])
        Beta(alpha=4.82261, beta=9.61662)
        """
        return cls(*likeliest_shapes(*read_data(data, sample_weight), workers))._fitted_to(data)

    _log_prob = staticmethod(_kernel)

    @staticmethod
    def _cdf(x: Numbers, alpha: Numbers, beta: Numbers, out: Floats | None = None) -> Numbers:
        import scipy.special

        inside = np.minimum(np.maximum(x, 0.0), 1.0)
        chance = scipy.special.betainc(alpha, beta, inside, out=out)
        # Past 1e10 counts SciPy before 1.17 loses digits, and later ones end in NaN. A normal curve corrected for skew
        # errs by about 1 / counts.
        if np.count_nonzero(lost := (chance != chance) | (np.minimum(alpha, beta) > 1e10)):
            total = alpha + beta
            spread = np.sqrt(alpha / total * beta)
            z = np.clip((inside * total - alpha) / spread, -40, 40)
            normal = scipy.special.ndtr(z - (beta - alpha) / total / (3 * spread) * (z * z - 1))
            return np.positive(np.where(lost, normal, chance), out=out)
        return chance

    @staticmethod
    def _quantile(q: Numbers, alpha: Numbers, beta: Numbers, out: Floats | None = None) -> Numbers:
        import scipy.special

        return scipy.special.betaincinv(alpha, beta, q, out=out)

    @staticmethod
    def _draw(generator: np.random.Generator, count: int, alpha: Numbers, beta: Numbers) -> Numbers:
        return generator.beta(alpha, beta, count)

    def _total_loss(self, data: Array, weights: Floats | None, workers: int | None) -> float:
        if self.shape or self.alpha + self.beta > _MOST_SUMMED_COUNTS:
            return math.nan
        import scipy.special

        logs, rest_logs = log_sums(data.reshape(-1), weights, workers).tolist()
        constant = total_weight(data, weights) * float(scipy.special.betaln(self.alpha, self.beta))
        return float(constant - (self.alpha - 1) * logs - (self.beta - 1) * rest_logs)

    def _entropy(self) -> Numbers:
        return _cross_entropy(*self._operands, *self._operands)

    def _kl(self, other: Self) -> Numbers:
        return np.maximum(_cross_entropy(*self._operands, *other._operands) - self._entropy(), 0)


def _cross_entropy(a: Numbers, b: Numbers, c: Numbers, d: Numbers) -> Numbers:
    """-E[log density of Beta(c, d)] under Beta(a, b): its value at the mean, and E[log X] less the log of the mean."""
    mirrored = a > b  # floats are finer near 0 than near 1
    a, b, c, d = (np.where(mirrored, y, x) for x, y in ((a, b), (b, a), (c, d), (d, c)))
    whole = digamma_rest(a + b)
    at_mean = elementwise(_kernel, (a / (a + b), c, d), 1e-7)
    return -(at_mean + (c - 1) * (digamma_rest(a) - whole) + (d - 1) * (digamma_rest(b) - whole))

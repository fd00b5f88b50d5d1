"""The Bernoulli family, whose loss is the binary cross-entropy."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.cpu import load_build
from statkern._core.errors import InputError, InputTypeError
from statkern._core.inputs import Array, Floats
from statkern._special import binary_entropy, kl_divergence, log_loss
from statkern.distributions.arguments import PROBABILITY, read_data, refuse
from statkern.distributions.beta import Beta
from statkern.distributions.blocks import Numbers, by_rows, column_sums
from statkern.distributions.categorical import REACHES, as_classes
from statkern.distributions.distribution import Distribution

_summaries = load_build("statkern.distributions._summaries")

_COUNTED_TYPES = (np.dtype(np.int64), np.dtype(np.float32), np.dtype(np.float64))  # NumPy is faster on narrower ones


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Bernoulli(Distribution):
    """One trial, which gives 1 with probability `p` and 0 otherwise.

    Parameters
    ----------
    p
        A probability, or an array of them.

    Examples
    --------
    >>> coin = stk.distributions.Bernoulli(0.75)
    >>> coin.mean, coin.variance
    (0.75, 0.1875)
    """

    p: Numbers

    def __init__(self, p: ArrayLike) -> None:
        self._set((PROBABILITY,), p=p)

    @property
    def mean(self) -> Numbers:
        return self.p

    @property
    def variance(self) -> Numbers:
        return self.p * (1 - self.p)

    @property
    def sd(self) -> Numbers:
        return self.variance**0.5

    @property
    def mode(self) -> Any:
        """The likelier outcome, or 0 for a fair coin."""
        return as_classes(self.p > 0.5)

    @classmethod
    def fit(
        cls,
        data: ArrayLike,
        prior: Beta | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        workers: int | None = None,
    ) -> Self:
        """The maximum-likelihood fit, which is the share of ones, or the MAP fit under a prior.

        Parameters
        ----------
        data
            Zeros and ones, or booleans, along the first axis. Each column gets its own fit.
        prior
            A `Beta`. The fit is then the mode of the posterior.
        sample_weight
            How many times each row counts.
        workers
            The number of threads.

        Examples
        --------
        >>> from statkern.distributions import Bernoulli, Beta
        >>> flips = [1] * 7 + [0] * 3
        >>> Bernoulli.fit(flips), Bernoulli.fit(flips, prior=Beta(2, 2))
        (Bernoulli(p=0.7), Bernoulli(p=0.666667))
        """
        if prior is not None and not isinstance(prior, Beta):
            raise InputTypeError(f"prior must be a Beta, got {prior!r}", parameter="prior")
        values, weights = read_data(data, sample_weight)
        counts = _counts(values, weights, workers)
        if counts is None:
            refuse("data", values, (values != 0) & (values != 1), "a Bernoulli is fitted to zeros and ones")
        zeros, ones = counts
        if prior is None:
            return cls(ones / (zeros + ones))._fitted_to(data)
        mode = prior._ordered_like(data, "data").update(ones, zeros).mode
        if np.isnan(mode).any():
            raise InputError(
                "the posterior has no single peak", remedy="use a prior whose alpha and beta are at least 1"
            )
        return cls(mode)._fitted_to(data)

    _log_prob = staticmethod(load_build("statkern.distributions._log_densities").bernoulli)
    _as_outcomes = staticmethod(as_classes)

    def _prob(self, *operands: Numbers, out: Floats | None = None) -> Numbers:
        x, p = operands
        return _unless_missing(x, (x == 1) * p + (x == 0) * (1 - p), out)

    @staticmethod
    def _cdf(x: Numbers, p: Numbers, out: Floats | None = None) -> Numbers:
        return _unless_missing(x, (x >= 0) * (1 - p * (x < 1)), out)

    @staticmethod
    def _quantile(q: Numbers, p: Numbers, out: Floats | None = None) -> Numbers:
        return _unless_missing(q, (q * REACHES > 1 - p) | (p == 1) | ((q == 1) & (p > 0)), out)

    @staticmethod
    def _draw(generator: np.random.Generator, count: int, p: Numbers) -> Numbers:
        return generator.random(count) < p

    def _total_loss(self, data: Array, weights: Floats | None, workers: int | None) -> float:
        labels = data.reshape(-1)
        if (counts := _counts(labels, None if self.shape else weights, workers)) is None:
            return math.nan
        if self.shape:
            p = np.broadcast_to(self.p, data.shape).reshape(-1)
        else:
            labels, p, weights = np.array([0, 1]), np.full(2, self.p), counts
        return float(log_loss(labels, p, sample_weight=weights, reduction="sum", workers=workers))

    def _entropy(self) -> Numbers:
        return binary_entropy(self.p)

    def _kl(self, other: Self) -> Numbers:
        return kl_divergence(np.stack([1 - self.p, self.p], axis=-1), np.stack([1 - other.p, other.p], axis=-1))


def _unless_missing(x: Numbers, values: Numbers, out: Floats | None) -> Numbers:
    if out is None:
        return values if x == x else x
    return np.add(values, np.where(x == x, 0.0, x), out=out)


def _counts(data: Array, weights: Floats | None, workers: int | None) -> Floats | None:
    """The weight of the zeros and of the ones in each column, or None if there is any other value."""
    if data.dtype == bool and weights is None and data.ndim == 1:
        ones = np.count_nonzero(data)
        return np.array([len(data) - ones, ones], np.float64)

    def count(block: Array, weights: Floats | None) -> Numbers:
        if block.ndim == 1 and weights is None and block.dtype in _COUNTED_TYPES:
            pair = _summaries.count_outcomes(np.ascontiguousarray(block))
            return pair if sum(pair) == len(block) else None
        zeros, ones = block == 0, block == 1
        valid = np.count_nonzero(zeros) + np.count_nonzero(ones) == block.size
        return (column_sums(zeros, weights), column_sums(ones, weights)) if valid else None

    counts = by_rows(count, data, weights, workers)
    return None if any(pair is None for pair in counts) else np.sum(counts, axis=0, dtype=np.float64)

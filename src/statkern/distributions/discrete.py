"""A random variable with finitely many values: a Categorical over their ranks."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError
from statkern._core.inputs import Floats, as_numbers
from statkern._core.magnitudes import refuse_rounding, unit_of
from statkern._core.ordering import last_at_or_below
from statkern._core.units import align
from statkern._special import kl_divergence
from statkern.distributions.arguments import FINITE, frozen, read_data, read_probabilities, require_finite, within
from statkern.distributions.blocks import Numbers
from statkern.distributions.categorical import Categorical
from statkern.distributions.distribution import Distribution


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Discrete(Distribution):
    """A random variable that takes each of `values` with the matching probability.

    Parameters
    ----------
    values
        Finite numbers in any order, compared exactly. The probabilities of a repeated value add up.
    probs
        They must add up to within 0.01 of 1. By default all are equal.
    normalize
        Whether `probs` holds counts, to be divided by their sum.

    Examples
    --------
    >>> die = stk.distributions.Discrete([1, 2, 3, 4], [0.25] * 4)
    >>> die.mean, die.variance
    (2.5, 1.25)
    """

    values: Floats
    probs: Floats

    def __init__(self, values: ArrayLike, probs: ArrayLike | None = None, *, normalize: bool = False) -> None:
        given = align({"values": values, "probs": probs})
        refuse_rounding("values", as_numbers(given["values"], "values"))
        outcomes = frozen(within(given["values"], "values", FINITE))
        if np.ndim(outcomes) != 1 or len(outcomes) == 0:
            raise InputError(
                f"values must be a 1-D list of at least one number, but has shape {np.shape(outcomes)}",
                parameter="values",
            )
        equal = probs is None
        chances = read_probabilities(np.ones(len(outcomes)) if equal else given["probs"], "probs", normalize or equal)
        if chances.shape != outcomes.shape:
            raise InputError(
                f"values has shape {outcomes.shape} and probs {chances.shape}",
                parameter="values",
                remedy="each value needs one",
            )
        self.__dict__.update(values=outcomes, probs=chances, _operands=())

    @cached_property
    def support(self) -> Floats:
        """The distinct values, in rising order."""
        distinct: Floats = frozen(np.unique(self.values))
        return distinct

    @cached_property
    def _ranks(self) -> Categorical:
        return Categorical(np.minimum(np.bincount(last_at_or_below(self.support, self.values), self.probs), 1))

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.probs))

    @property
    def variance(self) -> float:
        variance, unit = self._scaled_variance()
        return variance * unit * unit

    @property
    def sd(self) -> float:
        variance, unit = self._scaled_variance()
        return math.sqrt(variance) * unit

    def _scaled_variance(self) -> tuple[float, float]:
        deviations = np.where(self.probs > 0, self.values - self.mean, 0)
        unit = unit_of(deviations)
        return float(np.average(np.square(deviations / unit), weights=self.probs)), unit

    @property
    def mode(self) -> float:
        """The likeliest value, or the smallest of several."""
        return float(self.support[self._ranks.mode])

    @classmethod
    def fit(cls, data: ArrayLike, *, sample_weight: ArrayLike | None = None) -> Self:
        """The maximum-likelihood fit, which is the empirical distribution.

        Examples
        --------
        >>> stk.distributions.Discrete.fit([5, 2, 5, 5])
        Discrete(values=[2, 5], probs=[0.25, 0.75])
        """
        values, weights = read_data(data, sample_weight)
        if values.ndim != 1:
            raise InputError(f"data must be 1-D, but has shape {values.shape}", parameter="data")
        require_finite(values)
        if weights is None:
            return cls(*np.unique(values, return_counts=True), normalize=True)
        support, ranks = np.unique(values, return_inverse=True)
        return cls(support, np.bincount(ranks, weights), normalize=True)

    def _rank_of(self, x: Numbers, exactly: bool) -> Numbers:
        """The rank of the last value at or below x, or -1 if there is none or it must equal x and does not."""
        ranks = last_at_or_below(self.support, x)
        return np.where(x == x, np.where(self.support[ranks] == x, ranks, -1) if exactly else ranks, np.nan)

    def _log_prob(self, x: Numbers, out: Floats | None = None) -> Numbers:
        return self._ranks._log_prob(self._rank_of(x, True), _only_row(out), out)

    def _prob(self, *operands: Numbers, out: Floats | None = None) -> Numbers:
        return self._ranks._prob(self._rank_of(operands[0], True), _only_row(out), out=out)

    def _cdf(self, x: Numbers, out: Floats | None = None) -> Numbers:
        return self._ranks._cdf(self._rank_of(x, False), _only_row(out), out)

    def _quantile(self, q: Numbers, out: Floats | None = None) -> Numbers:
        ranks = self._ranks._quantile(q, _only_row(out), out)
        return np.add(self.support[np.fmax(ranks, 0).astype(np.intp)], 0 * q, out=out)

    def _draw(self, generator: np.random.Generator, count: int) -> Any:
        return self._quantile(generator.random(count), np.empty(count))

    def _entropy(self) -> Numbers:
        return self._ranks.entropy()

    def _kl(self, other: Self) -> Numbers:
        either = np.union1d(self.support, other.support)
        return kl_divergence(self.prob(either), other.prob(either))


def _only_row(out: Floats | None) -> Numbers:
    return 0.0 if out is None else np.zeros(1)

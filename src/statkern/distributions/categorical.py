"""The Categorical family, whose loss is the categorical cross-entropy."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats
from statkern._core.options import check_count
from statkern._special import entropy, kl_divergence, log_loss
from statkern.distributions import _classes
from statkern.distributions.arguments import NOT_NEGATIVE, read_data, read_probabilities, refuse, within
from statkern.distributions.blocks import Formula, Numbers, by_rows, flat_numbers
from statkern.distributions.distribution import Distribution, plain
from statkern.distributions.labels import labels_of

REACHES = 1 - 2.0**-44  # a cdf of q times this has reached q, so that the rounding of a sum cannot skip a value
_MOST_CLASSES = 10**8
_FEW_CLASSES = 256


def as_classes(values: Numbers) -> Any:
    """Class numbers as an int or an int64 array."""
    return values.astype(np.int64) if np.ndim(values) else int(values)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Categorical(Distribution):
    """One of the classes 0, 1, ..., K - 1. ``numpy.asarray`` of it gives its probabilities.

    Parameters
    ----------
    probs
        The probabilities, along the last axis. They must add up to within 0.01 of 1.
    normalize
        Whether `probs` holds counts, to be divided by their sum.

    Examples
    --------
    >>> stk.distributions.Categorical([0.5, 0.25, 0.25]).entropy(base=2)
    1.5
    """

    probs: Floats

    def __init__(self, probs: ArrayLike, *, normalize: bool = False) -> None:
        table = read_probabilities(probs, "probs", normalize)
        self.__dict__.update(probs=table, _operands=(0.0,))
        if table.ndim > 1:
            rows = np.arange(len(self._table), dtype=np.float64).reshape(table.shape[:-1])
            self.__dict__.update(shape=rows.shape, _operands=(rows,), _labels=labels_of(probs)[:1])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.probs, dtype, copy=copy)

    def _members(self, index: Any) -> Self:
        return type(self)(self._table[self._operands[0][index].astype(np.intp)])

    @property
    def mean(self) -> Numbers:
        """The mean class number, which has meaning for ordered classes."""
        return plain(self.probs @ np.arange(self.probs.shape[-1]) / self.probs.sum(axis=-1))

    @property
    def variance(self) -> Numbers:
        distances = np.arange(self.probs.shape[-1]) - np.expand_dims(self.mean, -1)
        return plain(np.average(distances**2, axis=-1, weights=self.probs))

    @property
    def sd(self) -> Numbers:
        return self.variance**0.5

    @property
    def mode(self) -> Any:
        """The likeliest class, or the first of several."""
        return as_classes(self.probs.argmax(axis=-1))

    @classmethod
    def fit(
        cls,
        data: ArrayLike,
        prior: ArrayLike | None = None,
        *,
        n_classes: int | None = None,
        sample_weight: ArrayLike | None = None,
        workers: int | None = None,
    ) -> Self:
        """The maximum-likelihood fit, which is each class's share, or the MAP fit with pseudo-counts.

        Parameters
        ----------
        data
            Class numbers from 0.
        prior
            Pseudo-counts to add, one for all classes or one for each. It is the Dirichlet prior with parameters
            ``prior + 1``, so 1 is Laplace smoothing and 0 is flat.
        n_classes
            By default the length of `prior`, or else one more than the largest class in `data`.
        sample_weight
            How many times each row counts.
        workers
            The number of threads.

        Examples
        --------
        >>> stk.distributions.Categorical.fit([0, 0, 0, 0, 1], prior=1, n_classes=3)
        Categorical(probs=[0.625, 0.25, 0.125])
        """
        values, weights = read_data(data, sample_weight)
        if values.ndim != 1:
            raise InputError(
                f"data must be 1-D, with a class number for each row, but has shape {values.shape}", parameter="data"
            )
        pseudo: Numbers = 0.0 if prior is None else within(prior, "prior", NOT_NEGATIVE)
        classes = None if n_classes is None else check_count("n_classes", n_classes, most=_MOST_CLASSES)
        if np.ndim(pseudo):
            classes = classes or len(pseudo)
            if pseudo.shape != (classes,) or not classes:
                raise InputError(
                    f"prior must be one pseudo-count or one for each class, but has shape {pseudo.shape}",
                    parameter="prior",
                )
        counts = _counts(values, weights, classes, workers)
        if counts is None:
            most = (classes or _MOST_CLASSES) - 1
            good = (values >= 0) & (values <= most) & (values == np.rint(values))
            rule = f"classes are whole numbers from 0 to {most:,}; for other values use Discrete.fit"
            refuse("data", values, ~good, rule)
        return cls(counts + pseudo, normalize=True)

    @cached_property
    def _table(self) -> Floats:
        """A row for each distribution. The formulas' one parameter is the number of that row."""
        return self.probs.reshape(-1, self.probs.shape[-1])

    @cached_property
    def _running(self) -> Floats:
        """For each distribution, the cdf just below each class, and then 1."""
        running = np.zeros((len(self._table), self._table.shape[1] + 1))
        np.cumsum(self._table, axis=1, out=running[:, 1:])
        running /= running[:, -1:].copy()
        return running

    @cached_property
    def _logs(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self._table)

    def _log_prob(self, x: Numbers, rows: Numbers, out: Floats | None = None) -> Numbers:
        if self.shape:
            return np.log(self._prob(x, rows, out=out), out=out)
        return _call(_classes.look_up, (self._logs, -math.inf), x, rows, out)

    def _prob(self, *operands: Numbers, out: Floats | None = None) -> Numbers:
        return _call(_classes.look_up, (self._table, 0.0), operands[0], operands[1], out)

    def _cdf(self, x: Numbers, rows: Numbers, out: Floats | None = None) -> Numbers:
        return _call(_classes.look_up, (self._running, 1.0), np.maximum(np.floor(x) + 1.0, 0), rows, out)

    def _quantile(self, q: Numbers, rows: Numbers, out: Floats | None = None) -> Numbers:
        levels = np.maximum(np.where(q == 1, 1, q * REACHES), math.ulp(0.0))
        return np.subtract(_call(_classes.first_reaching, (self._running,), levels, rows, out), 1, out=out)

    def _draw(self, generator: np.random.Generator, count: int, rows: Numbers) -> Numbers:
        return self._quantile(generator.random(count), np.atleast_1d(rows), np.empty(count))

    _takes_integers = True
    _as_outcomes = staticmethod(as_classes)

    def _total_loss(self, data: Array, weights: Floats | None, workers: int | None) -> float:
        # The loss of a label is the binary loss of being right, at the probability given to that label.
        if self.shape:
            chances = self.prob(data, workers=workers).reshape(-1)
        else:
            chances, weights = self.probs, _counts(data.reshape(-1), weights, len(self.probs), workers)
            if weights is None:
                return math.nan
        right = np.ones(len(chances), bool)
        return float(log_loss(right, chances, sample_weight=weights, reduction="sum", workers=workers))

    def _entropy(self) -> Numbers:
        return entropy(self.probs)

    def _kl(self, other: Self) -> Numbers:
        if self.probs.shape[-1] != other.probs.shape[-1]:
            raise InputError(f"the distribution has {self.probs.shape[-1]} classes and other {other.probs.shape[-1]}")
        return kl_divergence(self.probs, other.probs)


def _call(loop: Formula, tables: tuple[Any, ...], x: Numbers, rows: Numbers, out: Floats | None) -> Numbers:
    """Run one of the loops over arrays, or for one number."""
    if out is not None:
        loop(*tables, x, rows, out)
        return out
    cell = np.array([x, rows], np.float64)
    loop(*tables, cell[:1], cell[1:], cell[:1])
    return float(cell[0])


def _counts(labels: Array, weights: Floats | None, classes: int | None, workers: int | None) -> Floats | None:
    """The weight of each class, up to the largest label unless their number is given. None if a label is no class."""
    if classes is None:
        # Most labels are small, and trying that saves the pass that finds the largest.
        if weights is None and labels[:_FEW_CLASSES].max().item() < _FEW_CLASSES:
            few = _counts(labels, None, _FEW_CLASSES, workers)
            if few is not None:
                return few[: np.flatnonzero(few)[-1] + 1]
        largest = labels.max()
        if not 0 <= float(largest) < _MOST_CLASSES:
            return None
        classes = int(largest) + 1

    def count(block: Array, weights: Floats | None) -> Numbers:
        counts = np.zeros((classes, 8 if classes <= _FEW_CLASSES else 1))
        return np.einsum("ij->i", counts) if _classes.count(flat_numbers(block, True), weights, counts) else None

    counts = by_rows(count, labels, weights, workers, least_rows=8 * classes)
    return None if any(part is None for part in counts) else np.sum(counts, axis=0)

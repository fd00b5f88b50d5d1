"""What every distribution offers. A family supplies its formulas, and this checks arguments and applies them."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError, InputTypeError
from statkern._core.inputs import Array, Floats, as_numbers
from statkern._core.options import check_choice, check_count, check_level
from statkern._core.results import ConfidenceInterval, describe, freeze
from statkern._core.seeds import Rng, resolve_seed
from statkern._core.workers import check_workers
from statkern._special.arguments import log_of_base
from statkern.distributions.arguments import (
    PROBABILITY,
    Range,
    common_shape,
    frozen,
    read_data,
    refuse,
    total_weight,
    within,
)
from statkern.distributions.blocks import Formula, Numbers, elementwise
from statkern.distributions.labels import Labels, in_order, labels_of, line_up

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_QUICK_SECONDS = 1.5e-9  # for a value of a log density
_DRAW_SECONDS = 1e-7
_SMALL = 2**16


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Frozen:
    """Compared, hashed and shown by its fields."""

    def _values(self) -> list[Numbers]:
        return [getattr(self, field.name) for field in fields(self)]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        freeze(self._values())

    def __repr__(self) -> str:
        shown = ", ".join(f"{field.name}={describe(getattr(self, field.name))}" for field in fields(self))
        return f"{type(self).__name__}({shown})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(map(np.array_equal, self._values(), other._values(), strict=True))

    def __hash__(self) -> int:
        return hash(tuple((np.asarray(value) + 0.0).tobytes() for value in self._values()))


class Distribution(Frozen, ABC):
    """One frozen distribution, or an array of them with the given `shape`.

    Arguments broadcast against `shape`. Results are floats or float64 arrays, and NaN in gives NaN out.
    """

    shape: tuple[int, ...] = ()
    _labels: Labels = ()  # of pandas parameters, to pair them with pandas data
    _operands: tuple[Numbers, ...]  # what the formulas take after the point
    _seconds: ClassVar[float] = 2e-8  # for a value of the cdf or quantile
    _takes_integers: ClassVar[bool] = False

    def _set(self, ranges: tuple[Range, ...], **parameters: Any) -> None:
        state = self.__dict__
        for (name, value), allowed in zip(parameters.items(), ranges, strict=True):
            if not isinstance(value, (float, int)) or not allowed.low <= value <= allowed.high:
                lined_up, state["_labels"] = line_up(parameters)
                given = zip(lined_up.items(), ranges, strict=True)
                state.update({name: frozen(within(value, name, allowed)) for (name, value), allowed in given})
                state["shape"] = common_shape({name: np.shape(state[name]) for name in parameters})
                break
            state[name] = float(value)
        state["_operands"] = tuple(map(state.__getitem__, parameters))

    def __getitem__(self, index: Any) -> Self:
        """Some of an array of distributions, by position."""
        if not self.shape:
            raise InputTypeError(f"{self!r} is one distribution, not an array of them")
        return self._members(index)

    def _members(self, index: Any) -> Self:
        return type(self)(*(np.broadcast_to(value, self.shape)[index] for value in self._operands))

    def log_prob(self, x: ArrayLike, *, workers: int | None = None) -> Numbers:
        """The log of `prob`, which stays finite far into the tails. It is ``-inf`` outside the support.

        Examples
        --------
        >>> stk.distributions.Gaussian(0, 1).log_prob([0, 100]).round(3)
        array([-9.190000e-01, -5.000919e+03])
        """
        if not self.shape and workers is None:  # small jobs skip the broadcasting and the tasks
            if isinstance(x, (float, int)):
                return self._log_prob(x, *self._operands)
            if type(x) is np.ndarray and x.ndim == 1 and 0 < len(x) < _SMALL and x.dtype == float and x.flags.carray:
                return self._log_prob(x, *self._operand_arrays, out=np.empty(len(x)))
        return self._apply("_log_prob", x, "x", _QUICK_SECONDS, workers)

    def prob(self, x: ArrayLike, *, workers: int | None = None) -> Numbers:
        """The probability of x, or the density at x for a continuous family.

        Examples
        --------
        >>> stk.distributions.Bernoulli(0.75).prob([1, 0, 2])
        array([0.75, 0.25, 0.  ])
        """
        return self._apply("_prob", x, "x", 2 * _QUICK_SECONDS, workers)

    def cdf(self, x: ArrayLike, *, workers: int | None = None) -> Numbers:
        """P(X <= x).

        Examples
        --------
        >>> round(stk.distributions.Gaussian(0, 1).cdf(1.96), 3)
        0.975
        """
        return self._apply("_cdf", x, "x", self._seconds, workers)

    def quantile(self, q: ArrayLike, *, workers: int | None = None) -> Numbers:
        """The smallest possible value whose `cdf` reaches q.

        Examples
        --------
        >>> stk.distributions.Discrete(range(1, 7)).quantile([0, 0.5, 1])
        array([1., 3., 6.])
        """
        if not (isinstance(q, float) and 0 <= q <= 1):
            levels = as_numbers(q, "q")
            if (bad := (levels < 0) | (levels > 1)).any():
                refuse("q", levels, bad, f"it {PROBABILITY.rule}")
        return self._apply("_quantile", q, "q", self._seconds, workers)

    def interval(self, confidence_level: float = 0.95) -> ConfidenceInterval[Numbers]:
        """The central interval that holds this much probability, with equal tails.

        Examples
        --------
        >>> stk.distributions.Beta(9, 5).interval(0.9)
        ConfidenceInterval(low=0.427381, high=0.834341)
        """
        tail = (1 - check_level("confidence_level", confidence_level)) / 2
        return ConfidenceInterval(self.quantile(tail), self.quantile(1 - tail))

    def nll(
        self,
        data: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        reduction: Literal["sum", "mean"] = "sum",
        workers: int | None = None,
    ) -> float:
        """The negative log-likelihood of independent observations, in nats. An impossible one makes it infinite.

        Parameters
        ----------
        data
            Observations. The parameters broadcast to its shape, so each may have its own, as predictions do.
        sample_weight
            How many times each row counts.
        reduction
            ``"mean"`` divides by the number of observations, or by their weight, which gives the usual loss.
        workers
            The number of threads.

        Examples
        --------
        >>> round(stk.distributions.Bernoulli(0.7).nll([1, 1, 0]), 4)
        1.9173
        """
        check_choice("reduction", reduction, ("sum", "mean"))
        check_workers(workers)
        model = self._ordered_like(data, "data")
        values, weights = read_data(data, sample_weight)
        if self.shape and common_shape({"data": values.shape, "the distribution": self.shape}) != values.shape:
            raise InputError(
                f"data has shape {values.shape} and the distribution {self.shape}, so each observation would count "
                "many times",
                parameter="data",
                remedy="give them one shape, or sum -log_prob(data) along the axis that you mean",
            )
        if weights is not None and values.ndim > 1:
            weights = np.repeat(weights, values.size // len(values))
        total = model._total_loss(values, weights, workers)
        if not math.isfinite(total):
            if (missing := values != values).any():
                refuse("data", values, missing, "a likelihood needs every value; drop that row")
            total = Distribution._total_loss(model, values, weights, workers)
        return total if reduction == "sum" else total / total_weight(values, weights)

    def entropy(self, *, base: float | None = None) -> Numbers:
        """The entropy, differential for a continuous family. In nats, or in bits with ``base=2``.

        Examples
        --------
        >>> stk.distributions.Bernoulli(0.5).entropy(base=2)
        1.0
        """
        return self._spread(self._entropy() / log_of_base(base))

    def kl(self, other: Self, *, base: float | None = None) -> Numbers:
        """KL(self ‖ other): what it costs to model draws from this distribution by another of its family.

        Examples
        --------
        >>> from statkern.distributions import Gaussian
        >>> Gaussian(1, 1).kl(Gaussian(0, 1))
        0.5
        """
        other = self._partner(other)
        with np.errstate(over="ignore", divide="ignore"):
            return plain(self._kl(other) / log_of_base(base))

    def sample(self, size: int | tuple[int, ...] | None = None, rng: Rng = None) -> Any:
        """Random draws. As in NumPy, `size` is the shape of the result, and by default the distribution's own.

        Examples
        --------
        >>> stk.distributions.Beta([1, 2], 3).sample((1000, 2), rng=0).shape
        (1000, 2)
        """
        lengths = self.shape if size is None else size if isinstance(size, (tuple, list)) else (size,)
        shape = tuple(check_count("size", length, least=0) for length in lengths)
        trailing = zip(self.shape[::-1], shape[::-1], strict=False)
        if len(shape) < len(self.shape) or any(own not in (1, wanted) for own, wanted in trailing):
            raise InputError(
                f"size is {size}, but must end in the distribution's shape, as {(*shape, *self.shape)} does"
            )
        generator = rng if isinstance(rng, np.random.Generator) else np.random.default_rng(resolve_seed(rng))

        def fill(*parameters: Floats, out: Floats) -> None:
            out[:] = self._draw(generator, len(out), *(p[0] if len(p) == 1 else p for p in parameters))

        return self._as_outcomes(elementwise(fill, self._operands, _DRAW_SECONDS, 1, shape=shape))

    def plot(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """Draw the density or the probabilities, and return the axes. Pass them on to draw another beside it.

        Examples
        --------
        >>> prior = stk.distributions.Beta(2, 2)
        >>> ax = prior.update(7, 3).plot(prior.plot(label="prior"), label="posterior")
        """
        from statkern._reports.plots.distribution import plot_distribution

        return plot_distribution(self, ax, label)

    def _apply(self, formula: str, x: object, name: str, seconds: float, workers: int | None) -> Numbers:
        if isinstance(x, (float, int)):
            return elementwise(getattr(self, formula), (float(x), *self._operands), seconds, workers)
        points, model = as_numbers(x, name), self._ordered_like(x, name)
        if self.shape:
            common_shape({name: points.shape, "the distribution": self.shape})
        operands = (points, *model._operands)
        return elementwise(getattr(model, formula), operands, seconds, workers, takes_integers=self._takes_integers)

    @cached_property
    def _operand_arrays(self) -> list[Floats]:
        return [np.array([operand]) for operand in self._operands]

    def _spread(self, values: Numbers) -> Numbers:
        """One value for each distribution, even if it depends on only some of the parameters."""
        return plain(values if np.shape(values) == self.shape else np.broadcast_to(values, self.shape))

    def _partner(self, other: Self) -> Self:
        """Another of the family, lined up with this one."""
        if type(other) is not type(self):
            raise InputTypeError(f"other must be a {type(self).__name__}, got {type(other).__name__}")
        if self.shape and other.shape:
            common_shape({"the distribution": self.shape, "other": other.shape})
        ordered: Self = in_order(other, "other", other._labels, "parameter", self._labels)
        return ordered

    def _ordered_like(self, values: object, name: str) -> Self:
        """These distributions in the order of an argument's pandas labels."""
        return in_order(self, "parameter", self._labels, name, labels_of(values)) if self._labels else self

    def _fitted_to(self, data: object) -> Self:
        """This new fit, marked with a data frame's columns so that it finds them in another order."""
        self.__dict__["_labels"] = labels_of(data)[1:]
        return self

    def _prob(self, *operands: Numbers, out: Floats | None = None) -> Numbers:
        log = self._log_prob(*operands, out=out)
        return np.exp(log, out=out) if out is not None else math.inf if log > 709.78 else math.exp(log)

    def _total_loss(self, data: Array, weights: Floats | None, workers: int | None) -> float:
        """Σ weight·(-log_prob). A family's own form may return NaN or infinity to hand the job back to this one."""
        terms = elementwise(self._log_prob, (data, *self._operands), _QUICK_SECONDS, workers).reshape(-1)
        with np.errstate(over="ignore", invalid="ignore"):
            if weights is not None:
                terms *= weights
                terms[weights == 0] = 0
            total = 0.0 - float(terms.sum())
        return math.inf if math.isnan(total) else total  # an impossible value outweighs an infinite density

    @staticmethod
    def _as_outcomes(values: Numbers) -> Any:
        return values

    # The formulas, which take the point and then `_operands`.
    _log_prob: Formula
    _cdf: Formula
    _quantile: Formula
    _draw: Formula  # takes a generator and a count in place of the point

    @abstractmethod
    def _entropy(self) -> Numbers: ...

    @abstractmethod
    def _kl(self, other: Self) -> Numbers: ...


def plain(values: Numbers) -> Numbers:
    """An array as it is, and one number as a float."""
    return values if isinstance(values, np.ndarray) and values.ndim else float(values)

"""The joint distribution of two finite variables."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError
from statkern._core.inputs import Floats
from statkern._core.options import check_count, check_number
from statkern._special import entropy, mutual_information
from statkern.distributions.arguments import read_probabilities
from statkern.distributions.categorical import Categorical
from statkern.distributions.distribution import Frozen


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Joint(Frozen):
    """A table of P(X = i, Y = j). Axis 0 is the rows' variable X, and axis 1 the columns' variable Y.

    Parameters
    ----------
    table
        Probabilities that add up to within 0.01 of 1.
    normalize
        Whether `table` holds counts, to be divided by their sum.

    Examples
    --------
    >>> joint = stk.distributions.Joint([[3, 1], [1, 5]], normalize=True)
    >>> joint.marginal(0), joint.conditional(0, 0), joint.is_independent()
    (Categorical(probs=[0.4, 0.6]), Categorical(probs=[0.75, 0.25]), False)
    """

    table: Floats

    def __init__(self, table: ArrayLike, *, normalize: bool = False) -> None:
        probs = read_probabilities(table, "table", normalize, axis=None)
        if probs.ndim != 2:
            raise InputError(f"table must be 2-D, with an axis for each variable, but has shape {probs.shape}")
        self.__dict__["table"] = probs

    def marginal(self, axis: int) -> Categorical:
        """The distribution of the variable on `axis`, with the other summed out."""
        return Categorical(np.minimum(self._along(axis).sum(axis=1), 1))

    def conditional(self, axis: int, index: int) -> Categorical:
        """The distribution of the other variable, given that the one on `axis` takes its value number `index`."""
        table = self._along(axis)
        given = table[check_count("index", index, least=-len(table), most=len(table) - 1)]
        if not given.any():
            raise InputError(f"index {index} on axis {axis} has probability zero, so nothing is conditional on it")
        return Categorical(given, normalize=True)

    def is_independent(self, *, tolerance: float = 1e-6) -> bool:
        """Whether each cell is the product of its marginals, to this relative tolerance.

        This describes the table as given. It is no significance test for counts from a sample.
        """
        if not check_number("tolerance", tolerance) >= 0:
            raise InputError(f"tolerance must not be negative, got {tolerance}")
        product = np.outer(self.table.sum(axis=1), self.table.sum(axis=0)) / self.table.sum()
        return bool(np.allclose(self.table, product, rtol=tolerance, atol=0))

    def mutual_information(self, *, base: float | None = None) -> float:
        """What either variable tells of the other. In nats, or in bits with ``base=2``."""
        return float(mutual_information(self.table, base=base))

    def entropy(self, *, base: float | None = None) -> float:
        """The entropy of the pair. In nats, or in bits with ``base=2``."""
        return float(entropy(self.table, axis=None, base=base))

    def _along(self, axis: int) -> Floats:
        return self.table.T if check_count("axis", axis, least=-2, most=1) % 2 else self.table

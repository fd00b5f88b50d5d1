"""The random variable: a sum of draws with replacement from each of several parts, less its mean."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statkern._core.inputs import Floats, Integers, Mask
from statkern._core.ordering import sort_order

OUTSIDE_WINDOW = 1e-13  # the chance of falling outside `Draws.window`


def starts_of(sizes: Integers) -> Integers:
    """Where each of several runs starts when they are laid end to end."""
    return np.cumsum(sizes) - sizes


@dataclass(frozen=True)
class Points:
    """Weighted values for each part, laid end to end. The weights of a part add up to its number of rows."""

    values: Floats
    weights: Floats
    sizes: Integers


class Draws:
    """`counts[p]` draws from each part p, whose `sizes[p]` rows lie end to end in `values`.

    Each part must be centred up to rounding, since its variance is taken from raw squares.
    """

    def __init__(self, values: Floats, sizes: Integers, counts: Integers) -> None:
        self.values, self.sizes, self.counts = values, sizes, counts
        self.starts = starts_of(sizes)
        self.means = np.add.reduceat(values, self.starts) / sizes
        self.lows = np.minimum.reduceat(values, self.starts)
        self.highs = np.maximum.reduceat(values, self.starts)
        self.total = int(counts.sum())

    def select(self, chosen: Mask) -> Draws:
        """The sum over some of the parts."""
        if chosen.all():
            return self
        return Draws(self.values[np.repeat(chosen, self.sizes)], self.sizes[chosen], self.counts[chosen])

    @cached_property
    def variance(self) -> float:
        squares: Floats | np.float64
        if len(self.sizes) == 1:
            squares = np.einsum("i,i", self.values, self.values)
        else:
            squares = np.add.reduceat(np.square(self.values), self.starts)
        return float(self.counts @ np.maximum(squares / self.sizes - self.means**2, 0))

    @cached_property
    def support(self) -> tuple[float, float]:
        return float(self.counts @ (self.lows - self.means)), float(self.counts @ (self.highs - self.means))

    @cached_property
    def window(self) -> tuple[float, float]:
        """An interval that holds all but `OUTSIDE_WINDOW` of the probability."""
        below = self._reach(float((self.means - self.lows).max()))
        above = self._reach(float((self.highs - self.means).max()))
        return max(-below, self.support[0]), min(above, self.support[1])

    def _reach(self, largest: float) -> float:
        # Bennett: P(S > u·v/b) <= exp(-h(u)·v/b²) with h(u) = (1 + u)·log(1 + u) - u, for terms of at most b.
        # Newton's steps on the convex h stay above the root, so the bound holds wherever they stop.
        if largest <= 0:
            return 0.0
        wanted = math.log(2 / OUTSIDE_WINDOW) * largest**2 / self.variance
        u = math.sqrt(2 * wanted) + wanted
        for _ in range(4):
            u -= ((1 + u) * math.log1p(u) - u - wanted) / math.log1p(u)
        return u * self.variance / largest

    @cached_property
    def ordered(self) -> Floats:
        """The values, sorted within each part."""
        ordered = self.values.copy()
        for start, size in zip(self.starts.tolist(), self.sizes.tolist(), strict=True):
            ordered[start : start + size].sort()
        return ordered

    @cached_property
    def tally(self) -> Points:
        """Each part's distinct values in rising order, and how often they occur."""
        is_new = np.empty(len(self.values), bool)
        np.not_equal(self.ordered[1:], self.ordered[:-1], out=is_new[1:])
        is_new[self.starts] = True
        firsts = np.flatnonzero(is_new)
        repeats = np.diff(firsts, append=len(is_new)).astype(np.float64)
        return Points(self.ordered[firsts], repeats, np.diff(firsts.searchsorted(self.starts), append=len(firsts)))

    @cached_property
    def distances(self) -> Floats:
        """How far each value of the tally lies from the median of its part."""
        medians = self.ordered[self.starts + self.sizes // 2]
        distances: Floats = np.abs(self.tally.values - np.repeat(medians, self.tally.sizes))
        return distances

    @cached_property
    def typical_distance(self) -> float:
        apart = self.distances[self.distances > 0]
        middle = (len(apart) - 1) // 2
        return float(np.partition(apart, middle)[middle])

    @cached_property
    def rounding(self) -> float:
        """The error that a float64 value may carry from before it was centred.

        Its main term follows the typical value, so that one huge value does not tie all the others.
        """
        return 1e-11 * self.typical_distance + 2.0**-50 * float(self.distances.max())

    def summed_error(self, each: float) -> float:
        """What errors of at most `each` in the values add up to, but for a chance of 1e-13 (Hoeffding)."""
        return each * min(2 * self.total, 8 * math.sqrt(self.total))

    def paired_gaps(self, most_rows: int) -> Floats:
        """The non-zero differences within disjoint pairs of rows of one part, from up to about `most_rows` rows.

        Any pairing gives a valid bound. A scrambled one gives a tight bound on sorted and periodic data too.
        """
        scramble = np.random.default_rng(0)
        stride = -(-len(self.values) // most_rows)
        cells = len(self.values) // stride
        rows = scramble.permutation(cells) * stride + scramble.integers(stride, size=cells)
        if len(self.sizes) == 1:
            first, second = rows[: cells - 1 : 2], rows[1::2]
        else:
            parts = self.starts.searchsorted(rows, "right")
            order = sort_order(parts)
            rows, parts = rows[order], parts[order]
            leads = (np.arange(cells) - parts.searchsorted(parts)) % 2 == 0
            at = scramble.permutation(np.flatnonzero(leads[:-1] & (parts[:-1] == parts[1:])))
            first, second = rows[at], rows[at + 1]
        gaps: Floats = np.abs(self.values[first] - self.values[second])
        return gaps[gaps > 0]

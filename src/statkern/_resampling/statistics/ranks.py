"""Statistics of the sorted values: quantiles and trimmed means. The rows are sorted once, not once a resample."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats, Integers
from statkern._core.options import check_number
from statkern._core.ordering import rearranged, sort_order, sort_rows
from statkern._resampling._moments import between
from statkern._resampling.design import Counts, Design, gather
from statkern._resampling.kernels import order_sums
from statkern._resampling.spread import Influence
from statkern._resampling.statistics.base import OfCounts, Sampler
from statkern._resampling.statistics.means import typical_values

_ROWS_WORTH_A_WINDOW = 2**12


@dataclass(frozen=True)
class Quantile:
    """The statistic ``numpy.quantile(x, q)``, for `bootstrap`.

    Examples
    --------
    >>> stk.bootstrap(np.arange(101), statistic=stk.Quantile(0.9), rng=0).estimate
    90.0
    """

    q: float

    def __post_init__(self) -> None:
        if not 0 <= check_number("q", self.q) <= 1:
            hint = f"; for the {self.q:g}th percentile pass {self.q / 100:g}" if 1 < self.q <= 100 else ""
            raise InputError(f"q must be from 0 to 1, got {self.q!r}{hint}", parameter="q")


@dataclass(frozen=True)
class TrimmedMean:
    """The mean without the lowest and the highest ``int(cut * n)`` values, for `bootstrap`.

    Examples
    --------
    >>> stk.bootstrap([1, 2, 3, 4, 1000], statistic=stk.TrimmedMean(0.2), rng=0).estimate
    3.0
    """

    cut: float

    def __post_init__(self) -> None:
        if not 0 <= check_number("cut", self.cut) < 0.5:
            raise InputError(
                f"cut is the share dropped at each end: at least 0 and under 0.5, got {self.cut!r}", parameter="cut"
            )


class _OfRanks(OfCounts):
    """Keeps the rows in the first column's order, so that only the other columns need their counts rearranged."""

    smooth = False

    def __init__(self, columns: Floats) -> None:
        self._columns = columns
        self.ordered = np.array(columns, order="C")
        sort_rows(self.ordered)
        self.seconds_per_row = 4e-10 * len(columns)
        self.step = max(1, min(512, 2**18 // columns.shape[1]))  # each column costs a few NumPy calls

    def bind(self, design: Design) -> Sampler:
        if len(self.ordered) == 1 and design.simple:
            self._columns = self.ordered
        else:
            self.order = sort_order(self._columns[0])
            self._columns = rearranged(self._columns, self.order)
        self._sources = {column: sort_order(self._columns[column]) for column in range(1, len(self.ordered))}
        self.value = self.of_counts(np.ones((1, design.rows), np.uint8))[:, 0]
        return super().bind(design)

    def of_counts(self, counts: Counts) -> Floats:
        sizes = _sizes(counts)
        others = [self._of_unsorted(counts, column, sizes) for column in range(1, len(self.ordered))]
        return np.array([self._of_sorted(counts, 0, sizes), *others])

    def _of_unsorted(self, counts: Counts, column: int, sizes: Integers) -> Floats:
        return self._of_sorted(gather(counts, self._sources[column]), column, sizes)

    @abstractmethod
    def _of_sorted(self, counts: Counts, column: int, sizes: Integers) -> Floats:
        """The statistic of each resample, from its counts of one column's sorted values."""


def _sizes(counts: Counts) -> Integers:
    sizes = np.empty(len(counts), np.int64)
    order_sums.resample_sizes(counts, sizes)
    return sizes


def _at_position(counts: Counts, ordered: Floats, position: Array, sizes: Integers) -> Floats:
    """Each resample's value at a fractional rank."""
    rank = position.astype(np.int64)
    lower, upper = (_sums_between(counts, ordered, k, k) for k in (rank, np.minimum(rank + 1, sizes - 1)))
    return between(lower, upper, position - rank)


def _sums_between(counts: Counts, ordered: Floats, low: Integers, high: Integers) -> Floats:
    sums = np.empty(len(counts))
    order_sums.sums_between_ranks(counts, ordered, low, high, sums)
    return sums


class SampleQuantile(_OfRanks):
    """A quantile of each column, interpolated between the two nearest order statistics."""

    def __init__(self, columns: Floats, q: float) -> None:
        super().__init__(columns)
        self.q = q

    def bind(self, design: Design) -> Sampler:
        sampler = super().bind(design)
        if len(self.ordered) > 1 or not design.simple:
            return sampler
        return sampler._replace(
            draw=self._draw_directly, influence=lambda: self._two_sides(design), seconds=4e-8, most=2**16
        )

    def _of_sorted(self, counts: Counts, column: int, sizes: Integers) -> Floats:
        return _at_position(counts, self.ordered[column], self.q * (sizes - 1), sizes)

    def _of_unsorted(self, counts: Counts, column: int, sizes: Integers) -> Floats:
        """Rearrange only the rows near the quantile, and just count those below. Large clusters may overshoot them."""
        if column in self._below:
            near = gather(counts, self._sources[column][self._near])
            position = self.q * (sizes - 1) - _sizes(counts & self._below[column])
            held = _sizes(near)
            if ((position >= 0) & (position <= held - 1)).all():
                return _at_position(near, self.ordered[column, self._near], position, held)
        return super()._of_unsorted(counts, column, sizes)

    @cached_property
    def _near(self) -> slice:
        """The sorted rows within 16 standard errors or more of the quantile."""
        n = self.ordered.shape[1]
        return slice(max(0, int(self.q * n - 8 * n**0.5)), int(self.q * n + 8 * n**0.5))

    @cached_property
    def _below(self) -> dict[int, Counts]:
        """For each long column, a mask of the rows below those."""
        n = self.ordered.shape[1]
        masks = {column: np.zeros(n, np.uint8) for column in self._sources if n >= _ROWS_WORTH_A_WINDOW}
        for column, mask in masks.items():
            mask[self._sources[column][: self._near.start]] = 0xFF
        return masks

    def _draw_directly(self, key: int, first: int, resamples: int) -> Floats:
        """The k-th smallest of n uniform draws is Beta(k, n - k + 1), and picks the resample's k-th smallest value."""
        ordered = self.ordered[0]
        n = len(ordered)
        rank = min(int(self.q * (n - 1)), n - 2)
        rng = np.random.default_rng([key, first])
        lower = rng.beta(rank + 1, n - rank, resamples)
        fraction = self.q * (n - 1) - rank
        # The next is the smallest of the uniform draws above it.
        upper = 1 - (1 - lower) * rng.random(resamples) ** (1 / (n - rank - 1)) if fraction else lower
        pair = ordered.take((np.array([lower, upper]) * n).astype(np.int64), mode="clip")
        return between(pair[:1], pair[1:], fraction)

    def row_influence(self) -> Floats:
        value = self.value[:, None]
        below = ((self._columns < value).astype(np.float64) + (self._columns <= value)) / 2
        influence: Floats = (below.mean(axis=1, keepdims=True) - below) * self._spacing
        return influence

    def _two_sides(self, design: Design) -> Influence:
        """`row_influence` of one sorted column, which takes only three values."""
        under, through = (np.searchsorted(self.ordered[0], self.value[0], side) for side in ("left", "right"))
        copies = np.array([under, through - under, design.rows - through])
        influence = ((under + through) / 2 / design.rows - np.array([[1, 0.5, 0]])) * self._spacing
        return Influence.of_units(influence, design, copies)

    @cached_property
    def _spacing(self) -> Floats:
        """The mean step between sorted values near the quantile."""
        n = self.ordered.shape[1]
        low, high = max(0, int(self.q * (n - 1) - n**0.5)), min(n - 1, int(self.q * (n - 1) + n**0.5) + 1)
        spacing: Floats = (self.ordered[:, high] - self.ordered[:, low])[:, None] / (high - low)
        return spacing


class SampleTrimmedMean(_OfRanks):
    """The trimmed mean of each column."""

    smooth = True

    def __init__(self, columns: Floats, cut: float) -> None:
        self.origin = typical_values(columns)[0]
        super().__init__(columns - self.origin[:, None])
        self.cut = cut

    def _of_sorted(self, counts: Counts, column: int, sizes: Integers) -> Floats:
        dropped = (self.cut * sizes).astype(np.int64)
        return _sums_between(counts, self.ordered[column], dropped, sizes - dropped - 1) / (sizes - 2 * dropped)

    def row_influence(self) -> Floats:
        n = self.ordered.shape[1]
        dropped = int(self.cut * n)
        winsorised = np.clip(self._columns, self.ordered[:, [dropped]], self.ordered[:, [n - dropped - 1]])
        influence: Floats = (winsorised - winsorised.mean(axis=1, keepdims=True)) / (n - 2 * dropped)
        return influence

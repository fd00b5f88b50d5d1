"""Rows in order of falling score. One sort serves the areas, the curves, DeLong's test and every resample."""

import math
from typing import NamedTuple

import numpy as np

from statkern._core.inputs import Array, Floats, Integers, Mask
from statkern._core.magnitudes import in_same_order
from statkern._core.ordering import rearranged
from statkern._core.tasks import checkpoint, run_tasks
from statkern.metrics import _ranking, kernels

# An entry is (row << FLAG_BITS) | flags, as in weights.pxd. LAST marks the final row of a group of tied scores.
POSITIVE, LAST, FLAG_BITS = 1, 2, 2

SECONDS_PER_SCORE = 1e-8

_UNWEIGHTED = np.empty((0, 1))
_KEYS_PER_SORT, _VALUES_PER_ARGSORT = 2**22, 2**19  # a sort cannot be interrupted


class Steps(NamedTuple):
    """For each distinct score, falling: its last place in the ranking, and the weights at or above it."""

    ends: Integers
    tp: Floats
    fp: Floats


class Ranking(NamedTuple):
    """Each row's entry, in order of falling score."""

    entries: Array

    @property
    def rows(self) -> Integers:
        """The row at each place."""
        return self.entries.view(np.int64) >> FLAG_BITS

    @property
    def positive(self) -> Mask:
        """Whether the row at each place is positive."""
        return np.asarray((self.entries.astype(np.uint8) & POSITIVE) != 0)

    @property
    def ends(self) -> Integers:
        """The last place of each distinct score."""
        return np.flatnonzero((self.entries.astype(np.uint8) & LAST) != 0)

    def with_rows(self, rows: Integers) -> Ranking:
        """The same ranking, with the weight for each place to be found in another row."""
        return Ranking((rows.view(np.uint64) << FLAG_BITS) | (self.entries & (POSITIVE | LAST)))

    def at_corners(self, precision: bool) -> Ranking:
        """The same area under any weights, from fewer points: neighbours on a straight stretch of curve are tied."""
        entries = self.entries.copy()
        _ranking.tie_straight_runs(entries, precision)
        return Ranking(entries)

    def areas(self, weights: Array | None, *, precision: bool) -> Floats:
        """The area under the ROC or precision-recall curve, and the weight of positives, as [2, lanes].

        `weights` is None, float64[n], or uint8[n, lanes] of counts.
        """
        by_lane = _UNWEIGHTED if weights is None else weights.reshape(len(weights), -1)
        out = np.empty((2, by_lane.shape[1]))
        kernels.areas.fill_areas(self.entries, by_lane, precision, out)
        np.minimum(out[0], 1, out=out[0])  # rounding in the weights can add an ulp
        return out

    def steps(self, weights: Floats | None) -> Steps:
        """The points of the curves."""
        ends, positive = self.ends, self.positive
        if weights is None:
            tp = np.cumsum(positive)[ends].astype(np.float64)
            return Steps(ends, tp, (ends + 1) - tp)
        ranked = weights[self.rows]
        return Steps(ends, np.cumsum(ranked * positive)[ends], np.cumsum(ranked * ~positive)[ends])

    def placements(self, positives: int) -> Floats:
        """For each row, how many rows of the other class it is rightly ranked against. A tie counts half."""
        out = np.zeros(len(self.entries))
        _ranking.add_credits(self.entries, positives, False, np.ones(2), np.zeros(2), out)
        return out

    def add_influence(self, out: Floats, precision: bool, share: float, positive_extra: float = 0.0) -> None:
        """Add `share` of the area's derivative by each row's weight, and `positive_extra` for each positive.

        A class's size less one is the divisor, as in the jackknife.
        """
        area, positives = self.areas(None, precision=precision)[:, 0]
        negatives = len(self.entries) - positives
        per_row = share / np.maximum([negatives - 1, positives - 1], 1)
        if precision:
            scale, offset = np.array([share / positives, per_row[1]]), np.array([0, -area * per_row[1]])
        else:
            scale, offset = per_row / [positives, negatives], -area * per_row
        offset[1] += positive_extra
        _ranking.add_credits(self.entries, int(positives), precision, scale, offset, out)


def rank_rows(positive: Mask, scores: Array, *, workers: int | None = None) -> Ranking:
    """Order the rows by falling score, comparing the scores exactly. None may be NaN."""
    n = len(scores)
    scores = _as_exact_floats(scores)
    entry_bits = (n - 1).bit_length() + FLAG_BITS
    entries = np.empty(n, np.uint64)
    exact = _ranking.pack_keys(scores, np.ascontiguousarray(positive).view(np.uint8), entry_bits, entries)
    _sort(entries, workers)
    checkpoint()
    places = np.empty(0 if exact else n, np.int64)
    places = places[: _ranking.unpack_keys(entries, scores, entry_bits, exact, places)]
    if len(places):
        entries[places] = _settle(entries[places], scores, workers)
    checkpoint()
    return Ranking(entries)


def _settle(entries: Array, scores: Array, workers: int | None) -> Array:
    """Order runs of scores that share their leading bits. The runs are already in order among themselves."""
    checkpoint()
    ends, start = Ranking(entries).ends + 1, 0
    while start < len(entries):
        first, last = np.searchsorted(ends, [start, start + _VALUES_PER_ARGSORT], side="right")
        part = entries[start : ends[max(first, last - 1)]]
        values = scores[Ranking(part).rows]
        if len(part) <= _VALUES_PER_ARGSORT:
            order = np.argsort(-values)
        else:  # one long run, as of saturated probabilities, is ranked afresh by the bits that are left
            bits = np.abs(values, dtype=np.float64).view(np.int64)
            order = rank_rows(
                Ranking(part).positive, (bits - bits[0]) * (-1 if values[0] < 0 else 1), workers=workers
            ).rows
        values = rearranged(values, order)
        checkpoint()
        part[:] = rearranged(part, order) & ~np.uint64(LAST) | np.append(values[1:] != values[:-1], True) * np.uint64(
            LAST
        )
        start += len(part)
        checkpoint()
    return entries


def _as_exact_floats(scores: Array) -> Array:
    """Floats in the same order as the scores, with the same ties."""
    return np.ascontiguousarray(in_same_order(scores), np.float32 if scores.dtype.char in "ef" else np.float64)


def _sort(keys: Array, workers: int | None) -> None:
    """Sort in place, in pieces short enough for Ctrl-C to be seen between them."""
    checkpoint()
    if len(keys) <= _KEYS_PER_SORT:
        keys.sort()
        return
    middle = len(keys) // 2
    keys.partition(middle)
    halves = keys[:middle], keys[middle:]
    each = workers if workers is None or workers == -1 else math.ceil(workers / 2)
    run_tasks(lambda half: _sort(halves[half], each), 2, seconds=len(keys) * SECONDS_PER_SCORE, workers=workers)

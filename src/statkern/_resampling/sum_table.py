"""Columns laid out for resampling their sums: values that many rows share are merged, and the rest lie in blocks."""

from dataclasses import dataclass

import numpy as np

from statkern._core.inputs import Floats, Integers
from statkern._resampling import _rows
from statkern._resampling.kernels import draws

# One binomial draw costs as much as drawing about this many rows.
_WORTH_SHARING = 512
_SAMPLE_STEP = 128


@dataclass(frozen=True, eq=False)
class SumTable:
    """The units of a design, ready for `sums`. Build it with `pack` or `pack_coded`."""

    padded: Floats  # columns × (loose rows and padding)
    loose: Integers  # the loose rows in each stratum
    shared: Floats  # shared values × columns
    copies: Integers
    copies_stratum: Integers
    plan: Integers

    @property
    def values(self) -> Floats:
        """The loose rows, as columns × rows."""
        return self.padded[:, : self.loose.sum()]

    @property
    def totals(self) -> Floats:
        """Each column's sum in the sample itself."""
        totals: Floats = self.values.sum(axis=1) + (self.shared.T * self.copies).sum(axis=1)
        return totals

    @property
    def seconds(self) -> float:
        """A rough cost of one resample."""
        columns, rows = self.padded.shape
        binomials = len(self.plan) - len(self.loose)
        few_rows = min(rows, 200 * len(self.loose))  # these are drawn one at a time
        return float(rows * (6e-11 + 2e-11 * columns) + few_rows * 8e-10 + binomials * 6e-8 + columns * 2e-9)

    def sums(self, key: int, first: int, resamples: int, sizes: Integers | None = None) -> Floats:
        """Columns × resamples. `sizes` sets how many units each resample draws, if not as many as there are."""
        sums = np.empty((resamples, len(self.padded)))
        draws.draw_sums(
            self.plan, self.padded, self.shared, key, first, np.full(resamples, -1) if sizes is None else sizes, sums
        )
        return sums.T


def pack(columns: Floats, strata: Integers) -> SumTable:
    """Lay out finite columns × units, of which each stratum has a run."""
    padded = _room_for(*columns.shape)
    nothing = np.empty(0, np.int64)
    if columns.shape[1] < 2 * _WORTH_SHARING:
        padded[:, : columns.shape[1]] = columns
        return _table(padded, strata, np.empty((0, len(columns))), nothing, nothing)
    ends = np.cumsum(strata)
    loose = strata.copy()
    examples, copies, copies_stratum = [nothing], [nothing], [nothing]
    read = written = 0
    for stratum in np.flatnonzero(strata >= 2 * _WORTH_SHARING):
        start = int(ends[stratum] - strata[stratum])
        rows = columns[:, start : ends[stratum]]
        frequent = _frequent_rows(rows)
        if len(frequent):
            padded[:, written : written + start - read] = columns[:, read:start]
            found = np.zeros(len(frequent), np.int64)
            written = _rows.separate_repeats(rows, frequent, found, padded, written + start - read)
            read = int(ends[stratum])
            loose[stratum] -= found.sum()
            examples.append(start + frequent[found > 0])
            copies.append(found[found > 0])
            copies_stratum.append(np.full(len(copies[-1]), stratum))
    padded[:, written : loose.sum()] = columns[:, read:]
    shared = columns[:, np.concatenate(examples)].T
    return _table(padded, loose, shared, np.concatenate(copies), np.concatenate(copies_stratum))


def pack_coded(columns: Floats, codes: Integers) -> SumTable:
    """Lay out the single stratum ``columns[:, codes]`` without building it."""
    copies = np.bincount(codes, minlength=columns.shape[1])
    frequent = copies >= _WORTH_SHARING // 8
    rare = np.repeat(columns[:, ~frequent], copies[~frequent], axis=1)
    padded = _room_for(*rare.shape)
    padded[:, : rare.shape[1]] = rare
    stratum = np.zeros(np.count_nonzero(frequent), np.int64)
    return _table(padded, np.array([rare.shape[1]]), columns[:, frequent].T, copies[frequent], stratum)


def _table(padded: Floats, loose: Integers, shared: Floats, copies: Integers, copies_stratum: Integers) -> SumTable:
    if (used := int(loose.sum())) < padded.shape[1] // 2 - 8:
        padded, wider = _room_for(len(padded), used), padded
        padded[:, :used] = wider[:, :used]
    plan = draws.block_plan(loose, copies, copies_stratum)
    return SumTable(padded, loose, np.ascontiguousarray(shared), copies, copies_stratum, plan)


def _room_for(columns: int, rows: int) -> Floats:
    """Zeros, with each column starting on a cache line and followed by a vector of padding."""
    step = (rows + 15) // 8 * 8
    memory = np.zeros(columns * step + 8)
    start = -memory.ctypes.data % 64 // 8
    return memory[start : start + columns * step].reshape(columns, step)


def _frequent_rows(rows: Floats) -> Integers:
    """One example of each row that a fixed, evenly spread sample suggests is worth sharing, commonest first."""
    n = rows.shape[1]
    size = min(n // _SAMPLE_STEP, 2**18)
    # Golden-ratio steps fall in with no period of the data.
    sample: Integers = (np.arange(size) * 0.6180339887498949 % 1 * n).astype(np.int64)
    digests = np.empty(size, np.uint64)
    _rows.digest_rows(rows, sample, digests)
    _, first, seen = np.unique(digests, return_index=True, return_counts=True)
    commonest = np.argsort(-seen, kind="stable")[: np.count_nonzero(seen >= _WORTH_SHARING // _SAMPLE_STEP)]
    return sample.take(first[commonest])

"""The count, mean and spread of paired differences, which is all that a t-test needs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from statkern._core.inputs import Floats, Integers
from statkern._significance.pairs import Pairs, kernels


class Summary(NamedTuple):
    """One entry for each column. Every difference could equal any value from `floor` to `ceiling`, if there is one."""

    n: Integers
    mean: Floats
    sd: Floats
    floor: Floats
    ceiling: Floats

    def only_column(self) -> Summary:
        """The same in NumPy scalars, which are several times quicker than arrays of one entry."""
        return Summary(self.n[0], self.mean[0], self.sd[0], self.floor[0], self.ceiling[0])

    def signal_and_noise(self) -> tuple[Floats, Floats]:
        """The mean and standard deviation, each as 0 where it is only rounding."""
        constant = self.floor <= self.ceiling
        if not holds_any(constant):
            return self.mean, self.sd
        return np.where((self.floor <= 0) & (self.ceiling >= 0), 0.0, self.mean), np.where(constant, 0.0, self.sd)

    def effect_size(self) -> Floats:
        """Cohen's d_z."""
        return standardize(*self.signal_and_noise())


def holds_any(mask: Any) -> bool:
    """`mask.any()`, which would take a tenth of the time of a small test."""
    return bool(np.count_nonzero(mask) if mask.ndim else mask)


def standardize(signal: Floats, noise: Floats) -> Floats:
    """Their ratio: infinite without noise, and 0 without either."""
    if not holds_any(noise == 0):
        return signal / noise
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(signal == 0, 0.0, signal / noise)


def summarize(pairs: Pairs) -> Summary:
    """One pass over the pairs, and a second if some column's differences are all but equal."""
    out, coarsest = np.empty((4, len(pairs.n))), np.empty((3, len(pairs.n)))
    coarsest.fill(kernels.FLOAT32_ROUNDING)
    if kernels.summarize(*pairs.given, coarsest, out):
        kernels.summarize(*pairs.arrays, out)
    return Summary(pairs.n, out[0], out[1], out[2], out[3])


def merge_summaries(parts: Sequence[Summary]) -> Summary:
    """The summary of several batches of pairs taken together. No batch may be empty."""
    counts, means, sds, floors, ceilings = (np.array(field) for field in zip(*parts, strict=True))
    n = counts.sum(axis=0)
    offsets = means - means[0]
    offset = (counts / n * offsets).sum(axis=0)
    norms = np.hypot(sds * np.sqrt(counts - 1), (offsets - offset) * np.sqrt(counts))
    sd = np.hypot.reduce(norms, axis=0) / np.sqrt(np.maximum(n - 1, 1))
    return Summary(n, means[0] + offset, sd, floors.max(axis=0), ceilings.min(axis=0))

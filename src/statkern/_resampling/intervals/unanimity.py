"""The guard for a gap on which every unit agrees, so that the resamples show no spread however few the units are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from statkern._core.inputs import Array, Floats, Mask
from statkern._resampling.intervals.auto import Guard
from statkern._resampling.intervals.base import Summary
from statkern._significance.exact import unanimous_ends, unanimous_tail
from statkern._significance.pairs import read_columns
from statkern._significance.summary import summarize


@dataclass(frozen=True)
class SignTest:
    """`chance` is that of all the units falling on one given side of a true gap of zero."""

    gap: Floats
    chance: float
    name = "sign test"

    def ends(self, below: float, above: float) -> tuple[Floats, Floats]:
        return unanimous_ends(self.gap, self.chance, min(below, above))

    def tails(self) -> tuple[Floats, Floats]:
        return unanimous_tail(self.gap, self.chance), unanimous_tail(-self.gap, self.chance)


@dataclass(frozen=True)
class Unanimity:
    """The guard for a gap or a lift."""

    units: Sequence[int]  # in each arm
    paired: Sequence[Array] | None  # a's and b's scores as columns × rows, if their differences decide the gap

    def __call__(self, summary: Summary) -> list[Guard]:
        equal, zero = self._equal_differences()
        equal = equal | (summary.distribution.sd <= 1e-15 * np.abs(summary.estimate))
        chance = 0.5 ** self.units[0] if len(self.units) == 1 else 1 / special.binom(sum(self.units), self.units[0])
        return [Guard(SignTest(np.where(zero, 0.0, summary.estimate), float(chance)), equal, alone=False)]

    def _equal_differences(self) -> tuple[Mask | bool, Mask | bool]:
        """Which columns' differences are all equal but for rounding, and which are all zero."""
        if self.paired is None:
            return False, False
        for rows in slice(16), slice(None):  # the first few rows rule out most data
            scores = {"a": self.paired[0].T[rows], "b": self.paired[1].T[rows]}
            found = summarize(read_columns(scores, "raise", least=1))
            if not (equal := found.floor <= found.ceiling).any():
                break
        return equal, (found.floor <= 0) & (found.ceiling >= 0)

"""The interval for a quantile that holds for every distribution, tied ones included."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
from scipy import special

from statkern._core.inputs import Floats, Integers


@dataclass(frozen=True)
class OrderStatistics:
    """The number of values below the true quantile is binomial. An end that the sample cannot reach is infinite."""

    ordered: Floats  # columns × sorted values
    q: float
    name = "order statistics"

    def ends(self, below: float, above: float) -> tuple[Floats, Floats]:
        unbounded = np.full(len(self.ordered), np.inf)
        from_low, from_high = self.depth(self.q, below), self.depth(1 - self.q, above)
        return (
            self.ordered[:, from_low - 1] if from_low else -unbounded,
            self.ordered[:, -from_high] if from_high else unbounded,
        )

    def tails(self) -> tuple[Floats, Floats]:
        return self._at_most((self.ordered <= 0).sum(axis=1), self.q), self._at_most(
            (self.ordered >= 0).sum(axis=1), 1 - self.q
        )

    def depth(self, chance: float, area: float) -> int:
        """How many values in from one side an end may lie, if each falls on that side with this chance."""
        return bisect_right(range(self.ordered.shape[1]), area, key=lambda k: float(self._at_most(k, chance)))

    def _at_most(self, count: Integers | int, chance: float) -> Floats:
        n = self.ordered.shape[1]
        cdf: Floats = np.where(count < n, special.betaincc(count + 1.0, np.maximum(n - count, 1.0), chance), 1.0)
        return cdf

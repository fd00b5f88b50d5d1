"""A bootstrap distribution for each output, as the intervals see it."""

from collections.abc import Iterator
from typing import Literal, Protocol

import numpy as np

from statkern._core.inputs import Floats, Integers
from statkern._core.tasks import run_tasks
from statkern._resampling._moments import between, mean_and_sd, quotient

_CHUNK = 2**19  # values handled at once: memory stays bounded and Ctrl-C is seen


class Distribution(Protocol):
    """Arguments and results have one entry for each output."""

    mean: Floats
    sd: Floats
    resolution: float  # the smallest tail probability that it can vouch for

    def quantile(self, levels: Floats) -> Floats: ...

    def levels_at(self, x: Floats, tolerance: Floats) -> tuple[Floats, Floats]:
        """The lowest and the highest level whose quantile is x, within the tolerance."""

    def shares(self, x: Floats, tolerance: Floats) -> tuple[Floats, Floats]:
        """The probability below x, and that at or below it."""


class Resampled:
    """The values of finitely many resamples, as outputs × resamples. Quantiles are NumPy's linear ones."""

    def __init__(self, values: Floats, workers: int | None = None) -> None:
        self._values = values
        self._count = values.shape[1]
        self.resolution = 1 / (self._count + 1)
        self._head = values[:, :_CHUNK].copy()  # sorted: all the values, or a random sample of them
        step = max(1, _CHUNK // self._head.shape[1])
        moments = run_tasks(
            lambda task: self._sort_and_measure(slice(task * step, (task + 1) * step)),
            -(-len(values) // step),
            seconds=values.size * 4e-9,
            workers=workers,
        )
        self.mean, self.sd = np.concatenate(moments, axis=1)

    def _sort_and_measure(self, outputs: slice) -> Floats:
        head = self._head[outputs]
        head.sort(axis=1)
        return mean_and_sd(self._values[outputs], head)

    def _chunks(self, outputs: slice) -> Iterator[Floats]:
        return (self._values[outputs, start : start + _CHUNK] for start in range(0, self._count, _CHUNK))

    def quantile(self, levels: Floats) -> Floats:
        position = levels * (self._count - 1)
        rank = np.minimum(position.astype(np.int64), self._count - 2)
        return between(self._at_rank(rank), self._at_rank(rank + 1), position - rank)

    def levels_at(self, x: Floats, tolerance: Floats) -> tuple[Floats, Floats]:
        low, high = x - tolerance, x + tolerance
        return self._level(low, self._ranks(low, "left")), self._level(high, self._ranks(high, "right"))

    def shares(self, x: Floats, tolerance: Floats) -> tuple[Floats, Floats]:
        return self._ranks(x - tolerance, "left") / self._count, self._ranks(x + tolerance, "right") / self._count

    def _level(self, x: Floats, passed: Integers) -> Floats:
        """Invert `quantile` at x, which lies between the values of rank ``passed - 1`` and `passed`."""
        rank, next_rank = np.maximum(passed - 1, 0), np.minimum(passed, self._count - 1)  # equal beyond either end
        lower = self._at_rank(rank)
        level: Floats = (rank + quotient(x - lower, self._at_rank(next_rank) - lower, 0.0)) / (self._count - 1)
        return level

    def _ranks(self, x: Floats, side: Literal["left", "right"]) -> Integers:
        """How many values lie below x, or at or below it."""
        if self._count <= _CHUNK:
            return np.array([row.searchsorted(at, side) for row, at in zip(self._head, x.tolist(), strict=True)])
        compare = np.less if side == "left" else np.less_equal
        ranks: Integers = np.sum(
            [compare(chunk, x[:, None]).sum(axis=1) for chunk in self._chunks(slice(None))], axis=0
        )
        return ranks

    def _at_rank(self, ranks: Integers) -> Floats:
        if self._count <= _CHUNK:
            return self._head[np.arange(len(ranks)), ranks]
        return np.array([self._select(output, rank) for output, rank in enumerate(ranks.tolist())])

    def _select(self, output: int, rank: int, margin: int = 2048) -> float:
        """One order statistic with no copy of the values: the sorted sample brackets it, and one pass finds it."""
        centre = rank * _CHUNK // self._count
        low = self._head[output, centre - margin] if centre >= margin else -np.inf
        high = self._head[output, centre + margin] if centre + margin < _CHUNK else np.inf
        passed = np.zeros(3, np.int64)
        inside = []
        for chunk in self._chunks(slice(output, output + 1)):
            passed += np.count_nonzero(chunk < low), np.count_nonzero(chunk <= low), np.count_nonzero(chunk <= high)
            inside.append(chunk[(chunk > low) & (chunk < high)])
        if not passed[0] <= rank < passed[2]:
            return self._select(output, rank, 4 * margin)
        candidates = np.sort(np.concatenate([[low], *inside, [high]]))
        return float(candidates[np.clip(rank - passed[1] + 1, 0, len(candidates) - 1)])

"""Statistics that scan the rows once for many resamples at a time, each in its own lane of a vector."""

import threading
from abc import abstractmethod

import numpy as np

from statkern._core.inputs import Floats
from statkern._resampling.design import Counts, Design
from statkern._resampling.spread import Influence
from statkern._resampling.statistics.base import Sampler, Statistic

LANES = 32  # as in metrics/weights.pxd


class OfLanes(Statistic):
    """A statistic of how often each unit is drawn."""

    value: Floats
    seconds: float
    """A rough cost of one resample, beyond drawing it."""

    @abstractmethod
    def of_lanes(self, counts: Counts) -> Floats:
        """From units × LANES to outputs × LANES."""

    @abstractmethod
    def row_influence(self) -> Floats:
        """Outputs × rows: about how much the value falls if each row is left out."""

    def bind(self, design: Design) -> Sampler:
        own = threading.local()  # fresh memory for each task would cost as much as filling it

        def draw(key: int, first: int, resamples: int) -> Floats:
            if not hasattr(own, "counts"):
                own.counts = _on_cache_line(design.units)
            values = []
            for start in range(first, first + resamples, LANES):
                design.fill_interleaved_counts(key, start, own.counts)
                values.append(self.of_lanes(own.counts))
            return np.hstack(values)[:, :resamples]

        return Sampler(
            self.value,
            draw,
            lambda: Influence.of_units(design.totals(self.row_influence()), design),
            self.seconds + design.units * 2e-10 + 1e-6,
            2**12,
            LANES,
        )


def _on_cache_line(units: int) -> Counts:
    """Room for the counts, placed so that no unit's are split between two lines."""
    memory = np.empty(units * LANES + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][: units * LANES].reshape(units, LANES)

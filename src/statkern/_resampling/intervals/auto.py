"""The default interval: BCa where the sample is large, and a hull that keeps its coverage where it is not."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from statkern._core.inputs import Floats, Mask
from statkern._resampling._moments import clip
from statkern._resampling.intervals.base import Interval, Summary
from statkern._resampling.intervals.student import t_interval
from statkern._resampling.intervals.textbook import Bca, Percentile, WidenedBca

# From here t's quantiles are within 0.2% of the normal ones, and no few units carry the variance.
_LARGE_DF = 1000
_LARGE_EFFECTIVE_UNITS = 500
# With fewer resamples than this beyond an end, BCa stops short at the most extreme ones, and t must reach further.
_FEWEST_BEYOND = 10


class Guard(NamedTuple):
    """An interval for a case that resamples cannot see, such as twenty right of twenty."""

    interval: Interval
    where: Mask  # the outputs that it applies to
    alone: bool  # whether it replaces the hull there, or joins it


type Guards = Callable[[Summary], Sequence[Guard]]


def is_large(summary: Summary) -> Mask:
    """Which outputs plain BCa can be trusted with."""
    spread = summary.spread
    return (spread.df >= _LARGE_DF) & (spread.effective_units >= _LARGE_EFFECTIVE_UNITS) & summary.smooth


def _format_hull(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"hull of {', '.join(names[:-1])} and {names[-1]}"


class Auto:
    """For each output, the smallest interval that holds all those that apply to it. `area` is the tail wanted."""

    def __init__(self, summary: Summary, guards: Sequence[Guards], area: float) -> None:
        given = [guard for each in guards for guard in each(summary) if guard.where.any()]
        free = np.ones(len(summary.value), bool)
        for guard in given:
            free &= ~(guard.where & guard.alone)
        large = is_large(summary) & (area >= _FEWEST_BEYOND * summary.distribution.resolution)
        self._parts: list[tuple[Interval, Mask]] = []
        if (free & large).any():
            self._parts.append((Bca(summary), free & large))
        if (free & ~large).any():
            self._parts += [(WidenedBca(summary), free & ~large), (t_interval(summary), free & ~large)]
            if not summary.smooth:  # ties make the resamples lumpy, which misleads the bias correction
                self._parts.append((Percentile(summary), free))
        self._parts += [(guard.interval, guard.where) for guard in given]
        self._summary = summary
        self._min_resampled_tail = min(area, summary.distribution.resolution)

    @property
    def name(self) -> str:
        """What ran. Columns that needed different intervals are listed in turn."""
        return "; ".join(dict.fromkeys(self.column_names))

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        """The name of the interval of each output."""
        names = [part.name for part, _ in self._parts]
        patterns = list(zip(*(where.tolist() for _, where in self._parts), strict=True))
        hull_names = {pattern: _format_hull(list(compress(names, pattern))) for pattern in set(patterns)}
        return tuple(hull_names[pattern] for pattern in patterns)

    def ends(self, below: float, above: float) -> tuple[Floats, Floats]:
        low, high = np.full((2, len(self._summary.value)), [[np.inf], [-np.inf]])
        for part, where in self._parts:
            part_low, part_high = part.ends(below, above)
            np.minimum(low, part_low, out=low, where=where)
            np.maximum(high, part_high, out=high, where=where)
        return clip(low, *self._summary.bounds), clip(high, *self._summary.bounds)

    def tails(self) -> tuple[Floats, Floats]:
        tails = np.zeros((2, len(self._summary.value)))
        for part, where in self._parts:
            part_tails = np.array(part.tails())
            if isinstance(part, Percentile):  # below the resolution, a tail of the bootstrap distribution is noise
                part_tails[part_tails < self._min_resampled_tail] = 0
            np.maximum(tails, part_tails, out=tails, where=where)
        return tails[0], tails[1]

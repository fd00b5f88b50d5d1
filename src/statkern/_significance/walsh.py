"""Order statistics of the Walsh averages (x[i] + x[j]) / 2, i <= j, in a few passes and O(n) memory."""

import math
from collections.abc import Sequence

import numpy as np

from statkern._core.inputs import Floats
from statkern._significance import _walsh

_FEWEST_SAMPLED = 4096


def count_negative(x: Floats) -> int:
    """How many of the averages are below zero. `x` is sorted."""
    return _walsh.count_below(x / 2, 0.0)


def walsh_order_statistics(x: Floats, positions: Sequence[int]) -> list[float]:
    """The averages at the given positions (from 0) in rising order. `x` is sorted.

    Two values of an even sample of the averages bracket a position, and a count confirms that, so each round leaves
    about 4 / sqrt(sample) of the candidates (Floyd and Rivest's selection).
    """
    halves = x / 2
    total = len(x) * (len(x) + 1) // 2
    buffer = np.empty(min(total, max(len(x), _FEWEST_SAMPLED)))
    found: dict[int, float] = {}

    def sample(low: float, high: float, stride: int) -> Floats:
        drawn = buffer[: _walsh.sample_between(halves, low, high, stride, buffer)]
        drawn.sort()
        return drawn

    for position in positions:
        # The candidates are the averages in [low, high), which hold the positions from `start` up to `stop`.
        low, high, start, stop = -math.inf, math.inf, 0, total
        while position not in found:
            if stop - start <= len(buffer):
                rest = sample(low, high, 1)
                found |= {wanted: float(rest[wanted - start]) for wanted in positions if start <= wanted < stop}
            elif high == math.nextafter(low, math.inf):
                found |= {wanted: low for wanted in positions if start <= wanted < stop}
            else:
                drawn = sample(low, high, -(-(stop - start) // max(len(buffer) // 8, _FEWEST_SAMPLED)))
                for pivot in _pivots(drawn, (position - start) / (stop - start), low, high):
                    if low < pivot < high:
                        below = _walsh.count_below(halves, pivot)
                        if below <= position:
                            low, start = pivot, below
                        else:
                            high, stop = pivot, below
    return [found[position] for position in positions]


def _pivots(drawn: Floats, share: float, low: float, high: float) -> list[float]:
    """Two cuts around the wanted share of a sorted sample. If they would remove nothing, two around one value."""
    centre, margin = int(share * len(drawn)), math.isqrt(len(drawn))
    first, last = float(drawn[max(centre - margin, 0)]), float(drawn[min(centre + margin, len(drawn) - 1)])
    if first == low and math.nextafter(last, math.inf) == high:
        first = last = float(drawn[centre])
    return [first, math.nextafter(last, math.inf)]

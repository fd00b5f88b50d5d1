"""Make the interval of a relative difference exclude zero exactly when that of the absolute difference does."""

import numpy as np

from statkern._core.inputs import Floats
from statkern._resampling._moments import clip
from statkern._resampling.intervals.base import Summary


def align_relative_ends(
    ends: tuple[Floats, Floats], relative: Summary, absolute_ends: tuple[Floats, Floats], baseline: Floats
) -> tuple[Floats, Floats]:
    """Replace each of `ends` that is on the other side of zero from the absolute end, by that end over the baseline.

    The two parameters have one sign, so their ends can disagree only near zero. There the ratio's end is the
    difference's over the baseline under the null hypothesis (Fieller 1954), whose size is at most |b| + |a - b|.
    """
    (low, high), (absolute_low, absolute_high) = ends, absolute_ends
    divisor = np.abs(baseline) * (1 + np.abs(relative.estimate))
    scaled_low, scaled_high = (clip(end / divisor, *relative.bounds) for end in absolute_ends)
    low = np.where((low > 0) == (absolute_low > 0), low, scaled_low)
    high = np.where((high < 0) == (absolute_high < 0), high, scaled_high)
    return np.where(low > high, scaled_low, low), np.where(low > high, scaled_high, high)

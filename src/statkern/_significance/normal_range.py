"""The range of k standard normal values: the studentized range with infinite degrees of freedom."""

import math
from functools import lru_cache

import numpy as np

from statkern._core.inputs import Floats
from statkern._significance.exact import SMALLEST
from statkern._significance.roots import solve_rising

_STEP = 0.1  # the integrand is smooth and decays fast, so the trapezoid rule is good to about 1e-13
_OFFSETS = np.arange(-10, 10, _STEP)
_PER_BATCH = 1024


def range_tail(q: Floats, k: int) -> Floats:
    """P(range > q) = k ∫ φ(z) Φ(z)^(k-1) (1 - (1 - Φ(z - q) / Φ(z))^(k-1)) dz, where z is the largest value."""
    import scipy.special as special

    tails = np.empty(len(q))
    for start in range(0, len(q), _PER_BATCH):
        gap = q[start : start + _PER_BATCH, None]
        z = gap / 2 + _OFFSETS
        below = special.ndtr(z)
        with np.errstate(divide="ignore"):
            some_far = -np.expm1((k - 1) * np.log1p(-np.minimum(special.ndtr(z - gap) / below, 1.0)))
        tails[start : start + _PER_BATCH] = (np.exp(-z * z / 2) * below ** (k - 1) * some_far).sum(axis=1)
    return np.where(q == 0, 1.0, np.minimum(tails * (k * _STEP / math.sqrt(2 * math.pi)), 1.0))


@lru_cache(maxsize=256)
def range_quantile(alpha: float, k: int) -> float:
    """The q with P(range > q) = alpha."""
    return solve_rising(lambda q: math.log(alpha) - math.log(max(range_tail(np.array([q]), k)[0], SMALLEST)), 4.0)

"""What the Gaussian and Laplace families share: a loss that is a sum of errors, and the scale's part of their KL."""

import numpy as np

from statkern._core.inputs import Array, Floats
from statkern.distributions.blocks import Numbers
from statkern.metrics.error_sums import sum_errors


def total_error(data: Array, centre: Numbers, power: int, weights: Floats | None, workers: int | None) -> float:
    """The weighted sum of |data - centre|^power over all entries, by the kernel of `mse` and `mae`."""
    centres = centre if type(centre) is float else np.broadcast_to(centre, data.shape).reshape(-1)
    return sum_errors(data.reshape(-1), centres, power, weights, workers=workers)


def is_moderate(scale: Numbers) -> bool:
    """Whether this is one scale, at which squared errors neither overflow nor underflow."""
    return type(scale) is float and 1e-100 < scale < 1e100


def scale_divergence(scale: Numbers, other: Numbers) -> Numbers:
    """r - 1 - log r for r = scale/other, which is never negative."""
    excess = np.subtract(scale, other) / other
    near = np.log1p(np.clip(excess, -0.5, 0.5))
    return excess - np.where(np.abs(excess) < 0.5, near, np.log(scale) - np.log(other))

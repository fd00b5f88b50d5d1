"""The weighted mean and standard deviation of each column, in one pass over memory."""

import math

import numpy as np

from statkern._core.cpu import load_build
from statkern._core.inputs import Array, Floats
from statkern.distributions.arguments import require_finite
from statkern.distributions.blocks import Numbers, by_rows, column_sums, flat_numbers
from statkern.distributions.location_scale import total_error

_summaries = load_build("statkern.distributions._summaries")


def mean_and_sd(data: Array, weights: Floats | None, workers: int | None) -> tuple[float, Numbers, Numbers]:
    """The total weight, and each column's mean and standard deviation, which is exactly 0 for a constant column."""
    count, mean, variance = _pooled(data, weights, workers)
    sd = variance**0.5
    if np.asarray((sd > 1e-100) & (sd > 1e-6 * abs(mean)) & (sd < math.inf)).all():
        return count, mean, sd
    # The squares overflowed, underflowed or are mostly the mean's rounding: measure from one value, in larger units.
    require_finite(data)
    if weights is not None:
        data, weights = data[weights > 0], weights[weights > 0]
    unit = np.ldexp(0.5, np.frexp(np.abs(data, dtype=np.float64).max(axis=0))[1])
    count, mean, variance = _pooled(data / unit - data[0] / unit, weights, workers)
    return count, (mean + data[0] / unit) * unit, np.sqrt(variance) * unit


def _pooled(data: Array, weights: Floats | None, workers: int | None) -> tuple[float, Numbers, Numbers]:
    blocks = by_rows(_block_moments, data, weights, workers)
    if len(blocks) == 1:
        count, mean, squares = blocks[0]
        return count, mean, squares / count
    counts, means, squares = map(np.array, zip(*blocks, strict=True))
    count = float(counts.sum())
    with np.errstate(all="ignore"):
        mean = column_sums(means, counts / count)
        return count, mean, (squares.sum(axis=0) + column_sums((means - mean) ** 2, counts)) / count


def _block_moments(block: Array, weights: Floats | None) -> tuple[float, Numbers, Numbers]:
    if block.ndim == 1 and weights is None:
        mean, squares = _summaries.moments(flat_numbers(block))
        return len(block), mean, squares
    count = len(block) if weights is None else float(weights.sum())
    mean = column_sums(block, weights) / (count or 1)
    if block.ndim == 1:
        return count, mean, total_error(block, float(mean), 2, weights, 1)
    return count, mean, column_sums(np.square(block - mean), weights)

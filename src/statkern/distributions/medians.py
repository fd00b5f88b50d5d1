"""The weighted median of each column. Where a range of values would do, it is their midpoint, as in NumPy."""

import math

import numpy as np

from statkern._core.inputs import Array, Floats
from statkern.distributions.blocks import Numbers, column_sums

_SAMPLE = 8192  # values that guess where the median is
_BRACKET = 0.03  # the share of the weight to keep on each side of that guess


def column_medians(data: Array, weights: Floats | None) -> Numbers:
    """A float for 1-D data. NaN in the data may be passed over."""
    low, high = _middle(data) if weights is None else _weighted_middle(data, weights)
    if data.ndim == 1:
        return float(low) if low == high else float(low) / 2 + float(high) / 2
    with np.errstate(invalid="ignore"):
        return np.where(low == high, low, low / np.float64(2) + high / np.float64(2))


def _middle(data: Array) -> tuple[Numbers, Numbers]:
    # One selection and a maximum beat two selections, and NumPy's selection is vectorised from 16 bits up.
    half = len(data) // 2
    columns = np.array(data.T, np.promote_types(data.dtype, np.int16), order="C")
    columns.partition(half)
    high = columns[..., half].T
    return high if len(data) % 2 else columns[..., :half].max(axis=-1).T, high


def _weighted_middle(data: Array, weights: Floats) -> tuple[Numbers, Numbers]:
    slack = 2.0**-52 * math.sqrt(len(data))  # the rounding of a running sum of the weights
    if len(data) > 4 * _SAMPLE:
        if data.ndim > 1:
            low, high = np.apply_along_axis(_weighted_middle, 0, data, weights)
            return low, high
        # Sort only the values near a sample's median, with all those on either side lumped at infinity.
        sample = slice(None, None, len(data) // _SAMPLE | 1)
        first, last = _around_half(data[sample], weights[sample], _BRACKET)
        below, above = data < first, data > last
        near = np.flatnonzero(~(below | above))
        lumps = [column_sums(below, weights), column_sums(above, weights)]
        low, high = _around_half(np.append(data[near], [-np.inf, np.inf]), np.append(weights[near], lumps), slack)
        if math.isfinite(low) and math.isfinite(high):
            return low, high
    return _around_half(data, weights, slack)


def _around_half(data: Array, weights: Floats, margin: float) -> tuple[Numbers, Numbers]:
    """The values at which the running share of the weight reaches 1/2 - margin, and passes 1/2 + margin."""
    order = np.argsort(data, axis=0)
    running = np.cumsum(weights[order], axis=0)
    low = np.sum(running < running[-1] * (0.5 - margin), axis=0)
    high = np.sum(running[:-1] <= running[-1] * (0.5 + margin), axis=0)
    low, high = np.take_along_axis(data, np.take_along_axis(order, np.stack([low, high]), axis=0), axis=0)
    return low, high

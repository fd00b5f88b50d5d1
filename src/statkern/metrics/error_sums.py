"""Absolute and squared errors, row by row or summed."""

import math

import numpy as np

from statkern._core.inputs import Array, Floats
from statkern._core.magnitudes import exact_difference, need_exact_difference
from statkern._core.tasks import run_tasks
from statkern.metrics import kernels

_ROWS_PER_TASK = 2**18
_SECONDS_PER_ROW = 4e-10


def sum_errors(
    truth: Array, prediction: Array | float, power: int, weights: Floats | None = None, *, workers: int | None = None
) -> float:
    """``Σ weights · |truth - prediction|^power`` in float64, for a power of 1 or 2.

    The arrays are 1-D, of one length and of any real type; the weights are contiguous. Nothing is checked: missing or
    infinite input, or overflow, gives a sum that is not finite.
    """

    def sum_part(index: int) -> float:
        part = slice(index * _ROWS_PER_TASK, (index + 1) * _ROWS_PER_TASK)
        part_weights = None if weights is None else weights[part]
        if isinstance(prediction, np.ndarray):
            values, predicted = _pair(truth[part], prediction[part])
            return kernels.errors.sum_errors(values, predicted, 0.0, part_weights, power)
        return kernels.errors.sum_errors(_in_one_type(truth[part])[0], None, prediction, part_weights, power)

    parts = math.ceil(len(truth) / _ROWS_PER_TASK)
    if parts <= 1:
        return sum_part(0)
    sums = run_tasks(sum_part, parts, seconds=len(truth) * _SECONDS_PER_ROW, workers=workers)
    with np.errstate(over="ignore"):
        return float(np.sum(sums))


def row_errors(truth: Array, prediction: Array, power: int) -> Floats:
    """``|truth - prediction|^power`` for each row."""
    errors = np.empty(len(truth))
    truth, prediction = _pair(truth, prediction)
    kernels.errors.fill_errors(truth, prediction, power, errors)
    return errors


def _pair(truth: Array, prediction: Array) -> list[Array]:
    if need_exact_difference(truth, prediction):
        return [exact_difference(truth, prediction), np.zeros(len(truth))]
    return _in_one_type(truth, prediction)


def _in_one_type(*arrays: Array) -> list[Array]:
    dtype = np.float32 if arrays[0].dtype.char == arrays[-1].dtype.char == "f" else np.float64
    return [np.ascontiguousarray(array, dtype) for array in arrays]

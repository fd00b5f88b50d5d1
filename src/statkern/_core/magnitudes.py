"""Keep the digits of numbers that float64 would lose: huge integers, and values whose squares are out of its range."""

import math
from collections.abc import Mapping

import numpy as np

from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats, first_place

_HARMLESS_SPREAD = 2.0**-23  # of the largest value; rounding then moves a value by a billionth of the spread


def is_past_float64(array: Array) -> bool:
    """Whether these are integers, and some are so large that float64 cannot hold all their neighbours."""
    if array.dtype.kind not in "iu" or array.itemsize < 8:
        return False
    return max(int(array.max(initial=0)), -int(array.min(initial=0))) > 2**53


def need_exact_difference(a: Array, b: Array) -> bool:
    """Whether converting to floats first would round these."""
    return a.dtype.kind in "iu" and b.dtype.kind in "iu" and (is_past_float64(a) or is_past_float64(b))


def exact_difference(a: Array, b: Array) -> Floats:
    """``a - b`` for integers. The high and the low halves subtract exactly, so only the result is rounded."""
    a, b = (x.astype(np.uint64 if x.dtype.kind == "u" else np.int64, copy=False) for x in (a, b))
    high = np.subtract(a >> 32, b >> 32, dtype=np.float64, order="C")
    difference: Floats = high * 2.0**32 + np.subtract(a & 0xFFFFFFFF, b & 0xFFFFFFFF, dtype=np.float64, order="C")
    return difference


def in_same_order(array: Array) -> Array:
    """Numbers with the same order and ties, which float64 holds."""
    return np.unique(array, return_inverse=True)[1].reshape(array.shape) if is_past_float64(array) else array


def refuse_rounding(name: str, array: Array) -> None:
    """Refuse an integer that float64 cannot hold."""
    if is_past_float64(array):
        size = np.abs(array).astype(np.uint64)
        if (rounded := size // np.maximum(size & (~size + np.uint64(1)), 1) > 2**53).any():
            raise InputError(
                f"is {array[rounded][0]}, which float64 would round",
                location=first_place(name, rounded),
                remedy="subtract a common offset from all the values, or convert them to floats if their last digits "
                "do not matter",
            )


def refuse_blurring(arrays: Mapping[str, Array]) -> None:
    """`refuse_rounding`, but only for values so close together that it would show in their spread."""
    if any(map(is_past_float64, arrays.values())):
        ends = [float(end) for array in arrays.values() if array.size for end in (array.min(), array.max())]
        if max(ends) - min(ends) < _HARMLESS_SPREAD * max(map(abs, ends)):
            for name, array in arrays.items():
                refuse_rounding(name, array)


def unit_of(values: Floats) -> float:
    """A power of two near the largest of these finite values. In that unit, squares neither overflow nor vanish."""
    return math.ldexp(0.5, math.frexp(max(values.max(initial=0), -values.min(initial=0)))[1])

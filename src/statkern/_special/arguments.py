"""Checks of the arguments that kernels share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from statkern._core.errors import InputError, InputTypeError
from statkern._core.inputs import Array
from statkern._core.options import check_number

type Axis = int | tuple[int, ...] | None
type Result = Any  # an array, or a NumPy scalar where the result has no axes

FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


def working_type(*arrays: Array) -> np.dtype[Any]:
    """float32 if each of one or two arrays is float32 or float16, else float64."""
    return FLOAT32 if arrays[0].dtype.char in "fe" and arrays[-1].dtype.char in "fe" else FLOAT64


def check_axes(axis: Axis, ndim: int) -> tuple[int, ...]:
    """The axes as non-negative numbers. A scalar counts as one row of one entry."""
    if axis is None or (ndim == 0 and axis in (0, -1)):
        return tuple(range(ndim))
    try:
        return normalize_axis_tuple(axis, ndim, "axis")
    except TypeError:
        raise InputTypeError(
            f"axis must be an integer, a tuple of integers or None, got {axis!r:.60}", parameter="axis"
        ) from None


def check_temperature(temperature: float) -> float:
    """Return a temperature that is positive, and a normal number in both types."""
    value = temperature if type(temperature) is float else check_number("temperature", temperature)
    if not 1e-37 <= value <= 1e37:
        hint = "; for the limit at zero, use numpy.argmax" if 0 <= value < 1 else ""
        raise InputError(
            f"temperature must be positive, from 1e-37 to 1e37, got {temperature!r}{hint}", parameter="temperature"
        )
    return value


def log_of_base(base: float | None) -> float:
    """What to divide nats by."""
    if base is None:
        return 1.0
    if not 1 < check_number("base", base) < math.inf:
        raise InputError(
            f"base must be a finite number above 1, such as 2 for bits, or None for nats; got {base!r}",
            parameter="base",
        )
    return math.log(base)


def check_out(
    out: object, shape: tuple[int, ...], dtype: np.dtype[Any], inputs: Sequence[Array], *, in_place: bool
) -> bool:
    """Refuse an `out` that cannot take the result. Returns whether it is an input itself, which `in_place` allows."""
    if not isinstance(out, np.ndarray) or isinstance(out, np.ma.MaskedArray):
        raise InputTypeError(f"out must be a NumPy array, got {type(out).__name__}", parameter="out")
    if out.dtype != dtype:
        raise InputTypeError(f"out must have the result's type, {dtype}, but it is {out.dtype}", parameter="out")
    if out.shape != shape:
        raise InputError(f"out must have the result's shape, {shape}, but it has {out.shape}", parameter="out")
    if not out.flags.writeable:
        raise InputError("out is read-only", parameter="out", remedy="pass a writable array, or leave it out")
    shared = [array for array in inputs if np.shares_memory(out, array)]
    if shared and not (in_place and all(_same_entries(out, array) for array in shared)):
        way_out = "the input itself or a separate array" if in_place else "a separate array"
        raise InputError(
            "out overlaps the input in part, which would be overwritten before it is read",
            parameter="out",
            remedy=f"pass {way_out}",
        )
    return bool(shared)


def _same_entries(a: Array, b: Array) -> bool:
    a, b = np.asarray(a).squeeze(), b.squeeze()
    return (a.ctypes.data, a.shape, a.strides, a.itemsize) == (b.ctypes.data, b.shape, b.strides, b.itemsize)

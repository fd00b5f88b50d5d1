"""Turn whatever a user passes into a NumPy array of numbers, with NaN for what is missing."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from statkern._core.errors import Element, InputError, InputTypeError

type Array = NDArray[Any]
type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]
type Mask = NDArray[np.bool_]

_KIND_NAMES = {"c": "complex numbers", "U": "text", "S": "text", "T": "text", "M": "dates", "m": "durations"}


def first_place(name: str, bad: Mask) -> Element:
    """Name the first entry at which `bad` is true."""
    return locate_element(name, bad.shape, int(np.argmax(bad)))


def locate_element(name: str, shape: tuple[int, ...], flat_index: int) -> Element:
    """Return the element of the argument `name` at a flat index."""
    return Element(name, tuple(map(int, np.unravel_index(flat_index, shape))))


def is_missing(value: object) -> bool:
    """Whether one Python object is None, NaN, NaT, masked or pandas' NA."""
    if value is None or value is np.ma.masked or value is getattr(sys.modules.get("pandas"), "NA", None):
        return True
    return bool(value != value)


def unwrap_scalar(value: Any) -> Any:
    """Return the value inside a 0-d array, a 0-d tensor or an Arrow scalar. Any other object is returned as it is."""
    if isinstance(value, np.generic):
        return value
    if isinstance(value, np.ndarray):
        return value if value.ndim else None if np.ma.is_masked(value) else value[()]
    if hasattr(type(value), "as_py"):
        return value.as_py()
    if getattr(value, "ndim", None) == 0 or getattr(value, "shape", None) == ():
        if hasattr(value, "item"):  # unlike `numpy.asarray`, it also reads a tensor on a GPU or with a gradient
            return value.item()
        if hasattr(value, "__array__"):
            return np.asarray(value)[()]
    return value


def is_dask(values: object) -> bool:
    """Whether this is a Dask collection. Imports nothing."""
    return type(values).__module__.startswith("dask.")


def as_array(values: object, name: str) -> Array:
    """`numpy.asarray`, with the argument named in its error and masked entries kept missing."""
    if type(values) is np.ndarray:
        return values
    if is_dask(values):
        raise InputTypeError(
            f"{name} is a Dask collection, and only bootstrap and paired_t run on those",
            parameter=name,
            remedy=f"if it fits in memory, pass {name}.compute()",
        )
    try:
        array = _convert_sequence(values) if isinstance(values, (list, tuple)) else _convert_container(values)
    except ValueError as error:
        raise InputError(f"{name} must be rectangular, with rows of one length ({error})", parameter=name) from None
    except (TypeError, RuntimeError) as error:  # a tensor that is on a GPU, holds bfloat16 or tracks gradients
        raise InputTypeError(f"{name} cannot be read as a NumPy array: {error}", parameter=name) from None
    if array.ndim > 1 and isinstance(values, (list, tuple)):
        row_types = set(map(type, values))
        if np.ma.MaskedArray in row_types:
            values = np.ma.array(values)
        elif any(row_type.__module__.startswith("pyarrow") for row_type in row_types):
            return np.array([as_array(row, name) for row in values])
    if isinstance(values, np.ndarray) and np.ma.is_masked(values):
        return np.where(np.ma.getmaskarray(values), np.nan if array.dtype.kind in "biufc" else None, array)  # type: ignore[arg-type]
    return array


def _convert_sequence(values: list[Any] | tuple[Any, ...]) -> Array:
    try:
        return np.asarray(values)
    except TypeError, ValueError, RuntimeError:  # NumPy cannot read every 0-d tensor
        return np.asarray(_unwrap_nested(values))


def _unwrap_nested(values: object) -> object:
    return list(map(_unwrap_nested, values)) if isinstance(values, (list, tuple)) else unwrap_scalar(values)


def _convert_container(values: Any) -> Array:
    """`numpy.asarray`, except for the containers in which it replaces a missing value by a valid one."""
    library, type_name = type(values).__module__.partition(".")[0], type(values).__name__
    if type_name == "Series" and library in ("pandas", "polars"):
        # NumPy first probes for other protocols, which takes these libraries several times as long as converting.
        return np.asarray(values.__array__())
    if library == "narwhals" and hasattr(values, "to_native"):
        return _convert_container(values.to_native())
    if library == "pyarrow":
        if type_name == "Table" and any(map(_is_dictionary_with_nulls, values.columns)):
            return np.column_stack([_convert_container(column) for column in values.columns])
        if type_name == "ChunkedArray" and _is_dictionary_with_nulls(values):
            return np.asarray(values.cast(values.type.value_type))
    elif (
        (pandas := sys.modules.get("pandas"))
        and isinstance(values, pandas.DataFrame)
        and not all(isinstance(dtype, np.dtype) for dtype in values.dtypes.to_numpy())
    ):
        # pandas would cast the NaN of a categorical or sparse column to the columns' common integer type.
        columns = [_convert_container(column) for _, column in values.items()]
        is_numeric = all(column.dtype.kind in "biuf" for column in columns)
        return np.stack(columns).T if is_numeric else np.asarray(values.astype(object))
    return np.asarray(values)


def _is_dictionary_with_nulls(column: Any) -> bool:
    return bool(column.null_count) and hasattr(column.type, "index_type")


def as_numbers(values: object, name: str) -> Array:
    """Booleans, integers or floats in their own type, in native byte order and aligned. No copy unless needed."""
    array = as_array(values, name)
    dtype = array.dtype
    if dtype.kind in "biuf":
        if dtype.itemsize > 8:
            return array.astype(np.float64)
        return array if dtype.isnative and array.flags.aligned else array.astype(dtype.newbyteorder("="))
    if dtype.kind == "O":
        return _from_objects(array, name)
    raise InputTypeError(
        f"{name} must hold real numbers, but it holds {_KIND_NAMES.get(dtype.kind, dtype)}", parameter=name
    )


def as_floats(values: object, name: str) -> Array:
    """The type that kernels work in: float32 for float32 and float16, else float64. The layout is kept."""
    array = as_numbers(values, name)
    return array if array.dtype.char in "fd" else array.astype(np.float32 if array.dtype.char == "e" else np.float64)


def as_float64(values: object, name: str) -> Floats:
    """A C-contiguous float64 array, which may be the caller's own: never write to it."""
    return np.asarray(as_numbers(values, name), np.float64, order="C")


def _from_objects(array: Array, name: str) -> Floats:
    items = array.ravel().tolist()
    kinds = set(map(type, items))
    if not kinds <= {float, int, bool, type(None)}:
        for index, element in enumerate(items):
            item = element if type(element) is float else unwrap_scalar(element)
            numeric = hasattr(item, "__float__") and not isinstance(item, (str, bytes, np.complexfloating, np.ndarray))
            if not numeric and (np.ndim(item) or not is_missing(item)):
                where = locate_element(name, array.shape, index)
                raise InputTypeError(f"{name} must hold real numbers, but {where} is {item!r:.60}", parameter=name)
            items[index] = item if numeric else None
    try:
        return np.array(items, np.float64).reshape(array.shape)
    except OverflowError:
        raise InputError(f"{name} holds an integer too large for float64", parameter=name) from None

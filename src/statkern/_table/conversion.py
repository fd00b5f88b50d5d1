"""Convert one sequence, or one pandas, Polars or Arrow column, to a `Column`. Text is not copied where possible."""

from contextlib import suppress
from decimal import Decimal
from numbers import Integral
from typing import Any

import numpy as np

from statkern._core.errors import InputError
from statkern._core.ids import encode_ids, text_buffers
from statkern._core.inputs import Array, as_array, as_numbers, unwrap_scalar
from statkern._table.columns import Column, NestedColumn, TextColumn, format_label
from statkern._table.text import Strings

_NESTED_TYPES = (list, dict, set, np.ndarray)


def convert_column(values: Any, name: str) -> Column:
    """Convert `values`, which messages call `name`."""
    library = type(values).__module__.partition(".")[0]
    if library == "pyarrow":
        return _convert_arrow(values, name)
    if library == "polars" and hasattr(values, "dtype"):
        return _convert_polars(values, name)
    if library == "pandas" and values.ndim == 1 and not isinstance(values.dtype, np.dtype):
        return _convert_pandas_extension(values.array, name)
    if isinstance(values, list | tuple):
        types = set(map(type, values))
        if types == {list} and set(map(len, values)) == {1} and isinstance(values[0][0], float):  # shape (n, 1)
            return convert_column([row[0] for row in values], name)
        if len(types) != 1 or not issubclass(types.pop(), float | bool | np.number):
            return _convert_objects(values, name)
    array = as_array(values, name)
    array = array[:, 0] if array.shape[1:] == (1,) else array
    if array.ndim > 1:
        return NestedColumn(array)
    if array.dtype.kind == "O":
        return _convert_objects(array.tolist(), name)
    if array.dtype.kind in "biufc":
        return Column(as_numbers(array, name))
    codes, labels = encode_ids(array, name)
    return TextColumn.from_labels(list(map(format_label, labels)), codes)


def _convert_objects(items: Any, name: str) -> Column:
    with suppress(TypeError):
        return TextColumn(Strings.encode(items))
    types = set(map(type, items)) - {type(None)}
    if any(hasattr(kind, "shape") and not issubclass(kind, np.generic) for kind in types):  # 0-d arrays and tensors
        items = list(map(unwrap_scalar, items))
        types = set(map(type, items)) - {type(None)}
    objects = np.fromiter(items, object, len(items))
    if any(issubclass(kind, _NESTED_TYPES) for kind in types):
        if all(issubclass(kind, _NESTED_TYPES) for kind in types):
            return NestedColumn(objects)
        objects = np.array([str(item) if isinstance(item, _NESTED_TYPES) else item for item in items], object)
    elif not any(issubclass(kind, str | bytes | Decimal) for kind in types) and types != {bool}:
        with suppress(InputError):  # dates, UUIDs, tuples and integers beyond float64 are identifiers
            numbers = as_numbers(objects, name)
            if not any(isinstance(item, Integral) for item in objects[np.abs(numbers) >= 2**53]):
                return Column(numbers)
    codes, labels = encode_ids(objects, name)
    return TextColumn.from_labels(list(map(format_label, labels.tolist())), codes)


def _convert_pandas_extension(array: Any, name: str) -> Column:
    if hasattr(array.dtype, "pyarrow_dtype") or getattr(array.dtype, "storage", None) == "pyarrow":
        return _convert_arrow(array.__arrow_array__(), name)
    if array.dtype.kind == "f":
        return Column(array.to_numpy(np.float64, na_value=np.nan))
    if hasattr(array, "categories") and not array.isna().any():
        return convert_column(array.categories, name).take(array.codes.astype(np.int64))
    codes, uniques = array.factorize()  # a missing value has the code -1, which takes the None
    return _convert_objects([*uniques.tolist(), None], name).take(codes.astype(np.int64) % (len(uniques) + 1))


def _convert_polars(series: Any, name: str) -> Column:
    series = series.to_physical() if str(series.dtype).startswith(("Duration", "Time")) else series
    dtype = series.dtype
    if dtype.is_nested() or str(dtype) in ("Object", "Binary"):
        return _convert_objects(series.to_list(), name)
    if dtype.is_float() or (str(dtype) == "Boolean" and not series.null_count()):
        return Column(series.to_numpy())
    if dtype.is_integer() and max(series.max() or 0, -(series.min() or 0)) < 2**53:
        return Column(series.cast(int).to_numpy())
    text = series.cast(str).fill_null("")
    offsets = np.zeros(len(text) + 1, np.int64)
    np.cumsum(text.str.len_bytes().to_numpy(), out=offsets[1:], dtype=np.int64)
    data = text.str.join("").cast(bytes).item()
    return TextColumn(Strings([(offsets, np.frombuffer(data or b" ", np.uint8))]))


def _convert_arrow(column: Any, name: str) -> Column:
    """Read Arrow's buffers directly, because its own converters import pandas if that is installed."""
    import pyarrow as pa

    column = column if hasattr(column, "chunks") else pa.chunked_array([column])
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if pa.types.is_boolean(kind) and not column.null_count:
        return Column(_get_arrow_values(column.cast(pa.uint8())).view(bool))
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        values = _get_arrow_values(column)
        if not column.null_count:
            return Column(values)
        if values.dtype.kind == "f" or max(int(values.max()), -int(values.min())) < 2**53:
            return Column(np.where(_get_arrow_values(column.is_null().cast(pa.uint8())), np.nan, values))
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind):
        return _convert_objects(column.to_pylist(), name)
    text = column if kind == pa.large_string() else column.cast(pa.large_string())
    if text.null_count:
        empty = pa.Array.from_buffers(text.type, 1, [None, pa.py_buffer(bytes(16)), pa.py_buffer(b"")])
        text = text.fill_null(empty[0])
    return TextColumn(Strings([text_buffers(chunk) for chunk in text.chunks if len(chunk)]))


def _get_arrow_values(column: Any) -> Array:
    dtype = np.dtype(column.type.to_pandas_dtype())
    chunks = [chunk for chunk in column.chunks if len(chunk)]
    parts = [np.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * dtype.itemsize) for chunk in chunks]
    return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, dtype), *parts])

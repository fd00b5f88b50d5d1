"""Number ids of any type: clusters, strata, units and class labels."""

import operator
from collections import Counter
from contextlib import suppress
from datetime import date
from decimal import Decimal
from enum import Enum
from inspect import getattr_static
from itertools import chain
from types import NoneType
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from statkern._core import _id_codes
from statkern._core.errors import Element, InputError, InputTypeError
from statkern._core.inputs import Array, Integers, as_array, is_missing, unwrap_scalar

_VALUE_TYPES = (str, bytes, int, float, np.generic, date, Decimal, UUID, Enum, type, NoneType)  # safe as dict keys


class Ids(NamedTuple):
    """``labels[codes]`` is the input. Labels are in order of first appearance, and a missing id has code -1."""

    codes: Integers
    labels: Array


def encode_ids(values: object, name: str) -> Ids:
    """Number one column of ids in O(n). Integers are never rounded through floats."""
    ids = _as_ids(values, name)
    codes = np.empty(len(ids), np.int64)
    try:
        labels = _number_objects(ids, codes, name) if ids.dtype.kind == "O" else ids[_number(ids, codes)]
    except InputTypeError:
        raise
    except TypeError as error:
        raise InputTypeError(
            f"{name} must be one column of ids, such as numbers, text or tuples ({error})", parameter=name
        ) from None
    if labels.dtype.kind == "O":
        missing = np.array([type(label) is not str and is_missing(label) for label in labels.tolist()], bool)
    else:
        missing = labels != labels
    if missing.any():
        codes = np.where(missing, -1, np.cumsum(~missing) - 1)[codes]
        labels = labels[~missing]
    return Ids(codes, labels)


def text_buffers(text: Any) -> tuple[Integers, Array]:
    """The offsets and the bytes of an Arrow array of type ``large_string``. The bytes are never empty."""
    _, offsets, data = text.buffers()
    return np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset), np.frombuffer(data or b" ", np.uint8)


def _as_ids(values: object, name: str) -> Array:
    if isinstance(values, (list, tuple)) and not set(map(type, values)) <= {int, bool}:
        return np.fromiter(values, object, len(values))  # NumPy would turn 1, NaN and "a" all into text
    ids = as_array(values, name)
    if ids.ndim != 1:
        raise InputError(f"{name} must be one column of ids, but its shape is {ids.shape}", parameter=name)
    if ids.dtype.kind == "f" and not isinstance(values, np.ndarray) and (np.abs(ids) >= 2.0**53).any():
        for exact in ("to_list", "to_pylist"):  # a null or a mix of signs has turned 64-bit integers into floats
            if hasattr(values, exact):
                values = getattr(values, exact)()
        return np.array(values, object)
    return ids.astype(object) if ids.dtype.kind == "T" else ids


def _number_objects(ids: Array, codes: Integers, name: str) -> Array:
    """Fill `codes` and return the labels. Only the distinct ids are inspected, unless some need unwrapping."""
    with suppress(TypeError, ValueError, RuntimeError):  # an array is unhashable, and its `==` is not a bool
        labels: Array = ids[_number(ids, codes)]
        if _are_hashed_by_value(labels.tolist()):
            return labels
    normalizer = _IdNormalizer(name)
    ids = np.fromiter(map(normalizer.normalize_id, ids.tolist(), range(len(ids)), strict=True), object, len(ids))
    normalizer.require_shared_instances()
    return np.asarray(ids[_number(ids, codes)])


def _are_hashed_by_value(ids: list[Any], *, nested: bool = False) -> bool:
    """Whether equal ids are known to be equal dict keys. NaN is not, which matters only within a tuple."""
    types = set(map(type, ids))
    containers = {kind for kind in types if issubclass(kind, (tuple, frozenset))}
    if not all(issubclass(kind, _VALUE_TYPES) for kind in types - containers):
        return False
    if nested and not types <= {str, int} and any(each != each for each in ids):
        return False
    if not containers:
        return True
    parts = chain.from_iterable(ids if types == containers else (each for each in ids if type(each) in containers))
    return _are_hashed_by_value(list(parts), nested=True)


class _IdNormalizer:
    """Replaces wrapped scalars by their values, and rejects the objects whose hash would separate equal ids."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._instance_counts = Counter[Any]()  # of the objects that are compared by identity
        self._first_row = 0

    def normalize_id(self, value: Any, row: int) -> Any:
        """Return the id of one row as a dict key, with None for a missing value."""
        value = unwrap_scalar(value)
        if isinstance(value, (tuple, frozenset)):
            parts = [self.normalize_id(part, row) for part in value]
            if all(map(operator.is_, parts, value, strict=True)):
                return value
            return tuple(parts) if isinstance(value, tuple) else frozenset(parts)
        if not isinstance(value, _VALUE_TYPES) and hash(value) in (id(value), object.__hash__(value)):
            if getattr_static(value, "__eq__") is not object.__eq__:
                raise self._make_error(value, row)
            if not self._instance_counts:
                self._first_row = row
            self._instance_counts[value] += 1
        return None if is_missing(value) else value

    def require_shared_instances(self) -> None:
        """Reject objects that are compared by identity if each row has its own."""
        if 1 < len(self._instance_counts) == self._instance_counts.total():
            raise self._make_error(next(iter(self._instance_counts)), self._first_row)

    def _make_error(self, value: object, row: int) -> InputTypeError:
        return InputTypeError(
            f"holds an object of type {type(value).__name__}, which is hashed by identity, so equal ids would differ",
            location=Element(self._name, (row,)),
            remedy="pass a number, a string or a tuple of them for each row",
        )


def _number(ids: Array, codes: Integers) -> Integers:
    if ids.dtype.kind == "O" or len(ids) == 0:
        return _id_codes.number_objects(ids.tolist(), codes)
    if ids.dtype.kind in "biu":
        ids = np.ascontiguousarray(ids, np.int64)
        lowest = int(ids.min())
        if (span := int(ids.max()) - lowest + 1) <= 2 * len(ids):
            return _id_codes.number_small_integers(ids, lowest, span, codes)
    elif ids.dtype.kind == "f":
        ids = np.add(ids, 0.0, dtype=np.float64)  # -0.0 becomes 0.0
    raw = np.ascontiguousarray(ids).view(np.uint8).reshape(len(ids), -1)
    return _id_codes.number_bytes(raw, codes)

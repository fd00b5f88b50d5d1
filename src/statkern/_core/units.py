"""Line up arguments that describe the same units, and deal with the units that are missing."""

import sys
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from statkern._core.errors import InputError, PairingError, format_argument
from statkern._core.inputs import Array, Mask, first_place
from statkern._core.options import NAN_POLICIES, NanPolicy, check_choice

_VALUES_AT_ONCE = 2**20
_UNPAIRED_REMEDIES = {("a", "b"): "; for independent samples, use welch_t, or bootstrap with paired=False"}
_UNLABELLED = frozenset({np.ndarray, list, tuple, float, type(None)})


def align(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Put every pandas argument in the order of the first one's labels. Others, None included, pass through.

    The columns of data frames are matched by `align_columns`.
    """
    if _UNLABELLED.issuperset(map(type, arguments.values())):
        return dict(arguments)
    aligned = align_columns(arguments)
    pandas = sys.modules.get("pandas")
    if pandas is None:
        return aligned
    labelled = [name for name, values in aligned.items() if isinstance(values, (pandas.Series, pandas.DataFrame))]
    for name in labelled[1:]:
        first, values = aligned[labelled[0]], aligned[name]
        if len(first) == len(values) and not first.index.equals(values.index):
            order = _order_of(first.index, values.index)
            if order is None:
                raise PairingError(
                    f"{labelled[0]} and {name} have different or repeated index labels, so they cannot be paired by "
                    "label",
                    remedy=f"to pair them by position, pass {labelled[0]}.to_numpy() and {name}.to_numpy()",
                )
            aligned[name] = values.iloc[order]
    return aligned


def align_columns(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Put the columns of pandas, Polars and Arrow tables in the first one's order, if they have the same names.

    Columns with other names go by position, unless that would part two of one name.
    """
    aligned = dict(arguments)
    first, wanted = "", None
    for name, table in arguments.items():
        if type(table) in _UNLABELLED or (names := _column_names(table)) is None:
            continue
        if wanted is None:
            first, wanted = name, names
        elif len(names) == len(wanted) and names != wanted:
            position = {column: at for at, column in enumerate(names)}
            if len(position) == len(names) and position.keys() == set(wanted):
                order = [position[column] for column in wanted]
                aligned[name] = table.iloc[:, order] if hasattr(table, "iloc") else table.select(wanted)
            elif astray := [one for one, other in zip(wanted, names, strict=True) if one != other and one in position]:
                raise InputError(
                    f"{first} and {name} have different or repeated column names, with {astray[0]!r} in different "
                    "places",
                    parameter=first,
                    remedy=f"give them the same columns, or pass numpy.asarray({name}) to match them by position",
                )
    return aligned


def _column_names(table: Any) -> list[Any] | None:
    field = _field_of_names(table.__class__)
    return None if field is None else list(getattr(table, field))


@lru_cache(64)
def _field_of_names(kind: type) -> str | None:
    field = "column_names" if kind.__module__.startswith("pyarrow") else "columns"
    return field if hasattr(kind, field) and hasattr(kind, "shape") else None


def _order_of(wanted: Any, labels: Any) -> Array | None:
    """Where each wanted label stands among `labels`, or None if they do not match one to one."""
    if not (wanted.is_unique and labels.is_unique and wanted.nlevels == labels.nlevels):
        return None
    order: Array = labels.get_indexer(wanted)
    return None if (order < 0).any() else order


def common_length(arrays: Mapping[str, Array]) -> int:
    """The number of units, which must be the same in every array."""
    first = next(iter(arrays))
    for name, array in arrays.items():
        if array.ndim == 0:
            raise InputError(
                f"{name} must hold one value for each unit, but it is the single value {array}", parameter=name
            )
        if len(array) != len(arrays[first]):
            raise InputError(
                f"{first} has {len(arrays[first]):,} values and {name} has {len(array):,}",
                parameter=first,
                remedy="paired data needs one of each for every unit" + _UNPAIRED_REMEDIES.get((first, name), ""),
            )
    return len(arrays[first])


def find_missing(array: Array, name: str, nan_policy: NanPolicy, *, allow_infinite: bool = False) -> Mask | None:
    """Which entries are missing, or None if none is. Raises for one unless `nan_policy` is "omit", and for infinity."""
    check_choice("nan_policy", nan_policy, NAN_POLICIES)
    if array.dtype.kind != "f" or _is_finite(array):
        return None
    if not allow_infinite and (infinite := np.isinf(array)).any():
        raise InputError(
            "is infinite", location=first_place(name, infinite), remedy="remove that unit or use a bounded score"
        )
    return allow_missing(np.isnan(array), name, nan_policy)


def _is_finite(array: Array) -> bool:
    """In pieces, which keeps the mask in the cache and lets Ctrl-C in."""
    if array.size <= _VALUES_AT_ONCE:
        return bool(np.count_nonzero(np.isfinite(array)) == array.size)
    axis = max(range(array.ndim), key=lambda axis: (array.shape[axis] > 1, abs(array.strides[axis])))
    pieces = np.array_split(array, min(array.shape[axis], array.size // _VALUES_AT_ONCE + 1), axis)
    return all(map(_is_finite, pieces))


def allow_missing(missing: Mask, name: str, nan_policy: NanPolicy) -> Mask | None:
    """Return the mask if it marks anything and the policy permits that."""
    if not missing.any():
        return None
    if nan_policy != "omit":
        raise InputError(
            "is missing (NaN)",
            location=first_place(name, missing),
            remedy=f"pass {format_argument('nan_policy', 'omit')} to drop such units",
        )
    return missing


def complete_units(
    numbers: Mapping[str, Array],
    nan_policy: NanPolicy,
    *,
    codes: Mapping[str, Array] | None = None,
    allow_infinite: bool = False,
) -> tuple[dict[str, Array], int]:
    """Check the lengths, and drop each unit that lacks any value. Returns the arrays by name and the count dropped.

    `codes` holds ids from `encode_ids`, in which -1 is missing.
    """
    check_choice("nan_policy", nan_policy, NAN_POLICIES)
    arrays = {**numbers, **(codes or {})}
    n = common_length(arrays)
    masks = [find_missing(array, name, nan_policy, allow_infinite=allow_infinite) for name, array in numbers.items()]
    masks += [allow_missing(array < 0, name, nan_policy) for name, array in (codes or {}).items()]
    lacking = [mask.reshape(n, -1).any(axis=1) for mask in masks if mask is not None]
    if not lacking:
        return arrays, 0
    keep = ~np.logical_or.reduce(lacking)
    return {name: array[keep] for name, array in arrays.items()}, n - int(np.count_nonzero(keep))


def require_units(n: int, least: int, *, n_dropped: int = 0, noun: str = "values", name: str = "the sample") -> None:
    """Refuse a sample that is too small."""
    if n < least:
        dropped = f" after dropping {n_dropped:,} with missing values" if n_dropped else ""
        state = "is empty" if n == 0 else f"has only {n}"
        raise InputError(f"at least {least} {noun} are needed, but {name} {state}{dropped}")

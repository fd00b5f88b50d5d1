"""Read and check parameters and data."""

import math
import sys
from collections.abc import Mapping
from typing import NamedTuple, NoReturn

import numpy as np

from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats, Mask, as_float64, as_numbers, first_place
from statkern._core.options import SUM_TOLERANCE
from statkern._core.units import align, common_length
from statkern.distributions.blocks import Numbers

_LARGEST = sys.float_info.max


class Range(NamedTuple):
    """The closed interval that an argument must lie in, and how a message says so."""

    low: float
    high: float
    rule: str


FINITE = Range(-_LARGEST, _LARGEST, "must be finite")
POSITIVE = Range(math.ulp(0.0), _LARGEST, "must be positive and finite")
NOT_NEGATIVE = Range(0.0, _LARGEST, "must be finite and not negative")
PROBABILITY = Range(0.0, 1.0, "must lie in [0, 1]")


def refuse(name: str, values: Numbers, bad: Mask, rule: str) -> NoReturn:
    """Name the first entry at which `bad` is true, and the rule that it breaks."""
    bad = np.asarray(bad)
    value = np.asarray(values)[bad][0]
    raise InputError(f"is {value if value == value else 'missing (NaN)'}, but {rule}", location=first_place(name, bad))


def within(values: object, name: str, allowed: Range) -> Numbers:
    """A float, or a float64 array that may be the caller's, all of whose entries lie in the range."""
    if isinstance(values, (float, int)) and allowed.low <= values <= allowed.high:
        return float(values)
    array = as_float64(values, name)
    if array.size and not (array.min() >= allowed.low and array.max() <= allowed.high):
        refuse(name, array, ~((array >= allowed.low) & (array <= allowed.high)), f"it {allowed.rule}")
    return array if array.ndim else float(array)


def frozen(values: Numbers) -> Numbers:
    """A float, or a read-only copy of an array."""
    if np.ndim(values) == 0:
        return float(values)
    array = np.array(values, np.float64, order="C")
    array.flags.writeable = False
    return array


def common_shape(shapes: Mapping[str, tuple[int, ...]]) -> tuple[int, ...]:
    """The shape that the named shapes broadcast to."""
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = " and ".join(f"{name} has shape {shape}" for name, shape in shapes.items())
        raise InputError(f"{listed}, which do not broadcast together") from None


def read_probabilities(values: object, name: str, normalize: bool, axis: int | None = -1) -> Floats:
    """Read-only probabilities that add up to about 1 along `axis`, or counts scaled to do so."""
    hint = "" if normalize else "; for counts, pass normalize=True"
    allowed = NOT_NEGATIVE if normalize else PROBABILITY._replace(rule=PROBABILITY.rule + hint)
    probs = np.asarray(within(values, name, allowed))
    if probs.ndim == 0:
        raise InputError(
            f"{name} needs one probability for each outcome, such as [{probs:g}, {1 - probs:g}]", parameter=name
        )
    if probs.size == 0:
        raise InputError(f"{name} is empty", parameter=name, remedy="it needs one probability for each outcome")
    if normalize and probs.max() > 1e100:
        probs = probs * 2.0**-64  # so that the sum cannot overflow
    sums = np.asarray(probs.sum(axis=axis))
    if (bad := sums == 0 if normalize else np.abs(sums - 1) > SUM_TOLERANCE).any():
        raise InputError(f"sums to {sums[bad][0]:g}, not 1{hint}", location=first_place(name, bad))
    result: Floats = frozen(probs / sums[..., None] if normalize else probs)
    return result


def read_data(data: object, sample_weight: object) -> tuple[Array, Floats | None]:
    """Observations along the first axis, in their own type and not yet searched for NaN, and a weight for each."""
    if sample_weight is not None:
        data, sample_weight = align({"data": data, "sample_weight": sample_weight}).values()
    values = as_numbers(data, "data")
    if values.ndim == 0:
        values = values[None]
    if values.size == 0:
        raise InputError("data is empty", parameter="data", remedy="at least one observation is needed")
    if sample_weight is None:
        return values, None
    weights = np.asarray(within(sample_weight, "sample_weight", NOT_NEGATIVE))
    common_length({"data": values, "sample_weight": weights})
    if weights.ndim != 1:
        raise InputError(
            f"sample_weight must hold one weight for each row of data, but has shape {weights.shape}",
            parameter="sample_weight",
        )
    if (heaviest := weights.max()) == 0:
        raise InputError(
            "sample_weight is zero for every row", parameter="sample_weight", remedy="at least one must count"
        )
    if not 1e-100 <= heaviest <= 1e100:
        raise InputError(
            f"the largest sample_weight must be from 1e-100 to 1e100, got {heaviest:g}", remedy="rescale them"
        )
    return values, weights


def total_weight(data: Array, weights: Floats | None) -> float:
    """The number of observations, or the sum of their weights."""
    return data.size if weights is None else float(weights.sum())


def require_finite(data: Array) -> None:
    """Refuse data to fit that is missing or infinite anywhere."""
    if not (finite := np.isfinite(data)).all():
        refuse("data", data, ~finite, "a fit needs finite values; drop that row")


def refuse_constant(constant: Mask, parameter: str, way_out: str) -> None:
    """Refuse data on which the likelihood grows without bound."""
    if np.asarray(constant).any():
        where = "data" if np.ndim(constant) == 0 else str(first_place("data", constant)).replace("[", "[:, ")
        raise InputError(
            f"is constant, so no {parameter} maximises its likelihood", location=where, remedy=f"{way_out}"
        )

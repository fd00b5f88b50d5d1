"""Check the data arguments of `bootstrap`, and sort them into the arms that are resampled independently."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from statkern._core.errors import InputError, InputTypeError
from statkern._core.ids import encode_ids
from statkern._core.inputs import Array, Floats, as_numbers, first_place
from statkern._core.options import NanPolicy
from statkern._core.units import align, align_columns, complete_units, require_units
from statkern._resampling.design import Design, make_design

_LARGEST = 1e280


class Arguments(NamedTuple):
    """What the user passed for one arm, by the names that messages use."""

    scores: dict[str, Any]
    denominators: dict[str, Any]
    cluster: tuple[str, Any] = ("cluster", None)
    strata: tuple[str, Any] = ("strata", None)


@dataclass(frozen=True)
class Sample:
    """One arm. Each array is columns × rows in the user's own type, and may be the user's memory."""

    scores: list[Array]  # a, and b if it is paired with a
    denominators: list[Array]  # none, or one for each of the scores
    design: Design
    n_dropped: int
    columns: bool  # whether the scores came as a 2-D array
    strata: Array | None


def read_samples(
    a: Any, b: Any, paired: bool, denominator: Any, cluster: Any, strata: Any, nan_policy: NanPolicy
) -> list[Sample]:
    """One sample, unless `b` is an unpaired second arm."""
    samples = [read_sample(arm, nan_policy) for arm in name_arms(a, b, paired, denominator, cluster, strata)]
    if len(samples) == 2:
        check_columns_match(*((sample.columns, len(sample.scores[0])) for sample in samples))
        _check_strata_match(*samples)
    return samples


def name_arms(a: Any, b: Any, paired: bool, denominator: Any, cluster: Any, strata: Any) -> list[Arguments]:
    """Sort the arguments into arms, without reading their values."""
    if b is None and isinstance(a, tuple) and 0 < len(a) <= 2 and all(np.ndim(part) and len(part) > 2 for part in a):
        raise InputTypeError(
            "a is a tuple of samples, as SciPy takes them", parameter="a", remedy="call bootstrap(a) or bootstrap(a, b)"
        )
    if b is None or paired:
        scores = {"a": a} if b is None else {"a": a, "b": b}
        if b is not None and _is_pair(denominator):
            denominators = {"denominator[0]": denominator[0], "denominator[1]": denominator[1]}
        else:
            denominators = {} if denominator is None else {"denominator": denominator}
        return [Arguments(scores, denominators, ("cluster", cluster), ("strata", strata))]
    options = {"denominator": denominator, "cluster": cluster, "strata": strata}
    for name, value in options.items():
        if value is not None and not _is_pair(value):
            raise InputError(
                f"with paired=False each arm needs its own {name}: pass {name}=(for_a, for_b)", parameter="paired"
            )
    arms = []
    a, b = align_columns({"a": a, "b": b}).values()
    for arm, scores in enumerate([{"a": a}, {"b": b}]):
        own = [(f"{name}[{arm}]", None if value is None else value[arm]) for name, value in options.items()]
        arms.append(Arguments(scores, {} if denominator is None else dict(own[:1]), own[1], own[2]))
    return arms


def _is_pair(value: object) -> bool:
    return isinstance(value, (tuple, list)) and len(value) == 2 and all(np.ndim(part) > 0 for part in value)


def read_sample(arguments: Arguments, nan_policy: NanPolicy, *, whole: bool = True) -> Sample:
    """Check one arm. A part of one, which is not `whole`, may be empty or have denominators that are all zero."""
    scores, denominators, cluster, strata = arguments
    given = align({**scores, **denominators, **dict([cluster, strata])})
    numbers = {name: as_numbers(given[name], name) for name in [*scores, *denominators]}
    _check_shapes(numbers, list(scores))
    for name in denominators:
        if (negative := numbers[name] < 0).any():
            raise InputError(
                "is negative",
                location=first_place(name, negative),
                remedy="a denominator counts something, such as views",
            )
    ids = {name: encode_ids(given[name], name) for name, values in (cluster, strata) if values is not None}
    kept, n_dropped = complete_units(numbers, nan_policy, codes={name: each.codes for name, each in ids.items()})
    first = next(iter(scores))
    require_units(len(kept[first]), 2 if whole else 0, n_dropped=n_dropped, name=first)
    labels = ids[strata[0]].labels if strata[0] in ids else None
    if labels is not None and not (sizes := np.bincount(kept[strata[0]], minlength=len(labels))).all():
        raise InputError(
            f"stratum {labels.tolist()[sizes.argmin()]!r} is empty once missing values are dropped", remedy="remove it"
        )
    tables = {name: np.atleast_2d(kept[name].T) for name in numbers}
    for name in numbers:
        _check_size(name, kept[name])
    for name in denominators if whole else ():
        check_some_denominator(name, tables[name])
    divisors = [np.broadcast_to(tables[name], tables[first].shape) for name in denominators]
    return Sample(
        scores=[tables[name] for name in scores],
        denominators=divisors * len(scores) if len(divisors) == 1 else divisors,
        design=make_design(len(kept[first]), kept.get(cluster[0]), kept.get(strata[0])),
        n_dropped=n_dropped,
        columns=kept[first].ndim == 2,
        strata=labels,
    )


def _check_size(name: str, array: Array) -> None:
    if array.dtype == np.float64 and max(array.max(initial=0), -array.min(initial=0)) > _LARGEST:
        where = first_place(name, np.abs(array) > _LARGEST)
        raise InputError(
            f"is over {_LARGEST:g} in size, so sums could overflow", location=where, remedy="scale the values down"
        )


def _check_shapes(numbers: dict[str, Array], scores: list[str]) -> None:
    shape = numbers[scores[0]].shape
    if len(shape) > 2 or shape[1:] == (0,):
        raise InputError(f"{scores[0]} must be one column of scores, or units × columns; its shape is {shape}")
    for name, array in numbers.items():
        if array.shape[1:] != shape[1:] and (name in scores or array.ndim > 1):
            raise InputError(
                f"{scores[0]} has shape {shape} and {name} has shape {array.shape}", remedy="their columns must match"
            )


def check_some_denominator(name: str, table: Array) -> None:
    if not table.any(axis=1).all():
        raise InputError(f"{name} sums to zero, so the ratio is undefined", parameter=name)


def check_columns_match(*shapes: tuple[bool, int]) -> None:
    """Each shape says whether an arm is 2-D, and how many columns it has."""
    if len(set(shapes)) > 1:
        raise InputError("a and b must both be 1-D, or have the same number of columns", parameter="a")


def _check_strata_match(a: Sample, b: Sample) -> None:
    if a.strata is not None and b.strata is not None:
        for name, own, other in ("first", a.strata, b.strata), ("baseline", b.strata, a.strata):
            present = set(own.tolist())
            if absent := [label for label in other.tolist() if label not in present]:
                raise InputError(
                    f"stratum {absent[0]!r} is empty in the {name} arm", remedy="both arms need rows in every stratum"
                )


def stacked(tables: list[Array]) -> Floats:
    """The tables as one float64 table, with no copy if there is only one."""
    return np.asarray(tables[0], np.float64) if len(tables) == 1 else np.concatenate(tables, dtype=np.float64)

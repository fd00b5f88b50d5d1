"""Checks of the options that many functions share."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, Literal, TypeAliasType, get_args

import numpy as np

from statkern._core.errors import InputError, InputTypeError, format_argument

type Alternative = Literal["two-sided", "greater", "less"]
type NanPolicy = Literal["raise", "omit"]


def get_choices(alias: TypeAliasType) -> tuple[Any, ...]:
    """Return the values of a `type` alias of a `Literal`. `get_args` on the alias itself returns none."""
    return get_args(alias.__value__)


ALTERNATIVES: tuple[Alternative, ...] = get_choices(Alternative)
NAN_POLICIES: tuple[NanPolicy, ...] = get_choices(NanPolicy)
MOST_RESAMPLES = 10**8
SUM_TOLERANCE = 0.01001  # of probabilities, so that rounding does not put [0.33, 0.33, 0.33] outside 0.01
BELOW_ONE = 1 - 2.0**-53


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse anything but one of the listed words."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            f"{format_argument(name)} must be one of {', '.join(map(repr, choices))}; got {value!r}", parameter=name
        )


def check_flag(name: str, value: object) -> None:
    """Refuse anything but True or False, since a word such as "no" would count as true."""
    if not isinstance(value, (bool, np.bool_)):
        raise InputTypeError(f"{format_argument(name)} must be True or False, got {value!r}", parameter=name)


def check_number(name: str, value: object) -> float:
    """Return one real number as a float."""
    if isinstance(value, bool) or not isinstance(value, (float, int, Real)):
        raise InputTypeError(f"{format_argument(name)} must be a number, got {value!r}", parameter=name)
    return float(value)


def check_level(name: str, value: object) -> float:
    """Return a confidence level, alpha or power, which lies strictly between 0 and 1."""
    level = check_number(name, value)
    if not 0 < level < 1:
        hint = f"; for {level:g}% pass {level / 100:g}" if 1 < level < 100 else ""
        raise InputError(
            f"{format_argument(name)} must lie strictly between 0 and 1, got {level:g}{hint}", parameter=name
        )
    return level


def check_count(name: str, value: object, *, least: int = 1, most: int | None = None) -> int:
    """Return a whole number within its limits. A float such as ``1e4`` counts as one."""
    number = check_number(name, value)
    if most is not None and number > most:
        raise InputError(f"{format_argument(name)} must be at most {most:,}, got {value!r}", parameter=name)
    if not number.is_integer() or number < least:
        raise InputError(
            f"{format_argument(name)} must be a whole number of at least {least}, got {value!r}", parameter=name
        )
    return int(value) if isinstance(value, Integral) else int(number)


def tail_areas(confidence_level: float, alternative: Alternative) -> tuple[float, float]:
    """Check both options, and return the chance that an interval leaves below it and above it."""
    alpha = min(1 - check_level("confidence_level", confidence_level), BELOW_ONE)
    check_choice("alternative", alternative, ALTERNATIVES)
    if alternative == "two-sided":
        return alpha / 2, alpha / 2
    return (alpha, 0.0) if alternative == "greater" else (0.0, alpha)

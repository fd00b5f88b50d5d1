"""The power of the paired t-test, from the noncentral t distribution, and its two inverses."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError
from statkern._core.inputs import Floats, Mask, as_float64, first_place
from statkern._core.options import ALTERNATIVES, Alternative, check_choice, check_level
from statkern._core.tasks import run_tasks
from statkern._significance.roots import solve_rising

_MOST_PAIRS = 2**53
_VALUES_PER_TASK = 2**10
_SECONDS_PER_VALUE = 2e-6


def power(
    effect: ArrayLike, sd: ArrayLike, n: ArrayLike, *, alpha: float = 0.05, alternative: Alternative = "two-sided"
) -> Any:
    """The chance that the paired t-test detects a true mean difference.

    Parameters
    ----------
    effect, sd : array_like
        The true mean and standard deviation of the differences, in the units of the scores.
    n : array_like
        The number of pairs. The three broadcast.
    alpha : float
        The test's level.
    alternative : {"two-sided", "greater", "less"}
        The test's alternative.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> round(stk.power(0.5, 1.0, 34), 4)
    0.8078
    """
    _check_test(alpha, alternative)
    effect, sd, n = _broadcast(effect=_finite(effect, "effect"), sd=_spread(sd), n=_size(n))
    return _unwrap(_power(effect / sd * np.sqrt(n), n - 1, alpha, alternative))


def required_pairs(
    effect: ArrayLike, sd: ArrayLike, *, power: float = 0.8, alpha: float = 0.05, alternative: Alternative = "two-sided"
) -> Any:
    """The fewest pairs with which the paired t-test has the given power.

    Parameters
    ----------
    effect, sd, alpha, alternative
        As in `power`.
    power : float
        The chance of detecting `effect`.

    Returns
    -------
    int or ndarray

    Examples
    --------
    >>> stk.required_pairs(0.5, 1.0)
    34
    """
    import scipy.special as special

    _check_test(alpha, alternative, power)
    effect = _finite(effect, "effect")
    wanted = {"two-sided": "not be 0", "greater": 'be positive for "greater"', "less": 'be negative for "less"'}
    unseen = effect == 0 if alternative == "two-sided" else effect <= 0 if alternative == "greater" else effect >= 0
    _refuse(unseen, effect, "effect", wanted[alternative])
    effect, sd = _broadcast(effect=effect, sd=_spread(sd))
    size = effect / sd
    shift = special.ndtri(power) - special.ndtri(alpha / 2 if alternative == "two-sided" else alpha)
    _refuse(abs(size) < shift / math.sqrt(_MOST_PAIRS), size, "effect / sd", "be large enough for 2⁵³ pairs to detect")
    # The normal approximation is close, so steps that double from it soon bracket the answer.
    too_few, enough = np.ones(size.shape), np.full(size.shape, np.inf)
    n, step = np.maximum(np.ceil((shift / size) ** 2), 2.0), 1.0
    while (enough - too_few > 1).any():
        reached = _power(size * np.sqrt(n), n - 1, alpha, alternative) >= power
        too_few, enough = np.where(reached, too_few, n), np.where(reached, n, enough)
        n, step = np.where(reached, n - step, n + step), 2 * step
        n = np.where((too_few < n) & (n < enough), n, np.ceil(too_few + (enough - too_few) / 2))
    return _unwrap(enough.astype(np.int64))


def detectable_effect(
    sd: ArrayLike, n: ArrayLike, *, power: float = 0.8, alpha: float = 0.05, alternative: Alternative = "two-sided"
) -> Any:
    """The smallest true mean difference that the paired t-test detects with the given power.

    Parameters
    ----------
    sd, n, alpha, alternative
        As in `power`.
    power : float
        The chance of detecting the effect.

    Returns
    -------
    float or ndarray
        In the units of `sd`, and negative for ``alternative="less"``.

    Examples
    --------
    >>> round(stk.detectable_effect(0.02, 25), 5)
    0.01168
    """
    _check_test(alpha, alternative, power)
    sd = _finite(sd, "sd")
    _refuse(sd < 0, sd, "sd", "not be negative")
    sd, n = _broadcast(sd=sd, n=_size(n))
    shifts = [detectable_shift(df, power, alpha, alternative) for df in (n - 1).ravel().tolist()]
    return _unwrap((-1 if alternative == "less" else 1) * np.reshape(shifts, n.shape) * sd / np.sqrt(n))


@lru_cache(maxsize=4096)
def detectable_shift(df: float, power: float, alpha: float, alternative: Alternative) -> float:
    """The size of the smallest gap, in standard errors, that a t-test with any `df` detects with the given power."""
    side: Alternative = "two-sided" if alternative == "two-sided" else "greater"
    if power <= alpha:
        return 0.0
    return solve_rising(lambda shift: float(_power(np.float64(shift), np.float64(df), alpha, side)) - power, 3.0)


def _power(shift: Any, df: Any, alpha: float, alternative: Alternative) -> Any:
    import scipy.special as special

    if shift.size > _VALUES_PER_TASK:
        count, seconds = -(-shift.size // _VALUES_PER_TASK), shift.size * _SECONDS_PER_VALUE
        shifts, dfs = np.array_split(shift.ravel(), count), np.array_split(df.ravel(), count)
        parts = run_tasks(lambda at: _power(shifts[at], dfs[at], alpha, alternative), count, seconds=seconds)
        return np.concatenate(parts).reshape(shift.shape)
    critical = special.stdtrit(df, alpha / 2 if alternative == "two-sided" else alpha)
    if alternative == "two-sided":
        return np.minimum(_noncentral_cdf(df, shift, critical) + _noncentral_cdf(df, -shift, critical), 1.0)
    return _noncentral_cdf(df, -shift if alternative == "greater" else shift, critical)


def _noncentral_cdf(df: Any, shift: Any, t: Any) -> Any:
    import scipy.special as special

    p = special.nctdtr(df, shift, t)
    p = np.where(np.isnan(p), shift < t, p)  # SciPy gives NaN far out in either tail
    normal = special.ndtr((t * (1 - 0.25 / df) - shift) / np.sqrt(1 + t * t / (2 * df)))  # its error falls as 1 / df²
    return np.where(df > 1e7, normal, p)


def _check_test(alpha: float, alternative: Alternative, power: float | None = None) -> None:
    check_choice("alternative", alternative, ALTERNATIVES)
    check_level("alpha", alpha)
    if power is not None and check_level("power", power) <= alpha:
        raise InputError(
            f"power must be above alpha, which a test reaches with no effect; got {power:g} and {alpha:g}",
            parameter="power",
        )


def _refuse(bad: Mask, values: Floats, name: str, rule: str) -> None:
    if bad.any():
        raise InputError(
            f"{name} must {rule}, but {first_place(name, bad)} is {np.asarray(values)[bad][0]:g}", parameter=name
        )


def _finite(values: ArrayLike, name: str) -> Floats:
    array = as_float64(values, name)
    _refuse(~np.isfinite(array), array, name, "be finite")
    return array


def _spread(values: ArrayLike) -> Floats:
    sd = _finite(values, "sd")
    _refuse(sd <= 0, sd, "sd", "be positive")
    return sd


def _size(values: ArrayLike) -> Floats:
    n = _finite(values, "n")
    _refuse((n < 2) | (n != np.floor(n)), n, "n", "be a whole number of at least 2")
    return n


def _broadcast(**arrays: Floats) -> tuple[Floats, ...]:
    try:
        return np.broadcast_arrays(*arrays.values())
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"these shapes do not broadcast together: {shapes}") from None


def _unwrap(values: Any) -> Any:
    return values.item() if values.ndim == 0 else values

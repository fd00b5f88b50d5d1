"""Read two paired samples into columns, with the rounding that decides their ties (the rule is in ties.pxd)."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from statkern._core.cpu import load_build
from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats, Integers, as_numbers
from statkern._core.magnitudes import exact_difference, need_exact_difference
from statkern._core.options import NAN_POLICIES, NanPolicy
from statkern._core.units import align, common_length, find_missing, require_units

if TYPE_CHECKING:
    from statkern._significance import _pairs

    kernels = _pairs
else:
    kernels = load_build("statkern._significance._pairs")

# A float64 difference given alone has lost the size of its scores; this covers scores 4,000 times as large.
_RELATIVE_SLACK = 1e-12
_FLOAT64, _SHORT = np.dtype(np.float64), 2000


@dataclass
class Pairs:
    """Scores as arrays of (units, columns), in any layout. A pair that holds NaN is skipped."""

    given: tuple[Array, Array]  # a and b, in their own types
    types: tuple[np.dtype[Any], ...]  # what `a` and `b` were given as; one only if `b` is zeros
    n: Integers
    flat: bool  # whether the caller gave one column, as 1-D
    subtracted: bool = False  # whether `a` holds differences that the caller took
    _arrays: tuple[Floats, Floats, Floats] | None = None

    @property
    def arrays(self) -> tuple[Floats, Floats, Floats]:
        """The leading arguments of each kernel, which take a pass to make and so wait for a use.

        They are a and b in float64, and each column's rounding: a's, b's, and a slack relative to the difference.
        """
        if self._arrays is None:
            a, b = self.given[0].astype(np.float64, copy=False), self.given[1].astype(np.float64, copy=False)
            rounding = np.zeros((3, len(self.n)))
            for row, dtype in enumerate(self.types):
                find_rounding(b if row else a, dtype, rounding[row])
            if self.subtracted:
                rounding[2] = (rounding[0] == kernels.FLOAT64_ROUNDING) * _RELATIVE_SLACK
            self._arrays = a, b, rounding
        return self._arrays

    @property
    def n_dropped(self) -> Integers:
        return len(self.given[0]) - self.n

    def shaped(self, values: Array) -> Any:
        """One value for each column, or a Python scalar for 1-D input."""
        return values.item() if self.flat else values

    def nonzero(self, column: int) -> tuple[Floats, Floats]:
        """A column's differences that are not zero, and their slack."""
        values, slack = np.empty(len(self.given[0])), np.empty(len(self.given[0]))
        count = kernels.gather_nonzero(*self.arrays, column, values, slack)
        return values[:count], slack[:count]


def read_pairs(a: ArrayLike, b: ArrayLike | None, nan_policy: NanPolicy, *, least: int = 1) -> Pairs:
    """Check a paired test's samples. Without `b`, `a` holds the differences."""
    if type(a) is np.ndarray and type(b) is np.ndarray and _need_no_checks(a, b, least) and nan_policy in NAN_POLICIES:
        return Pairs((a[:, None], b[:, None]), (a.dtype, b.dtype), np.array([len(a)], np.int64), True)
    pairs = read_columns({"a": a} if b is None else align({"a": a, "b": b}), nan_policy, least=least)
    pairs.subtracted = b is None
    return pairs


def _need_no_checks(a: Array, b: Array, least: int) -> bool:
    """Whether these are two short columns of finite float64, for which the checks would take longer than the test."""
    alike = a.dtype is _FLOAT64 and b.dtype is _FLOAT64 and a.ndim == 1 and a.shape == b.shape
    return alike and least <= len(a) <= _SHORT and a.flags.aligned and b.flags.aligned and math.isfinite(np.vdot(a, b))


def read_columns(samples: dict[str, Any], nan_policy: NanPolicy, *, least: int, noun: str = "pairs") -> Pairs:
    """Check one sample of scores, or two that are aligned, by name."""
    arrays = {name: as_numbers(values, name) for name, values in samples.items()}
    rows = common_length(arrays)
    first = next(iter(arrays))
    shape, scores, missing = arrays[first].shape, [], None
    for name, array in arrays.items():
        if array.ndim != 1 or array.shape != shape:
            _check_shape(name, array.shape, first, shape)
        if (mask := find_missing(array, name, nan_policy)) is not None:
            missing = mask if missing is None else missing | mask
        scores.append(array[:, None] if array.ndim == 1 else array)
    subject, flat = first if len(arrays) == 1 else "the sample", len(shape) == 1
    require_units(rows, least, noun=noun, name=subject)
    n = np.empty(1 if flat else shape[1], np.int64)
    n.fill(rows)
    if missing is not None:
        n -= np.count_nonzero(missing, axis=0)
        subject = subject if flat else f"column {n.argmin()}"
        require_units(int(n.min()), least, n_dropped=rows - int(n.min()), noun=noun, name=subject)
    return Pairs(*_both_sides(*scores), n, flat)


def _check_shape(name: str, shape: tuple[int, ...], first: str, first_shape: tuple[int, ...]) -> None:
    if len(shape) > 2 or 0 in shape[1:]:
        raise InputError(f"{name} must be 1-D, or 2-D with a column for each test; got shape {shape}", parameter=name)
    if shape != first_shape:
        raise InputError(
            f"{first} has shape {first_shape} and {name} has shape {shape}",
            parameter=first,
            remedy="paired samples need one shape (numpy.broadcast_to repeats a baseline across columns)",
        )


def _both_sides(a: Array, b: Array | None = None) -> tuple[tuple[Array, Array], tuple[np.dtype[Any], ...]]:
    types = (a.dtype,) if b is None else (a.dtype, b.dtype)
    if b is not None and need_exact_difference(a, b):
        a, b = exact_difference(a, b), None
    if b is None:
        b = np.ndarray(a.shape, "f" if a.dtype.char == "f" else "d", bytes(8), strides=(0, 0))
    return (a, b), types


def find_rounding(scores: Floats, given_as: np.dtype[Any], rounding: Floats) -> None:
    """Raise `rounding` from zeros to the half ulp of the type that each column came from."""
    if given_as.char in "fd":
        kernels.find_rounding(scores, given_as.char == "f", rounding)


def count_signs(pairs: Pairs, signs: NDArray[np.int8] | None = None) -> Integers:
    """Three rows: each column's wins, its losses, and its differences of exactly 1 or -1. Also fills `signs`."""
    counts = np.zeros((3, len(pairs.n)), np.int64)
    kernels.count_signs(*pairs.arrays, counts, signs)
    return counts


def count_outcomes(pairs: Pairs) -> tuple[Integers, Integers, Integers]:
    """Each column's wins, ties and losses."""
    wins, losses, _ = count_signs(pairs)
    return wins, pairs.n - wins - losses, losses


def wins_ties_losses(a: ArrayLike, b: ArrayLike | None = None, *, nan_policy: NanPolicy = "raise") -> tuple[Any, ...]:
    """How often `a` is above, tied with and below `b`: integers, or for 2-D input an array of each."""
    pairs = read_pairs(a, b, nan_policy)
    return tuple(map(pairs.shaped, count_outcomes(pairs)))


def pair_signs(a: ArrayLike, b: ArrayLike | None = None, *, nan_policy: NanPolicy = "raise") -> NDArray[np.int8]:
    """The sign of each ``a - b``, in the shape of `a`. It is 0 for a tie and for an omitted pair."""
    pairs = read_pairs(a, b, nan_policy)
    signs = np.empty_like(pairs.given[0], np.int8)
    count_signs(pairs, signs)
    return signs[:, 0] if pairs.flat else signs

"""Apply a formula in cache-sized blocks, so that it uses threads, makes no large temporaries and stops on Ctrl-C."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from statkern._core.inputs import Array, Floats
from statkern._core.tasks import run_tasks

#: A float for one distribution at one point, and a float64 array otherwise.
type Numbers = Any

#: Given floats, it returns a number. Given flat arrays, each as long as `out` or of length 1, it fills `out`.
type Formula = Callable[..., Any]

_BLOCK = 2**17  # values; a summary writes nothing, so it takes twice as many
_SECONDS_PER_BLOCK = 0.01
_LONGEST_RUN = 8


def elementwise(
    formula: Formula,
    operands: Sequence[Numbers],
    seconds: float,
    workers: int | None = None,
    *,
    shape: tuple[int, ...] | None = None,
    takes_integers: bool = False,
) -> Numbers:
    """The formula of the operands, broadcast together or to `shape`, at a cost of about `seconds` a value.

    The formula gets float64 arrays, and int64 ones for integers if it `takes_integers`.
    """
    if shape is None and workers is None and all(type(operand) is float for operand in operands):
        return float(formula(*operands))
    arrays = [np.asarray(operand) for operand in operands]
    if shape is None:
        shape = np.broadcast(*arrays).shape
        if len(shape) > 1 and any(array.shape == shape and array.flags.fnc for array in arrays):
            flipped = [np.array(array, copy=None, ndmin=len(shape)).T for array in arrays]
            return elementwise(formula, flipped, seconds, workers, shape=shape[::-1], takes_integers=takes_integers).T
    out = np.empty(shape)
    arrays = [x if x.size == 1 or x.shape == shape else np.broadcast_to(x, shape) for x in arrays]
    slabs = _slabs(shape, max(1, min(_BLOCK, int(_SECONDS_PER_BLOCK / seconds))))

    # Threads that first touch the same huge page each clear a copy of it, so a task takes a run of slabs.
    run = min(_LONGEST_RUN, 1 + len(slabs) // 8)

    def fill(index: int) -> None:
        for slab in slabs[index * run : (index + 1) * run]:
            flat = [flat_numbers(x[slab] if x.size > 1 else x, takes_integers) for x in arrays]
            formula(*flat, out=out[slab].ravel())

    _run(fill, -(-len(slabs) // run), out.size * seconds, workers)
    return out if shape else float(out)


def flat_numbers(array: Array, keep_integers: bool = False) -> Array:
    """A contiguous 1-D array of float64, or of int64 for integers if they are to be kept."""
    exact = keep_integers and np.can_cast(array.dtype, np.int64)
    return np.asarray(array, np.int64 if exact else np.float64, order="C").ravel()


def _slabs(shape: tuple[int, ...], most: int) -> list[Any]:
    """Indices that cut a C-ordered array into consecutive runs of at most `most` values."""
    if math.prod(shape) <= most:
        return [...] if all(shape) else []
    axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= most)
    step = most // math.prod(shape[axis + 1 :])
    return [(*lead, slice(at, at + step)) for lead in np.ndindex(shape[:axis]) for at in range(0, shape[axis], step)]


def by_rows[T](
    summarise: Callable[[Array, Floats | None], T],
    data: Array,
    weights: Floats | None,
    workers: int | None,
    *,
    least_rows: int = 16,
) -> list[T]:
    """A summary of each block of rows, from the rows and their weights."""
    step = max(least_rows, 2 * _BLOCK * len(data) // data.size)

    def one(index: int) -> T:
        rows = slice(index * step, (index + 1) * step)
        return summarise(data[rows], None if weights is None else weights[rows])

    return _run(one, -(-len(data) // step), data.size * 5e-10, workers)


def column_sums(block: Array, weights: Floats | None) -> Numbers:
    """The weighted sum over the rows of a block."""
    if weights is not None:
        return np.einsum("i,i...", weights, block)
    if block.ndim > 1:  # several times faster than `sum` on short rows
        return np.einsum("i...->...", block, dtype=np.float64)
    if block.dtype == bool:
        return np.float64(np.count_nonzero(block))
    return block.sum(axis=0, dtype=np.float64)


def _run[T](task: Callable[[int], T], count: int, seconds: float, workers: int | None) -> list[T]:
    with np.errstate(all="ignore"):  # infinities are the right answers at the edges, and callers check for NaN
        if count == 1 and workers is None:
            return [task(0)]
        return run_tasks(task, count, seconds=seconds, workers=workers)

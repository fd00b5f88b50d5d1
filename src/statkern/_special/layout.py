"""View arrays of any shape and strides as (groups, length, rows), the one shape that kernels walk."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from statkern._core.inputs import Array
from statkern._core.tasks import run_tasks
from statkern._special._job import TASK_SIZE

_SECONDS_PER_COPY = 1e-9


class Layout(NamedTuple):
    """The axes that are merged into each of the three, outermost in memory first."""

    groups: list[int]
    length: list[int]
    rows: list[int]

    @property
    def order(self) -> list[int]:
        return self.groups + self.length + self.rows

    def fits(self, array: Array) -> bool:
        """Whether the array can be viewed this way without a copy."""
        shape, strides = array.shape, array.strides
        return all(
            strides[outer] == strides[inner] * shape[inner]
            for axes in self
            for outer, inner in pairwise(axis for axis in axes if shape[axis] > 1)
        )

    def view(self, array: Array) -> Array:
        return array.transpose(self.order).reshape([math.prod([array.shape[axis] for axis in axes]) for axes in self])

    def allocate(self, shape: Sequence[int], dtype: np.dtype[Any]) -> Array:
        order = self.order
        return np.empty([shape[axis] for axis in order], dtype).transpose(
            sorted(range(len(order)), key=order.__getitem__)
        )


def choose_layout(arrays: Sequence[Array], axes: tuple[int, ...] | None) -> Layout:
    """A layout with `axes` as the length that, if it can, fits every array. For None, any axes may be the length."""
    lead = min(arrays, key=lambda array: array.strides.count(0))
    order = sorted(range(lead.ndim), key=lambda axis: -abs(lead.strides[axis]) or -math.inf)
    if axes is None:
        choices = [Layout(order[:cut], order[cut:], []) for cut in range(max(1, len(order)))]
        choices += [Layout(order[:cut], order[-1:], order[cut:-1]) for cut in range(1, len(order) - 1)]
    else:
        length, kept = [axis for axis in order if axis in axes], [axis for axis in order if axis not in axes]
        natural = order.index(length[0]) if length else len(kept)
        choices = [Layout(kept[:cut], length, kept[cut:]) for cut in (natural, *range(len(kept)))]
    return next((layout for layout in choices if all(map(layout.fits, arrays))), choices[0])


def copy_into(target: Array, source: Array, workers: int | None) -> Array:
    """`numpy.copyto` in pieces, which threads can share and Ctrl-C can stop."""
    if target.size <= TASK_SIZE:
        np.copyto(target, source)
        return target
    wanted = target.size // TASK_SIZE
    axis = max(range(target.ndim), key=lambda axis: (min(target.shape[axis], wanted), abs(target.strides[axis])))
    targets, sources = (np.array_split(array, min(target.shape[axis], wanted), axis) for array in (target, source))
    seconds = target.size * _SECONDS_PER_COPY
    run_tasks(lambda i: np.copyto(targets[i], sources[i]), len(targets), seconds=seconds, workers=workers)
    return target

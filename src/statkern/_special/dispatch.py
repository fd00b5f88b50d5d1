"""Run a kernel on arrays of any type and layout, on threads when they are large."""

import itertools
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from statkern._core.errors import InputError, InputTypeError
from statkern._core.inputs import Array, as_numbers
from statkern._core.tasks import run_tasks
from statkern._core.units import align, align_columns
from statkern._core.workers import check_workers
from statkern._special._job import TASK_SIZE, Fault, Job, Kernel
from statkern._special.arguments import Axis, Result, check_axes, check_out, working_type
from statkern._special.faults import check_range, check_sums
from statkern._special.layout import choose_layout, copy_into

# A panel is the few rows that are walked together. Threads share one only if it is too long to wait for, or if it is
# long and there are too few to go round. The cut depends on the shape alone, so the bits do not depend on `workers`.
_LONG_PANEL, _LONGEST_PANEL, _ENOUGH_PANELS, _MOST_SEGMENTS = 4 * TASK_SIZE, 32 * TASK_SIZE, 16, 128


def apply(
    kernel: Kernel, x: object, y: object, axis: Axis, divisor: float, out: Array | None, workers: int | None
) -> Result:
    """Run a kernel on a user's arguments."""
    if workers is not None:
        check_workers(workers)
    result = kernel.direct(x, y, axis, divisor, out)
    if result is not None:
        return result
    given = _paired(dict(zip(kernel.names, (x, y), strict=False)))
    if any(values is None for values in given.values()):
        raise InputTypeError(f"{' and '.join(given)} must hold numbers, got None")
    arrays = [as_numbers(values, name) for name, values in given.items()]
    try:
        return evaluate(kernel, arrays, axis, divisor, out, workers)
    except Fault:
        pass
    _check_ranges(kernel, arrays)
    for name, array, reading in zip(kernel.names, np.broadcast_arrays(*arrays), kernel.readings, strict=True):
        way_out = "check axis, or pass normalize=True if these are counts"
        check_sums(name, np.asarray(array, working_type(*arrays)), reading, check_axes(axis, array.ndim), way_out)
    raise RuntimeError("the input changed while it was being read")


def _paired(given: dict[str, Any]) -> dict[str, Any]:
    """Match the inputs by their labels. A pandas Series broadcasts over a frame's rows, so it goes by the columns."""
    if pandas := sys.modules.get("pandas"):
        frames = {name: values for name, values in given.items() if isinstance(values, pandas.DataFrame)}
        for name, values in given.items():
            if frames and isinstance(values, pandas.Series):
                return given | {name: align_columns(frames | {name: values.to_frame().T})[name].iloc[0]}
    return align(given)


def _check_ranges(kernel: Kernel, arrays: Sequence[Array]) -> None:
    for name, array, reading in zip(kernel.names, arrays, kernel.readings, strict=True):
        hint = "" if not kernel.reduces else 'from_logits="q"' if name == "q" else "from_logits=True"
        check_range(name, array, reading, hint, countable=kernel.reduces and reading == "probabilities")


def evaluate(
    kernel: Kernel,
    arrays: Sequence[Array],
    axis: Axis,
    divisor: float,
    out: Array | None,
    workers: int | None,
) -> Result:
    """Run a kernel on arrays of numbers, which broadcast. Raises `Fault` for bad values."""
    dtype = working_type(*arrays)
    inputs = [a if a.dtype == dtype else copy_into(np.empty_like(a, dtype), a, workers) for a in arrays]
    if out is None and (result := _directly(kernel, inputs, axis, divisor)) is not None:
        return result
    if inputs[0].shape != inputs[-1].shape:
        inputs = _broadcast(inputs, kernel.names, axis)
    shape = inputs[0].shape
    axes = check_axes(axis, len(shape))
    dropped = axes if kernel.reduces else ()
    layout = choose_layout(inputs, None if kernel.elementwise else axes)
    padded_shape = [1 if index in dropped else length for index, length in enumerate(shape)]
    target = None
    if out is not None:
        result_shape = tuple(length for index, length in enumerate(shape) if index not in dropped)
        if check_out(out, result_shape, dtype, arrays, in_place=not kernel.reduces):
            _check_ranges(kernel, arrays)  # afterwards, the evidence would be gone
        target = np.expand_dims(np.asarray(out), dropped)
    if target is not None and target.flags.aligned and layout.fits(target):
        result = target
    else:
        result = layout.allocate(padded_shape, dtype)
    if inputs[0].size:
        views = [
            layout.view(a if layout.fits(a) else copy_into(layout.allocate(shape, dtype), a, workers)) for a in inputs
        ]
        each, answers = (None, layout.view(result)) if kernel.reduces else (layout.view(result), None)
        run(Job(kernel, *views, out=each, answers=answers, divisor=divisor), workers)
    elif result.size:  # rows of no entries
        if kernel.checks:
            raise Fault
        result[...] = kernel.of_nothing
    if target is None:
        return result.squeeze(dropped)[()]
    if result is not target:
        copy_into(target, result, workers)
    return out


def _directly(kernel: Kernel, inputs: Sequence[Array], axis: Axis, divisor: float) -> Result:
    """The short way, for small arrays in C or Fortran order. None for any others."""
    x, y = inputs[0], inputs[1] if len(inputs) > 1 else None
    if not x.flags.fnc or not (axis is None or (type(axis) is int and -x.ndim <= axis < x.ndim)):
        return kernel.direct(x, y, axis, divisor, None)
    result = kernel.direct(x.T, None if y is None else y.T, None if axis is None else ~axis, divisor, None)
    return None if result is None else result.T


def _broadcast(inputs: Sequence[Array], names: Sequence[str], axis: Axis) -> list[Array]:
    """Only a single number may be stretched along the distribution: anything else is a column mistaken for a row."""
    try:
        shape = np.broadcast_shapes(*(array.shape for array in inputs))
    except ValueError:
        problem = "which do not broadcast"
    else:
        padded = [(1,) * (len(shape) - array.ndim) + array.shape for array in inputs if array.size != 1]
        if all(own[index] == shape[index] for own in padded for index in check_axes(axis, len(shape))):
            return [np.broadcast_to(array, shape) for array in inputs]
        problem = f"which differ along axis={axis}"
    shapes = " and ".join(f"{name} has shape {array.shape}" for name, array in zip(names, inputs, strict=True))
    raise InputError(f"{shapes}, {problem}", remedy="both must cover the same outcomes")


def run(job: Job, workers: int | None) -> None:
    """Cut a job into tasks, and run them."""
    size, seconds_each = job.panel_size, job.seconds_each
    if size * job.panels <= TASK_SIZE:
        job.run(0, job.panels)
    elif size <= (_LONGEST_PANEL if job.panels >= _ENOUGH_PANELS else _LONG_PANEL):
        step = max(1, TASK_SIZE // size)
        seconds = size * job.panels * seconds_each
        run_tasks(lambda i: job.run(i * step, (i + 1) * step), -(-job.panels // step), seconds=seconds, workers=workers)
    else:
        segments = min(size // TASK_SIZE, _MOST_SEGMENTS)
        job.divide(segments)
        for panel in range(job.panels):
            for stage in itertools.count():
                run_tasks(partial(job.sweep, panel, stage), segments, seconds=size * seconds_each, workers=workers)
                if job.settle(panel, stage):
                    break

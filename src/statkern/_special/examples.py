"""Work through a loss in blocks of examples, so that nothing as large as the input is made unless it is returned."""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats
from statkern._core.options import check_choice, get_choices
from statkern._core.tasks import run_tasks
from statkern._core.workers import check_workers
from statkern._special._job import TASK_SIZE
from statkern._special.arguments import Result, check_out

type Reduction = Literal["mean", "sum", "none"]

# Takes a slice of the examples, what to divide their gradient by, and the threads that it may use. Returns their
# losses, and fills that slice of the gradient if there is one.
type Block = Callable[[slice, float, int | None], Array]

_REDUCTIONS = get_choices(Reduction)
_MOST_EXAMPLES = 1 << 16  # a block's labels and losses stay in the cache
_SECONDS_PER_ENTRY = 4e-10


@np.errstate(all="ignore")  # an infinite or missing loss is an answer
def reduce_losses(
    block: Block,
    inputs: list[Array],
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    *,
    reduction: Reduction,
    weights: Floats | None = None,
    gradient: Array | None,
    out: Array | None,
    workers: int | None,
) -> Result:
    """Weigh and reduce the losses of examples of a given shape, and weigh the gradient to match."""
    check_choice("reduction", reduction, _REDUCTIONS)
    check_workers(workers)
    n, entries = math.prod(shape), max(inputs[0].size, inputs[-1].size)
    if weights is not None and reduction == "mean" and not 1e-30 < (largest := weights.max(initial=0) or 1) < 1e30:
        weights = weights / largest  # their sum would overflow, or their products vanish
    divisor = 1.0 if reduction != "mean" else n if weights is None else float(weights.sum())
    if divisor == 0:
        raise InputError("there are no examples to average over" if n == 0 else "sample_weight must not be all zero")
    if out is not None:
        if reduction != "none":
            raise InputError('out takes the loss of each example, so it needs reduction="none"', parameter="out")
        check_out(out, shape, dtype, inputs, in_place=False)
    in_place = out is not None and out.flags.c_contiguous
    each = None if reduction != "none" else np.asarray(out).reshape(n) if in_place else np.empty(n, dtype)
    step = max(1, min(_MOST_EXAMPLES, TASK_SIZE * n // max(1, entries)))
    count = -(-n // step)

    def task(index: int) -> float:
        part = slice(index * step, (index + 1) * step)
        losses = block(part, divisor if weights is None else 1.0, workers if count == 1 else 1)
        if weights is not None:
            losses = _weighted(losses, weights[part])
            if gradient is not None:
                gradient[part] = _weighted(gradient[part].T, weights[part] / divisor).T
        if each is None:
            return float(np.add.reduce(losses, dtype=np.float64))
        each[part] = losses
        return 0.0

    seconds = entries * _SECONDS_PER_ENTRY
    total = task(0) if count == 1 else np.sum(run_tasks(task, count, seconds=seconds, workers=workers))
    if each is None:
        return dtype.type(total / divisor)
    if out is None:
        return each.reshape(shape)[()]
    if not in_place:
        out[...] = each.reshape(shape)
    return out


def _weighted(values: Array, weights: Floats) -> Array:
    """A weight of zero leaves its example out, even if the loss is infinite."""
    product: Array = values * weights
    product[..., weights == 0] = 0
    return product

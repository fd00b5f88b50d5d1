"""The losses of classification, pairwise ranking and contrastive learning, with their gradients."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError
from statkern._core.inputs import Array, as_numbers
from statkern._core.options import check_flag
from statkern._core.units import align
from statkern._core.workers import check_workers
from statkern._special._job import Fault, Job
from statkern._special.arguments import Result, check_temperature, working_type
from statkern._special.dispatch import run
from statkern._special.examples import Reduction, reduce_losses
from statkern._special.faults import check_range, check_sums
from statkern._special.labels import as_indices, as_weights, check_labels, match_shapes
from statkern._special.stages import compose

_LOGIT_LOSS = compose("peak(x) logit_loss(x)", x="logits")
_LOGIT_LOSS_AND_SLOPES = compose("peak(x) weigh_for_loss(x) rescale(out)", x="logits")
_PROBABILITY_LOSS = compose("probability_loss(x)", x="probabilities")
_FEW_EXAMPLES = 4096
_PAIR_KERNELS = {  # a loss and its slope, by the readings of the two inputs
    (x, y): [compose(f"{family}_{part}(x,y)", x=x, y=y) for part in ("loss", "slope")]
    for family, x, y in [
        ("margin", "values", "values"),
        ("margin", "values", "labels"),
        ("chance", "probabilities", "labels"),
    ]
}


def log_loss(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    from_logits: bool = False,
    sample_weight: ArrayLike | None = None,
    reduction: Reduction = "mean",
    return_grad: bool = False,
    out: Array | None = None,
    workers: int | None = None,
) -> Result:
    """The negative log-likelihood of class labels: binary or categorical cross-entropy. Nothing is clipped.

    Parameters
    ----------
    y_true : array_like
        0 or 1 for two classes, else column numbers of `y_pred` or one-hot rows. For soft labels, see `cross_entropy`.
    y_pred : array_like
        Shape (n,): the probability of class 1. Shape (n, K) or (..., K): a distribution over K classes.
    from_logits : bool
        Take logits in place of probabilities.
    sample_weight : array_like, optional
        A non-negative weight for each example. The mean divides by their sum.
    reduction : {"mean", "sum", "none"}
        ``"none"`` gives the weighted loss of each example.
    return_grad : bool
        Return ``(loss, gradient)``, with the gradient in `y_pred`. Under ``"none"`` it is that of the sum.
    out : ndarray, optional
        Where to put the losses under ``reduction="none"``.
    workers : int, optional
        The number of threads; -1 is all CPUs. The default uses them once the input is large.

    Examples
    --------
    >>> stk.log_loss([1, 1, 0], [0.7, 0.3, 0.01], reduction="none").round(3)
    array([0.357, 1.204, 0.01 ])
    >>> loss, gradient = stk.log_loss([0], [[2, 1, 0]], from_logits=True, return_grad=True)
    >>> print(loss.round(3), gradient.round(3))
    0.408 [[-0.335  0.245  0.09 ]]
    """
    check_flag("from_logits", from_logits)
    given = align({"y_true": y_true, "y_pred": y_pred, "sample_weight": sample_weight})
    original = as_numbers(given["y_pred"], "y_pred")
    labels, predictions = match_shapes(as_numbers(given["y_true"], "y_true"), original)
    if sample_weight is None and out is None and reduction == "mean" and not (from_logits or return_grad):
        check_workers(workers)
        if (loss := _small_mean_loss(predictions, labels)) is not None:
            return loss
    weights = None if sample_weight is None else as_weights(given["sample_weight"], labels.shape)
    dtype, binary = working_type(predictions), predictions.ndim < 2
    rows = predictions.reshape(-1) if binary else predictions.reshape(labels.size, predictions.shape[-1])
    gradient = np.empty_like(rows, dtype) if return_grad else None
    if binary:
        readings = ("values" if from_logits else "probabilities", "labels")
        block = partial(_pair_block, readings, rows, labels.reshape(-1), gradient)
    else:
        block = partial(_class_block, 1.0 if from_logits else None, rows, labels.reshape(-1), gradient)
    try:
        loss = reduce_losses(
            block, [predictions, labels], labels.shape, dtype,
            reduction=reduction, weights=weights, gradient=gradient, out=out, workers=workers,
        )  # fmt: skip
        return loss if gradient is None else (loss, gradient.reshape(original.shape))
    except Fault:
        pass
    if not from_logits:
        check_range("y_pred", predictions, "probabilities", "from_logits=True")
    check_labels(labels, 2 if binary else predictions.shape[-1])
    way_out = "give each class a column, or pass from_logits=True for logits"
    check_sums("y_pred", predictions, "probabilities", (predictions.ndim - 1,), way_out)
    raise RuntimeError("the input changed while it was being read")


def bpr_loss(
    positive: ArrayLike,
    negative: ArrayLike,
    *,
    reduction: Reduction = "mean",
    return_grad: bool = False,
    out: Array | None = None,
    workers: int | None = None,
) -> Result:
    """The loss of Bayesian personalised ranking: ``-log_sigmoid(positive - negative)``.

    Parameters
    ----------
    positive, negative : array_like
        The scores of the preferred item and of its rival, in one shape. For k rivals each, (n,) and (n, k).
    return_grad : bool
        Return ``(loss, (gradient in positive, gradient in negative))``.
    reduction, out, workers
        As for `log_loss`.

    Examples
    --------
    >>> print(stk.bpr_loss([2.0, 0.5], [0.0, 0.5]).round(3))
    0.41
    """
    wins, rivals = (as_numbers(v, name) for name, v in align({"positive": positive, "negative": negative}).items())
    shared = wins.shape != rivals.shape
    if shared and (rivals.ndim != 2 or wins.shape not in (rivals.shape[:1], (len(rivals), 1))):
        raise InputError(
            f"positive has shape {wins.shape} and negative has shape {rivals.shape}",
            remedy="they must be the same, or (n,) and (n, k)",
        )
    dtype = working_type(wins, rivals)
    scores = (np.repeat(wins, rivals.shape[1]) if shared else wins.reshape(-1)).astype(dtype, copy=False)
    gradient = np.empty(rivals.size, dtype) if return_grad else None
    block = partial(_pair_block, ("values", "values"), scores, rivals.reshape(-1), gradient)
    loss = reduce_losses(
        block, [wins, rivals], rivals.shape, dtype, reduction=reduction, gradient=gradient, out=out, workers=workers
    )
    if gradient is None:
        return loss
    slopes = gradient.reshape(rivals.shape)
    return loss, (slopes.sum(axis=1).reshape(wins.shape) if shared else slopes, -slopes)


def info_nce(
    similarity: ArrayLike,
    *,
    temperature: float = 1.0,
    reduction: Reduction = "mean",
    return_grad: bool = False,
    out: Array | None = None,
    workers: int | None = None,
) -> Result:
    """The contrastive loss InfoNCE: the cross-entropy of each query picking its own key out of all the keys.

    Parameters
    ----------
    similarity : array_like
        Queries × keys. Query i matches key i, and any further columns are extra negatives. ``-inf`` masks a key.
    temperature : float
        A positive number that divides the similarities.
    reduction, return_grad, out, workers
        As for `log_loss`.

    Examples
    --------
    >>> print(stk.info_nce([[0.9, 0.1], [0.2, 0.8]], temperature=0.5).round(3))
    0.224
    """
    scores, temperature = as_numbers(similarity, "similarity"), check_temperature(temperature)
    if scores.ndim != 2 or scores.shape[1] < len(scores):
        raise InputError(
            f"similarity must be queries × keys, with the matches on its diagonal, but its shape is {scores.shape}"
        )
    dtype = working_type(scores)
    gradient = np.empty_like(scores, dtype) if return_grad else None
    block = partial(_class_block, temperature, scores, np.arange(len(scores)), gradient)
    loss = reduce_losses(
        block, [scores], scores.shape[:1], dtype, reduction=reduction, gradient=gradient, out=out, workers=workers
    )
    return loss if gradient is None else (loss, gradient)


def _small_mean_loss(predictions: Array, labels: Array) -> Result:
    """The short way, for a few thousand float64 probabilities. None for any others, and for bad ones."""
    if predictions.ndim != 1 or len(labels) > _FEW_EXAMPLES:
        return None
    losses = _PAIR_KERNELS["probabilities", "labels"][0].direct(
        predictions, np.asarray(labels, np.float64), None, 1.0, None
    )
    return None if losses is None else np.add.reduce(losses) / len(losses)


def _pair_block(
    readings: tuple[str, str], x: Array, y: Array, gradient: Array | None, part: slice, divisor: float, _: int | None
) -> Array:
    loss, slope = _PAIR_KERNELS[readings]
    dtype = working_type(x)
    first, second = np.ascontiguousarray(x[part], dtype), np.ascontiguousarray(y[part], dtype)
    if y.dtype.char == "d" and dtype != y.dtype and not np.array_equal(second, y[part], equal_nan=True):
        raise Fault  # labels that float32 would round to 0 or 1
    losses: Array | None = loss.direct(first, second, None, 1.0, None)
    if losses is None:  # a block is plain enough for the short way, so only bad values are turned down
        raise Fault
    if gradient is not None:
        slope.direct(first, second, None, divisor, gradient[part])
    return losses


def _class_block(
    temperature: float | None,
    rows: Array,
    labels: Array,
    gradient: Array | None,
    part: slice,
    divisor: float,
    workers: int | None,
) -> Array:
    """The rows are logits at the given temperature, or probabilities if there is none."""
    rows = np.asarray(rows[part], working_type(rows))
    if rows.shape[1] == 0:
        raise InputError("y_pred has no columns", parameter="y_pred", remedy="it needs one for each class")
    indices, missing = as_indices(labels[part], rows.shape[1])
    losses, slopes = np.empty(len(rows), rows.dtype), None if gradient is None else gradient[part]
    job = partial(Job, x=rows.T[None], answers=losses[None, None], labels=indices, divisor=temperature or 1.0)
    if temperature is None:
        run(job(_PROBABILITY_LOSS), workers)
        if slopes is not None:
            slopes[...] = (0 * np.sign(losses))[:, None]  # NaN where the loss is
            slopes[np.arange(len(rows)), indices] += -1 / (rows[np.arange(len(rows)), indices] * divisor)
    elif slopes is None:
        run(job(_LOGIT_LOSS), workers)
    else:
        scale = 1 / (divisor * temperature)
        run(job(_LOGIT_LOSS_AND_SLOPES, out=slopes.T[None], scale=scale), workers)
        slopes[np.arange(len(rows)), indices] = np.expm1(-losses) * scale  # p - 1, with its digits kept near p = 1
    if missing is not None:
        losses[missing] = np.nan
        if slopes is not None:
            slopes[missing] = np.nan
    return losses

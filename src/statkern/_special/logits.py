"""From a row of logits to its probabilities, their logarithms, or its normaliser."""

import math

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.inputs import Array, as_numbers
from statkern._special.arguments import Axis, Result, check_axes, check_out, check_temperature, working_type
from statkern._special.dispatch import apply
from statkern._special.stages import compose

SOFTMAX = compose("peak(x) weigh(x) rescale(out)", x="logits")
LOG_SOFTMAX = compose("peak(x) total(x) subtract(x)", x="logits")
LOGSUMEXP = compose("peak(x) logsumexp(x)", x="logits", nanoseconds=0.2, of_nothing=-math.inf)


def softmax(
    x: ArrayLike, axis: Axis = -1, *, temperature: float = 1.0, out: Array | None = None, workers: int | None = None
) -> Result:
    """Turn logits into probabilities: ``exp(x) / sum(exp(x))``.

    Parameters
    ----------
    x : array_like
        Logits. ``-inf`` gets zero weight, and ``+inf`` entries share all of it.
    axis : int, tuple of int or None
        The axes along which each distribution lies.
    temperature : float
        A positive number that divides the logits.
    out : ndarray, optional
        Where to put the result. It must have the result's shape and type, and may be the input itself.
    workers : int, optional
        The number of threads; -1 is all CPUs. The default uses them once the input is large.

    Returns
    -------
    ndarray
        Shaped like `x`. A row that holds a NaN, or nothing but ``-inf``, is NaN.

    Examples
    --------
    >>> stk.softmax([2, 1, 0]).round(3)
    array([0.665, 0.245, 0.09 ])
    >>> stk.softmax([1000, -np.inf, 1000])
    array([0.5, 0. , 0.5])
    """
    return apply(SOFTMAX, x, None, axis, check_temperature(temperature), out, workers)


def log_softmax(
    x: ArrayLike, axis: Axis = -1, *, temperature: float = 1.0, out: Array | None = None, workers: int | None = None
) -> Result:
    """Turn logits into log-probabilities: ``x - logsumexp(x)``.

    Parameters
    ----------
    x, axis, temperature, out, workers
        As for `softmax`.

    Returns
    -------
    ndarray
        Shaped like `x`. An almost certain class keeps its tiny log-probability.

    Examples
    --------
    >>> print(*(f"{value:.4g}" for value in stk.log_softmax([45, 0])))
    -2.863e-20 -45
    """
    return apply(LOG_SOFTMAX, x, None, axis, check_temperature(temperature), out, workers)


def logsumexp(
    x: ArrayLike, axis: Axis = -1, *, keepdims: bool = False, out: Array | None = None, workers: int | None = None
) -> Result:
    """``log(sum(exp(x)))``, without overflow or underflow.

    Parameters
    ----------
    x : array_like
        Logarithms of the terms.
    axis : int, tuple of int or None
        The axes to sum over.
    keepdims : bool
        Keep those axes, with length 1.
    out : ndarray, optional
        Where to put the result. It must have the result's shape and type.
    workers : int, optional
        The number of threads; -1 is all CPUs. The default uses them once the input is large.

    Returns
    -------
    ndarray or scalar
        ``-inf`` for an empty sum.

    Examples
    --------
    >>> print(stk.logsumexp([1000, 1000]).round(4))
    1000.6931
    """
    if not keepdims:
        return apply(LOGSUMEXP, x, None, axis, 1.0, out, workers)
    x = as_numbers(x, "x")
    axes = check_axes(axis, x.ndim)
    shape = tuple(1 if index in axes else length for index, length in enumerate(x.shape))
    if out is None:
        return apply(LOGSUMEXP, x, None, axis, 1.0, None, workers).reshape(shape)
    check_out(out, shape, working_type(x), [x], in_place=False)
    apply(LOGSUMEXP, x, None, axis, 1.0, np.squeeze(out, axes), workers)
    return out

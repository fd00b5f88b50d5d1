"""Functions of one logit or one probability, applied to each element."""

from numpy.typing import ArrayLike

from statkern._core.inputs import Array
from statkern._special.arguments import Result, log_of_base
from statkern._special.dispatch import apply
from statkern._special.stages import compose

SIGMOID = compose("sigmoid(x)", x="values")
LOG_SIGMOID = compose("log_sigmoid(x)", x="values")
SIGMOID_DERIVATIVE = compose("sigmoid_derivative(x)", x="values")
LOGIT = compose("logit(p)", p="probabilities")
ODDS = compose("odds(p)", p="probabilities")
BINARY_ENTROPY = compose("binary_entropy(p)", p="probabilities")


def sigmoid(x: ArrayLike, *, out: Array | None = None, workers: int | None = None) -> Result:
    """Turn logits into probabilities: ``1 / (1 + exp(-x))``.

    Parameters
    ----------
    x : array_like
        Logits.
    out : ndarray, optional
        Where to put the result. It must have the result's shape and type, and may be the input itself.
    workers : int, optional
        The number of threads; -1 is all CPUs. The default uses them once the input is large.

    Returns
    -------
    ndarray or scalar
        Shaped like `x`, within 4 ULP.

    Examples
    --------
    >>> stk.sigmoid([-np.inf, 0, 2]).round(4)
    array([0.    , 0.5   , 0.8808])
    """
    return apply(SIGMOID, x, None, None, 1.0, out, workers)


def log_sigmoid(x: ArrayLike, *, out: Array | None = None, workers: int | None = None) -> Result:
    """``log(sigmoid(x))``, right in both tails.

    Parameters
    ----------
    x : array_like
        Logits.
    out, workers
        As for `sigmoid`.

    Returns
    -------
    ndarray or scalar
        Shaped like `x`, within 4 ULP.

    Examples
    --------
    >>> stk.log_sigmoid([-1000, 0]).round(4).tolist()
    [-1000.0, -0.6931]
    """
    return apply(LOG_SIGMOID, x, None, None, 1.0, out, workers)


def sigmoid_derivative(x: ArrayLike, *, out: Array | None = None, workers: int | None = None) -> Result:
    """The slope of the sigmoid: ``sigmoid(x) * sigmoid(-x)``.

    Parameters
    ----------
    x : array_like
        Logits.
    out, workers
        As for `sigmoid`.

    Returns
    -------
    ndarray or scalar
        Shaped like `x`, within 4 ULP.

    Examples
    --------
    >>> stk.sigmoid_derivative([0, 2]).round(3)
    array([0.25 , 0.105])
    """
    return apply(SIGMOID_DERIVATIVE, x, None, None, 1.0, out, workers)


def logit(p: ArrayLike, *, out: Array | None = None, workers: int | None = None) -> Result:
    """Turn probabilities into log-odds: ``log(p / (1 - p))``, the inverse of `sigmoid`.

    Parameters
    ----------
    p : array_like
        Probabilities, in [0, 1].
    out, workers
        As for `sigmoid`.

    Returns
    -------
    ndarray or scalar
        Shaped like `p`, within 4 ULP. ``-inf`` at 0 and ``inf`` at 1.

    Examples
    --------
    >>> stk.logit([0, 0.5, 0.8]).round(3)
    array([ -inf, 0.   , 1.386])
    """
    return apply(LOGIT, p, None, None, 1.0, out, workers)


def odds(p: ArrayLike, *, out: Array | None = None, workers: int | None = None) -> Result:
    """``p / (1 - p)``.

    Parameters
    ----------
    p : array_like
        Probabilities, in [0, 1].
    out, workers
        As for `sigmoid`.

    Returns
    -------
    ndarray or scalar
        Shaped like `p`, within 4 ULP. ``inf`` at 1.

    Examples
    --------
    >>> stk.odds([0.5, 0.8, 1])
    array([ 1.,  4., inf])
    """
    return apply(ODDS, p, None, None, 1.0, out, workers)


def binary_entropy(
    p: ArrayLike, *, base: float | None = None, out: Array | None = None, workers: int | None = None
) -> Result:
    """The entropy of a coin that lands heads with probability `p`.

    Parameters
    ----------
    p : array_like
        Probabilities, in [0, 1].
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.
    out, workers
        As for `sigmoid`.

    Returns
    -------
    ndarray or scalar
        Shaped like `p`, within 4 ULP.

    Examples
    --------
    >>> stk.binary_entropy([0.5, 0.9, 1], base=2).round(2)
    array([1.  , 0.47, 0.  ])
    """
    return apply(BINARY_ENTROPY, p, None, None, log_of_base(base), out, workers)

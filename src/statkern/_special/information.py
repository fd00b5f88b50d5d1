"""Entropy, and the measures between two distributions."""

from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError
from statkern._core.inputs import Array, as_numbers
from statkern._core.options import check_flag
from statkern._special._job import Kernel
from statkern._special.arguments import Axis, Result, log_of_base, working_type
from statkern._special.dispatch import apply
from statkern._special.faults import check_range, check_sums
from statkern._special.stages import compose

type FromLogits = bool | Literal["q"]

_PREPARATIONS = {"probabilities": "", "counts": "count({0})", "logits": "peak({0}) untempered_total({0})"}
# A later stage runs only for the rows that the one before could not get to full accuracy.
_BETWEEN_LOGITS = {
    "kl": "peak(p) peak(q) plain_kl(p,q) close_kl(p,q) close_kl(p,q)",
    "js": "peak(p) peak(q) totals(p,q) close_js(p,q) close_js(p,q)",
}
_AGAINST_LOGITS = {
    "kl": "rough_kl(p,q) fine_total(q) fine_kl(p,q)",
    "js": "rough_js(p,q) fine_total(q) fine_js(p,q)",
}


@cache
def kernel_for(measure: str, normalize: bool, from_logits: FromLogits) -> Kernel:
    """The kernel of "entropy", "cross_entropy", "kl" or "js" under these options."""
    names = ("p",) if measure == "entropy" else ("p", "q")
    check_flag("normalize", normalize)
    if from_logits not in (False, True, *names[1:]):
        choices = "True or False" if measure == "entropy" else 'True, False or "q"'
        raise InputError(f"from_logits must be {choices}, got {from_logits!r}")
    plain = "counts" if normalize else "probabilities"
    readings = {name: "logits" if from_logits in (True, name) else plain for name in names}
    steps = [_PREPARATIONS[reading].format(name) for name, reading in readings.items()]
    terms = f"{measure}({','.join(names)})"
    recipe = " ".join([*steps, _AGAINST_LOGITS.get(measure, terms) if from_logits == "q" else terms])
    if readings["p"] == "logits":
        recipe = _BETWEEN_LOGITS.get(measure, recipe)
    return compose(recipe, nanoseconds=0.25 * len(names), of_nothing=np.nan, **readings)


def entropy(
    p: ArrayLike,
    axis: Axis = -1,
    *,
    base: float | None = None,
    normalize: bool = False,
    from_logits: bool = False,
    out: Array | None = None,
    workers: int | None = None,
) -> Result:
    """The entropy of each distribution: ``-sum(p * log(p))``, where ``0 * log(0)`` is 0.

    Parameters
    ----------
    p : array_like
        Distributions that sum to 1 within 0.01.
    axis : int, tuple of int or None
        The axes along which each distribution lies.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.
    normalize : bool
        Take counts or weights, and divide each distribution by its sum.
    from_logits : bool
        Take logits. No array of probabilities is made.
    out : ndarray, optional
        Where to put the result. It must have the result's shape and type.
    workers : int, optional
        The number of threads; -1 is all CPUs. The default uses them once the input is large.

    Returns
    -------
    ndarray or scalar
        One value for each distribution.

    Examples
    --------
    >>> print(stk.entropy([0.5, 0.25, 0.25], base=2))
    1.5
    >>> stk.entropy([[9, 1], [5, 5]], base=2, normalize=True).round(2)
    array([0.47, 1.  ])
    """
    return apply(kernel_for("entropy", normalize, from_logits), p, None, axis, log_of_base(base), out, workers)


def cross_entropy(
    p: ArrayLike,
    q: ArrayLike,
    axis: Axis = -1,
    *,
    base: float | None = None,
    normalize: bool = False,
    from_logits: FromLogits = False,
    out: Array | None = None,
    workers: int | None = None,
) -> Result:
    """The cost of describing `p` by `q`: ``-sum(p * log(q))``.

    Parameters
    ----------
    p, q, axis, base, normalize, from_logits, out, workers
        As for `kl_divergence`.

    Returns
    -------
    ndarray or scalar
        One value for each pair. It is infinite if `q` rules out an outcome that `p` allows.

    Examples
    --------
    >>> print(stk.cross_entropy([0.5, 0.5], [0.9, 0.1]).round(3))
    1.204
    >>> print(stk.cross_entropy([0.9, 0.1], [2.0, 0.0], from_logits="q").round(3))  # soft labels
    0.327
    """
    return apply(kernel_for("cross_entropy", normalize, from_logits), p, q, axis, log_of_base(base), out, workers)


def kl_divergence(
    p: ArrayLike,
    q: ArrayLike,
    axis: Axis = -1,
    *,
    base: float | None = None,
    normalize: bool = False,
    from_logits: FromLogits = False,
    out: Array | None = None,
    workers: int | None = None,
) -> Result:
    """The Kullback-Leibler divergence of `p` from `q`: ``sum(p * log(p / q) - p + q)``.

    The last two terms cancel when both sum to 1, and keep the result from going negative when rounding says otherwise.

    Parameters
    ----------
    p, q : array_like
        Distributions that sum to 1 within 0.01. They broadcast against each other.
    axis : int, tuple of int or None
        The axes along which each distribution lies.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.
    normalize : bool
        Take counts or weights, and divide each distribution by its sum.
    from_logits : bool or "q"
        True takes logits for both arguments, and ``"q"`` for the second only. No array of probabilities is made.
    out : ndarray, optional
        Where to put the result. It must have the result's shape and type.
    workers : int, optional
        The number of threads; -1 is all CPUs. The default uses them once the input is large.

    Returns
    -------
    ndarray or scalar
        One value for each pair, to full relative accuracy even where `p` nearly equals `q`.

    Examples
    --------
    >>> print(stk.kl_divergence([0.5, 0.5], [0.9, 0.1]).round(3))
    0.511
    >>> stk.kl_divergence([[2, 1, 0], [0, 0, 0]], [3, 2, 1], from_logits=True).round(3)
    array([0.   , 0.309])
    """
    return apply(kernel_for("kl", normalize, from_logits), p, q, axis, log_of_base(base), out, workers)


def js_divergence(
    p: ArrayLike,
    q: ArrayLike,
    axis: Axis = -1,
    *,
    base: float | None = None,
    normalize: bool = False,
    from_logits: FromLogits = False,
    out: Array | None = None,
    workers: int | None = None,
) -> Result:
    """The Jensen-Shannon divergence: the mean KL divergence of `p` and of `q` from their average.

    Parameters
    ----------
    p, q, axis, base, normalize, from_logits, out, workers
        As for `kl_divergence`.

    Returns
    -------
    ndarray or scalar
        One value for each pair, from 0 to ``log(2)``. Its square root is the Jensen-Shannon distance.

    Examples
    --------
    >>> print(stk.js_divergence([1, 0], [0, 1], base=2))
    1.0
    """
    return apply(kernel_for("js", normalize, from_logits), p, q, axis, log_of_base(base), out, workers)


def mutual_information(
    joint: ArrayLike, *, base: float | None = None, normalize: bool = False, workers: int | None = None
) -> Result:
    """How much one variable tells of another: the KL divergence of their joint table from independence.

    Parameters
    ----------
    joint : array_like
        A two-dimensional table of probabilities that sum to 1 within 0.01.
    base, normalize, workers
        As for `entropy`. Pass ``normalize=True`` for a table of counts.

    Returns
    -------
    scalar
        Never negative, and 0 for independent variables.

    Examples
    --------
    >>> print(stk.mutual_information([[40, 10], [10, 40]], base=2, normalize=True).round(3))
    0.278
    """
    check_flag("normalize", normalize)
    given = as_numbers(joint, "joint")
    if given.ndim != 2:
        raise InputError(
            f"joint must be a table with an axis for each of two variables, but its shape is {given.shape}"
        )
    table, reading = np.asarray(given, np.float64), "counts" if normalize else "probabilities"
    check_range("joint", given, reading, countable=not normalize)
    with np.errstate(over="ignore"):
        weights = table.sum(axis=1)
    check_sums("joint", weights, reading, (0,), "pass normalize=True if these are counts")
    # The mean divergence of the rows from their mixture needs no product of marginals, which could underflow.
    if not weights.all():
        table, weights = table[weights != 0], weights[weights != 0]
    divergences = kl_divergence(table, table.sum(axis=0), base=base, normalize=True, workers=workers)
    return working_type(given).type((weights / weights.sum() * divergences).sum())

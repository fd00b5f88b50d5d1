"""Adjust a family of p-values for their number."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError
from statkern._core.inputs import Floats, as_float64, first_place
from statkern._core.options import NanPolicy, check_choice, get_choices
from statkern._core.ordering import sort_order
from statkern._core.units import find_missing

type Adjustment = Literal["holm", "bonferroni", "fdr_bh", "fdr_by"]
ADJUSTMENTS: tuple[Adjustment, ...] = get_choices(Adjustment)


def adjust_pvalues(pvalues: ArrayLike, method: Adjustment = "holm", *, nan_policy: NanPolicy = "raise") -> Floats:
    """Adjust p-values for multiple tests, so that each can be compared with alpha directly.

    Parameters
    ----------
    pvalues : array_like
        One family of p-values, in any shape.
    method : {"holm", "bonferroni", "fdr_bh", "fdr_by"}
        Holm and Bonferroni bound the chance of any false rejection, and Holm is never the weaker. Benjamini-Hochberg
        bounds the expected share of false rejections among independent or positively related tests, and
        Benjamini-Yekutieli among any.
    nan_policy : {"raise", "omit"}
        With "omit", a missing p-value stays NaN and does not count as a test.

    Returns
    -------
    ndarray
        The adjusted p-values, in the shape and order given.

    Examples
    --------
    >>> stk.adjust_pvalues([0.012, 0.030, 0.045])
    array([0.036, 0.06 , 0.06 ])
    """
    check_choice("method", method, ADJUSTMENTS)
    p = as_float64(pvalues, "pvalues")
    if (outside := (p < 0) | (p > 1)).any():
        raise InputError(f"a p-value lies from 0 to 1, but {first_place('pvalues', outside)} is {p[outside][0]}")
    missing = find_missing(p, "pvalues", nan_policy)
    if missing is None:
        return _adjust(p.ravel(), method).reshape(p.shape)
    adjusted = p.copy()
    adjusted[~missing] = _adjust(p[~missing], method)
    return adjusted


def _adjust(p: Floats, method: Adjustment) -> Floats:
    m = len(p)
    if method == "bonferroni":
        return np.minimum(p * m, 1.0)
    adjusted = np.ones(m)
    if method == "holm":
        # Only the smallest p-values can end below 1, and they are the only ones worth sorting.
        cutoff = 2 / max(m, 1)
        small = np.flatnonzero(p < cutoff)
        while len(small) < m and (m - len(small)) * cutoff < 1:
            cutoff *= 16
            small = np.flatnonzero(p < cutoff)
        order = small[sort_order(p[small])]
        stepped = np.maximum.accumulate(p[order] * np.arange(m, m - len(order), -1))
    else:
        order = sort_order(p)[::-1]
        rank = np.arange(m, 0, -1)
        tests = m * (1 / rank).sum() if method == "fdr_by" else m
        stepped = np.minimum.accumulate(p[order] * (tests / rank))
    adjusted[order] = np.minimum(stepped, 1.0)
    return adjusted

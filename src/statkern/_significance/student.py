"""From an estimate and its standard error to a p-value and an interval, by Student's t."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.options import Alternative, tail_areas
from statkern._significance.exact import pvalue_of_tail, unanimous_ends, unanimous_tail
from statkern._significance.summary import holds_any, standardize


class Inference(NamedTuple):
    """NumPy values in the shape of the arguments."""

    statistic: Any
    pvalue: Any
    low: Any
    high: Any


def t_inference(
    estimate: ArrayLike,
    standard_error: ArrayLike,
    df: ArrayLike,
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
    *,
    agreement_probability: Any = None,
) -> Inference:
    """Test an estimate against zero. The first three arguments broadcast, and infinite `df` gives the normal test.

    With a standard error of 0 the t distribution says nothing. An estimate of 0 then has p = 1, and any other has the
    sign test's p-value and interval for ``df + 1`` units that agree, or for a given `agreement_probability`.
    """
    import scipy.special as special

    below, above = tail_areas(confidence_level, alternative)
    # NumPy's scalars, unlike its 0-d arrays, do their arithmetic almost as fast as Python's.
    estimate, error, df = _as_float64(estimate), _as_float64(standard_error), _as_float64(df)
    statistic = standardize(estimate, error)
    against = -statistic if alternative == "greater" else statistic if alternative == "less" else -abs(statistic)
    pvalue = special.stdtr(df, against) * (2 if below and above else 1)
    if df.size > 1 and df.min() == df.max():  # columns mostly share their df, and a quantile is slow
        margin = np.full(df.shape, -special.stdtrit(df.min(), below or above)) * error
    else:
        margin = -special.stdtrit(df, below or above) * error
    low, high = estimate - margin, estimate + margin
    if holds_any(error == 0):
        probability = 0.5 ** (df + 1) if agreement_probability is None else agreement_probability
        agreement = pvalue_of_tail(unanimous_tail(-against, probability), alternative)
        exact = (agreement, *unanimous_ends(estimate, probability, below or above))
        statistic = statistic[()]
        pvalue, low, high = (np.where(error == 0, *each)[()] for each in zip(exact, (pvalue, low, high), strict=True))
    low = low if below else np.full(pvalue.shape, -np.inf)[()]
    high = high if above else np.full(pvalue.shape, np.inf)[()]
    return Inference(statistic, pvalue, low, high)


def _as_float64(values: ArrayLike) -> Any:
    return values if type(values) is np.float64 else np.asarray(values, np.float64)[()]

"""Hall's (1992) transformation of the t statistic, which removes the first-order effect of skewness."""

import numpy as np
lazy from scipy import special

from statkern._core.inputs import Floats, Mask
from statkern._core.options import Alternative, tail_areas
from statkern._significance.standard_errors import StandardError
from statkern._significance.student import Inference, t_inference

# Without a threshold, the noise in the sample skewness costs a quarter of the power at n = 5.
_MIN_STANDARD_ERRORS = 1.3


def is_skewed(skewness: Floats, n: int) -> Mask:
    """Return where the adjusted sample skewness G₁ is too large to be the noise of `n` normal values."""
    return np.abs(skewness) > _MIN_STANDARD_ERRORS * np.sqrt(6 * n * (n - 1) / ((n - 2) * (n + 1) * (n + 3)))


def compute_hall_inference(
    estimate: Floats, error: StandardError, skewness: Floats, alternative: Alternative, confidence_level: float
) -> Inference:
    """Test a positive standard error's estimate against zero. `skewness` is the estimate's: g/√n for a mean.

    With ``a = skewness / 3``, the statistic is ``t + a·t² + a²·t³/3 + a/2``, which increases with t.
    """
    t, a = estimate / error.value, skewness / 3
    statistic = t * (1 + a * t * (1 + a * t / 3)) + a / 2
    pvalue = t_inference(statistic, 1.0, error.df, alternative, confidence_level).pvalue
    lower_tail, upper_tail = tail_areas(confidence_level, alternative)
    quantile = -special.stdtrit(error.df, lower_tail or upper_tail)

    def compute_limit(value: Floats) -> Floats:
        root = np.cbrt(1 + 3 * a * (value - a / 2))
        return np.asarray(estimate - error.value * 3 * (value - a / 2) / (1 + root + root**2))

    low = compute_limit(quantile) if lower_tail else np.full_like(t, -np.inf)
    return Inference(statistic, pvalue, low, compute_limit(-quantile) if upper_tail else np.full_like(t, np.inf))

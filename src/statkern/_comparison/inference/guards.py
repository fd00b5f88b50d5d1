"""Second tests that a default verdict also needs where a t-test alone rejects too often. The row's p stays the t's."""

import numpy as np

from statkern._comparison.inference.paired_samples import PairedSample
from statkern._comparison.inference.result_columns import Interval, Outcome
from statkern._comparison.inference.settings import Settings
from statkern._comparison.inference.unpaired_samples import UnpairedSample
from statkern._core.inputs import Mask
from statkern._significance.skewness import compute_hall_inference, is_skewed
from statkern._significance.standard_errors import StandardError
from statkern._significance.student import Inference, t_inference
from statkern._significance.t_tests import compute_pooled_sd


def guard_against_skew(sample: PairedSample, outcome: Outcome, settings: Settings) -> Outcome:
    """Add Hall's test where the differences are skewed. Variance that the runs add dilutes the skew."""
    n, sd, error = len(sample.model), sample.summary.signal_and_noise()[1], outcome.standard_error
    assert error is not None
    if n < 3:
        return outcome
    standardized = sample.compute_residuals() / np.where(sd > 0, sd, np.inf)
    skewness = np.einsum("ij,ij,ij->j", standardized, standardized, standardized) * n / ((n - 1) * (n - 2))
    if not (mask := is_skewed(skewness, n)).any():
        return outcome
    value = np.where(mask, error.value, np.inf)
    skewness *= (sample.standard_error.value / value) ** 3 / np.sqrt(n)
    error = StandardError(np.where(mask, value, 1), error.df)
    hall = compute_hall_inference(sample.difference, error, skewness, sample.alternative, settings.confidence_level)
    return _add_guard(outcome, hall, mask, "t widened for skew")


def guard_against_small_arm(sample: UnpairedSample, outcome: Outcome, settings: Settings) -> Outcome:
    """Add Student's pooled test, because a few scores often have a small variance by coincidence."""
    summaries = sample.model.summary, sample.baseline.summary
    sd, df = compute_pooled_sd(*summaries)
    error = sd * np.sqrt(1 / summaries[0].n + 1 / summaries[1].n)
    pooled = t_inference(sample.difference, error, df, sample.alternative, settings.confidence_level)
    return _add_guard(outcome, pooled, sd > 0, "t widened for a small sample")


def _add_guard(outcome: Outcome, guard: Inference, mask: Mask, name: str) -> Outcome:
    """Record the guard's p-value, and extend the interval to contain the guard's."""
    low, high, _, _ = outcome.interval
    extends_low, extends_high = mask & (guard.low < low), mask & (guard.high > high)
    names = np.where(extends_low | extends_high, name, "t")
    interval = Interval(np.where(extends_low, guard.low, low), np.where(extends_high, guard.high, high), names)
    return outcome._replace(interval=interval, guard_pvalue=np.where(mask, guard.pvalue, 0.0))

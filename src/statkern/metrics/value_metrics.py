"""Metrics of predicted quantities."""

import math
import sys
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError
from statkern._core.inputs import Array
from statkern._core.magnitudes import refuse_blurring, unit_of
from statkern._core.options import NanPolicy
from statkern.metrics.error_sums import row_errors, sum_errors
from statkern.metrics.sample import Sample, check_range, read_sample

_SMALLEST_SURE_SUM = 1e-200  # of squares; below it, some may have vanished


def mse(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None, nan_policy: NanPolicy = "raise"
) -> float:
    """The mean squared error.

    Parameters
    ----------
    y_true, y_pred
        The true and the predicted value of each row.
    sample_weight
        How much each row counts.
    nan_policy
        ``"omit"`` drops the rows that lack a value.

    Examples
    --------
    >>> stk.metrics.mse([1, 2, 3, 4], [1, 2, 3, 8])
    4.0
    """
    sample = read_sample("values", y_true, {"y_pred": y_pred}, sample_weight=sample_weight, nan_policy=nan_policy)
    return _mean_error(sample, sample.predictions["y_pred"], 2)


def rmse(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None, nan_policy: NanPolicy = "raise"
) -> float:
    """The root of the mean squared error. The parameters are those of `mse`.

    Examples
    --------
    >>> stk.metrics.rmse([1, 2, 3, 4], [1, 2, 3, 8])
    2.0
    """
    sample = read_sample("values", y_true, {"y_pred": y_pred}, sample_weight=sample_weight, nan_policy=nan_policy)
    return _root_mean_square_error(sample)


def rmsle(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None, nan_policy: NanPolicy = "raise"
) -> float:
    """The `rmse` of log(1 + value), which suits a skewed target such as sales. The parameters are those of `mse`.

    Examples
    --------
    >>> round(stk.metrics.rmsle([9, 999], [19, 1999]), 4)
    0.6931
    """
    sample = read_sample(
        "values", y_true, {"y_pred": y_pred}, sample_weight=sample_weight, nan_policy=nan_policy, check=check_has_log
    )
    return _root_mean_square_error(in_logs(sample))


def mae(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None, nan_policy: NanPolicy = "raise"
) -> float:
    """The mean absolute error. The parameters are those of `mse`.

    Examples
    --------
    >>> stk.metrics.mae([1, 2, 3, 4], [1, 2, 3, 8])
    1.0
    """
    sample = read_sample("values", y_true, {"y_pred": y_pred}, sample_weight=sample_weight, nan_policy=nan_policy)
    return _mean_error(sample, sample.predictions["y_pred"], 1)


def r2(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None, nan_policy: NanPolicy = "raise"
) -> float:
    """One minus the mean squared error over the variance of `y_true`. The parameters are those of `mse`.

    Examples
    --------
    >>> stk.metrics.r2([1, 2, 3, 4], [1, 2, 3, 5])
    0.8
    """
    sample = read_sample("values", y_true, {"y_pred": y_pred}, sample_weight=sample_weight, nan_policy=nan_policy)
    variance = _mean_error(sample, varying_mean(sample), 2)
    if variance < sys.float_info.min:
        raise InputError(
            "the variance of y_true underflows float64", remedy="multiply y_true and y_pred by a common scale"
        )
    return 1 - _mean_error(sample, sample.predictions["y_pred"], 2) / variance


@np.errstate(over="ignore", invalid="ignore")  # the errors from such a mean overflow too, which is refused
def varying_mean(sample: Sample) -> float:
    """The mean of a truth that is not constant."""
    truth = sample.counted_truth()
    refuse_blurring({"y_true": sample.truth})
    if (truth == truth[0]).all():
        raise InputError(
            f"y_true is {truth[0]} throughout, and r2 divides by its variance",
            parameter="y_true",
            remedy="use rmse or mae",
        )
    weighted = sample.truth if sample.weights is None else sample.truth * sample.weights
    return float(weighted.sum(dtype=np.float64)) / sample.total_weight


def check_has_log(values: Array, name: str) -> None:
    """Refuse a value for which log(1 + value) is not finite."""
    check_range(values, name, np.nextafter(-1, 0), math.inf, "rmsle needs values above -1; use rmse for signed values")


def in_logs(sample: Sample) -> Sample:
    """The sample with log(1 + value) for every value."""
    logs = {name: np.log1p(values, dtype=np.float64) for name, values in sample.predictions.items()}
    return replace(sample, truth=np.log1p(sample.truth, dtype=np.float64), predictions=logs)


def _root_mean_square_error(sample: Sample) -> float:
    prediction = sample.predictions["y_pred"]
    total = sum_errors(sample.truth, prediction, 2, sample.weights)
    if _SMALLEST_SURE_SUM < total < math.inf:
        return math.sqrt(total / sample.total_weight)
    errors = row_errors(sample.truth, prediction, 1)
    if sample.weights is not None:
        errors[sample.weights == 0] = 0
    unit = unit_of(errors)
    return math.sqrt(_mean_error(replace(sample, truth=errors / unit), 0.0, 2)) * unit


def _mean_error(sample: Sample, prediction: Array | float, power: int) -> float:
    total = sum_errors(sample.truth, prediction, power, sample.weights)
    if not math.isfinite(total):
        raise InputError("the errors overflow float64", remedy="divide y_true and y_pred by a common scale")
    return total / sample.total_weight

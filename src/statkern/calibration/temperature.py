"""Recalibrate by dividing the logits by one number, which leaves every predicted class as it is."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats, as_float64
from statkern._core.options import NanPolicy
from statkern._core.results import Result
from statkern._special import sigmoid, softmax
from statkern.calibration.scores import read_new_scores
from statkern.metrics.classes import Label, Labels
from statkern.metrics.sample import LARGEST, check_range, read_sample

_WIDEST_LOG = 64.0  # of the temperature, in units of the largest lead


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TemperatureCalibrator(Result):
    """Call it with logits to get probabilities.

    Attributes
    ----------
    temperature
        What the logits are divided by. Over 1 means that the model was overconfident.
    columns
        The logits in a row, whose softmax is taken; or None for the positive class's logit alone, and its sigmoid.
    """

    temperature: float
    columns: int | None

    def __call__(self, logits: ArrayLike) -> Floats:
        if self.columns is None:
            return np.asarray(sigmoid(read_new_scores(logits, "logits") / self.temperature))
        values = as_float64(logits, "logits")
        if values.shape[-1:] != (self.columns,):
            raise InputError(
                f"logits has shape {values.shape}, but the fit was to rows of {self.columns} logits", parameter="logits"
            )
        return np.asarray(softmax(values, temperature=self.temperature))


def fit_temperature(
    y_true: ArrayLike,
    logits: ArrayLike,
    *,
    pos_label: Label = None,
    labels: Labels = None,
    sample_weight: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> TemperatureCalibrator:
    """Fit the temperature with the least log loss. Use held-out rows.

    Parameters
    ----------
    y_true, pos_label, labels, sample_weight, nan_policy
        As for `statkern.metrics.roc_auc`.
    logits
        A column for each class, or the positive class's logit. Log-probabilities serve as well.

    Examples
    --------
    >>> calibrate = stk.calibration.fit_temperature([0, 0, 0, 1], [[9, 0]] * 4)
    >>> calibrate([[9, 0]]).round(6)
    array([[0.75, 0.25]])
    """
    options = {"pos_label": pos_label, "labels": labels, "sample_weight": sample_weight}
    sample = read_sample("scores", y_true, {"logits": logits}, nan_policy=nan_policy, check=_check_logits, **options)
    values = np.asarray(sample.predictions["logits"], np.float64)
    columns, truth = (
        (values.shape[1], sample.truth) if values.ndim == 2 else (None, sample.binary("logits")[0].astype(int))
    )
    if columns is None:
        values = np.column_stack([np.zeros(len(values)), values])
    weights = np.ones(len(values)) if sample.weights is None else sample.weights
    right = values[np.arange(len(values)), truth]
    if (impossible := np.isinf(right) & (weights > 0)).any():
        raise InputError(
            f"logits is -inf for the true class in {np.count_nonzero(impossible):,} rows, so the log loss is infinite "
            "at every temperature",
            parameter="logits",
            remedy="pass the model's own logits, not the log of rounded probabilities",
        )
    if not (counted := weights > 0).all():
        values, right, weights = values[counted], right[counted], weights[counted]
    return TemperatureCalibrator(temperature=_best_temperature(values - right[:, None], weights), columns=columns)


def _best_temperature(leads: Floats, weights: Floats) -> float:
    """The loss is convex in 1 / T, and its slope there is the mean lead over the true class under the softmax."""
    from scipy.optimize import brentq

    unit = float(leads.max())
    if unit == 0:
        raise InputError(
            "the logits get every row right, so the best temperature is 0", remedy="fit on held-out rows with errors"
        )
    with np.errstate(over="ignore"):
        leads /= unit
    finite = np.where(np.isinf(leads), 0, leads) if np.isinf(leads.min()) else leads
    chances = np.empty_like(leads)

    @cache
    def slope(log_temperature: float) -> float:
        softmax(leads, temperature=math.exp(log_temperature), out=chances)
        return float(np.einsum("ij,ij->i", chances, finite) @ weights)

    near, far = -2.0, -1.0 if slope(-2.0) > 0 else -3.0
    while (slope(far) > 0) == (slope(near) > 0):
        if abs(far) == _WIDEST_LOG:
            raise InputError(
                "the logits do no better than chance, so no temperature is best", remedy="check the classes' order"
            )
        near, far = far, max(-_WIDEST_LOG, min(far + 2 * (far - near), _WIDEST_LOG))
    return unit * math.exp(brentq(slope, near, far, xtol=1e-10))


def _check_logits(logits: Array, name: str) -> None:
    lowest = -math.inf if logits.ndim == 2 else -LARGEST
    check_range(logits, name, lowest, LARGEST, "no temperature can soften it; pass the model's own logits")
    if logits.size and np.fmin.reduce(logits, None) >= 0 and np.fmax.reduce(logits, None) <= 1:
        if logits.ndim == 2 and (np.abs(logits.sum(axis=1) - 1.0) > 0.01).any():
            return
        way_out = "np.log(p)" if logits.ndim == 2 else "statkern.logit(p)"
        raise InputError(f"{name} holds probabilities", parameter=name, remedy=f"pass the model's logits, or {way_out}")

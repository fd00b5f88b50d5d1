"""Recalibrate with a sigmoid of the score."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.inputs import Floats
from statkern._core.options import NanPolicy
from statkern._core.results import Result
from statkern._special import log_sigmoid, logit, sigmoid
from statkern.calibration.scores import read_new_scores, read_scores
from statkern.metrics.classes import Label
from statkern.metrics.sample import LARGEST

_GRADIENT_TOLERANCE = 1e-10
_MAX_ITERATIONS = 400


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PlattCalibrator(Result):
    """Call it with scores to get the probabilities ``sigmoid(slope * scores + intercept)``."""

    slope: float
    intercept: float

    @np.errstate(over="ignore")
    def __call__(self, scores: ArrayLike) -> Floats:
        values = np.clip(read_new_scores(scores, "scores"), -LARGEST, LARGEST)  # a slope of 0 times infinity is NaN
        return np.asarray(sigmoid(self.slope * values + self.intercept))


def fit_platt(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> PlattCalibrator:
    """Fit a logistic curve from score to probability. Use held-out rows.

    The targets are Platt's, (P + 1) / (P + 2) for each of P positives and 1 / (N + 2) for each of N negatives, so the
    fit is finite even where the classes are separated. Weights count as rows there, once scaled up to a mean of at
    least 1.

    Parameters
    ----------
    y_true, pos_label, sample_weight, nan_policy
        As for `statkern.metrics.roc_auc`.
    scores
        Logits or margins for the positive class.

    Examples
    --------
    >>> calibrate = stk.calibration.fit_platt([0, 0, 1, 1], [-3, -3, 3, 3])
    >>> calibrate([-3, 0, 3]).round(6)
    array([0.25, 0.5 , 0.75])
    """
    positive, values, weights = read_scores(
        "fit_platt", y_true, scores, "scores", pos_label=pos_label, sample_weight=sample_weight, nan_policy=nan_policy
    )
    weights = np.ones(len(values)) if weights is None else weights / min(1, weights.mean())
    positives, negatives = float(weights @ positive), float(weights @ ~positive)
    targets = np.where(positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    shares = weights / (positives + negatives)
    centre = float(np.quantile(values[:: max(1, len(values) // 1000)], 0.5, method="lower"))
    scale = float(np.abs(values - centre) @ shares)
    slope, intercept = _fit_logistic((values - centre) / (scale or 1), targets, shares)
    slope = slope / scale if scale else 0.0
    return PlattCalibrator(slope=slope, intercept=intercept - slope * centre)


def _fit_logistic(x: Floats, targets: Floats, shares: Floats) -> tuple[float, float]:
    """The slope and intercept with the least cross-entropy, by Newton's method in a trust region.

    SciPy 1.18's "trust-exact" emits a DeprecationWarning on NumPy 2.6, and its "dogleg" and "trust-ncg" can stop
    before the minimum when `x` has outliers.
    """
    moments = np.stack([shares * x * x, shares * x, shares])
    positive_moments = moments[1:] @ targets
    negative_moments = moments[1:].sum(axis=1) - positive_moments

    def evaluate_loss(parameters: Floats) -> tuple[float, Floats, Floats]:
        """The cross-entropy, its gradient and its Hessian at `parameters`, which are the slope and the intercept."""
        logits = parameters[0] * x + parameters[1]
        p = sigmoid(logits)
        curvature = moments @ (p * (1 - p))
        loss = negative_moments @ parameters - shares @ log_sigmoid(logits)
        return float(loss), moments[1:] @ p - positive_moments, np.array([curvature[:2], curvature[1:]])

    parameters, radius = np.array([0.0, float(logit(positive_moments[1]))]), 10.0
    loss, gradient, hessian = evaluate_loss(parameters)
    for _ in range(_MAX_ITERATIONS):
        gradient_norm = math.hypot(*gradient)
        if not gradient_norm > _GRADIENT_TOLERANCE:
            break
        # Damping by gradient_norm / radius bounds the step by radius, even if the Hessian is singular.
        eigenvalues, eigenvectors = np.linalg.eigh(hessian)
        step = -eigenvectors @ (gradient @ eigenvectors / (np.maximum(eigenvalues, 0) + gradient_norm / radius))
        candidate = parameters + step
        if np.array_equal(candidate, parameters):
            break
        new_loss, new_gradient, new_hessian = evaluate_loss(candidate)
        # The loss is convex, so a non-positive directional derivative proves a decrease that rounding may hide.
        if new_loss < loss + 0.25 * (gradient @ step) or new_gradient @ step <= 0:
            parameters, loss, gradient, hessian = candidate, new_loss, new_gradient, new_hessian
            radius *= 4
        else:
            radius = math.hypot(*step) / 4
    return float(parameters[0]), float(parameters[1])

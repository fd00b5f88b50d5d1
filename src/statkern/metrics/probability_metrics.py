"""Metrics of predicted probabilities."""

import numpy as np
from numpy.typing import ArrayLike

from statkern import _special
from statkern._core.errors import InputError
from statkern._core.inputs import Floats, first_place
from statkern._core.options import NanPolicy, check_flag
from statkern.metrics.classes import Label, Labels
from statkern.metrics.error_sums import row_errors
from statkern.metrics.sample import Sample, read_sample


def brier(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    pos_label: Label = None,
    labels: Labels = None,
    sample_weight: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> float:
    """The mean squared error of the positive class's probability, or of all the classes' summed if there are over two.

    Parameters
    ----------
    y_true, pos_label, labels, sample_weight, nan_policy
        As for `roc_auc`.
    y_proba
        The probability of the positive class, or a column for each class.

    Examples
    --------
    >>> stk.metrics.brier([0, 1], [0.25, 0.5])
    0.15625
    """
    options = {"pos_label": pos_label, "labels": labels, "sample_weight": sample_weight}
    sample = read_sample("probabilities", y_true, {"y_proba": y_proba}, nan_policy=nan_policy, **options)
    return sample.mean(brier_rows(sample, "y_proba"))


def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    from_logits: bool = False,
    pos_label: Label = None,
    labels: Labels = None,
    sample_weight: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> float:
    """The mean of -log(probability of the true class): `statkern.log_loss` for any labels and with missing values.

    Nothing is clipped, so one wrong answer at probability 1 makes it infinite.

    Parameters
    ----------
    y_true, y_proba, pos_label, labels, sample_weight, nan_policy
        As for `brier`.
    from_logits
        Whether `y_proba` holds logits.

    Examples
    --------
    >>> round(stk.metrics.log_loss(["cat", "dog"], [[0.7, 0.3], [0.3, 0.7]]), 3)
    0.357
    """
    options = {"pos_label": pos_label, "labels": labels, "sample_weight": sample_weight}
    check_flag("from_logits", from_logits)
    sample = read_sample(
        "scores" if from_logits else "probabilities", y_true, {"y_proba": y_proba}, nan_policy=nan_policy, **options
    )
    return sample.mean(log_loss_rows(sample, "y_proba", from_logits=from_logits))


def brier_rows(sample: Sample, model: str) -> Floats:
    """Each row's squared error."""
    if len(sample.classes) <= 2:
        return row_errors(*sample.binary(model), 2)
    errors = np.array(sample.predictions[model], np.float64)
    errors[np.arange(len(sample)), sample.truth] -= 1
    return np.asarray(np.einsum("ij,ij->i", errors, errors))


def log_loss_rows(sample: Sample, model: str, *, from_logits: bool = False) -> Floats:
    """Each row's loss, which may be infinite."""
    predicted = np.asarray(sample.predictions[model], np.float64)
    truth = sample.binary(model)[0] if predicted.ndim == 1 else sample.truth
    losses = np.asarray(_special.log_loss(truth, predicted, from_logits=from_logits, reduction="none"))
    if from_logits and (undefined := np.isnan(losses)).any():
        raise InputError(
            "is -inf for every class", location=first_place(model, undefined), remedy="each row needs a finite logit"
        )
    return losses

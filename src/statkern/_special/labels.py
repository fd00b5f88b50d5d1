"""The labels and weights of `log_loss`."""

import numpy as np

from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats, Integers, Mask, as_float64
from statkern._special.faults import first_entry


def match_shapes(labels: Array, predictions: Array) -> tuple[Array, Array]:
    """Return labels shaped like the predictions (two classes), or like all but their last axis (one class a column)."""
    if predictions.ndim == 2 and predictions.shape[1] == 1:
        predictions = predictions[:, 0]
    if labels.ndim == 2 and labels.shape[1] == 1 and predictions.ndim <= 2:
        labels = labels[:, 0]
    if labels.shape == predictions.shape:
        return (labels, predictions) if labels.ndim < 2 else (_from_one_hot(labels), predictions)
    if predictions.ndim < 2 or labels.shape != predictions.shape[:-1]:
        raise InputError(
            f"y_true has shape {labels.shape} and y_pred has shape {predictions.shape}",
            parameter="y_true",
            remedy="for n labels, y_pred must have shape (n,) or (n, classes)",
        )
    return labels, predictions


def _from_one_hot(labels: Array) -> Array:
    check_labels(labels, 2)
    ones = labels.sum(axis=-1, dtype=np.float64)
    if (bad := np.abs(ones - 1) > 0).any():
        raise InputError(
            f"a y_true shaped like y_pred must be one-hot, but the sum of {first_entry('y_true', ones, bad)}",
            remedy="for independent binary labels, flatten both",
        )
    return np.where(np.isnan(ones), np.nan, labels.argmax(axis=-1)) if labels.size else ones


def check_labels(labels: Array, classes: int) -> None:
    """Refuse labels that are not class numbers. A missing one passes."""
    bad = (labels < 0) | (labels >= classes)
    hint = "; number the classes from 0, in the order of the columns of y_pred"
    if labels.dtype.kind == "f" and (fractional := labels > np.floor(labels)).any():
        bad |= fractional
        hint = "; y_true is the first argument, and for soft labels use cross_entropy"
    if bad.any():
        wanted = "0 or 1" if classes == 2 else f"whole numbers from 0 to {classes - 1}"
        raise InputError(
            f"y_true must hold {wanted}, but {first_entry('y_true', labels, bad)}{hint}", parameter="y_true"
        )


def as_indices(labels: Array, classes: int) -> tuple[Integers, Mask | None]:
    """Class numbers for a kernel, which refuses any out of range, and which of them stand in for missing labels."""
    if labels.dtype.kind != "f":
        return np.ascontiguousarray(labels, np.int64), None
    missing = np.isnan(labels)
    valid = (labels >= 0) & (labels < np.float64(classes)) & (labels == np.floor(labels))
    return np.where(valid, labels, missing - 1.0).astype(np.int64), missing


def as_weights(sample_weight: object, shape: tuple[int, ...]) -> Floats:
    """One finite, non-negative weight for each label, flattened."""
    weights = as_float64(sample_weight, "sample_weight")
    if weights.shape != shape:
        raise InputError(
            f"sample_weight has shape {weights.shape}, but needs one weight for each label: {shape}",
            parameter="sample_weight",
        )
    if (bad := (weights < 0) | (weights == np.inf)).any():
        raise InputError(
            f"weights must be finite and at least 0, but {first_entry('sample_weight', weights, bad)}",
            parameter="sample_weight",
        )
    return weights.reshape(-1)

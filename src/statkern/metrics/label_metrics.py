"""Metrics of predicted classes."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats
from statkern._core.options import NanPolicy, check_choice, check_number
from statkern.metrics import confusion
from statkern.metrics.classes import Label, Labels, places_of
from statkern.metrics.confusion import Average, ZeroDivision
from statkern.metrics.sample import Sample, read_sample

_MOST_MATRIX_CLASSES = 2**15
_NORMALIZE_AXES = {"true": 1, "pred": 0, "all": None}


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: Labels = None,
    sample_weight: ArrayLike | None = None,
    normalize: Literal["true", "pred", "all"] | None = None,
    nan_policy: NanPolicy = "raise",
) -> Array:
    """Count the rows of each true class (down) that got each predicted class (across).

    Parameters
    ----------
    y_true, y_pred, sample_weight, nan_policy
        As for `accuracy`.
    labels
        The classes to show, in order. By default, all of them, sorted.
    normalize
        Divide by the total of each true class, of each predicted class, or of all. An empty class stays 0.

    Examples
    --------
    >>> stk.metrics.confusion_matrix(["cat", "dog", "dog"], ["cat", "cat", "dog"])
    array([[1, 0],
           [1, 1]])
    """
    sample = _read(y_true, y_pred, labels=labels, sample_weight=sample_weight, nan_policy=nan_policy)
    truth, predicted = sample.truth, sample.predictions["y_pred"]
    shown = cells = len(sample.labels or sample.classes)
    if shown > _MOST_MATRIX_CLASSES:
        raise InputError(
            f"there are {shown:,} classes, over the limit of {_MOST_MATRIX_CLASSES:,}", remedy="pick some as labels"
        )
    if sample.labels is not None:
        cells += 1  # for the classes not shown
        places = places_of(sample.classes, sample.labels) % cells
        truth, predicted = places[truth], places[predicted]
    totals = confusion.cell_totals(confusion.pair_codes(truth, predicted, cells, cells), cells**2, sample.weights)
    matrix = np.ascontiguousarray(totals.reshape(cells, cells)[:shown, :shown])
    if normalize is None:
        return matrix if sample.weights is None else matrix * sample.weight_unit
    check_choice("normalize", normalize, _NORMALIZE_AXES)
    sums = matrix.sum(axis=_NORMALIZE_AXES[normalize], keepdims=True)
    return np.asarray(matrix / np.where(sums > 0, sums, 1))


def accuracy(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None, nan_policy: NanPolicy = "raise"
) -> float:
    """The share of rows whose class is predicted rightly.

    Parameters
    ----------
    y_true, y_pred
        The true and the predicted class of each row: whole numbers, booleans or text.
    sample_weight
        How much each row counts.
    nan_policy
        ``"omit"`` drops the rows that lack a value.

    Examples
    --------
    >>> stk.metrics.accuracy([0, 1, 1, 2], [0, 1, 2, 2])
    0.75
    """
    sample = _read(y_true, y_pred, sample_weight=sample_weight, nan_policy=nan_policy)
    return float(confusion.accuracy_of(confusion.tally_of(sample, "y_pred")))


def precision(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: Label = None,
    average: Average | None = "binary",
    labels: Labels = None,
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = None,
    nan_policy: NanPolicy = "raise",
) -> Any:
    """The share of predicted positives that are positive: TP / (TP + FP).

    Parameters
    ----------
    y_true, y_pred, sample_weight, nan_policy
        As for `accuracy`.
    pos_label
        The positive class for ``average="binary"``. It is 1 if the classes are 0 and 1, or -1 and 1.
    average
        For several classes: ``"macro"`` is the mean over classes, ``"weighted"`` weighs each by its true rows,
        ``"micro"`` pools their counts, and None gives an array with a value for each.
    labels
        The classes to average over. By default, all of them, sorted.
    zero_division
        The value of 0/0: 0, 1, or NaN, which leaves that class out of an average. By default a lone 0/0 is an error,
        and one among several classes is 0 with a warning.

    Examples
    --------
    >>> stk.metrics.precision(["spam", "ham", "ham"], ["spam", "spam", "ham"], pos_label="spam")
    0.5
    """
    sample = _read(
        y_true, y_pred, pos_label=pos_label, labels=labels, sample_weight=sample_weight, nan_policy=nan_policy
    )
    return _ratio("precision", sample, average, zero_division)


def recall(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: Label = None,
    average: Average | None = "binary",
    labels: Labels = None,
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = None,
    nan_policy: NanPolicy = "raise",
) -> Any:
    """The share of positives that are found: TP / (TP + FN). The parameters are those of `precision`.

    Examples
    --------
    >>> stk.metrics.recall([0, 1, 1, 2], [0, 1, 2, 2], average=None)
    array([1. , 0.5, 1. ])
    """
    sample = _read(
        y_true, y_pred, pos_label=pos_label, labels=labels, sample_weight=sample_weight, nan_policy=nan_policy
    )
    return _ratio("recall", sample, average, zero_division)


def f1(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    pos_label: Label = None,
    average: Average | None = "binary",
    labels: Labels = None,
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = None,
    nan_policy: NanPolicy = "raise",
) -> Any:
    """The harmonic mean of precision and recall: 2 TP / (2 TP + FP + FN). The parameters are those of `precision`.

    Examples
    --------
    >>> stk.metrics.f1([0, 1, 1, 1], [0, 0, 1, 1])
    0.8
    """
    sample = _read(
        y_true, y_pred, pos_label=pos_label, labels=labels, sample_weight=sample_weight, nan_policy=nan_policy
    )
    return _ratio("f1", sample, average, zero_division)


def mcc(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None, nan_policy: NanPolicy = "raise"
) -> float:
    """Matthews' correlation of true and predicted classes, from -1 to 1. The parameters are those of `accuracy`.

    A model that always predicts one class scores 0.

    Examples
    --------
    >>> round(stk.metrics.mcc([0, 1, 1, 1], [0, 0, 1, 1]), 4)
    0.5774
    """
    sample = _read(y_true, y_pred, sample_weight=sample_weight, nan_policy=nan_policy)
    sample.require_two_classes("mcc")
    return float(confusion.mcc_of(confusion.tally_of(sample, "y_pred")))


def precision_from_rates(base_rate: float, recall: float, false_positive_rate: float) -> float:
    """The precision that a classifier has where a share `base_rate` of the rows is positive, by Bayes' rule.

    Examples
    --------
    >>> round(stk.metrics.precision_from_rates(0.01, 0.99, 0.05), 3)
    0.167
    """
    for name, rate in (("base_rate", base_rate), ("recall", recall), ("false_positive_rate", false_positive_rate)):
        if not 0 <= check_number(name, rate) <= 1:
            raise InputError(f"{name} must lie in [0, 1], got {rate!r}", parameter=name)
    found, false_alarms = float(base_rate) * float(recall), (1 - float(base_rate)) * float(false_positive_rate)
    if found + false_alarms == 0:
        raise InputError("at these rates nothing is predicted positive, so precision is undefined")
    return found / (found + false_alarms)


def _read(y_true: ArrayLike, y_pred: ArrayLike, **options: Any) -> Sample:
    return read_sample("labels", y_true, {"y_pred": y_pred}, **options)


def _ratio(name: str, sample: Sample, average: Average | None, zero_division: ZeroDivision) -> float | Floats:
    tally = confusion.tally_of(sample, "y_pred")
    value = confusion.Ratio(name, sample, "y_pred", tally, average, zero_division)(tally)
    return value if average is None else float(value)

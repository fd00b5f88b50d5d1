"""Metrics of how well scores rank the classes."""

from typing import Any, Literal

from numpy.typing import ArrayLike

from statkern._core.options import NanPolicy, check_choice
from statkern.metrics.areas import Area, AreaAverage
from statkern.metrics.classes import Label, Labels
from statkern.metrics.sample import read_sample


def roc_auc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label = None,
    average: AreaAverage | None = "macro",
    labels: Labels = None,
    multi_class: Literal["ovr"] = "ovr",
    sample_weight: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> Any:
    """The area under the ROC curve: the chance that a positive outscores a negative, with a tie counting half.

    Parameters
    ----------
    y_true
        The class of each row: whole numbers, booleans or text.
    y_score
        Scores for the positive class, or a column for each class. They are compared exactly, and may be infinite.
    pos_label
        The positive one of two classes. It is 1 if they are 0 and 1, or -1 and 1. Otherwise it is the second, as in
        ``predict_proba(X)[:, 1]``, and scores that are lower for that class are an error.
    average
        For over two classes: ``"macro"`` is the mean over classes, ``"weighted"`` weighs each by its rows, ``"micro"``
        ranks all the columns together, and None gives an array with a value for each.
    labels
        The class of each column. By default the columns are in sorted order, as scikit-learn's models give them,
        unless they are a data frame's and named after the classes.
    multi_class
        Each class is scored against the rest.
    sample_weight
        How much each row counts.
    nan_policy
        ``"omit"`` drops the rows that lack a value.

    Examples
    --------
    >>> stk.metrics.roc_auc([0, 0, 1, 1], [0.1, 0.6, 0.5, 0.9])
    0.75
    """
    check_choice("multi_class", multi_class, ("ovr",))
    options = {"pos_label": pos_label, "labels": labels, "sample_weight": sample_weight, "nan_policy": nan_policy}
    return _area("roc_auc", y_true, y_score, average, options)


def average_precision(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label = None,
    average: AreaAverage | None = "macro",
    labels: Labels = None,
    sample_weight: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> Any:
    """The mean, over the positives, of the precision at each one's score. The parameters are those of `roc_auc`.

    Tied rows enter together, so a constant score earns the base rate.

    Examples
    --------
    >>> round(stk.metrics.average_precision([0, 0, 1, 1], [0.1, 0.6, 0.5, 0.9]), 4)
    0.8333
    """
    options = {"pos_label": pos_label, "labels": labels, "sample_weight": sample_weight, "nan_policy": nan_policy}
    return _area("average_precision", y_true, y_score, average, options)


def _area(
    name: str, y_true: ArrayLike, y_score: ArrayLike, average: AreaAverage | None, options: dict[str, Any]
) -> Any:
    sample = read_sample("scores", y_true, {"y_score": y_score}, **options)
    value = Area(name, sample, "y_score", average)(sample.weights)[0]
    return value if value.ndim else float(value)

"""The ROC and precision-recall curves."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.inputs import Array, Floats
from statkern._core.options import NanPolicy, check_flag
from statkern.metrics.classes import Label
from statkern.metrics.ranking import rank_rows
from statkern.metrics.sample import read_sample

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class RocCurve(NamedTuple):
    """The false and true positive rates of ``score >= threshold``, for falling thresholds from infinity."""

    fpr: Floats
    tpr: Floats
    thresholds: Array

    def plot(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """Draw the curve. Pass the returned axes to another curve's `plot` to compare the two."""
        from statkern._reports.plots.roc import plot_roc

        return plot_roc(self.fpr, self.tpr, float(np.trapezoid(self.tpr, self.fpr)), label, ax)


class PrecisionRecallCurve(NamedTuple):
    """The precision and recall of ``score >= threshold``, for rising thresholds, then the point (1, 0)."""

    precision: Floats
    recall: Floats
    thresholds: Array

    def plot(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """Draw the curve. Pass the returned axes to another curve's `plot` to compare the two."""
        from statkern._reports.plots.precision_recall import plot_precision_recall

        area = float(-np.diff(self.recall) @ self.precision[:-1])
        return plot_precision_recall(self.precision, self.recall, area, label, ax)


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = True,
    nan_policy: NanPolicy = "raise",
) -> RocCurve:
    """The ROC curve of two classes, which unpacks as ``fpr, tpr, thresholds`` and has a ``plot`` method.

    Parameters
    ----------
    y_true, y_score, pos_label, sample_weight, nan_policy
        As for `roc_auc`.
    drop_intermediate
        Leave out each point that lies midway between its neighbours.

    Examples
    --------
    >>> fpr, tpr, thresholds = stk.metrics.roc_curve([0, 0, 1, 1], [0.1, 0.6, 0.5, 0.9])
    >>> tpr
    array([0. , 0.5, 0.5, 1. , 1. ])
    """
    check_flag("drop_intermediate", drop_intermediate)
    tp, fp, thresholds = _points(
        "roc_curve", y_true, y_score, pos_label=pos_label, sample_weight=sample_weight, nan_policy=nan_policy
    )
    if drop_intermediate:
        tp, fp, thresholds = _keep_inner((np.diff(tp, 2) != 0) | (np.diff(fp, 2) != 0), tp, fp, thresholds)
    return RocCurve(np.append(0, fp / fp[-1]), np.append(0, tp / tp[-1]), np.append(np.inf, thresholds))


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
    nan_policy: NanPolicy = "raise",
) -> PrecisionRecallCurve:
    """The precision-recall curve, which unpacks as ``precision, recall, thresholds`` and has a ``plot`` method.

    Parameters
    ----------
    y_true, y_score, pos_label, sample_weight, nan_policy
        As for `roc_auc`.
    drop_intermediate
        Leave out each point that has the recall of both its neighbours.

    Examples
    --------
    >>> precision, recall, thresholds = stk.metrics.precision_recall_curve([0, 0, 1, 1], [0.1, 0.6, 0.5, 0.9])
    >>> recall
    array([1. , 1. , 0.5, 0.5, 0. ])
    """
    check_flag("drop_intermediate", drop_intermediate)
    tp, fp, thresholds = _points(
        "precision_recall_curve",
        y_true,
        y_score,
        pos_label=pos_label,
        sample_weight=sample_weight,
        nan_policy=nan_policy,
    )
    if drop_intermediate:
        tp, fp, thresholds = _keep_inner(tp[2:] != tp[:-2], tp, fp, thresholds)
    return PrecisionRecallCurve(np.append((tp / (tp + fp))[::-1], 1), np.append(tp[::-1] / tp[-1], 0), thresholds[::-1])


def _points(name: str, y_true: ArrayLike, y_score: ArrayLike, **options: Any) -> tuple[Floats, Floats, Array]:
    sample = read_sample("scores", y_true, {"y_score": y_score}, **options)
    sample.require_two_classes(name)
    positive, scores, weights = sample.counted_binary("y_score")
    ranking = rank_rows(positive, scores)
    ends, tp, fp = ranking.steps(weights)
    return tp, fp, scores[ranking.rows[ends]]


def _keep_inner(inner: Array, *arrays: Array) -> tuple[Array, ...]:
    """The first and last points, and those between them that `inner` marks."""
    keep = np.ones(len(arrays[0]), bool)
    keep[1:-1] = inner
    places = np.flatnonzero(keep)
    return tuple(array[places] for array in arrays)

"""The metrics by name, with what callers need to know of each."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats
from statkern.metrics import label_metrics, probability_metrics, score_metrics, value_metrics
from statkern.metrics.error_sums import row_errors
from statkern.metrics.sample import Sample, Takes, read_sample


class Metric(NamedTuple):
    """One named metric. Where it is a mean over rows, `rows` gives one model's value for each."""

    function: Callable[..., Any]
    takes: Takes
    higher_is_better: bool
    rows: Callable[[Sample, str], Array] | None = None
    check: Callable[[Array, str], None] | None = None

    def read(self, y_true: object, predictions: Mapping[str, object], **options: Any) -> Sample:
        """`read_sample` for this metric."""
        return read_sample(self.takes, y_true, predictions, check=self.check, **options)


def _right_rows(sample: Sample, model: str) -> Array:
    return np.asarray(sample.truth == sample.predictions[model])


def _error_rows(power: int) -> Callable[[Sample, str], Floats]:
    return lambda sample, model: row_errors(sample.truth, sample.predictions[model], power)


METRICS = {
    "accuracy": Metric(label_metrics.accuracy, "labels", True, _right_rows),
    "precision": Metric(label_metrics.precision, "labels", True),
    "recall": Metric(label_metrics.recall, "labels", True),
    "f1": Metric(label_metrics.f1, "labels", True),
    "mcc": Metric(label_metrics.mcc, "labels", True),
    "roc_auc": Metric(score_metrics.roc_auc, "scores", True),
    "average_precision": Metric(score_metrics.average_precision, "scores", True),
    "brier": Metric(probability_metrics.brier, "probabilities", False, probability_metrics.brier_rows),
    "log_loss": Metric(probability_metrics.log_loss, "probabilities", False, probability_metrics.log_loss_rows),
    "mse": Metric(value_metrics.mse, "values", False, _error_rows(2)),
    "rmse": Metric(value_metrics.rmse, "values", False),
    "rmsle": Metric(value_metrics.rmsle, "values", False, check=value_metrics.check_has_log),
    "mae": Metric(value_metrics.mae, "values", False, _error_rows(1)),
    "r2": Metric(value_metrics.r2, "values", True),
}


def find_metric(name: object) -> Metric:
    """The metric of that name."""
    if name == "ece":
        raise InputError(
            "ECE is biased upward, so no interval or test of it holds its level",
            remedy='compare models by "brier" or "log_loss", and judge one with statkern.calibration.reliability, '
            "which gives its noise floor",
        )
    if not isinstance(name, str) or name not in METRICS:
        raise InputError(
            f"metric must be a function or one of {', '.join(map(repr, METRICS))}; got {name!r}", parameter="metric"
        )
    return METRICS[name]

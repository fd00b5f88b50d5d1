"""Metrics of classifiers and regressors on a test set. Each takes ``y_true`` first."""

from statkern.metrics.auc_inference import DelongResult, delong
from statkern.metrics.curves import PrecisionRecallCurve, RocCurve, precision_recall_curve, roc_curve
from statkern.metrics.label_metrics import accuracy, confusion_matrix, f1, mcc, precision, precision_from_rates, recall
from statkern.metrics.probability_metrics import brier, log_loss
from statkern.metrics.score_metrics import average_precision, roc_auc
from statkern.metrics.value_metrics import mae, mse, r2, rmse, rmsle

__all__ = [
    "DelongResult",
    "PrecisionRecallCurve",
    "RocCurve",
    "accuracy",
    "average_precision",
    "brier",
    "confusion_matrix",
    "delong",
    "f1",
    "log_loss",
    "mae",
    "mcc",
    "mse",
    "precision",
    "precision_from_rates",
    "precision_recall_curve",
    "r2",
    "recall",
    "rmse",
    "rmsle",
    "roc_auc",
    "roc_curve",
]

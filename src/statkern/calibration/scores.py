"""Read the scores to which a calibrator of two classes is fitted."""

from typing import Any

import numpy as np

from statkern._core.errors import InputError
from statkern._core.inputs import Array, Floats, Mask, as_float64
from statkern.metrics.sample import LARGEST, check_range, read_sample


def read_scores(
    fitter: str, y_true: object, scores: object, name: str, **options: Any
) -> tuple[Mask, Floats, Floats | None]:
    """Whether each row with any weight is positive, its finite score, and its weight if it has one."""
    sample = read_sample("scores", y_true, {name: scores}, check=_check_finite_column, **options)
    sample.require_two_classes(fitter)
    positive, values, weights = sample.counted_binary(name)
    return positive, np.asarray(values, np.float64), weights


def read_new_scores(scores: object, name: str) -> Floats:
    """The scores to which a calibrator is applied: of any shape, but for the two columns of ``predict_proba``."""
    values = as_float64(scores, name)
    if values.shape[1:] == (2,):
        raise InputError(
            f"{name} has 2 columns, but the fit was to the positive class's alone",
            parameter=name,
            remedy=f"pass {name}[:, 1]",
        )
    return values


def _check_finite_column(scores: Array, name: str) -> None:
    if scores.ndim == 2:
        raise InputError(
            f"{name} has {scores.shape[1]} columns, but must hold the positive class's scores only",
            parameter=name,
            remedy=f"pass {name}[:, 1], or use fit_temperature for several classes",
        )
    check_range(scores, name, -LARGEST, LARGEST, "a calibrator needs finite scores; fit it to the probabilities")

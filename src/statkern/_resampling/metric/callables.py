"""Turn a user's function of (y_true, predictions) into a problem for the engine."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from statkern._core.errors import InputError, format_argument
from statkern._core.ids import encode_ids
from statkern._core.inputs import Array, as_numbers
from statkern._core.options import NanPolicy
from statkern._core.units import align, complete_units, require_units
from statkern._resampling.design import make_design
from statkern._resampling.engine import Arm, Problem
from statkern._resampling.metric.guards import few_units
from statkern._resampling.metric.named import Options, contrast_of
from statkern._resampling.problems import build_problem
from statkern._resampling.settings import Settings
from statkern._resampling.statistics.function import Function
from statkern.calibration import ece
from statkern.metrics.catalog import METRICS


def name_of(metric: Any) -> Any:
    """The name of one of statkern's own functions, which is far faster to resample than the function; else `metric`."""
    if getattr(metric, "func", metric) is ece:
        return "ece"
    return next((name for name, known in METRICS.items() if known.function is metric), metric)


def pose_callable(
    metric: Callable[[Any, Any], Any],
    y_true: object,
    models: Mapping[str, object],
    ids: Mapping[str, object],
    options: Options,
    relative: bool,
    nan_policy: NanPolicy,
    settings: Settings,
) -> tuple[Problem, int]:
    """The problem, and the number of rows dropped."""
    for option in options.list_given():
        raise InputError(
            f"{format_argument(option)} is for named metrics",
            parameter=option,
            remedy="set it in your function, as with functools.partial",
        )
    given = align({"y_true": y_true, **models, **ids})
    codes = {name: encode_ids(given[name], name).codes for name in ids if given[name] is not None}
    numbers, text = {}, {}
    for name in ("y_true", *models):
        try:
            numbers[name] = as_numbers(given[name], name)
        except TypeError:  # class names, or answers to be matched
            text[name] = encode_ids(given[name], name)
    codes |= {name: each.codes for name, each in text.items()}
    kept, n_dropped = complete_units(numbers, nan_policy, codes=codes, allow_infinite=True)
    kept |= {name: each.labels[kept[name]] for name, each in text.items()}
    truth = kept["y_true"]
    require_units(len(truth), 2, n_dropped=n_dropped, noun="rows", name="y_true")
    statistic = Function(
        _undefined_without_a_class(metric, truth),
        [(truth, kept[name]) for name in models],
        name="metric",
        workers=settings.workers,
        may_be_undefined=True,
    )
    design = make_design(len(truth), kept.get("cluster"), kept.get("strata"))
    arms = [Arm(statistic, design)]
    return build_problem(contrast_of(models, relative), lambda each: Problem(arms, each, [few_units])), n_dropped


def _undefined_without_a_class(metric: Callable[[Any, Any], Any], truth: Array) -> Callable[[Array, Array], Any]:
    """Many metrics refuse a resample that lacks a class. Any other error is the user's to see."""
    has_classes = truth.ndim == 1 and (truth.dtype.kind != "f" or (truth == truth.round()).all())
    classes = _count_classes(truth) if has_classes else 0

    def guarded(y_true: Array, predictions: Array) -> Any:
        try:
            return metric(y_true, predictions)
        except ValueError:
            if classes and _count_classes(y_true) < classes:
                return math.nan
            raise

    return guarded


def _count_classes(truth: Array) -> int:
    return len(encode_ids(truth, "y_true").labels)

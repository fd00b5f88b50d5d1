"""Turn a named metric and a test set into a problem for the engine."""

import inspect
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Floats, first_place
from statkern._core.options import NanPolicy
from statkern._core.units import require_units
from statkern._resampling import samples
from statkern._resampling.contrast import Contrast
from statkern._resampling.design import Design, make_design
from statkern._resampling.engine import Arm, Problem
from statkern._resampling.intervals.proportions import Proportions
from statkern._resampling.intervals.skewed import build_right_skew_guards
from statkern._resampling.metric.areas import AreaStatistic
from statkern._resampling.metric.confusion import confusion_statistic
from statkern._resampling.metric.errors import R2, RootMeanSquare
from statkern._resampling.metric.guards import few_units, unseen_outcomes
from statkern._resampling.problems import build_problem, pose
from statkern._resampling.settings import Settings
from statkern.metrics.catalog import Metric, find_metric
from statkern.metrics.error_sums import row_errors
from statkern.metrics.probability_metrics import log_loss_rows
from statkern.metrics.sample import Sample
from statkern.metrics.value_metrics import in_logs

_SQUARED_ERROR_METRICS = ("mse", "rmse", "rmsle")


class Options(NamedTuple):
    """The metrics' own options, with their defaults."""

    pos_label: Any = None
    average: Any = "auto"
    labels: Any = None
    zero_division: Any = None
    from_logits: bool = False

    def list_given(self) -> list[str]:
        """Return the names of the options that differ from their defaults."""
        return [
            name
            for name, value, default in zip(self._fields, self, Options(), strict=True)
            if value is not default and not (isinstance(value, (str, np.bool_)) and value == default)
        ]

    def average_or(self, default: str) -> Any:
        if self.average is None:
            raise InputError(
                f"an interval is for one number, so pass {format_argument('average', 'macro')}, or labels=[k] too for "
                "class k",
                parameter="average",
            )
        return default if self.average == "auto" else self.average


class InfiniteLossError(InputError):
    """A model gave probability 0 to something that happened."""

    def __init__(self, sample: Sample, model: str, losses: Floats) -> None:
        infinite = np.isinf(losses)
        first = "" if sample.n_dropped else f", first at {first_place(model, infinite)}"
        super().__init__(
            f"the log loss is infinite: {model} gives the true class probability 0 in {infinite.sum():,} of "
            f"{len(sample):,} rows{first}"
        )
        self.n, self.n_dropped = len(sample), sample.n_dropped


def contrast_of(models: Mapping[str, object], relative: bool) -> Contrast:
    return Contrast("single" if len(models) == 1 else "lift" if relative else "gap")


def pose_named(
    name: str,
    y_true: object,
    models: Mapping[str, object],
    ids: Mapping[str, object],
    options: Options,
    relative: bool,
    nan_policy: NanPolicy,
    settings: Settings,
) -> tuple[Problem, int]:
    """The problem, and the number of rows dropped."""
    metric = find_metric(name)
    if name == "log_loss" and options.from_logits:
        metric = metric._replace(takes="scores", rows=lambda *given: log_loss_rows(*given, from_logits=True))
    elif options.from_logits and metric.takes != "scores":
        raise InputError(
            f"{name} does not take logits", parameter="from_logits", remedy=f"turn them into {metric.takes} first"
        )
    sample = metric.read(
        y_true, models, ids=ids, nan_policy=nan_policy, pos_label=options.pos_label, labels=options.labels
    )
    _reject_unused_options(name, metric, sample, options)
    require_units(len(sample), 2, n_dropped=sample.n_dropped, noun="rows", name="y_true")
    design = make_design(len(sample), sample.ids.get("cluster"), sample.ids.get("strata"))
    contrast = contrast_of(models, relative)

    if metric.rows is not None:
        problem = _pose_mean(name, metric, sample, design, contrast, settings)
    elif metric.takes == "labels":
        tallies = confusion_statistic(name, sample, design, options.average_or("binary"), options.zero_division)
        arms, guards = [Arm(tallies, design)], partial(tallies.formulas.guards, design=design)
        problem = build_problem(contrast, lambda each: Problem(arms, each, [partial(guards, contrast=each)]))
    elif metric.takes == "scores":
        areas = AreaStatistic(name, sample, design, options.average_or("macro"), settings.workers)
        arms = [Arm(areas, design)]
        problem = build_problem(contrast, lambda each: Problem(arms, each, [partial(areas.guards, contrast=each)]))
    else:
        values = in_logs(sample) if name == "rmsle" else sample
        errors = np.array([_finite(row_errors(values.truth, values.predictions[model], 1)) for model in models])
        statistic = R2(errors, sample) if name == "r2" else RootMeanSquare(errors)
        arms = [Arm(statistic, design)]
        problem = build_problem(contrast, lambda each: Problem(arms, each, [few_units]))
    if name in _SQUARED_ERROR_METRICS and contrast.kind == "single":
        problem = replace(problem, guards=[*problem.guards, build_right_skew_guards])
    return problem, sample.n_dropped


def _reject_unused_options(name: str, metric: Metric, sample: Sample, options: Options) -> None:
    """Reject each option that the metric lacks, unless it only restates what the metric does."""
    has_classes = metric.takes != "values"
    is_redundant = {
        "pos_label": has_classes,  # `read_sample` has checked it
        "labels": has_classes and len(sample.labels or ()) == len(sample.classes),
        "from_logits": all(each.ndim == 1 for each in sample.predictions.values()),
    }
    for option in options.list_given():
        if not is_redundant.get(option) and option not in inspect.signature(metric.function).parameters:
            # The sigmoid keeps the order of the rows, but the softmax changes it within a column.
            conversion = ", and pass statkern.softmax of the logits" if option == "from_logits" else ""
            raise InputError(
                f"{format_argument(option)} has no effect on {name}", parameter=option, remedy=f"omit it{conversion}"
            )


def _pose_mean(
    name: str, metric: Metric, sample: Sample, design: Design, contrast: Contrast, settings: Settings
) -> Problem:
    """The bootstrap's own problem for a mean, with its exact intervals for 0/1 scores."""
    assert metric.rows is not None
    scores = []
    for model in sample.predictions:
        values = metric.rows(sample, model)
        if name == "log_loss" and values.max() == math.inf:
            raise InfiniteLossError(sample, model, values)
        scores.append(_finite(values)[None] if metric.takes == "values" else values[None])
    problem = pose([samples.Sample(scores, [], design, 0, False, None)], "mean", contrast.kind == "lift", settings)
    if any(isinstance(guard, Proportions) for guard in problem.guards):
        return problem

    def add_guards(each: Contrast) -> Problem:
        base = problem if each == contrast else problem.absolute
        assert base is not None
        guards = (
            few_units
            if each.kind == "lift" or metric.takes == "values"
            else partial(unseen_outcomes, sample=sample, metric=metric)
        )
        return replace(base, guards=[guards, *base.guards], bounds=each.bounds(0.0, math.inf))

    return build_problem(contrast, add_guards)


def _finite(errors: Floats) -> Floats:
    if errors.max() == math.inf:
        raise InputError("the errors overflow float64", remedy="divide y_true and the predictions by a common scale")
    return errors

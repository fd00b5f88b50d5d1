"""Read one held-out set: the truth, and each model's predictions in the form that a metric takes."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from statkern._core.errors import InputError, format_argument, format_list
from statkern._core.ids import encode_ids
from statkern._core.inputs import Array, Floats, Integers, Mask, first_place
from statkern._core.options import check_number
from statkern._table.columns import format_label
from statkern._table.read_predictions import AlignedPredictions
from statkern._table.selection import as_list
from statkern._table.text import Strings, parse_strings
from statkern.metrics.catalog import Metric
from statkern.metrics.sample import Sample, read_sample
from statkern.metrics.scored_classes import in_class_order

type Kind = Literal["labels", "probabilities", "scores", "values"]

_FEW_CLASSES = 20
_NEAR_MISS = 0.2  # of the labels' range; a wrong class is typically 0.29 of it away
_MOST_UNKNOWN = 0.05


class Predicted(NamedTuple):
    """One model's predictions for all rows, which rows count, and those rows as the metric reads them."""

    values: Array
    present: Mask
    sample: Sample


@dataclass(frozen=True)
class HeldOut:
    """Aligned arrays of one length. The keys of `predictions` are what messages call them."""

    truth: Array
    predictions: Mapping[str, Array]
    cluster: Integers | None
    pos_label: Any
    labels: Any
    threshold: float | None

    @classmethod
    def build(
        cls,
        aligned: AlignedPredictions,
        pos_label: Any,
        labels: Any,
        threshold: float | None,
        *,
        has_text_options: bool,
    ) -> Self:
        """If `has_text_options`, classes in `pos_label` and `labels` get the type of the labels' column."""
        truth, arrays = aligned.truth, dict(aligned.predictions)
        if has_text_options:
            pos_label = None if pos_label is None else _convert_class(pos_label, truth)
            labels = None if labels is None else [_convert_class(label, truth) for label in as_list(labels, [])]
        if frames := [name for name in arrays if hasattr(aligned.sources.get(name), "columns")]:
            classes = sorted(encode_ids(truth, "y_true").labels.tolist()) if labels is None else list(labels)
            classes = [int(label) if isinstance(label, float) and label.is_integer() else label for label in classes]
            arrays |= {name: in_class_order(arrays[name], aligned.sources[name], classes) for name in frames}
        threshold = None if threshold is None else check_number("threshold", threshold)
        return cls(truth, arrays, aligned.cluster, pos_label, labels, threshold)

    def check_options_used(self, metrics: Sequence[Metric], options: Mapping[str, Any]) -> None:
        """Raise InputError for an option that none of the named `metrics` would use."""
        used = {name for metric in metrics for name in inspect.signature(metric.function).parameters}
        if self.n_classes <= 2:
            used -= {"average"} if all(metric.takes != "labels" for metric in metrics) else set()
        if any(metric.takes == "labels" for metric in metrics):
            used |= {"pos_label", "labels"}
            used |= {"threshold"} if {"probabilities", "scores"} & set(self.kinds.values()) else set()
        given = {"pos_label": self.pos_label, "labels": self.labels, "threshold": self.threshold, **options}
        for name in (name for name, value in given.items() if value is not None and name not in used):
            cause = f"{format_argument(name)} has no effect on these metrics and predictions"
            raise InputError(
                cause, parameter=name, remedy=f"omit it, or select others with {format_argument('metrics', ...)}"
            )
        if self.pos_label is not None and self.n_classes > 2:
            raise InputError(
                f"{format_argument('pos_label')} applies to two classes, but there are {self.n_classes:,}",
                parameter="pos_label",
                remedy=f"omit it; {format_argument('labels', ...)} selects the classes to average over",
            )

    @cached_property
    def has_truth(self) -> Mask:
        """Which rows have a true label."""
        return encode_ids(self.truth, "y_true").codes >= 0

    @cached_property
    def n_classes(self) -> int:
        """How many classes there are; 0 for a continuous target."""
        if _has_fractions(self.truth):
            return 0
        widths = [values.shape[1] for values in self.predictions.values() if values.ndim == 2]
        return int(max(len(self._true_classes), *widths, 1))

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """What each model predicts, judged from its values."""
        return {name: self._kind(values) for name, values in self.predictions.items()}

    def default_metrics(self) -> list[str]:
        """The usual metrics that all the predictions support."""
        kinds = set(self.kinds.values())
        if "values" in kinds or self._are_counts():
            return ["rmse", "mae"]
        if "labels" in kinds:
            return ["accuracy"]
        binary = self.n_classes <= 2
        if "probabilities" in kinds:  # a value out of range beside other models' probabilities is then an error
            return ["accuracy", "roc_auc", "brier"] if binary else ["accuracy", "brier"]
        return ["roc_auc"] if binary else ["accuracy"]

    def doubt(self) -> str:
        """How the default metrics take whole numbers that could be classes or amounts; empty if there is no doubt."""
        if (
            self.n_classes <= 2
            or self.truth.dtype.kind not in "iuf"
            or not {*self.kinds.values()} <= {"labels", "values"}
        ):
            return ""
        if self.default_metrics() == ["accuracy"]:
            argument = format_argument("metrics", "mae")
            return f"The labels are read as {self.n_classes:,} classes; for ratings or counts, pass {argument}."
        return f"The labels are read as amounts; for classes, pass {format_argument('metrics', 'accuracy')}."

    def read(self, name: str, metric: Metric) -> Predicted:
        """One model's predictions for a metric. A metric of labels gets the likeliest class."""
        values = self.predictions[name]
        if metric.takes == "labels" and self.kinds[name] in ("probabilities", "scores"):
            values = self._likeliest(name)
        elif metric.takes == "labels" and self.labels is None and self.kinds[name] == "labels":
            self._require_same_coding(name)
        sample = metric.read(self.truth, {name: values}, **self._options)
        present = np.zeros(len(values), bool)
        present[sample.ids["row"]] = True
        return Predicted(values, present, sample)

    def row_scores(self, name: str, metric_name: str, metric: Metric) -> Floats:
        """The value on each row of a metric that is a mean over rows, with NaN where there is no prediction."""
        assert metric.rows is not None
        predicted = self.read(name, metric)
        scores = np.full(len(self.truth), np.nan)
        scores[predicted.present] = metric.rows(predicted.sample, name)
        if (infinite := np.isinf(scores)).any():
            raise InputError(
                f"makes {metric_name} infinite, so no gap exists",
                location=first_place(name, infinite),
                remedy=f"for probabilities of exactly 0 or 1, use {format_argument('metrics', 'brier')} or clip them",
            )
        return scores

    @property
    def _options(self) -> dict[str, Any]:
        rows = {"row": np.arange(len(self.truth))}
        return {"pos_label": self.pos_label, "labels": self.labels, "ids": rows, "nan_policy": "omit"}

    def _are_counts(self) -> bool:
        """Whether whole numbers are amounts: they take many values, and every model mostly misses, but not by much."""
        arrays = (self.truth, *self.predictions.values())
        if self.n_classes <= _FEW_CLASSES or any(x.ndim != 1 or x.dtype.kind not in "iuf" for x in arrays):
            return False
        truth = self.truth.astype(np.float64)
        misses = (np.abs(values - truth) for values in self.predictions.values())
        typical = [np.median(miss[miss > 0]) if 2 * np.sum(miss > 0) > np.sum(miss >= 0) else np.nan for miss in misses]
        return bool(np.min(typical) < _NEAR_MISS * (np.nanmax(truth) - np.nanmin(truth)))

    def _require_same_coding(self, name: str) -> None:
        """Raise InputError for classes that are written another way: in another case, or 0 and 1 for -1 and 1."""
        true, (codes, own) = set(self._true_classes), encode_ids(self.predictions[name], name)
        unknown = np.array([label not in true for label in own.tolist()] + [False])
        normalized = {str(label).strip().casefold() for label in true}
        has_variant = any(label not in true and str(label).strip().casefold() in normalized for label in own.tolist())
        is_recoded = len(own) == len(true) <= _FEW_CLASSES and unknown[codes].sum() > _MOST_UNKNOWN * len(codes)
        are_classes = self.truth.dtype.kind in "OU" and 2 * len(true) <= len(codes)  # and not free-form answers
        if is_recoded or (has_variant and are_classes):
            raise InputError(
                f"y_true has the classes {format_list(self._true_classes)}, but {name} has {format_list(own.tolist())}",
                parameter="y_true",
                remedy=f"write them the same way, or list every class in {format_argument('labels', ...)} if they do "
                "differ",
            )

    @cached_property
    def _true_classes(self) -> list[Any]:
        return list(encode_ids(self.truth, "y_true").labels.tolist())

    def _kind(self, values: Array) -> Kind:
        if not self.n_classes:
            return "values"
        if values.dtype.kind not in "biuf":
            return "labels"
        if values.ndim == 1 and not _has_fractions(values):
            known = self.truth.dtype.kind in "biuf" and self.n_classes <= 2
            ranks = known and len(encode_ids(values, "predictions").labels) > 2  # such as ratings from 1 to 5
            return "scores" if ranks else "labels"
        if values.ndim == 1 and self.n_classes > 2:
            return "values" if self.truth.dtype.kind in "biuf" else "scores"
        return "scores" if ((values < 0) | (values > 1)).any() else "probabilities"

    def _likeliest(self, name: str) -> Array:
        values = self.predictions[name]
        # Without a threshold, one number a row can only be read as a probability.
        takes: Kind = "probabilities" if values.ndim == 1 and self.threshold is None else "scores"
        try:
            sample = read_sample(takes, self.truth, {name: values}, **self._options)
        except InputError as error:
            if self.kinds[name] != "scores" or takes == "scores":
                raise
            remedy = f"for scores that are not probabilities, pass {format_argument('threshold', ...)} or "
            remedy += format_argument("metrics", "roc_auc")
            raise InputError(error.cause, parameter="metrics", location=error.element, remedy=remedy) from None
        if values.ndim == 2 and (self.threshold is None or values.shape[1] > 2):
            codes = sample.predictions[name].argmax(axis=1)
        else:
            sample.require_two_classes("a threshold")
            positive = sample.positive_code()
            above = sample.binary(name)[1] > (0.5 if self.threshold is None else self.threshold)
            codes = np.where(above, positive, 1 - positive)
        classes = np.array(sample.classes)
        likeliest = np.full(len(values), np.nan, np.float64 if classes.dtype.kind in "biuf" else object)
        likeliest[sample.ids["row"]] = classes[codes]
        return likeliest


def _convert_class(label: Any, truth: Array) -> Any:
    if truth.dtype.kind not in "biuf":
        return format_label(label)
    [value] = parse_strings([Strings.encode([str(label)])])[0].values.tolist()
    return label if value != value else int(value) if value.is_integer() else value


def _has_fractions(values: Array) -> bool:
    return values.dtype.kind == "f" and any((np.floor(part) < part).any() for part in (values[:64], values))

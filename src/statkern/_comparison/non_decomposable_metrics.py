"""Compare models on a metric of the whole test set, such as AUC or F1, which gives no row a score of its own."""

import inspect
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from statkern._comparison.held_out import HeldOut
from statkern._comparison.inference.metric_samples import MetricSample
from statkern._comparison.inference.result_columns import ModelPair
from statkern._comparison.inference.settings import Settings
from statkern._comparison.inference.summaries import find_best, find_common_units
from statkern._comparison.results import ModelSummary
from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Array, Integers, Mask
from statkern._significance.standard_errors import count_cosine_terms
from statkern._table.direction import (
    build_direction_error,
    infer_direction,
)
from statkern._table.read_predictions import AlignedPredictions
from statkern.metrics.catalog import METRICS, Metric


class NonDecomposableMetric:
    """One such metric, with every model's predictions read for it. `metric` is from the catalog, or any function."""

    def __init__(
        self,
        name: str,
        metric: Metric | Callable[..., Any],
        data: HeldOut,
        options: dict[str, Any],
        aligned: AlignedPredictions,
    ) -> None:
        self._name, self._data, self._models, self._time_ranks = name, data, aligned.models, aligned.time_ranks
        self._options: dict[str, Any] = {}
        if isinstance(metric, Metric):
            self._function: Callable[..., Any] = metric.function
            self._metric: Any = next(key for key, known in METRICS.items() if known is metric)
            read = [data.read(model, metric) for model in data.predictions]
            self._values, self._present = [each.values for each in read], [each.present for each in read]
            given = {"pos_label": data.pos_label, "labels": data.labels, **options}
            if given["average"] is None and metric.takes == "labels" and data.n_classes > 2:
                given["average"] = "macro"
            if metric.takes == "scores" and data.n_classes <= 2:  # `average` is for the metrics of classes beside it
                given["average"] = None
            known = inspect.signature(metric.function).parameters
            self._options = {key: value for key, value in given.items() if value is not None and key in known}
        else:
            self._function = self._metric = metric
            self._values = list(data.predictions.values())
            self._present = [_complete(data.truth) & _complete(values) for values in self._values]
        self._known: dict[tuple[int, bytes], float] = {}

    def find_direction(self) -> dict[str, bool]:
        """Return the direction of a user's function if it is highest for perfect predictions, which confirms it."""
        truth, perfect = self._data.truth[_complete(self._data.truth)], np.nan
        if infer_direction(self._name) is False:
            return {}
        with suppress(Exception), warnings.catch_warnings(action="ignore"):  # it may not take labels as predictions
            perfect = float(self._function(truth, truth))
        values = [self._score(model, rows) for model, rows in enumerate(self._present)]
        if perfect < min(values):
            raise build_direction_error(f"the metric {self._name!r} is lowest for perfect predictions")
        return {self._name: True} if perfect >= max(values) and perfect > min(values) else {}

    def summarize(self, higher_is_better: bool) -> list[ModelSummary]:
        """Return each model's value on the rows that all have."""
        models, shared = self._models, find_common_units(np.array(self._present))
        rows = self._present if shared is None else [shared] * len(models)
        values = [self._score(model, its_rows) for model, its_rows in enumerate(rows)]
        best = (find_best(np.array(values), higher_is_better) & (shared is not None)).tolist()
        return [
            ModelSummary(model=model, metric=self._name, n=int(its_rows.sum()), mean=value, sd=np.nan, best=is_best)
            for model, its_rows, value, is_best in zip(models, rows, values, best, strict=True)
        ]

    def build_sample(self, pair: ModelPair, higher_is_better: bool, settings: Settings) -> MetricSample:
        data, model, baseline = self._data, self._present[pair.model], self._present[pair.baseline]
        rows, names = model & baseline, [self._models[index] for index in pair[2:]]
        if (n := int(np.count_nonzero(rows))) < 2:
            raise InputError(
                f"a comparison needs at least 2 rows that both {names[0]!r} and {names[1]!r} have, not {n}"
            )
        if settings.missing.fill_value is not None and n < np.count_nonzero(data.has_truth):
            raise InputError(
                f"{format_argument('fill_value')} needs a score for each row, which {self._name} does not have",
                parameter="fill_value",
                remedy=f"select metrics such as accuracy with {format_argument('metrics', ...)}",
            )
        scored_count = int(np.count_nonzero(model | baseline))
        settings.missing.check_dropped(pair.describe(self._models), "examples", n, scored_count, len(rows))
        cluster, blocks = None if data.cluster is None else data.cluster[rows], None
        if cluster is None and self._time_ranks is not None and settings.test == "auto":
            blocks = _split_into_blocks(self._time_ranks[rows])
        return MetricSample(
            rows=np.array([pair.row]),
            design="non_decomposable",
            alternative=settings.get_alternative(higher_is_better),
            metric=self._metric,
            options=self._options,
            truth=data.truth[rows],
            model=self._values[pair.model][rows],
            baseline=self._values[pair.baseline][rows],
            cluster=cluster if blocks is None else blocks,
            scores=(self._score(pair.model, rows), self._score(pair.baseline, rows)),
            dropped_count=len(rows) - n,
            is_binary_auc=self._metric == "roc_auc" and data.labels is None and data.n_classes <= 2,
            has_time_blocks=blocks is not None,
            is_model_first=names[0] < names[1],
        )

    def _score(self, model: int, rows: Mask) -> float:
        key = model, np.packbits(rows).tobytes()
        if key not in self._known:
            self._known[key] = float(self._function(self._data.truth[rows], self._values[model][rows], **self._options))
        return self._known[key]


def _split_into_blocks(time_ranks: Integers) -> Integers:
    """Return each row's block of consecutive periods. Blocks leak more than cosine terms, so there are fewer."""
    count = min(max(3, 2 * count_cosine_terms(len(time_ranks)) // 3 + 1), len(time_ranks))
    return np.argsort(np.argsort(time_ranks)) * count // len(time_ranks)


def _complete(values: Array) -> Mask:
    complete: Mask = (values == values).reshape(len(values), -1).all(axis=1)
    return complete

"""One pair of models on a metric of the whole test set, such as AUC or F1."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from statkern._comparison.inference.result_columns import ResultColumns
from statkern._comparison.inference.samples import Sample
from statkern._comparison.inference.settings import Settings
from statkern._comparison.inference.unit_order import compute_unit_order
from statkern._core.inputs import Array, Integers
from statkern._core.progress import Report
from statkern._resampling import BootstrapResult, bootstrap_metric


@dataclass(frozen=True, kw_only=True)
class MetricSample(Sample):
    """The rows that both models have. `metric` and `options` are arguments of `bootstrap_metric`.

    `is_binary_auc` says that DeLong's test applies, and `has_time_blocks` that the clusters are consecutive periods.
    `is_model_first` orders the two models by name, so that swapping them gives the same resamples.
    """

    metric: Any
    options: Mapping[str, Any]
    truth: Array
    model: Array
    baseline: Array
    cluster: Integers | None
    scores: tuple[float, float]
    dropped_count: int
    is_binary_auc: bool
    has_time_blocks: bool
    is_model_first: bool

    def describe(self, columns: ResultColumns) -> None:
        rows = self.rows
        columns.n[rows] = columns.n_model[rows] = columns.n_baseline[rows] = len(self.truth)
        columns.model_score[rows], columns.baseline_score[rows] = self.scores
        columns.gap[rows], columns.n_dropped[rows] = np.subtract(*self.scores), self.dropped_count

    def resample(self, settings: Settings, progress: Report) -> BootstrapResult[Any]:
        predictions = (self.model, self.baseline) if self.is_model_first else (self.baseline, self.model)
        order = compute_unit_order([self.truth, *predictions], self.cluster)
        return bootstrap_metric(
            self.truth[order],
            self.model[order],
            self.baseline[order],
            metric=self.metric,
            cluster=None if self.cluster is None else self.cluster[order],
            **self.options,
            **settings.get_resampling_options(self.alternative, progress),
        )

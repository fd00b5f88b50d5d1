"""Pairs of models that each have their own units: the arms of an A/B test, or runs with different seeds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy import special

from statkern._comparison.inference.result_columns import ModelPair, ResultColumns
from statkern._comparison.inference.runs import ModelRuns
from statkern._comparison.inference.samples import MeanSample
from statkern._comparison.inference.settings import Settings
from statkern._comparison.inference.two_values import TwoValues, find_two_values
from statkern._comparison.inference.unit_order import compute_unit_order
from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Floats, Integers, Mask
from statkern._core.progress import Report
from statkern._resampling import BootstrapResult, bootstrap
from statkern._significance.pairs import read_columns
from statkern._significance.run_variance import RunVariance, add_independent_runs
from statkern._significance.standard_errors import (
    StandardError,
    add_standard_errors,
    compute_cluster_error,
    compute_cosine_error,
    drop_rounding_error,
)
from statkern._significance.summary import Summary, summarize
from statkern._significance.t_tests import compute_hedges_g, compute_unpaired_difference
from statkern._table.column_names import get_unit_nouns
from statkern._table.scores import AlignedScores, ScoreMatrix


class ModelScores:
    """One model's scores on one metric, with what all of its pairs share."""

    def __init__(self, matrix: ScoreMatrix, index: int) -> None:
        is_present = ~np.isnan(matrix.values[index])
        self.values = matrix.values[index][is_present]
        self.cluster = None if matrix.clusters is None else matrix.clusters[index][is_present]
        self.missing_count = 0 if matrix.missing_counts is None else int(matrix.missing_counts[index])
        repeats = matrix.repeats.get(index)
        self.run_variance: RunVariance | None = None
        if repeats is not None:
            self.run_variance = ModelRuns(repeats.select(is_present)).estimate_variance(self.values)

    @cached_property
    def summary(self) -> Summary:
        return summarize(read_columns({"scores": self.values}, "raise", least=2))

    @cached_property
    def standard_error(self) -> StandardError:
        sd = self.summary.signal_and_noise()[1]
        if self.cluster is None:
            return StandardError(sd / np.sqrt(len(self.values)), self.summary.n - 1.0)
        totals = np.bincount(self.cluster, self.values - self.summary.mean)
        return drop_rounding_error(compute_cluster_error(totals, np.bincount(self.cluster)), sd)

    @cached_property
    def autocorrelated_error(self) -> StandardError:
        value, df = compute_cosine_error((self.values - self.summary.mean)[:, None])
        return StandardError(value * (self.standard_error.value > 0), df)

    @cached_property
    def unit_order(self) -> Integers:
        return compute_unit_order([self.values], self.cluster)

    @property
    def independent_count(self) -> int:
        """The number of clusters, or else of scores."""
        return len(self.values) if self.cluster is None else int(np.count_nonzero(np.bincount(self.cluster)))


@dataclass(frozen=True, kw_only=True)
class UnpairedSample(MeanSample):
    """One pair of models."""

    model: ModelScores
    baseline: ModelScores
    has_time_order: bool

    def describe(self, columns: ResultColumns) -> None:
        rows, model, baseline = self.rows, self.model, self.baseline
        columns.n_model[rows], columns.n_baseline[rows] = len(model.values), len(baseline.values)
        columns.n[rows] = len(model.values) + len(baseline.values)
        columns.n_dropped[rows] = model.missing_count + baseline.missing_count
        columns.model_score[rows], columns.baseline_score[rows] = model.summary.mean, baseline.summary.mean
        columns.gap[rows] = model.summary.mean - baseline.summary.mean
        columns.effect_size[rows] = compute_hedges_g(model.summary, baseline.summary)
        columns.record_standard_error(rows, self.standard_error)

    @property
    def difference(self) -> Floats:
        return compute_unpaired_difference(self.model.summary, self.baseline.summary)

    @cached_property
    def standard_error(self) -> StandardError:
        return add_standard_errors([self.model.standard_error, self.baseline.standard_error])

    def compute_autocorrelated_error(self) -> StandardError:
        return add_standard_errors([self.model.autocorrelated_error, self.baseline.autocorrelated_error])

    @property
    def agreement_probability(self) -> float | None:
        if self.standard_error.value.all():
            return None
        count = self.model.independent_count
        return float(1 / special.binom(count + self.baseline.independent_count, count))

    @property
    def has_runs(self) -> Mask:
        return np.array([bool(self._get_run_variances())])

    def add_run_variance(self, error: StandardError, settings: Settings) -> StandardError:
        if not (variances := self._get_run_variances()):
            return error
        total = add_independent_runs(StandardError(error.value[0], error.df[0]), variances, settings.confidence_level)
        return StandardError(np.array([total.value]), np.array([total.df]))

    def _get_run_variances(self) -> list[RunVariance]:
        return [scores.run_variance for scores in (self.model, self.baseline) if scores.run_variance is not None]

    @cached_property
    def two_values(self) -> TwoValues:
        return find_two_values(self.model.values[:, None], self.baseline.values[:, None])

    @property
    def scale(self) -> Floats:
        return self.two_values.scale

    def resample(self, settings: Settings, progress: Report) -> BootstrapResult[Any]:
        arms = self.model, self.baseline
        model, baseline = (self.two_values.to_binary(arm.values[arm.unit_order, None]) for arm in arms)
        clusters = tuple(arm.cluster[arm.unit_order] for arm in arms if arm.cluster is not None)
        options = settings.get_resampling_options(self.alternative, progress)
        return bootstrap(model, baseline, paired=False, cluster=clusters or None, **options)


def build_unpaired_samples(
    scores: AlignedScores, pairs: Sequence[ModelPair], directions: Mapping[str, bool], settings: Settings
) -> Iterator[UnpairedSample]:
    models = {}
    for metric, matrix in scores.matrices.items():
        for index, name in enumerate(scores.models):
            models[metric, index] = model = ModelScores(matrix, index)
            if model.independent_count < 2:
                units = get_unit_nouns(scores.unit_header)[1] if model.cluster is None else "independent units"
                raise InputError(
                    f"each model needs at least 2 {units}, but for {metric!r:.60} {name!r:.60} has "
                    f"{model.independent_count}",
                    remedy=f"score more, or leave it out with {format_argument('models', ...)}",
                )
    for pair in pairs:
        yield UnpairedSample(
            rows=np.array([pair.row]),
            design="unpaired" if scores.matrices[pair.metric].clusters is None else "unpaired_clusters",
            alternative=settings.get_alternative(directions[pair.metric]),
            model=models[pair.metric, pair.model],
            baseline=models[pair.metric, pair.baseline],
            has_time_order=scores.time_ranks is not None,
        )

"""Batch the pairs of models that have the same units, so that each test runs once for all of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import batched
from typing import Any, Self

import numpy as np

from statkern._comparison.inference.result_columns import ModelPair, ResultColumns
from statkern._comparison.inference.runs import ModelRuns, add_paired_runs
from statkern._comparison.inference.samples import Design, MeanSample
from statkern._comparison.inference.settings import Settings
from statkern._comparison.inference.two_values import TwoValues, find_two_values
from statkern._comparison.inference.unit_order import compute_unit_order
from statkern._core.errors import InputError, PairingError, format_argument
from statkern._core.inputs import Floats, Integers, Mask
from statkern._core.options import Alternative
from statkern._core.progress import Report
from statkern._core.tasks import run_tasks
from statkern._resampling import BootstrapResult, bootstrap
from statkern._significance.pairs import Pairs, count_outcomes, read_pairs
from statkern._significance.standard_errors import (
    StandardError,
    compute_cluster_error,
    compute_cosine_error,
    drop_rounding_error,
)
from statkern._significance.summary import Summary, summarize
from statkern._table.column_names import get_unit_nouns, is_seed_name
from statkern._table.scores import AlignedScores

# Bounds on a batch's scores and on its resampled means, in values: 32 MB an array.
_MAX_SCORES = 2**22
_MAX_RESAMPLED = 2**22
_SECONDS_PER_SORTED_SCORE = 3e-8


@dataclass(frozen=True, kw_only=True)
class PairedSample(MeanSample):
    """Scores of units × pairs with nothing missing. `runs` has each pair's models with repeats, if any have them."""

    pairs: Sequence[ModelPair]
    model: Floats
    baseline: Floats
    dropped_counts: Integers
    cluster: Integers | None
    overlap: float
    time_ranks: Integers | None
    runs: Sequence[list[ModelRuns]]
    has_time_repeats: bool

    def take(self, mask: Mask) -> Self:
        if mask.all():
            return self
        indices = np.flatnonzero(mask).tolist()
        return replace(
            self,
            rows=self.rows[mask],
            pairs=[self.pairs[index] for index in indices],
            model=self.model[:, mask],
            baseline=self.baseline[:, mask],
            dropped_counts=self.dropped_counts[mask],
            runs=self.runs and [self.runs[index] for index in indices],
        )

    def describe(self, columns: ResultColumns) -> None:
        rows, (above, ties, below) = self.rows, self.sign_counts
        columns.n[rows] = columns.n_model[rows] = columns.n_baseline[rows] = len(self.model)
        columns.model_score[rows], columns.baseline_score[rows] = self.model.mean(axis=0), self.baseline.mean(axis=0)
        columns.gap[rows], columns.effect_size[rows] = self.summary.mean, self.summary.effect_size()
        columns.wins[rows], columns.losses[rows] = np.where(
            columns.higher_is_better[rows], (above, below), (below, above)
        )
        columns.ties[rows], columns.n_dropped[rows] = ties, self.dropped_counts
        columns.record_standard_error(rows, self.standard_error)

    @cached_property
    def summary(self) -> Summary:
        return summarize(self._checked_pairs)

    @cached_property
    def sign_counts(self) -> tuple[Integers, Integers, Integers]:
        """Each pair's number of positive, zero and negative differences."""
        return count_outcomes(self._checked_pairs)

    @cached_property
    def _checked_pairs(self) -> Pairs:
        return read_pairs(self.model, self.baseline, "raise")

    @property
    def difference(self) -> Floats:
        return self.summary.signal_and_noise()[0]

    @cached_property
    def standard_error(self) -> StandardError:
        n, sd = len(self.model), self.summary.signal_and_noise()[1]
        if self.cluster is None:
            return StandardError(sd * np.sqrt(1 / n + self.overlap), np.full(len(sd), n - 1.0))
        totals = np.array([np.bincount(self.cluster, column) for column in self.compute_residuals().T]).T
        return drop_rounding_error(compute_cluster_error(totals, np.bincount(self.cluster)), sd)

    def compute_autocorrelated_error(self) -> StandardError:
        order = slice(None) if self.time_ranks is None else np.argsort(self.time_ranks, kind="stable")
        error = compute_cosine_error(self.compute_residuals()[order])
        return drop_rounding_error(error, self.summary.signal_and_noise()[1])

    def compute_residuals(self) -> Floats:
        residuals = self.model - self.baseline
        residuals -= self.summary.mean
        return residuals

    @property
    def has_runs(self) -> Mask:
        return np.array(list(map(bool, self.runs))) if self.runs else np.zeros(len(self.rows), bool)

    def add_run_variance(self, error: StandardError, settings: Settings) -> StandardError:
        values, dfs = np.array(error)
        for index, models in enumerate(self.runs):
            values[index], dfs[index] = add_paired_runs(
                StandardError(values[index], dfs[index]),
                models,
                self.model[:, index] - self.baseline[:, index],
                settings.confidence_level,
                are_shared=self.has_time_repeats,
            )
        return StandardError(values, dfs)

    @cached_property
    def two_values(self) -> TwoValues:
        return find_two_values(self.model, self.baseline)

    @property
    def scale(self) -> Floats:
        return self.two_values.scale

    def resample(self, settings: Settings, progress: Report) -> BootstrapResult[Any]:
        model, baseline = map(self.two_values.to_binary, (self.model, self.baseline))
        sample = replace(self, model=model, baseline=baseline)
        is_proportion = self.cluster is None and self.two_values.mask.all()  # its interval has a closed form
        sample = sample if is_proportion or settings.n_resamples == np.inf else sample.sort_units(settings.workers)
        options = settings.get_resampling_options(self.alternative, progress)
        return bootstrap(sample.model, sample.baseline, cluster=sample.cluster, **options)

    def sort_units(self, workers: int | None) -> Self:
        """Return the sample with each pair's units in an order of its own, which depends only on its differences."""
        model, baseline = np.empty_like(self.model), np.empty_like(self.baseline)

        def sort_pair(pair: int) -> Integers | None:
            order = compute_unit_order([self.model[:, pair] - self.baseline[:, pair]], self.cluster)
            model[:, pair], baseline[:, pair] = self.model[:, pair][order], self.baseline[:, pair][order]
            return None if self.cluster is None else self.cluster[order]

        clusters = run_tasks(sort_pair, len(self.rows), seconds=_SECONDS_PER_SORTED_SCORE * model.size, workers=workers)
        return replace(self, model=model, baseline=baseline, cluster=clusters[0])


def build_paired_samples(
    scores: AlignedScores, pairs: Sequence[ModelPair], directions: Mapping[str, bool], settings: Settings
) -> Iterator[PairedSample]:
    """Yield all `pairs`, in batches. An error for too few units is raised before the first batch."""
    masks: list[Mask] = []
    known: dict[bytes, int] = {}
    pattern = {}
    for metric, matrix in scores.matrices.items():
        for model, present in enumerate(~np.isnan(matrix.values)):
            pattern[metric, model] = known.setdefault(np.packbits(present).tobytes(), len(masks))
            if len(known) > len(masks):
                masks.append(present)
    groups: dict[tuple[int, int, Alternative], list[ModelPair]] = {}
    for pair in pairs:
        one, other = sorted((pattern[pair.metric, pair.model], pattern[pair.metric, pair.baseline]))
        groups.setdefault((one, other, settings.get_alternative(directions[pair.metric])), []).append(pair)
    for (one, other, _), group in groups.items():
        _check_shared_units(scores, group, masks[one], masks[other], settings)
    resample_count = 1 if settings.n_resamples == np.inf else int(settings.n_resamples)
    for (one, other, alternative), group in groups.items():
        shared = masks[one] & masks[other]
        runs = {
            (metric, model): ModelRuns(repeats.select(shared))
            for metric, model in {(pair.metric, model) for pair in group for model in pair[2:]}
            if (repeats := scores.matrices[metric].repeats.get(model)) is not None
        }
        # Four columns cost the bootstrap little more than one, so even the longest go four at a time.
        size = max(1, min(max(4, _MAX_SCORES // len(shared)), _MAX_RESAMPLED // resample_count))
        size = 1 if scores.cluster is not None and settings.test != "auto" else size  # see `PairedSample.sort_units`
        for start in range(0, len(group), size):
            yield _gather_sample(scores, group[start : start + size], shared, runs, alternative, settings)


def _gather_sample(
    scores: AlignedScores,
    pairs: list[ModelPair],
    shared: Mask,
    runs: Mapping[tuple[str, int], ModelRuns],
    alternative: Alternative,
    settings: Settings,
) -> PairedSample:
    units, count = slice(None) if shared.all() else shared, np.count_nonzero(shared)
    keys = [(pair.metric, model) for pair in pairs for model in pair[2:]]
    values = {key: scores.matrices[key[0]].values[key[1]][units] for key in set(keys)}
    unit_counts = {metric: scores.matrices[metric].unit_count for metric in {pair.metric for pair in pairs}}
    design: Design = "folds" if settings.overlap else "paired" if scores.cluster is None else "clusters"
    return PairedSample(
        rows=np.array([pair.row for pair in pairs]),
        design=design,
        alternative=alternative,
        pairs=pairs,
        model=np.array([values[key] for key in keys[::2]]).T,
        baseline=np.array([values[key] for key in keys[1::2]]).T,
        dropped_counts=np.array([unit_counts[pair.metric] - count for pair in pairs]),
        cluster=None if scores.cluster is None else scores.cluster[units],
        overlap=settings.overlap,
        time_ranks=None if scores.time_ranks is None else scores.time_ranks[units],
        runs=[[runs[key] for key in both if key in runs] for both in batched(keys, 2, strict=True)] if runs else [],
        has_time_repeats=scores.has_time_repeats,
    )


def _check_shared_units(
    scores: AlignedScores, pairs: list[ModelPair], one: Mask, other: Mask, settings: Settings
) -> None:
    """Raise InputError if the `pairs`, whose models have the units `one` and `other`, share too few of them."""
    count, (unit, units) = int(np.count_nonzero(one & other)), get_unit_nouns(scores.unit_header)
    if count == len(scores.units) >= 2:
        return
    pair = max(pairs, key=lambda pair: scores.matrices[pair.metric].unit_count)
    matrix, scored_count = scores.matrices[pair.metric], int(np.count_nonzero(one | other))
    has_different_seeds = (
        count < scored_count and is_seed_name(scores.unit_header) and settings.missing.nan_policy == "auto"
    )
    if count >= 2 and not has_different_seeds:
        settings.missing.check_dropped(pair.describe(scores.models), units, count, scored_count, matrix.unit_count)
        return
    sizes = [f"{scores.models[i]!r:.60} has {np.count_nonzero(~np.isnan(matrix.values[i])):,}" for i in pair[2:]]
    fact = f"for {pair.metric!r:.60} {sizes[0]}, {sizes[1]} and they share"
    if has_different_seeds:
        remedy = f"pass {format_argument('paired', False)} to use every run"
        if count >= 2:
            remedy += f", or {format_argument('nan_policy', 'omit')} if equal numbers mean the same data split or order"
        raise InputError(f"the models have different {units}: {fact} {count:,}", parameter="paired", remedy=remedy)
    shared = f"one {unit}" if count else "none"
    cause = f"a comparison needs at least 2 {units} that both models have, but {fact} {shared}"
    if len(scores.units) >= 2:
        remedy = f"leave a model out with {format_argument('models', ...)}, or check that they use the same identifiers"
        raise PairingError(cause, remedy=remedy)
    remedy = f"to compare over seeds, name their column with {format_argument('unit', ...)}"
    raise InputError(cause, remedy=remedy if scores.has_repeats else f"score more {units}")

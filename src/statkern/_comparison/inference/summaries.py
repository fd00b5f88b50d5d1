"""The parts of a result that describe the data and the settings."""

from collections.abc import Iterator, Mapping

import numpy as np

from statkern._comparison.inference.result_columns import ResultColumns
from statkern._comparison.inference.settings import Settings
from statkern._comparison.results import MOST_UNITS_KEPT, ModelSummary, Protocol, UnitScores
from statkern._core.inputs import Floats, Mask
from statkern._core.seeds import resolve_seed
from statkern._significance.pairs import pair_signs, read_columns
from statkern._significance.summary import summarize
from statkern._table.column_names import get_unit_nouns
from statkern._table.direction import Directions
from statkern._table.scores import AlignedScores


def build_protocol(
    columns: ResultColumns, scores: AlignedScores, directions: Directions, settings: Settings
) -> Protocol:
    unit, units = get_unit_nouns(scores.unit_header)
    is_random = (columns.is_resampled or columns.is_monte_carlo.any()) and settings.n_resamples < np.inf
    is_retrained = scores.has_repeats or bool(settings.overlap) or settings.temporal
    is_retrained |= unit in ("fold", "seed", "run", "repeat", "repetition", "replicate", "resample")
    return Protocol(
        unit=unit,
        units=units,
        pairs=settings.pairs,
        alternative=settings.alternative,
        adjust=settings.adjust,
        confidence_level=float(settings.confidence_level),
        alpha=settings.alpha,
        n_clusters=_count_clusters(scores),
        one_run=not is_retrained,
        n_resamples=int(settings.n_resamples) if is_random else None,
        seed=resolve_seed(settings.rng) if is_random else None,
        assumed_directions=directions.assumed,
        paired=scores.is_paired,
        run_variance=bool(columns.has_run_variance.any()),
    )


def _count_clusters(scores: AlignedScores) -> int | None:
    if scores.cluster is not None:
        return int(np.count_nonzero(np.bincount(scores.cluster)))
    matrices = [matrix.clusters for matrix in scores.matrices.values() if matrix.clusters is not None]
    return max(
        (sum(int(np.count_nonzero(np.bincount(row + 1)[1:])) for row in rows) for rows in matrices), default=None
    )


def find_common_units(present: Mask) -> Mask | None:
    """The units that every model has, from models × units; None if they are too few to stand for the rest."""
    shared = np.asarray(present.all(axis=0))
    return shared if 2 * shared.sum() >= max(4, int(present.any(axis=0).sum())) else None


def find_best(values: Floats, higher_is_better: bool) -> Mask:
    """Which entries tie with the best of their row."""
    best = (np.fmax if higher_is_better else np.fmin).reduce(values, axis=-1, keepdims=True)
    ties: Mask = pair_signs(values.ravel(), np.broadcast_to(best, values.shape).ravel(), nan_policy="omit") == 0
    return ties.reshape(values.shape) & ~np.isnan(values)


def summarize_models(scores: AlignedScores, directions: Mapping[str, bool]) -> Iterator[ModelSummary]:
    for metric, matrix in scores.matrices.items():
        shared = find_common_units(~np.isnan(matrix.values)) if scores.is_paired else None
        values = matrix.values if shared is None or shared.all() else matrix.values[:, shared]
        moments = summarize(read_columns({"scores": values.T}, "omit", least=2))
        are_comparable = shared is not None or not scores.is_paired
        columns = (moments.n, moments.mean, moments.sd, find_best(moments.mean, directions[metric]) & are_comparable)
        for model, n, mean, sd, is_best in zip(scores.models, *(column.tolist() for column in columns), strict=True):
            yield ModelSummary(model=model, metric=metric, n=n, mean=mean, sd=sd, best=is_best)


def get_unit_scores(scores: AlignedScores, directions: Mapping[str, bool]) -> tuple[UnitScores, ...]:
    if len(scores.units) > MOST_UNITS_KEPT or not scores.is_paired:
        return ()
    labels, tables = tuple(scores.units.get_labels(np.arange(len(scores.units)))), []
    for metric, matrix in scores.matrices.items():
        mean, sd = matrix.values.T.copy(), None if matrix.sd is None else matrix.sd.T.copy()
        best = find_best(mean, directions[metric])
        tables.append(UnitScores(metric=metric, units=labels, models=scores.models, mean=mean, sd=sd, best=best))
    return tuple(tables)

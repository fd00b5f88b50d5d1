"""Compare models by their scores for each unit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from statkern._comparison.inference.pipeline import Pipeline
from statkern._comparison.inference.settings import Adjust, Pairing, Settings, Test
from statkern._comparison.results import Comparison
from statkern._core.errors import InputError, PairingError, format_argument, format_list
from statkern._core.options import Alternative, check_count, check_flag
from statkern._core.progress import Progress
from statkern._core.seeds import Rng
from statkern._io.api import load_paths
from statkern._io.source import ReadOptions
from statkern._table.column_names import is_fold_name
from statkern._table.direction import (
    Direction,
    build_direction_error,
    get_metric_term,
    resolve_directions,
)
from statkern._table.missing_scores import MissingScorePolicy, MissingScores
from statkern._table.read_scores import read_scores
from statkern._table.scores import AlignedScores
from statkern._table.selection import ColumnSelection

_LABELS_READ = 20


def compare(
    data: Any,
    *,
    score: str | Sequence[str] | None = None,
    model: str | None = None,
    unit: str | Sequence[str] | None = None,
    baseline: object = None,
    models: Sequence[Any] | None = None,
    pairs: Pairing = "baseline",
    paired: bool = True,
    repeat: str | None = None,
    independent_repeats: bool = False,
    cluster: Any = None,
    folds: int | None = None,
    nan_policy: MissingScorePolicy = "auto",
    fill_value: float | None = None,
    higher_is_better: Direction = None,
    test: Test = "auto",
    alternative: Alternative = "two-sided",
    adjust: Adjust = "holm",
    confidence_level: float = 0.95,
    n_resamples: float = 10_000,
    rng: Rng = 0,
    workers: int | None = None,
    progress: Progress = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> Comparison:
    """Say whether each model is really better than the baseline, from their scores on many units.

    Parameters
    ----------
    data : mapping, data frame, path or list of paths
        Model name to scores or to a table of them (such as ``cross_validate`` returns), or one pandas, Polars or Arrow
        table: long, or wide with a column for each model. A table can be given as the path of a file, and a list of
        paths has a file for each model.
    score, model, unit : str, optional
        The columns of a long table, inferred where only one reading makes sense. `score` may list several metrics,
        and `unit` several columns that name a unit together. For a mapping, they just name the metric and the unit.
    baseline, models, pairs : optional
        The model to compare with, the models to keep, and "all" to compare every pair. The default baseline is the
        model named "baseline" or "control", or else the first.
    paired : bool
        False if each model has its own units, like the arms of an A/B test or runs with different seeds. All scores
        are then used, `unit` is optional, and rows with one `unit` form a cluster.
    repeat : str, optional
        The column of seeds, samples or dates to average over. A repeat may move all units together, and the test
        includes that variance.
    independent_repeats : bool
        Whether each repeat of a unit is an independent draw, like a language model's samples. The test is then on the
        units' means, which has more power.
    cluster : str or array_like, optional
        The column, or the ids, of groups within which units are not independent, such as questions on one passage.
    folds : int, optional
        The k of k-fold cross-validation, if the units are its folds: 5 for 5 × 5.
    nan_policy : {"auto", "raise", "omit"}
        A pair of models drops the units that either has no score for: at most 5% of them, none, or any number.
    fill_value : float, optional
        The score to use for each missing one, such as 0 for a failed request.
    higher_is_better : bool or mapping from metric to bool, optional
        By default as the metric's name shows. An unknown name is an error; without a name, higher is assumed.
    test : {"auto", "paired_t", "corrected_t", "welch_t", "hac_t", "wilcoxon", "sign", "permutation", "bootstrap"}
        "auto" chooses for each pair from the design and the scores, and the report says why.
    alternative : {"two-sided", "greater", "less"}
        "greater" asks whether a model is better than the baseline, whichever way the metric points.
    adjust : {"holm", "bonferroni", "fdr_bh", "fdr_by", "none"}
        How the p-values of all rows are adjusted for their number.
    confidence_level : float
        The coverage of each interval; alpha is one minus it.
    n_resamples, rng, workers, progress : optional
        As in `bootstrap`. The seed is fixed by default, so a report repeats.
    encoding, decimal, header, sheet : optional
        How files are read, as in `read_table`.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> old = [0.71, 0.64, 0.80, 0.58, 0.69, 0.75, 0.62, 0.77]
    >>> new = [0.74, 0.66, 0.81, 0.63, 0.70, 0.79, 0.65, 0.76]
    >>> row = stk.compare({"old": old, "new": new})["new"]
    >>> round(row.gap, 4), round(row.pvalue, 4), row.wins, row.verdict
    (0.0225, 0.0125, 7, 'better')
    """
    missing = MissingScores(nan_policy, fill_value)
    folds = None if folds is None else check_count("folds", folds, least=2)
    check_flag("paired", paired)
    check_flag("independent_repeats", independent_repeats)
    selection = ColumnSelection(
        score,
        model,
        unit,
        repeat,
        cluster,
        models,
        baseline,
        folds,
        missing,
        paired=paired,
        independent_repeats=independent_repeats,
    )
    settings = Settings(
        pairs=pairs,
        baseline=baseline,
        test=test,
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
        n_resamples=n_resamples,
        rng=rng,
        workers=workers,
        progress=progress,
        missing=missing,
    )
    try:
        scores = read_scores(load_paths(data, ReadOptions(encoding, decimal, header, sheet, workers)), selection)
        return _compare_scores(scores, higher_is_better, settings)
    except PairingError as error:
        if not paired or folds is not None:
            raise
        remedy = f"{error.remedy}; " * bool(error.remedy)
        remedy += f"if each model has its own units, pass {format_argument('paired', False)}"
        raise InputError(error.cause, parameter=error.parameter, location=error.location, remedy=remedy) from None


def _compare_scores(scores: AlignedScores, higher_is_better: Direction, settings: Settings) -> Comparison:
    directions = resolve_directions(list(scores.matrices), higher_is_better, scores.known_directions, scores.models)
    has_clusters = scores.cluster is not None or any(matrix.clusters is not None for matrix in scores.matrices.values())
    if scores.folds is not None:
        if has_clusters or not scores.is_paired:
            conflict = "the clusters" if scores.is_paired else format_argument("paired", False)
            raise InputError(
                f"the corrected t-test for cross-validation folds would ignore {conflict}",
                parameter="folds",
                remedy=f"omit {format_argument('cluster' if scores.is_paired else 'paired')}",
            )
        costs = [name for name, higher in directions.higher_is_better.items() if not higher]
        settings = replace(settings, overlap=1 / (scores.folds - 1))
        scores = _as_folds(scores, scores.folds, costs if higher_is_better is None else [])
    elif settings.test == "auto" and not has_clusters:
        _require_independent(scores)
    if scores.repeat_in_unit is not None:
        note = (
            f"Each value of {scores.repeat_in_unit!r} counts as an independent unit. If it repeats the same units, "
            f"the intervals are too narrow: pass {format_argument('repeat', scores.repeat_in_unit)} instead."
        )
        scores = replace(scores, notes=(*scores.notes, note))
    return Pipeline(scores, directions, settings).compare()


def _as_folds(scores: AlignedScores, folds: int, costs_by_name: list[str]) -> AlignedScores:
    if len(scores.units) < folds:
        raise InputError(
            f"{format_argument('folds', folds)} is the k of k-fold cross-validation, but there are "
            f"{len(scores.units)} scores",
            parameter="folds",
        )
    for metric in costs_by_name:
        if np.fmax.reduce(scores.matrices[metric].values, axis=None) < 0:
            raise build_direction_error(f"{metric!r} is always negative, as scikit-learn's scorers make a cost")
    return scores if scores.unit_header else replace(scores, unit_header="fold")


def _require_independent(scores: AlignedScores) -> None:
    """Raise InputError if the units' names show that they are not an independent sample."""
    if scores.time_in_unit is not None:
        raise InputError(
            f"many units share each value of {scores.time_in_unit!r}, and so are not independent",
            parameter="cluster",
            remedy=f"pass {format_argument('cluster', ...)} with the column that groups dependent rows, or pass "
            f"{format_argument('repeat', scores.time_in_unit)} and remove it from the unit, which allows for both",
        )
    plain_test = format_argument("test", "paired_t" if scores.is_paired else "welch_t")
    labels = [] if scores.units.is_numeric else scores.units.get_labels(np.arange(min(len(scores.units), _LABELS_READ)))
    if is_fold_name(scores.unit_header) or (labels and all(map(is_fold_name, labels))):
        names = [scores.unit_header] if is_fold_name(scores.unit_header) else labels
        raise InputError(
            f"the units, {format_list(names, 2)}, look like "
            "cross-validation folds, on which ordinary tests find gaps that are not there",
            parameter="folds",
            remedy=f"pass {format_argument('folds', ...)} with the k of k-fold for paired folds, or "
            f"{plain_test} if they are independent",
        )
    if 2 * sum(get_metric_term(label, exact=True) is not None for label in labels) > len(labels):
        raise InputError(
            f"the units, {format_list(labels)}, look like metrics, and a test needs each model's score on many users, "
            "items or seeds",
            parameter="test",
            remedy=f"pass those, or {plain_test} if these are the units",
        )

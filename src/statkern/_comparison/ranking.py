"""Rank many models over several data sets: Friedman's test, then a test for each pair."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from statkern._comparison.groups import find_groups
from statkern._comparison.inference.pipeline import Pipeline
from statkern._comparison.inference.result_columns import ResultColumns
from statkern._comparison.inference.settings import Adjust, Settings
from statkern._comparison.inference.test_selection import SelectedTest
from statkern._comparison.inference.verdicts import is_significant
from statkern._comparison.results import Ranking
from statkern._core.errors import InputError, format_argument, format_list
from statkern._core.options import check_choice, check_flag
from statkern._core.progress import Progress
from statkern._io.api import load_paths
from statkern._io.source import ReadOptions
from statkern._significance import adjust_pvalues, friedman
from statkern._table.column_names import get_unit_nouns, is_fold_name
from statkern._table.direction import (
    Direction,
    Directions,
    resolve_directions,
)
from statkern._table.missing_scores import MissingScorePolicy, MissingScores
from statkern._table.read_scores import read_scores
from statkern._table.scores import AlignedScores, ScoreMatrix
from statkern._table.selection import ColumnSelection

_POSTHOC_TESTS = {
    "wilcoxon": SelectedTest("wilcoxon", "scores on different data sets need not be comparable"),
    "nemenyi": SelectedTest("nemenyi", "it was asked for"),
}


def rank_models(
    data: Any,
    *,
    score: str | None = None,
    model: str | None = None,
    unit: str | Sequence[str] | None = None,
    repeat: str | None = None,
    independent_repeats: bool = False,
    posthoc: Literal["wilcoxon", "nemenyi"] = "wilcoxon",
    models: Sequence[Any] | None = None,
    nan_policy: MissingScorePolicy = "auto",
    fill_value: float | None = None,
    higher_is_better: Direction = None,
    adjust: Adjust = "holm",
    confidence_level: float = 0.95,
    workers: int | None = None,
    progress: Progress = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> Ranking:
    """Rank models over data sets, and say which of them can be told apart.

    Friedman's test asks whether the models differ at all, and only then can a pair get a verdict. Only the data sets
    that every model has are used.

    Parameters
    ----------
    data, score, model, unit, models, nan_policy, fill_value, higher_is_better, adjust, confidence_level
        As in `compare`, with one metric. `nan_policy` limits the data sets that any model lacks.
    independent_repeats, workers, progress
        As in `compare`.
    repeat : str, optional
        The column of seeds or folds. They are averaged first, since only data sets are independent. A seed may move
        all data sets together, so each pair must also pass a t-test that includes that variance.
    posthoc : {"wilcoxon", "nemenyi"}
        Wilcoxon's test of each pair with adjusted p-values, or Nemenyi's test of the gaps in mean rank, whose verdict
        on a pair depends on which other models are in the table.
    encoding, decimal, header, sheet : optional
        How files are read, as in `read_table`.

    Returns
    -------
    Ranking
        Its ``plot()`` is the critical-difference diagram.

    Examples
    --------
    >>> level = np.linspace(0.6, 0.9, 10)
    >>> wobble = np.resize([0.01, -0.01], 10)
    >>> ranking = stk.rank_models({"tree": level, "linear": level + wobble, "forest": level + 0.03})
    >>> ranking.mean_ranks, ranking.groups
    ({'forest': 1.0, 'tree': 2.5, 'linear': 2.5}, (('forest',), ('tree', 'linear')))
    """
    check_choice("posthoc", posthoc, _POSTHOC_TESTS)
    check_flag("independent_repeats", independent_repeats)
    settings = Settings(
        pairs="all", adjust=adjust, confidence_level=confidence_level, workers=workers, progress=progress
    )
    if posthoc == "nemenyi" and adjust != "holm":
        cause = f"{format_argument('adjust')} does not apply to Nemenyi's test, which allows for all pairs itself"
        raise InputError(cause, parameter="adjust", remedy="omit it")
    missing = MissingScores(nan_policy, fill_value)
    scores = read_scores(
        load_paths(data, ReadOptions(encoding, decimal, header, sheet, workers)),
        ColumnSelection(
            score, model, unit, repeat, models=models, missing=missing, independent_repeats=independent_repeats
        ),
    )
    scores, dropped_count = _drop_incomplete_units(scores, missing)
    directions = resolve_directions(list(scores.matrices), higher_is_better, scores.known_directions, scores.models)
    ((metric, matrix),) = scores.matrices.items()
    overall = friedman(matrix.values.T, higher_is_better=directions.higher_is_better[metric])
    settings = replace(settings, friedman=overall, adjust="none" if posthoc == "nemenyi" else adjust)
    order = np.argsort(overall.mean_ranks, kind="stable")
    upper = np.triu_indices(len(order), 1)
    pairs = list(zip(order[upper[0]].tolist(), order[upper[1]].tolist(), strict=True))
    pipeline = Pipeline(scores, directions, settings, model_pairs=pairs)
    columns = pipeline.run_tests(_POSTHOC_TESTS[posthoc])
    columns.n_dropped[:] = dropped_count
    if matrix.repeats or scores.time_ranks is not None:
        _allow_for_dependence(columns, scores, directions, settings, pairs, needs_adjustment=posthoc == "nemenyi")
    differs = np.zeros((len(order), len(order)), bool)
    differs[upper] = is_significant(settings.adjust_pvalues(columns.pvalue), settings)
    ranked = [scores.models[index] for index in order]
    ranking = pipeline.build_report(
        Ranking,
        columns,
        mean_ranks=dict(zip(ranked, overall.mean_ranks[order].tolist(), strict=True)),
        friedman=overall,
        posthoc=posthoc,
        critical_difference=float(overall.critical_difference(settings.alpha)),
        groups=find_groups(ranked, differs),
    )
    return replace(ranking, protocol=replace(ranking.protocol, adjust="nemenyi")) if posthoc == "nemenyi" else ranking


def _allow_for_dependence(
    columns: ResultColumns,
    scores: AlignedScores,
    directions: Directions,
    settings: Settings,
    pairs: list[tuple[int, int]],
    *,
    needs_adjustment: bool,
) -> None:
    """Raise each p-value to that of a t-test that allows for the runs or for time, which rank tests cannot.

    It runs on standardized scores, so that no data set's scale dominates. The intervals extend to contain the t's.
    """
    matrices = {metric: _standardize_units(matrix) for metric, matrix in scores.matrices.items()}
    pipeline = Pipeline(
        replace(scores, matrices=matrices), directions, replace(settings, progress=False), model_pairs=pairs
    )
    test, source = (
        ("seed_t", "the variance between runs") if scores.time_ranks is None else ("hac_t", "autocorrelation")
    )
    dependent, independent = (pipeline.run_tests(SelectedTest(key, "")) for key in (test, "paired_t"))
    pvalues = adjust_pvalues(dependent.pvalue) if needs_adjustment else dependent.pvalue
    columns.pvalue[:], columns.has_run_variance[:] = np.maximum(columns.pvalue, pvalues), dependent.has_run_variance
    columns.test_name[:] += f" and t-test for {source}"
    # Any positive factor from standardized to original units keeps the t interval's position relative to zero.
    with np.errstate(divide="ignore", invalid="ignore"):
        by_width = (columns.ci_high - columns.ci_low) / (independent.ci_high - independent.ci_low)
        by_estimate = np.abs(columns.estimate / dependent.gap) * (dependent.supported_sign != 0)
    scale = np.nan_to_num([by_width, by_estimate], posinf=0).max(axis=0)
    rows = np.flatnonzero(scale)
    columns.ci_low[rows] = np.minimum(columns.ci_low, scale * dependent.ci_low)[rows]
    columns.ci_high[rows] = np.maximum(columns.ci_high, scale * dependent.ci_high)[rows]
    columns.supported_sign[(columns.ci_low <= 0) & (columns.ci_high >= 0)] = 0
    columns.standard_error[rows] = np.maximum(columns.standard_error, scale * dependent.standard_error)[rows]
    columns.standard_error_df[rows] = dependent.standard_error_df[rows]


def _standardize_units(matrix: ScoreMatrix) -> ScoreMatrix:
    """Divide each unit's scores by their standard deviation over all models and repeats."""
    deviations = np.vstack(
        [matrix.values - matrix.values.mean(axis=0), *([] if matrix.sd is None else [np.nan_to_num(matrix.sd)])]
    )
    scales = np.hypot.reduce(deviations, axis=0)
    scales = np.where(scales > 1e-12 * np.abs(matrix.values).max(axis=0), scales, np.inf)  # rounding is no difference
    repeats = {
        model: own._replace(residuals=own.residuals / scales[own.units]) for model, own in matrix.repeats.items()
    }
    return ScoreMatrix(deviations[: len(matrix.values)] / scales, repeats=repeats)


def _drop_incomplete_units(scores: AlignedScores, missing: MissingScores) -> tuple[AlignedScores, int]:
    """The scores on the units that every model has, and the number of other units."""
    if len(scores.matrices) > 1:
        raise InputError(
            "a ranking is on one metric",
            parameter="score",
            remedy=f"pass {format_argument('score', ...)} with one of {format_list(scores.matrices)}",
        )
    if is_fold_name(scores.unit_header):
        raise InputError(
            f"the units, {scores.unit_header!r}, look like cross-validation folds, which are not independent",
            parameter="repeat",
            remedy=f"rank over data sets with the folds as {format_argument('repeat', ...)}, or compare the models on "
            f"one data set with {format_argument('folds', ...)}",
        )
    if (repeat := scores.repeat_in_unit or scores.time_in_unit) is not None:
        raise InputError(
            f"the values of {repeat!r} repeat each data set, and only the data sets are independent",
            parameter="repeat",
            remedy=f"pass {format_argument('repeat', repeat)}, and remove it from the unit",
        )
    (matrix,) = scores.matrices.values()
    is_missing = np.isnan(matrix.values)
    is_scored = ~is_missing.all(axis=0)
    complete, units = np.flatnonzero(~is_missing.any(axis=0)), get_unit_nouns(scores.unit_header)[1]
    missing_counts = (is_missing & is_scored).sum(axis=1)
    names = format_list([scores.models[i] for i in np.argsort(-missing_counts, kind="stable") if missing_counts[i]], 3)
    if len(complete) < 2:
        remedy = f"leave out {names} with {format_argument('models', ...)}" if missing_counts.any() else None
        raise InputError(f"a ranking needs at least 2 {units} that every model has, not {len(complete)}", remedy=remedy)
    missing.check_dropped(
        f"the ranking (from {names})", units, len(complete), int(np.sum(is_scored)), matrix.unit_count
    )
    notes = []
    if missing_counts.any():
        dropped = format_list(scores.units.get_labels(np.flatnonzero(is_missing.any(axis=0) & is_scored)), 3)
        notes.append(f"Dropped the {units} on which {names} had no score: {dropped}.")
    return scores.take(range(len(scores.models)), complete, notes), matrix.unit_count - len(complete)

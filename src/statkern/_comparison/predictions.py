"""Compare models by their predictions for one test set."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from statkern._comparison.held_out import HeldOut
from statkern._comparison.inference.pipeline import Pipeline
from statkern._comparison.inference.settings import Adjust, Pairing, Settings, Test
from statkern._comparison.non_decomposable_metrics import NonDecomposableMetric
from statkern._comparison.results import Comparison
from statkern._core.errors import InputError, format_argument
from statkern._core.options import Alternative
from statkern._core.progress import Progress
from statkern._core.seeds import Rng
from statkern._io.api import load_paths
from statkern._io.source import ReadOptions
from statkern._table.columns import Column
from statkern._table.direction import (
    Direction,
    resolve_directions,
)
from statkern._table.missing_scores import MissingScorePolicy, MissingScores
from statkern._table.read_predictions import AlignedPredictions, read_predictions
from statkern._table.scores import AlignedScores, ScoreMatrix
from statkern._table.selection import ColumnSelection, as_list
from statkern.metrics.catalog import METRICS, Metric, find_metric

type MetricLike = str | Callable[[Any, Any], float]


def compare_predictions(
    y_true: Any,
    predictions: Any,
    *,
    metrics: MetricLike | Sequence[MetricLike] | Mapping[str, MetricLike] | None = None,
    prediction: str | Sequence[str] | None = None,
    unit: str | Sequence[str] | None = None,
    baseline: object = None,
    models: Sequence[Any] | None = None,
    pairs: Pairing = "baseline",
    cluster: Any = None,
    pos_label: Any = None,
    labels: Any = None,
    average: str | None = None,
    zero_division: float | None = None,
    threshold: float | None = None,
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
    """Say whether each model is really better than the baseline, from their predictions for the same test set.

    A metric that is a mean over rows is tested as in `compare`, the AUC by DeLong's test, and any other by the paired
    bootstrap. Each pair uses the rows that both models have.

    Parameters
    ----------
    y_true : array_like or str
        The true class or value of each row, or the name of their column in `predictions`.
    predictions : mapping, data frame, path or list of paths
        Model name to classes, values, the positive class's probability or score, or a column for each class.
        A table or a file has a column for each model. If `y_true` is a name, there can be one for each model.
    prediction, unit : str or list of str, optional
        With a table for each model, its column of predictions (or one for each class), and the one that pairs rows.
    metrics : str, function, or a list or mapping of them, optional
        Names from `statkern.metrics`, or functions of ``(y_true, predictions)``. By default: accuracy for classes;
        accuracy, ROC AUC (of two classes) and the Brier score for probabilities; RMSE and MAE for values.
    cluster : array_like or str, optional
        Each row's group, or their column, if rows within a group are not independent.
    pos_label, labels, average, zero_division : optional
        As in `statkern.metrics`. For over two classes, `average` is "macro" by default.
    threshold : float, optional
        The score above which a row is predicted positive, for metrics of classes. By default, the likeliest class.
    baseline, models, pairs, higher_is_better, test, alternative, adjust, confidence_level
        As in `compare`.
    nan_policy, fill_value, n_resamples, rng, workers, progress
        As in `compare`. A missing prediction is a missing score.
    encoding, decimal, header, sheet : optional
        How files are read, as in `read_table`.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.random(2000) < 0.4
    >>> old, new = (stk.sigmoid(rng.normal(skill * (y - 0.5))) for skill in (1.0, 1.5))
    >>> [(row.metric, row.test, row.verdict) for row in stk.compare_predictions(y, {"old": old, "new": new}).rows]
    [('accuracy', 'sign', 'better'), ('roc_auc', 'delong', 'better'), ('brier', 'paired_t', 'better')]
    """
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
        missing=MissingScores(nan_policy, fill_value),
    )
    predictions = load_paths(predictions, ReadOptions(encoding, decimal, header, sheet, workers))
    selection = ColumnSelection(prediction, unit=unit, cluster=cluster, models=models, baseline=baseline)
    aligned = read_predictions(y_true, predictions, selection)
    options = {"average": average, "zero_division": zero_division}
    try:
        data = HeldOut.build(aligned, pos_label, labels, threshold, has_text_options=isinstance(y_true, str))
        return _compare_aligned(aligned, data, metrics, options, higher_is_better, settings)
    except InputError as error:
        if error.element is None:
            raise
        raise error.with_location(aligned.locate(error.element)) from None


def _compare_aligned(
    aligned: AlignedPredictions,
    data: HeldOut,
    metrics: Any,
    options: dict[str, Any],
    higher_is_better: Direction,
    settings: Settings,
) -> Comparison:
    chosen = _by_name(data.default_metrics() if metrics is None else metrics)
    data.check_options_used([metric for metric in chosen.values() if isinstance(metric, Metric)], options)
    known = {name: metric.higher_is_better for name, metric in chosen.items() if isinstance(metric, Metric)}
    matrices, others = {}, {}
    for name, metric in chosen.items():
        if isinstance(metric, Metric) and metric.rows is not None:
            values = np.array([data.row_scores(model, name, metric) for model in data.predictions])
            matrices[name] = settings.missing.fill(ScoreMatrix(values), data.has_truth)
        else:
            others[name] = NonDecomposableMetric(name, metric, data, options, aligned)
            if higher_is_better is None and name not in known:
                known |= others[name].find_direction()
    directions = resolve_directions(list(chosen), higher_is_better, known)
    scores = AlignedScores(
        models=aligned.models,
        matrices=matrices,
        units=Column(np.arange(len(data.truth))),
        unit_header="example",
        cluster=data.cluster,
        time_ranks=aligned.time_ranks,
        reading=f"{aligned.reading} {data.doubt() if metrics is None else ''}".strip(),
        notes=aligned.notes,
    )
    return Pipeline(scores, directions, settings, other_metrics=others).compare()


def _by_name(metrics: Any) -> dict[str, Any]:
    """Each metric by its name, as the catalog has it if it is there."""
    given = list(metrics.values()) if isinstance(metrics, Mapping) else as_list(metrics, [])
    names = (
        metrics
        if isinstance(metrics, Mapping)
        else [getattr(m, "__name__", "metric") if callable(m) else m for m in given]
    )
    chosen = {
        str(name): next((m for m in METRICS.values() if m.function is metric), metric)
        if callable(metric)
        else find_metric(metric)
        for name, metric in zip(names, given, strict=True)
    }
    if not chosen or len(chosen) < len(given):
        raise InputError(
            f"{format_argument('metrics')} must list one or more metrics with different names, got {list(names)}",
            parameter="metrics",
        )
    return chosen

"""Compare scikit-learn estimators on the same cross-validation splits."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from statkern._comparison.inference.pipeline import Pipeline
from statkern._comparison.inference.settings import Adjust, Pairing, Settings, Test
from statkern._comparison.inference.test_registry import check_test
from statkern._comparison.results import Comparison
from statkern._comparison.splits import Split, draw_splits, follow_time, overlap_of
from statkern._core.errors import InputError, InputTypeError
from statkern._core.extras import require_extra
from statkern._core.options import Alternative
from statkern._core.progress import Progress, reporting
from statkern._core.seeds import Rng, resolve_seed
from statkern._table.columns import Column
from statkern._table.direction import (
    Direction,
    build_direction_error,
    find_cost_words,
    resolve_directions,
)
from statkern._table.scores import AlignedScores, ScoreMatrix
from statkern._table.selection import ColumnSelection, select_models

_MIN_AUTOCORRELATED_SPLITS = 12  # from here, 0.4·T^(2/3) gives two degrees of freedom


def compare_estimators(
    estimators: Mapping[Any, Any],
    X: Any,
    y: Any = None,
    *,
    cv: Any = None,
    groups: Any = None,
    scoring: Any = None,
    baseline: object = None,
    pairs: Pairing = "baseline",
    higher_is_better: Direction = None,
    test: Test = "auto",
    alternative: Alternative = "two-sided",
    adjust: Adjust = "holm",
    confidence_level: float = 0.95,
    n_resamples: float = 10_000,
    rng: Rng = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> Comparison:
    """Cross-validate scikit-learn estimators on the same splits, and compare them by the corrected t-test.

    Splits that follow time get a t-test that allows for autocorrelation. Fewer than 12 get a verdict only with an
    explicit `test`.

    Parameters
    ----------
    estimators : mapping
        Name to estimator. Each is cloned for each split; set its own ``random_state`` to repeat a result.
    X, y, groups, scoring
        As in scikit-learn's ``cross_validate``. Scorers are higher-is-better.
    cv : int, splitter or iterable of splits, optional
        By default 5 × 5 shuffled folds, stratified for classifiers; with `groups`, 5 folds that keep groups whole.
    workers : int, optional
        The processes that fit, as scikit-learn's ``n_jobs``: one by default, since estimators have their own threads.
    baseline, pairs, higher_is_better, test, alternative, adjust, confidence_level, n_resamples, rng, progress
        As in `compare`. `rng` also shuffles the default folds.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> row = stk.compare_estimators({"guess": DummyClassifier(), "bayes": GaussianNB()}, X, y)["bayes"]
    >>> row.metric, row.test, row.wins, row.verdict
    ('accuracy', 'corrected_t', 25, 'better')
    """
    require_extra("sklearn", "compare_estimators")
    from sklearn.base import is_classifier

    if not isinstance(estimators, Mapping):
        raise InputTypeError(
            f"estimators must be a mapping from name to estimator, got {type(estimators).__name__}",
            parameter="estimators",
        )
    models, seed = tuple(map(str, estimators)), resolve_seed(rng)
    select_models(models, ColumnSelection())
    splits = draw_splits(cv, X, y, groups, classifier=all(map(is_classifier, estimators.values())), seed=seed)
    temporal = follow_time(splits)
    settings = Settings(
        pairs=pairs,
        baseline=baseline,
        test=test,
        alternative=alternative,
        adjust=adjust,
        confidence_level=confidence_level,
        n_resamples=n_resamples,
        rng=seed,
        workers=workers,
        progress=progress,
        overlap=0.0 if temporal and test != "corrected_t" else overlap_of(splits),
        temporal=temporal,
    )
    settings.list_model_pairs(models)  # a wrong baseline or test is reported before the fits
    check_test(test, "folds" if settings.overlap else "paired")
    grids = _cross_validate(list(estimators.values()), X, y, groups, splits, _scorers(scoring, estimators), settings)
    has_time_order = temporal and (len(splits) >= _MIN_AUTOCORRELATED_SPLITS or test == "hac_t")
    notes = () if not temporal or (has_time_order and test in ("auto", "hac_t")) else (_temporal_note(test),)
    scores = AlignedScores(
        models=models,
        matrices=grids,
        units=Column(np.arange(len(splits))),
        unit_header="fold",
        notes=notes,
        time_ranks=np.arange(len(splits)) if has_time_order else None,
    )
    if higher_is_better is None:
        _require_negated_costs(grids, scoring)
    direction = resolve_directions(list(grids), higher_is_better, dict.fromkeys(grids, True))
    return Pipeline(scores, direction, replace(settings, progress=False)).compare()


def _scorers(scoring: Any, estimators: Mapping[Any, Any]) -> Any:
    """`scoring` with a name for each metric, and the same for every estimator."""
    from sklearn.base import is_classifier, is_regressor

    if scoring is not None:
        return [scoring] if isinstance(scoring, str) else scoring
    if all(map(is_classifier, estimators.values())):
        return ["accuracy"]
    if all(map(is_regressor, estimators.values())):
        return ["r2"]
    raise InputError("the estimators are not all classifiers or all regressors, so name one metric with scoring=...")


def _require_negated_costs(grids: dict[str, ScoreMatrix], scoring: Any) -> None:
    """Refuse a cost that was made a scorer without ``greater_is_better=False``, which would reverse the verdict."""
    for name, grid in grids.items():
        scorer = scoring.get(name) if isinstance(scoring, Mapping) else scoring
        if callable(scorer) and (grid.values > 0).any() and not (grid.values < 0).any():
            function = getattr(scorer, "__name__", None) or repr(scorer).split(",")[0]  # make_scorer(log_loss, ...)
            if (found := find_cost_words(f"{name} {function}")) and "(d2_" not in function:
                raise build_direction_error(f"the scorer {name!r} is positive, but is named like a cost ({found[0]!r})")


def _cross_validate(
    estimators: list[Any], X: Any, y: Any, groups: Any, splits: list[Split], scoring: Any, settings: Settings
) -> dict[str, ScoreMatrix]:
    from sklearn.utils.parallel import Parallel, delayed

    from statkern._comparison.nested_groups import cross_validate_with_groups

    fits = (
        delayed(cross_validate_with_groups)(estimator, X, y, groups, cv=[split], scoring=scoring, error_score="raise")
        for estimator in estimators
        for split in splits
    )
    results = []
    with reporting(settings.progress, "fit") as report:
        for result in Parallel(n_jobs=settings.workers, return_as="generator")(fits):
            results.append(result)
            report(len(results), len(estimators) * len(splits))
    grids = {}
    for key in (key for key in results[0] if key.startswith("test_")):
        values = np.array([result[key][0] for result in results], np.float64).reshape(len(estimators), -1)
        if np.isinf(values).any():
            raise InputError(
                f"scoring gave an infinite {key.removeprefix('test_')}",
                parameter="scoring",
                remedy="use a bounded score",
            )
        grids[key.removeprefix("test_")] = ScoreMatrix(values)
    return grids


def _temporal_note(test: Test) -> str:
    if test == "auto":
        return f"For a verdict, use {_MIN_AUTOCORRELATED_SPLITS} splits or more, or name a test such as 'paired_t'."
    return (
        "The splits follow time, which the test does not allow for, so it overstates the evidence if the scores drift."
    )

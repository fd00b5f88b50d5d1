"""Draw cross-validation splits once for all estimators, and tell what kind they are."""

from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np

from statkern._core.errors import InputError
from statkern._core.ids import encode_ids
from statkern._core.inputs import Integers

type Split = tuple[Integers, Integers]

_FOLDS = 5
_REPEATS = 5


def draw_splits(cv: Any, X: Any, y: Any, groups: Any, *, classifier: bool, seed: int) -> list[Split]:
    """The (train, test) positions. With `groups`, no split may have a group on both sides."""
    from sklearn import model_selection as selection

    stratified = isinstance(selection.check_cv(_FOLDS, y, classifier=classifier), selection.StratifiedKFold)
    if groups is not None and (cv is None or isinstance(cv, Integral)):
        splitter = (selection.StratifiedGroupKFold if stratified else selection.GroupKFold)(
            _FOLDS if cv is None else cv
        )
    elif cv is None:
        repeated = selection.RepeatedStratifiedKFold if stratified else selection.RepeatedKFold
        splitter = repeated(n_splits=_FOLDS, n_repeats=_REPEATS, random_state=seed % 2**32)
    else:
        splitter = selection.check_cv(cv, y, classifier=classifier)
    splits = [(_positions(train), _positions(test)) for train, test in splitter.split(X, y, groups)]
    if len(splits) < 2:
        raise InputError(
            f"cv must give at least 2 splits, not {len(splits)}",
            parameter="cv",
            remedy="for one test set, use compare_predictions",
        )
    if groups is not None and not follow_time(splits):
        codes = encode_ids(groups, "groups").codes
        if any(np.isin(codes[test], codes[train]).any() for train, test in splits):
            raise InputError(
                "cv puts a group in both the training and the test set, so it ignores groups",
                parameter="cv",
                remedy="use a splitter such as GroupKFold, or leave cv out",
            )
    return splits


def follow_time(splits: list[Split]) -> bool:
    """Whether all splits train on earlier rows, or each tests on rows that the one before never saw."""
    if all(train.max() < test.min() for train, test in splits):
        return True
    return not any(np.isin(later[1], np.concatenate(earlier)).any() for earlier, later in pairwise(splits)) and all(
        np.isin(later[0], np.concatenate(earlier)).any() for earlier, later in pairwise(splits)
    )


def overlap_of(splits: list[Split]) -> float:
    """The ratio of rows that the corrected t-test needs."""
    return sum(len(test) for _, test in splits) / sum(len(train) for train, _ in splits)


def _positions(rows: Any) -> Integers:
    rows = np.asarray(rows)
    return np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64, copy=False)

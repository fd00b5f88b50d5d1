"""Work out which class each score is for.

Where only a convention says so, it is followed unless the scores contradict it. Then the caller is asked.
"""

from collections.abc import Mapping

import numpy as np

from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Array
from statkern.metrics.classes import Column, Label, listing, one_is_positive


def classes_of_scores(
    truth: Column, present: list[Label], listed: list[Label] | None, scores: Mapping[str, Array]
) -> list[Label]:
    """The classes that the scores are for: those of the columns, in order, where there are columns."""
    widths = {name: array.shape[1] if array.ndim == 2 else 2 for name, array in scores.items()}
    name, width = next(iter(widths.items()))
    for other, other_width in widths.items():
        if other_width != width:
            raise InputError(
                f"{name} has scores for {width} classes and {other} for {other_width}",
                parameter=name,
                remedy="they must agree",
            )
    if listed is not None:
        if len(listed) != width:
            raise InputError(
                f"{format_argument('labels')} lists {len(listed)} classes, but {name} has scores for {width}",
                parameter="labels",
            )
        return listed
    if len(present) == width:
        return present
    if all(array.ndim == 1 for array in scores.values()):
        if len(present) == 1:
            return present
        raise InputError(
            f"y_true has {len(present):,} classes, {listing(present)}, so {name} needs a column for each",
            parameter="y_true",
            remedy="for class k against the rest, pass y_true == k",
        )
    if set(present) <= set(range(width)) and (
        0 in present or width == 2 or not any(_counts_from_one(truth, array) for array in scores.values())
    ):
        return list(range(width))
    raise InputError(
        f"{name} has {width} columns, but y_true has {len(present):,} classes, {listing(present)}",
        parameter=name,
        remedy=f"name each column's class with {format_argument('labels', ...)}",
    )


def in_class_order(scores: Array, given: object, classes: list[Label]) -> Array:
    """The scores, with the columns of a data frame matched to the classes if they are named after them."""
    if scores.ndim == 1 or not hasattr(given, "columns"):
        return scores
    names, wanted = list(map(str, getattr(given, "column_names", given.columns))), list(map(str, classes))
    if names in (wanted, list(map(str, range(len(names))))) or set(names) != set(wanted):
        return scores
    place = {name: index for index, name in enumerate(names)}
    return scores[:, [place[name] for name in wanted]]


def implied_positive(truth: Array, classes: list[Label], scores: Mapping[str, Array]) -> Label:
    """The second of two classes, as in ``predict_proba(X)[:, 1]``. None where 1 is positive, or where it is unclear."""
    if len(classes) != 2 or one_is_positive(classes):
        return None
    second = truth == 1
    agree = (array.ndim == 2 or _not_below(array[second], array[~second]) for array in scores.values())
    return classes[1] if all(agree) else None


def _counts_from_one(truth: Column, scores: Array) -> bool:
    """Whether the scores favour the column before the one that a row's label numbers."""
    rows, columns = np.arange(len(scores)), np.array(truth.labels, np.int64)[truth.codes]
    return not _not_below(scores[rows, columns], scores[rows, columns - 1])


@np.errstate(all="ignore")
def _not_below(values: Array, others: Array) -> bool:
    """Whether the first mean is at least the second. Measuring from one of the values keeps equal ones equal."""
    if not (len(values) and len(others)):
        return False
    first, second = (np.subtract(each, np.nan_to_num(values[0]), dtype=np.float64).mean() for each in (values, others))
    return bool(first >= second)

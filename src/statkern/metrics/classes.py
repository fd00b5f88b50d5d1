"""Turn columns of class labels into codes for one sorted list of classes."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from statkern._core.errors import InputError, InputTypeError, format_argument
from statkern._core.ids import encode_ids
from statkern._core.inputs import Array, Integers, as_array, first_place, unwrap_scalar
from statkern.metrics.kernels import totals

type Label = Any
type Labels = Iterable[Label] | None


class Column(NamedTuple):
    """``labels[codes[i]]`` is row i's class. A missing one has code -1."""

    codes: Array
    labels: list[Label]


def one_column(array: Array, name: str, expected: str) -> Array:
    """Refuse all but one value for each row, which a column of shape (n, 1) also is."""
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim > 1:
        raise InputError(f"{name} has shape {array.shape}, but must hold {expected}", parameter=name)
    return array


def read_classes(values: object, name: str, fraction_advice: str) -> Column:
    """Number the labels of one argument. Fractions are refused: they are scores, passed by mistake."""
    expected = f"one class label for each row; for one-hot rows or probabilities, pass {name}.argmax(axis=1)"
    given = as_array(values, name)
    array = one_column(given, name, expected)
    if array.ndim == 0:
        return Column(array, [])
    if array.dtype.kind == "c":
        raise InputTypeError(f"{name} must hold class labels, but it holds complex numbers", parameter=name)
    if array.dtype.kind in "biuf" and (column := _read_bytes(array)) is not None:
        return column
    if isinstance(values, (list, tuple)) and array.dtype.kind in "USf":
        # NumPy turns NaN among text into "nan", and rounds huge integers.
        array = np.fromiter(values if given.ndim == 1 else (row[0] for row in values), object, len(values))
    codes, found = encode_ids(values if array.dtype.kind == "f" and given.ndim == 1 else array, name)
    labels = [label.item() if isinstance(label, np.generic) else label for label in found.tolist()]
    for code, label in enumerate(labels):
        if isinstance(label, float):
            if not label.is_integer():
                location = first_place(name, codes == code)
                raise InputError(f"is {label:g}, not a class label", location=location, remedy=fraction_advice)
            labels[code] = int(label)
    return Column(codes, labels)


def _read_bytes(array: Array) -> Column | None:
    """The usual labels, whole numbers from 0 to 255, are their own codes."""
    ones = array == 1
    count = np.count_nonzero(ones)
    if 0 < count < len(array) and count == np.count_nonzero(array != 0):
        return Column(ones.view(np.uint8), [False, True] if array.dtype.kind == "b" else [0, 1])
    with np.errstate(invalid="ignore"):
        codes = array.astype(np.uint8)
    return without_unused(codes, list(range(256))) if (codes == array).all() else None


def without_unused(codes: Array, labels: list[Label]) -> Column:
    """Forget the labels that only dropped rows had."""
    used = totals.count_rows(codes, len(labels)) > 0
    kept = [labels[code] for code in np.flatnonzero(used)]
    return Column(codes if used[: len(kept)].all() else (np.cumsum(used) - 1)[codes], kept)


def sorted_classes(columns: Mapping[str, Column]) -> list[Label]:
    """Every class that any column holds."""
    try:
        return sorted({label for column in columns.values() for label in column.labels})
    except TypeError:
        held = " and ".join(f"{name} holds {listing(column.labels)}" for name, column in columns.items())
        raise InputTypeError(f"class labels must be all numbers or all text, but {held}") from None


def listed_classes(labels: Iterable[Label]) -> list[Label]:
    """The ``labels`` option as a list."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputTypeError(
            f"{format_argument('labels')} must be a list of classes, got {labels!r}", parameter="labels"
        )
    listed = [label.item() if isinstance(label, np.generic) else label for label in map(unwrap_scalar, labels)]
    if not listed or len(set(listed)) < len(listed):
        raise InputError(
            f"{format_argument('labels')} must list one or more classes, each once; got {listing(listed)}",
            parameter="labels",
        )
    return listed


def places_of(labels: Sequence[Label], classes: Sequence[Label]) -> Integers:
    """Where each label stands among the classes, or -1."""
    place = {label: index for index, label in enumerate(classes)}
    return np.array([place.get(label, -1) for label in labels], np.int64)


def recode(column: Column, classes: Sequence[Label], name: str) -> Array:
    """The column's codes for `classes`, as uint8 or int64."""
    places = places_of(column.labels, classes)
    if (places < 0).any():
        stray = column.labels[int(np.argmin(places))]
        raise InputError(
            f"{name} holds the class {stray!r}, which is not among the labels {listing(classes)}", parameter=name
        )
    if len(classes) > 256:
        return places[column.codes]
    unchanged = column.codes.dtype == np.uint8 and places.tolist() == list(range(len(places)))
    return column.codes if unchanged else places.astype(np.uint8).take(column.codes)


def one_is_positive(classes: Sequence[Label]) -> bool:
    """Whether the classes are 0 and 1, or -1 and 1, which need no ``pos_label``."""
    return set(classes) <= {0, 1} or set(classes) <= {-1, 1}


def positive_class(classes: Sequence[Label], pos_label: Label) -> int:
    """The code of the positive class, or ``len(classes)`` if the only class present is the negative one."""
    if pos_label is None:
        if not one_is_positive(classes):
            raise InputError(
                f"the classes are {listing(classes)}",
                parameter="pos_label",
                remedy=f"say which is positive, as in {format_argument('pos_label', classes[-1])}",
            )
        pos_label = 1
    if not isinstance(pos_label, Hashable):
        raise InputTypeError(
            f"{format_argument('pos_label')} must be one class, got {pos_label!r:.60}", parameter="pos_label"
        )
    if pos_label in classes:
        return classes.index(pos_label)
    if len(classes) > 1 or isinstance(pos_label, str) != isinstance(classes[0], str):
        raise InputError(
            f"{format_argument('pos_label', pos_label)} is not one of the classes, which are {listing(classes)}",
            parameter="pos_label",
        )
    return len(classes)


def check_pos_label(classes: Sequence[Label], pos_label: Label) -> None:
    """Reject a `pos_label` that is not a class, or that cannot affect a metric of more than two classes.

    scikit-learn's default, 1, is accepted wherever it is a class.
    """
    positive_class(classes, pos_label)
    if len(classes) > 2 and pos_label != 1:
        raise InputError(
            f"{format_argument('pos_label', pos_label)} has no effect with over two classes, {listing(classes)}",
            parameter="pos_label",
            remedy=f"omit it, or score that class against the rest by passing y_true == {pos_label!r} and the "
            "predictions for it",
        )


def listing(labels: Sequence[Label]) -> str:
    """A few labels, for a message."""
    return f"[{', '.join(f'{label!r:.40}' for label in labels[:6])}{', ...' if len(labels) > 6 else ''}]"

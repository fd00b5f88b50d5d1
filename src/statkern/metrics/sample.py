"""Read a test set: the truth, one or more models' predictions, weights and ids, checked and lined up."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from statkern._core.errors import InputError
from statkern._core.ids import encode_ids
from statkern._core.inputs import Array, Floats, Mask, as_float64, as_numbers, first_place, unwrap_scalar
from statkern._core.options import NanPolicy
from statkern._core.units import align, complete_units
from statkern._special import faults
from statkern.metrics import classes as class_lists
from statkern.metrics.classes import Column, Label, Labels, listing, one_column
from statkern.metrics.scored_classes import classes_of_scores, implied_positive, in_class_order

#: What a prediction is: a class, any number that rises with the chance of a class, that chance, or a quantity.
type Takes = Literal["labels", "scores", "probabilities", "values"]

LARGEST = np.finfo(np.float64).max
_TRUTH_ADVICE = "y_true comes first, and a continuous target needs a metric such as rmse or mae"


@dataclass(frozen=True)
class Sample:
    """Complete rows of a test set. Class labels, true or predicted, are codes into `classes`."""

    truth: Array
    predictions: dict[str, Array]
    weights: Floats | None
    weight_unit: float  # what the weights have been divided by
    ids: dict[str, Array]
    n_dropped: int
    classes: list[Label]
    labels: list[Label] | None
    pos_label: Label

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def total_weight(self) -> float:
        """The sum of the weights, or the number of rows."""
        return len(self) if self.weights is None else float(self.weights.sum())

    def mean(self, values: Floats) -> float:
        """The weighted mean of a value for each row. A row without weight may be infinite."""
        if self.weights is not None:
            values = np.multiply(values, self.weights, out=np.zeros(len(self)), where=self.weights > 0)
        return float(values.sum()) / self.total_weight

    def positive_code(self) -> int:
        """The code of the positive class among two."""
        return class_lists.positive_class(self.classes, self.pos_label)

    def counted_truth(self) -> Array:
        """The truth of the rows that have any weight."""
        return self.truth if self.weights is None or self.weights.all() else self.truth[self.weights > 0]

    def require_two_classes(self, metric: str) -> None:
        """Refuse a sample in which all the weight is on one true class."""
        truth = self.counted_truth()
        if (truth == truth[0]).all():
            counted = "" if len(truth) == len(self) else " among the rows with any weight"
            raise InputError(
                f"y_true holds only the class {self.classes[truth[0]]!r}{counted}, and {metric} needs rows of two",
                parameter="y_true",
            )

    def binary(self, name: str) -> tuple[Mask, Array]:
        """Whether each row is positive, and one model's scores for that."""
        scores = self.predictions[name]
        if scores.ndim == 2 and scores.shape[1] == 2:
            code = self.positive_code()
            return self.truth == code, scores[:, code]
        if scores.ndim == 2:
            raise InputError(
                f"{name} has columns for {scores.shape[1]} classes, and this needs two",
                parameter=name,
                remedy=f"for class k against the rest, pass y_true == k and {name}[:, k]",
            )
        return self.truth == self.positive_code(), scores

    def counted_binary(self, name: str) -> tuple[Mask, Array, Floats | None]:
        """`binary` and the weights, for the rows that have any weight."""
        positive, scores = self.binary(name)
        if self.weights is None or (counted := self.weights > 0).all():
            return positive, scores, self.weights
        return positive[counted], scores[counted], self.weights[counted]


def read_sample(
    takes: Takes,
    y_true: object,
    predictions: Mapping[str, object],
    *,
    pos_label: Label = None,
    labels: Labels = None,
    sample_weight: object = None,
    ids: Mapping[str, object] | None = None,
    nan_policy: NanPolicy = "raise",
    check: Callable[[Array, str], None] | None = None,
) -> Sample:
    """Pair the arguments, check them, and drop incomplete rows if `nan_policy` allows.

    Messages call each prediction and id by its key. Ids that are None are left out, and the rest come back as codes.
    `check` sees each array of numbers before any row is dropped, so the positions that it names are the caller's.
    """
    ids = {name: values for name, values in (ids or {}).items() if values is not None}
    given = align({"y_true": y_true, **predictions, "sample_weight": sample_weight, **ids})
    columns: dict[str, Column] = {}
    numbers: dict[str, Array] = {}
    for name in ("y_true", *predictions):
        if takes == "labels" or (name == "y_true" and takes != "values"):
            advice = _TRUTH_ADVICE if name == "y_true" else f"apply a threshold to scores first, as in {name} > 0.5"
            columns[name] = class_lists.read_classes(given[name], name, advice)
        else:
            numbers[name] = _read_numbers(given[name], name, takes)
            if check is not None:
                check(numbers[name], name)
    if sample_weight is not None:
        numbers["sample_weight"] = _read_weights(given["sample_weight"])
    codes = {name: column.codes for name, column in columns.items()}
    codes |= {name: encode_ids(given[name], name).codes for name in ids}
    arrays, n_dropped = complete_units(numbers, nan_policy, codes=codes, allow_infinite=takes == "scores")
    if len(arrays["y_true"]) == 0:
        raise InputError(f"all {n_dropped:,} rows lack a value, so none is left" if n_dropped else "y_true is empty")
    weights = arrays.get("sample_weight")
    weights, unit = (None, 1.0) if weights is None else _in_safe_unit(weights)

    if n_dropped:
        columns = {name: class_lists.without_unused(arrays[name], column.labels) for name, column in columns.items()}
    listed = None if labels is None else class_lists.listed_classes(labels)
    classes = class_lists.sorted_classes(columns)
    chosen = {name: arrays[name] for name in predictions}
    scored = takes in ("scores", "probabilities")
    if scored:
        classes = classes_of_scores(columns["y_true"], classes, listed, chosen)
        if listed is None:
            chosen = {name: in_class_order(array, given[name], classes) for name, array in chosen.items()}
    elif takes == "labels":
        classes += _unseen(listed or [], classes)
    chosen |= {name: class_lists.recode(column, classes, name) for name, column in columns.items()}
    truth = chosen.pop("y_true", arrays["y_true"])
    pos_label = unwrap_scalar(pos_label)
    if pos_label is not None and takes != "values":
        class_lists.check_pos_label(classes, pos_label)
    elif scored:
        pos_label = implied_positive(truth, classes, chosen)
    id_codes = {name: arrays[name] for name in ids}
    return Sample(truth, chosen, weights, unit, id_codes, n_dropped, classes, listed, pos_label)


def check_range(array: Array, name: str, low: float, high: float, rule: str) -> None:
    """Refuse a value outside [low, high]. NaN passes."""
    if (
        array.size
        and not (array.min() >= low and array.max() <= high)
        and (bad := (array < low) | (array > high)).any()
    ):
        raise InputError(f"is {array[bad][0]}, but {rule}", location=first_place(name, bad))


def _read_numbers(values: object, name: str, takes: Takes) -> Array:
    array = as_numbers(values, name)
    if takes == "values":
        return one_column(array, name, "one value for each row; score several outputs one at a time")
    if array.ndim != 2 or array.shape[1] < 2:
        array = one_column(array, name, "one score for each row, or a column for each class")
    if takes == "probabilities":
        faults.check_range(name, array, takes, f"statkern.{'softmax' if array.ndim == 2 else 'sigmoid'}({name})")
        if array.ndim == 2:
            faults.check_sums(name, array, takes, (1,), "divide each row by its sum")
    return array


def _read_weights(values: object) -> Floats:
    weights = one_column(as_float64(values, "sample_weight"), "sample_weight", "one weight for each row")
    check_range(weights, "sample_weight", 0, LARGEST, "weights must be finite and not negative")
    return weights


def _in_safe_unit(weights: Floats) -> tuple[Floats, float]:
    """Rescale weights whose products would overflow or vanish."""
    largest = float(weights.max())
    if largest == 0:
        raise InputError(
            "sample_weight is zero for every row", parameter="sample_weight", remedy="at least one must count"
        )
    return (weights, 1.0) if 1e-30 < largest < 1e30 else (weights / largest, largest)


def _unseen(listed: list[Label], classes: list[Label]) -> list[Label]:
    seen = set(classes)
    if listed and seen.isdisjoint(listed):
        raise InputError(f"none of the labels {listing(listed)} is among the classes, which are {listing(classes)}")
    return [label for label in listed if label not in seen]

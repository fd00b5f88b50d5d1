"""Metrics of predicted classes, as functions of each class's true positives, false positives and false negatives."""

import math
import warnings
from collections.abc import Callable
from typing import Literal

import numpy as np

from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Array, Floats
from statkern._core.options import check_choice, check_number, get_choices
from statkern.metrics.classes import listing, places_of
from statkern.metrics.kernels import totals
from statkern.metrics.sample import Sample

type Average = Literal["binary", "micro", "macro", "weighted"]
type ZeroDivision = float | Literal["warn"] | None

#: Each ratio's numerator and denominator from (tp, fp, fn), and what makes it 0/0.
_RATIOS: dict[str, tuple[Callable[[Floats, Floats, Floats], tuple[Floats, Floats]], str]] = {
    "precision": (lambda tp, fp, fn: (tp, tp + fp), "{model} never predicts"),
    "recall": (lambda tp, fp, fn: (tp, tp + fn), "y_true never holds"),
    "f1": (lambda tp, fp, fn: (2 * tp, 2 * tp + fp + fn), "neither y_true nor {model} ever holds"),
}


def cell_totals(codes: Array, cells: int, weights: Array | None) -> Array:
    """The weight in each cell, as [lanes, cells]. `weights` is None, float64[n], or uint8[n, lanes] of counts."""
    if weights is None:
        return totals.count_rows(codes, cells)[None]
    return totals.sum_weights(codes, cells, weights.reshape(len(codes), -1)).T


def pair_codes(first: Array, second: Array, first_size: int, second_size: int) -> Array:
    """One code for each pair of codes, in a byte where that is enough."""
    dtype = np.uint8 if first_size * second_size < 256 else np.int64
    codes: Array = np.multiply(first, second_size, dtype=dtype, casting="unsafe")
    codes += second.view(np.uint8) if second.dtype == np.bool_ else second.astype(dtype, copy=False)
    return codes


class Tally:
    """Sums rows into ``[lanes, 3, classes]``: the true positives, false positives and false negatives of each class."""

    def __init__(self, truth: Array, predicted: Array, classes: int) -> None:
        wrong = truth != predicted
        self._classes = classes
        self.by_truth = pair_codes(truth, wrong, classes, 2)
        self.by_prediction = pair_codes(predicted, wrong, classes, 2)

    def __call__(self, weights: Array | None) -> Floats:
        actual = cell_totals(self.by_truth, 2 * self._classes, weights)
        predicted = cell_totals(self.by_prediction, 2 * self._classes, weights)
        return np.stack([actual[:, ::2], predicted[:, 1::2], actual[:, 1::2]], axis=1, dtype=np.float64)


def tally_of(sample: Sample, model: str) -> Floats:
    """The ``[3, classes]`` tally of one model on the whole sample."""
    tally: Floats = Tally(sample.truth, sample.predictions[model], len(sample.classes))(sample.weights)[0]
    return tally


def accuracy_of(tally: Floats) -> Floats:
    """The share of the weight that is predicted rightly."""
    right, wrong = tally[..., 0, :].sum(axis=-1), tally[..., 2, :].sum(axis=-1)
    return _divide(right, right + wrong)


def mcc_of(tally: Floats) -> Floats:
    """Matthews' correlation. It is NaN if the truth has one class, and else 0, its limit, if the prediction has."""
    tp, fp, fn = np.moveaxis(tally, -2, 0)
    actual, predicted = tp + fn, tp + fp
    total = actual.sum(axis=-1, keepdims=True)
    not_actual, not_predicted = total - actual, predicted.sum(axis=-1, keepdims=True) - predicted
    covariance = (tp * (not_actual - fp) - fp * fn).sum(axis=-1)
    actual_spread, predicted_spread = (actual * not_actual).sum(axis=-1), (predicted * not_predicted).sum(axis=-1)
    correlation = np.clip(_divide(covariance, np.sqrt(actual_spread * predicted_spread), 0.0), -1, 1)
    return np.where(actual_spread > 0, correlation, np.nan)


def mcc_slopes(tally: Floats) -> Floats:
    """The slope of `mcc_of` by each entry of one tally, for moves that add whole rows."""
    tp, fp, fn = tally
    actual, predicted, total = tp + fn, tp + fp, (tp + fn).sum()
    spreads = actual @ (total - actual), predicted @ (predicted.sum() - predicted)
    if min(spreads) <= 0:
        return np.zeros(tally.shape)
    value, scale = mcc_of(tally), math.sqrt(spreads[0] * spreads[1])
    by_truth = (tp.sum() - predicted) / scale - value * (total - actual) / spreads[0]
    by_prediction = -actual / scale - value * (total - predicted) / spreads[1]
    return np.array([by_truth + by_prediction + total / scale, by_prediction, by_truth])


class Ratio:
    """Precision, recall or F1 as a function of tallies.

    The sample's own tally settles what a 0/0 means. Any other 0/0, which only a resample can have, is NaN: it leaves
    that class out of an average.
    """

    def __init__(
        self, name: str, sample: Sample, model: str, tally: Floats, average: Average | None, zero_division: ZeroDivision
    ) -> None:
        if average is not None:
            check_choice("average", average, get_choices(Average))
        self._parts, reason = _RATIOS[name]
        self._average = average
        self._classes = _chosen_classes(sample, model, average)
        counts = self._pooled(tally)
        if average == "binary" and counts.any():  # a positive class without rows need not be in `labels`
            _require_positive_in_labels(sample)
        undefined = self._parts(*counts)[1] == 0
        self._fill = np.where(undefined, _check_zero_division(zero_division), np.nan)
        if undefined.any() and zero_division in (None, "warn"):
            one_ratio = average in ("binary", "micro")
            named = [
                sample.classes[code] for code in self._classes[one_ratio | undefined] if code < len(sample.classes)
            ]
            classes = "the positive class" if average == "binary" else listing(named)
            problem = f"{name} is 0/0, because {reason.format(model=model)} {classes}"
            if one_ratio and zero_division is None:
                raise InputError(
                    problem,
                    parameter="zero_division",
                    remedy=f"pass {format_argument('zero_division', 0)} to count it as 0",
                )
            warnings.warn(f"{problem}; it counts as 0, and zero_division= chooses the value", RuntimeWarning, 4)

    def _pooled(self, tally: Floats) -> Floats:
        """The chosen classes' (tp, fp, fn) along the first axis."""
        known = self._classes < tally.shape[-1]
        chosen: Floats = tally[..., self._classes * known] * known
        return np.moveaxis(chosen.sum(axis=-1, keepdims=True) if self._average == "micro" else chosen, -2, 0)

    def __call__(self, tally: Floats) -> Floats:
        tp, fp, fn = self._pooled(tally)
        ratios = _divide(*self._parts(tp, fp, fn), self._fill)
        if self._average is None:
            return ratios
        macro = average_defined(ratios, 1.0)
        if self._average != "weighted":
            return macro
        return np.where((tp + fn).any(axis=-1), average_defined(ratios, tp + fn), macro)

    def slopes(self, tally: Floats) -> Floats:
        """The slope of an average by each entry of one tally."""
        tp, fp, fn = self._pooled(tally)
        numerators, denominators = self._parts(tp, fp, fn)
        ratios = _divide(numerators, denominators, self._fill)
        defined = ratios == ratios
        by_rows = self._average == "weighted" and bool((tp + fn).any())
        weights = defined * (tp + fn if by_rows else 1.0)
        up, down = self._parts(*np.eye(3)[:, :, None])  # both parts are linear
        slopes = weights * _divide(up - ratios * down, denominators, 0.0)
        if by_rows:  # a row also moves its class's share of the average
            slopes[[0, 2]] += np.where(defined, ratios - self(tally), 0)
        spare = np.zeros((3, tally.shape[-1] + 1))  # the last column is for a positive class that no row has
        spare[:, self._classes] = slopes / (weights.sum() or 1)
        return spare[:, :-1]


def average_defined(values: Floats, weights: Floats | float) -> Floats:
    """The weighted mean along the last axis of the values that are not NaN."""
    defined = values == values
    return _divide(np.where(defined, values * weights, 0).sum(axis=-1), (defined * weights).sum(axis=-1))


def _divide(numerator: Floats, denominator: Floats, fill: Floats | float = math.nan) -> Floats:
    quotient = np.full(np.shape(numerator), fill)
    np.divide(numerator, denominator, out=quotient, where=denominator != 0)
    return quotient


def _chosen_classes(sample: Sample, model: str, average: Average | None) -> Array:
    if average == "binary":
        if len(sample.classes) > 2:
            raise InputError(
                f"there are {len(sample.classes):,} classes, {listing(sample.classes)}, so pass "
                f'{format_argument("average", "macro")}, "weighted" or "micro"'
            )
        return np.array([sample.positive_code()])
    if sample.labels is not None:
        return places_of(sample.labels, sample.classes)
    if len(sample.predictions) == 1:
        return np.arange(len(sample.classes))
    seen = (cell_totals(codes, len(sample.classes), None)[0] for codes in (sample.truth, sample.predictions[model]))
    return np.flatnonzero(sum(seen))  # not a class that only another model predicts


def _require_positive_in_labels(sample: Sample) -> None:
    if sample.labels is not None and sample.classes[sample.positive_code()] not in sample.labels:
        raise InputError(
            f"{format_argument('labels', sample.labels)} has no effect with {format_argument('average', 'binary')}, "
            "which scores only the positive class",
            parameter="labels",
            remedy=f"choose the class with {format_argument('pos_label', ...)}, or pass "
            f"{format_argument('average', 'macro')}",
        )


def _check_zero_division(zero_division: ZeroDivision) -> float:
    if zero_division is None or zero_division == "warn":
        return 0.0
    value = check_number("zero_division", zero_division)
    if value not in (0, 1) and not math.isnan(value):
        raise InputError(
            f'{format_argument("zero_division")} must be 0, 1, NaN, "warn" or None; got {zero_division!r}',
            parameter="zero_division",
        )
    return value

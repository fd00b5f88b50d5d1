"""Precision, recall, F1 and MCC, as functions of the resampled tallies of each class."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from statkern._core.inputs import Array, Floats, Integers
from statkern._resampling.contrast import Contrast
from statkern._resampling.design import Counts, Design
from statkern._resampling.intervals.auto import Guard, is_large
from statkern._resampling.intervals.base import Summary
from statkern._resampling.intervals.student import Student
from statkern._resampling.metric.guards import in_logs_if_lift
from statkern._resampling.metric.lanes import OfLanes
from statkern._resampling.statistics.means import OfMeans
from statkern.metrics.confusion import Average, Ratio, Tally, ZeroDivision, mcc_of, mcc_slopes, pair_codes, tally_of
from statkern.metrics.sample import Sample

_MOST_CELLS = 2**14
_ROWS_PER_CELL = 128  # a cell's binomial draw costs as much as scanning about this many rows
_PADDING_ROWS = 8


class Formulas:
    """One metric for each model, with the sample's tallies."""

    def __init__(self, name: str, sample: Sample, average: Average, zero_division: ZeroDivision) -> None:
        self.classes = len(sample.classes)
        self.rows = [sample.truth, *sample.predictions.values()]
        self.tallies = [tally_of(sample, model) for model in sample.predictions]
        self.bounds = (-1.0 if name == "mcc" else 0.0, 1.0)
        self.functions: Sequence[Callable[[Floats], Floats]]
        self.slopes: Sequence[Callable[[Floats], Floats]]
        if name == "mcc":
            sample.require_two_classes(name)
            self.functions, self.slopes = [mcc_of] * len(self.tallies), [mcc_slopes] * len(self.tallies)
        else:
            ratios = [
                Ratio(name, sample, model, tally, average, zero_division)
                for model, tally in zip(sample.predictions, self.tallies, strict=True)
            ]
            self.functions, self.slopes = ratios, [ratio.slopes for ratio in ratios]

    def __call__(self, tallies: list[Floats]) -> Floats:
        """From each model's [..., 3, classes] to [models, ...]."""
        return np.array([function(tally) for function, tally in zip(self.functions, tallies, strict=True)])

    def influence(self, tallies: list[Floats], rows: list[Array]) -> Floats:
        """Models × rows: the slope of each metric at these tallies, along each row of (truth, predictions...)."""
        truth, values = rows[0], []
        for slopes, tally, predicted in zip(self.slopes, tallies, rows[1:], strict=True):
            tp, fp, fn = slopes(tally)
            values.append(np.where(truth == predicted, tp[truth], fn[truth] + fp[predicted]))
        return np.array(values)

    def guards(self, summary: Summary, contrast: Contrast, design: Design) -> list[Guard]:
        """The normal interval of the table with a few rows added, half right and half wrong for each model.

        No resample can hold a kind of row that the sample lacks, such as a missed positive. For one proportion this is
        Agresti and Coull's interval. Clustered rows count for less, by their design effect.
        """
        small = ~is_large(summary)
        if not small.any():
            return []
        models = len(self.tallies)
        shifts = np.array(list(itertools.product((0,), *[(0, 1)] * models))).T
        added = list(((shifts[:, :, None] + np.arange(self.classes)) % self.classes).reshape(len(shifts), -1))
        effect, df = self._clustering(summary, contrast, design)
        weight = effect * max(_PADDING_ROWS, 2 * self.classes) / len(added[0])
        padded = [
            tally + weight * Tally(added[0], predicted, self.classes)(None)[0]
            for tally, predicted in zip(self.tallies, added[1:], strict=True)
        ]
        values = self(padded)
        rows = [np.concatenate(pair) for pair in zip(self.rows, added, strict=True)]
        squares = (contrast.slopes(values)[:, 0] @ self.influence(padded, rows)) ** 2
        squares[-len(added[0]) :] *= weight
        if self.classes == 2:
            centre, variance = contrast.apply(values[:, None], np.zeros(models))[:, 0], squares.sum()
        else:  # rows added to each of many classes may set its rates, but not move the centre or count as evidence
            centre = summary.estimate - (summary.distribution.mean - summary.value)
            sizes = np.maximum(self.tallies[0][0] + self.tallies[0][2], 1)
            variance = squares @ ((padded[0][0] + padded[0][2]) / sizes)[rows[0]]
        interval = Student("padded table", centre, np.sqrt([effect * variance]), df)
        return [Guard(in_logs_if_lift(interval, contrast, self.bounds), small, alone=False)]

    def _clustering(self, summary: Summary, contrast: Contrast, design: Design) -> tuple[float, float]:
        """The variance over that of independent rows, and the degrees of freedom of the clusters that bear on it."""
        if design.cluster_sizes is None:
            return 1.0, math.inf
        influence = contrast.slopes(self(self.tallies))[:, 0] @ self.influence(self.tallies, self.rows)
        if not influence.any():  # a model without errors cannot show whether they come a cluster at a time
            return design.rows / design.units if contrast.kind == "single" else 1.0, math.inf
        df = max(1, int(np.count_nonzero(design.totals(np.abs(influence)[None]))) - 1)
        variance = summary.standard_error[0] ** 2 * (1 + 1 / df) * (1 - 1 / design.units)
        return max(1.0, float(variance / (influence @ influence))), df


class OfCells(OfMeans):
    """For few classes: the rows fall in a few cells of (truth, predictions...), so a resample is a few binomials."""

    def __init__(self, formulas: Formulas) -> None:
        self.formulas, self.bounds = formulas, formulas.bounds
        classes, codes, size = formulas.classes, formulas.rows[0], formulas.classes
        for predicted in formulas.rows[1:]:
            codes, size = pair_codes(codes, predicted, size, classes), size * classes
        truth, *predictions = np.indices((classes,) * len(formulas.rows)).reshape(-1, 1, size)
        each = np.arange(classes)[:, None]
        parts = [
            [(truth == each) & (p == each), (truth != each) & (p == each), (truth == each) & (p != each)]
            for p in predictions
        ]
        self.codes, self.columns = codes, np.array(parts, np.float64).reshape(-1, size)

    def of_means(self, means: Floats, rows: Floats | int) -> Floats:
        tallies = means.reshape(-1, 3, self.formulas.classes, means.shape[1])
        return self.formulas(list(np.moveaxis(tallies, -1, 1)))


class OfManyClasses(OfLanes):
    """For many classes: each resample's counts are summed by class."""

    def __init__(self, formulas: Formulas, unit_of_row: Integers | None) -> None:
        self.formulas, self.bounds = formulas, formulas.bounds
        self.value = formulas(formulas.tallies)
        truth, *predictions = formulas.rows
        self._tallies = [Tally(truth, predicted, formulas.classes) for predicted in predictions]
        self._unit_of_row = unit_of_row
        self.seconds = len(predictions) * (len(truth) * 2e-10 + formulas.classes * 3e-8)

    def of_lanes(self, counts: Counts) -> Floats:
        by_row = counts if self._unit_of_row is None else counts.take(self._unit_of_row, axis=0)
        return self.formulas([tally(by_row) for tally in self._tallies])

    def row_influence(self) -> Floats:
        return self.formulas.influence(self.formulas.tallies, self.formulas.rows)


def confusion_statistic(
    name: str, sample: Sample, design: Design, average: Average, zero_division: ZeroDivision
) -> OfCells | OfManyClasses:
    """The quicker of the two ways to resample this metric."""
    if len(sample.classes) == 1:  # twenty found of twenty: the interval must allow for a class not yet seen
        classes = [*sample.classes, object()]
        pos_label = classes[sample.positive_code()] if average == "binary" else None
        sample = replace(sample, classes=classes, labels=sample.classes, pos_label=pos_label)
    formulas = Formulas(name, sample, average, zero_division)
    cells = formulas.classes ** len(formulas.rows)
    few = formulas.classes <= 2 or (design.simple and cells <= min(_MOST_CELLS, design.rows / _ROWS_PER_CELL))
    return OfCells(formulas) if few else OfManyClasses(formulas, design.unit_of_row)

"""ROC AUC and average precision. The rows are ranked once, and a resample is one scan of its counts."""

import numpy as np

from statkern._core.inputs import Array, Floats, Integers
from statkern._core.tasks import run_tasks
from statkern._resampling.contrast import Contrast
from statkern._resampling.design import Counts, Design
from statkern._resampling.intervals.auto import Guard, is_large
from statkern._resampling.intervals.base import Summary
from statkern._resampling.intervals.student import Student
from statkern._resampling.metric.guards import BoundedMean, few_units, in_logs_if_lift
from statkern._resampling.metric.lanes import OfLanes
from statkern.metrics.areas import Area, AreaAverage
from statkern.metrics.confusion import cell_totals
from statkern.metrics.padding import PaddedBeta, padded_gap_error
from statkern.metrics.ranking import SECONDS_PER_SCORE, Ranking
from statkern.metrics.sample import Sample


class AreaStatistic(OfLanes):
    """Each model's area."""

    bounds = (0.0, 1.0)

    def __init__(self, name: str, sample: Sample, design: Design, average: AreaAverage, workers: int | None) -> None:
        models = list(sample.predictions)
        scores = sum(each.size for each in sample.predictions.values())
        self._sample, self._design, self._workers = sample, design, workers
        self._setup_seconds = scores * SECONDS_PER_SCORE
        self.seconds = scores * 1.5e-10
        self._areas = run_tasks(
            lambda index: Area(name, sample, models[index], average, workers),
            len(models),
            seconds=self._setup_seconds,
            workers=workers,
        )
        self.value = np.array([area(None)[0] for area in self._areas])
        unit_of_row = (
            _numbering(self._areas[0].rankings[0], len(sample)) if design.unit_of_row is None else design.unit_of_row
        )
        self._scans = [area.for_counts(unit_of_row) for area in self._areas]

    def of_lanes(self, counts: Counts) -> Floats:
        return np.array([scan(counts) for scan in self._scans])

    def row_influence(self) -> Floats:
        influence = np.zeros((len(self._areas), len(self._sample)))
        run_tasks(
            lambda index: _add_influence(self._areas[index], self.value[index], influence[index]),
            len(self._areas),
            seconds=self._setup_seconds,
            workers=self._workers,
        )
        return influence

    def guards(self, summary: Summary, contrast: Contrast) -> list[Guard]:
        """An area is known only as well as its rarest class."""
        guards, small = few_units(summary), ~is_large(summary)
        if not small.any():
            return guards
        error = float(summary.standard_error[0])
        units = self._units(error, contrast)
        if contrast.kind == "single":
            return [*guards, Guard(BoundedMean(PaddedBeta(summary.estimate[0], error, units)), small, alone=False)]
        per_gap = contrast.slopes(self.value)[0, 0]
        padded, df = padded_gap_error(error / per_gap, max(min(units - 1, summary.spread.df[0]), 1), units)
        interval = Student("padded t", summary.estimate, np.array([padded * per_gap]), df)
        return [*guards, Guard(in_logs_if_lift(interval, contrast, self.bounds), small, alone=False)]

    def _units(self, error: float, contrast: Contrast) -> int:
        """`_rarest` in independent rows. A cluster counts for one at least, and for more if its rows are unlike."""
        truth, design = self._sample.truth, self._design
        if design.cluster_sizes is None:
            return self._rarest(truth)
        held = np.zeros((design.units, len(self._sample.classes)), bool)
        held[design.unit_of_row, truth] = True
        clusters = min(self._rarest(np.flatnonzero(held) % held.shape[1]), design.units)
        if clusters == 1 or not error:
            return clusters
        if_independent = np.square(contrast.slopes(self.value)[:, 0] @ self.row_influence()).sum()
        return max(clusters, round(self._rarest(truth) * min(1, float(if_independent) / error**2)))

    def _rarest(self, truth: Array) -> int:
        """One over the share of the area that a single one of these rows can hold."""
        area, rows = self._areas[0], cell_totals(truth, len(self._sample.classes), None)[0]
        if area.average != "macro":
            return len(truth)
        if len(rows) == 2 and area.precision:
            return int(rows[self._sample.positive_code()])
        return int(rows.min()) * len(area.rankings)


def _numbering(first: Ranking, rows: int) -> Integers:
    """Rows drawn one by one are interchangeable, so number them in order for the first scan to read."""
    numbers = np.arange(rows)
    if len(first.entries) == rows:
        numbers[first.rows] = np.arange(rows)
    return numbers


def _add_influence(area: Area, value: float, out: Floats) -> None:
    for ranking in area.rankings:
        if area.average != "weighted":
            ranking.add_influence(out, area.precision, 1 / len(area.rankings))
            continue
        own, positives = ranking.areas(None, precision=area.precision)[:, 0]
        if positives:  # a row also moves its class's share of the average
            ranking.add_influence(out, area.precision, positives / len(out), (own - value) / len(out))

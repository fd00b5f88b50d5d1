"""ROC AUC and average precision as functions of the rows' weights, for two classes or each against the rest."""

from collections.abc import Iterator
from copy import copy
from typing import Literal

import numpy as np

from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Array, Floats, Integers
from statkern._core.options import check_choice, get_choices
from statkern._core.tasks import checkpoint, run_tasks
from statkern.metrics.classes import listing
from statkern.metrics.confusion import average_defined, cell_totals
from statkern.metrics.ranking import SECONDS_PER_SCORE, rank_rows
from statkern.metrics.sample import Sample

type AreaAverage = Literal["macro", "weighted", "micro"]


class Area:
    """One model's ``"roc_auc"`` or ``"average_precision"``. A class that has no weight is left out of an average."""

    def __init__(
        self, name: str, sample: Sample, model: str, average: AreaAverage | None, workers: int | None = None
    ) -> None:
        if average is not None:
            check_choice("average", average, get_choices(AreaAverage))
        sample.require_two_classes(name)
        self.precision = name == "average_precision"
        self.average = average
        scores = sample.predictions[model]
        classes = len(sample.classes)
        if classes == 2:
            # Both classes have the same ROC AUC, so any weighted mean of the two is that value.
            if average == "micro" or (average == "weighted" and self.precision):
                raise InputError(
                    f"{format_argument('average', average)} has no effect with two classes, where {name} scores only "
                    "the positive class",
                    parameter="average",
                    remedy=f"omit {format_argument('average')}",
                )
            self.rankings = [rank_rows(*sample.binary(model), workers=workers)]
            self.average = "macro"
        elif average == "micro":
            pooled = rank_rows((sample.truth[:, None] == np.arange(classes)).ravel(), scores.ravel(), workers=workers)
            self.rankings = [pooled.with_rows(pooled.rows // classes)]
        else:
            if average != "weighted":
                _require_every_class(name, sample)
            self.rankings = run_tasks(
                lambda code: rank_rows(sample.truth == code, scores[:, code], workers=1),
                classes,
                seconds=scores.size * SECONDS_PER_SCORE,
                workers=workers,
            )

    def __call__(self, weights: Array | None) -> Floats:
        """The metric in each lane of `weights`, which are as for `Ranking.areas`."""
        areas, positives = np.stack(list(self._scan(weights)), axis=-1)
        if self.average is None:
            return np.asarray(areas)
        if len(self.rankings) == 1:
            return np.asarray(areas[:, 0])
        return average_defined(areas, positives if self.average == "weighted" else 1.0)

    def for_counts(self, unit_of_row: Integers) -> Area:
        """The same metric of a weight for each unit, arranged for many scans."""
        area = copy(self)
        area.rankings = [each.at_corners(self.precision).with_rows(unit_of_row[each.rows]) for each in self.rankings]
        return area

    def _scan(self, weights: Array | None) -> Iterator[Floats]:
        for ranking in self.rankings:
            checkpoint()
            yield ranking.areas(weights, precision=self.precision)


def _require_every_class(name: str, sample: Sample) -> None:
    empty = np.flatnonzero(cell_totals(sample.truth, len(sample.classes), sample.weights)[0] == 0)
    if len(empty):
        raise InputError(
            f"y_true has no rows of {listing([sample.classes[code] for code in empty])}, so {name} is undefined there",
            parameter="y_true",
            remedy=f"pass {format_argument('average', 'weighted')}, or drop those columns and name the rest with "
            f"{format_argument('labels', ...)}",
        )

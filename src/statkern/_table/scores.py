"""Scores aligned by model and unit: what every kind of input becomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from statkern._core.inputs import Floats, Integers, Mask
from statkern._table.columns import Column


class Repeats(NamedTuple):
    """One model's scores before averaging: each one's unit, run, and difference from its unit's mean.

    `labels` has a code for each run, which is the same for runs of other models that have the same label.
    """

    units: Integers
    runs: Integers
    residuals: Floats
    labels: Integers

    def select(self, is_kept: Mask) -> Self:
        """Return the scores of the units in a mask, which are numbered from 0 again."""
        if is_kept.all():
            return self
        rows = np.flatnonzero(is_kept[self.units])
        return type(self)(
            (np.cumsum(is_kept) - 1)[self.units[rows]], self.runs[rows], self.residuals[rows], self.labels
        )


@dataclass(frozen=True)
class ScoreMatrix:
    """One metric's scores.

    Attributes
    ----------
    values
        Models × units, averaged over any repeats, with NaN for a missing score.
    sd
        The same shape: the standard deviation over the repeats, if there are any.
    repeats
        The single scores of each model that has several runs, unless those are known to be independent draws.
    applicable
        The units that the metric applies to; None for all. The others do not count as dropped.
    clusters, missing_counts
        Only for unpaired models, whose rows of `values` have their own units and are padded with NaN: each unit's
        cluster, if there are any, and each model's number of missing scores.
    """

    values: Floats
    sd: Floats | None = None
    repeats: Mapping[int, Repeats] = field(default_factory=dict)
    applicable: Mask | None = None
    clusters: Integers | None = None
    missing_counts: Integers | None = None

    @property
    def unit_count(self) -> int:
        return self.values.shape[1] if self.applicable is None else int(np.count_nonzero(self.applicable))

    def take(self, models: Sequence[int], units: Integers) -> Self:
        """Return the scores of some models and units. `units` is in ascending order."""
        is_kept, cells = np.isin(np.arange(self.values.shape[1]), units), np.ix_(models, units)
        return type(self)(
            self.values[cells],
            None if self.sd is None else self.sd[cells],
            {new: self.repeats[old].select(is_kept) for new, old in enumerate(models) if old in self.repeats},
            None if self.applicable is None else self.applicable[units],
            None if self.clusters is None else self.clusters[cells],
            None if self.missing_counts is None else self.missing_counts[list(models)],
        )


@dataclass(frozen=True, kw_only=True)
class AlignedScores:
    """A `ScoreMatrix` for each metric. `units` has the units' labels, and `unit_header` the name of their column.

    `known_directions` and `folds` are what the source's format records. `repeat_in_unit` is a column of a compound
    unit that is named like a seed, and `time_in_unit` one whose dates repeat. `time_ranks` has each unit's
    chronological rank, if the units are dates or times. `has_time_repeats` says that the repeats are.
    """

    models: tuple[str, ...]
    matrices: Mapping[str, ScoreMatrix]
    units: Column
    unit_header: str = ""
    cluster: Integers | None = None
    is_paired: bool = True
    time_ranks: Integers | None = None
    time_in_unit: str | None = None
    has_repeats: bool = False
    has_time_repeats: bool = False
    known_directions: Mapping[str, bool] = field(default_factory=dict)
    folds: int | None = None
    repeat_in_unit: str | None = None
    reading: str = ""
    notes: tuple[str, ...] = ()

    def take(self, models: Sequence[int], units: Integers, notes: Sequence[str]) -> Self:
        """Return the scores of some models and units, with `notes` on why the others are dropped."""
        return replace(
            self,
            models=tuple(self.models[index] for index in models),
            matrices={metric: matrix.take(models, units) for metric, matrix in self.matrices.items()},
            units=self.units.take(units),
            cluster=None if self.cluster is None else self.cluster[units],
            time_ranks=None if self.time_ranks is None else self.time_ranks[units],
            notes=(*self.notes, *notes),
        )

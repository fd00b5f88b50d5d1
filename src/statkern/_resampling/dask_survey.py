"""The first pass over one arm's Dask partitions: their sizes, a common origin, and the totals measured from it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from statkern._core.inputs import Floats, Integers
from statkern._core.options import NanPolicy
from statkern._core.partitions import Partitions, Rows
from statkern._core.units import require_units
from statkern._resampling.contrast import Contrast
from statkern._resampling.intervals.proportions import Proportions, Tally
from statkern._resampling.problems import mean_of, proportions_of
from statkern._resampling.samples import Arguments, Sample, check_some_denominator, read_sample
from statkern._resampling.statistics.means import Mean, OfMeans, Ratio


class Reader(NamedTuple):
    """How a worker turns a partition into a sample. It holds the arguments' names and none of their data."""

    scores: list[str]
    denominators: list[str]
    contrast: Contrast
    nan_policy: NanPolicy

    def sample(self, rows: Rows) -> Sample:
        scores, denominators = ({name: rows[name] for name in names} for names in (self.scores, self.denominators))
        return read_sample(Arguments(scores, denominators), self.nan_policy, whole=False)


class Survey(NamedTuple):
    """All that the client knows of an arm."""

    partitions: Partitions
    reader: Reader
    sizes: Integers  # the units that each partition keeps
    n_dropped: int
    shape: tuple[bool, int]  # whether the scores are 2-D, and their columns
    statistic: OfMeans  # for its origin, its grain and `of_sums`; its columns are not the data
    totals: Floats
    proportions: Proportions | None


class _Sums(NamedTuple):
    origin: Floats | float
    grain: Floats | float
    totals: Floats
    proportions: Proportions | None


def survey(arm: Arguments, contrast: Contrast, nan_policy: NanPolicy) -> Survey:
    partitions = Partitions({**arm.scores, **arm.denominators})
    reader = Reader(list(arm.scores), list(arm.denominators), contrast, nan_policy)
    units, dropped, shapes, sums = zip(*partitions.map(partial(_survey_part, reader)), strict=True)
    require_units(sum(units), 2, n_dropped=sum(dropped), name=reader.scores[0])
    sizes, parts = np.array(units), [part for part in sums if part is not None]
    totals = np.sum([part.totals for part in parts], axis=0)
    statistic: OfMeans
    if reader.denominators:
        numerators, denominators = np.split(totals[:, None], 2)
        for name, own in zip(reader.denominators, np.split(denominators, len(reader.denominators)), strict=True):
            check_some_denominator(name, own)
        statistic = Ratio(numerators, denominators)
        totals = statistic.columns[:, 0]
    else:
        statistic = Mean(np.array([part.origin for part in parts]).T)
        statistic.grain = np.array([statistic.grain, *(part.grain for part in parts)]).min(axis=0)
        totals += (statistic.columns * sizes[sizes > 0]).sum(axis=1)
    proportions = join_proportions([part.proportions for part in parts], same_arm=True)
    return Survey(partitions, reader, sizes, sum(dropped), shapes[0], statistic, totals, proportions)


def _survey_part(reader: Reader, number: int, rows: Rows) -> tuple[int, int, tuple[bool, int], _Sums | None]:
    sample, sums = reader.sample(rows), None
    if sample.design.rows:
        # A partition's own ratio may be 0/0, so ratios are summed as they are.
        own = mean_of(sample, reader.contrast, 0.0 if reader.denominators else None)
        sums = _Sums(own.origin, own.grain, own.columns.sum(axis=1), proportions_of([sample], reader.contrast))
    return sample.design.rows, sample.n_dropped, (sample.columns, len(sample.scores[0])), sums


def join_proportions(guards: Sequence[Proportions | None], *, same_arm: bool) -> Proportions | None:
    """The guard for several partitions of one arm, or for several arms."""
    parts = [guard for guard in guards if guard is not None]
    if len(parts) < len(guards) or not (where := np.all([part.where for part in parts], axis=0)).any():
        return None
    counts = np.array([part.tallies for part in parts])
    tallies = counts.sum(axis=0) if same_arm else np.concatenate(counts)
    discordant = [part.discordant for part in parts if part.discordant is not None]
    return replace(
        parts[0],
        where=where,
        tallies=[Tally(successes * where, trials) for successes, trials in tallies],
        discordant=np.sum(discordant, axis=0) * where if discordant else None,
        units=sum(part.units for part in parts),
    )

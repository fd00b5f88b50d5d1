"""The bootstrap of means and ratios over Dask partitions.

A partition is one more level of the exact split: a tree of binomials shares each resample's n draws among the
partitions, and the in-memory kernel draws within each. Every task works out its own share from the seed, so tasks are
pure, and all that leaves one is a sum for each resample.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from statkern._core.errors import InputError
from statkern._core.inputs import Floats, Integers
from statkern._core.options import NAN_POLICIES, NanPolicy, check_choice
from statkern._core.partitions import Rows, local_progress
from statkern._core.progress import reporting
from statkern._core.seeds import stream_key
from statkern._core.tasks import run_tasks
from statkern._resampling.conclusion import solve
from statkern._resampling.contrast import Contrast
from statkern._resampling.dask_survey import Reader, Survey, join_proportions, survey
from statkern._resampling.design import Design, make_design
from statkern._resampling.engine import Arm
from statkern._resampling.intervals.proportions import Proportions
from statkern._resampling.problems import StatisticLike, build_mean_problem, contrast_of, mean_of
from statkern._resampling.result import BootstrapResult
from statkern._resampling.samples import Arguments, check_columns_match
from statkern._resampling.settings import Settings
from statkern._resampling.spread import Influence, Units
from statkern._resampling.statistics.base import Sampler, Statistic
from statkern._resampling.statistics.means import OfMeans
from statkern._resampling.sum_table import pack

_SUMS_PER_PASS = 2**20  # bounds what a task returns; more resamples than that allows take more passes
_SECONDS_PER_STEP = 0.05
_CACHED_VALUES = 2**15
_SPLITS, _DRAWS = 0, 1  # the two families of streams


def bootstrap_partitions(
    arms: list[Arguments], statistic: StatisticLike, relative: bool, nan_policy: NanPolicy, settings: Settings
) -> BootstrapResult[Any]:
    """`bootstrap` for arguments among which is a Dask collection."""
    check_choice("nan_policy", nan_policy, NAN_POLICIES)
    _refuse_what_needs_all_rows(arms[0], statistic, settings)
    surveys: list[Survey] = []

    def build_arms(contrast: Contrast) -> tuple[list[Arm], Proportions | None]:
        surveys[:] = [survey(arm, contrast, nan_policy) for arm in arms]
        check_columns_match(*(each.shape for each in surveys))
        return (
            [Arm(_Partitioned(each, settings), make_design(int(each.sizes.sum()))) for each in surveys],
            join_proportions([each.proportions for each in surveys], same_arm=False),
        )

    problem = build_mean_problem(arms[0], contrast_of(arms, relative), build_arms)
    on_client = replace(settings, workers=1, progress=False)
    return solve(problem, on_client, n_dropped=sum(each.n_dropped for each in surveys), columns=surveys[0].shape[0])


def _refuse_what_needs_all_rows(arm: Arguments, statistic: StatisticLike, settings: Settings) -> None:
    refused = {
        f"statistic={getattr(statistic, '__name__', statistic)!r}": not (
            isinstance(statistic, str) and statistic == "mean"
        ),
        "cluster": arm.cluster[1] is not None,
        "strata": arm.strata[1] is not None,
        "n_resamples=math.inf": settings.n_resamples == math.inf,
    }
    for name, given in refused.items():
        if given:
            raise InputError(
                f"{name} does not run on Dask, which takes means and ratios of independent rows",
                parameter=name,
                remedy="if the data fits in memory, call .compute() on it first",
            )


class _Partitioned(Statistic):
    """An arm's means. Each draw, and the influence values, are one pass over its partitions."""

    def __init__(self, arm: Survey, settings: Settings) -> None:
        self.origin, self.grain = arm.statistic.origin, arm.statistic.grain
        self._arm, self._settings = arm, settings

    def bind(self, design: Design) -> Sampler:
        arm, settings = self._arm, self._settings
        tasks = _Tasks(arm.reader, self.origin, np.cumsum([0, *arm.sizes]), arm.totals[:, None])

        def draw(key: int, first: int, resamples: int) -> Floats:
            with reporting(settings.progress, "bootstrap") as report, local_progress(report):
                sums = arm.partitions.sum(partial(tasks.sums, key, first, resamples, settings.workers or 1))
            return arm.statistic.of_sums(sums, design.units)

        def total(function: Callable[[Units], Floats]) -> Floats:
            return np.asarray(arm.partitions.sum(partial(tasks.over_influence, function)))

        value = arm.statistic.of_sums(tasks.totals, design.units)[:, 0]
        most = max(1, _SUMS_PER_PASS // len(arm.totals))
        return Sampler(value, draw, lambda: Influence((), design, total=total), 1.0, most, step=most, threaded=False)


@dataclass(frozen=True, eq=False)
class _Tasks:
    """What runs on the workers."""

    reader: Reader
    origin: Floats | float
    edges: Integers  # partition i holds the units from edges[i] to edges[i + 1]
    totals: Floats

    def sums(self, key: int, first: int, resamples: int, workers: int, number: int, rows: Rows) -> Floats:
        """This partition's part of each resample's sums, as columns × resamples."""
        statistic = self._read(number, rows)
        if statistic is None:
            return np.zeros((len(self.totals), resamples))
        table = pack(statistic.columns, np.array([statistic.columns.shape[1]]))
        del statistic  # the table is a copy
        shares, own_key = share_of_draws(self.edges, number, key, first, resamples), stream_key(key, _DRAWS, number)
        step = 4 * max(1, min(64, int(_SECONDS_PER_STEP / table.seconds / 4)))

        def draw_step(index: int) -> Floats:
            sizes = shares[index * step : (index + 1) * step]
            return table.sums(own_key, first + index * step, len(sizes), sizes)

        steps = run_tasks(draw_step, -(-resamples // step), seconds=table.seconds * resamples, workers=workers)
        return np.concatenate(steps, axis=1)

    def over_influence(self, function: Callable[[Units], Floats], number: int, rows: Rows) -> Floats | int:
        """The sum of `function` over this partition's jackknife influence values, a cached piece at a time."""
        statistic = self._read(number, rows)
        if statistic is None:
            return 0
        n, columns = int(self.edges[-1]), statistic.columns
        value, step = statistic.of_sums(self.totals, n), max(64, _CACHED_VALUES // len(columns))
        left_out = (self.totals - columns[:, start : start + step] for start in range(0, columns.shape[1], step))
        return sum(function(Units((value - statistic.of_sums(sums, n - 1)) * (1 - 1 / n))) for sums in left_out)

    def _read(self, number: int, rows: Rows) -> OfMeans | None:
        sample, expected = self.reader.sample(rows), self.edges[number + 1] - self.edges[number]
        if sample.design.rows != expected:
            raise InputError(
                f"there were {expected:,} rows at first and {sample.design.rows:,} on another pass",
                remedy="the data must not change, so seed any random step or call .persist()",
            )
        return mean_of(sample, self.reader.contrast, self.origin) if expected else None


def share_of_draws(edges: Integers, number: int, key: int, first: int, resamples: int) -> Integers:
    """How many of each resample's draws fall in one partition, which is not empty.

    Halving the partitions again and again, with a binomial for each cut, gives the multinomial. A cut's stream is keyed
    by its place, so the partitions on both sides of it find the same counts without talking to each other.
    """
    low, high = 0, len(edges) - 1
    draws = np.full(resamples, edges[-1])
    while high - low > 1:
        cut = (low + high) // 2
        generator = np.random.default_rng(stream_key(key, _SPLITS, cut, first))
        before = generator.binomial(draws, (edges[cut] - edges[low]) / (edges[high] - edges[low]))
        low, high, draws = (low, cut, before) if number < cut else (cut, high, draws - before)
    return draws

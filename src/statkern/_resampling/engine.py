"""Resample any statistic under any design, and summarise the outcome for the intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from statkern._core.errors import InputError
from statkern._core.inputs import Floats, Integers
from statkern._core.progress import Progress
from statkern._core.seeds import stream_key
from statkern._core.tasks import run_tasks
from statkern._resampling.contrast import Contrast
from statkern._resampling.design import Design
from statkern._resampling.distribution import Distribution
from statkern._resampling.intervals.auto import Guards
from statkern._resampling.intervals.base import Bounds, Summary
from statkern._resampling.spread import Spread, add_spreads, spread_of
from statkern._resampling.statistics.base import Statistic

_LONGEST_TASK_SECONDS = 0.05
_SHORTEST_TASK_SECONDS = 2e-4
_TASKS_WANTED = 64
_MOST_UNDEFINED = 0.8
_MOST_VALUES = 10**9


class Arm(NamedTuple):
    """Rows that are resampled together. Paired samples are one arm, with a's outputs before b's."""

    statistic: Statistic
    design: Design


@dataclass(frozen=True)
class Problem:
    """What is to be estimated."""

    arms: Sequence[Arm]
    contrast: Contrast = field(default_factory=Contrast)
    guards: Sequence[Guards] = ()  # what the default interval needs beyond its usual hull
    bounds: Bounds | None = None  # where they are tighter than the statistic's
    absolute: Problem | None = None  # for a relative difference, the absolute one, which supplies the p-value


class Resampler:
    """Arms with their statistics bound to their designs. Problems on the same arms share its resamples."""

    def __init__(self, arms: Sequence[Arm]) -> None:
        self._samplers = [statistic.bind(design) for statistic, design in arms]
        self._values = np.concatenate([sampler.value for sampler in self._samplers])
        self._origins = self._for_each_output([arm.statistic.origin for arm in arms])
        self._grains = self._for_each_output([arm.statistic.grain for arm in arms])
        if not np.isfinite(self._origins + self._values).all():
            raise InputError(
                "the statistic is not finite on this sample", remedy="if the values are huge, scale them down"
            )
        # Random streams follow the arms' sizes and estimates, not their order, so swapping them mirrors the resamples.
        estimates = (self._origins + self._values).reshape(len(arms), -1).tolist()
        sort_keys = [(arm.design.units, estimate) for arm, estimate in zip(arms, estimates, strict=True)]
        self._streams = range(len(arms))[:: -1 if sort_keys[0] < sort_keys[-1] else 1]

    def check_contrast(self, contrast: Contrast) -> None:
        """Raise InputError if `contrast` is undefined in the sample."""
        contrast.check(self._origins, self._values, self._grains)

    def get_baseline(self) -> Floats:
        """Return b's statistic in the sample."""
        return (self._origins + self._values)[len(self._values) // 2 :]

    def _for_each_output(self, per_arm: list[Floats | float]) -> Floats:
        return np.concatenate(
            [np.full(len(sampler.value), each) for each, sampler in zip(per_arm, self._samplers, strict=True)]
        )

    def draw(
        self, contrasts: Sequence[Contrast], resamples: int, seed: int, workers: int | None, progress: Progress
    ) -> list[tuple[Floats, int]]:
        """Return each contrast's results × resamples, and the number of resamples redrawn because it was undefined."""
        keys = [stream_key(seed, stream) for stream in self._streams]
        draws = self._draw_range(contrasts, keys, 0, resamples, workers, progress)
        return [
            (values, self._redraw_undefined(contrast, keys, values, undefined, workers))
            for contrast, (values, undefined) in zip(contrasts, draws, strict=True)
        ]

    def _redraw_undefined(
        self, contrast: Contrast, keys: list[int], values: Floats, undefined: Integers, workers: int | None
    ) -> int:
        """Replace the resamples at the indices `undefined` in place, and return the number of redraws."""
        redrawn, resamples = 0, values.shape[1]
        while len(undefined):
            [(fresh, again)] = self._draw_range([contrast], keys, resamples + redrawn, len(undefined), workers, False)
            redrawn += len(undefined)
            values[:, undefined] = fresh
            undefined = undefined[again]
            if redrawn > max(100, _MOST_UNDEFINED * (resamples + redrawn)):
                raise InputError(
                    "the statistic is undefined in most resamples, as with a zero denominator",
                    remedy="it needs more data",
                )
        return redrawn

    def _draw_range(
        self,
        contrasts: Sequence[Contrast],
        keys: list[int],
        first: int,
        resamples: int,
        workers: int | None,
        progress: Progress,
    ) -> list[tuple[Floats, Integers]]:
        columns = len(contrasts[0].origin(self._origins))
        if columns * resamples > _MOST_VALUES:
            raise InputError(
                f"{columns:,} columns of {resamples:,} resamples are more than {_MOST_VALUES:,} values",
                remedy="lower n_resamples or pass fewer columns (units go in the rows)",
            )
        buffers = [np.empty((columns, resamples)) for _ in contrasts]
        seconds = sum(sampler.seconds for sampler in self._samplers)
        size = self._task_size(resamples, seconds)

        def draw_task(task: int) -> list[Integers]:
            start = task * size
            count = min(size, resamples - start)
            drawn = [sampler.draw(key, first + start, count) for sampler, key in zip(self._samplers, keys, strict=True)]
            outputs, undefined = drawn[0] if len(drawn) == 1 else np.concatenate(drawn), []
            for contrast, values in zip(contrasts, buffers, strict=True):
                values[:, start : start + count] = results = contrast.apply(outputs, self._origins)
                undefined.append(start + np.flatnonzero(~np.isfinite(results).all(axis=0)))
            return undefined

        undefined = run_tasks(
            draw_task,
            -(-resamples // size),
            seconds=seconds * resamples if all(sampler.threaded for sampler in self._samplers) else 0,
            workers=workers,
            progress=progress,
            label="bootstrap",
        )
        return list(zip(buffers, map(np.concatenate, zip(*undefined, strict=True)), strict=True))

    def _task_size(self, resamples: int, seconds: float) -> int:
        """Enough tasks to share out evenly, each short enough for Ctrl-C. The number of threads plays no part."""
        size = min(max(resamples / _TASKS_WANTED, _SHORTEST_TASK_SECONDS / seconds), _LONGEST_TASK_SECONDS / seconds)
        step = max(sampler.step for sampler in self._samplers)
        size = min(size, *(sampler.most for sampler in self._samplers))
        return max(1, round(size / step)) * step

    def summarise(self, problem: Problem, distribution: Distribution) -> Summary:
        contrast, statistic = problem.contrast, problem.arms[0].statistic
        slopes = contrast.slopes(self._origins + self._values)
        return Summary(
            origin=contrast.origin(self._origins),
            value=contrast.apply(self._values[:, None], self._origins)[:, 0],
            distribution=distribution,
            measure_spread=lambda unit: self._spread(slopes, unit),
            grain=(self._grains.reshape(slopes.shape) * np.maximum(np.abs(slopes), 1e-300)).min(axis=0),
            bounds=problem.bounds or contrast.bounds(*statistic.bounds),
            smooth=statistic.smooth,
        )

    def _spread(self, slopes: Floats, unit: Floats) -> Spread:
        arms = zip(self._samplers, slopes.reshape(len(self._samplers), -1, slopes.shape[1]), strict=True)
        return add_spreads([spread_of(sampler.influence(), partial(_weigh, own, unit)) for sampler, own in arms])


def _weigh(slopes: Floats, unit: Floats, influence: Floats) -> Floats:
    """The influence on each result, from that on each output."""
    with np.errstate(invalid="ignore"):
        parts = influence.reshape(*slopes.shape, -1) * slopes[:, :, None]
        weighed: Floats = (parts[0] if len(parts) == 1 else parts[0] + parts[1]) / unit[:, None]
    return weighed

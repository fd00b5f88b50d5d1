"""Any Python function as a statistic. Each thread holds one resample at a time."""

from collections.abc import Callable, Sequence
from numbers import Real

import numpy as np

from statkern._core.errors import InputError, InputTypeError
from statkern._core.inputs import Array, Floats, Integers
from statkern._core.ordering import sort_order
from statkern._core.tasks import checkpoint, run_tasks
from statkern._resampling import _rows
from statkern._resampling.design import Design
from statkern._resampling.spread import Influence, Units
from statkern._resampling.statistics.base import Sampler, Statistic

_MOST_SINGLY_LEFT_OUT = 1000  # with more units than this, the jackknife leaves out groups
_GROUPS = 200
_ROWS_WORTH_THREADS = 20_000  # below this a function spends its time holding the GIL


class Function(Statistic):
    """``function(*arrays)`` for each tuple of arrays in `arguments`, with the same rows drawn from all of them.

    NaN or infinity from the function is an error, unless `may_be_undefined`.
    """

    smooth = False

    def __init__(
        self,
        function: Callable[..., object],
        arguments: Sequence[tuple[Array, ...]],
        *,
        name: str = "statistic",
        workers: int | None = None,
        may_be_undefined: bool = False,
    ) -> None:
        self._function = function
        self._arguments = arguments
        self._name = name
        self._workers = workers
        self._may_be_undefined = may_be_undefined

    def bind(self, design: Design) -> Sampler:
        value = np.array(self._of_rows(np.arange(design.rows), "the sample"))
        seconds = design.rows * 2e-9 * len(value) + 2e-5

        def draw(key: int, first: int, resamples: int) -> Floats:
            values = []
            for counts in design.counts(key, first, resamples):
                size = design.rows if design.cluster_sizes is None else int(counts.sum())
                rows = np.empty(size + 4, np.int64)
                _rows.list_rows(counts, rows)
                values.append(self._of_rows(rows[:size], "a resample"))
            return np.array(values).T

        threaded = design.rows >= _ROWS_WORTH_THREADS
        most = min(16, 2**20 // design.rows)
        return Sampler(
            value, draw, lambda: self._jackknife(value, design, seconds * threaded), seconds, most, threaded=threaded
        )

    def _jackknife(self, value: Floats, design: Design, seconds: float) -> Influence:
        grouped = design.units > _MOST_SINGLY_LEFT_OUT
        group = _balanced_groups(design) if grouped else np.arange(design.units)
        group = group if design.unit_of_row is None else group[design.unit_of_row]
        sizes = np.bincount(group)
        without = run_tasks(
            lambda left_out: self._of_rows(np.flatnonzero(group != left_out), None),
            len(sizes),
            seconds=seconds * len(sizes),
            workers=self._workers,
        )
        influence = (value[:, None] - np.array(without).T) * (1 - sizes / design.rows)
        return Influence([Units(influence)], design, grouped=True) if grouped else Influence.of_units(influence, design)

    def _of_rows(self, rows: Integers, where: str | None) -> list[float]:
        """The function of these rows. With `where`, a value that is not finite is an error that names the place."""
        checkpoint()
        values = []
        for arrays in self._arguments:
            value = self._function(*(array.take(rows, axis=0, mode="clip") for array in arrays))
            if not isinstance(value, float):
                value = np.asarray(value)
                if value.size != 1 or not isinstance(value.item(), Real):
                    raise InputTypeError(f"{self._name} must return one real number, but it returned {value!r:.80}")
                value = float(value.item())
            if where and not self._may_be_undefined and not np.isfinite(value):
                raise InputError(
                    f"{self._name} returned {value} for {where}", remedy="it must give a finite number for each one"
                )
            values.append(value)
        return values


def _balanced_groups(design: Design) -> Integers:
    """Deal each stratum's units out at random, so that groups differ only by chance, however the rows were sorted."""
    shuffled = np.random.default_rng(0).permutation(design.units)
    if len(design.strata) > 1:
        shuffled = shuffled[sort_order(design.stratum_of_unit[shuffled])]
    group = np.empty(design.units, np.int64)
    group[shuffled] = np.arange(design.units) % _GROUPS
    return group

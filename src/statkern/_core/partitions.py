"""Run a task on each partition of Dask arrays and series, where it lies, and gather only what the tasks return."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

import numpy as np

from statkern._core.errors import InputError, InputTypeError
from statkern._core.inputs import as_array, as_numbers, is_dask
from statkern._core.progress import Report
from statkern._core.shuffles import has_disk_shuffle, order_disk_shuffles

type Rows = dict[str, Any]  # one partition of each argument, by name

_FAN_IN = 16
_changing_config = threading.Lock()


class Partitions:
    """Arguments that describe the same units, cut at the same rows."""

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        self._names = list(arguments)
        for name, values in arguments.items():
            if is_dask(values) and not (_is_table(values) or type(values).__name__ == "Array"):
                raise InputTypeError(
                    f"{name} must be a Dask array, series or data frame, got a {type(values).__name__}", parameter=name
                )
            if (ndim := np.ndim(values)) not in (1, 2):
                raise InputError(
                    f"{name} must be one column of scores, or units × columns; it has {ndim} dimensions", parameter=name
                )
        self._tabular = all(map(_is_table, arguments.values()))
        self._collections = list(arguments.values()) if self._tabular else _as_arrays(arguments)
        counts = [each.npartitions if self._tabular else each.numblocks[0] for each in self._collections]
        for name, count in zip(self._names, counts, strict=True):
            if count != counts[0]:
                raise InputError(
                    f"{self._names[0]} is in {counts[0]:,} partitions and {name} is in {count:,}, so their rows "
                    "cannot be paired",
                    remedy="take both from one Dask data frame, or give both as arrays of one known length",
                )
        if len(arguments) > 1:
            self._require_common_row_order()

    def _require_common_row_order(self) -> None:
        """Reject a disk shuffle paired by position with rows whose order an earlier computation may have fixed."""
        if self._tabular and all(
            any(name is not None for name in _get_index_names(each)) for each in self._collections
        ):
            return  # A merge or shuffle renumbers only an unnamed index.
        names = dict(zip(map(has_disk_shuffle, self._collections), self._names, strict=True))
        if len(names) > 1:
            raise InputError(
                f"{names[True]} comes from a disk shuffle and {names[False]} does not, so their rows may be in "
                "different orders",
                parameter=names[False],
                remedy="take both from one Dask data frame, and persist or compute that frame, not one of its columns",
            )

    def map[T](self, task: Callable[[int, Rows], T]) -> list[T]:
        """``task(number, rows)`` for every partition, in order. For small results: all come back to the caller."""
        import dask

        return list(dask.compute(*self._leaves(task)))

    def sum[T](self, task: Callable[[int, Rows], T]) -> T:
        """The sum of `map`'s results, added on the workers in an order that the scheduler cannot change."""
        import dask

        nodes = self._leaves(task)
        while len(nodes) > 1:
            nodes = [dask.delayed(_add)(*nodes[start : start + _FAN_IN]) for start in range(0, len(nodes), _FAN_IN)]
        total: T = nodes[0].compute()
        return total

    def _leaves(self, task: Callable[[int, Rows], object]) -> list[Any]:
        """Dask fuses a blockwise task with the reading of its inputs, so no partition moves between workers."""
        run = partial(_run, task, self._names)
        return _over_tables(run, self._collections) if self._tabular else _over_arrays(run, self._collections)


def local_progress(report: Report) -> AbstractContextManager[object]:
    """Report the finished tasks of Dask's local schedulers. A cluster has its dashboard for that."""
    from dask.callbacks import Callback

    def after_task(key: object, result: object, graph: object, state: dict[str, Any], worker: object) -> None:
        done = len(state["finished"])
        report(done, done + sum(len(state[stage]) for stage in ("ready", "waiting", "running")))

    callback: AbstractContextManager[object] = Callback(posttask=after_task)
    return callback


def _is_table(values: object) -> bool:
    return is_dask(values) and hasattr(type(values), "to_dask_array")


def _get_index_names(table: Any) -> list[object]:
    return list(getattr(table._meta, "index", table._meta).names)


@contextmanager
def _partitions_as_given() -> Iterator[None]:
    """Dask's tuning merges small files into one partition, and differently for two tables that are to be paired."""
    import dask

    with _changing_config, dask.config.set({"optimization.tune.active": False}):
        yield


def _as_arrays(arguments: Mapping[str, Any]) -> list[Any]:
    """Arrays of one known length are all cut where the first Dask one is."""
    import dask.array as da

    arrays = []
    for name, values in arguments.items():
        if _is_table(values):
            with _partitions_as_given():
                values = values.map_partitions(as_array, name, meta=as_array(values._meta, name))
        arrays.append(values if is_dask(values) else da.from_array(as_numbers(values, name), chunks=-1, name=False))
    leader = max(zip(arrays, arguments.values(), strict=True), key=lambda pair: is_dask(pair[1]))[0]
    return [array.rechunk({0: leader.chunks[0]}) if array.shape[0] == leader.shape[0] else array for array in arrays]


def _over_arrays(run: Callable[..., object], arrays: list[Any]) -> list[Any]:
    import dask.array as da

    indexed = [da.arange(arrays[0].numblocks[0], chunks=1), ("rows",)]
    for place, array in enumerate(arrays):
        indexed += [array, ("rows", f"columns{place}")[: array.ndim]]
    blocks = da.blockwise(run, ("rows",), *indexed, concatenate=True, align_arrays=False, meta=np.empty(0, object))
    return list(order_disk_shuffles([blocks])[0].to_delayed())


def _over_tables(run: Callable[..., object], tables: list[Any]) -> list[Any]:
    import dask.dataframe as dd

    with _partitions_as_given():
        results = dd.map_partitions(
            _run_on_tables, *tables, run=run, meta=(None, object), enforce_metadata=False, transform_divisions=False
        )
        return order_disk_shuffles(list(results.to_delayed()))


def _run_on_tables(*parts: object, run: Callable[..., object], partition_info: Any = None) -> object:
    return run(partition_info["number"], *parts)


def _run[T](task: Callable[[int, Rows], T], names: list[str], number: Any, *parts: object) -> T:
    number = np.asarray(number).item()
    try:
        return task(number, dict(zip(names, parts, strict=True)))
    except InputError as error:
        raise error.with_location(f"in partition {number}, {error.location or ''}".rstrip()) from None


def _add(first: Any, *others: Any) -> Any:
    return sum(others, first)

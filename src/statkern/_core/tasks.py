"""Run independent tasks on threads, with progress and a prompt stop.

The threads belong to one call, so nothing is left to hang after ``fork``. The calling thread takes tasks too, and
sees Ctrl-C between them: a task should last well under half a second, or call `checkpoint` as it goes.
"""

import itertools
import os
import threading
from collections.abc import Callable
from contextvars import ContextVar, copy_context

from statkern._core.progress import Progress, reporting
from statkern._core.workers import check_workers, default_workers, usable_cpus

# Starting a thread, handing it the GIL and joining it cost up to 0.3 ms, so each must have more than that to do.
_SECONDS_PER_THREAD = 5e-4

# The threads that each running call holds, so that nested and concurrent calls share the CPUs.
_threads_held: dict[object, int] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_threads_held.clear)

# The failure lists of the calls that the current task runs under, outermost first.
_enclosing: ContextVar[tuple[list[BaseException], ...]] = ContextVar("statkern_tasks", default=())


class _Stopped(BaseException):
    """Unwinds a task after another task of its call has failed."""


def checkpoint() -> None:
    """End the current task early if its call has failed or been interrupted."""
    if any(_enclosing.get()):
        raise _Stopped


def thread_count(workers: int | None, seconds: float) -> int:
    """The threads for a job that would take one thread about `seconds`."""
    check_workers(workers)
    if workers is not None:
        return usable_cpus() if workers == -1 else int(workers)
    if seconds < 2 * _SECONDS_PER_THREAD:
        return 1
    free = default_workers() - sum(_threads_held.copy().values())
    return max(1, int(min(free, seconds / _SECONDS_PER_THREAD)))


def run_tasks[T](
    task: Callable[[int], T],
    count: int,
    *,
    seconds: float,
    workers: int | None = None,
    progress: Progress = False,
    label: str = "",
) -> list[T]:
    """Return ``[task(0), ..., task(count - 1)]``, computed on threads.

    `seconds` is a rough guess at the whole job's time on one thread. For results that do not depend on `workers`, cut
    the job into tasks by its size alone. The first failure is raised after every thread has stopped.
    """
    threads = min(thread_count(workers, seconds), count)
    if count == 1 and progress is False:
        checkpoint()
        return [task(0)]
    results: dict[int, T] = {}
    failures: list[BaseException] = []
    indices = itertools.count()

    def take_tasks(report: Callable[[int, int], object] | None) -> None:
        _enclosing.set((*_enclosing.get(), failures))
        try:
            while (index := next(indices)) < count:
                checkpoint()
                results[index] = task(index)
                if report is not None and (done := len(results)) < count:
                    report(done, count)
        except BaseException as error:
            failures.append(error)

    # A copy of the context carries NumPy's error state into each thread.
    others = [threading.Thread(target=copy_context().run, args=(take_tasks, None)) for _ in range(threads - 1)]
    with reporting(progress, label) as report:
        try:
            _threads_held[indices] = threads
            for thread in others:
                thread.start()
            copy_context().run(take_tasks, report)
            for thread in others:
                thread.join()
        except BaseException as error:
            failures.append(error)
            for thread in others:
                if thread.is_alive():
                    thread.join()
        finally:
            _threads_held.pop(indices, None)
        if failures:
            raise failures[0]
        report(count, count)
    return [results[index] for index in range(count)]

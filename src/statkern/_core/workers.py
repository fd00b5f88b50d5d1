"""How many threads a call may use."""

import math
import os
from functools import cache
from numbers import Integral

from statkern._core.errors import InputError, InputTypeError, format_argument

MOST_WORKERS = 1024


@cache
def _container_quota() -> float:
    """The CPUs that a Linux container's quota allows; the affinity mask does not show it."""
    try:
        with open("/sys/fs/cgroup/cpu.max") as file:
            quota, period = file.read().split()
        return math.ceil(int(quota) / int(period))
    except OSError, ValueError:
        return math.inf


def usable_cpus() -> int:
    """The CPUs that this process may use."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(min(cpus, _container_quota()))


def default_workers() -> int:
    """The usable CPUs, capped by ``OMP_NUM_THREADS``, which joblib and Dask set in their workers."""
    cap = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(usable_cpus(), int(cap)) if cap.isdecimal() and int(cap) > 0 else usable_cpus()


def check_workers(workers: int | None) -> None:
    """Refuse anything but None, -1 or a positive count."""
    if workers is None:
        return
    if isinstance(workers, bool) or not isinstance(workers, (int, Integral)):
        raise InputTypeError(
            f"{format_argument('workers')} must be an integer or None, got {workers!r}", parameter="workers"
        )
    if workers != -1 and not 1 <= workers <= MOST_WORKERS:
        raise InputError(
            f"{format_argument('workers')} must be from 1 to {MOST_WORKERS}, -1 for all CPUs, or None; got {workers}",
            parameter="workers",
        )

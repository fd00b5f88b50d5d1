"""Time statkern beside its peers in one run.

A benchmark is a function that builds the input and returns a call for each contender::

    @race("Wilcoxon, n = {n:,}", {"SciPy": 30, "NumPy": None}, n=[20, 1000], quick=True)
    def test_wilcoxon(n):
        d = np.random.default_rng(0).normal(size=n)
        return {"statkern": lambda: stk.wilcoxon(d), "SciPy": lambda: stats.wilcoxon(d), "NumPy": ...}

Each peer maps to the target for its time over ours, or to None. A peer that the function leaves out, such as one that
is not installed, is skipped. Keyword lists form a grid. `Geomean` sums up several races, and `footprint` records
memory in place of time. A peer that needs another environment is a `peer_process.SubprocessCall`.
"""

import ctypes
import gc
import itertools
import platform
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pytest
from bench_record import OURS
from peer_process import SubprocessCall, plan_rounds

_built = {}  # the current case's calls, so that its contenders share one input


class Scaled(NamedTuple):
    """A slow contender run on a fraction of the job, such as fewer resamples. Its time is multiplied by `factor`."""

    call: Callable[[], object] | SubprocessCall | None
    factor: float


class Geomean(NamedTuple):
    """A row for the geometric mean of each peer's ratio, over every race that is given this as its `geomean`."""

    title: str
    targets: dict[str, float | None]


def race(title, peers, *, quick=False, geomean=None, **grid):
    """Turn a function that returns the contenders' calls into one pytest-benchmark test for each."""

    def decorate(build):
        @pytest.mark.parametrize("contender", [OURS, *peers])
        def test(request, record, case, contender):
            name = title.format(**case)
            if (build, name) not in _built:
                _built.clear()
                _built[build, name] = build(**case)
            entry = _built[build, name].get(contender)
            call, factor = entry if isinstance(entry, Scaled) else (entry, 1)
            if call is None:
                pytest.skip(f"{contender} does not run this case here")
            if isinstance(call, SubprocessCall):
                seconds = call.measure_seconds() * factor
            else:
                benchmark = request.getfixturevalue("benchmark")  # pytest-benchmark warns if the fixture is unused
                benchmark.group = name
                seconds = _fastest(benchmark, call) * factor
            row = record(name, geomean=geomean, times={})
            row["times"][contender] = {"seconds": seconds, "scaled": factor != 1, "target": peers.get(contender)}

        return _over_grid(test, grid, quick)

    return decorate


def footprint(title, *, quick=False, **grid):
    """Turn a function that returns ``(call, limit in bytes)`` into a record of the memory that the call adds."""

    def decorate(build):
        @pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="reads Linux's record of peak memory")
        def test(record, case):
            _built.clear()
            call, limit = build(**case)
            record(title.format(**case), peak=_peak_growth(call), limit=limit)

        return _over_grid(test, grid, quick)

    return decorate


def _over_grid(test, grid, quick):
    cases = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    test = pytest.mark.parametrize("case", cases, ids=lambda case: "-".join(map(str, case.values())))(test)
    return pytest.mark.quick(test) if quick else test


def _fastest(benchmark, call):
    round_count, call_count = plan_rounds(call)
    benchmark.pedantic(call, rounds=round_count, iterations=call_count)
    return benchmark.stats["min"]


def _peak_growth(call):
    call()  # leaves imports out of the count
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse freed pages unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak to the present size
    before = _peak_resident()
    call()
    return _peak_resident() - before


def _peak_resident():
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])

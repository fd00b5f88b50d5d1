"""A run of the benchmarks as plain data: the machine, the cases, and the ratios that follow from them.

A run is ``{"machine": {...}, "cases": [...]}``. A case has a `file` and a `title`, and either `times` by contender or
a `peak` and a `limit` in bytes.
"""

import json
import os
import platform
import re
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from peer_process import NUMBA, PYTHON_314, get_versions, read_versions

OURS = "statkern"
UNITS = [("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)]
LIBRARIES = "statkern numpy scipy scikit-learn pandas polars pyarrow dask numba rapidstats torch jax onnxruntime"


class Ratio(NamedTuple):
    """A peer's time over ours, or a memory limit over our peak: more is better."""

    peer: str
    value: float
    target: float | None
    scaled: bool = False

    @property
    def short(self):
        """Whether it misses its target or, having none, is a loss."""
        return self.value < (self.target or 1)


class Row(NamedTuple):
    file: str
    title: str
    ours: str  # our time or memory, ready to print
    ratios: list[Ratio]
    kind: str  # "time", "memory" or "mean"


def describe_machine():
    from statkern._core.cpu import active_build
    from statkern._core.workers import usable_cpus

    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    installed = read_versions()
    for environment, peers in [(NUMBA, ["numba"]), (PYTHON_314, ["rapidstats", "onnxruntime"])]:
        versions = get_versions(environment)
        for peer in versions.keys() & peers:
            installed[peer] = f"{versions[peer]} (Python {versions['python']}, NumPy {versions['numpy']})"
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return {
        "hardware": f"{model[1] if model else platform.processor()}, {usable_cpus()} cores, {memory:.0f} GiB",
        "system": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
        "kernels": active_build(),
        "versions": ", ".join(f"{name} {installed[name]}" for name in LIBRARIES.split() if name in installed),
    }


def load(path):
    return json.loads(Path(path).read_text("utf-8"))


def save(run, path):
    """Write one case to a line, so that a rerun makes a readable diff."""
    cases = ",\n".join(json.dumps(case, ensure_ascii=False) for case in run["cases"])
    Path(path).write_text(f'{{"machine": {json.dumps(run["machine"])}, "cases": [\n{cases}\n]}}\n', "utf-8")


def merge(old, new, *, whole_files):
    """`old` with the cases of `new` in place of its own. Rerunning whole files also drops their former cases."""
    rerun = {case["file"] for case in new["cases"]} if whole_files else set()
    kept = [case for case in old["cases"] if case["file"] not in rerun]
    cases = {(case["file"], case["title"]): case for case in kept + new["cases"]}
    return {"machine": new["machine"], "cases": sorted(cases.values(), key=lambda case: case["file"])}


def rows(run):
    """File by file: the geometric means, then a row for each case in which statkern ran."""
    table, pools = [], defaultdict(list)
    for case in run["cases"]:
        if "peak" in case:
            limit = Ratio(f"limit of {case['limit'] / 1e6:,.1f} MB", case["limit"] / max(case["peak"], 4096), 1)
            table.append(Row(case["file"], case["title"], f"{case['peak'] / 1e6:,.1f} MB", [limit], "memory"))
        elif OURS in case["times"]:
            ours = case["times"][OURS]
            ratios = [
                Ratio(peer, time["seconds"] / ours["seconds"], time["target"], time["scaled"] or ours["scaled"])
                for peer, time in case["times"].items()
                if peer != OURS
            ]
            shown = "~" * ours["scaled"] + duration(ours["seconds"])
            table.append(Row(case["file"], case["title"], shown, ratios, "time"))
            if case["geomean"]:
                title, targets = case["geomean"]
                pools[title, tuple(targets.items())].append(table[-1])
    means = [_mean_row(title, targets, members) for (title, targets), members in pools.items()]
    return sorted(means + table, key=lambda row: row.file)


def _mean_row(title, targets, members):
    means = []
    for peer, target in targets:
        if ratios := [ratio for row in members for ratio in row.ratios if ratio.peer == peer]:
            value = geometric_mean(ratio.value for ratio in ratios)
            means.append(Ratio(peer, value, target, any(ratio.scaled for ratio in ratios)))
    return Row(members[0].file, f"{title} (geometric mean of {len(members)} cases)", "", means, "mean")


def duration(seconds):
    unit, size = next((pair for pair in UNITS if seconds >= pair[1]), UNITS[-1])
    return f"{figure(seconds / size)} {unit}"


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def ratio_text(ratio):
    """Such as ``~85.2× (target 80)``, where ``~`` marks a scaled time."""
    target = f" (target {figure(ratio.target)})" if ratio.target else ""
    return f"{'~' * ratio.scaled}{figure(ratio.value)}×{target}"


def tally(table):
    """The targets met, the targets, and the ratios under 1 that have no target."""
    ratios = [ratio for row in table for ratio in row.ratios]
    aimed = [ratio for ratio in ratios if ratio.target]
    return sum(not ratio.short for ratio in aimed), len(aimed), sum(r.short for r in ratios if not r.target)

"""statkern leaves the process that hosts it as it found it."""

import json
import subprocess
import sys

import pytest
from joblib import Parallel, delayed

from statkern._core.tasks import thread_count
from statkern._core.workers import usable_cpus

HEAVY = {
    *("dask", "distributed", "duckdb", "jax", "matplotlib", "numba", "pandas", "polars", "pyarrow", "rich"),
    *("sklearn", "torch", "typer", "tqdm", "scipy.stats"),
}

OBSERVER = """
import json, os, signal, sys, threading, warnings
import numpy as np
{before}

def state():
    tiny, one, small = np.array([1e-320, 1.0, 2.0**-54])
    return dict(
        threads=len(os.listdir("/proc/self/task")) if sys.platform == "linux" else threading.active_count(),
        environment=dict(os.environ),
        warning_filters=repr(warnings.filters),
        subnormals=str((tiny * one).view(np.int64)),
        rounding=[(one + small).hex(), (one - small).hex(), (small - one).hex()],
        numpy=repr([np.geterr(), np.get_printoptions()]),
        interrupt=repr(signal.getsignal(signal.SIGINT)),
    )

first, loaded = state(), set(sys.modules)
{code}
print(json.dumps([first, state(), sorted(set(sys.modules) - loaded)]))
"""

MAIN_JOB = """
import statkern as stk
a, b = np.random.default_rng(0).normal(size=(2, 2000))
for name in stk.__all__:
    getattr(stk, name)
stk.softmax(np.ones((512, 1024)))
stk.wilcoxon(a, b)
stk.metrics.roc_auc(a > 0, b)
str(stk.compare({"a": a, "b": b}))
"""


def observe(code, before=""):
    """The state of a new interpreter before and after `code`, and the modules that it loaded."""
    script = OBSERVER.format(before=before, code=code)
    return json.loads(subprocess.check_output([sys.executable, "-c", script]))


def test_import_changes_nothing_and_loads_only_itself():
    before, after, loaded = observe("import statkern")
    assert after == before
    assert [name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names] == ["statkern"]


def test_use_changes_nothing_and_loads_no_optional_library():
    # SciPy adds warning filters and BLAS threads of its own when it is imported.
    before, after, loaded = observe(MAIN_JOB, before="import scipy.special, scipy.linalg, scipy.optimize")
    assert after == before
    assert not HEAVY.intersection(loaded)


@pytest.mark.parametrize(
    ("code", "changed"),
    [
        ("os.environ['GUEST'] = '1'", "environment"),
        ("warnings.simplefilter('ignore')", "warning_filters"),
        ("threading.Thread(target=threading.Event().wait, daemon=True).start()", "threads"),
    ],
)
def test_the_observer_sees_a_bad_guest(code, changed):
    before, after, _ = observe(code)
    assert [name for name in before if before[name] != after[name]] == [changed]


def test_joblib_workers_share_the_cpus(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    threads = Parallel(n_jobs=2, idle_worker_timeout=1)(delayed(thread_count)(None, 100.0) for _ in range(2))
    assert sum(threads) <= max(2, usable_cpus())

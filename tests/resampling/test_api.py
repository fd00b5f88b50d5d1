import _thread
import dataclasses
import math
import multiprocessing
import pickle
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import statkern as stk

X = np.random.default_rng(0).normal(size=50_001)
S = [1.0, 2, 4, 8]


def values(*data, **options):
    return stk.bootstrap(*data, **{"n_resamples": 200, "rng": 0} | options).bootstrap_distribution


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"b": X.round()},
        {"b": X[:999], "paired": False, "statistic": "median"},
        {"statistic": stk.TrimmedMean(0.1), "strata": X > 0},
        {"statistic": np.mean, "cluster": np.arange(len(X)) % 50},
    ],
)
def test_one_seed_gives_the_same_bits_on_any_workers(options):
    one = values(X, workers=1, **options)
    assert len(set(one)) > 150
    for workers in 2, 7:
        assert_array_equal(values(X, workers=workers, **options), one)


@pytest.mark.parametrize("rng", [None, np.random.default_rng(1), 2**100])
def test_the_seed_repeats_a_result(rng):
    result = stk.bootstrap(X[:99], rng=rng, n_resamples=200)
    assert_array_equal(values(X[:99], rng=result.seed), result.bootstrap_distribution)
    assert not np.array_equal(values(X[:99], rng=result.seed + 1), result.bootstrap_distribution)


def test_many_threads_call_at_once():
    with ThreadPoolExecutor(6) as pool:
        assert_array_equal(list(pool.map(values, [X] * 12)), [values(X)] * 12)


def on_two_threads():
    return values(X, workers=2)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_bootstrap_after_its_parent():
    parent, context = on_two_threads(), multiprocessing.get_context("fork")
    queue = context.Queue()
    child = context.Process(target=lambda: queue.put(on_two_threads()), daemon=True)
    child.start()
    assert_array_equal(queue.get(timeout=60), parent)
    child.join()


def test_ctrl_c_stops_the_work_and_every_thread():
    seen, threads = [], threading.active_count()

    def press_ctrl_c(done, total):
        seen.append(done / total)
        _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        stk.bootstrap(X, n_resamples=10**7, workers=3, progress=press_ctrl_c)
    assert max(seen) < 0.5
    assert threading.active_count() == threads


@pytest.mark.parametrize(("n", "resamples"), [(4 * 10**6, 8), (5, 4 * 10**6)])
def test_memory(n, resamples):
    a, b = np.random.default_rng(0).random((2, n))
    stk.bootstrap(S)
    tracemalloc.start()
    stk.bootstrap(a, b, n_resamples=resamples)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 * n + 8 * resamples + 20e6


def test_tables_and_labels():
    a, b, ids = X[:30], X[30:60], np.arange(30) % 5
    right = values(a, b, cluster=ids)
    assert_array_equal(values(pd.Series(a), pd.Series(b)[::-1], cluster=pd.Series(ids).astype(str)[::-1]), right)
    assert_array_equal(values(pl.Series(a), list(b), cluster=[("user", i) for i in ids]), right)
    result = stk.bootstrap(
        [*a, None, 1], [*b, 2, 3], cluster=[*ids, 9, None], nan_policy="omit", n_resamples=200, rng=0
    )
    assert_array_equal(result.bootstrap_distribution, right)
    assert (result.n, result.n_dropped) == (30, 2)


@pytest.mark.parametrize("n_resamples", [100, math.inf])
def test_results_are_frozen_and_picklable(n_resamples):
    result = stk.bootstrap(S, n_resamples=n_resamples)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert type(result.estimate) is type(result.confidence_interval.low) is float
    assert not result.bootstrap_distribution.flags.writeable
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.estimate = 0


@pytest.mark.parametrize("options", [{}, {"alternative": "less"}, {"n_resamples": math.inf}])
@pytest.mark.parametrize("x", [X[:50], X[:50] > 0, np.full(5, 3.0)])
def test_plot(x, options):
    result = stk.bootstrap(x, **options)
    ax = result.plot()
    assert ax.patches[0].get_data().values.sum() == pytest.approx(1)
    assert {line.get_xdata()[0] for line in ax.lines} == {result.estimate, *result.confidence_interval} - {-math.inf}


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([[]], {}, "a is empty"),
        ([[1]], {}, "a has only 1"),
        ([3.0], {}, "one value for each unit"),
        ([[1, np.nan, 2]], {}, r"a\[1\] is missing.*omit"),
        ([[1, np.nan]], {"nan_policy": "omit"}, "after dropping 1"),
        ([S, [1, 2, np.inf, 4]], {"nan_policy": "omit"}, r"b\[2\] is infinite"),
        ([S, S[:3]], {}, "a has 4 values and b has 3"),
        ([S, np.c_[S]], {}, "columns must match"),
        ([np.ones((2, 2, 2))], {}, "shape"),
        ([["a", "b"]], {}, "text"),
        ([[1e308, -1e308, 1.5e308, -1.5e308]], {}, "scale"),
        ([S], {"confidence_level": 95}, "pass 0.95"),
        ([S], {"n_resamples": 10**8 + 1}, "at most 100,000,000"),
        ([S], {"n_resamples": 0}, "at least 2"),
        ([S], {"method": "studentized"}, "method must be one of"),
        ([S], {"statistic": "mode"}, "statistic must be one of"),
        ([S], {"alternative": "bigger"}, "alternative"),
        ([S], {"workers": 0}, "workers"),
        ([S], {"rng": 0.5}, "rng"),
        ([S], {"cluster": ["u"] * 4}, "one cluster"),
        ([S], {"cluster": [1, 2]}, "cluster has 2"),
        ([S], {"strata": [1, 2, 3, 4]}, "stratum of its own"),
        ([S], {"cluster": [1, 1, 2, 2], "strata": [1, 2, 1, 1]}, "more than one stratum"),
        ([[1, 2, np.nan]], {"strata": ["x", "x", "y"], "nan_policy": "omit"}, "stratum 'y' is empty"),
        ([S, S], {"paired": False, "strata": (list("xxyy"), list("xxxx"))}, "stratum 'y' is empty in the baseline arm"),
        ([S, []], {"paired": False}, "b is empty"),
        ([S, S], {"paired": False, "cluster": [1, 1, 2, 2]}, r"cluster=\(for_a, for_b\)"),
        ([S], {"relative": True}, "needs b"),
        ([S], {"denominator": [0, 0, 0, 0]}, "sums to zero"),
        ([S], {"denominator": [1, -1, 1, 1]}, r"denominator\[1\] is negative"),
        ([S, [0.1, 0.2, -0.3, 0]], {"relative": True}, "zero denominator"),
        ([S], {"denominator": S, "statistic": "median"}, "only with"),
        ([S], {"n_resamples": math.inf, "statistic": "median"}, "finite n_resamples"),
        ([S, S], {"n_resamples": math.inf, "relative": True}, "finite n_resamples"),
        ([S], {"n_resamples": math.inf, "cluster": [1, 1, 1, 2]}, "finite n_resamples"),
        ([S], {"statistic": lambda x: np.nan}, "returned nan for the sample"),
        ([S], {"statistic": lambda x: np.nan if x.max() < 8 else 1}, "returned nan for a resample"),
        ([S], {"statistic": np.sort}, "one real number"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        stk.bootstrap(*data, **options)


def test_a_callable_that_raises_leaves_no_thread():
    threads = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        stk.bootstrap(X, statistic=lambda x: 1 / int(x.max() == X.max()), workers=3)
    assert threading.active_count() == threads


@pytest.mark.parametrize(("kind", "bad"), [(stk.Quantile, 95), (stk.Quantile, np.nan), (stk.TrimmedMean, 0.5)])
def test_bad_statistics(kind, bad):
    with pytest.raises(ValueError, match="got"):
        kind(bad)

"""The bootstrap over partitions, against enumeration and against the same call in memory."""

import itertools
import math
from collections import Counter

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import statkern as stk
from statkern._resampling import dask_means
from statkern._resampling.engine import Resampler

CHUNKS = (0, 700, 1, 0, 1299, 1000)
RNG = np.random.default_rng(0)
A, B = 1 + RNG.lognormal(size=(2, 3000))
VIEWS = RNG.poisson(3, size=(2, 3000)) * (np.arange(3000) > 700)  # the first partitions have none
CLICKS = RNG.binomial(VIEWS, 0.3)

CASES = {
    "mean": {"a": A},
    "paired gap": {"a": A, "b": B},
    "unpaired gap": {"a": A, "b": B, "paired": False},
    "paired lift": {"a": A, "b": B, "relative": True},
    "unpaired lift": {"a": A, "b": B, "paired": False, "relative": True},
    "ratio": {"a": CLICKS[0], "denominator": VIEWS[0]},
    "gap of ratios": {"a": CLICKS[0], "b": CLICKS[1], "denominator": tuple(VIEWS)},
    "unpaired lift of ratios": {
        "a": CLICKS[0],
        "b": CLICKS[1],
        "denominator": tuple(VIEWS),
        "paired": False,
        "relative": True,
    },
    "columns": {"a": np.c_[A, B, A > 3], "b": np.c_[B, A**0.5, B > 3]},
}


@pytest.fixture(autouse=True)
def _in_this_thread():
    with dask.config.set(scheduler="sync"):
        yield


def spread_out(value):
    if isinstance(value, tuple):
        return tuple(map(spread_out, value))
    return da.from_array(value, chunks=(CHUNKS, 2)[: value.ndim]) if isinstance(value, np.ndarray) else value


def both_ways(arguments, **options):
    partitioned = {name: spread_out(value) for name, value in arguments.items()}
    return stk.bootstrap(**partitioned, rng=1, **options), stk.bootstrap(**arguments, rng=2, **options)


def test_resamples_follow_the_enumerated_multinomial():
    values = np.array([1.0, 6, 36, 216, 1296])  # a sum tells how often each was drawn
    exact = Counter(map(sum, itertools.product(values, repeat=5)))
    result = stk.bootstrap(da.from_array(values, chunks=((2, 0, 1, 2),)), n_resamples=100_000, rng=0)
    seen = Counter(np.rint(result.bootstrap_distribution * 5))
    assert set(seen) <= set(exact)
    assert stats.chisquare([seen[total] for total in exact], [32 * ways for ways in exact.values()]).pvalue > 1e-3


def test_variance_between_partitions_counts():
    ordered = np.sort(np.random.default_rng(1).normal(size=100_003))
    result = stk.bootstrap(da.from_array(ordered, chunks=2500), n_resamples=4000, rng=0)
    assert result.standard_error == pytest.approx(ordered.std() / math.sqrt(ordered.size), rel=4 / math.sqrt(8000))
    assert abs(result.bias) < 4 * result.standard_error / math.sqrt(4000)


@pytest.mark.parametrize("method", ["auto", "percentile", "basic", "bca"])
@pytest.mark.parametrize("case", CASES)
def test_agrees_with_memory_within_monte_carlo_error(case, method):
    ours, memory = both_ways(CASES[case], method=method)
    assert (ours.method, ours.n, ours.n_dropped) == (memory.method, memory.n, 0)
    assert ours.bootstrap_distribution.shape == memory.bootstrap_distribution.shape
    np.testing.assert_allclose(ours.estimate, memory.estimate, rtol=1e-12, atol=1e-15)
    np.testing.assert_allclose(ours.standard_error, memory.standard_error, rtol=0.04)  # 4 sd at 10,000 resamples
    for end, expected in zip(ours.confidence_interval, memory.confidence_interval, strict=True):
        assert np.all(np.abs(end - expected) < 0.25 * memory.standard_error)  # 4 sd of a gap between two BCa ends


@pytest.mark.parametrize("case", CASES)
def test_influence_moments_are_those_in_memory(case, monkeypatch):
    spreads, summarise = [], Resampler.summarise

    def record_spread(*args):
        summary = summarise(*args)
        spreads.append(summary.measure_spread(np.ones(len(summary.value))))
        return summary

    monkeypatch.setattr(Resampler, "summarise", record_spread)
    both_ways(CASES[case], n_resamples=10)
    np.testing.assert_allclose(*np.split(np.array(spreads), 2), rtol=1e-9, atol=1e-25)


@pytest.mark.parametrize("options", [{}, {"b": A > 20}, {"b": A > 20, "paired": False}])
def test_rare_events_get_the_interval_for_proportions(options):
    ours, memory = both_ways({"a": np.arange(3000) == 5, **options})
    assert ours.method == memory.method != "bca"
    np.testing.assert_allclose(ours.confidence_interval, memory.confidence_interval, rtol=1e-12)


def test_huge_offset_keeps_its_digits():
    steps = np.arange(3000) % 7.0
    near, far = (stk.bootstrap(spread_out(steps + offset), rng=0) for offset in (0, 2.0**50))
    assert far.standard_error == pytest.approx(near.standard_error, rel=1e-9)


def test_constant_data_gives_a_point():
    result = stk.bootstrap(spread_out(np.full(3000, 0.1)), rng=0)
    assert (result.estimate, result.standard_error, *result.confidence_interval) == (0.1, 0, 0.1, 0.1)


def test_undefined_ratios_are_drawn_again():
    result = stk.bootstrap(da.arange(4, chunks=1), denominator=da.from_array([0, 0, 0, 5], chunks=1), rng=0)
    assert result.n_redrawn > 0
    assert np.isfinite(result.bootstrap_distribution).all()


def test_many_resamples_take_several_independent_passes(monkeypatch):
    monkeypatch.setattr(dask_means, "_SUMS_PER_PASS", 1000)
    values = stk.bootstrap(spread_out(np.sort(A)), n_resamples=2000, rng=0).bootstrap_distribution
    assert abs(np.corrcoef(values[:1000], values[1000:])[0, 1]) < 4 / math.sqrt(1000)


def test_series_of_unknown_length_with_missing_values():
    frame = pd.DataFrame({"a": pd.array(A, "Float64"), "b": B})
    frame.loc[1000:1700, "a"] = pd.NA  # all of one partition
    lazy = dd.from_pandas(frame, npartitions=6)
    lazy, frame = lazy.query("index >= 600"), frame[600:]
    ours, memory = (stk.bootstrap(table.a, table.b, nan_policy="omit", rng=0) for table in (lazy, frame))
    assert (ours.n, ours.n_dropped) == (memory.n, memory.n_dropped) == (1699, 701)
    assert ours.estimate == pytest.approx(memory.estimate, rel=1e-12)
    with pytest.raises(ValueError, match=r"in partition [23], a\[0\] is missing"):
        stk.bootstrap(lazy.a, lazy.b)


def test_an_unpaired_arm_may_be_in_memory():
    result = stk.bootstrap(A[:50], spread_out(B), paired=False, rng=0)
    assert (result.n, result.estimate) == (3050, pytest.approx(A[:50].mean() - B.mean()))


def test_threads_within_a_task_change_nothing():
    one, three = (stk.bootstrap(spread_out(A), rng=0, workers=count).bootstrap_distribution for count in (1, 3))
    np.testing.assert_array_equal(one, three)


def test_progress_reaches_the_end():
    calls = []
    stk.bootstrap(spread_out(A), progress=lambda done, total: calls.append(done / total))
    assert len(calls) >= len(CHUNKS)
    assert calls == sorted(calls)
    assert calls[-1] == 1


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"statistic": "median"}, "statistic='median'"),
        ({"statistic": stk.Quantile(0.9)}, r"statistic=Quantile\(q=0.9\)"),
        ({"statistic": np.ptp}, "statistic='ptp'"),
        ({"cluster": da.arange(10)}, "cluster"),
        ({"strata": da.arange(10)}, "strata"),
        ({"n_resamples": math.inf}, "n_resamples=math.inf"),
    ],
)
def test_what_does_not_distribute_is_refused_unread(options, name):
    unreadable = da.from_delayed(dask.delayed(pytest.fail)("the data was read"), (10,), float)
    with pytest.raises(ValueError, match=f"{name} does not run on Dask"):
        stk.bootstrap(unreadable, **options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"a": da.ones(0)}, "a is empty"),
        ({"a": da.from_array([1, np.nan], chunks=1), "nan_policy": "omit"}, "only 1 after dropping 1"),
        ({"a": da.from_array([1, 2, np.inf], chunks=2)}, r"in partition 1, a\[0\] is infinite"),
        ({"a": da.ones(4, chunks=2), "denominator": da.zeros(4)}, "denominator sums to zero"),
        ({"a": da.ones(4, chunks=2), "b": da.zeros(4), "relative": True}, "zero denominator"),
        ({"a": da.ones((4, 2)), "b": da.ones(4), "paired": False}, "same number of columns"),
    ],
)
def test_bad_data(arguments, message):
    with pytest.raises(ValueError, match=message):
        stk.bootstrap(**arguments)


def test_data_that_changes_between_passes_is_refused():
    lengths = itertools.count(5)
    growing = da.from_delayed(dask.delayed(lambda: np.arange(next(lengths)))(), (np.nan,), int)
    with pytest.raises(ValueError, match="5 rows at first and 6 on another pass"):
        stk.bootstrap(growing)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("is_binary", [True, False])
def test_relative_difference_has_absolute_pvalue(paired, is_binary):
    a, b = np.random.default_rng(0).normal([[-0.6], [-0.9]], 1, (2, 120))
    a, b = (a > 0, b > 0) if is_binary else (a, b)
    arrays, options = [da.from_array(each, chunks=50) for each in (a, b)], {"paired": paired, "rng": 0}
    result = stk.bootstrap(*arrays, relative=True, n_resamples=500, **options)
    assert result.estimate == pytest.approx((a.mean() - b.mean()) / abs(b.mean()))
    assert result.pvalue == stk.bootstrap(*arrays, n_resamples=500, **options).pvalue

"""How partitions are paired, shown through the t-test, which must equal the one in memory."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import statkern as stk

A, B = np.random.default_rng(0).normal(size=(2, 60))
FRAME = pd.DataFrame({"a": A, "b": B})


@pytest.fixture(autouse=True, scope="module")
def _in_this_thread():
    with dask.config.set(scheduler="sync"):
        yield


def assert_same(ours, expected):
    for field in ("statistic", "pvalue", "estimate", "confidence_interval", "effect_size", "df", "n", "n_dropped"):
        assert type(getattr(ours, field)) is type(getattr(expected, field))
        np.testing.assert_allclose(getattr(ours, field), getattr(expected, field), rtol=1e-11)


@given(st.lists(st.integers(0, 60), max_size=6), st.sampled_from([float, np.float32, int, bool]), st.booleans())
def test_any_cuts_give_the_test_in_memory(cuts, dtype, with_b):
    a, b = np.maximum(A * 9, 0).astype(dtype), np.maximum(B * 9, 0).astype(dtype) if with_b else None
    chunks = (tuple(np.diff([0, *sorted(cuts), 60]).tolist()),)
    assert_same(stk.paired_t(da.from_array(a, chunks), b), stk.paired_t(a, b))


def test_matches_scipy():
    ours = stk.paired_t(da.from_array(A, 7), da.from_array(B, 25), alternative="less")
    np.testing.assert_allclose(tuple(ours), stats.ttest_rel(A, B, alternative="less")[:2], rtol=1e-12)


def test_each_column_drops_its_own_pairs():
    a, b = np.c_[A, B, A * B], np.c_[B, A / 2, A]
    a[:20, 1] = b[55:, 2] = np.nan
    ours = stk.paired_t(da.from_array(a, (10, 2)), da.from_array(b, (10, 1)), nan_policy="omit")
    assert_same(ours, stk.paired_t(a, b, nan_policy="omit"))


def test_equal_differences_get_the_sign_tests_pvalue():
    assert stk.paired_t(da.from_array(A[:9] + 0.1, 4), da.from_array(A[:9], 4)).pvalue == 2.0**-8


def test_arrays_of_unknown_length():
    a, b = da.from_array(A, 7), da.from_array(B, 7)
    assert_same(stk.paired_t(a[a > 0.5], b[a > 0.5]), stk.paired_t(A[A > 0.5], B[A > 0.5]))


def test_series_with_an_array():
    lazy = dd.from_pandas(FRAME, npartitions=4)
    assert_same(stk.paired_t(lazy.a, lazy.b.to_dask_array()), stk.paired_t(A, B))


def test_series_are_paired_by_label():
    lazy = dd.from_pandas(FRAME, npartitions=4)
    assert_same(stk.paired_t(lazy.a, lazy.b.map_partitions(lambda part: part[::-1])), stk.paired_t(A, B))
    with pytest.raises(ValueError, match=r"in partition 0, .* different or repeated index labels"):
        stk.paired_t(lazy.query("index != 3").a, lazy.query("index != 4").b)


def test_columns_of_two_parquet_folders(tmp_path):
    dd.from_pandas(FRAME.assign(c=0, d=0, e=0), npartitions=6).to_parquet(tmp_path / "wide")
    dd.from_pandas(FRAME[["b"]], npartitions=6).to_parquet(tmp_path / "narrow")
    ours = stk.paired_t(dd.read_parquet(tmp_path / "wide").a, dd.read_parquet(tmp_path / "narrow").b)
    assert_same(ours, stk.paired_t(A, B))


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (dd.from_pandas(FRAME.a, 3), dd.from_pandas(FRAME.b, 4), "a is in 3 partitions and b is in 4"),
        (dd.from_pandas(FRAME.a, 3), dd.from_pandas(FRAME.b, 1), "a is in 3 partitions and b is in 1"),
        (da.ones(6, chunks=3), da.ones(5, chunks=3), "in partition 1, a has 3 values and b has 2"),
        (da.ones(6, chunks=3), da.ones(4, chunks=3), "in partition 1, a has 3 values and b has 1"),
        (da.ones((2, 2, 2)), None, "it has 3 dimensions"),
        (da.ones(3), 0.5, "it has 0 dimensions"),
        (da.ones(1), None, "the sample has only 1"),
        (dask.delayed(A), None, "a must be a Dask array, series or data frame"),
        (dd.from_pandas(pd.Series(["x", "y"]), 1), None, "a must hold real numbers"),
    ],
)
def test_bad_input(a, b, message):
    with pytest.raises((TypeError, ValueError), match=message):
        stk.paired_t(a, b)


@pytest.mark.parametrize("lazy", [da.ones(4), dd.from_pandas(FRAME.a, 2)])
def test_other_functions_never_gather(lazy):
    with pytest.raises(TypeError, match=r"b is a Dask collection.*b\.compute\(\)"):
        stk.welch_t(A, lazy)

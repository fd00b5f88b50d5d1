"""Collections from a merged or shuffled frame, whose rows Dask's disk shuffle leaves in order of arrival."""

import time

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import statkern as stk
from statkern._core.errors import InputError

A, NOISE = np.random.default_rng(0).normal(size=(2, 600))
FRAME = pd.DataFrame({"key": np.random.default_rng(1).permutation(600), "a": A, "b": A + NOISE / 100})
EXPECTED = stats.ttest_rel(FRAME.a, FRAME.b).statistic


@pytest.fixture(autouse=True, scope="module")
def _use_threads():
    with dask.config.set(scheduler="threads", num_workers=4):
        yield


def delay_randomly(partition):
    time.sleep(np.random.default_rng().random() / 200)
    return partition


def load_frame(frame, partition_count=6):
    return dd.from_pandas(frame, partition_count).map_partitions(delay_randomly, meta=frame.iloc[:0])


def merge_frames(**options):
    return load_frame(FRAME[["key", "a"]]).merge(load_frame(FRAME[["key", "b"]][::-1], 5), on="key", **options)


def shuffle_frame(**options):
    return load_frame(FRAME).shuffle("key", ignore_index=True, **options)


SELECTORS = {
    "series": lambda frame: (frame.a, frame.b),
    "values": lambda frame: (frame.a.to_dask_array(), frame.b.values),
    "series and values": lambda frame: (frame.a, frame.b.values),
    "lengths": lambda frame: (frame.a.to_dask_array(lengths=True), frame.b.to_dask_array(lengths=True)),
    "rechunked": lambda frame: [frame[name].to_dask_array(lengths=True).rechunk(250) for name in "ab"],
    "optimized series": lambda frame: (frame.a.optimize(), frame.b.optimize()),
}


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("make_frame", [merge_frames, shuffle_frame])
def test_paired_t_after_a_disk_shuffle(make_frame, selector):
    assert_allclose(stk.paired_t(*SELECTORS[selector](make_frame())).statistic, EXPECTED, rtol=1e-10)


@pytest.mark.parametrize("selector", ["series", "values", "rechunked"])
def test_bootstrap_gives_one_result_for_one_seed_with_any_shuffle_method(selector):
    first, *others = (
        stk.bootstrap(*SELECTORS[selector](merge_frames(shuffle_method=method)), n_resamples=100, rng=0)
        for method in ("tasks", "disk", "disk")
    )
    for other in others:
        assert_array_equal(other.bootstrap_distribution, first.bootstrap_distribution)


@pytest.mark.parametrize(
    "select",
    [
        lambda frame: (frame.a, frame.b.persist()),
        lambda frame: (frame.a.values, frame.b.values.persist()),
        lambda frame: (frame.a.to_dask_array(lengths=True), frame.b.compute().to_numpy()),
    ],
)
def test_paired_t_rejects_a_shuffle_paired_with_computed_rows(select):
    with pytest.raises(InputError, match="a comes from a disk shuffle and b does not"):
        stk.paired_t(*select(merge_frames()))


def test_paired_t_pairs_a_shuffle_with_computed_rows_by_a_named_index():
    frame = load_frame(FRAME).set_index("key")
    assert_allclose(stk.paired_t(frame.a, frame.b.persist()).statistic, EXPECTED, rtol=1e-10)


def test_paired_t_after_a_disk_shuffle_with_empty_partitions():
    frame = load_frame(FRAME.assign(key=FRAME.key % 2)).shuffle("key", ignore_index=True)
    assert_allclose(stk.paired_t(frame.a.values, frame.b).statistic, EXPECTED, rtol=1e-10)


def test_paired_t_with_a_persisted_frame():
    frame = merge_frames().persist()
    assert_allclose(stk.paired_t(frame.a.values, frame.b.values).statistic, EXPECTED, rtol=1e-10)


def test_paired_t_rejects_a_disk_shuffle_in_an_optimized_array():
    a, b = (dask.optimize(array)[0] for array in SELECTORS["values"](merge_frames()))
    with pytest.raises(InputError, match="row order"):
        stk.paired_t(a, b)

"""Missing values in the extension types of pandas and Arrow, some of which `numpy.asarray` turns into numbers."""

import dask.array as da
import dask.dataframe as dd
import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import statkern as stk
from statkern._core.errors import InputError, InputTypeError
from statkern._core.ids import encode_ids
from statkern._core.inputs import as_numbers

VALUES, COMPLETE = [1, None, 0, 1, 1, 0], [3, 1, 4, 1, 5, 9]
EXPECTED = np.array([VALUES, COMPLETE], float).T
DTYPES = [
    "category",
    "Int64",
    "UInt8",
    "Float32",
    "boolean",
    "int64[pyarrow]",
    pd.SparseDtype(int, np.nan),
    pd.ArrowDtype(pa.dictionary(pa.int8(), pa.int64())),
]


def make_frame(dtype):
    return pd.DataFrame({"x": pd.Series(VALUES, dtype=dtype), "y": COMPLETE})


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_as_numbers_keeps_missing_values_of_pandas_extension_types(dtype):
    frame = make_frame(dtype)
    assert_array_equal(as_numbers(frame, "a"), EXPECTED)
    assert_array_equal(as_numbers(frame[["x", "x"]], "a"), EXPECTED[:, [0, 0]])
    assert_array_equal(as_numbers(frame.x, "a"), EXPECTED[:, 0])


def test_as_numbers_keeps_nulls_of_arrow_dictionaries():
    column = pa.chunked_array([pa.array(VALUES).dictionary_encode()])
    table = pa.table({"x": column, "y": COMPLETE})
    assert_array_equal(as_numbers(column, "a"), EXPECTED[:, 0])
    assert_array_equal(as_numbers(table, "a"), EXPECTED)
    assert_array_equal(as_numbers(nw.from_native(table), "a"), EXPECTED)
    assert_array_equal(as_numbers(table.columns, "a"), EXPECTED.T)


@pytest.mark.parametrize("labels", [["a", None, "b", "a"], [2**60, None, 2**60 + 1, 2**60]])
def test_encode_ids_keeps_missing_values_of_dictionaries(labels):
    for ids in pa.chunked_array([pa.array(labels).dictionary_encode()]), pd.Series(pd.Categorical(labels)):
        assert encode_ids(ids, "cluster").codes.tolist() == [0, -1, 1, 0]


def test_as_numbers_rejects_dates_beside_a_categorical():
    with pytest.raises(InputTypeError, match="real numbers"):
        as_numbers(make_frame("category").assign(y=pd.date_range("2020", periods=6, unit="ns")), "a")


@pytest.mark.parametrize("layout", ["pandas", "dask", "dask with an array"])
@pytest.mark.parametrize("dtype", ["category", "Int64"])
def test_paired_t_and_bootstrap_omit_missing_categories(dtype, layout):
    a = make_frame(dtype) if layout == "pandas" else dd.from_pandas(make_frame(dtype), 2)
    b = da.zeros((6, 2), chunks=3) if layout == "dask with an array" else None
    assert_allclose(stk.paired_t(a, b, nan_policy="omit").estimate, np.nanmean(EXPECTED, axis=0))
    result = stk.bootstrap(a, b, nan_policy="omit", n_resamples=200, rng=0)
    assert_allclose(result.estimate, np.delete(EXPECTED, 1, axis=0).mean(axis=0))
    with pytest.raises(InputError, match=r"a\[1, 0\] is missing"):
        stk.paired_t(a, b)

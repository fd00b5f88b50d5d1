from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from awkward import layouts
from numpy.testing import assert_array_equal

from statkern._core._id_codes import number_text
from statkern._core.ids import encode_ids
from statkern._core.inputs import as_floats, as_numbers
from statkern._core.units import align, complete_units, find_missing


@pytest.mark.parametrize(
    "values",
    [
        [1, None, 0],
        [Decimal(1), None, 0],
        np.ma.array([1, 7, 0], mask=[0, 1, 0]),
        pd.Series([1, None, 0], dtype="Int64"),
        pd.Series([True, None, False], dtype="boolean"),
        pl.Series([1, None, 0]),
        pl.Series([True, None, False]),
        pa.array([1, None, 0]),
    ],
)
def test_every_kind_of_missing_value_becomes_nan(values):
    assert_array_equal(as_numbers(values, "x"), [1, np.nan, 0])


@pytest.mark.parametrize(
    "values", [["1", "2"], [1j], [1, None, "2"], pd.Series(["a"]), {1: 2}, [np.datetime64("2020")]]
)
def test_text_and_other_non_numbers_are_refused(values):
    with pytest.raises(TypeError, match="scores must hold real numbers"):
        as_numbers(values, "scores")


def test_layouts_come_out_native_and_aligned():
    x = np.arange(6.0).reshape(2, 3)
    for name, held in layouts(x):
        array = as_numbers(held, "x")
        assert (array.dtype.isnative, array.flags.aligned, array.tolist()) == (True, True, x.tolist()), name


@pytest.mark.parametrize(("given", "used"), [("e", "f"), ("f", "f"), ("?", "d"), ("b", "d"), ("g", "d")])
def test_kernel_types(given, used):
    assert as_floats(np.ones(2, given), "x").dtype == used


def test_series_pair_by_label():
    a = pd.Series([1, 2], index=["x", "y"])
    assert align({"a": a, "b": a[::-1]})["b"].tolist() == [1, 2]
    with pytest.raises(ValueError, match="by position"):
        align({"a": a, "b": pd.Series([1, 2])})


def test_incomplete_units_are_dropped_or_named():
    numbers, codes = {"a": np.array([1.0, np.nan, 3, 4])}, {"cluster": np.array([0, 0, -1, 1])}
    kept, n_dropped = complete_units(numbers, "omit", codes=codes)
    assert (kept["a"].tolist(), kept["cluster"].tolist(), n_dropped) == ([1, 4], [0, 1], 2)
    with pytest.raises(ValueError, match=r"a\[1\] is missing"):
        complete_units(numbers, "raise")


@pytest.mark.parametrize("spread", [1, 10**12])
@pytest.mark.parametrize("dtype", [np.int64, np.uint64, float, str, bytes, object, "M8[s]"])
def test_ids_are_numbered_as_pandas_numbers_them(dtype, spread):
    numbers = np.random.default_rng(0).integers(500, size=2000) * spread
    ids = numbers.astype(dtype)
    codes, labels = encode_ids(ids, "ids")
    assert_array_equal(codes, pd.factorize(numbers)[0])
    assert_array_equal(labels[codes], ids)


@pytest.mark.parametrize(
    "ids",
    [
        ["a", np.nan, "b", "a"],
        [(1, 2), None, (2, 1), (1, 2)],
        np.array([0.0, np.nan, 1.0, -0.0]),
        pl.Series([2**60, None, 2**60 + 1, 2**60]),
        pd.Series([2**60, None, 2**60 + 1, 2**60], dtype="Int64"),
        pd.Series(["a", None, "b", "a"], dtype="category"),
    ],
)
def test_missing_ids(ids):
    assert encode_ids(ids, "ids").codes.tolist() == [0, -1, 1, 0]


def test_two_ids_with_one_digest_stay_apart():
    # Under the first salt a short id's digest mixes its length into the last byte, and a long one's into the first.
    short, long = b"abcdefg", b"ibcdefg\x07"
    codes = np.empty(3, np.int64)
    first_rows = number_text(np.array([0, 7, 15, 22]), np.frombuffer(short + long + short, np.uint8), codes)
    assert (codes.tolist(), first_rows.tolist()) == ([0, 1, 0], [0, 1])


@pytest.mark.parametrize("order", ["together", "in turn", "shuffled"])
@pytest.mark.parametrize("spelling", ["{}", "user-{:012}", "\0{}" * 3], ids=["short", "long", "with zero bytes"])
def test_many_text_ids_are_numbered_in_order_of_first_appearance(order, spelling):
    numbers = np.repeat(np.arange(5000), 3) if order == "together" else np.tile(np.arange(5000), 3)
    if order == "shuffled":
        np.random.default_rng(0).shuffle(numbers)
    texts = [spelling.format(number, number, number).encode() for number in numbers.tolist()]
    seen = {}
    expected = [seen.setdefault(text, len(seen)) for text in texts]
    codes = np.empty(len(texts), np.int64)
    number_text(np.cumsum([0, *map(len, texts)]), np.frombuffer(b"".join(texts), np.uint8), codes)
    assert codes.tolist() == encode_ids(np.array(texts), "ids").codes.tolist() == expected


@pytest.mark.parametrize("shape", [(2**21 + 3,), (3, 2**20 + 1), (2**20 + 1, 3), (1, 2**21)], ids=str)
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_gap_is_found_at_the_end_of_a_large_array(shape, order):
    values = np.zeros(shape, np.float32, order)
    assert find_missing(values, "x", "raise") is None
    values[(-1,) * len(shape)] = np.nan
    assert np.flatnonzero(find_missing(values, "x", "omit")).tolist() == [values.size - 1]

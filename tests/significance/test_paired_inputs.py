"""What every paired test accepts and refuses."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from awkward import layouts

import statkern as stk

pytestmark = pytest.mark.parametrize(
    "test",
    [
        stk.paired_t,
        partial(stk.corrected_t, folds=5),
        stk.wilcoxon,
        stk.sign_test,
        partial(stk.permutation_test, n_resamples=200, rng=0),
    ],
    ids=["paired_t", "corrected_t", "wilcoxon", "sign_test", "permutation_test"],
)
A, B = np.random.default_rng(0).normal(size=(2, 300, 3))


def numbers(result):
    return np.array([*result, result.estimate, *result.confidence_interval, result.effect_size, result.n])


def test_layouts_and_containers_change_nothing(test):
    for a, b in [(A, B), (A[:, 0], B[:, 0])]:
        expected = numbers(test(a, b))
        for name, held in layouts(a):
            np.testing.assert_array_equal(numbers(test(held, b)), expected, name)
    shuffled = pd.Series(b).sample(frac=1, random_state=0)
    for x, y in [(a.tolist(), tuple(b)), (pl.Series(a), pl.Series(b)), (pd.Series(a), shuffled)]:
        np.testing.assert_array_equal(numbers(test(x, y)), expected)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.uint64, np.float16, np.float32])
def test_narrow_types_are_widened_first(test, dtype):
    a, b = (np.random.default_rng(1).integers(0, 3, (2, 50)) * 63).astype(dtype)
    np.testing.assert_array_equal(numbers(test(a, b)), numbers(test(a.astype(float), b.astype(float))))


def test_each_column_drops_its_own_missing_pairs(test):
    a, b = A.copy(), np.ma.array(B, mask=B > 2)
    a[:260, 0] = np.nan
    result = test(a, b, nan_policy="omit")
    for j in range(3):
        keep = ~np.isnan(a[:, j]) & ~b.mask[:, j]
        np.testing.assert_allclose(numbers(result)[:, j], numbers(test(a[keep, j], B[keep, j])), rtol=1e-12)
        assert result.n_dropped[j] == 300 - keep.sum()


def test_identical_samples_and_equal_differences(test):
    for alternative in ("two-sided", "greater", "less"):
        result = test(A[:, 0], A[:, 0], alternative=alternative)
        assert (result.pvalue, result.estimate, result.effect_size) == (1, 0, 0)
    assert test([0.3, 0.4, 0.8, 0.7, 1.0], [0.2, 0.3, 0.7, 0.6, 0.9]).pvalue == 2.0**-4


def test_one_sample_gives_python_scalars(test):
    result = test(A[:, 0])
    values = [*result, result.estimate, result.effect_size, *result.confidence_interval]
    assert {type(value) for value in values} == {float}
    assert type(result.n) is type(result.n_dropped) is int


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        (([],), {}, ValueError, "a is empty"),
        ((3.0,), {}, ValueError, "single value"),
        (([1, 2, 3], [1, 2]), {}, ValueError, "a has 3 values and b has 2"),
        (([1, 2, 3], [1, np.nan, 2]), {}, ValueError, r"b\[1\] is missing.*omit"),
        (([1, 2, np.inf],), {"nan_policy": "omit"}, ValueError, r"a\[2\] is infinite"),
        (([[1, np.nan], [2, np.nan]],), {"nan_policy": "omit"}, ValueError, "column 1 is empty after dropping 2"),
        (([1e308, 1, 2], [-1e308, 0, 0]), {}, ValueError, "too large"),
        (([1e308, np.nan, 2], [-1e308, 0, 0]), {"nan_policy": "omit"}, ValueError, "too large"),
        ((["0.1", "0.2"],), {}, TypeError, "text"),
        (([1j, 2],), {}, TypeError, "complex"),
        ((A, B[:, 0]), {}, ValueError, "one shape"),
        ((np.ones((3, 2, 2)),), {}, ValueError, "1-D, or 2-D"),
        ((A,), {"confidence_level": 95}, ValueError, "pass 0.95"),
        ((A,), {"alternative": "two_sided"}, ValueError, "'two-sided'"),
        ((A,), {"nan_policy": "propagate"}, ValueError, "'omit'"),
        ((pd.Series([1, 2]), pd.Series([1, 2], index=[5, 6])), {}, ValueError, "by position"),
    ],
)
def test_bad_input(test, arguments, options, error, message):
    with pytest.raises(error, match=message):
        test(*arguments, **options)

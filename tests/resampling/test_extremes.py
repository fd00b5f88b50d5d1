"""Samples with no spread, and levels beyond the resamples."""

import math

import numpy as np
import pytest
from scipy import stats

import statkern as stk


@pytest.mark.parametrize("n", [2, 3, 5, 6, 9])
@pytest.mark.parametrize(
    "options", [{}, {"statistic": "median"}, {"statistic": np.mean}, {"relative": True}, {"n_resamples": math.inf}]
)
def test_equal_differences_get_the_sign_test(n, options):
    b = np.arange(2, n + 2) / 10
    result = stk.bootstrap(np.arange(3, n + 3) / 10, b, **{"n_resamples": 999, "rng": 0, **options})
    assert result.pvalue >= 2.0 ** (1 - n)
    assert "relative" in options or result.pvalue == 2.0 ** (1 - n)
    assert (result.confidence_interval.low > 0) == (result.pvalue < 0.05)


def test_constant_arms_get_the_permutation_test():
    for result in stk.bootstrap([3, 3], [5, 5, 5], paired=False), stk.welch_t([3, 3], [5, 5, 5]):
        assert result.pvalue == pytest.approx(2 / math.comb(5, 2))
        assert result.confidence_interval == (-2, 2)


@pytest.mark.parametrize("n", [10, 5000])
def test_scores_that_differ_only_by_rounding_do_not_differ(n):
    b = np.random.default_rng(0).uniform(0.5, 1, n)
    result = stk.bootstrap(np.nextafter(b, 2), b, n_resamples=999, rng=0)
    assert result.pvalue == 1
    assert result.confidence_interval.low <= 0 <= result.confidence_interval.high


@pytest.mark.parametrize("level", [0.999, 1 - 1e-6, 1 - 1e-16])
def test_a_level_beyond_the_resamples_is_not_cut_short(level):
    x = np.random.default_rng(0).normal(0.2, 1, 3000)
    result = stk.bootstrap(x, confidence_level=level, n_resamples=1000, rng=0)
    reach = stats.norm.isf((1 - level) / 2) * stats.sem(x)
    assert result.confidence_interval.low <= x.mean() - reach
    assert result.confidence_interval.high >= x.mean() + reach
    assert result.confidence_interval.low > 0
    assert result.pvalue < 1 - level


@pytest.mark.parametrize("function", [stk.bootstrap, stk.wilcoxon, stk.paired_t])
def test_a_level_next_to_zero_gives_no_nan(function):
    assert not np.isnan(function([2, 2, 2], confidence_level=1e-20, alternative="less").confidence_interval).any()


@pytest.mark.parametrize(
    ("a", "options", "message"),
    [
        (([1, 2, 3], [4, 5, 7]), {}, "tuple of samples"),
        ([1, 2, 3], {"paired": "no"}, "paired must be True or False"),
        ([1, 2], {"cluster": [[1], [2]]}, "cluster must be one column of ids"),
        (np.zeros((2, 1000)), {"n_resamples": 10**8}, "lower n_resamples"),
    ],
)
def test_slips_are_refused(a, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        stk.bootstrap(a, **options)

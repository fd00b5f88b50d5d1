"""A relative difference is (a - b) / |b|, and has the p-value of the absolute difference."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import statkern as stk
from statkern.metrics.catalog import METRICS

RNG = np.random.default_rng(0)
SHAPE = 30, 200
A, B = RNG.lognormal(size=(2, *SHAPE)) * [[[1.6]], [[1]]]
HITS = RNG.random((2, 60, 200)) < [[[0.55]], [[0.4]]]
VIEWS = RNG.integers(5, 20, SHAPE)
CLICKS = RNG.binomial(VIEWS, 0.27), RNG.binomial(VIEWS, 0.2)
CASES = {
    "paired": ((A, B), {}),
    "unpaired": ((A, B[:20]), {"paired": False}),
    "negative baseline": ((-A, -B), {"paired": False}),
    "baseline near zero": ((A - 1.6, B - 1.6), {}),
    "paired proportions": (HITS, {}),
    "unpaired proportions": (HITS, {"paired": False}),
    "clustered proportions": (HITS, {"cluster": np.arange(60) % 15}),
    "ratio": (CLICKS, {"denominator": (VIEWS, VIEWS), "paired": False}),
    "median": ((A, B), {"statistic": "median", "paired": False}),
    "std": ((A, B), {"statistic": "std"}),
}


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("method", ["auto", "percentile", "basic", "bca"])
@pytest.mark.parametrize("case", CASES)
def test_relative_pvalue_and_interval_match_absolute_test(case, method, alternative):
    data, options = CASES[case]
    run = partial(stk.bootstrap, *data, method=method, alternative=alternative, n_resamples=400, rng=0, **options)
    absolute, relative = run(), run(relative=True)
    low, high = relative.confidence_interval
    assert_array_equal(relative.pvalue, absolute.pvalue)
    assert_array_equal((low > 0) | (high < 0), relative.pvalue < 0.05)
    assert_array_equal(np.sign(relative.estimate.round(12)), np.sign(absolute.estimate.round(12)))
    assert (low <= high).all()


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize("case", [name for name, (_, options) in CASES.items() if "paired" in options])
def test_swapping_unpaired_arms_keeps_pvalue(case, relative):
    (a, b), options = CASES[case]
    run = partial(stk.bootstrap, relative=relative, n_resamples=400, rng=0, **options)
    assert_allclose(run(a, b).pvalue, run(b, a).pvalue, rtol=1e-9)


@pytest.mark.parametrize("paired", [True, False])
def test_negative_baseline_matches_delta_method(paired):
    a, b = np.random.default_rng(1).normal([[-5], [-10]], 4, (2, 4000))
    estimate = (a.mean() - b.mean()) / abs(b.mean())
    margin = 1.96 * np.std(a - b * a.mean() / b.mean()) / abs(b.mean()) / 4000**0.5
    result = stk.bootstrap(a, b, paired=paired, relative=True, rng=0)
    assert result.estimate == pytest.approx(estimate)
    assert_allclose(result.confidence_interval, [estimate - margin, estimate + margin], rtol=0, atol=0.1 * margin)


def test_resamples_with_zero_baseline_do_not_change_pvalue():
    run = partial(stk.bootstrap, [3.0, 1, 4, 0, 5, 0], [0, 0, 0, 0, 0, 2.0], paired=False, method="percentile", rng=0)
    assert run(relative=True).n_redrawn > run().n_redrawn == 0
    assert run(relative=True).pvalue == run().pvalue


@pytest.mark.parametrize("metric", [*METRICS, lambda y, p: -np.abs(y - p).mean()])
def test_relative_metric_has_absolute_pvalue(metric):
    rng, y = np.random.default_rng(2), np.arange(80) % 4 == 0
    a, b = 1 / (1 + np.exp(-rng.normal([[2.0], [0.7]] * (y - 0.5))))
    if not callable(metric) and METRICS[metric].takes == "labels":
        a, b = a > 0.5, b > 0.5
    function = metric if callable(metric) else METRICS[metric].function
    run = partial(stk.bootstrap_metric, y, a, b, metric=metric, n_resamples=2000, rng=0)
    result = run(relative=True)
    assert result.estimate == pytest.approx((function(y, a) - function(y, b)) / abs(function(y, b)))
    assert result.pvalue == run().pvalue
    low, high = result.confidence_interval
    assert (low > 0 or high < 0) == (result.pvalue < 0.05)

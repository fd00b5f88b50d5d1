"""P-values beyond the resolution of the resamples."""

import math

import numpy as np
import pytest
from bootstrap_coverage import simulate_familywise_error
from numpy.testing import assert_array_equal
from scipy import stats

import statkern as stk

NOISE = np.random.default_rng(0).normal(size=200)


@pytest.mark.parametrize("distribution", ["normal", "lognormal"])
def test_holm_finds_large_effects_among_300_columns(distribution):
    a, b = getattr(np.random.default_rng(1), distribution)(size=(2, 1000, 300))
    a[:, :20] += np.linspace(10, 48, 20) * stats.sem(a - b)[:20]
    pvalues = stk.bootstrap(a, b, n_resamples=2000, rng=0).pvalue
    assert_array_equal(np.flatnonzero(stats.false_discovery_control(pvalues, method="by") < 0.05), np.arange(20))
    assert (np.asarray(stk.adjust_pvalues(pvalues))[:20] < 0.05).all()


@pytest.mark.parametrize("name", ["exponential", "log-normal", "0/1, p = 0.1", "paired gap, 0/1, p = 0.9"])
def test_holm_familywise_error_rate(name):
    assert simulate_familywise_error(name, 100, family_count=150) <= 0.05


def test_holm_familywise_error_rate_with_small_samples_of_extreme_skewness():
    assert simulate_familywise_error("log-normal, σ = 1.5", 50, family_count=200) <= 0.05


@pytest.mark.parametrize("n_resamples", [500, 10_000, math.inf])
@pytest.mark.parametrize("noise", [NOISE, np.exp(NOISE / 2), -np.exp(NOISE / 2), np.tile(NOISE, 10)])
def test_pvalue_is_monotone_and_far_tail_is_above_student_t(noise, n_resamples):
    x = (noise - noise.mean())[:, None] + np.linspace(0.1, 30, 120) * stats.sem(noise)
    result = stk.bootstrap(x, n_resamples=n_resamples, rng=0)
    assert (np.diff(result.pvalue) <= 1e-15).all()
    assert 0 < result.pvalue[-1] < 1e-9
    assert (result.pvalue >= stats.ttest_1samp(x, 0).pvalue)[20:].all()
    assert_array_equal(result.min_pvalue, np.zeros(120))


@pytest.mark.parametrize(("wins", "losses"), [(60, 5), (150, 40), (400, 200)])
def test_binary_far_tail_is_above_exact_binomial(wins, losses):
    a, b = np.repeat([[1, 0, 1], [0, 1, 1]], [wins, losses, 500], axis=1)
    assert stats.binomtest(wins, wins + losses).pvalue <= stk.bootstrap(a, b, rng=0).pvalue < 1e-6


@pytest.mark.parametrize(("alternative", "side_count"), [("two-sided", 2), ("greater", 1)])
@pytest.mark.parametrize(
    ("x", "options"),
    [
        (NOISE + 5, {"method": "bca"}),
        (NOISE + 5, {"statistic": "median"}),
        (NOISE + 5, {"statistic": np.mean}),
        (np.r_[NOISE + 50, 500], {}),
    ],
)
def test_floor_remains_without_valid_extrapolation(x, options, alternative, side_count):
    result = stk.bootstrap(x, n_resamples=999, alternative=alternative, rng=0, **options)
    assert result.pvalue == result.min_pvalue == side_count / 1000


def test_far_tail_is_one_sided():
    pvalues = {side: stk.bootstrap(NOISE + 1, alternative=side, rng=0).pvalue for side in ("greater", "less")}
    assert pvalues == {"greater": stk.bootstrap(NOISE + 1, rng=0).pvalue / 2, "less": pytest.approx(1)}


def test_auc_far_tail_is_above_delong():
    rng, y = np.random.default_rng(0), np.arange(2000) % 4 == 0
    a, b = rng.normal(1.5 * y), rng.normal(0.5 * y)
    result = stk.bootstrap_metric(y, a, b, metric="roc_auc", n_resamples=500, rng=0)
    assert result.min_pvalue == 0 < stk.metrics.delong(y, a, b).pvalue < result.pvalue < 1e-10

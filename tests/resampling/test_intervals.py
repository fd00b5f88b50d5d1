import functools
import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import statkern as stk
from statkern._resampling.distribution import Resampled

RNG = np.random.default_rng(0)
A, B = RNG.lognormal(size=(2, 40))
METHODS = ["auto", "percentile", "basic", "bca"]


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("method", METHODS[1:])
@pytest.mark.parametrize(
    ("data", "options", "twin"),
    [
        ((A,), {}, lambda a: a.mean()),
        ((A, B), {}, lambda a, b: a.mean() - b.mean()),
        ((A, B[:25]), {"paired": False}, lambda a, b: a.mean() - b.mean()),
        ((A,), {"statistic": "var"}, lambda a: a.var(ddof=1)),
        ((A,), {"statistic": stats.gmean}, stats.gmean),
    ],
)
def test_textbook_intervals_are_scipys_on_the_same_resamples(data, options, twin, method, alternative):
    shared = {"method": method, "alternative": alternative, "confidence_level": 0.9}
    ours = stk.bootstrap(*data, n_resamples=300, rng=0, **options, **shared)
    paired = options.get("paired", len(data) == 2)
    theirs = stats.bootstrap(
        data, twin, paired=paired, vectorized=False, n_resamples=0, bootstrap_result=ours, **shared
    )
    assert_allclose(ours.confidence_interval, theirs.confidence_interval, rtol=1e-9)
    assert ours.method == method


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("data", "options"),
    [
        ((A + 0.3, B), {}),
        ((A, B + 0.2), {"relative": True, "paired": False}),
        ((A > 1, B > 1.4), {}),
        ((A > 1, B > 1.4), {"relative": True}),
        ((A > 1, B > 1.4), {"cluster": np.arange(40) % 7}),
        ((A - 0.7,), {"statistic": "median"}),
        ((A + 0.3, B), {"n_resamples": math.inf}),
        (((A // 3) / 10 + 0.1, (B // 5) / 10 + 0.1), {}),
    ],
)
def test_the_pvalue_is_the_level_at_which_the_interval_leaves_zero(data, options, method, alternative):
    def run(alpha):
        return stk.bootstrap(
            *data, method=method, alternative=alternative, confidence_level=1 - alpha, rng=0, **options
        )

    pvalue = run(0.05).pvalue
    margin = 1e-3 if "n_resamples" in options else 1e-6
    for alpha in np.clip([pvalue - margin, pvalue + margin, 0.05, 0.5], 0.001, 0.999):
        low, high = run(alpha).confidence_interval
        assert (pvalue < alpha) == (low > 0 or high < 0), alpha


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("statistic", ["mean", "median", stk.TrimmedMean(0.1), np.max])
@pytest.mark.parametrize("n", [2, 3000])
def test_constant_data(n, statistic, method):
    result = stk.bootstrap(np.full(n, 0.7), statistic=statistic, method=method, n_resamples=50, rng=0)
    assert (result.estimate, *result.confidence_interval, result.standard_error, result.bias) == (0.7, 0.7, 0.7, 0, 0)
    assert stk.bootstrap(A, A, statistic=statistic, method=method, n_resamples=50, rng=0).pvalue == 1


def test_steps_that_cancel_on_paper_are_zero():
    whole = np.array([3, 3, 1, 2, 2, 4, 1, 1]), np.array([2, 1, 2, 1, 2, 1, 1, 2])
    for method, offset in itertools.product(METHODS[1:], [0, 0.7, 1000]):
        exact = stk.bootstrap(*whole, method=method, rng=0)
        tenths = stk.bootstrap(whole[0] / 10 + offset, whole[1] / 10 + offset, method=method, rng=0)
        assert tenths.pvalue == pytest.approx(exact.pvalue, rel=1e-6)


@pytest.mark.parametrize("right", [0, 2, 7, 20])
def test_one_proportion_gets_the_hull_of_clopper_pearson_and_t(right):
    x = np.arange(20) < right
    margin = stats.t.ppf(0.975, 19) * x.std(ddof=1) / 20**0.5
    ends = np.clip([*stats.binomtest(right, 20).proportion_ci(), x.mean() - margin, x.mean() + margin], 0, 1)
    assert_allclose(stk.bootstrap(x).confidence_interval, [ends.min(), ends.max()], rtol=1e-9)


def test_one_win_among_ties_is_no_evidence():
    assert stk.bootstrap([1] + [0] * 19).pvalue > 0.3


def test_perfect_scores_are_not_certain_under_any_design():
    ones, ids = np.ones(40), np.arange(40) % 8
    assert stk.bootstrap(ones, cluster=ids).confidence_interval.low == pytest.approx(0.025 ** (1 / 8))
    assert stk.bootstrap(0 * ones, denominator=3 * ones).confidence_interval.high == pytest.approx(
        1 - 0.025 ** (1 / 40)
    )
    for options in {}, {"paired": False}, {"relative": True}, {"cluster": ids}, {"strata": ids}:
        low, high = stk.bootstrap(ones, ones, **options).confidence_interval
        assert low < -0.03 < 0.03 < high


def test_auto_holds_the_t_interval_and_is_bca_for_large_samples():
    for ours, theirs in [
        (stk.bootstrap(A[:6], B[:6], rng=0), stats.ttest_rel(A[:6], B[:6])),
        (stk.bootstrap(A[:6], B[:9], paired=False, rng=0), stats.ttest_ind(A[:6], B[:9], equal_var=False)),
    ]:
        outside = np.subtract(ours.confidence_interval, theirs.confidence_interval()) * [-1, 1]
        assert outside.min() == pytest.approx(0, abs=1e-12)
    x = RNG.normal(size=5000)
    assert stk.bootstrap(x, rng=0).confidence_interval == stk.bootstrap(x, method="bca", rng=0).confidence_interval
    assert stk.bootstrap(np.r_[x, 1e4], rng=0).method == "hull of widened bca and t"


@pytest.mark.parametrize("q", [0.3, 0.5])
def test_a_quantile_gets_the_order_statistic_interval(q):
    ours = stk.bootstrap(A, statistic=stk.Quantile(q)).confidence_interval
    assert ours == tuple(stats.quantile_test(A, p=q).confidence_interval())


def test_a_quantile_beyond_the_sample_has_no_upper_bound():
    assert stk.bootstrap(A, statistic=stk.Quantile(0.99)).confidence_interval.high == math.inf


def test_the_grouped_jackknife_finds_the_acceleration_in_sorted_strata():
    x = np.sort(np.random.default_rng(1).lognormal(0, 2, 1500))
    for design in {}, {"strata": np.arange(1500) // 700}:
        exact, grouped = (
            stk.bootstrap(x, statistic=s, method="bca", n_resamples=4000, rng=0, **design) for s in ("mean", np.mean)
        )
        assert_allclose(
            grouped.confidence_interval, exact.confidence_interval, rtol=0, atol=0.25 * exact.standard_error
        )


@pytest.mark.parametrize("tied", [False, True])
def test_quantiles_of_more_resamples_than_are_sorted(tied):
    values = np.random.default_rng(0).normal(size=(2, 1_200_000)).round(1 if tied else 12)
    distribution, zero = Resampled(values), np.zeros(2)
    for level in 0, 0.001, 0.4, 1:
        assert_allclose(distribution.quantile(zero + level), np.quantile(values, level, axis=1), rtol=1e-13)
    assert_allclose(distribution.sd, values.std(axis=1, ddof=1), rtol=1e-12)
    assert_allclose(distribution.levels_at(zero, zero)[1], np.mean(values <= 0, axis=1), rtol=0, atol=2e-6)


LIMIT_DATA = {
    "skewed": lambda rng: rng.lognormal(size=200),
    "heavy-tailed": lambda rng: rng.standard_t(1.5, 200),
    "0/1": lambda rng: rng.random(200) < 0.1,
    "outlier": lambda rng: np.r_[rng.normal(size=199), 1e5],
}


@pytest.mark.parametrize("design", ["single", "arms", "strata", "cluster"])
@pytest.mark.parametrize("data", LIMIT_DATA)
def test_infinitely_many_resamples_agree_with_a_million(data, design):
    rng = np.random.default_rng(0)
    x, ids = LIMIT_DATA[data](rng), np.arange(200) % 50
    options = {"arms": {"b": x[:120], "paired": False}, "strata": {"strata": ids % 3}, "cluster": {"cluster": ids}}
    options = options.get(design, {}) | {"method": "percentile"}
    limit = stk.bootstrap(x, n_resamples=math.inf, **options)
    million = stk.bootstrap(x, n_resamples=10**6, rng=0, **options)
    values, rounding = million.bootstrap_distribution, 1e-9 * limit.standard_error
    for level, end in zip([0.025, 0.975], limit.confidence_interval, strict=True):
        assert np.mean(values < end - rounding) - 7e-4 < level < np.mean(values <= end + rounding) + 7e-4
    assert limit.standard_error == pytest.approx(million.standard_error, rel=0.005)
    assert (limit.estimate, limit.bias) == (million.estimate, pytest.approx(0, abs=rounding))


def test_infinitely_many_resamples_agree_with_enumeration():
    x = np.array([[0.3, -1.1, 2.0, 7.7, 0.9], [1, 1, 2, 3, 5]]).T
    means = x[list(itertools.product(range(5), repeat=5))].mean(axis=1)
    result = stk.bootstrap(x, n_resamples=math.inf, method="percentile")
    assert_allclose(result.confidence_interval, np.quantile(means, [0.025, 0.975], axis=0, method="inverted_cdf"))
    assert result.pvalue[0] == pytest.approx(2 * np.mean(means[:, 0] <= 1e-12))


@pytest.mark.parametrize("sign", [1, -1])
def test_bca_finds_no_bias_in_an_estimate_that_is_the_median_of_lumpy_resamples(sign):
    x = np.repeat([-1, 0, 1, 2], [1, 191, 5, 3])
    mass = functools.reduce(np.convolve, [np.bincount(x + 1) / 200] * 200)
    sums, cdf = np.arange(len(mass)) - 200, np.cumsum(mass)
    assert cdf[sums == x.sum() - 1] < 0.5 < cdf[sums == x.sum()]
    z = stats.norm.ppf([0.025, 0.975])
    ends = sums[np.searchsorted(cdf, stats.norm.cdf(z / (1 - stats.skew(x) / (6 * 200**0.5) * z)))] / 200
    result = stk.bootstrap(sign * x, method="bca", n_resamples=math.inf)
    assert_allclose(result.confidence_interval, np.sort(sign * ends), rtol=1e-9)

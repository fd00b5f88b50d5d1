"""Each statistic under each design, against the same resamples put through NumPy."""

import itertools
from collections import Counter

import numpy as np
import pytest
from awkward import layouts
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import statkern as stk
from statkern._core.seeds import stream_key
from statkern._resampling.design import make_design

TWINS = {
    "mean": np.mean,
    "median": np.median,
    "var": lambda x: np.var(x, ddof=1),
    "std": lambda x: np.std(x, ddof=1),
    stk.Quantile(0.9): lambda x: np.quantile(x, 0.9),
    stk.Quantile(0): np.min,
    stk.Quantile(1): np.max,
    stk.TrimmedMean(0.2): lambda x: stats.trim_mean(x, 0.2),
    np.ptp: np.ptp,
}
N = 600
RNG = np.random.default_rng(0)
A, B = RNG.lognormal(size=(2, N)).round(2) + 0.1
USERS = np.sort(RNG.integers(70, size=N))
DESIGNS = {"strata": {"strata": USERS // 30}, "cluster": {"cluster": USERS}}
DESIGNS["both"] = DESIGNS["strata"] | DESIGNS["cluster"]


def resampled(twin, x, design, arm=0):
    counts = make_design(len(x), **design).counts(stream_key(3, arm), 0, 30)
    return np.array([twin(np.repeat(x, row, axis=0)) for row in counts])


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
@pytest.mark.parametrize("statistic", TWINS)
def test_every_combination(statistic, design):
    twin, options = TWINS[statistic], {"statistic": statistic, "n_resamples": 30, "rng": 3}
    a, b = resampled(twin, A, design), resampled(twin, B, design)
    stream_a, stream_b = (0, 1) if twin(A) >= twin(B) else (1, 0)
    unpaired = resampled(twin, A, design, stream_a) - resampled(twin, B, design, stream_b)
    pairs = {name: (ids, ids) for name, ids in design.items()}
    for result, estimate, values in [
        (stk.bootstrap(A, **design, **options), twin(A), a),
        (stk.bootstrap(A, B, **design, **options), twin(A) - twin(B), a - b),
        (stk.bootstrap(A, B, relative=True, **design, **options), twin(A) / twin(B) - 1, a / b - 1),
        (stk.bootstrap(A, B, paired=False, **pairs, **options), twin(A) - twin(B), unpaired),
        (stk.bootstrap(np.c_[A, B], **design, **options), [twin(A), twin(B)], np.c_[a, b]),
    ]:
        assert_allclose(result.estimate, estimate, rtol=0, atol=1e-12)
        assert_allclose(result.bootstrap_distribution, values, rtol=0, atol=1e-11)
        assert_allclose(result.standard_error, values.std(axis=0, ddof=1), rtol=0, atol=1e-11)
        assert_allclose(result.bias, values.mean(axis=0) - estimate, rtol=0, atol=1e-11)
        assert np.isfinite(result.confidence_interval).all()


@pytest.mark.parametrize("design", [{}, *DESIGNS.values()])
def test_ratio_of_sums(design):
    def ratio(rows):
        return rows[:, 0].sum() / rows[:, 1].sum()

    options = {"n_resamples": 30, "rng": 3, **design}
    a, b = resampled(ratio, np.c_[A, B], design), resampled(ratio, np.c_[B, A + 1], design)
    assert_allclose(stk.bootstrap(A, denominator=B, **options).bootstrap_distribution, a, rtol=1e-13)
    assert_allclose(stk.bootstrap(A, B, denominator=(B, A + 1), **options).bootstrap_distribution, a - b, rtol=1e-12)
    assert_allclose(stk.bootstrap(A, B, denominator=B, **options).bootstrap_distribution, a - 1, rtol=0, atol=1e-13)


@pytest.mark.parametrize("q", [0, 0.3, 0.5, 1])
@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("x", [[1.0, 7], [1.0, 10, 10, 1000], [1.0, 3, 10, 100, 1000]])
def test_quantiles_against_enumeration(x, columns, q):
    exact = Counter(np.quantile(list(itertools.product(x, repeat=len(x))), q, axis=1).round(6))
    result = stk.bootstrap(np.transpose([x] * columns), statistic=stk.Quantile(q), n_resamples=50_000, rng=0)
    seen = Counter(result.bootstrap_distribution[:, -1].round(6))
    assert set(seen) <= set(exact)
    expected = np.array(list(exact.values())) / len(x) ** len(x) * 50_000
    assert stats.chisquare([seen[value] for value in exact], expected).pvalue > 1e-4


@pytest.mark.parametrize("q", [0, 0.02, 0.5, 1])
@pytest.mark.parametrize("clusters", [4, 5000])
def test_quantiles_of_long_columns(clusters, q):
    rng = np.random.default_rng(2)
    ids = np.arange(9001) % clusters
    x = rng.normal(size=(9001, 2)) + ids[:, None] % 3
    result = stk.bootstrap(x, statistic=stk.Quantile(q), cluster=ids, n_resamples=30, rng=3)
    right = resampled(lambda rows: np.quantile(rows, q, axis=0), x, {"cluster": ids})
    assert_allclose(result.bootstrap_distribution, right, rtol=0, atol=1e-12)


def test_paired_medians_keep_their_pairing():
    result = stk.bootstrap(A, -A, statistic="median", relative=True, n_resamples=100, rng=0)
    assert_allclose(result.bootstrap_distribution, 2, rtol=1e-14)


def test_strata_with_shared_values_keep_their_sizes():
    rng = np.random.default_rng(1)
    strata = rng.permutation(np.repeat(np.arange(5), [3, 9000, 40, 20_000, 2]))
    x = np.c_[strata[:, None] == np.arange(5), np.where(rng.random(len(strata)) < 0.8, 0, rng.random(len(strata)))]
    values = stk.bootstrap(x, strata=strata, n_resamples=4000, rng=0).bootstrap_distribution
    assert_allclose(values[:, :5], np.tile(x[:, :5].mean(axis=0), (4000, 1)), rtol=0, atol=1e-15)
    theory = np.sqrt(sum(x[strata == s, 5].var() * np.sum(strata == s) for s in range(5))) / len(x)
    assert values[:, 5].std() == pytest.approx(theory, rel=0.04)


@pytest.mark.parametrize("statistic", ["mean", "std", stk.TrimmedMean(0.1)])
def test_a_huge_offset_costs_no_digits(statistic):
    x = np.random.default_rng(0).integers(64, size=5001) / 8
    near, far = (stk.bootstrap(x + offset, statistic=statistic, n_resamples=500, rng=0) for offset in (0, 1e15))
    assert far.standard_error == pytest.approx(near.standard_error, rel=1e-12)
    assert far.bias == pytest.approx(near.bias, rel=1e-9)


def test_gaps_between_huge_integers_are_exact():
    gaps = np.array([1, 2, 4, -1, 3])
    assert stk.bootstrap(2**60 + gaps, np.full(5, 2**60), rng=0).estimate == pytest.approx(1.8, rel=1e-15)
    assert stk.bootstrap(np.uint8([1, 2, 3]), np.uint8([3, 4, 8]), rng=0).estimate == -3


def test_one_huge_outlier_does_not_blur_the_resamples_without_it():
    result = stk.bootstrap(np.r_[np.linspace(1, 2, 99), 1e20], method="percentile", rng=0)
    assert 1.4 < result.confidence_interval.low < 1.5


@pytest.mark.parametrize("statistic", ["mean", "std", "median", stk.TrimmedMean(0.1)])
@pytest.mark.parametrize("scale", [2.0**-600, 2.0**600])
def test_scale_changes_nothing(statistic, scale):
    plain, scaled = (stk.bootstrap(A[:40] * s, B[:40] * s, statistic=statistic, rng=0) for s in (1, scale))
    assert_allclose(np.divide(scaled.confidence_interval, scale), plain.confidence_interval, rtol=1e-10)
    assert scaled.pvalue == pytest.approx(plain.pvalue, rel=1e-8)


@pytest.mark.parametrize("statistic", ["mean", "var", "median", stk.TrimmedMean(0.1), np.mean])
def test_layouts_give_the_same_bits(statistic):
    x = np.c_[A, B][:50]
    right = stk.bootstrap(x, statistic=statistic, n_resamples=20, rng=0).bootstrap_distribution
    for name, held in layouts(x):
        assert_array_equal(
            stk.bootstrap(held, statistic=statistic, n_resamples=20, rng=0).bootstrap_distribution, right, name
        )
        assert_array_equal(held, x)


@given(
    st.lists(st.tuples(*[st.sampled_from([0, 1, 0.1, -3, 1e9]) | st.floats(-10, 10)] * 2), min_size=2, max_size=12),
    st.sampled_from(list(TWINS)),
    st.sampled_from(["auto", "percentile", "basic", "bca"]),
    st.sampled_from(["single", "paired", "arms"]),
)
def test_any_small_sample_gets_an_interval(rows, statistic, method, kind):
    a, b = np.transpose(rows)
    options = {"statistic": statistic, "method": method, "paired": kind != "arms", "n_resamples": 100, "rng": 0}
    result = stk.bootstrap(a, None if kind == "single" else b, **options)
    assert result.confidence_interval.low <= result.confidence_interval.high
    assert 0 < result.pvalue <= 1


def test_a_resample_with_a_zero_denominator_is_drawn_again():
    result = stk.bootstrap([0, 0, 1, 2.5], denominator=[0, 0, 4, 5], rng=0)
    assert np.isfinite(result.bootstrap_distribution).all()
    assert result.n_redrawn / 10_000 == pytest.approx(1 / 15, rel=0.15)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import significance as reference

import statkern as stk

ALTERNATIVES = ["two-sided", "greater", "less"]


@given(st.lists(st.integers(-9, 12), min_size=1, max_size=14), st.sampled_from(ALTERNATIVES), st.sampled_from("fd"))
def test_agrees_with_enumeration(d, alternative, dtype):
    b = 100 + np.arange(len(d))
    result = stk.permutation_test(((d + b) / 100).astype(dtype), (b / 100).astype(dtype), alternative=alternative)
    assert (result.pvalue, result.exact) == (reference.enumerated_pvalue(d, alternative), True)


def test_forty_distinct_differences_are_exact():
    d = np.random.default_rng(0).normal(0.3, 1, 40)
    halves = [np.zeros(1), np.zeros(1)]
    for i, value in enumerate(d):
        halves[i % 2] = np.concatenate([halves[i % 2], halves[i % 2] + value])
    exact = np.searchsorted(np.sort(halves[0]), -np.sort(halves[1]), side="right").sum() / 2**40
    result = stk.permutation_test(np.append(d, np.zeros(100)), np.zeros(140), alternative="greater")
    assert (result.pvalue, result.min_pvalue) == (pytest.approx(exact, rel=1e-9), 2.0**-40)
    assert not stk.permutation_test(np.append(d, 0.5)).exact


@pytest.mark.parametrize(("step", "dtype"), [(1, "i"), (0.1, "d"), (1 / 7, "d"), (0.01, "f"), (1e-9, "d")])
def test_scores_on_a_grid_are_exact_at_any_size(step, dtype):
    a, b = np.random.default_rng(1).integers(0, 31, (2, 500))
    d = a - b
    exact = reference.subset_sum_cdf(np.abs(d[d != 0]), -d[d < 0].sum())[-1]
    result = stk.permutation_test((a * step).astype(dtype), (b * step).astype(dtype), alternative="greater")
    assert (result.pvalue, result.method) == (pytest.approx(exact, rel=1e-10), "sign flips, exact")


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("sign", [1, -1])
def test_monte_carlo_estimates_the_exact_pvalue(alternative, sign):
    steps = sign * np.sort(np.random.default_rng(2).integers(-900, 1000, 333))
    exact = stk.permutation_test(steps, alternative=alternative).pvalue
    blurred = steps * (1 + np.random.default_rng(3).normal(0, 1e-8, 333))
    result = stk.permutation_test(blurred, alternative=alternative, n_resamples=100_000, rng=0)
    assert not result.exact
    assert abs(result.pvalue - exact) < 4 * np.sqrt(exact * (1 - exact) / 100_000)


def test_monte_carlo_is_never_zero_and_repeats_on_any_workers():
    d = np.random.default_rng(4).normal(0.003, 1, 140_001)
    first = stk.permutation_test(d, n_resamples=501)
    for workers in (1, 2, 7):
        again = stk.permutation_test(d, n_resamples=501, rng=first.seed, workers=workers)
        assert (again.pvalue, again.confidence_interval) == (first.pvalue, first.confidence_interval)
    assert stk.permutation_test(d + 1, n_resamples=99).pvalue == 0.01


@pytest.mark.parametrize("n", [9, 60])
@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_the_interval_holds_the_shifts_that_the_test_accepts(n, alternative):
    d = np.random.default_rng(n).exponential(size=n)
    options = {"alternative": alternative, "rng": 1, "n_resamples": 2000}
    for end, outward in zip(stk.permutation_test(d, **options).confidence_interval, (-1e-9, 1e-9), strict=True):
        if np.isfinite(end):
            outside, inside = (stk.permutation_test(d - end - step, **options).pvalue for step in (outward, -outward))
            assert outside <= 0.05 < inside


def test_the_interval_counts_the_zeros_and_is_near_the_t_interval():
    rng = np.random.default_rng(5)
    d = rng.integers(-2, 4, 2000) * (rng.random(2000) < 0.3)
    interval = stk.permutation_test(d).confidence_interval
    assert interval == pytest.approx(stk.paired_t(d).confidence_interval, abs=0.002)
    assert interval == stk.permutation_test(d).confidence_interval


def test_too_many_resamples_are_refused():
    with pytest.raises(ValueError, match="n_resamples must be at most 100,000,000"):
        stk.permutation_test([1, 2, 3], n_resamples=10**8 + 1)


def test_one_huge_difference_does_not_make_the_rest_a_grid_of_zeros():
    d = np.append(np.random.default_rng(6).random(50), 3e12)
    assert not stk.permutation_test(d).exact


@pytest.mark.parametrize("n", [12, 60])
@pytest.mark.parametrize(("dtype", "huge"), [(np.float32, 1e5), (np.float64, 1e7)])
def test_the_rounding_of_one_huge_score_does_not_blur_the_rest(n, dtype, huge):
    gaps = np.random.default_rng(0).normal(1e-4, 2e-4, n)
    wild, tame = (stk.permutation_test(np.r_[first, gaps].astype(dtype), rng=0).pvalue for first in (huge + 0.1, 1.1))
    assert wild == pytest.approx(tame, rel=0.01)


def test_integers_beside_a_huge_one_are_exact():
    assert stk.permutation_test([10**15] + [1] * 9).pvalue == 2.0**-9

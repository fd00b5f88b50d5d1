import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import significance as reference
from scipy import stats

import statkern as stk
from statkern._significance._signed_rank import Route
from statkern._significance.signed_rank import _name_route
from statkern._significance.walsh import walsh_order_statistics

ALTERNATIVES = ["two-sided", "greater", "less"]
ZERO_METHODS = ["wilcox", "pratt", "zsplit"]
small_samples = st.lists(st.integers(-5, 7), min_size=1, max_size=14).map(np.array)


@given(small_samples, st.sampled_from(ZERO_METHODS), st.sampled_from(ALTERNATIVES))
def test_agrees_with_enumeration(d, zero_method, alternative):
    b = np.arange(len(d)) % 7
    result = stk.wilcoxon((d + b) / 10, b / 10, zero_method=zero_method, alternative=alternative)
    ranks = reference.signed_ranks(d, zero_method)
    assert result.pvalue == reference.enumerated_pvalue(ranks, alternative)
    assert result.min_pvalue == reference.enumerated_pvalue(np.abs(ranks), alternative.replace("less", "greater"))


@pytest.mark.parametrize("zero_method", ZERO_METHODS)
@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_statistic_and_normal_approximation_are_scipys(zero_method, alternative):
    d = np.random.default_rng(0).integers(-5, 7, 80)
    options = {"zero_method": zero_method, "alternative": alternative, "method": "asymptotic"}
    assert tuple(stk.wilcoxon(d, **options)) == pytest.approx(tuple(stats.wilcoxon(d, **options)), rel=1e-12)


@pytest.mark.parametrize("decimals", [0, 1, 2, 12])
def test_middling_samples_agree_with_convolution(decimals):
    d = np.random.default_rng(decimals).normal(0.15, 1, 330).round(decimals)
    result = stk.wilcoxon(d)
    assert result.pvalue == pytest.approx(reference.wilcoxon_by_convolution(d), rel=1e-10)
    assert result.method == "Wilcoxon signed-rank, exact"


@given(small_samples, st.sampled_from(ZERO_METHODS))
def test_swapping_the_samples_mirrors_the_result(d, zero_method):
    one = stk.wilcoxon(d, 0 * d, zero_method=zero_method, alternative="greater", confidence_level=0.8)
    other = stk.wilcoxon(0 * d, d, zero_method=zero_method, alternative="less", confidence_level=0.8)
    assert (one.pvalue, one.w_plus, one.effect_size) == (other.pvalue, other.w_minus, -other.effect_size)
    assert (one.estimate, one.confidence_interval.low) == (-other.estimate, -other.confidence_interval.high)


@pytest.mark.parametrize("test", [stk.wilcoxon, stk.sign_test, stk.permutation_test])
def test_exact_tests_reject_no_more_often_than_alpha(test):
    every_pattern = np.array(list(itertools.product([-1, 1], repeat=9))).T * np.c_[[0, 1, 1, 2, 3, 3, 3, 5, 9]]
    p = test(every_pattern).pvalue
    assert p.min() < 0.01
    assert all(np.mean(p <= alpha) <= alpha for alpha in np.unique(p))


def test_shared_tables_give_each_column_its_own_result():
    rng = np.random.default_rng(1)
    d = np.column_stack([rng.normal(0.3, 1, (30, 2500)), rng.integers(-3, 5, (30, 50))])
    d[rng.random(d.shape) < 0.05] = np.nan
    together = stk.wilcoxon(d, nan_policy="omit", workers=2)
    for j in range(0, 2550, 17):
        assert tuple(stk.wilcoxon(d[:, j], nan_policy="omit")) == (together.statistic[j], together.pvalue[j])


@pytest.mark.parametrize("n", [12, 45, 400])
@pytest.mark.parametrize("method", ["exact", "asymptotic"])
def test_the_interval_holds_the_shifts_that_the_test_accepts(n, method):
    d = np.random.default_rng(n).standard_t(3, n)
    result = stk.wilcoxon(d, method=method)
    low, high = result.confidence_interval
    p = [stk.wilcoxon(d - shift, method=method).pvalue for shift in (low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9)]
    assert [value < 0.05 for value in p] == [True, False, False, True]
    assert result.estimate == np.median(reference.walsh_averages(d))


@given(small_samples, st.sampled_from(ALTERNATIVES), st.sampled_from([0.7, 0.9]))
def test_intervals_leave_out_zero_exactly_when_the_test_rejects(d, alternative, level):
    options = {"alternative": alternative, "confidence_level": level}
    results = [stk.wilcoxon(d, zero_method=zero_method, **options) for zero_method in ZERO_METHODS]
    results += [stk.sign_test(d, **options), stk.sign_test(np.sign(d), **options), stk.permutation_test(d, **options)]
    for result in results:
        low, high = result.confidence_interval
        assert (low > 0 or high < 0) == (result.pvalue < 1 - level)
        assert low - 1e-300 <= result.estimate <= high + 1e-300


def test_pratts_estimate_leaves_out_only_the_averages_of_two_zeros():
    d = np.array([0, 0, 0, 0, 0, 0, -1, 2, 4, 7, 11.0])
    averages = [(x + y) / 2 for x, y in itertools.combinations_with_replacement(d, 2) if x or y]
    assert stk.wilcoxon(d, zero_method="pratt").estimate == np.median(averages)
    assert stk.wilcoxon(d).estimate == np.median(reference.walsh_averages(d[6:]))


@pytest.mark.parametrize("kind", ["normal", "integers", "constant", "wild", "two values"])
def test_walsh_selection_agrees_with_sorting(kind):
    rng = np.random.default_rng(2)
    x = {
        "normal": rng.normal(size=900),
        "integers": rng.integers(-3, 9, 900).astype(float),
        "constant": np.full(900, 1.7e308),
        "wild": rng.choice([-1, 1], 900) * 10 ** rng.uniform(-300, 300, 900),
        "two values": rng.choice([1.0, np.nextafter(1, 2)], 900),
    }[kind]
    averages = reference.walsh_averages(x)
    positions = [0, len(averages) - 1, *rng.integers(len(averages), size=20).tolist()]
    assert walsh_order_statistics(np.sort(x), positions) == averages[positions].tolist()


@pytest.mark.parametrize("test", [stk.wilcoxon, stk.permutation_test])
def test_deferred_fields_survive_pickling_and_changes_to_the_input(test):
    d = np.random.default_rng(3).normal(size=(20, 2))
    expected, result = test(d.copy()).confidence_interval, test(d)
    d[:] = 0
    assert "confidence_interval" not in vars(result)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(result)).confidence_interval, expected)
    assert "confidence_interval=" in repr(result)
    assert not result.estimate.flags.writeable
    assert not result.confidence_interval.low.flags.writeable
    assert not hasattr(result, "interval")


def test_a_pvalue_that_underflows_is_not_zero():
    for test in (stk.wilcoxon, stk.sign_test, stk.permutation_test, stk.paired_t):
        assert 0 < test(np.ones(3000)).pvalue < 1e-320


def test_the_method_names_the_columns_that_were_smoothed():
    routes = np.array([Route.TABLE, Route.CENTRAL_PEAK, Route.INVERSION], np.uint8)
    assert _name_route(routes, exact=True) == "exact, but smoothed inversion in columns [1]"
    assert _name_route(routes[1:2], exact=True) == "smoothed inversion"

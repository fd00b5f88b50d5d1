import itertools

import numpy as np
import pytest
from scipy import stats

import statkern as stk


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_is_the_binomial_test(alternative):
    for wins, losses in [*itertools.product([0, 1, 7, 20], [1, 7, 300]), (500_900, 499_100)]:
        result = stk.sign_test(np.repeat([1, -1, 0], [wins, losses, 3]), alternative=alternative)
        exact = stats.binomtest(wins, wins + losses, alternative=alternative).pvalue
        assert tuple(result) == pytest.approx((wins, exact), rel=1e-11, abs=0)
        assert result.estimate == (wins - losses) / (wins + losses + 3)


def test_order_statistics_bracket_the_median():
    d = np.random.default_rng(6).normal(size=20)
    result = stk.sign_test(np.append(d, 0))
    assert (result.estimate, *result.confidence_interval) == (np.median(d), *np.sort(d)[[5, 14]])


@pytest.mark.parametrize("n", [10, 40])
def test_the_interval_for_a_gap_in_accuracy_covers(n):
    counts = np.array([(wins, losses, n - wins - losses) for wins in range(n + 1) for losses in range(n + 1 - wins)])
    low, high = stk.sign_test(np.column_stack([np.repeat([1, -1, 0], row) for row in counts])).confidence_interval
    for win, loss in itertools.product([0.001, 0.02, 0.1, 0.3, 0.6], [0.001, 0.03, 0.1, 0.35]):
        chances = stats.multinomial.pmf(counts, n, [win, loss, 1 - win - loss])
        assert chances[(low <= win - loss) & (win - loss <= high)].sum() >= 0.95

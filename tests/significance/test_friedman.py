import math

import numpy as np
import pytest
from scipy import stats

import statkern as stk


@pytest.mark.parametrize("k", [3, 5, 40])
def test_agrees_with_scipy(k):
    scores = np.random.default_rng(k).integers(0, 6, (25, k)) + np.arange(k) % 2
    result = stk.friedman(scores / 10)
    assert tuple(result) == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)), rel=1e-11)
    np.testing.assert_allclose(result.mean_ranks, stats.rankdata(-scores, axis=1).mean(axis=0))
    np.testing.assert_allclose(stk.friedman(scores, higher_is_better=False).mean_ranks, k + 1 - result.mean_ranks)
    f = 24 * result.statistic / (25 * (k - 1) - result.statistic)
    assert (result.f_statistic, result.f_pvalue) == pytest.approx((f, stats.f.sf(f, k - 1, 24 * (k - 1))))
    assert result.effect_size == pytest.approx(result.statistic / (25 * (k - 1)))


@pytest.mark.parametrize("k", [2, 4, 100])
def test_nemenyi_uses_the_studentized_range(k):
    result = stk.friedman(np.random.default_rng(k).normal(size=(14, k)) + np.linspace(0, 1, k))
    error = math.sqrt(k * (k + 1) / (12 * 14))
    for alpha in (0.1, 0.001):
        assert stats.studentized_range.sf(result.critical_difference(alpha) / error, k, np.inf) == pytest.approx(alpha)
    gap = abs(result.mean_ranks[0] - result.mean_ranks[-1])
    assert result.nemenyi_pvalues()[0, -1] == pytest.approx(stats.studentized_range.sf(gap / error, k, np.inf))
    assert (result.nemenyi_pvalues().diagonal() == 1).all()


def test_scores_equal_but_for_rounding_tie():
    assert stk.friedman([[0.1 + 0.2, 0.3, 0.1], [0.7, 0.1 * 7, 0.9]]).mean_ranks.tolist() == [2, 2, 2]


def test_no_agreement_and_full_agreement():
    tied = stk.friedman(np.ones((5, 3)))
    assert (*tied, tied.f_statistic, tied.f_pvalue) == (0, 1, 0, 1)
    agreed = stk.friedman([[1, 2, 3]] * 4)
    assert (agreed.effect_size, agreed.f_statistic, agreed.f_pvalue) == (1, math.inf, pytest.approx(6.0**-3))


def test_missing_scores_and_bad_shapes():
    scores = [[1, 2, 3], [2, None, 1], [1, 3, 2]]
    result = stk.friedman(scores, nan_policy="omit")
    assert (result.n, result.n_dropped) == (2, 1)
    for bad, message in [(scores, r"scores\[1, 1\] is missing"), ([1, 2, 3], "shape"), ([[1, 2]], "2 data sets")]:
        with pytest.raises(ValueError, match=message):
            stk.friedman(bad)

"""`diebold_mariano` against the published formula, written out."""

import numpy as np
import pytest
from scipy import signal, stats

import statkern as stk


def compute_statistic(differences, horizon, weigh=lambda lag: 1):
    n, residuals = len(differences), differences - differences.mean()
    covariances = [
        residuals[abs(lag) :] @ residuals[: n - abs(lag)] / n * weigh(lag) for lag in range(1 - horizon, horizon)
    ]
    correction = np.sqrt((n + 1 - 2 * horizon + horizon * (horizon - 1) / n) / n)
    return differences.mean() / np.sqrt(sum(covariances) / n) * correction


@pytest.mark.parametrize("horizon", [1, 2, 4])
def test_diebold_mariano_matches_harvey_leybourne_newbold(horizon):
    a, b = signal.lfilter(np.ones(4), [1], np.random.default_rng(0).normal(size=(2, 3, 60))) ** 2
    expected = [compute_statistic(differences, horizon) for differences in a - b]
    result = stk.diebold_mariano(a.T, b.T, horizon=horizon, alternative="less")
    assert result.statistic == pytest.approx(expected)
    assert result.pvalue == pytest.approx(stats.t.cdf(expected, 59))
    assert stk.diebold_mariano(1e200 * (a - b)[0], horizon=horizon).statistic == pytest.approx(expected[0])


def test_diebold_mariano_uses_bartlett_weights_if_the_variance_is_negative():
    differences = np.resize([1.5, -1.0], 20)
    expected = compute_statistic(differences, 2, lambda lag: 1 - abs(lag) / 2)
    assert stk.diebold_mariano(differences, horizon=2).statistic == pytest.approx(expected)


def test_diebold_mariano_holds_its_level_for_overlapping_forecasts():
    differences = signal.lfilter(np.ones(3), [1], np.random.default_rng(0).normal(size=(202, 4000)), axis=0)[2:]
    assert 0.04 < np.mean(stk.diebold_mariano(differences, horizon=3).pvalue < 0.05) < 0.065
    assert np.mean(stk.diebold_mariano(differences + 0.6, horizon=3).pvalue < 0.05) > 0.77


def test_diebold_mariano_of_equal_losses_has_a_pvalue_of_one():
    assert stk.diebold_mariano([0.1, 0.3, 0.2], [0.1, 0.3, 0.2], horizon=2).pvalue == 1


@pytest.mark.parametrize(
    ("losses", "horizon", "message"),
    [([1, 2, 3], 3, "less than the number"), ([1, 2, 3], 0, "horizon"), ([1, np.nan, 3, 4], 1, "missing")],
)
def test_diebold_mariano_raises_for_bad_input(losses, horizon, message):
    with pytest.raises(stk.InputError, match=message):
        stk.diebold_mariano(losses, horizon=horizon)

"""The default test depends on neither the order nor the coding of the scores, and allows for skew."""

import numpy as np
import pytest
from scipy import optimize, stats

import statkern as stk
from statkern._comparison.inference.result_columns import Outcome
from statkern._comparison.inference.test_registry import TESTS, RegisteredTest

SKEWED = np.array([0.9, 1.0, 1.1, 0.8, 1.2, 0.95, 0.7, -0.4, -1.1, 0.6])


@pytest.mark.parametrize("level_count", [2, 5, 10])
def test_row_order_and_affine_recoding_change_no_test_or_verdict(level_count):
    rng = np.random.default_rng(level_count)
    for n in rng.integers(4, 45, 120):
        old = rng.integers(level_count, size=n)
        new = (
            np.clip(old + rng.choice([1, 1, 1, 1, 0, 2, -1, 3], n), 0, level_count - 1)
            if n % 2
            else rng.permutation(old)
        )
        expected = stk.compare({"old": old, "new": new}, n_resamples=500)["new"]
        for scale, offset, order in (
            (1, 0, slice(None, None, -1)),
            (100, 0, slice(None)),
            (0.1, 0.3, rng.permutation(n)),
        ):
            row = stk.compare(
                {"old": old[order] * scale + offset, "new": new[order] * scale + offset}, n_resamples=500
            )["new"]
            assert (row.test, row.verdict, row.pvalue) == (
                expected.test,
                expected.verdict,
                pytest.approx(expected.pvalue),
            )


@pytest.mark.parametrize("test", ["auto", "sign", "bootstrap"])
def test_scores_of_0_and_100_get_the_interval_of_0_and_1(test):
    old, new = np.random.default_rng(0).random((2, 40)) < [[0.3], [0.6]]
    one, other = (stk.compare({"old": scale * old, "new": scale * new}, test=test)["new"] for scale in (1, 100))
    assert (other.estimate, other.ci_low, other.ci_high) == pytest.approx(
        100 * np.array([one.estimate, one.ci_low, one.ci_high])
    )
    assert (other.interval, other.pvalue) == (one.interval, one.pvalue)


def test_a_skewed_sample_extends_the_interval_to_halls():
    n, g = len(SKEWED), stats.skew(SKEWED, bias=False)

    def compute_hall_statistic(mean):
        u = (SKEWED.mean() - mean) / SKEWED.std(ddof=1)
        return np.sqrt(n) * (u + g * u**2 / 3 + g**2 * u**3 / 27 + g / (6 * n))

    data, oracle = {"old": np.zeros(n), "new": SKEWED}, stats.ttest_1samp(SKEWED, 0)
    row = stk.compare(data)["new"]
    assert (row.test, row.pvalue, row.verdict) == ("paired_t", pytest.approx(oracle.pvalue), "inconclusive")
    assert row.ci_low == pytest.approx(
        optimize.brentq(lambda x: compute_hall_statistic(x) - stats.t.isf(0.025, 9), -9, 9)
    )
    assert row.ci_high == pytest.approx(oracle.confidence_interval().high)
    assert stk.compare(data, test="paired_t")["new"].verdict == "better"


def test_halls_pvalue_is_adjusted_with_the_family():
    others = {f"other {index}": np.random.default_rng(index).normal(size=10) for index in range(8)}
    data = {"old": np.zeros(10), "new": SKEWED + 1.7}
    assert stk.compare(data)["new"].verdict == "better"
    result = stk.compare(data | others)
    assert (result["new"].pvalue_adjusted < 0.05, result["new"].ci_low > 0, result["new"].verdict) == (
        True,
        True,
        "inconclusive",
    )
    assert any("skewed scores" in note for note in result.notes)


def test_a_new_test_is_one_function_and_one_entry(monkeypatch):
    def run_shapiro_test(sample, context):
        return Outcome(*stats.shapiro(sample.model - sample.baseline, axis=0))

    monkeypatch.setitem(TESTS, "shapiro", RegisteredTest("Shapiro-Wilk test", run_shapiro_test, ("paired",)))
    result = stk.compare({"old": np.zeros(10), "new": SKEWED}, test="shapiro")
    assert result["new"].pvalue == pytest.approx(stats.shapiro(SKEWED).pvalue)
    assert "Shapiro-Wilk test" in str(result)

"""The choice of test, the numbers, the verdicts and the notes, against SciPy and formulas written out."""

import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import statkern as stk
from statkern._comparison.inference.unit_order import compute_unit_order

TESTS = ["auto", "paired_t", "wilcoxon", "sign", "permutation", "bootstrap"]


def pair(n, shift=0.0, seed=0):
    rng = np.random.default_rng(seed)
    base = rng.normal(size=n)
    return {"A": base, "B": base + rng.normal(shift, 1, n)}


def of_gaps(gaps, **options):
    return stk.compare({"A": np.full(len(gaps), 0.25), "B": 0.25 + np.array(gaps)}, **options)


def has_note(result, words):
    return any(words in note for note in result.notes)


def test_a_small_sample_is_scipys_t_test():
    data = pair(12, 1.0)
    result, oracle = stk.compare(data), stats.ttest_rel(data["B"], data["A"])
    row = result["B"]
    assert (row.test, row.interval, row.verdict, result.notes) == ("paired_t", "t", "better", ())
    assert (row.statistic, row.pvalue, row.ci_low, row.ci_high) == pytest.approx(
        (*oracle, *oracle.confidence_interval())
    )
    assert row.relative_gap == pytest.approx(row.gap / abs(data["A"].mean()))
    assert (row.wins, row.losses) == ((data["B"] > data["A"]).sum(), (data["B"] < data["A"]).sum())
    assert result.protocol.one_run


def test_a_large_sample_has_the_bootstraps_interval():
    data = pair(200)
    order = compute_unit_order([data["B"] - data["A"]], None)
    row, expected = stk.compare(data)["B"], stk.bootstrap(data["B"][order], data["A"][order], rng=0)
    assert (row.ci_low, row.ci_high) == pytest.approx(tuple(expected.confidence_interval))
    assert row.pvalue == pytest.approx(stats.ttest_rel(data["B"], data["A"]).pvalue)
    limit = stk.compare(data, n_resamples=math.inf)
    assert limit["B"].ci_high == pytest.approx(row.ci_high, abs=0.01)
    assert limit.protocol.seed is None


def test_zero_one_scores_get_mcnemars_exact_test():
    row = stk.compare({"A": [0] * 12 + [1] * 30, "B": [True] * 39 + [False] * 3})["B"]
    assert (row.test, row.wins, row.ties, row.losses) == ("sign", 12, 27, 3)
    assert row.pvalue == pytest.approx(stats.binomtest(12, 15).pvalue)


def test_mostly_zero_differences_get_exact_sign_flips():
    result = of_gaps([0.1, 0.1, 0.1, 0.1, 0.2] + [0] * 344)
    assert (result["B"].test, result["B"].pvalue, result["B"].verdict) == ("permutation", 0.0625, "inconclusive")
    assert has_note(result, "too small")
    assert of_gaps([0.1] * 40 + [0.2] + [0] * 300)["B"].test == "paired_t"


def test_a_wild_value_switches_to_ranks_only_on_the_medians_side():
    gaps = [0.010, 0.012, 0.008, 0.011, 0.009, 0.013, 0.007]
    row = of_gaps([*gaps, 0.5])["B"]
    assert (row.test, row.interval, row.pvalue, row.verdict) == ("wilcoxon", "Hodges-Lehmann", 2**-7, "better")
    assert row.ci_low <= row.estimate < row.gap
    assert of_gaps([*gaps, -0.5])["B"].test == "paired_t"
    assert of_gaps([*gaps[:4], 0.5])["B"].test == "paired_t"


def test_folds_get_the_corrected_t_test():
    data = pair(25, 0.5)
    gaps = data["B"] - data["A"]
    t = gaps.mean() / (gaps.std(ddof=1) * np.sqrt(1 / 25 + 1 / 4))
    assert stk.compare(data, folds=5)["B"].pvalue == pytest.approx(2 * stats.t.sf(abs(t), 24))
    table = pd.DataFrame({"fold": np.arange(25) % 5, "repetition": np.arange(25) // 5, **data})
    assert stk.compare(table, unit="fold", repeat="repetition", folds=5)["B"].statistic == pytest.approx(t)


def test_equal_clusters_give_the_t_test_on_their_means():
    data = pair(60)
    row = stk.compare(data, cluster=np.arange(60) // 5)["B"]
    oracle = stats.ttest_1samp((data["B"] - data["A"]).reshape(12, 5).mean(axis=1), 0)
    assert (row.test, row.df, row.pvalue) == ("cluster_t", pytest.approx(11), pytest.approx(oracle.pvalue))


def test_each_pair_uses_its_own_units_and_one_family_is_adjusted():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(20, 4)) + np.arange(4) / 3, columns=list("ABCD"))
    table = table.mask(rng.random(table.shape) < 0.1)
    rows = stk.compare(table, pairs="all", baseline="C", test="paired_t", nan_policy="omit").rows
    assert [row.model + row.baseline for row in rows] == ["AC", "BC", "DC", "BA", "DA", "DB"]
    for row in rows:
        both = table[[row.model, row.baseline]].dropna().to_numpy().T
        assert (row.n, row.n_dropped) == (both.shape[1], 20 - both.shape[1])
        assert (row.model_score, row.pvalue) == pytest.approx((both[0].mean(), stats.ttest_rel(*both).pvalue))
    ordered = sorted(rows, key=lambda row: row.pvalue)
    holm = np.maximum.accumulate([min(1, row.pvalue * (6 - at)) for at, row in enumerate(ordered)])
    assert [row.pvalue_adjusted for row in ordered] == pytest.approx(holm)


def test_series_pair_by_label_and_mappings_by_key():
    a, b = (pd.Series(values, list("uvwxyz"), name="rmse") for values in pair(6).values())
    expected = stk.compare({"A": a.to_numpy(), "B": b.to_numpy()})["B"].pvalue
    row = stk.compare({"A": a, "B": b[::-1]})["B"]
    assert (row.pvalue, row.metric, row.higher_is_better) == (expected, "rmse", False)
    row = stk.compare({"A": dict(a), "B": {"q": 1.0} | dict(b[::-1])}, nan_policy="omit")["B"]
    assert (row.pvalue, row.n_dropped) == (pytest.approx(expected), 1)


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("n", [15, 80])
def test_direction_and_sides(test, n):
    data = pair(n, 2.0)
    for higher, verdict, side, other in [(True, "better", "greater", "less"), (False, "worse", "less", "greater")]:
        options = {"test": test, "higher_is_better": higher, "n_resamples": 999}
        row = stk.compare(data, **options)["B"]
        assert (row.verdict, row.wins > row.losses, row.gap > 0) == (verdict, higher, True)
        row = stk.compare(data, alternative=side, **options)["B"]
        assert (row.verdict, row.ci_high) == (verdict, math.inf)
        assert stk.compare(data, alternative=other, **options)["B"].verdict == "inconclusive"


def test_bootstrap_pvalues_pass_the_resolution_or_are_marked_as_bounds():
    data = pair(1000, 0.5) | {f"null {index}": pair(1000, seed=index + 1)["B"] for index in range(30)}
    row = stk.compare(data, test="bootstrap", n_resamples=999)["B"]
    assert (row.verdict, row.pvalue < 1e-6, row.pvalue_is_bound) == ("better", True, False)
    result = stk.compare(pair(1000, 0.5), test="permutation", n_resamples=999)
    assert result["B"].pvalue_is_bound
    assert "p < 0.00" in result.sentence()


def test_the_detectable_gap_has_80_percent_power():
    data = pair(12)
    row = stk.compare(data)["B"]
    shift = row.detectable_gap / stats.sem(data["B"] - data["A"])
    assert stats.nct.sf(stats.t.isf(0.025, 11), 11, shift) == pytest.approx(0.8, abs=1e-4)


def test_note_on_dropped_units_that_differ():
    data = pair(400)
    assert has_note(
        stk.compare(data | {"B": np.where(data["A"] < -1, np.nan, data["B"])}, nan_policy="omit"), "scored differently"
    )
    assert not has_note(
        stk.compare(data | {"B": np.where(np.arange(400) % 5, data["B"], np.nan)}, nan_policy="omit"),
        "scored differently",
    )


def test_the_best_mean_is_judged_on_shared_units():
    level = np.arange(20.0)
    result = stk.compare({"A": level, "B": np.where(level < 5, np.nan, level - 0.1)}, nan_policy="omit")
    assert [(summary.n, summary.best) for summary in result.summaries] == [(15, True), (15, False)]


def test_ranks_that_contradict_the_mean_give_no_verdict():
    result = of_gaps([*np.linspace(0.01, 0.02, 19), -1.0], test="wilcoxon")
    assert result["B"].pvalue < 0.01
    assert result["B"].verdict == "inconclusive"
    assert has_note(result, "typical unit disagree")


def test_note_when_only_the_adjustment_stands_between():
    gaps = np.array([0.012, 0.004, 0.015, -0.006, 0.011, 0.009, -0.002, 0.007])
    result = stk.compare({"A": np.zeros(8), "B": gaps, "C": gaps - gaps.mean()})
    assert result["B"].ci_low > 0
    assert result["B"].verdict == "inconclusive"
    assert has_note(result, "interval disagree")


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("n", [2, 8, 50])
def test_identical_models(test, n):
    scores = np.random.default_rng(0).random(n)
    result = stk.compare({"A": scores, "B": scores}, test=test)
    assert (result["B"].pvalue, result["B"].ties, result["B"].verdict) == (1, n, "inconclusive")
    assert len(result.notes) == 1


SCORES = st.sampled_from([0.0, 1.0, 0.1, 0.3, -2.5, 1e6, math.nan])


@given(st.lists(st.tuples(SCORES, SCORES), max_size=35), st.sampled_from(TESTS))
def test_swapping_the_models_mirrors_the_row(pairs, test):
    a, b = np.array([(0.0, 1.0), (1.0, 1.0), *pairs]).T
    one, other = (
        stk.compare(data, test=test, n_resamples=200, nan_policy="omit")
        for data in ({"A": a, "B": b}, {"B": b, "A": a})
    )
    assert (one["B"].gap, one["B"].pvalue) == pytest.approx((-other["A"].gap, other["A"].pvalue))
    assert (one["B"].wins, one["B"].ties) == (other["A"].losses, other["A"].ties)
    assert one["B"].ci_low <= one["B"].ci_high
    assert json.dumps(one.to_dict(), allow_nan=False)


def test_the_result_is_plain_frozen_and_repeatable():
    data = pair(5000) | {"C": np.zeros(5000)}
    result = stk.compare(data, rng=None, workers=2)
    assert stk.compare(data, rng=result.protocol.seed, workers=1).to_dict() == result.to_dict()
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    assert result.to_frame()["gap"].tolist() == result.to_frame("polars")["gap"].to_list()
    assert result["C", "score"] is result.rows[1]
    with pytest.raises(KeyError, match="no row for 'A'"):
        result["A"]
    with pytest.raises(AttributeError):
        result.rows[0].gap = 0


def test_progress_runs_once_from_start_to_end():
    seen = []
    data = pair(3000) | {"C": np.where(np.arange(3000) % 7, 0.5, np.nan)}
    stk.compare(data, nan_policy="omit", progress=lambda done, total: seen.append(done / total))
    assert seen == sorted(seen)
    assert seen[0] < seen[-1] == 1


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"A": [1, 2]}, {}, "at least two models"),
        ({"A": [], "B": []}, {}, "at least 2 units"),
        ({"A": [1, 2, 3], "B": [1, 2]}, {}, r"data\['A'\] has 3 values"),
        ({"A": [1, 2], "B": [1, np.inf]}, {}, r"data\['B'\]\[1\] is infinite"),
        ({"A": np.ones((3, 2)), "B": np.ones((3, 2))}, {}, "one score for each unit"),
        ({1: [1, 2], "1": [1, 2]}, {}, "named twice"),
        ({"a_rmse": [1, 2], "b_rmse": [1, 3]}, {}, "higher_is_better="),
        (dict.fromkeys(range(1001), (1, 2)), {}, "at most 1,000"),
        (pair(10), {"confidence_level": 95}, "pass 0.95"),
        (pair(10), {"n_resamples": 10**9}, "at most"),
        (pair(10), {"unit": "fold"}, "look like cross-validation"),
        (pair(10), {"folds": 5, "test": "wilcoxon"}, "would ignore"),
        (pair(10), {"folds": 20}, "k of k-fold"),
        (pair(10), {"cluster": [0, 1] * 5, "test": "paired_t"}, "would ignore"),
        (pair(10), {"cluster": [0, 1] * 5, "folds": 5}, "would ignore"),
        (pair(10), {"cluster": [0] * 10}, "at least 2 clusters"),
        (pair(10), {"higher_is_better": {"loss": False}}, "the metrics are 'score'"),
        (pair(99), {"test": "permutation", "n_resamples": 15}, "no p-value could reach"),
        (pair(99) | {"C": np.zeros(99)}, {"test": "permutation", "n_resamples": 30}, "adjusted for 2"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(ValueError, match=message):
        stk.compare(data, **options)

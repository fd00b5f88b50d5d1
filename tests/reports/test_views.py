"""What the reports of real comparisons say."""

import re

import numpy as np
import pandas as pd
import pytest
from awkward_names import NAMES
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import TimeSeriesSplit

import statkern as stk
from statkern._reports.characters import visible, width
from statkern._reports.views import render

FORMATS = ["text", "markdown", "latex", "html", "notebook"]
A = np.array([0.70, 0.72, 0.68, 0.75, 0.71, 0.69, 0.73, 0.74])
LIFT = np.array([0.020, 0.010, 0.030, 0.015, 0.025, -0.005, 0.020, 0.013])
NOISE = np.resize([0.01, -0.01, 0.02, -0.02], 8)


def ladder(names, units=12, step=0.02):
    rng = np.random.default_rng(0)
    level = rng.uniform(0.5, 0.7, units)
    return {name: level + step * k + rng.normal(0, 0.01, units) for k, name in enumerate(names)}


def flat(result):
    return " ".join(str(result).split())


def test_the_row_gives_gap_interval_pvalue_wins_and_verdict_in_that_order():
    result = stk.compare({"A": A, "B": A + LIFT})
    row = result["B"]
    shown = re.search(r"^B +(\S+) +\[(\S+), (\S+)\] +(\S+) +7/0/1 +better$", str(result), re.MULTILINE)
    assert [*map(float, shown.groups())] == pytest.approx([0.016, row.ci_low, row.ci_high, row.pvalue], rel=0.01)


def test_the_sentence_carries_the_whole_protocol():
    result = stk.compare({"A": A, "B": A + LIFT, "C": A + NOISE}, alternative="greater", confidence_level=0.99)
    protocol = "(paired t-test, one-sided for better, n = 8 units, Holm correction for 2 comparisons, alpha = 0.01"
    assert "B (+0.016) is better than A; C (" in result.sentence()
    assert protocol in result.sentence()
    assert result.sentence() in flat(result)
    assert re.search(r"99% CI \+0\.\d+ or more\), winning on 7 of 8 units .* adjusted p = ", result.sentence("B"))
    assert "Test: paired t-test, because " in flat(result)
    assert "per comparison" in flat(result)


def test_an_inconclusive_sentence_gives_the_detectable_gap():
    result = stk.compare({"A": A, "C": A + NOISE})
    shown = re.search(r"C against A is inconclusive.* 80% power to detect a gap of (\S+)\.$", result.sentence())
    assert float(shown[1]) == pytest.approx(result["C"].detectable_gap, rel=0.05)


def test_a_cost_keeps_the_sign_of_its_gap_and_is_best_when_lowest():
    result = stk.compare({"A": A, "B": A - LIFT}, higher_is_better=False)
    assert "(lower is better)" in str(result)
    assert re.search(r"B is better than A: .* a gap of -0\.016", result.sentence())
    assert re.search(r"\| B +\| +\*\*0\.699 ± \S+\*\*<sup>\\\*</sup>", result.to_markdown())


@pytest.mark.parametrize("scale", [1e-4, 1e-9])
def test_a_small_gap_keeps_its_digits_beside_large_ones(scale):
    result = stk.compare({"A": A, "tiny": A + scale * LIFT, "B": A + LIFT, "C": A - LIFT})
    shown = re.search(r"^tiny +(\S+) +\[(\S+), (\S+)\]", str(result), re.MULTILINE)
    row = result["tiny"]
    assert [*map(float, shown.groups())] == pytest.approx([row.gap, row.ci_low, row.ci_high], rel=0.06, abs=0)


def test_rows_tested_differently_say_which_test_was_theirs():
    wild = np.array([0.010, 0.011, 0.012, 0.009, 0.013, 0.008, 0.014, 0.2])
    result = stk.compare({"A": A, "B": A + LIFT, "C": A + wild})
    assert re.search(r"(?m)^B [^(]*\nC .* \(a\) ", str(result))
    assert re.search(r"Test: paired t-test, because .* marked \(a\): Wilcoxon", flat(result))
    assert "Hodges-Lehmann estimate of +0.01" in result.sentence("C")


def test_a_ranking_marks_those_worse_than_the_first_and_bolds_each_data_sets_best():
    rng = np.random.default_rng(1)
    rows = [
        (f"set{k}", model, seed, score + rng.normal(0, 0.002))
        for model, scores in ladder(["low", "mid", "top"], step=0.1).items()
        for k, score in enumerate(scores)
        for seed in range(3)
    ]
    table = pd.DataFrame(rows, columns=["dataset", "model", "seed", "accuracy"])
    ranking = stk.rank_models(table, score="accuracy", model="model", unit="dataset", repeat="seed")
    mean, sd = table.query("dataset == 'set0' and model == 'top'").accuracy.agg(["mean", "std"])
    latex = ranking.to_latex()
    assert f"set0 & $\\mathbf{{{mean:.3f}}}\\,{{\\scriptstyle\\pm {sd:.3f}}}$ & $0." in latex
    assert re.search(r"Mean rank & \$\\mathbf\{1.00\}\$ & \$2.00\$\S+dagger\S+ & \$3.00\$\S+dagger", latex)
    assert "top has the best mean rank (1.00); it is better than mid and low" in ranking.sentence()


def test_nemenyi_gives_its_critical_difference_and_no_interval():
    ranking = stk.rank_models(ladder("ABCD"), posthoc="nemenyi")
    assert f"critical difference {ranking.critical_difference:.2f}" in ranking.sentence()
    assert " CI" not in str(ranking) + ranking.sentence("D", "A")


def test_many_pairs_are_summed_up_on_screen_and_listed_in_documents():
    result = stk.compare(ladder([f"m{k}" for k in range(30)]), pairs="all")
    assert len(str(result).splitlines()) < 70
    assert result.to_markdown().count(" vs ") == 435
    assert re.search(r"(?m)^m29 +\S+ +2\d +0$", str(result))


RESULTS = {
    "names": lambda: stk.compare(ladder(NAMES)),
    "names, all pairs": lambda: stk.compare(ladder(NAMES), pairs="all", alternative="less"),
    "names, ranked": lambda: stk.rank_models(ladder(NAMES)),
    "identical": lambda: stk.compare({"A": A, "B": A}),
    "identical, ranked": lambda: stk.rank_models({"A": A, "B": A, "C": A}),
    "constant gap": lambda: stk.compare({"A": np.zeros(5), "B": np.full(5, 2.0)}),
    "unbounded": lambda: stk.compare({"A": A[:3], "B": (A + LIFT)[:3]}, test="wilcoxon"),
    "huge": lambda: stk.compare({"A": A * 1e100, "B": (A + LIFT) * 1e100}),
    "0 or 1": lambda: stk.compare({"A": np.arange(20_000) % 2, "B": np.arange(20_000) % 3 > 0}),
}


@pytest.mark.parametrize("case", RESULTS)
def test_every_view_of_an_awkward_result_is_clean(case):
    result = RESULTS[case]()
    assert max(map(width, str(result).splitlines())) <= 80
    assert all(visible(name) in str(result) for name in result.models if len(name) < 80)
    for format in FORMATS:
        assert not re.search(r"\bnan\b|\bNone\b|[\x00-\x09\x0b-\x1f\u202e]", render(result, format))


def test_temporal_splits_give_gaps_and_wins_but_no_verdict():
    X = np.arange(60.0)[:, None]
    models = {"mean": DummyRegressor(), "line": LinearRegression()}
    result = stk.compare_estimators(models, X, X[:, 0], cv=TimeSeriesSplit(4), scoring="neg_mean_absolute_error")
    assert str(result).splitlines()[2].split() == ["Model", "Gap", "Win/tie/loss"]
    assert re.search(r"line against mean was not tested: .* winning on 4 of 4 folds\.$", result.sentence())


def test_each_metric_names_its_own_test_and_auc_has_no_wins():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    chances = {name: stk.sigmoid(skill * (2 * y - 1) + rng.normal(size=200)) for name, skill in (("A", 0.3), ("B", 1))}
    result = stk.compare_predictions(y, chances, metrics=["accuracy", "roc_auc"])
    assert str(result).count("Win/tie/loss") == 1
    assert re.search(r"Test for accuracy: exact sign test, .* Test for roc_auc: DeLong", flat(result))
    assert re.search(r"\(95% CI \S+ to \S+; DeLong", result.sentence("B", "roc_auc"))


def test_units_left_out_are_counted():
    table = pd.DataFrame({"A": A, "B": A + LIFT, "C": np.where(np.arange(8) < 2, np.nan, A + NOISE)})
    text = flat(stk.compare(table, nan_policy="omit"))
    assert "n = 6 to 8 units" in text
    assert "Left out for a missing score: 0 to 2 units a pair." in text


def test_a_gap_of_rounding_error_alone_prints_as_zero():
    result = stk.compare({"A": [0.1, 0.4, 0.5, 0.6], "B": [0.3, 0.2, 0.6, 0.5]})
    assert 0 < abs(result["B"].gap) < 1e-16
    assert re.search(r"(?m)^B +0\.00 ", str(result))

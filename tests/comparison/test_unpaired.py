"""`paired=False`, against SciPy."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import statkern as stk

OLD, NEW = [0.80, 0.81, 0.82], [0.83, 0.84, 0.851, 0.70, 0.71]
RUNS = pd.DataFrame({"method": ["old"] * 3 + ["new"] * 5, "seed": [0, 1, 2, 0, 1, 2, 3, 4], "accuracy": OLD + NEW})
VISITS = pd.DataFrame(
    {
        "user_id": np.arange(240) // 8,
        "arm": np.where(np.arange(240) < 96, "control", "new"),
        "clicks": np.random.default_rng(0).poisson(3, 240),
    }
)
LAYOUTS = {
    "lists": {"old": OLD, "new": NEW},
    "series": {name: rows.accuracy for name, rows in RUNS.groupby("method", sort=False)},
    "long": RUNS,
    "shuffled": RUNS.sample(frac=1, random_state=0),
    "polars": pl.from_pandas(RUNS),
    "no identifiers": RUNS[["method", "accuracy"]].to_dict("list"),
    "wide": RUNS.pivot(index="seed", columns="method", values="accuracy"),
    "tables": {name: rows[["seed", "accuracy"]] for name, rows in RUNS.groupby("method")},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_unpaired_compare_is_welchs_test_on_every_run(layout):
    result, expected = (
        stk.compare(LAYOUTS[layout], paired=False, baseline="old"),
        stats.ttest_ind(NEW, OLD, equal_var=False),
    )
    row = result["new"]
    assert (row.test, row.n, row.n_model, row.n_baseline, row.n_dropped, row.wins) == ("welch_t", 8, 5, 3, 0, None)
    assert (row.statistic, row.pvalue, row.df) == pytest.approx((*expected, expected.df))
    assert (row.ci_low, row.ci_high) == pytest.approx(expected.confidence_interval())
    assert {summary.model: (summary.n, summary.best) for summary in result.summaries} == {
        "old": (3, True),
        "new": (5, False),
    }
    assert "n = 5 against 3" in result.sentence()
    assert all("Welch" in text for text in (result.to_latex(), result.to_html(), result.to_markdown()))


@pytest.mark.parametrize("layout", [layout for layout in LAYOUTS if layout != "no identifiers"])
def test_paired_compare_of_unequal_runs_points_to_unpaired(layout):
    with pytest.raises(stk.InputError, match="paired=False"):
        stk.compare(LAYOUTS[layout])


def test_compare_never_drops_a_seed_by_default():
    table = pd.DataFrame({"seed": range(30), "old": np.linspace(0, 1, 30), "new": np.linspace(0, 1, 30) ** 2})
    assert "assumes that the models shared their seeds" in stk.compare(table).notes[0]
    with pytest.raises(stk.InputError, match="different seeds"):
        stk.compare(table.assign(new=table.new.mask(table.seed == 7)))


def test_unpaired_rows_with_one_unit_form_a_cluster():
    means = VISITS.groupby(["arm", "user_id"]).clicks.mean()
    expected = stats.ttest_ind(means["new"], means["control"], equal_var=False)
    for options in {"unit": "user_id"}, {"cluster": "user_id"}:
        result = stk.compare(VISITS, paired=False, **options)
        assert (result["new"].test, result["new"].pvalue) == ("cluster_t", pytest.approx(expected.pvalue))
        assert result.protocol.n_clusters == 30
    bootstrap = stk.compare(VISITS, paired=False, unit="user_id", test="bootstrap")["new"]
    assert bootstrap.pvalue == pytest.approx(expected.pvalue, abs=0.05)


def test_unpaired_compare_raises_for_a_repeating_identifier():
    with pytest.raises(stk.InputError, match="unit='user_id'"):
        stk.compare(VISITS, paired=False)
    assert stk.compare(VISITS, paired=False, unit="row")["new"].test == "welch_t"
    with pytest.raises(stk.InputError, match="several rows for each value of 'seed'"):
        stk.compare(pd.concat([RUNS.assign(dataset="x"), RUNS.assign(dataset="y")]), paired=False)


def test_unpaired_compare_with_repeats_averages_within_units():
    table = VISITS.assign(seed=np.arange(240) % 8)
    averaged = stk.compare(table, paired=False, unit="user_id", repeat="seed", independent_repeats=True)["new"]
    assert averaged.pvalue == pytest.approx(stk.compare(VISITS, paired=False, unit="user_id")["new"].pvalue)
    shifted = table.assign(clicks=table.clicks + 10 * (table.seed - 3.5) * (table.arm == "new"))
    row = stk.compare(shifted, paired=False, unit="user_id", repeat="seed")["new"]
    assert (row.test, row.gap / row.statistic) == ("seed_t", pytest.approx(10 * stats.sem(range(8)), rel=0.05))


def test_unpaired_compare_counts_and_fills_missing_scores():
    data = {"old": OLD, "new": [np.nan, *NEW]}
    assert stk.compare(data, paired=False)["new"].n_dropped == 1
    assert stk.compare(data, paired=False, fill_value=0)["new"].model_score == pytest.approx(sum(NEW) / 6)
    with pytest.raises(stk.InputError, match="is missing"):
        stk.compare(data, paired=False, nan_policy="raise")


def test_a_much_smaller_arm_also_needs_the_pooled_test():
    data = {"old": np.linspace(-2, 2, 10), "new": [1.0, 1.01]}
    welch, default = (stk.compare(data, paired=False, test=test)["new"] for test in ("welch_t", "auto"))
    assert (welch.verdict, default.verdict, default.pvalue) == ("better", "inconclusive", welch.pvalue)
    assert default.ci_low == pytest.approx(stats.ttest_ind(data["new"], data["old"]).confidence_interval().low)


def test_large_unpaired_arms_do_not_depend_on_row_order_or_coding():
    rng = np.random.default_rng(0)
    old, new = rng.random(300) < 0.1, rng.random(200) < 0.2
    one, other = (
        stk.compare(data, paired=False)["new"]
        for data in ({"old": old, "new": new}, {"old": 100 * old[::-1], "new": 100 * new})
    )
    assert (other.ci_low, other.pvalue, other.interval) == (
        pytest.approx(100 * one.ci_low),
        pytest.approx(one.pvalue),
        "Agresti-Caffo",
    )


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"old": [1.0], "new": NEW}, {"paired": False}, "at least 2 units"),
        ({"old": OLD, "new": NEW, "other": []}, {"paired": False}, "'other' has no scores"),
        (RUNS, {"paired": False, "test": "wilcoxon"}, "needs paired scores"),
        (RUNS, {"paired": False, "folds": 3}, "would ignore paired=False"),
        ({"old": OLD, "new": NEW[:3]}, {"test": "welch_t"}, "needs paired=False"),
        (RUNS, {"paired": "no"}, "paired must be"),
    ],
)
def test_unpaired_compare_raises_for_bad_input(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        stk.compare(data, **options)

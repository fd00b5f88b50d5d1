"""`nan_policy`, `fill_value` and the default baseline."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import statkern as stk

OLD, NEW = np.random.default_rng(0).random((2, 100))


def build_scores(missing_count):
    return {"old": OLD, "new": np.where(np.arange(100) < missing_count, np.nan, NEW)}


@pytest.mark.parametrize("function", [stk.compare, stk.rank_models])
@pytest.mark.parametrize(
    ("policy", "allowed_count", "rejected_count"), [("auto", 5, 6), ("raise", 0, 1), ("omit", 98, 99)]
)
def test_nan_policy_limits_the_dropped_units(function, policy, allowed_count, rejected_count):
    [row] = function(build_scores(allowed_count), nan_policy=policy).rows
    assert (row.n, row.n_dropped) == (100 - allowed_count, allowed_count)
    with pytest.raises(stk.InputError, match=r"fill_value=.*nan_policy='omit'|at least 2"):
        function(build_scores(rejected_count), nan_policy=policy)


def test_fill_value_replaces_empty_cells_and_absent_rows():
    expected = stats.ttest_rel(np.nan_to_num(build_scores(30)["new"]), OLD).pvalue
    long = pd.DataFrame(build_scores(30)).reset_index(names="user").melt("user", var_name="model").dropna()
    for data in (build_scores(30), long):
        row = stk.compare(data, fill_value=0)["new"]
        assert (row.n, row.pvalue) == (100, pytest.approx(expected))


def test_missing_repeats_are_filled_or_rejected_before_averaging():
    table = pd.DataFrame(build_scores(1)).assign(user=np.arange(100) // 2, seed=np.arange(100) % 2)
    assert stk.compare(table, repeat="seed", fill_value=0)["new"].model_score == pytest.approx(NEW[1:].sum() / 100)
    with pytest.raises(stk.InputError, match="row 0, column 'new' is missing"):
        stk.compare(table, repeat="seed", nan_policy="raise")


def test_a_metric_that_applies_to_some_units_drops_none():
    long = pd.DataFrame(build_scores(0)).reset_index(names="user").melt("user", var_name="model")
    table = pd.concat([long.assign(metric="recall"), long[long.user < 40].assign(metric="f1")])
    assert [(row.n, row.n_dropped) for row in stk.compare(table, nan_policy="raise").rows] == [(100, 0), (40, 0)]


def test_a_missing_prediction_is_a_missing_score():
    y = np.arange(100) % 3
    predictions = {
        "old": np.where(np.arange(100) < 10, (y + 1) % 3, y),
        "new": np.where(np.arange(100) < 40, np.nan, y),
    }
    for metrics in ("accuracy", "f1"):
        with pytest.raises(stk.InputError, match="missing for 40 of the 100"):
            stk.compare_predictions(y, predictions, metrics=metrics)
    row = stk.compare_predictions(y, predictions, fill_value=0)["new"]
    assert (row.model_score, row.verdict) == (pytest.approx(0.6), "worse")
    with pytest.raises(stk.InputError, match="needs a score for each row"):
        stk.compare_predictions(y, predictions, metrics="f1", fill_value=0)


@pytest.mark.parametrize(
    "options",
    [{"nan_policy": "drop"}, {"fill_value": np.nan}, {"fill_value": "0"}, {"fill_value": 0, "nan_policy": "omit"}],
)
def test_compare_raises_for_invalid_missing_score_options(options):
    with pytest.raises(stk.InputError) as raised:
        stk.compare(build_scores(0), **options)
    assert raised.value.parameter in options


@pytest.mark.parametrize("name", ["baseline", "Control"])
def test_a_model_named_baseline_or_control_is_the_default_baseline(name):
    assert stk.compare({"attention": NEW, name: OLD}).rows[0].baseline == name
    assert stk.compare({"attention": NEW, name: OLD}, baseline="attention").rows[0].model == name
    with pytest.raises(stk.InputError, match="could each be the baseline"):
        stk.compare({"BASELINE ": NEW, "a": NEW, name: OLD})

"""`repeat` and `independent_repeats`, against the analysis of variance written out."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import statkern as stk


def build_table(scores):
    model, seed, user = np.indices(scores.shape).reshape(3, -1)
    return pd.DataFrame({"model": np.array(["A", "B"])[model], "seed": seed, "user": user, "hit": scores.ravel()})


def draw_scores(run_count=3, run_sd=1.0, shared_sd=0.0, seed=1):
    rng = np.random.default_rng(seed)
    effects = run_sd * rng.normal(size=(2, run_count, 1)) + shared_sd * rng.normal(size=(run_count, 1))
    return rng.normal(size=(2, run_count, 50)) + effects + rng.normal(size=50)


def compute_anova_terms(scores):
    """Return the variance of the mean from the runs of runs × units: in all, and net of the residuals."""
    residuals = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    run_count, n = scores.shape
    between = scores.mean(axis=1).var(ddof=1)
    return between / run_count, max(between - (residuals**2).sum() / (run_count - 1) / (n - 1) / n, 0) / run_count


def has_note(result, words):
    return any(words in note for note in result.notes)


def test_compare_adds_the_anova_variance_of_each_models_runs():
    scores = draw_scores()
    differences = scores[1].mean(axis=0) - scores[0].mean(axis=0)
    totals, components = np.array([compute_anova_terms(own) for own in scores]).T
    variance = stats.sem(differences) ** 2 + components.sum()
    df = variance**2 / (stats.sem(differences) ** 4 / 49 + (totals**2).sum() / 2)
    result = stk.compare(build_table(scores), repeat="seed")
    assert (result["B"].test, result["B"].df) == ("seed_t", pytest.approx(df))
    assert result["B"].pvalue == pytest.approx(2 * stats.t.sf(abs(differences.mean()) / np.sqrt(variance), df))
    np.testing.assert_allclose(result.unit_scores[0].sd, scores.std(axis=1, ddof=1).T)


def test_compare_with_repeats_does_not_depend_on_layout_or_row_order():
    table = build_table(draw_scores(shared_sd=50)).drop(index=[3, 200, 201])
    expected = stk.compare(table, repeat="seed")["B"].pvalue
    wide = table.pivot(index=["user", "seed"], columns="model", values="hit")
    for data in wide, table.sample(frac=1, random_state=0):
        assert stk.compare(data, repeat="seed", baseline="A")["B"].pvalue == pytest.approx(expected)


def test_independent_repeats_give_the_t_test_on_unit_means():
    scores = draw_scores()
    table, expected = build_table(scores), stats.ttest_rel(*scores.mean(axis=1)).pvalue
    row = stk.compare(table, repeat="seed", independent_repeats=True)["B"]
    assert (row.test, row.pvalue) == ("paired_t", pytest.approx(expected))
    assert stk.compare(table.assign(seed=table.seed + 3 * table.user), repeat="seed")["B"].pvalue == row.pvalue
    with pytest.raises(stk.InputError, match=r"pass repeat=\.\.\."):
        stk.compare(table.query("seed == 0"), unit="user", independent_repeats=True)


@pytest.mark.parametrize("header", ["date", "seed"])
def test_compare_removes_an_effect_that_both_models_share(header):
    scores = draw_scores(14, run_sd=0.1, shared_sd=5)
    scores[1] -= 0.3
    differences = scores[1] - scores[0]
    row = stk.compare(build_table(scores).rename(columns={"seed": header}), unit="user", repeat=header)["B"]
    variance = stats.sem(differences.mean(axis=0)) ** 2 + compute_anova_terms(differences)[1]
    assert (row.verdict, row.statistic) == ("worse", pytest.approx(differences.mean() / np.sqrt(variance)))


def test_compare_keeps_the_run_variance_at_any_fraction_of_missing_cells():
    scores = np.random.default_rng(0).normal(size=(2, 4, 2000)) + np.array([[-3, -1, 1, 3], [3, 1, -3, -1]])[..., None]
    table, draws = build_table(scores), np.random.default_rng(1).random(scores.size)
    for fraction in 0, 0.3, 0.49, 0.51, 0.7, 0.85:
        row = stk.compare(table[draws >= fraction], repeat="seed", nan_policy="omit")["B"]
        assert row.gap / row.statistic == pytest.approx(np.sqrt(2 * np.var([-3, -1, 1, 3], ddof=1) / 4), rel=0.1)


def test_compare_finds_the_run_variance_if_each_unit_has_one_run():
    shifts, user = np.array([[0, 0, 0, 0], [-3, -1, 2, 4]]), np.arange(400)
    table = build_table(np.random.default_rng(0).normal(size=(2, 1, 400)) + shifts[:, None, user % 4])
    row = stk.compare(table.assign(seed=table.user % 4), repeat="seed")["B"]
    assert row.gap / row.statistic == pytest.approx(stats.sem(shifts[1]), rel=0.1)


def test_compare_notes_run_variance_that_is_left_out():
    table = build_table(draw_scores())
    assert has_note(stk.compare(table, repeat="seed", test="wilcoxon"), "about these runs")
    assert has_note(stk.compare(table.query("model == 'B' or seed == 0"), repeat="seed"), "known for 'A'")


def test_compare_ties_the_same_runs_in_another_order():
    scores = np.random.default_rng(0).random((5, 200))
    row = stk.compare(build_table(np.array([scores, scores[::-1]])), repeat="seed")["B"]
    assert (row.ties, row.pvalue) == (200, 1)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
@pytest.mark.parametrize("shared_sd", [0, 50])
def test_run_variance_does_not_overflow(scale, shared_sd):
    scores = draw_scores(shared_sd=shared_sd)
    one, other = (stk.compare(build_table(scores * factor), repeat="seed")["B"] for factor in (1, scale))
    assert other.pvalue == pytest.approx(one.pvalue)

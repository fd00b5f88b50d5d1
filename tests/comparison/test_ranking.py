"""Rankings against SciPy."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import statkern as stk

RNG = np.random.default_rng(0)
RUNS = RNG.normal(size=(6, 12, 5)) + RNG.normal(0, 3, (12, 1)) + np.arange(6)[:, None, None] / 3
MEANS = RUNS.mean(axis=2)
MODEL, DATASET, SEED = np.indices(RUNS.shape).reshape(3, -1)
TABLE = pd.DataFrame({"model": MODEL, "dataset": DATASET, "seed": SEED, "auc": RUNS.ravel()})


def test_independent_repeats_are_averaged_before_friedman_and_wilcoxon():
    ranking = stk.rank_models(TABLE, repeat="seed", independent_repeats=True)
    assert ranking.friedman.pvalue == pytest.approx(stats.friedmanchisquare(*MEANS).pvalue)
    ranks = stats.rankdata(-MEANS, axis=0).mean(axis=1)
    assert list(ranking.mean_ranks.items()) == [(str(at), ranks[at]) for at in np.argsort(ranks)]
    assert len(ranking.rows) == 15
    for row in ranking.rows:
        assert row.pvalue == pytest.approx(stats.wilcoxon(MEANS[int(row.model)], MEANS[int(row.baseline)]).pvalue)
    np.testing.assert_allclose(ranking.unit_scores[0].sd, RUNS.std(axis=2, ddof=1).T)
    assert (ranking.unit_scores[0].best.argmax(axis=1) == MEANS.argmax(axis=0)).all()
    assert json.dumps(ranking.to_dict(), allow_nan=False)


def test_nemenyi_follows_the_critical_difference():
    ranking = stk.rank_models(TABLE, repeat="seed", independent_repeats=True, posthoc="nemenyi")
    assert ranking.critical_difference == pytest.approx(2.850 * np.sqrt(6 * 7 / (6 * 12)), rel=1e-3)  # Demšar's q
    apart = [
        ranking.mean_ranks[r.baseline] - ranking.mean_ranks[r.model] > ranking.critical_difference for r in ranking.rows
    ]
    assert [row.verdict == "better" for row in ranking.rows] == apart
    assert 0 < sum(apart) < 15


@pytest.mark.parametrize("posthoc", ["wilcoxon", "nemenyi"])
def test_rank_models_gives_no_verdict_that_seed_effects_explain(posthoc):
    shifts = np.zeros((6, 5))
    shifts[0] = [40, -20, 30, -25, 5]  # a mean of 6 with a standard error of 13
    table = TABLE.assign(auc=TABLE.auc + shifts[MODEL, SEED])
    ignoring, including = (
        stk.rank_models(table, repeat="seed", posthoc=posthoc, independent_repeats=flag) for flag in (True, False)
    )
    assert ignoring["0", "1"].verdict == "better"
    assert {row.verdict for row in including.rows if row.model == "0"} == {"inconclusive"}
    assert (including.protocol.run_variance, ignoring.protocol.run_variance) == (True, False)
    assert "these runs of the 6 models differ" in including.sentence()


def test_rank_models_with_seeds_does_not_depend_on_one_data_sets_scale():
    table = TABLE.assign(auc=(TABLE.auc + 3 * TABLE.model) * np.where(TABLE.dataset == 0, 1e6, 1))
    ranking = stk.rank_models(table, repeat="seed")
    assert {row.verdict for row in ranking.rows} == {"better"}
    assert all(0 < row.ci_low <= row.estimate <= row.ci_high for row in ranking.rows)


def test_rank_models_with_seeds_has_intervals_that_agree_with_the_pvalues():
    rows = stk.rank_models(TABLE, repeat="seed").rows
    assert [row.ci_low > 0 or row.ci_high < 0 for row in rows] == [row.pvalue < 0.05 for row in rows]
    assert 0 < sum(row.pvalue < 0.05 for row in rows) < len(rows)


def test_rank_models_on_two_values_gives_the_interval_of_the_mean():
    scores = np.random.default_rng(0).random((3, 200)) < [[0.4], [0.55], [0.6]]
    for row in stk.rank_models(dict(enumerate(100 * scores))).rows:
        expected = stk.sign_test(scores[int(row.model)], scores[int(row.baseline)])
        assert (row.estimate, row.pvalue) == pytest.approx((row.gap, expected.pvalue))
        assert (row.ci_low, row.ci_high) == pytest.approx([100 * limit for limit in expected.confidence_interval])


def test_a_cost_reverses_the_order():
    scores = dict(enumerate(MEANS))
    costs = stk.rank_models(scores, score="rmse")
    assert list(costs.mean_ranks) == list(stk.rank_models(scores).mean_ranks)[::-1]
    assert {row.verdict for row in costs.rows} == {"better", "inconclusive"}


def test_incomplete_data_sets_are_dropped_with_a_note():
    ranking = stk.rank_models(TABLE.query("model != 2 or dataset != 7"), repeat="seed", nan_policy="omit")
    assert {(row.n, row.n_dropped) for row in ranking.rows} == {(11, 1)}
    assert "'2' had no score: '7'" in ranking.notes[0]


def test_no_verdict_unless_friedman_rejects():
    ranking = stk.rank_models(dict(enumerate(np.random.default_rng(0).normal(size=(4, 20)))))
    assert len(ranking.groups) == 1
    assert "no difference" in ranking.notes[-1]


def test_too_few_data_sets_for_holm_are_pointed_out():
    assert any("too small" in note for note in stk.rank_models(dict(enumerate(MEANS[:, :8]))).notes)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE, {}, "repeat='seed'"),
        (TABLE.rename(columns={"dataset": "fold"}), {"repeat": "seed"}, "not independent"),
        (TABLE.assign(f1=0.5), {"repeat": "seed", "score": ["auc", "f1"]}, "one metric"),
        (TABLE.query("model != 2 or dataset == 7"), {"repeat": "seed"}, "leave out '2'"),
    ],
)
def test_bad_input(table, options, message):
    with pytest.raises(ValueError, match=message):
        stk.rank_models(table, **options)

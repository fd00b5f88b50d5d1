"""Which way a metric is better."""

import numpy as np
import pytest

import statkern as stk

SCORES = {"old": np.linspace(0.2, 0.7, 8), "new": np.linspace(0.2, 0.7, 8) ** 0.5}
GAINS = """accuracy val_accuracy F1 macro_f1 answer_f1 churn_auc ndcg@10 ndcg_cut_10 P_10 P@5 recip_rank map BLEU rougeL
    exact_match exact_match,strict-match acc_norm pass@1 reward episode_return revenue conversion_rate win_rate r2
    neg_log_loss test_neg_mean_squared_error mean_test_neg_mse negative_mae d2_absolute_error_score log_likelihood
    gloss_accuracy novelty↑ balanced_accuracy_score average_precision hit_rate"""
COSTS = """loss val_loss valLoss valloss RMSE nrmse wMAPE wer latency latency_p99 perplexity word_perplexity churn
    churn_rate bits_per_byte error_rate mean_absolute_error brier_score negative_log_likelihood false_alarms fit_time
    accuracy↓ unj_10 rbp_resid toxicity_score"""
UNKNOWN = """classif.ce loss_reduction 1-error err@10 mean_rank answer glossary watch_time time_on_site accuracy_drop
    attack_success_rate cost_savings weight_loss pct_stereotype revenue_lost accuracy_std safety_score 4096 p_value"""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, True) for name in [*GAINS.split(), "Spread (higher is better)"]),
        *((name, False) for name in [*COSTS.split(), "test log-loss", "score (lower is better)"]),
    ],
)
def test_compare_takes_the_direction_of_a_known_name(name, expected):
    result = stk.compare(SCORES, score=name)
    assert (result.higher_is_better, result.protocol.assumed_directions) == ({name: expected}, ())
    assert result["new"].verdict == ("better" if expected else "worse")


@pytest.mark.parametrize("name", UNKNOWN.split())
def test_compare_raises_for_an_unknown_name_unless_the_direction_is_given(name):
    with pytest.raises(stk.InputError, match="higher_is_better=False") as raised:
        stk.compare(SCORES, score=name)
    assert raised.value.parameter == "higher_is_better"
    assert stk.compare(SCORES, score=name, higher_is_better=False)["new"].verdict == "worse"


@pytest.mark.parametrize("name", [None, "score", "Value", "test_score"])
def test_compare_says_that_it_assumed_the_direction_of_a_generic_name(name):
    assert "(higher is better, assumed)" in str(stk.compare(SCORES, score=name))
    assert "assumed" not in str(stk.compare(SCORES, score=name, higher_is_better=True))


@pytest.mark.parametrize("suffix", ["rmse", "perplexity", "churn", "bits_per_byte", "↓"])
def test_compare_raises_if_every_model_is_named_like_a_cost(suffix):
    with pytest.raises(stk.InputError, match="named like costs"):
        stk.compare({f"{name} {suffix}": values for name, values in SCORES.items()})


def test_compare_predictions_confirms_the_direction_of_a_function_on_perfect_predictions():
    y = np.arange(40) % 2
    predictions = {"old": np.abs(y - 0.4), "new": np.abs(y - 0.2)}
    result = stk.compare_predictions(y, predictions, metrics={"closeness": lambda y, p: -np.abs(y - p).mean()})
    assert result.higher_is_better == {"closeness": True}
    with pytest.raises(stk.InputError, match="not a known metric"):
        stk.compare_predictions(y, predictions, metrics={"level": lambda y, p: p.mean()})

"""Predictions against scikit-learn's metrics."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import special, stats
from sklearn import metrics

import statkern as stk

RNG = np.random.default_rng(0)
Y = (RNG.random(400) < 0.4).astype(int)
P = {name: special.expit(RNG.normal(skill * (Y - 0.5))) for name, skill in {"old": 0.8, "new": 2.0}.items()}
CLASSES = RNG.integers(3, size=400)
ROWS = {name: special.softmax(RNG.normal(k * np.eye(3)[CLASSES]), axis=1) for name, k in {"old": 0.5, "new": 2}.items()}
ORACLES = {
    "accuracy": lambda y, p: metrics.accuracy_score(y, p > 0.5),
    "f1": lambda y, p: metrics.f1_score(y, p > 0.5),
    "mcc": lambda y, p: metrics.matthews_corrcoef(y, p > 0.5),
    "roc_auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "brier": metrics.brier_score_loss,
    "log_loss": metrics.log_loss,
}


def scores_of(result):
    return [row.model_score for row in result.rows]


def test_each_metric_has_its_value_direction_and_test():
    result = stk.compare_predictions(Y, P, metrics=list(ORACLES), n_resamples=999)
    for row, (name, oracle) in zip(result.rows, ORACLES.items(), strict=True):
        assert (row.metric, row.verdict) == (name, "better")
        assert (row.model_score, row.gap) == pytest.approx(
            (oracle(Y, P["new"]), oracle(Y, P["new"]) - oracle(Y, P["old"]))
        )
    assert [row.test for row in result.rows] == [
        "sign",
        "bootstrap",
        "bootstrap",
        "delong",
        "bootstrap",
        "paired_t",
        "paired_t",
    ]
    assert [summary.metric for summary in result.summaries if summary.best] == list(ORACLES)
    right = result["new", "accuracy"]
    assert right.pvalue == pytest.approx(stats.binomtest(right.wins, right.wins + right.losses).pvalue)


def test_text_classes_two_columns_and_series_agree():
    expected = scores_of(stk.compare_predictions(Y, P))
    text = np.array(["ham", "spam"])[Y]
    assert scores_of(stk.compare_predictions(text, P, pos_label="spam")) == pytest.approx(expected)
    assert scores_of(stk.compare_predictions(text, {k: np.c_[1 - p, p] for k, p in P.items()})) == pytest.approx(
        expected
    )
    assert scores_of(stk.compare_predictions(pd.Series(Y), pd.DataFrame(P)[::-1])) == pytest.approx(expected)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_a_table_of_predictions_may_hold_ids_and_the_truth(frame):
    result = stk.compare_predictions(Y, frame({"id": np.arange(400), "label": Y, **P}))
    assert scores_of(result) == scores_of(stk.compare_predictions(Y, P))
    assert "'id' and 'label'" in result.reading


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_columns_named_after_classes_are_matched_by_name(frame):
    named = {name: frame(dict(zip("zxy", p.T, strict=True))) for name, p in ROWS.items()}
    result = stk.compare_predictions(np.array(list("zxy"))[CLASSES], named)
    assert scores_of(result) == pytest.approx(scores_of(stk.compare_predictions(CLASSES, ROWS)))


def test_a_column_may_hold_each_rows_probabilities():
    table = pl.DataFrame({name: p.tolist() for name, p in ROWS.items()})
    assert scores_of(stk.compare_predictions(CLASSES, table)) == scores_of(stk.compare_predictions(CLASSES, ROWS))


def test_whole_numbers_are_counts_or_classes_and_the_report_says_which():
    rng = np.random.default_rng(1)
    counts, classes = rng.poisson(40, 400), rng.integers(100, size=400)
    result = stk.compare_predictions(counts, {name: rng.poisson(counts) for name in "ab"}, n_resamples=200)
    assert (list(result.higher_is_better), "as amounts" in str(result)) == (["rmse", "mae"], True)
    guesses = {name: np.where(rng.random(400) < 0.3, classes, rng.integers(100, size=400)) for name in "ab"}
    result = stk.compare_predictions(classes, guesses)
    assert (list(result.higher_is_better), "metrics='mae'" in result.reading) == (["accuracy"], True)
    assert not stk.compare_predictions(classes, guesses, metrics="accuracy").reading


def test_metrics_can_be_named_and_the_packages_own_are_recognised():
    result = stk.compare_predictions(Y, P, metrics={"AUC": stk.metrics.roc_auc, "squares": "brier"})
    assert [(row.metric, row.test, row.verdict) for row in result.rows] == [
        ("AUC", "delong", "better"),
        ("squares", "paired_t", "better"),
    ]


def test_several_classes():
    result = stk.compare_predictions(CLASSES, ROWS, metrics=["accuracy", "f1", "log_loss"], n_resamples=999)
    best = ROWS["new"].argmax(axis=1)
    expected = [
        np.mean(best == CLASSES),
        metrics.f1_score(CLASSES, best, average="macro"),
        metrics.log_loss(CLASSES, ROWS["new"]),
    ]
    assert scores_of(result) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("truth", "predictions", "expected"),
    [
        (Y, P, ["accuracy", "roc_auc", "brier"]),
        (Y, {name: p > 0.5 for name, p in P.items()}, ["accuracy"]),
        (Y, {name: special.logit(p) for name, p in P.items()}, ["roc_auc"]),
        (CLASSES, ROWS, ["accuracy", "brier"]),
        (CLASSES, {name: np.log(p) for name, p in ROWS.items()}, ["accuracy"]),
        (CLASSES, {name: p @ np.arange(3) for name, p in ROWS.items()}, ["rmse", "mae"]),
        (Y + 0.5, P, ["rmse", "mae"]),
    ],
)
def test_default_metrics(truth, predictions, expected):
    assert list(stk.compare_predictions(truth, predictions, n_resamples=200).higher_is_better) == expected


def test_each_pair_uses_the_rows_that_both_have():
    result = stk.compare_predictions(
        Y, P | {"late": np.where(np.arange(400) < 100, np.nan, P["new"])}, nan_policy="omit"
    )
    for name in ("accuracy", "roc_auc", "brier"):
        assert (result["new", name].n, result["late", name].n, result["late", name].n_dropped) == (400, 300, 100)
        assert result["late", name].baseline_score == pytest.approx(ORACLES[name](Y[100:], P["old"][100:]))


def test_copies_of_rows_add_nothing_once_they_are_clusters():
    copied = {name: np.repeat(p, 4) for name, p in P.items()}
    result = stk.compare_predictions(np.repeat(Y, 4), copied, cluster=np.arange(1600) // 4, n_resamples=2000)
    assert [row.test for row in result.rows] == ["cluster_t", "bootstrap", "cluster_t"]
    for row, plain in zip(result.rows, stk.compare_predictions(Y, P).rows, strict=True):
        assert row.ci_high - row.ci_low == pytest.approx(plain.ci_high - plain.ci_low, rel=0.1)


def test_a_function_and_a_threshold():
    def error_rate(y, p):
        return np.mean(y != (p > 0.7))

    result = stk.compare_predictions(Y, P, metrics=[error_rate, "accuracy"], threshold=0.7, n_resamples=200)
    assert result.higher_is_better == {"error_rate": False, "accuracy": True}
    assert sum(scores_of(result)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("predictions", "options", "message"),
    [
        (P | {"bad": np.r_[P["new"][:-1], -1]}, {}, r"predictions\['bad'\]\[399\] is -1"),
        (P | {"sure": np.where(Y, 0.0, 0.5)}, {"metrics": "log_loss"}, "makes log_loss infinite"),
        (P | {"short": P["new"][1:]}, {}, "has 399"),
        (P, {"metrics": "ece"}, "biased"),
        (P, {"metrics": lambda y, p: np.mean((y - p) ** 2)}, "lowest for perfect predictions"),
        (P | {"signs": np.where(P["new"] > 0.5, 1, -1)}, {}, "write them the same way"),
        (P, {"metrics": []}, "one or more"),
        (P, {"metrics": "f1", "test": "wilcoxon"}, "needs a score for each row"),
    ],
)
def test_bad_input(predictions, options, message):
    with pytest.raises(ValueError, match=message):
        stk.compare_predictions(Y, predictions, **options)

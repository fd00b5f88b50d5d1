"""Metrics take data however users hold it, and refuse bad data with a message that helps."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from awkward import layouts
from numpy.testing import assert_allclose

from statkern import metrics
from statkern.metrics.catalog import METRICS
from statkern.metrics.error_sums import sum_errors

Y = np.array([0, 1, 1, 0, 1, 0, 1])
PREDICTED = {"labels": np.array([0, 1, 0, 1, 1, 0, 1]), "other": np.array([0.125, 0.75, 0.25, 0.5, 0.875, 0.25, 0.5])}


@pytest.fixture(params=METRICS)
def case(request):
    metric = METRICS[request.param]
    predicted = PREDICTED.get(metric.takes, PREDICTED["other"])
    return metric.function, predicted, metric.function(Y, predicted)


def test_layouts_types_and_containers(case):
    metric, predicted, expected = case
    weights = np.full(len(Y), 2.0)
    for (name, y), (_, p), (_, w) in zip(layouts(Y), layouts(predicted), layouts(weights), strict=True):
        assert_allclose(metric(y, p, sample_weight=w), expected, 1e-14, err_msg=name)
    for hold in list, pd.Series, pl.Series, np.float32, np.float16, pd.DataFrame, lambda x: x.astype(object):
        value = metric(hold(Y), hold(predicted))
        assert type(value) is float
        assert_allclose(value, expected, 1e-14)
    assert_allclose(metric(Y.astype(bool), predicted), expected, 1e-14)
    assert_allclose(metric(pd.Series(Y), pd.Series(predicted)[::-1]), expected, 1e-14)


def test_missing_rows(case):
    metric, predicted, expected = case
    y, p = [*Y, None, 7], [*predicted, 1, np.nan]  # the class 7 goes with its row
    assert_allclose(metric(y, p, nan_policy="omit"), expected, 1e-14)
    with pytest.raises(ValueError, match=r"\[[78]\] is missing.*omit"):
        metric(y, p)


def test_lengths_and_weights(case):
    metric, predicted, _ = case
    with pytest.raises(ValueError, match=r"has [67] values and \w+ has [67]"):
        metric(Y, predicted[1:])
    with pytest.raises(ValueError, match="is empty"):
        metric([], [])
    with pytest.raises(ValueError, match="single value"):
        metric(1, 1)
    with pytest.raises(ValueError, match=r"sample_weight\[1\] is -1"):
        metric(Y, predicted, sample_weight=-Y)
    with pytest.raises(ValueError, match="zero for every row"):
        metric(Y, predicted, sample_weight=0 * Y)


@pytest.mark.parametrize("hold", [list, np.array, pd.Series, pd.Categorical, pl.Series])
def test_text_labels(hold):
    names = np.array(["ham", "spam"])
    y, p = hold(names[Y].tolist()), hold(names[PREDICTED["labels"]].tolist())
    assert metrics.f1(y, p, pos_label="spam") == 0.75


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.roc_auc([1, 1], [0.2, 0.4]), "only the class 1"),
        (lambda: metrics.roc_auc([0, 1], [0.2, 0.4], sample_weight=[1, 0]), "only the class 0 among"),
        (lambda: metrics.roc_curve(["a", "a"], [0.2, 0.4]), "only the class 'a'"),
        (lambda: metrics.mcc([1, 1], [0, 1]), "only the class 1"),
        (lambda: metrics.recall([0, 0], [0, 1]), "never holds the positive class"),
        (lambda: metrics.precision([0, 1], [0, 0]), "never predicts.*zero_division=0"),
        (lambda: metrics.f1([0, 1], [0, 0.8]), r"y_pred\[1\] is 0.8, not a class label; apply a threshold"),
        (lambda: metrics.f1([0, 1], [[0.6, 0.4], [0.1, 0.9]]), "argmax"),
        (lambda: metrics.roc_auc([0.2, 0.7], [0, 1]), "y_true comes first"),
        (lambda: metrics.f1([0, 1, 2], [0, 1, 2]), "3 classes.*average="),
        (lambda: metrics.f1(["a", "b"], ["a", "b"]), "pos_label='b'"),
        (lambda: metrics.roc_auc([1, 2], [0.2, 0.1]), "pos_label=2"),
        (lambda: metrics.f1(["a", "b"], ["a", "b"], pos_label="c"), "not one of the classes"),
        (lambda: metrics.roc_auc([0, 1, 2], [0.1, 0.2, 0.3]), "needs a column for each"),
        (lambda: metrics.roc_auc([0, 1, 3], np.eye(3, 4)), r"no rows of \[2\]"),
        (lambda: metrics.roc_auc(["a", "b", "c"], np.eye(3, 4)), "labels="),
        (lambda: metrics.roc_auc(["a", "b", "c"], np.eye(3), labels=["a", "b", "d"]), "holds the class 'c'"),
        (lambda: metrics.roc_curve([0, 1, 2], np.eye(3)), "needs two"),
        (lambda: metrics.brier([0, 1], [0.5, -0.1]), r"y_proba\[1\] is -0.1"),
        (lambda: metrics.log_loss([0, 1], [[0.5, 0.5], [0.5, 0.2]]), "sums to 0.7"),
        (lambda: metrics.log_loss([0, 1], [[0, 1], [-np.inf] * 2], from_logits=True), r"y_proba\[1\] is -inf"),
        (lambda: metrics.r2([1e308, 1.5e308], [0, 0]), "overflow"),
        (lambda: metrics.rmsle([1, 2], [1, -1]), r"y_pred\[1\] is -1"),
        (lambda: metrics.mse([1, 2], [1, np.inf]), r"y_pred\[1\] is infinite"),
        (lambda: metrics.mse([0, 1e200], [0, 0]), "overflow"),
        (lambda: metrics.r2([0, 1e-200], [0, 0]), "underflows"),
        (lambda: metrics.r2([3, 3], [1, 2]), "3 throughout"),
        (lambda: metrics.confusion_matrix(np.arange(40_000), np.arange(40_000)), "over the limit"),
        (lambda: metrics.precision_from_rates(1.5, 0.5, 0.5), "base_rate"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_text_is_never_matched_with_numbers():
    with pytest.raises(TypeError, match="all numbers or all text"):
        metrics.accuracy(["0", "1"], [0, 1])


@pytest.mark.parametrize("hold", [list, lambda labels: pl.Series(labels, dtype=pl.UInt64)])
def test_hashed_labels_are_never_rounded(hold):
    assert metrics.accuracy(hold([2**63 + 1, 1]), hold([2**63 + 2, 1])) == 0.5
    assert metrics.accuracy(hold([2**63 + 1, 1, None]), hold([2**63 + 2, 1, 1]), nan_policy="omit") == 0.5


def test_one_undefined_class_among_several_is_zero_with_a_warning():
    with pytest.warns(RuntimeWarning, match=r"never predicts \['c'\]") as caught:
        assert metrics.precision(list("abc"), list("abb"), average="macro") == 0.5
    assert caught[0].filename == __file__


def test_a_certain_wrong_answer_makes_the_log_loss_infinite():
    assert metrics.log_loss([0, 1], [1.0, 1.0]) == math.inf
    assert metrics.log_loss([0, 1], [1.0, 1.0], sample_weight=[0, 1]) == 0


@pytest.mark.parametrize("n", [1, 31, 513, 600_001])
def test_error_sums_are_accurate(n):
    truth = np.random.default_rng(n).normal(1e3, size=n).astype(np.float32)
    wide = truth.astype(float)
    assert_allclose(sum_errors(truth, 0.1, 2, workers=2), math.fsum((wide - 0.1) ** 2), 2e-15)
    assert_allclose(sum_errors(truth, truth[::-1], 1, wide), math.fsum(wide * abs(wide - wide[::-1])), 2e-15)

"""Each score is matched to the class that it is for, or the caller is asked."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn import metrics as sk

from statkern import calibration, metrics

SCORED = [metrics.roc_auc, metrics.average_precision, metrics.brier, metrics.log_loss, calibration.ece]


def predictions(classes):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=90)
    return y, softmax(rng.normal(2.0 * (y[:, None] == np.arange(classes))), axis=1)


@pytest.mark.parametrize("names", [["ham", "spam"], [1, 2]])
@pytest.mark.parametrize("metric", SCORED)
def test_one_score_is_for_the_second_class_unless_it_says_otherwise(metric, names):
    y, p = predictions(2)
    labels = np.array(names)[y]
    assert metric(labels, p[:, 1]) == metric(y, p[:, 1])
    assert metric(labels, np.full(90, 0.1)) == metric(y, np.full(90, 0.1))
    with pytest.raises(ValueError, match="pos_label"):
        metric(labels, p[:, 0])


def test_text_labels_need_no_more_than_in_sklearn():
    y, p = predictions(2)
    labels = np.array(["ham", "spam"])[y]
    assert_allclose(metrics.roc_auc(labels, p[:, 1]), sk.roc_auc_score(labels, p[:, 1]))
    assert_allclose(metrics.log_loss(labels, p[:, 1]), sk.log_loss(labels, p[:, 1]))


@pytest.mark.parametrize("metric", SCORED)
def test_one_is_positive_in_whichever_column(metric):
    y, p = predictions(2)
    assert_allclose(metric(y, p[:, ::-1], labels=[1, 0]), metric(y, p[:, 1]))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("names", [["ant", "bee", "cat"], [0, 1, 2], ["no", "yes"]])
@pytest.mark.parametrize("metric", SCORED)
def test_columns_named_after_the_classes_are_matched_by_name(metric, names, frame):
    y, p = predictions(len(names))
    table = frame({str(names[k]): p[:, k] for k in np.roll(range(len(names)), 1)})
    assert_allclose(metric(np.array(names)[y], table), metric(y, p))


def test_default_column_numbers_are_not_names():
    y, p = predictions(12)
    text = np.sort(np.arange(12).astype(str))[y]
    assert metrics.log_loss(text, pd.DataFrame(p)) == metrics.log_loss(y, p)


def test_labels_from_one_are_not_taken_for_column_numbers():
    y, p = predictions(4)
    assert_allclose(metrics.log_loss(y[y > 0], p[y > 0]), sk.log_loss(y[y > 0], p[y > 0], labels=range(4)))
    with pytest.raises(ValueError, match="labels="):
        metrics.log_loss(y[y < 3] + 1, p[y < 3])

"""An option that cannot affect the result is an error, unless the result is what it asks for anyway."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn import metrics as sk

import statkern as stk
from statkern import calibration, metrics
from statkern._core.errors import InputError

Y3 = np.arange(90) % 3
LOGITS3 = np.random.default_rng(0).normal(1.5 * (Y3[:, None] == np.arange(3)))
P3, PREDICTED3 = softmax(LOGITS3, axis=1), LOGITS3.argmax(axis=1)
Y2, P2 = (Y3 == 1).astype(int), P3[:, 1]
PREDICTED2, COLUMNS2 = (P2 > 0.5).astype(int), np.c_[1 - P2, P2]
bootstrap_metric = partial(stk.bootstrap_metric, n_resamples=100, rng=0)

MULTICLASS_CALLS = [
    *(
        partial(function, Y3, PREDICTED3, average="macro")
        for function in (metrics.precision, metrics.recall, metrics.f1)
    ),
    *(
        partial(function, Y3, P3)
        for function in (metrics.roc_auc, metrics.average_precision, metrics.brier, metrics.log_loss, calibration.ece)
    ),
    lambda **options: calibration.reliability(Y3, P3, **options).ece,
    lambda **options: calibration.fit_temperature(Y3, LOGITS3, **options).temperature,
    lambda **options: bootstrap_metric(Y3, P3, metric="roc_auc", **options).estimate,
    lambda **options: bootstrap_metric(Y3, PREDICTED3, metric="accuracy", **options).estimate,
]


@pytest.mark.parametrize("call", MULTICLASS_CALLS)
def test_pos_label_with_three_classes(call):
    assert call(pos_label=1) == call()
    for pos_label, message in (99, "not one of the classes"), (2, "no effect"):
        with pytest.raises(InputError, match=message) as caught:
            call(pos_label=pos_label)
        assert caught.value.parameter == "pos_label"


@pytest.mark.parametrize(
    ("call", "options"),
    [
        (partial(metrics.f1, Y2, PREDICTED2, average="macro"), {"pos_label": 99}),
        (partial(metrics.log_loss, Y2, COLUMNS2), {"pos_label": 99}),
        (partial(calibration.fit_temperature, Y2, np.log(COLUMNS2)), {"pos_label": 99}),
        (partial(metrics.delong, Y2, P2), {"pos_label": 99}),
        (partial(metrics.f1, Y2, PREDICTED2), {"labels": [0]}),
        (partial(metrics.roc_auc, Y2, COLUMNS2), {"average": "micro"}),
        (partial(metrics.average_precision, Y2, P2), {"average": "weighted"}),
        (partial(metrics.accuracy, Y2, PREDICTED2), {"nan_policy": "propagate"}),
        (partial(metrics.roc_curve, Y2, P2), {"drop_intermediate": "no"}),
        (partial(metrics.precision_recall_curve, Y2, P2), {"drop_intermediate": "no"}),
        (partial(bootstrap_metric, Y2, PREDICTED2, metric="f1"), {"labels": [0]}),
        (partial(bootstrap_metric, Y3, PREDICTED3, metric="accuracy"), {"average": "macro"}),
        (partial(bootstrap_metric, Y3, PREDICTED3, metric="accuracy"), {"labels": [0, 1]}),
        (partial(bootstrap_metric, Y3, PREDICTED3, metric="mcc"), {"labels": [0, 1]}),
        (partial(bootstrap_metric, Y3, PREDICTED3, metric="mcc"), {"zero_division": 1}),
        (partial(bootstrap_metric, Y3, P3, metric="brier"), {"average": "weighted"}),
        (partial(bootstrap_metric, Y2, P2, metric="roc_auc"), {"zero_division": 0}),
        (partial(bootstrap_metric, Y3, LOGITS3, metric="roc_auc"), {"from_logits": True}),
        (partial(bootstrap_metric, Y2, P2, metric="brier"), {"from_logits": True}),
        (partial(bootstrap_metric, Y2, P2, metric="rmse"), {"pos_label": 1}),
        (partial(bootstrap_metric, Y2, P2, metric="mae"), {"labels": np.arange(2)}),
        (partial(bootstrap_metric, Y2, P2, metric=sk.roc_auc_score), {"average": "micro"}),
    ],
)
def test_metrics_reject_an_option_without_effect(call, options):
    with pytest.raises(InputError) as caught:
        call(**options)
    assert [caught.value.parameter] == list(options)


@pytest.mark.parametrize(
    ("name", "oracle", "predictions", "options"),
    [
        ("f1", sk.f1_score, PREDICTED2, {"labels": [0, 1]}),
        ("f1", sk.f1_score, PREDICTED2, {"labels": [0], "pos_label": 0}),
        ("f1", sk.f1_score, PREDICTED2, {"average": "macro", "pos_label": 1}),
        ("roc_auc", sk.roc_auc_score, P2, {"average": "weighted"}),
        ("log_loss", sk.log_loss, COLUMNS2, {"labels": [0, 1]}),
    ],
)
def test_metrics_accept_redundant_scikit_learn_options(name, oracle, predictions, options):
    expected = oracle(Y2, predictions, **options)
    assert_allclose(getattr(metrics, name)(Y2, predictions, **options), expected)
    assert_allclose(bootstrap_metric(Y2, predictions, metric=name, **options).estimate, expected)


def test_bootstrap_metric_accepts_redundant_options():
    result = bootstrap_metric(Y2, PREDICTED2, metric="mcc", pos_label=1, labels=[0, 1])
    assert_allclose(result.estimate, sk.matthews_corrcoef(Y2, PREDICTED2))
    result = bootstrap_metric(Y2, stk.logit(P2), metric="roc_auc", from_logits=True)
    assert_allclose(result.estimate, sk.roc_auc_score(Y2, P2))
    assert bootstrap_metric([0] * 9, [0] * 9, metric="f1", zero_division=1).estimate == 1

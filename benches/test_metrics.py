"""Metrics and their bootstrap at a million rows."""

from functools import partial

import numpy as np
from harness import Scaled, footprint, race
from peer_process import PYTHON_314
from scipy.special import expit
from sklearn import metrics as sk
from subprocess_peers import build_rapidstats_metric_interval, build_rapidstats_roc_auc

import statkern as stk
from statkern.metrics.catalog import METRICS

N = 10**6
SKLEARN = {
    "roc_auc": sk.roc_auc_score,
    "average_precision": sk.average_precision_score,
    "accuracy": sk.accuracy_score,
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "f1": sk.f1_score,
    "mcc": sk.matthews_corrcoef,
    "log_loss": sk.log_loss,
}


def two_models(name, n=N):
    """Integer labels, 30% of them positive, and two models' predictions of the kind that the metric takes."""
    rng = np.random.default_rng(0)
    y = (rng.random(n) < 0.3).astype(np.int64)
    a, b = (expit(rng.normal(shift * (y - 0.5))) for shift in (1.1, 1.0))
    if METRICS[name].takes == "labels":
        return y, (a > 0.5).astype(np.int64), (b > 0.5).astype(np.int64)
    return rng.normal(y) if METRICS[name].takes == "values" else y, a, b


def paired_gap(name, resamples):
    y, a, b = two_models(name)
    rng = np.random.default_rng(1)

    def one_turn_of_the_loop():
        rows = rng.integers(N, size=N)
        truth = y[rows]
        return SKLEARN[name](truth, a[rows]) - SKLEARN[name](truth, b[rows])

    return {
        "statkern": lambda: stk.bootstrap_metric(y, a, b, metric=name, n_resamples=resamples, rng=0),
        "scikit-learn loop": Scaled(one_turn_of_the_loop, resamples),
    }


@race("Paired gap in roc_auc, 10⁶ rows, 2,000 resamples", {"scikit-learn loop": 200}, quick=True)
def test_auc_gap():
    return paired_gap("roc_auc", 2000)


@race("Paired gap in average_precision, 10⁶ rows, 2,000 resamples", {"scikit-learn loop": 200})
def test_average_precision_gap():
    return paired_gap("average_precision", 2000)


@race("Interval of one {name}, 10⁶ rows, 2,000 resamples", {"rapidstats": 50}, name=["roc_auc", "average_precision"])
def test_one_area(name):
    y, a, _ = two_models(name)
    peer_call = PYTHON_314.bind_call("rapidstats", build_rapidstats_metric_interval, name, y == 1, a, 2)
    return {
        "statkern": lambda: stk.bootstrap_metric(y, a, metric=name, n_resamples=2000, rng=0),
        # Its setup, the metric of the sample itself, is counted as a further resample.
        "rapidstats": Scaled(peer_call, 2000 / 3),
    }


@race(
    "Paired gap in {name}, 10⁶ rows, 10,000 resamples",
    {"scikit-learn loop": 25_000},
    name=["accuracy", "precision", "recall", "f1", "mcc"],
)
def test_label_gap(name):
    return paired_gap(name, 10_000)


@race(
    "Paired gap in {name}, 10⁶ rows, 10,000 resamples",
    {"statkern's mean": round(1 / 1.3, 2)},
    name=["log_loss", "brier", "mse", "mae"],
)
def test_loss_gap(name):
    y, a, b = two_models(name)
    return {
        "statkern": lambda: stk.bootstrap_metric(y, a, b, metric=name, rng=0),
        # A quarter of the resamples. The factor is under 4 because the setup, about 5% of the full call, is paid once.
        "statkern's mean": Scaled(lambda: stk.bootstrap(a, n_resamples=2500, rng=0), 3.5),
    }


def one_value(name):
    y, a, _ = two_models(name)
    return {"statkern": partial(METRICS[name].function, y, a), "scikit-learn": partial(SKLEARN[name], y, a)}


@race("One roc_auc, 10⁶ rows", {"scikit-learn": 5, "rapidstats": 2}, quick=True)
def test_one_auc():
    y, a, _ = two_models("roc_auc")
    peer_call = PYTHON_314.bind_call("rapidstats", build_rapidstats_roc_auc, y == 1, a)
    return one_value("roc_auc") | {"rapidstats": peer_call}


@race("One {name}, 10⁶ rows", {"scikit-learn": 5}, name=["average_precision", "f1", "log_loss"])
def test_one_value(name):
    return one_value(name)


@footprint("Paired gap in roc_auc on 2 threads, {n:,} rows", n=[10**6, 4 * 10**6])
def test_memory(n):
    y, a, b = two_models("roc_auc", n)
    return lambda: stk.bootstrap_metric(y, a, b, metric="roc_auc", n_resamples=128, rng=0, workers=2), 200 * n

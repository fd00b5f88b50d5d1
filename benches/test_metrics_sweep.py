"""Metrics and calibration on inputs of other sizes, types and layouts."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from harness import Scaled, race
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_softmax, softmax
from scipy.stats import rankdata
from sklearn import calibration as sk_calibration
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

import statkern as stk
from statkern import calibration, metrics

N = 200_003
PEER = {"scikit-learn": 1}


def binary(n=N):
    rng = np.random.default_rng(0)
    y = (rng.random(n) < 0.2).astype(np.int64)
    return y, expit(rng.normal(y - 1.0))


def several(classes, n):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=n)
    return y, softmax(rng.normal(3.0 * (y[:, None] == np.arange(classes))), axis=1)


def both(ours, theirs, *arguments, **options):
    return {"statkern": partial(ours, *arguments, **options), "scikit-learn": partial(theirs, *arguments, **options)}


SCORES = {
    "101 rows": lambda y, p: (y[:101], p[:101]),
    "heavy ties": lambda y, p: (y, p.round(2)),
    "sorted": lambda y, p: (y[np.argsort(p)], np.sort(p)),
    "saturated": lambda y, p: (y, 1 - p * 1e-11),
    "strided float32": lambda y, p: (y[::2], np.float32(p)[::2]),
    "large integers": lambda y, p: (y, np.int64(p * 2**60)),
    "pandas": lambda y, p: (pd.Series(y), pd.Series(p)),
    "lists": lambda y, p: (y.tolist(), p.tolist()),
}


@race("roc_auc, {kind}", PEER, kind=list(SCORES))
def test_auc(kind):
    return both(metrics.roc_auc, sk.roc_auc_score, *SCORES[kind](*binary()))


@race("{name}, weighted", PEER, name=["roc_auc", "roc_curve", "precision_recall_curve", "brier", "mse", "mae", "r2"])
def test_weighted(name):
    theirs = {
        "roc_auc": "roc_auc_score",
        "brier": "brier_score_loss",
        "mse": "mean_squared_error",
        "mae": "mean_absolute_error",
        "r2": "r2_score",
    }
    y, p = binary()
    return both(getattr(metrics, name), getattr(sk, theirs.get(name, name)), y, p, sample_weight=p[::-1].copy())


@race("{name}, 100 classes", PEER, name=["roc_auc", "log_loss", "brier"])
def test_columns(name):
    theirs = {"roc_auc": partial(sk.roc_auc_score, multi_class="ovr"), "brier": sk.brier_score_loss}
    return both(getattr(metrics, name), theirs.get(name, sk.log_loss), *several(100, 5003))


LABELS = {
    "1,000 classes": lambda codes: codes,
    "101 rows": lambda codes: codes[:101] % 3,
    "floats": lambda codes: codes % 10 * 1.0,
    "NumPy text": lambda codes: (codes % 10).astype(str),
    "Polars text": lambda codes: pl.Series((codes % 10).astype(str)),
    "pandas categories": lambda codes: pd.Series((codes % 10).astype(str), dtype="category"),
}


@race("{name}, {kind}", PEER, name=["accuracy", "macro f1"], kind=list(LABELS))
def test_labels(name, kind):
    columns = map(LABELS[kind], np.random.default_rng(0).integers(1000, size=(2, 50_003)))
    if name == "accuracy":
        return both(metrics.accuracy, sk.accuracy_score, *columns)
    return both(metrics.f1, sk.f1_score, *columns, average="macro")


@race("reliability, {strategy} bins, {n:,} rows", PEER, strategy=["uniform", "quantile"], n=[101, N])
def test_reliability(strategy, n):
    return both(calibration.reliability, sk_calibration.calibration_curve, *binary(n), n_bins=15, strategy=strategy)


@race("{fit}, {n:,} rows", PEER, fit=["fit_isotonic", "fit_platt"], n=[101, N])
def test_fits(fit, n):
    y, p = binary(n)
    model = IsotonicRegression() if fit == "fit_isotonic" else LogisticRegression(C=1e9, tol=1e-8)
    return {"statkern": partial(getattr(calibration, fit), y, p), "scikit-learn": partial(model.fit, p[:, None], y)}


@race(
    "Paired gap in {case}, 2,000 resamples",
    {"scikit-learn loop": 1},
    case=["roc_auc, 101 rows", "roc_auc, clusters", "f1, strata", "macro f1, 10 classes", "macro f1, 1,000 classes"],
)
def test_bootstrap(case):
    rng = np.random.default_rng(1)
    y, a = binary(101 if "101" in case else N)
    b, options, design = a + rng.normal(0, 0.1, len(a)), {}, {}
    if "macro" in case:
        y, *guesses = rng.integers(1000 if "1,000" in case else 10, size=(3, 50_003))
        (a, b), options = np.where(rng.random((2, len(y))) < 0.7, y, guesses), {"average": "macro"}
    elif "strata" in case:
        a, b, design = a > 0.4, b > 0.4, {"strata": y}
    elif "clusters" in case:
        design = {"cluster": rng.integers(N // 5, size=N)}
    name, theirs = ("f1", sk.f1_score) if "f1" in case else ("roc_auc", sk.roc_auc_score)

    def one_turn_of_the_loop():
        rows = rng.integers(len(y), size=len(y))
        return theirs(y[rows], a[rows], **options) - theirs(y[rows], b[rows], **options)

    return {
        "statkern": partial(stk.bootstrap_metric, y, a, b, metric=name, n_resamples=2000, rng=0, **options, **design),
        "scikit-learn loop": Scaled(one_turn_of_the_loop, 2000),
    }


SIZES = [101, N]
OTHERS = {
    "confusion_matrix": sk.confusion_matrix,
    "rmse": sk.root_mean_squared_error,
    "rmsle": sk.root_mean_squared_log_error,
}


@race("{name}, {n:,} rows", PEER, name=list(OTHERS), n=SIZES)
def test_others(name, n):
    y, p = binary(n)
    return both(getattr(metrics, name), OTHERS[name], y, p > 0.5 if name == "confusion_matrix" else p)


@race("delong, two models, {n:,} rows", {"SciPy's ranks": 1}, n=SIZES)
def test_delong(n):
    y, a = binary(n)
    scores, positive = np.array([a, a + np.random.default_rng(1).normal(0, 0.1, n)]), y == 1

    def peer():
        ranks, variance = rankdata(scores, axis=1), 0
        for rows in positive, ~positive:
            first, second = (ranks[:, rows] - rankdata(scores[:, rows], axis=1)) / np.count_nonzero(~rows)
            variance += np.var(first - second, ddof=1) / np.count_nonzero(rows)
        return variance

    return {"statkern": lambda: metrics.delong(y, *scores), "SciPy's ranks": peer}


@race("ece, {n:,} rows", {"NumPy": None}, n=SIZES)
def test_ece(n):
    y, p = binary(n)
    return {
        "statkern": lambda: calibration.ece(y, p, n_bins=15),
        "NumPy": lambda: np.abs(np.bincount(np.minimum((15 * p).astype(int), 14), y - p)).sum() / n,
    }


@race("fit_temperature, {n:,} rows of 10 classes", {"SciPy": 1}, n=[101, 50_003])
def test_temperature(n):
    rng = np.random.default_rng(0)
    y = rng.integers(10, size=n)
    logits = 3 * rng.normal(np.eye(10)[y])

    def loss(log_temperature):
        return -log_softmax(logits / np.exp(log_temperature), axis=1)[np.arange(n), y].mean()

    return {
        "statkern": lambda: calibration.fit_temperature(y, logits),
        "SciPy": lambda: minimize_scalar(loss, bounds=(-5, 5), method="bounded"),
    }


@race("applying {fit}, {n:,} rows", PEER, fit=["fit_isotonic", "fit_platt"], n=SIZES)
def test_calibrators(fit, n):
    y, p = binary()
    model = (IsotonicRegression(out_of_bounds="clip") if fit == "fit_isotonic" else LogisticRegression()).fit(
        p[:, None], y
    )
    apply = model.predict if fit == "fit_isotonic" else model.predict_proba
    return {"statkern": partial(getattr(calibration, fit)(y, p), p[:n]), "scikit-learn": partial(apply, p[:n, None])}

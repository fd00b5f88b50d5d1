"""The comparison functions on inputs that they were not tuned to."""

import numpy as np
import polars as pl
import pyarrow as pa
from harness import Scaled, race
from scipy import stats
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from test_comparison import COLUMNS, long_table, pivot, scipy_pair

import statkern as stk


@race("compare, two lists of {n:,}", {"SciPy": None}, n=[13, 301])
def test_small(n):
    a, b = np.random.default_rng(0).random((2, n))
    lists = {"a": a.tolist(), "b": b.tolist()}
    peer = (lambda: stats.ttest_rel(a, b).confidence_interval()) if n < 30 else (lambda: scipy_pair(a, b))
    return {"statkern": lambda: stk.compare(lists), "SciPy": peer}


FORMS = {
    "shuffled, with gaps": lambda table: table.sample(frac=0.9, random_state=0),
    "object ids": lambda table: table.astype({"user": object, "model": object}),
    "integer ids": lambda table: table.assign(user=table["user"].str[5:].astype(int) * 7919),
    "categories": lambda table: table.astype({"user": "category", "model": "category"}),
    "Polars": pl.from_pandas,
    "Arrow": pa.table,
}


@race("compare without resampling, 200,003 users × 4 models, {form}", {"pivot alone": None}, form=list(FORMS))
def test_tables(form):
    plain = long_table(200_003)
    table = FORMS[form](plain)
    peers = {
        "Polars": lambda: table.pivot("model", index="user", values="ndcg"),
        "Arrow": lambda: pivot(table.to_pandas()),
    }
    return {
        "statkern": lambda: stk.compare(table, test="paired_t", nan_policy="omit", **COLUMNS),
        "pivot alone": peers.get(form, lambda: pivot(table)),
    }


@race("compare, 3 seeds × 50,001 users × 4 models", {"pandas pivot_table alone": None})
def test_seeds():
    table = long_table(50_001, 12)
    run = np.repeat(np.arange(12), 50_001)
    table = table.assign(model=run // 3, seed=run % 3)
    return {
        "statkern": lambda: stk.compare(table, repeat="seed", **COLUMNS),
        "pandas pivot_table alone": lambda: table.pivot_table("ndcg", "user", "model"),
    }


@race("compare, 100,001 0/1 items in 20,000 clusters", {"NumPy + SciPy on cluster means": None})
def test_clusters():
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 100_001)) < 0.7
    cluster = rng.integers(20_000, size=len(a)) * 7919

    def peer():
        _, codes, sizes = np.unique(cluster, return_inverse=True, return_counts=True)
        return stats.ttest_rel(np.bincount(codes, a) / sizes, np.bincount(codes, b) / sizes)

    return {"statkern": lambda: stk.compare({"a": a, "b": b}, cluster=cluster), "NumPy + SciPy on cluster means": peer}


@race("compare_predictions, 20,001 rows, accuracy, AUC and Brier", {"scikit-learn loop": None})
def test_predictions():
    rng = np.random.default_rng(0)
    y = rng.random(20_001) < 0.3
    models = {name: stk.sigmoid(rng.normal(y - 0.5)) for name in "ab"}

    def one_resample():
        rows = rng.integers(len(y), size=len(y))
        for p in (models["a"][rows], models["b"][rows]):
            metrics.accuracy_score(y[rows], p > 0.5)
            metrics.roc_auc_score(y[rows], p)
            metrics.brier_score_loss(y[rows], p)

    return {"statkern": lambda: stk.compare_predictions(y, models), "scikit-learn loop": Scaled(one_resample, 10_000)}


@race("compare, 1,000 like-named models × 20 users, with gaps", {"pivot + SciPy loop": None})
def test_many_models():
    names = ["model-" + "".join(chr(ord("a") + int(digit)) for digit in f"{at:03}") for at in range(1000)]
    table = long_table(20, 1000).assign(model=np.repeat(names, 20)).sample(frac=0.9, random_state=0)

    def peer():
        wide = pivot(table)
        for name in names[1:]:
            stats.ttest_rel(wide[name], wide[names[0]], nan_policy="omit").confidence_interval()

    return {"statkern": lambda: stk.compare(table, nan_policy="omit", **COLUMNS), "pivot + SciPy loop": peer}


@race("compare_estimators, 3 models × 25 folds of 2,001 rows", {"cross_val_score": None})
def test_estimators():
    x, y = make_classification(2_001, random_state=0)
    models = {"ridge": RidgeClassifier(), "bayes": GaussianNB(), "tree": DecisionTreeClassifier(max_depth=3)}
    cv = RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0)
    return {
        "statkern": lambda: stk.compare_estimators(models, x, y, cv=cv),
        "cross_val_score": lambda: [cross_val_score(model, x, y, cv=cv) for model in models.values()],
    }

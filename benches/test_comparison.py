"""`compare` and `rank_models` beside the pandas and SciPy code that they replace."""

from itertools import combinations

import numpy as np
import pandas as pd
from harness import Scaled, race
from scipy import stats

import statkern as stk

COLUMNS = {"score": "ndcg", "model": "model", "unit": "user"}


def long_table(users, models=4):
    rng = np.random.default_rng(0)
    ids = np.array([f"user-{number:07d}" for number in rng.permutation(users)], object)
    names = np.array([f"model {at}" for at in range(models)], object)
    return pd.DataFrame(
        {"user": np.tile(ids, models), "model": np.repeat(names, users), "ndcg": rng.random(users * models)}
    )


def pivot(table):
    return table.pivot(index="user", columns="model", values="ndcg")


def scipy_pair(a, b, n_resamples=10_000, **options):
    return stats.ttest_rel(a, b), stats.bootstrap((a - b,), np.mean, n_resamples=n_resamples, rng=0, **options)


@race("compare, 10⁶ users × 4 models, text ids", {"pandas + SciPy": 80})
def test_a_million_users():
    table = long_table(10**6)
    wide = pivot(table).to_numpy().T

    def resample_one_pair():  # the pivot and the t-tests are left out, in the peer's favour
        stats.bootstrap((wide[1] - wide[0],), np.mean, n_resamples=200, batch=4, method="percentile", rng=0)

    return {"statkern": lambda: stk.compare(table, **COLUMNS), "pandas + SciPy": Scaled(resample_one_pair, 3 * 50)}


@race("compare without resampling, 10⁶ users × 4 models, text ids", {"pandas pivot alone": 1}, quick=True)
def test_all_but_resampling():
    table = long_table(10**6)
    # The default call with two resamples does all of its other work, the bootstrap's own passes included.
    return {
        "statkern": lambda: stk.compare(table, n_resamples=2, **COLUMNS),
        "pandas pivot alone": lambda: pivot(table),
    }


def topics():
    rng = np.random.default_rng(0)
    return (rng.beta(2, 5, 50) * rng.beta(5, 2, (129, 50))).round(4)


@race("compare, all pairs of 129 models × 50 topics", {"SciPy": 10})
def test_all_pairs():
    scores = topics()
    pairs = list(combinations(scores, 2))
    return {
        "statkern": lambda: stk.compare(dict(enumerate(scores)), pairs="all"),
        "SciPy": Scaled(lambda: [scipy_pair(a, b) for a, b in pairs[::129]], 129),
    }


@race("rank_models, 129 models × 50 topics", {"SciPy": None}, quick=True)
def test_ranking():
    scores = topics()
    pairs = list(combinations(scores, 2))
    return {
        "statkern": lambda: stk.rank_models(dict(enumerate(scores))),
        "SciPy": Scaled(lambda: [stats.wilcoxon(a, b) for a, b in pairs[::43]], 43),
    }

"""The bootstrap on inputs that it was not tuned to, beside SciPy's percentile interval."""

import numpy as np
import pandas as pd
import polars as pl
from harness import race
from scipy import stats
from test_resampling import scaled, scipy_bootstrap

import statkern as stk

INPUTS = {
    "7 values": lambda rng: rng.normal(size=7),
    "63 values in a list": lambda rng: rng.normal(size=63).tolist(),
    "12,345 sorted": lambda rng: np.sort(rng.lognormal(size=12_345)),
    "70,001 strided float32": lambda rng: rng.random(140_002, np.float32)[::2],
    "300,007 booleans": lambda rng: rng.random(300_007) < 0.03,
    "300,007 integers in pandas": lambda rng: pd.Series(rng.poisson(900, 300_007)),
    "300,007 to three decimals in Polars": lambda rng: pl.Series(rng.random(300_007).round(3)),
}
TWINS = {"mean": np.mean, "median": np.median, "std": lambda x, axis: np.std(x, axis=axis, ddof=1)}


@race("bootstrap {statistic}, {data}", {"SciPy": 1}, statistic=list(TWINS), data=list(INPUTS))
def test_inputs(statistic, data):
    x = INPUTS[data](np.random.default_rng(5))
    return {
        "statkern": lambda: stk.bootstrap(x, statistic=statistic),
        "SciPy": scipy_bootstrap(np.asarray(x, float), TWINS[statistic], draws=4e6),
    }


@race("bootstrap {statistic}, 300 columns of 41 rows", {"SciPy": 1}, statistic=list(TWINS))
def test_many_columns(statistic):
    x = np.random.default_rng(5).normal(size=(41, 300))

    def peer(resamples):
        return stats.bootstrap((x,), TWINS[statistic], n_resamples=resamples, method="percentile", batch=8)

    return {"statkern": lambda: stk.bootstrap(x, statistic=statistic), "SciPy": scaled(peer, x.size, 4e6)}


@race(
    "bootstrap mean, 200,003 rows in 40,000 {design} with text ids",
    {"pandas and NumPy": 1},
    design=["cluster", "strata"],
)
def test_many_small_groups(design):
    rng = np.random.default_rng(5)
    x, ids = rng.normal(size=200_003), pd.Series(rng.integers(40_000, size=200_003)).map("user-{}".format)
    codes = pd.factorize(ids)[0]
    totals, sizes, ordered = np.bincount(codes, x), np.bincount(codes), x[np.argsort(codes)]
    first, pool = np.repeat(np.cumsum(sizes) - sizes, sizes), np.repeat(sizes, sizes)

    def cluster():
        drawn = rng.integers(len(sizes), size=len(sizes))
        return totals[drawn].sum() / sizes[drawn].sum()

    one = {"cluster": cluster, "strata": lambda: ordered[first + rng.integers(pool)].mean()}[design]
    return {
        "statkern": lambda: stk.bootstrap(x, **{design: ids}),
        "pandas and NumPy": scaled(lambda resamples: [one() for _ in range(resamples)], len(x), 4e6),
    }

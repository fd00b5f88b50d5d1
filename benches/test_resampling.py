"""The bootstrap beside SciPy, rapidstats, a tuned Numba loop and plain NumPy.

Ours is always the default call with 10,000 resamples. The peers run fewer, and their times are scaled.
"""

import math

import numpy as np
from harness import Scaled, footprint, race
from peer_process import NUMBA, PYTHON_314
from reference import resampling as reference
from scipy import stats
from subprocess_peers import build_numba_mean_interval, build_rapidstats_mean_interval

import statkern as stk

RESAMPLES = 10_000
MILLION = 10**6


def scores(n, seed=0):
    return np.random.default_rng(seed).beta(2, 5, n)


def count_resamples(n, draws):
    """The number of resamples of `n` values that makes about `draws` draws."""
    return int(np.clip(draws // n, 4, RESAMPLES))


def scaled(run, n, draws):
    """`run(resamples)` on as many resamples as make about this many draws."""
    resamples = count_resamples(n, draws)
    return Scaled(lambda: run(resamples), RESAMPLES / resamples)


def scipy_bootstrap(x, statistic=np.mean, draws=2e7, **options):
    """The percentile interval, in batches of about 2¹⁶ values, which is within 5% of SciPy's fastest setting."""
    data = x if isinstance(x, tuple) else (x,)
    n = len(data[0])
    options = {"method": "percentile", "batch": max(1, 2**16 // n), "rng": 0, **options}
    return scaled(lambda resamples: stats.bootstrap(data, statistic, n_resamples=resamples, **options), n, draws)


def mean_contenders(x):
    def bind_peer(environment, distribution, build_call, draws):
        resample_count = count_resamples(len(x), draws)
        return Scaled(environment.bind_call(distribution, build_call, x, resample_count), RESAMPLES / resample_count)

    return {
        "statkern": lambda: stk.bootstrap(x),
        "SciPy": scipy_bootstrap(x),
        "NumPy": scaled(lambda resamples: reference.percentile_interval(x, resamples), len(x), 2e7),
        # At most 1,000 resamples: version 0.4.2 crashes on 10,000.
        "rapidstats": bind_peer(PYTHON_314, "rapidstats", build_rapidstats_mean_interval, min(2e8, 1000 * len(x))),
        "Numba": bind_peer(NUMBA, "numba", build_numba_mean_interval, 2e8),
    }


@race(
    "bootstrap mean, 10³ distinct scores", {"SciPy": 12, "NumPy": None, "rapidstats": None, "Numba": None}, quick=True
)
def test_mean_of_a_thousand():
    return mean_contenders(scores(1000))


@race("bootstrap mean, 10⁶ distinct scores", {"SciPy": 80, "NumPy": None, "rapidstats": None, "Numba": 4}, quick=True)
def test_mean_of_a_million():
    return mean_contenders(scores(MILLION))


@race("bootstrap mean, 10⁷ distinct scores", {"SciPy": 150, "NumPy": None, "rapidstats": None, "Numba": None})
def test_mean_of_ten_million():
    return mean_contenders(scores(10 * MILLION))


@race("bootstrap gap, 10⁶ pairs of NDCG with 11 values", {"SciPy": 1500, "SciPy, given both columns": None}, quick=True)
def test_gap_in_ndcg():
    rng = np.random.default_rng(0)
    ranks = rng.geometric(0.06, (2, MILLION))
    a, b = np.where(ranks <= 10, 1 / np.log2(ranks + 1), 0)
    return {
        "statkern": lambda: stk.bootstrap(a, b),
        "SciPy": scipy_bootstrap(a - b),
        "SciPy, given both columns": scipy_bootstrap((a, b), lambda a, b, axis: np.mean(a - b, axis), paired=True),
    }


@race("bootstrap gap, 10⁶ pairs, nine in ten equal", {"SciPy": 500})
def test_gap_mostly_zero():
    a = scores(MILLION)
    b = np.where(np.random.default_rng(1).random(MILLION) < 0.9, a, scores(MILLION, 2))
    return {"statkern": lambda: stk.bootstrap(a, b), "SciPy": scipy_bootstrap(a - b)}


@race("bootstrap mean, 10⁶ scores, two threads", {"one thread": 1.8})
def test_threads():
    x = scores(MILLION)
    return {"statkern": lambda: stk.bootstrap(x, workers=2), "one thread": lambda: stk.bootstrap(x, workers=1)}


@race("bootstrap {q} quantile, 10⁶ scores", {"SciPy": 5000}, q=[0.5, 0.99], quick=True)
def test_quantile(q):
    x = scores(MILLION)
    peer = np.median if q == 0.5 else lambda x, axis: np.quantile(x, q, axis=axis)
    return {"statkern": lambda: stk.bootstrap(x, statistic=stk.Quantile(q)), "SciPy": scipy_bootstrap(x, peer)}


@race("bootstrap gap of medians, 10⁶ pairs", {"SciPy": 50})
def test_gap_of_medians():
    a, b = scores(MILLION), scores(MILLION, 1)

    def gap(a, b, axis):
        return np.median(a, axis=axis) - np.median(b, axis=axis)

    return {
        "statkern": lambda: stk.bootstrap(a, b, statistic="median"),
        "SciPy": scipy_bootstrap((a, b), gap, paired=True),
    }


@race("bootstrap trimmed mean, 10⁶ scores", {"SciPy": 50})
def test_trimmed_mean():
    x = scores(MILLION)
    return {
        "statkern": lambda: stk.bootstrap(x, statistic=stk.TrimmedMean(0.1)),
        "SciPy": scipy_bootstrap(x, lambda x, axis: stats.trim_mean(x, 0.1, axis=axis)),
    }


@race("bootstrap {job}, 10⁶ rows", {"our mean": 1 / 2}, job=["variance", "ratio of sums", "four columns"])
def test_beside_the_mean(job):
    x, views, table = scores(MILLION), scores(MILLION, 1), scores((MILLION, 4))
    jobs = {
        "variance": lambda: stk.bootstrap(x, statistic="var"),
        "ratio of sums": lambda: stk.bootstrap(x, denominator=views),
        "four columns": lambda: stk.bootstrap(table),
    }
    return {"statkern": jobs[job], "our mean": lambda: stk.bootstrap(x)}


@race("bootstrap mean, 10⁷ rows in 10⁶ clusters", {"our mean of 10⁶": 1 / 3})
def test_clusters():
    x, users = scores(10 * MILLION), np.random.default_rng(1).permutation(10 * MILLION) % MILLION
    return {"statkern": lambda: stk.bootstrap(x, cluster=users), "our mean of 10⁶": lambda: stk.bootstrap(x[:MILLION])}


@race("bootstrap with numpy.mean as a callable, 10⁶ scores", {"SciPy": 2})
def test_callable():
    x = scores(MILLION)
    return {"statkern": lambda: stk.bootstrap(x, statistic=np.mean), "SciPy": scipy_bootstrap(x)}


@race("bootstrap mean, infinitely many resamples, 10⁶ scores", {"SciPy": 2000}, quick=True)
def test_limit():
    x = scores(MILLION)
    return {"statkern": lambda: stk.bootstrap(x, n_resamples=math.inf), "SciPy": scipy_bootstrap(x)}


@footprint("bootstrap gap, {size[0]:,} pairs, {size[1]:,} resamples", size=[(10**7, 1000), (20, 3 * 10**7)])
def test_memory(size):
    n, resamples = size
    a, b = scores(n), scores(n, 1)
    return lambda: stk.bootstrap(a, b, n_resamples=resamples), 2 * 8 * n + 50e6 + 8 * resamples

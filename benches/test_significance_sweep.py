"""The significance tests on inputs that they were not tuned to."""

import itertools
from functools import partial

import numpy as np
import pandas as pd
from harness import race
from reference import significance as reference
from scipy import optimize, stats

import statkern as stk


def pairs(kind):
    rng = np.random.default_rng(1)
    shapes = {"tiny": (7,), "n = 201": (201,), "30 × 3,001": (30, 3001), "20,001 × 17": (20_001, 17)}
    a, b = rng.random((2, *shapes.get(kind.removesuffix(", rounded"), (300_007,))))
    if kind.endswith("rounded"):
        return a.round(1), b.round(1)
    return {
        "strided": lambda: (a[::2], b[::-2]),
        "sorted": lambda: (np.sort(a), np.full(len(b), 0.4999)),
        "float32": lambda: (a.astype(np.float32), b.astype(np.float32)),
        "booleans": lambda: (a < 0.8, b < 0.8),
        "0/1 floats": lambda: (a.round(), b.round()),
        "integers": lambda: ((4 * a).astype(np.int32), (4 * b).astype(np.int32)),
        "mostly zero": lambda: (a, np.where(rng.random(len(a)) < 0.9, a, b)),
        "pandas": lambda: (pd.Series(a), pd.Series(b)),
    }.get(kind, lambda: (a, b))()


def as_scipy_needs(a, b):
    return (a.astype(np.int8), b.astype(np.int8)) if a.dtype == bool else (a, b)


SHAPES = ["tiny", "n = 201", "30 × 3,001", "20,001 × 17", "strided", "float32", "booleans", "0/1 floats", "pandas"]
TIES = ["n = 201, rounded", "30 × 3,001, rounded", "rounded", "sorted", "integers", "mostly zero"]


@race("paired t, {kind}", {"SciPy": None}, kind=SHAPES)
def test_paired_t(kind):
    a, b = pairs(kind)
    x, y = as_scipy_needs(a, b)
    return {"statkern": lambda: stk.paired_t(a, b), "SciPy": lambda: stats.ttest_rel(x, y)}


@race("Welch's t, {kind}", {"SciPy": None}, kind=["tiny", "20,001 × 17", "float32"])
def test_welch_t(kind):
    a, b = pairs(kind)
    return {"statkern": lambda: stk.welch_t(a, b), "SciPy": lambda: stats.ttest_ind(a, b, equal_var=False)}


@race("Wilcoxon, {kind}", {"SciPy": None}, kind=SHAPES + TIES)
def test_wilcoxon(kind):
    a, b = pairs(kind)
    x, y = as_scipy_needs(a, b)
    return {"statkern": lambda: stk.wilcoxon(a, b), "SciPy": lambda: stats.wilcoxon(x, y)}


@race("Wilcoxon with the Hodges-Lehmann estimate, n = {n:,}", {"NumPy": None}, n=[25, 1501])
def test_hodges_lehmann(n):
    d = np.random.default_rng(4).standard_t(3, n)
    return {
        "statkern": lambda: stk.wilcoxon(d).estimate,
        "NumPy": lambda: (reference.wilcoxon_by_normal_curve(d), np.median(reference.walsh_averages(d))),
    }


@race("sign test, {kind}", {"SciPy": None}, kind=["tiny", "booleans", "strided"])
def test_sign_test(kind):
    a, b = pairs(kind)

    def with_scipy():
        stats.binomtest(np.count_nonzero(a > b), np.count_nonzero(a != b)).proportion_ci()
        return None if a.dtype == bool else np.median(a - b)

    return {"statkern": lambda: stk.sign_test(a, b), "SciPy": with_scipy}


@race("sign flips, {kind}", {"SciPy": None}, kind=["tiny", "n = 201", "n = 201, rounded"])
def test_sign_flips(kind):
    a, b = pairs(kind)
    return {
        "statkern": lambda: stk.permutation_test(a, b, rng=0),
        "SciPy": lambda: stats.permutation_test((a - b,), np.mean, permutation_type="samples", rng=0),
    }


@race("Friedman, {shape}", {"SciPy": None}, shape=[(14, 4), (100_001, 3), (301, 200)])
def test_friedman(shape):
    scores = np.random.default_rng(2).random(shape).round(3)
    return {"statkern": lambda: stk.friedman(scores), "SciPy": lambda: stats.friedmanchisquare(*scores.T)}


@race("Benjamini-Hochberg, {n:,} p-values", {"SciPy": None}, n=[5, 300_007])
def test_adjust_pvalues(n):
    p = np.random.default_rng(3).random(n) ** 2
    return {"statkern": lambda: stk.adjust_pvalues(p, "fdr_bh"), "SciPy": lambda: stats.false_discovery_control(p)}


@race(
    "Wilcoxon, n = 1,000, {kind}",
    {"statkern without ties": 1 / 3},
    kind=["geometric", "one magnitude and strays", "two magnitudes and strays", "Pratt, 90% zeros"],
)
def test_wilcoxon_uneven_ties(kind):
    rng = np.random.default_rng(5)
    signs, untied = rng.choice([-1, 1], 1000, p=[0.45, 0.55]), rng.random(1000)
    tied = {
        "geometric": rng.geometric(0.7, 1000),
        "one magnitude and strays": np.r_[np.ones(970), 2 + untied[:30]],
        "two magnitudes and strays": np.r_[rng.integers(1, 3, 900), 3 * untied[:100]],
        "Pratt, 90% zeros": np.r_[np.zeros(900), untied[:100]],
    }[kind]
    x, y = signs * tied, signs * untied
    return {"statkern": lambda: stk.wilcoxon(x, zero_method="pratt"), "statkern without ties": lambda: stk.wilcoxon(y)}


def scipy_power(effect, n):
    critical, shift = stats.t.isf(0.025, n - 1), effect * np.sqrt(n)
    return stats.nct.sf(critical, n - 1, shift) + stats.nct.cdf(-critical, n - 1, shift)


@race("power, {count:,} effects", {"SciPy": None}, count=[1, 10_001])
def test_power(count):
    effects = np.linspace(0.2, 0.7, count).squeeze()[()]
    return {"statkern": lambda: stk.power(effects, 1, 37), "SciPy": lambda: scipy_power(effects, 37)}


@race("{name}", {"SciPy": None}, name=["required_pairs", "detectable_effect"])
def test_planning(name):
    if name == "required_pairs":
        ours, peer = partial(stk.required_pairs, 0.2, 1), (lambda n: scipy_power(0.2, n) - 0.8, 2, 500)
    else:  # a new n each time, so that no cache answers
        sizes = itertools.count(37)
        ours, peer = lambda: stk.detectable_effect(1, next(sizes)), (lambda effect: scipy_power(effect, 37) - 0.8, 0, 1)
    return {"statkern": ours, "SciPy": lambda: optimize.brentq(*peer)}


@race("corrected t, 25 folds", {"SciPy": None})
def test_corrected_t():
    a, b = np.random.default_rng(0).random((2, 25))

    def peer():
        error = np.sqrt((1 / 25 + 1 / 4) * np.var(a - b, ddof=1))
        return 2 * stats.t.sf(abs(np.mean(a - b)) / error, 24)

    return {"statkern": lambda: stk.corrected_t(a, b, folds=5), "SciPy": peer}

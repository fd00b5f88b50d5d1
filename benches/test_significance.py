"""The significance tests beside SciPy and plain NumPy."""

import numpy as np
from harness import Scaled, race
from reference import significance as reference
from scipy import stats

import statkern as stk


def scores(*shape):
    """Two models' scores, with a gap of about two standard errors."""
    rng = np.random.default_rng(0)
    b = rng.normal(size=shape)
    return b + rng.normal(2 / np.sqrt(shape[0]), 1, shape), b


@race("Wilcoxon, exact, n = 1,000", {"SciPy": 30, "NumPy": None}, quick=True)
def test_wilcoxon_exact():
    a, b = scores(1000)
    return {
        "statkern": lambda: stk.wilcoxon(a, b),
        "SciPy": lambda: stats.wilcoxon(a, b, method="exact"),
        "NumPy": lambda: reference.wilcoxon_by_convolution(a - b),
    }


@race("Wilcoxon, exact, n = 1,000, rounded to {step}", {"statkern without ties": 1 / 3}, step=[0.01, 0.1, 0.5, 1, 2])
def test_wilcoxon_with_ties(step):
    a, b = scores(1000)
    tied_a, tied_b = np.round(a / step) * step, np.round(b / step) * step
    return {"statkern": lambda: stk.wilcoxon(tied_a, tied_b), "statkern without ties": lambda: stk.wilcoxon(a, b)}


@race(
    "Wilcoxon, exact, n = 10⁶, {kind}",
    {"SciPy, approximate": 2, "NumPy, approximate": None},
    kind=["distinct", "five magnitudes"],
    quick=True,
)
def test_wilcoxon_large(kind):
    a, b = scores(10**6)
    if kind != "distinct":
        a, b = np.random.default_rng(0).integers(0, 6, (2, 10**6)).astype(float)
    return {
        "statkern": lambda: stk.wilcoxon(a, b),
        "SciPy, approximate": lambda: stats.wilcoxon(a, b, method="asymptotic"),
        "NumPy, approximate": lambda: reference.wilcoxon_by_normal_curve(a - b),
    }


@race("Wilcoxon, n = 20", {"SciPy": 10, "NumPy": None}, quick=True)
def test_wilcoxon_small():
    a, b = scores(20)
    return {
        "statkern": lambda: stk.wilcoxon(a, b),
        "SciPy": lambda: stats.wilcoxon(a, b),
        "NumPy": lambda: reference.wilcoxon_by_convolution(a - b),
    }


@race("paired t, n = 20", {"SciPy": 10, "NumPy": None}, quick=True)
def test_paired_t_small():
    a, b = scores(20)
    return {
        "statkern": lambda: stk.paired_t(a, b),
        "SciPy": lambda: stats.ttest_rel(a, b),
        "NumPy": lambda: reference.paired_t(a, b),
    }


@race("Wilcoxon, 10,000 columns of 30 pairs", {"SciPy": 5, "NumPy": None})
def test_wilcoxon_columns():
    a, b = scores(30, 10_000)
    return {
        "statkern": lambda: stk.wilcoxon(a, b),
        "SciPy": lambda: stats.wilcoxon(a, b, axis=0),
        "NumPy": Scaled(lambda: [reference.wilcoxon_by_convolution(d) for d in (a - b).T[:100]], 100),
    }


@race("sign flips, n = 10⁶, 10,000 resamples", {"NumPy": 50, "SciPy": None}, quick=True)
def test_sign_flips():
    a, b = scores(10**6)
    rng = np.random.default_rng(1)
    return {
        "statkern": lambda: stk.permutation_test(a, b, rng=0),
        "NumPy": Scaled(lambda: reference.sign_flips(a - b, 20, rng, batch=2), 500),
        "SciPy": Scaled(
            lambda: stats.permutation_test((a - b,), np.mean, permutation_type="samples", n_resamples=5, rng=0), 2000
        ),
    }

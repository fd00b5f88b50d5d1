"""Simulate the coverage of the 95% intervals for metrics: ``python benches/coverage_metrics.py [samples a cell]``.

Two models' scores are unit normals with correlation 0.5, shifted for the positives by 1.8 (AUC 0.90) and 1.2 (0.80).
Each predicts positive above the midpoint of its shift, and gives the posterior as its probability. With clusters, each
model's shift varies from cluster to cluster with a standard deviation of 0.5.
"""

import sys
from functools import cache

import numpy as np
from scipy.special import expit, logit

import statkern as stk
from statkern.metrics.catalog import METRICS

SHIFTS = np.array([[1.8], [1.2]])
SETTINGS = {  # rows, base rate, rows in a cluster
    "20 of 40": (40, 0.5, None),
    "150 of 500": (500, 0.3, None),
    "5 of 500": (500, 0.01, None),
    "50 of 5,000": (5000, 0.01, None),
    "200 of 1,000, in 20 clusters": (1000, 0.2, 50),
}
NAMES = ["delong", "roc_auc", "average_precision", "precision", "recall", "f1", "mcc", "brier", "log_loss"]


def draw_sample(rng, n, rate, cluster_rows):
    """The truth, with at least two rows of each class, and two models' predictions of each kind."""
    while not 2 <= (y := rng.random(n) < rate).sum() <= n - 2:
        pass
    shifts = rng.normal(SHIFTS, 0.5, (2, n // cluster_rows)).repeat(cluster_rows, axis=1) if cluster_rows else SHIFTS
    scores = np.sqrt(0.5) * (rng.normal(size=n) + rng.normal(size=(2, n))) + shifts * (y - 0.5)
    return y, {"scores": scores, "labels": scores > 0, "probabilities": expit(SHIFTS * scores + logit(rate))}


@cache
def true_values(metric, rate, cluster_rows):
    """The first model's metric and the gap, from two million rows."""
    y, models = draw_sample(np.random.default_rng(1), 2_000_000, rate, cluster_rows)
    a, b = (metric.function(y, each) for each in models[metric.takes])
    return a, a - b


def coverage(name, setting, samples, method="auto"):
    """The share of intervals that hold the true value, for one model and for the gap."""
    metric = METRICS["roc_auc" if name == "delong" else name]
    n, rate, cluster_rows = SETTINGS[setting]
    rng = np.random.default_rng(0)
    options = {"n_resamples": 992, "cluster": cluster_rows and np.arange(n) // cluster_rows, "rng": rng, "workers": 1}
    held = np.zeros(2)
    for _ in range(samples):
        y, models = draw_sample(rng, n, rate, cluster_rows)
        for paired, truth in enumerate(true_values(metric, rate, cluster_rows)):
            given = models[metric.takes][: 1 + paired]
            if name == "delong":
                result = stk.metrics.delong(y, *given, method=method)
            else:
                result = stk.bootstrap_metric(y, *given, metric=name, method=method, **options)
            held[paired] += result.confidence_interval.low <= truth <= result.confidence_interval.high
    return held / samples


def build_lognormal_case(sigma, error_sigma):
    """Build the case of a log-normal target, and predictions that are the target times log-normal noise."""

    def draw(rng, n):
        y = rng.lognormal(0, sigma, n)
        return y, y * rng.lognormal(0, error_sigma, n)

    return draw, np.exp(2 * sigma**2) * (np.exp(2 * error_sigma**2) - 2 * np.exp(error_sigma**2 / 2) + 1)


REGRESSION_CASES = {  # a function that draws (target, predictions), and the true MSE
    "normal errors": (lambda rng, n: (np.zeros(n), rng.normal(size=n)), 1.0),
    "log-normal target, σ = 1, noise 0.3": build_lognormal_case(1, 0.3),
    "log-normal target, σ = 1, noise 0.5": build_lognormal_case(1, 0.5),
    "log-normal target, σ = 1.5, noise 0.3": build_lognormal_case(1.5, 0.3),
    "log-normal target, σ = 2, noise 0.3": build_lognormal_case(2, 0.3),
}


def simulate_squared_error(name, case, n, samples, method="auto"):
    """Return the coverage and the median width of one model's interval for `name`, "mse" or "rmse"."""
    (draw, mse), rng = REGRESSION_CASES[case], np.random.default_rng(0)
    options = {"metric": name, "method": method, "n_resamples": 992, "rng": 0, "workers": 1}
    low, high = np.transpose(
        [stk.bootstrap_metric(*draw(rng, n), **options).confidence_interval for _ in range(samples)]
    )
    truth = mse if name == "mse" else np.sqrt(mse)
    return np.mean((low <= truth) & (truth <= high)), np.median(high - low)


def print_squared_error_table(samples):
    print(
        "| Data | `rmse`, n = 100 | `rmse`, n = 1,000 | `mse`, n = 1,000 | `rmse`, BCa, n = 1,000 | Width over BCa's |"
    )
    print("|---" + "|--:" * 5 + "|")
    columns = [("rmse", 100, "auto"), ("rmse", 1000, "auto"), ("mse", 1000, "auto"), ("rmse", 1000, "bca")]
    for case in REGRESSION_CASES:
        results = [simulate_squared_error(name, case, n, samples, method) for name, n, method in columns]
        cells = [*(coverage for coverage, _ in results), results[1][1] / results[3][1]]
        print(f"| {case} |", " | ".join(f"{cell:.2f}" for cell in cells), "|", flush=True)


def main(samples=500):
    print("| Metric | `method` |", " | ".join(SETTINGS), "|")
    print("|---" * (2 + len(SETTINGS)) + "|")
    textbook = [("delong", "asymptotic"), ("roc_auc", "percentile"), ("f1", "percentile")]
    for name, method in [(name, "auto") for name in NAMES] + textbook:
        cells = ["{:.2f}, {:.2f}".format(*coverage(name, setting, samples, method)) for setting in SETTINGS]
        print(f"| `{name}` | {method} |", " | ".join(cells), "|", flush=True)
    print()
    print_squared_error_table(4 * samples)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

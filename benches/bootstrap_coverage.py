"""How often 95% intervals hold the true value. Prints the tables in docs/bootstrap.md.

python benches/bootstrap_coverage.py
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

import statkern as stk

SAMPLES = 10_000
RESAMPLES = 2000
BATCH = 1000  # samples that are the columns of one call


class Case(NamedTuple):
    draw: Callable  # (rng, shape) -> a, or (a, b)
    truth: float
    options: Callable = lambda n: {}


def paired_hits(p):
    """b is right with chance p and a with chance p + 0.03; half the items decide for both at once."""

    def draw(rng, shape):
        u, other, apart = rng.random((3, *shape))
        return u < p + 0.03, np.where(apart < 0.5, u, other) < p

    return Case(draw, 0.03)


def clustered(sizes, score=lambda x: x, truth=0.0, **options):
    """Half the variance is shared within a cluster."""

    def draw(rng, shape):
        ids = sizes(shape[0])
        return score((rng.normal(size=(ids.max() + 1, shape[1]))[ids] + rng.normal(size=shape)) / 2**0.5)

    return Case(draw, truth, lambda n: {"cluster": sizes(n), **options})


def one_of_twenty_holds_half(n):
    return np.where(np.arange(n) < n // 2, 19, np.arange(n) % 19)


def two(draw):
    return lambda rng, shape: (draw(rng, shape), draw(rng, shape))


def normal(rng, shape):
    return rng.normal(size=shape)


def lognormal(rng, shape):
    return rng.lognormal(size=shape)


def ratings(*chances):
    return lambda rng, shape: rng.choice(np.arange(1, 6), shape, p=chances)


def of(statistic):
    return lambda n: {"statistic": statistic}


def unpaired(n):
    return {"paired": False}


def get_lift_options(n):
    return {"paired": False, "relative": True}


def scale_arms(a, b):
    """Build the case of two log-normal arms that are multiplied by `a` and `b`."""
    return Case(
        lambda rng, shape: (a * lognormal(rng, shape), b * lognormal(rng, shape)), (a - b) / abs(b), get_lift_options
    )


RATINGS, HIGHER_RATINGS = ratings(0.1, 0.15, 0.3, 0.3, 0.15), ratings(0.05, 0.15, 0.25, 0.35, 0.2)
CASES = {
    "mean, normal": (Case(normal, 0), [5, 10, 30, 100]),
    "mean, log-normal": (Case(lognormal, np.exp(0.5)), [10, 30, 100]),
    "mean, 85% zeros and ±1": (
        Case(lambda rng, shape: rng.choice([0, 1, -1], shape, p=[0.85, 0.1, 0.05]), 0.05),
        [30, 100],
    ),
    "mean, 90% zeros and exponential": (
        Case(lambda rng, shape: rng.exponential(size=shape) * (rng.random(shape) < 0.1), 0.1),
        [100],
    ),
    "mean, 0/1, p = 0.5": (Case(lambda rng, shape: rng.random(shape) < 0.5, 0.5), [20, 100]),
    "mean, 0/1, p = 0.95": (Case(lambda rng, shape: rng.random(shape) < 0.95, 0.95), [20, 100]),
    "paired gap, 0/1, p = 0.5": (paired_hits(0.5), [20, 100]),
    "paired gap, 0/1, p = 0.95": (paired_hits(0.95), [20, 100]),
    "two arms, 0/1, p = 0.95": (
        paired_hits(0.95)._replace(
            draw=lambda rng, shape: (rng.random(shape) < 0.98, rng.random(shape) < 0.95), options=unpaired
        ),
        [20],
    ),
    "lift, two log-normal arms": (Case(two(lognormal), 0, get_lift_options), [30]),
    "lift of 50%, two log-normal arms": (scale_arms(1.5, 1), [30]),
    "lift of 50%, negative baseline": (scale_arms(-0.5, -1), [30]),
    "lift of 50%, two arms, 0/1, p = 0.2": (
        Case(lambda rng, shape: (rng.random(shape) < 0.3, rng.random(shape) < 0.2), 0.5, get_lift_options),
        [100],
    ),
    "mean, 5 clusters": (clustered(lambda n: np.arange(n) % 5), [100]),
    "mean, one of 20 clusters holds half": (clustered(one_of_twenty_holds_half), [190]),
    "mean, 0/1, p = 0.95, 10 clusters": (
        clustered(lambda n: np.arange(n) % 10, lambda x: x < stats.norm.ppf(0.95), 0.95),
        [100],
    ),
    "median, log-normal": (Case(lognormal, 1, of("median")), [5, 30]),
    "median, ratings 1 to 5": (Case(RATINGS, 3, of("median")), [5, 30, 300]),
    "median, 10 clusters": (clustered(lambda n: np.arange(n) % 10, statistic="median"), [100]),
    "gap of medians, log-normal": (Case(two(lognormal), 0, of("median")), [10, 30]),
    "gap of medians, ratings": (
        Case(lambda rng, shape: (HIGHER_RATINGS(rng, shape), RATINGS(rng, shape)), 1, of("median")),
        [30, 300],
    ),
    "0.9 quantile, log-normal": (Case(lognormal, np.exp(stats.norm.ppf(0.9)), of(stk.Quantile(0.9))), [50]),
    "gap of 0.9 quantiles, log-normal": (Case(two(lognormal), 0, of(stk.Quantile(0.9))), [50]),
    "20% trimmed mean, normal": (Case(normal, 0, of(stk.TrimmedMean(0.2))), [10, 30]),
    "variance, normal": (Case(normal, 1, of("var")), [10, 100]),
}


def simulate(name, n, methods, samples=SAMPLES, resamples=RESAMPLES):
    """Each method's (coverage, mean width). "t" is Student's interval, which ignores any design."""
    case, rng = CASES[name][0], np.random.default_rng([n, *name.encode()])
    ends = {method: [] for method in methods}
    for _ in range(samples // BATCH):
        data = case.draw(rng, (n, BATCH))
        data = data if isinstance(data, tuple) else (data,)
        for method in methods:
            if method == "t":
                result = stk.paired_t(*data)
            else:
                result = stk.bootstrap(*data, method=method, n_resamples=resamples, rng=rng, **case.options(n))
            ends[method].append(result.confidence_interval)
    joined = {method: np.concatenate(parts, axis=1) for method, parts in ends.items()}
    return {
        m: (np.mean((low <= case.truth) & (case.truth <= high)), np.mean(high - low))
        for m, (low, high) in joined.items()
    }


NULL_DISTRIBUTIONS = {  # each has mean zero
    "normal": normal,
    "exponential": lambda rng, shape: rng.exponential(size=shape) - 1,
    "log-normal": lambda rng, shape: lognormal(rng, shape) - np.exp(0.5),
    "log-normal, σ = 1.5": lambda rng, shape: rng.lognormal(0, 1.5, shape) - np.exp(1.125),
    "0/1, p = 0.1": lambda rng, shape: (rng.random(shape) < 0.1) - 0.1,
    "paired gap, 0/1, p = 0.9": lambda rng, shape: rng.random((2, *shape)) < 0.9,
}


def simulate_familywise_error(name, n, family_count, column_count=300, resamples=500):
    """Return the fraction of families of null columns in which Holm's method rejects at 0.05.

    With few resamples, every rejection comes from the extrapolated tail.
    """
    rng, error_count = np.random.default_rng([n, *name.encode()]), 0
    for _ in range(family_count):
        data = NULL_DISTRIBUTIONS[name](rng, (n, column_count))
        pvalues = stk.bootstrap(*data.reshape(-1, n, column_count), n_resamples=resamples, rng=rng, workers=1).pvalue
        error_count += pvalues.min() <= 0.05 / column_count  # Holm's first step
    return error_count / family_count


def print_familywise_errors(sizes=(20, 50, 200), family_count=400):
    print("| Data |", " | ".join(f"n = {n}" for n in sizes), "|")
    print("|---" + "|--:" * len(sizes) + "|")
    for name in NULL_DISTRIBUTIONS:
        cells = [f"{100 * simulate_familywise_error(name, n, family_count):.1f}" for n in sizes]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    print("| Estimate and data | n | `auto` | BCa | percentile | t | `auto`'s width over t's |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, (case, sizes) in CASES.items():
        for n in sizes:
            found = simulate(name, n, ["auto", "bca", "percentile"] + ([] if case.options(n) else ["t"]))
            cells = [f"{100 * coverage:.1f}" for coverage, _ in found.values()]
            cells += [f"{found['auto'][1] / found['t'][1]:.2f}"] if "t" in found else ["", ""]
            print(f"| {name} | {n} | {' | '.join(cells)} |", flush=True)
    print()
    print_familywise_errors()


if __name__ == "__main__":
    main()

"""Print the tables of docs/significance-tests.md: errors of the exact tail, and false positives at small n."""

import numpy as np

import statkern as stk
from statkern._significance._signed_rank import Route, subset_sum_cdf

SAMPLES = 20_000


def ranks_of(counts, zeros=0):
    counts = np.asarray(counts)
    return np.repeat(2 * (zeros + np.cumsum(counts)) - counts + 1, counts)


def worst_error(ranks, route, against, shares):
    """Over statistics that take each given share of the ranks at random."""
    rng = np.random.default_rng(0)
    sums = [int(ranks[rng.random(len(ranks)) < share].sum()) for share in shares]
    tails = np.array([[subset_sum_cdf(ranks, w, way)[0] for way in (route, against)] for w in sums])
    tails = tails[tails[:, 1] > 1e-300]
    return f"{np.abs(tails[:, 0] / tails[:, 1] - 1).max():.0e}", f"{tails[:, 1].min():.0e}"


def print_table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print()


def tail_errors():
    samples = {
        "no ties": [1] * 1200,
        "light ties": [1, 1, 2, 1, 3] * 150,
        "24 magnitudes": [37, 45, 54, 64] * 6,
        "3 magnitudes": [500, 401, 299],
    }
    shares = [0.5, 0.47, 0.4, 0.3, 0.2, 0.1, 0.05, 0.03, 0.025, 0.02]
    rows = [[name, *worst_error(ranks_of(c), Route.QUICKEST, Route.TABLE, shares)] for name, c in samples.items()]
    print_table(["1,200 pairs", "Largest relative error", "Smallest tail"], rows)


def smoothing_errors():
    samples = {
        "10⁶ pairs, 3 magnitudes": ranks_of([333_333] * 3),
        "10⁶ pairs, 2 magnitudes and 30 stray values": ranks_of([500_001, 499_000] + [1] * 30),
        "Pratt: 10⁶ zeros, 6,000 pairs of 5 magnitudes": ranks_of([5400, 500, 60, 30, 10], 10**6),
        "Pratt: 10⁶ zeros, 300 distinct pairs": ranks_of([1] * 300, 10**6),
    }
    rows = [
        [name, worst_error(ranks, Route.CENTRAL_PEAK, Route.QUICKEST, [0.5, 0.499, 0.498])[0]]
        for name, ranks in samples.items()
    ]
    print_table(["Sample", "Relative error, if smoothed"], rows)


def cross_validation_gaps(rng, repeats=5, folds=5, rows=100, samples=4000):
    """Two threshold classifiers, each on its own feature. The features are equally good, so the true gap is 0."""
    labels = np.arange(rows) % 2
    x = rng.normal(labels, 1, (2, samples, rows))
    gaps = []
    for _ in range(repeats):
        fold_of = rng.permutation(np.arange(rows // 2) % folds).repeat(2)
        for test in fold_of == np.c_[:folds]:
            threshold = x[..., ~test].mean(axis=-1, keepdims=True)
            accuracy = ((x[..., test] > threshold) == labels[test]).mean(axis=-1)
            gaps.append(accuracy[0] - accuracy[1])
    return np.array(gaps)


def false_positives():
    rng = np.random.default_rng(0)

    def normal(n):
        return rng.normal(size=(n, SAMPLES))

    def sparse(n):
        return rng.choice([-1, 0, 1], (n, SAMPLES), p=[0.15, 0.7, 0.15])

    def friedman(n, field):
        return np.array([getattr(stk.friedman(table), field) for table in rng.normal(size=(SAMPLES, n, 4))])

    pvalues = {
        "`paired_t`, normal": lambda n: stk.paired_t(normal(n)).pvalue,
        "`paired_t`, 70% zeros and ±1": lambda n: stk.paired_t(sparse(n)).pvalue,
        "`paired_t`, log-normal less its mean": lambda n: stk.paired_t(np.exp(normal(n)) - np.exp(0.5)).pvalue,
        "`welch_t`, normal, n against 3n with a third of the spread": lambda n: (
            stk.welch_t(3 * normal(n), normal(3 * n)).pvalue
        ),
        '`wilcoxon(method="asymptotic")`, normal': lambda n: stk.wilcoxon(normal(n), method="asymptotic").pvalue,
        "`friedman`, 4 models, `pvalue`": lambda n: friedman(n, "pvalue"),
        "`friedman`, 4 models, `f_pvalue`": lambda n: friedman(n, "f_pvalue"),
    }
    sizes = [5, 10, 30]
    rows = [[name, *[f"{np.mean(draw(n) < 0.05):.1%}" for n in sizes]] for name, draw in pvalues.items()]
    print_table(["Test and data", *[f"n = {n}" for n in sizes]], rows)
    gaps = cross_validation_gaps(rng)
    for name, result in {"paired_t": stk.paired_t(gaps), "corrected_t": stk.corrected_t(gaps, folds=5)}.items():
        print(f"5 × 5 cross-validation, {name}: {np.mean(result.pvalue < 0.05):.1%}")


if __name__ == "__main__":
    tail_errors()
    smoothing_errors()
    false_positives()

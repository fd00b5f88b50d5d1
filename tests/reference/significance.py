"""The significance tests by their definitions, in plain NumPy."""

import numpy as np
from scipy import special


def midranks(values):
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[inverse]


def signed_ranks(d, zero_method="wilcox"):
    """The signed mid-ranks of the non-zero differences, which must tie exactly."""
    d = np.asarray(d, float)
    d = d[d != 0] if zero_method == "wilcox" else d
    return (np.sign(d) * midranks(np.abs(d)))[d != 0]


def enumerated_pvalue(values, alternative="two-sided"):
    """The share of all sign patterns whose sum is as extreme. The sums must be exact in floating point."""
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums + value, sums - value])
    observed = sums[0]
    if alternative == "two-sided":
        return np.mean(np.abs(sums) >= abs(observed))
    return np.mean(sums >= observed if alternative == "greater" else sums <= observed)


def subset_sum_cdf(ranks, limit):
    """P(W <= w) for each w up to `limit`, by convolution."""
    mass = np.zeros(limit + 1)
    mass[0] = 2.0**200
    for rank in ranks:
        if rank <= limit:
            mass[rank:] += mass[: limit + 1 - rank].copy()
        mass /= 2
    return np.cumsum(mass) / 2.0**200


def wilcoxon_by_convolution(d):
    ranks = (2 * signed_ranks(d)).astype(int)
    ranks //= np.gcd.reduce(ranks)
    smaller = min(ranks[ranks > 0].sum(), -ranks[ranks < 0].sum())
    return min(1.0, 2 * subset_sum_cdf(np.abs(ranks), smaller)[-1])


def wilcoxon_by_normal_curve(d):
    ranks = signed_ranks(d)
    return 2 * special.ndtr(-abs(ranks.sum()) / np.sqrt(np.square(ranks).sum()))


def walsh_averages(x):
    i, j = np.triu_indices(len(x))
    return np.sort(x[i] / 2 + x[j] / 2)


def paired_t(a, b):
    d = np.subtract(a, b, dtype=float)
    t = d.mean(axis=0) / d.std(axis=0, ddof=1) * np.sqrt(len(d))
    return t, 2 * special.stdtr(len(d) - 1, -np.abs(t))


def sign_flips(d, n_resamples, rng, batch=10):
    """The Monte Carlo p-value from products with matrices of random signs."""
    extreme = 0
    for start in range(0, n_resamples, batch):
        signs = 2.0 * rng.integers(2, size=(min(batch, n_resamples - start), len(d)), dtype=np.int8) - 1
        extreme += np.count_nonzero(np.abs(signs @ d) >= abs(d.sum()))
    return (1 + extreme) / (1 + n_resamples)

"""The resamples have the multinomial's distribution, in every build."""

import itertools
from collections import Counter
from importlib import import_module

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import statkern as stk
from statkern._core._cpu_features import supported_builds
from statkern._resampling.design import make_design
from statkern._resampling.sum_table import pack, pack_coded

NONE = np.empty(0, np.int64)


def fits(observed, probabilities):
    """A chi-square test, with the rare cells pooled."""
    expected = np.asarray(probabilities) * np.sum(observed)
    common = expected > 10
    if not common.all():
        observed, expected = (np.append(each[common], each[~common].sum()) for each in (np.asarray(observed), expected))
    return stats.chisquare(observed, expected * np.sum(observed) / expected.sum()).pvalue > 1e-4


@pytest.mark.parametrize("n", [2, 3, 5])
def test_sums_against_enumeration(n):
    x = 8.0 ** np.arange(n)  # a sum spells out its counts
    exact = Counter(sum(draw) for draw in itertools.product(x, repeat=n))
    seen = Counter(np.rint(stk.bootstrap(x, n_resamples=200_000, rng=1).bootstrap_distribution * n))
    assert set(seen) <= set(exact)
    assert fits(np.array([seen[total] for total in exact]), np.array(list(exact.values())) / n**n)


@pytest.mark.parametrize("n", [191, 192, 257, 5000, 32768, 32769, 100_003])
def test_a_rows_count_is_binomial_into_the_tail(n):
    counts = make_design(n).counts(n, 0, 3 * 10**7 // n)
    assert (counts.sum(axis=1) == n).all()
    seen = np.array([np.count_nonzero(counts == k) for k in range(14)])
    assert fits(seen, stats.binom.pmf(np.arange(14), n, 1 / n))
    assert fits(counts.sum(axis=0, dtype=np.int64), np.full(n, 1 / n))


@pytest.mark.parametrize("lag", [1, 2, 7, 8, 9, 64, 128, 192, 256])
def test_counts_of_nearby_rows_are_unrelated(lag):
    n = 32768
    counts = np.minimum(make_design(n).counts(lag, 0, 64), 3)
    pairs = (4 * counts[:, :-lag] + counts[:, lag:]).ravel()
    single = np.diff(stats.binom.cdf([-1, 0, 1, 2, n], n, 1 / n))
    assert fits(np.bincount(pairs), np.outer(single, single).ravel())


@pytest.mark.parametrize("repeats", [0, 0.7])
@pytest.mark.parametrize("n", [1003, 100_003])
def test_moments_on_sorted_data(n, repeats):
    rng = np.random.default_rng(0)
    x = np.sort(np.where(rng.random(n) < repeats, rng.integers(3, size=n), rng.lognormal(0, 0.8, n)))
    resamples = 2 * 10**9 // (n + 10**4) // 2
    z = (stk.bootstrap(x, n_resamples=resamples, rng=2).bootstrap_distribution - x.mean()) / (x.std() / n**0.5)
    errors = [z.mean(), (z.var() - 1) / 2**0.5, (stats.skew(z) - stats.skew(x) / n**0.5) / 6**0.5]
    errors += [(stats.kurtosis(z) - stats.kurtosis(x) / n) / 24**0.5, np.mean(z[1:] * z[:-1])]
    assert np.abs(errors).max() < 4 / resamples**0.5


@pytest.mark.parametrize("coded", [False, True])
def test_shared_values_are_drawn_binomially(coded):
    codes = np.repeat(np.arange(4), [30_000, 9000, 990, 10])
    table = pack_coded(np.eye(4), codes) if coded else pack(np.eye(4)[:, codes], np.array([len(codes)]))
    sums = table.sums(5, 0, 20_000).astype(int)
    assert len(table.copies) >= 2
    assert (sums.sum(axis=0) == len(codes)).all()
    for drawn, copies in zip(sums, np.bincount(codes), strict=True):
        support = np.arange(len(codes) + 1)
        assert fits(
            np.bincount(drawn, minlength=len(support)), stats.binom.pmf(support, len(codes), copies / len(codes))
        )


@pytest.mark.parametrize("build", supported_builds())
@pytest.mark.parametrize("columns", [1, 2, 3, 4, 7])
def test_every_build_draws_the_same_rows(build, columns):
    draws = import_module(f"statkern._resampling._draws_{build}")
    strata = np.array([1, 300, 5, 70_001, 2, 32768])
    x = np.random.default_rng(0).normal(size=(columns, strata.sum()))
    plan = draws.block_plan(strata, NONE, NONE)
    counts, sums = np.empty((7, x.shape[1]), np.uint8), np.empty((7, columns))
    draws.draw_counts(plan, 9, 3, counts)
    draws.draw_sums(plan, pack(x, strata).padded, np.empty((0, columns)), 9, 3, np.full(7, -1), sums)
    assert_array_equal(counts, make_design(x.shape[1], strata=np.repeat(np.arange(6), strata)).counts(9, 3, 7))
    assert_array_equal(np.add.reduceat(counts, np.cumsum(strata) - strata, axis=1, dtype=int), [strata] * 7)
    assert_allclose(sums, counts @ x.T, rtol=0, atol=1e-10)
    low, high, between = np.full(7, 20_000), np.full(7, 90_000), np.empty(7)
    import_module(f"statkern._resampling._order_sums_{build}").sums_between_ranks(counts, x[0], low, high, between)
    assert_allclose(between, [np.repeat(x[0], row)[20_000:90_001].sum() for row in counts], rtol=0, atol=1e-10)

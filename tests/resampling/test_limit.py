"""The bootstrap's limit, against enumeration, closed forms and resampling."""

import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from statkern._resampling.limit import limit_distribution
from statkern._resampling.limit.draws import Draws
from statkern._resampling.limit.inversion import inverted

LEVELS = [0.005, 0.025, 0.2, 0.5, 0.8, 0.975, 0.995]


def centred(*samples):
    return [(x - x.mean()) / len(x) for x in (np.asarray(sample, float) for sample in samples)]


def starting_with(sample, *values):
    return np.append(values, sample[len(values) :])


@given(st.lists(st.lists(st.integers(-3, 30), min_size=1, max_size=4), min_size=1, max_size=2), st.booleans())
def test_tiny_samples_match_enumeration_in_integers(samples, irregular):
    samples = [np.array(sample) ** (5 if irregular else 1) for sample in samples]
    common = math.prod(map(len, samples))
    sums = np.zeros(1, int)
    for x in samples:
        own = np.array([sum(draw) for draw in itertools.product(x, repeat=len(x))]) - x.sum()
        sums = np.add.outer(sums, own * (common // len(x))).ravel()
    atoms, counts = np.unique(sums, return_counts=True)
    limit = limit_distribution(centred(*(x * 0.1 for x in samples)))
    atoms, cdf = atoms * 0.1 / common, np.cumsum(counts) / len(sums)
    gap = np.diff(atoms).min(initial=np.inf)
    assert limit.accuracy < 1e-9
    assert limit.sd == pytest.approx(np.std(sums) * 0.1 / common, rel=1e-12, abs=1e-14)
    if gap > 2 * limit.tolerance:
        for i in range(0, len(atoms), len(atoms) // 12 + 1):
            assert limit.cdf(atoms[i]) == pytest.approx(cdf[i], abs=limit.accuracy)
            assert limit.below(atoms[i]) == pytest.approx(cdf[i] - counts[i] / len(sums), abs=limit.accuracy)
            assert abs(limit.quantile(cdf[i]) - atoms[i]) < gap / 2
    assert limit.tolerance <= 1e-8 * np.ptp(np.concatenate(samples))


def test_nine_distinct_values_match_all_multisets():
    (part,) = centred(np.random.default_rng(0).lognormal(size=9))
    picks = np.array(list(itertools.combinations_with_replacement(range(9), 9)))
    chances = stats.multinomial.pmf((picks[:, :, None] == np.arange(9)).sum(axis=1), 9, np.full(9, 1 / 9))
    sums = part[picks].sum(axis=1)
    limit = limit_distribution([part])
    assert limit.cdf(0) - limit.below(0) == pytest.approx(math.factorial(9) / 9**9)
    for p in LEVELS:
        x = limit.quantile(p)
        assert chances[sums < x - 1e-12].sum() < p <= chances[sums < x + 1e-12].sum()
        assert limit.cdf(x) == pytest.approx(chances[sums < x + 1e-12].sum(), abs=limit.accuracy)


@pytest.mark.parametrize(("n", "ones"), [(2, 1), (20, 19), (1000, 1), (1000, 300), (10**6, 3), (2 * 10**6, 10**6)])
def test_zeros_and_ones_are_binomial(n, ones):
    limit = limit_distribution(centred(np.arange(n) < ones))
    exact = stats.binom(n, ones / n)
    for p in LEVELS:
        k = exact.ppf(p)
        assert limit.quantile(p) * n == pytest.approx(k - ones, abs=1e-5)
        assert limit.cdf((k - ones) / n) == pytest.approx(exact.cdf(k), abs=limit.accuracy)
        assert limit.below((k - ones) / n) == pytest.approx(exact.cdf(k - 1), abs=limit.accuracy)
    assert limit.accuracy < 1e-6
    assert (limit.quantile(0), limit.quantile(1)) == pytest.approx((-ones / n, 1 - ones / n))


@pytest.mark.parametrize(("n", "m"), [(30, 45), (5000, 5001), (100_000, 70_001)])
def test_two_arms_of_zeros_and_ones_match_a_double_sum(n, m):
    a, b = centred(np.arange(n) < n // 5, np.arange(m) < m // 4)
    limit = limit_distribution([a, -b])
    k = np.arange(m + 1)
    for steps in (-2, 0, 1):
        x = round(steps * limit.sd * n)
        highest = n // 5 + x + (k - m // 4) * n // m
        exact = stats.binom.pmf(k, m, m // 4 / m) @ stats.binom.cdf(highest, n, n // 5 / n)
        assert limit.cdf(x / n) == pytest.approx(exact, abs=limit.accuracy)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_decimals_match_repeated_convolution(dtype):
    tenths = np.random.default_rng(1).integers(0, 30, 60)
    pmf = np.polynomial.polynomial.polypow(np.bincount(tenths) / 60, 60, 60)
    limit = limit_distribution(centred((tenths / 10).astype(dtype)))
    for total in tenths.sum() + np.array([-150, -1, 0, 77]):
        x = (total - tenths.sum()) / 600
        assert limit.cdf(x) == pytest.approx(pmf[: total + 1].sum(), abs=limit.accuracy)
        assert limit.below(x) == pytest.approx(pmf[:total].sum(), abs=limit.accuracy)


@pytest.mark.parametrize("n", [3000, 300_000])
def test_three_unrelated_values_match_a_double_sum(n):
    third = n // 3
    limit = limit_distribution(centred(np.repeat([0, 1, np.e], third)))
    k = np.arange(third - 3000 if n > 9000 else 0, min(third + 3000, n))
    for x in np.array([-2.1, 0.3, 1.7]) * limit.sd:
        highest = np.floor(third + x * n - np.e * (k - third))
        exact = stats.binom.pmf(k, n, 1 / 3) @ stats.binom.cdf(highest, n - k, 0.5)
        assert limit.cdf(x) == pytest.approx(exact, abs=limit.accuracy)


def test_the_bound_of_the_series_holds_at_atoms():
    sizes = np.array([400])
    series = inverted(Draws(centred(np.arange(400) < 100)[0], sizes, sizes), 1e-5)
    k = np.arange(80, 120)
    for shift, counted in [(-1e-9, k - 1), (1e-9, k), (0.5, k)]:
        errors = np.abs(series.cdf((k - 100 + shift) / 400) - stats.binom.cdf(counted, 400, 0.25))
        assert errors.max() <= series.accuracy
    assert series.accuracy < stats.binom.pmf(100, 400, 0.25)


@pytest.mark.parametrize("sigma", [0.1, 2])
def test_the_bound_of_the_series_holds_against_enumeration(sigma):
    (part,), sizes = centred(np.random.default_rng(7).lognormal(0, sigma, 13)), np.array([13])
    exact, series = limit_distribution([part]), inverted(Draws(part, sizes, sizes), 1e-4)
    x = np.array([0, *map(exact.quantile, LEVELS)])  # the largest atom is at 0
    for truth in (exact.cdf, exact.below):
        assert np.abs(series.cdf(x) - [truth(point) for point in x]).max() <= series.accuracy + exact.accuracy
    assert exact.accuracy < 1e-7 < series.accuracy < 1e-3


@pytest.mark.parametrize("strata", [1, 40, 2000])
def test_large_samples_match_the_edgeworth_series(strata):
    parts = centred(*np.random.default_rng(2).exponential(size=(strata, 400_000 // strata)))
    limit = limit_distribution(parts)
    skew = sum((part**3).sum() for part in parts) / limit.sd**3
    for z in (-2.5, -1, 0, 2):
        expected = special.ndtr(z) - stats.norm.pdf(z) * skew * (z * z - 1) / 6  # the next term is under 1e-6
        assert limit.cdf(z * limit.sd) == pytest.approx(expected, abs=2e-6)


@pytest.mark.parametrize("size", [3e3, 1e6, 1e11])
def test_one_huge_value_gives_a_binomial_mixture(size):
    n = 20_000
    bulk = special.ndtri((np.arange(n - 1) + 0.5) / (n - 1))  # symmetric, so its sums are Gaussian to 1e-7
    limit = limit_distribution(centred(np.append(bulk, size)))
    k = np.arange(20)
    for total in (-250, 0, size + 100, 3 * size - 50):
        expected = stats.binom.pmf(k, n, 1 / n) @ special.ndtr((total - k * size) / np.sqrt(n - k) / bulk.std())
        assert limit.cdf((total - size) / n) == pytest.approx(expected, abs=limit.accuracy)


KINDS = {
    "normal, 14": lambda rng: [rng.normal(size=14)],
    "normal, 20": lambda rng: [rng.normal(size=20)],
    "log-normal": lambda rng: [rng.lognormal(0, 2, 40)],
    "Cauchy": lambda rng: [rng.standard_cauchy(100)],
    "Pareto": lambda rng: [rng.pareto(0.5, 60)],
    "nine not zero": lambda rng: [starting_with(np.zeros(60), *rng.normal(size=9))],
    "sorted": lambda rng: [np.sort(rng.exponential(size=250))],
    "huge value": lambda rng: [starting_with(rng.normal(size=30), 1e9)],
    "two huge values": lambda rng: [starting_with(rng.normal(size=60), 1e9, -3.3e8)],
    "huge value in an arm": lambda rng: [starting_with(rng.normal(size=40), 1e8), rng.normal(size=30)],
    "strata": lambda rng: [*rng.normal(size=(30, 2)), np.ones(3), rng.random(5) < 0.5],
}


@pytest.mark.parametrize("kind", KINDS)
def test_agrees_with_resampling(kind):
    rng, resamples = np.random.default_rng(3), 100_000
    parts = centred(*KINDS[kind](rng))
    sums = sum(part[rng.integers(len(part), size=(resamples, len(part)), dtype=np.uint8)].sum(axis=1) for part in parts)
    limit = limit_distribution(parts)
    assert limit.accuracy <= 1e-4
    for p in LEVELS:
        x, noise = limit.quantile(p), 4.5 * math.sqrt(p * (1 - p) / resamples)
        assert np.mean(sums < x - limit.tolerance) - noise <= p <= np.mean(sums <= x + limit.tolerance) + noise


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_scale_does_not_matter(scale):
    (part,) = centred(np.random.default_rng(4).normal(size=300))
    plain, scaled = limit_distribution([part]), limit_distribution([part * scale])
    assert scaled.sd / scale == pytest.approx(plain.sd)
    assert scaled.quantile(0.1) / scale == pytest.approx(plain.quantile(0.1))


def test_constant_data_is_a_point():
    limit = limit_distribution(centred(np.full(7, 0.1), [2.0]))
    assert (limit.sd, limit.quantile(0.025), limit.below(0), limit.cdf(0)) == (0, 0, 0, 1)


def test_pickles():
    limit = limit_distribution(centred(np.random.default_rng(5).normal(size=300)))
    assert pickle.loads(pickle.dumps(limit)).quantile(0.3) == limit.quantile(0.3)


def test_narrow_clumps_are_refused_with_the_way_out():
    rng = np.random.default_rng(6)
    with pytest.raises(ValueError, match="pass a finite n_resamples"):
        limit_distribution(centred(starting_with(rng.normal(size=30), *rng.normal(0, 1e9, 7))))

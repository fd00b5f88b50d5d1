"""Each route to the exact tail against convolution, and against other oracles where convolution cannot go."""

import mpmath
import numpy as np
import pytest
from reference import significance as reference
from scipy import special, stats

from statkern._significance._signed_rank import Route, subset_sum_cdf


def ranks_of(counts, zeros=0):
    """The doubled mid-ranks of tie groups of the given sizes."""
    counts = np.asarray(counts)
    return np.repeat(2 * (zeros + np.cumsum(counts)) - counts + 1, counts)


def at_deviations(ranks, z):
    return int(ranks.sum() / 2 - z * np.sqrt(np.square(ranks, dtype=float).sum()) / 2)


RNG = np.random.default_rng(0)
SAMPLES = {
    "untied": np.arange(1, 401),
    "one tie": ranks_of([1] * 150 + [2] + [1] * 150),
    "light ties": ranks_of(RNG.geometric(0.7, 220)),
    "heavy ties": ranks_of(RNG.integers(1, 40, 20)),
    "five equal groups": ranks_of([81] * 5),
    "three magnitudes": ranks_of([171, 130, 96]),
    "one large group": ranks_of([1] * 20 + [300] + [1] * 15),
    "zeros ranked": ranks_of([1] * 150, zeros=1500),
    "scattered grid": np.sort(RNG.integers(1, 900, 200)),
    "grid with an outlier": np.append(np.sort(RNG.integers(1, 9, 200)), 9000),
    "two humps": np.append(np.sort(RNG.integers(1, 6, 1500)), 2900),
    "zeros outweigh the rest": ranks_of([1, 2, 3] * 5, zeros=5000),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_route_agrees_with_convolution(name):
    ranks = SAMPLES[name]
    exact = reference.subset_sum_cdf(ranks, int(ranks.sum()))
    levels = [0.999, 0.6, 0.5, 0.3, 0.02, 1e-4, 1e-9, 1e-20, 1e-40, 1e-80, 0]
    for w in np.unique(np.searchsorted(exact, levels)):
        for route in (Route.QUICKEST, Route.TABLE, Route.LISTS, Route.INVERSION):
            assert subset_sum_cdf(ranks, w, route)[0] == pytest.approx(exact[w], rel=1e-10, abs=0), (w, route)


@pytest.mark.parametrize("counts", [[1] * 1300, [1, 1, 2, 1, 3] * 140, [37, 45, 20, 64] * 7, [500, 401, 333]], ids=len)
def test_inversion_holds_down_to_1e_300(counts):
    ranks = ranks_of(counts)
    ranks //= np.gcd.reduce(ranks)
    exact = reference.subset_sum_cdf(ranks, int(ranks.sum() // 7))
    assert exact[0] < 1e-300 < 1e-130 < exact[-1]
    for w in np.searchsorted(exact, [1e-300, 1e-250, 1e-190, 1e-130]):
        for route in (Route.QUICKEST, Route.INVERSION):
            assert subset_sum_cdf(ranks, w, route)[0] == pytest.approx(exact[w], rel=1e-10, abs=0)


@pytest.mark.parametrize("z", [0.1, 2, 9, 36])
def test_a_million_pairs_of_one_magnitude_are_binomial(z):
    ranks = ranks_of([10**6])
    heads = int(at_deviations(ranks, z) // ranks[0])
    with mpmath.workdps(30):
        term, exact = mpmath.binomial(10**6, heads) / mpmath.mpf(2) ** 10**6, 0
        for k in range(heads, heads - 5000, -1):
            exact, term = exact + term, term * k / (10**6 - k + 1)
    assert subset_sum_cdf(ranks, heads * ranks[0])[0] == pytest.approx(float(exact), rel=1e-10, abs=0)


@pytest.mark.parametrize("counts", [[600_001, 399_999], [700_000, 299_000, 1000], [999_000, 601, 300], [20_001] * 3])
@pytest.mark.parametrize("z", [1, 12])
def test_few_magnitudes_agree_with_a_sum_of_binomials(counts, z):
    ranks = ranks_of(counts)
    w, values = at_deviations(ranks, z), np.unique(ranks)
    sums, chances = np.zeros(1, int), np.ones(1)
    for rank, count in zip(values[1:], counts[1:], strict=True):
        centre = count * special.expit(-2 * z * rank / np.linalg.norm(ranks))
        k = np.arange(max(0, int(centre - 4 * count**0.5)), int(centre + 4 * count**0.5))
        sums = np.add.outer(sums, k * rank).ravel()
        chances = np.multiply.outer(chances, stats.binom.pmf(k, count, 0.5)).ravel()
    heads = (w - sums) // values[0]
    exact = chances @ stats.binom.cdf(np.arange(heads.min(), heads.max() + 1), counts[0], 0.5)[heads - heads.min()]
    p, route = subset_sum_cdf(ranks, w)
    assert route != Route.CENTRAL_PEAK
    assert p == pytest.approx(exact, rel=1e-9, abs=0)


def test_a_million_untied_pairs_agree_with_the_edgeworth_series():
    ranks = np.arange(1, 10**6 + 1)
    variance, fourth = np.square(ranks, dtype=float).sum() / 4, -(ranks.astype(float) ** 4).sum() / 8
    w = at_deviations(ranks, 2)
    z = (w + 0.5 - ranks.sum() / 2) / np.sqrt(variance)
    series = special.ndtr(z) - stats.norm.pdf(z) * fourth / variance**2 / 24 * (z**3 - 3 * z)
    assert subset_sum_cdf(ranks, w) == (pytest.approx(series, rel=1e-10), Route.INVERSION)


def test_ranks_in_any_order_and_sums_out_of_range():
    ranks = np.array([6, 0, 2, 6, 4])
    sixteenths = {-5: 0, -1: 0, 0: 1, 1: 1, 2: 2, 6: 6, 17: 15, 18: 16, 2**62: 16}
    assert {w: subset_sum_cdf(ranks, w)[0] * 16 for w in sixteenths} == sixteenths
    assert [subset_sum_cdf(ranks[:0], w)[0] for w in (-1, 0)] == [0, 1]


def test_a_large_rank_among_small_ones_at_every_depth():
    ranks = np.append(np.ones(400, int), [3000, 3001])
    exact = reference.subset_sum_cdf(ranks, 3400)
    for w in [*range(1, 260, 7), 1500, 3150, 3200]:
        for route in (Route.LISTS, Route.INVERSION):
            assert subset_sum_cdf(ranks, w, route)[0] == pytest.approx(exact[w], rel=1e-10, abs=0), (w, route)


def test_pratts_ranks_above_a_million_zeros_stay_exact():
    ranks = ranks_of([1, 2] * 40, zeros=10**6)
    taken = np.random.default_rng(1).random(120) < 0.35
    # The lowest rank outweighs every sum of offsets, so any other that does so orders the sums in the same way.
    near = ranks - ranks[0] + 20_000
    exact = reference.subset_sum_cdf(near, near[taken].sum())[-1]
    assert subset_sum_cdf(ranks, ranks[taken].sum())[0] == pytest.approx(exact, rel=1e-10)


def test_a_long_inversion_can_be_interrupted():
    def interrupt():
        raise KeyboardInterrupt

    ranks = ranks_of([500_001, 499_000] + [1] * 30)
    with pytest.raises(KeyboardInterrupt):
        subset_sum_cdf(ranks, at_deviations(ranks, 1), Route.INVERSION, interrupt)


def test_the_central_peak_is_all_there_is_without_ties_and_close_with_them():
    for counts, error in [([1] * 500, 1e-10), ([333_333] * 3, 1e-2)]:
        ranks = ranks_of(counts)
        w = at_deviations(ranks, 2)
        assert subset_sum_cdf(ranks, w, Route.CENTRAL_PEAK)[0] == pytest.approx(subset_sum_cdf(ranks, w)[0], rel=error)

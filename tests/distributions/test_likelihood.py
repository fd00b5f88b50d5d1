"""`nll` and `fit`, against their definitions and general-purpose optimisers."""

import math

import mpmath
import numpy as np
import pandas as pd
import pytest
from awkward import layouts
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from reference.distributions import FIT

from statkern.distributions import Bernoulli, Beta, Categorical, Discrete, Gaussian, Laplace
from statkern.distributions.beta_fit import log_sums

TRUTHS = [
    Gaussian(3, 2),
    Laplace(-1, 0.5),
    Beta(2, 5),
    Bernoulli(0.3),
    Categorical([0.2, 0.5, 0.3]),
    Discrete([1.5, 4]),
]
each_truth = pytest.mark.parametrize("truth", TRUTHS, ids=repr)


def assert_same(one, other, rtol=1e-11):
    assert type(one) is type(other)
    for a, b in zip(one._values(), other._values(), strict=True):
        assert_allclose(a, b, rtol=rtol)


@each_truth
@pytest.mark.parametrize("n", [7, 300_001])
def test_nll_is_the_sum_of_log_probs(truth, n):
    data, weights = truth.sample(n, rng=0), np.random.default_rng(1).random(n)
    losses = -truth.log_prob(data)
    assert truth.nll(data) == pytest.approx(losses.sum(), rel=1e-12)
    assert truth.nll(data, workers=1) == truth.nll(data, workers=2)
    assert truth.nll(data, reduction="mean") == pytest.approx(losses.mean(), rel=1e-12)
    weighted = truth.nll(data, sample_weight=weights, reduction="mean")
    assert weighted == pytest.approx(np.average(losses, weights=weights), rel=1e-12)


@pytest.mark.parametrize(
    "many",
    [Gaussian([0, 1, 2], 2), Gaussian(0, [1, 2, 3]), Laplace([0, 1, 2], 2), Laplace(0, [1, 2, 3]), Beta([1, 2, 3], 2),
     Bernoulli([0.1, 0.5, 1]), Categorical([[0.5, 0.5], [0.1, 0.9], [1, 0]])],
    ids=repr,
)  # fmt: skip
def test_nll_with_a_parameter_for_each_column(many):
    data, weights = many.sample((4, 3), rng=0), np.array([1, 0, 2.5, 3])
    for _, held in layouts(data):
        assert many.nll(held, sample_weight=weights) == pytest.approx(-weights @ many.log_prob(data).sum(axis=1))
    with pytest.raises(ValueError, match="count many times"):
        many.nll(data[:, :1])


@each_truth
def test_nll_of_impossible_and_missing_values(truth):
    data = np.append(truth.sample(3, rng=0), np.inf)
    assert truth.nll(data) == math.inf
    assert truth.nll(data, sample_weight=[1, 1, 1, 0]) == pytest.approx(truth.nll(data[:3]))
    data[2] = np.nan
    for call in (truth.nll, type(truth).fit):
        with pytest.raises(ValueError, match=r"data\[2\] is missing"):
            call(data)
        with pytest.raises(ValueError, match="data is empty"):
            call([])


@pytest.mark.parametrize("truth", TRUTHS[:-1], ids=repr)
@pytest.mark.parametrize("n", [40, 41, 300_000])
def test_fit_matches_numpy(truth, n):
    family, data = type(truth), truth.sample(n, rng=2)
    assert_same(family.fit(data), family(*FIT[family.__name__](data)))
    assert family.fit(data, workers=1) == family.fit(data, workers=2)


@each_truth
def test_layouts_and_types_do_not_matter(truth):
    data = truth.sample(30, rng=3).astype(np.float16)
    expected = type(truth).fit(data.astype(float))
    narrow = [
        data.astype(kind) for kind in (bool, np.int8, np.uint64) if (data.astype(np.int8).astype(kind) == data).all()
    ]
    for held in [*(held for _, held in layouts(data)), data.astype(np.float32), data.tolist(), *narrow]:
        assert_same(type(truth).fit(held), expected)
        assert truth.nll(held) == pytest.approx(truth.nll(data.astype(float)), rel=1e-13)


@given(st.sampled_from(TRUTHS), st.lists(st.integers(0, 3), min_size=12, max_size=12), st.sampled_from([1, 0.1]))
def test_weights_act_as_repeats(truth, repeats, unit):
    data = np.append(truth.quantile([0.1, 0.99]), truth.sample(12, rng=4))
    repeats = np.array([1, 1, *repeats])
    assert_same(type(truth).fit(data, sample_weight=repeats * unit), type(truth).fit(np.repeat(data, repeats)))


@pytest.mark.parametrize("truth", TRUTHS[:4], ids=repr)
@pytest.mark.parametrize("weighted", [False, True])
def test_each_column_gets_its_own_fit(truth, weighted):
    data, weights = truth.sample((50, 3), rng=5), np.arange(50.0) if weighted else None
    fits = type(truth).fit(data, sample_weight=weights)
    for column in range(3):
        assert_same(fits[column], type(truth).fit(data[:, column], sample_weight=weights))


@pytest.mark.parametrize(("offset", "unit"), [(1e12, 1), (0, 1e-250), (0, 1e250), (1e300, 1e290)])
def test_gaussian_and_laplace_at_extreme_scales(offset, unit):
    data = offset + unit * np.array([1.0, 2, 3, 6])
    for family, scale in [(Gaussian, math.sqrt(3.5)), (Laplace, 1.5)]:
        fit = family.fit(data)
        assert fit._values()[1] / unit == pytest.approx(scale, rel=1e-5 if offset > 1e100 else 1e-12)
        assert fit.nll(data) == pytest.approx(4 * fit.entropy(), rel=1e-6)


@pytest.mark.parametrize("kind", ["plain", "tied", "sorted", "one heavy row", "weightless sample"])
def test_a_long_weighted_median_matches_repeats(kind):
    rng = np.random.default_rng(9)
    data, repeats = rng.normal(size=50_000), rng.integers(0, 3, 50_000)
    data = {"tied": data.round(), "sorted": np.sort(data)}.get(kind, data)
    repeats[1] += 40_000 * (kind == "one heavy row")
    repeats[::7] *= kind != "weightless sample"
    assert Laplace.fit(data, sample_weight=repeats).loc == np.median(np.repeat(data, repeats))


def test_a_median_of_integers_does_not_overflow():
    assert Laplace.fit(np.int8([100, 120, 127, 127])).loc == 123.5
    assert Laplace.fit(np.float32([1, 1 + 2**-23])).loc == 1 + 2**-24


@pytest.mark.parametrize(("a", "b"), [(0.02, 0.5), (0.3, 0.3), (1, 1), (0.1, 1e4), (2, 1e12), (1e5, 2), (3e6, 1e6)])
@pytest.mark.parametrize("n", [2, 60])
def test_a_beta_fit_solves_the_likelihood_equations(a, b, n):
    data = np.clip(Beta(a, b).sample(n, rng=6), 1e-300, 1 - 1e-16)
    fit = Beta.fit(data)
    with mpmath.workdps(80):
        logs = [mpmath.fsum(f(x) for x in data.tolist()) / n for f in (mpmath.log, lambda x: mpmath.log1p(-x))]

        def equations(u, v):
            shapes = fit.alpha * u, fit.beta * v
            return [
                (mpmath.digamma(s) - mpmath.digamma(sum(shapes))) / m - 1 for s, m in zip(shapes, logs, strict=True)
            ]

        assert [float(ratio) for ratio in mpmath.findroot(equations, (1, 1))] == pytest.approx([1, 1], rel=1e-7)


@pytest.mark.parametrize("n", [1, 63, 64, 65, 1000])
@pytest.mark.parametrize("shapes", [(0.005, 1), (1, 0.1), (2, 1e15), (1e9, 2)])
def test_logs_of_products_keep_their_digits(n, shapes):
    data = np.clip(Beta(*shapes).sample(n, rng=8), 5e-324, 1 - 1e-16)
    assert_allclose(log_sums(data, None, 1), [math.fsum(np.log(data)), math.fsum(np.log1p(-data))], rtol=1e-14)
    for bad in (0, 1, -0.5, 2, np.nan):
        assert np.isnan(log_sums(np.append([bad, bad], data), None, 1)).all()


def test_a_beta_fit_to_nearly_constant_data():
    data = np.array([[0.3 - 1e-9, 0.2], [0.3 + 1e-9, 0.5]])
    fits = Beta.fit(data)
    assert (fits[0].mean, fits[0].sd) == pytest.approx((0.3, 1e-9), rel=1e-6, abs=0)
    assert_same(fits[1], Beta.fit(data[:, 1]))


@given(st.sampled_from([Gaussian, Laplace]), st.floats(-30, 30), st.floats(0.01, 10), st.integers(2, 30), st.booleans())
def test_map_beats_every_point_of_a_grid(family, centre, width, n, known):
    data, prior = Gaussian(1, 1).sample(n, rng=7), family(centre, width)

    def log_posterior(means):
        sds = 1.5 if known else np.sqrt(((data[:, None] - means) ** 2).mean(axis=0))
        return Gaussian(means, sds).log_prob(data[:, None]).sum(axis=0) + prior.log_prob(means)

    fit = Gaussian.fit(data, prior, sd=1.5 if known else None)
    assert (
        prior.log_prob(fit.mean) - fit.nll(data) >= log_posterior(np.linspace(centre, data.mean(), 2001)).max() - 1e-9
    )


def test_a_strong_l1_prior_gives_exactly_its_centre():
    assert Gaussian.fit([0.1, 0.4], Laplace(0, 0.01), sd=1).mean == 0
    assert_allclose(Gaussian.fit([[0.1, 5], [0.3, 7]], Laplace(0, 1), sd=1).mean, [0, 5.5])
    assert Gaussian.fit([0.1, 0.4], Gaussian([0, 1], 1)).shape == (2,)


def test_pseudo_counts():
    assert_allclose(Categorical.fit([0, 0, 1], prior=[1, 1, 1]).probs, [3 / 6, 2 / 6, 1 / 6])
    assert_allclose(Categorical.fit([0, 0, 1], n_classes=3).probs, [2 / 3, 1 / 3, 0])
    assert Categorical.fit([1000, 3]).prob(1000) == 0.5
    assert Bernoulli.fit([0, 0], prior=Beta(0.5, 0.5)).p == 0
    assert Bernoulli.fit([1, 1, 0], prior=Beta(1, 1)) == Bernoulli.fit([1, 1, 0])


@pytest.mark.parametrize("value", [0.1, 1 / 3, 0.999, 1e-9])
@pytest.mark.parametrize("n", [1, 7, 200_001])
def test_constant_data(value, n):
    data = np.full(n, value)
    for family in (Gaussian, Laplace, Beta):
        with pytest.raises(ValueError, match="data is constant"):
            family.fit(data)
        with pytest.raises(ValueError, match="data is constant"):
            family.fit(np.append(data, 0.5), sample_weight=np.append(np.full(n, 0.3), 0))
    assert (Gaussian.fit(data, sd=2), Laplace.fit(data, scale=2)) == (Gaussian(value, 2), Laplace(value, 2))
    assert (Bernoulli.fit(data > 0), Discrete.fit(data).variance) == (Bernoulli(1), 0)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Bernoulli.fit([0, 0.5]), ValueError, r"data\[1\] is 0.5"),
        (lambda: Bernoulli.fit([0, 1], prior=(2, 2)), TypeError, "prior must be a Beta"),
        (lambda: Bernoulli.fit([0], Beta(0.5, 0.5), sample_weight=[0.1]), ValueError, "no single peak"),
        (lambda: Beta.fit([0.5, 1]), ValueError, r"data\[1\] is 1.0, but .* strictly between"),
        (lambda: Categorical.fit([0, -1]), ValueError, r"data\[1\] is -1"),
        (lambda: Categorical.fit([0, 1.5]), ValueError, "Discrete.fit"),
        (lambda: Categorical.fit([0, 10**15]), ValueError, r"data\[1\]"),
        (lambda: Categorical.fit([0, 2], prior=[1, 1]), ValueError, "from 0 to 1"),
        (lambda: Categorical.fit([0], prior=[1, 1], n_classes=3), ValueError, "one for each class"),
        (lambda: Categorical.fit(np.eye(2)), ValueError, "1-D"),
        (lambda: Gaussian.fit([1, np.inf]), ValueError, r"data\[1\] is inf"),
        (lambda: Gaussian.fit([[1, 2], [3, 2]]), ValueError, r"data\[:, 1\] is constant"),
        (lambda: Gaussian.fit([1, 2], prior=Beta(1, 1)), TypeError, "prior must be a Gaussian or a Laplace"),
        (lambda: Gaussian.fit([1, 2], sample_weight=[1]), ValueError, "data has 2 values and sample_weight has 1"),
        (lambda: Gaussian.fit([1, 2], sample_weight=[1, -1]), ValueError, r"sample_weight\[1\] is -1"),
        (lambda: Gaussian.fit([1, 2], sample_weight=[0, 0]), ValueError, "zero for every row"),
        (lambda: Gaussian.fit([1, 2], sample_weight=[1e308, 1e308]), ValueError, "rescale"),
        (lambda: Gaussian.fit([1, 2], Gaussian([0, 1], 1), sd=[1, 2, 3]), ValueError, "prior has shape"),
        (lambda: Gaussian(0, 1).nll([1], workers=0), ValueError, "workers"),
        (lambda: Gaussian(0, 1).nll([1], reduction="none"), ValueError, "reduction"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("family", [Bernoulli, Beta, Gaussian, Laplace])
def test_a_fit_to_a_data_frame_finds_its_columns_in_any_order(family):
    data = pd.DataFrame({"u": [0.1, 0.2, 0.6], "v": [0.9, 0.7, 0.4]})
    data = data > 0.5 if family is Bernoulli else data
    fitted = family.fit(data)
    assert fitted.nll(data[["v", "u"]]) == pytest.approx(fitted.nll(data))


def test_a_labelled_prior_and_sd_follow_the_columns():
    data = pd.DataFrame({"u": [0.0, 2.0], "v": [10.0, 30.0]})
    fitted = Gaussian.fit(data, Gaussian(pd.Series({"v": 20, "u": 1}), 1), sd=pd.Series({"v": 3, "u": 2}))
    np.testing.assert_allclose([fitted.mean, fitted.sd], [[1, 20], [2, 3]])


def test_weighted_medians_of_long_columns_are_those_of_the_repeated_rows():
    rng = np.random.default_rng(0)
    data, weights = rng.normal(size=(40_000, 2)), rng.integers(3, size=40_000)
    expected = np.median(np.repeat(data, weights, axis=0), axis=0)
    np.testing.assert_allclose(Laplace.fit(data, sample_weight=weights).loc, expected)

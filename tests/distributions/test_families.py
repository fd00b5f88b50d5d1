"""What every distribution offers, against SciPy and mpmath, and at the edges."""

import dataclasses
import itertools
import math
import pickle

import mpmath
import numpy as np
import pandas as pd
import polars as pl
import pytest
from awkward import layouts
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from numpy.testing import assert_allclose, assert_array_equal
from reference.distributions import LOG_PROB
from scipy import integrate, stats

from statkern.distributions import Bernoulli, Beta, Categorical, Discrete, Gaussian, Laplace, blocks

TWINS = [
    (Gaussian(1, 2), stats.norm(1, 2)),
    (Laplace(-1, 0.5), stats.laplace(-1, 0.5)),
    (Beta(5, 2), stats.beta(5, 2)),
    (Beta(0.3, 1), stats.beta(0.3, 1)),
    (Beta(40, 700), stats.beta(40, 700)),
    (Bernoulli(0.8), stats.bernoulli(0.8)),
    (Categorical([0.2, 0, 0.5, 0.3]), stats.rv_discrete(values=([0, 2, 3], [0.2, 0.5, 0.3]))),
    (Discrete([2, -1, 0.5, 2], [0.1, 0.2, 0.3, 0.4]), stats.rv_discrete(values=([-1, 0.5, 2], [0.2, 0.3, 0.5]))),
]
POINTS = np.array([-30, -1, -0.5, 0, 1e-9, 0.05, 0.5, 0.9, 1, 1.5, 2, 3, 4, np.nan])
LEVELS = np.array([1e-12, 0.01, 0.3, 0.51, 0.9, 1, np.nan])
each_twin = pytest.mark.parametrize(("ours", "theirs"), TWINS, ids=[repr(ours) for ours, _ in TWINS])
each_one = pytest.mark.parametrize("ours", [ours for ours, _ in TWINS], ids=repr)


@each_twin
def test_matches_scipy_on_arrays_and_scalars(ours, theirs):
    with np.errstate(divide="ignore"):
        logs = (getattr(theirs, "logpdf", None) or theirs.logpmf)(POINTS)
    cdf, quantiles = theirs.cdf(POINTS), np.append(theirs.ppf(LEVELS[:-1]), np.nan)
    for method, points, expected in [
        (ours.log_prob, POINTS, logs),
        (ours.prob, POINTS, np.exp(logs)),
        (ours.cdf, POINTS, cdf),
        (ours.quantile, LEVELS, quantiles),
    ]:
        assert_allclose(method(points), expected, rtol=1e-11)
        scalars = [method(x) for x in points.tolist()]
        assert {type(value) for value in scalars} == {float}
        assert_allclose(scalars, expected, rtol=1e-11)
    assert (ours.mean, ours.variance, ours.sd) == pytest.approx((theirs.mean(), theirs.var(), theirs.std()))
    assert ours.entropy() == pytest.approx(theirs.entropy(), rel=1e-11)
    assert ours.entropy(base=2) == pytest.approx(theirs.entropy() / math.log(2))
    assert ours.interval(0.9) == pytest.approx(theirs.interval(0.9))


@each_one
def test_infinite_points_are_outside_the_support(ours):
    for ends in ([-np.inf, np.inf], np.float32([-np.inf, np.inf])):
        assert_array_equal([ours.log_prob(ends), ours.prob(ends), ours.cdf(ends)], [[-np.inf] * 2, [0, 0], [0, 1]])
    assert (ours.prob(math.inf), ours.cdf(-math.inf), ours.cdf(math.inf)) == (0, 0, 1)
    assert ours.log_prob(np.empty((0, 3))).shape == (0, 3)


@each_one
def test_samples_follow_the_cdf(ours):
    draws = ours.sample(20_000, rng=0)
    cuts = ours.quantile([0.1, 0.3, 0.6, 0.9])
    assert_allclose((draws[:, None] <= cuts).mean(axis=0), ours.cdf(cuts), atol=0.015)
    assert np.all(ours.prob(draws) > 0)
    assert_array_equal(draws, ours.sample(20_000, np.random.default_rng(0)))
    assert type(ours.sample(rng=0)) is (int if isinstance(ours, (Bernoulli, Categorical)) else float)


@each_one
def test_is_a_frozen_value(ours):
    copy = pickle.loads(pickle.dumps(ours))
    assert (copy, hash(copy), copy.cdf(0.5)) == (ours, hash(ours), ours.cdf(0.5))
    assert ours != Gaussian(7, 7)
    for name in (dataclasses.fields(ours)[0].name, "shape"):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(ours, name, 1)


def test_parameters_are_copied_and_read_only():
    means = np.zeros(3)
    ours = Gaussian(means, 1)
    means += 1
    assert not ours.mean.any()
    assert not ours.mean.flags.writeable


@each_one
def test_layouts_and_containers_do_not_matter(ours):
    points = POINTS.reshape(2, 7)
    for method in (ours.log_prob, ours.cdf):
        for _, held in [*layouts(points), ("list", points.tolist()), ("pandas", pd.DataFrame(points))]:
            assert_array_equal(method(held), method(points))
        assert_array_equal(method(pl.Series([0, 1, None])), method([False, True, None]))


@given(mutually_broadcastable_shapes(num_shapes=3, max_dims=3, max_side=5), st.sampled_from([Gaussian, Laplace, Beta]))
def test_broadcasting_across_blocks(shapes, family):
    rng = np.random.default_rng(0)
    x, a, b = (np.asfortranarray(rng.uniform(0.1, 0.9, shape)).reshape(shape) for shape in shapes.input_shapes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "_BLOCK", 11)
        logs = family(a, b).log_prob(x, workers=2)
    assert np.shape(logs) == shapes.result_shape
    assert_allclose(logs, LOG_PROB[family.__name__](x, a, b), atol=1e-13)


@pytest.mark.parametrize(
    "many",
    [Gaussian(0, [1, 2, 3]), Laplace([0, 1, 2], 2), Beta([0.5, 2, 9], 3), Bernoulli([0, 0.3, 1]),
     Categorical([[1, 0], [0.3, 0.7], [0, 1]])],
    ids=repr,
)  # fmt: skip
def test_an_array_of_distributions_acts_as_its_members(many):
    members = [many[i] for i in range(3)]
    for method, points in [("log_prob", POINTS), ("prob", POINTS), ("cdf", POINTS), ("quantile", LEVELS)]:
        expected = np.transpose([getattr(one, method)(points) for one in members])
        assert_allclose(getattr(many, method)(points[:, None]), expected, rtol=1e-15)
    for name in ("variance", "sd", "mode"):
        assert_allclose(getattr(many, name), [getattr(one, name) for one in members])
    assert_allclose(many.entropy(), [one.entropy() for one in members])
    assert_allclose(many.kl(members[1]), [one.kl(members[1]) for one in members])
    assert_allclose(many.sample((4000, 3), rng=0).mean(axis=0), many.mean, atol=0.2)
    assert many.sample(rng=0).shape == many.shape == (3,)


def test_pandas_parameters_are_paired_by_label():
    predicted, truth = pd.Series([1.0, 5.0], ["a", "b"]), pd.Series([5.0, 1.0], ["b", "a"])
    model = Gaussian(predicted, 1)
    assert model.nll(truth) == pytest.approx(Gaussian(0, 1).nll([0, 0]))
    assert_array_equal(model.cdf(truth), [0.5, 0.5])
    assert_array_equal(model.kl(Gaussian(truth, 1)), [0, 0])
    assert_array_equal(Beta(1, 1).update(predicted, truth).update(truth, 0).alpha, [3, 11])
    with pytest.raises(ValueError, match="by position"):
        model.nll(truth.reset_index(drop=True))


def test_results_follow_the_order_of_pandas_data():
    frame = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 7.0]})
    expected = Gaussian(frame.mean().to_numpy(), frame.std().to_numpy()).log_prob(frame.to_numpy())
    by_column = Gaussian(frame.mean(), frame.std()[::-1])
    assert_array_equal(by_column.log_prob(frame[["b", "a"]]), expected[:, ::-1])
    assert_array_equal(Gaussian(frame, frame.std()[::-1]).cdf(frame.iloc[::-1, ::-1]), np.full((2, 2), 0.5))
    rows = Categorical(pd.DataFrame([[0.5, 0.5], [0.1, 0.9]], index=[5, 6]))
    assert rows.nll(pd.Series([1, 0], [6, 5]), sample_weight=[1, 0]) == pytest.approx(-math.log(0.9))


@pytest.mark.parametrize(
    ("p", "q"),
    [(Gaussian(1, 2), Gaussian(-1, 0.7)), (Laplace(1, 2), Laplace(0, 2.5)), (Beta(2, 5), Beta(30, 3)),
     (Beta(50, 1.5), Beta(0.5, 2))],
    ids=repr,
)  # fmt: skip
def test_kl_matches_its_integral(p, q):
    ends = np.sort([*p.quantile([1e-14, 1 - 1e-14]), p.mode, p.mean, np.clip(q.mode, *p.interval())])
    pieces = itertools.pairwise(ends)
    expected = sum(integrate.quad(lambda x: p.prob(x) * (p.log_prob(x) - q.log_prob(x)), a, b)[0] for a, b in pieces)
    assert p.kl(q) == pytest.approx(expected, rel=1e-7)
    assert p.kl(p) == 0


def test_kl_of_finite_distributions():
    assert Bernoulli(0.5).kl(Bernoulli(0.9)) == pytest.approx(math.log(5 / 3))
    assert Bernoulli(0).kl(Bernoulli(0.5), base=2) == pytest.approx(1)
    assert Bernoulli(0.5).kl(Bernoulli(1)) == math.inf
    assert Discrete([5, 7]).kl(Discrete([7, 6, 5, 4])) == pytest.approx(math.log(2))
    assert Discrete([5, 7]).kl(Discrete([5, 6])) == math.inf


def test_kl_of_near_and_far_scales():
    assert Gaussian(0, 1 + 1e-6).kl(Gaussian(0, 1)) == pytest.approx(1e-12, rel=1e-5, abs=0)
    assert Gaussian(0, 1e-200).kl(Gaussian(0, 1e200)) == pytest.approx(400 * math.log(10) - 0.5)
    assert Laplace(1e-6, 1).kl(Laplace(0, 1)) == pytest.approx(5e-13, rel=1e-5, abs=0)
    assert Gaussian(0, 1e200).kl(Gaussian(0, 1e-200)) == math.inf


@pytest.mark.parametrize(("a", "b"), [(1e-3, 1e-2), (0.5, 14), (15, 16), (3, 1e9), (1e9, 3), (4e5, 6e5), (1e12, 3e12)])
def test_beta_keeps_its_digits_at_any_counts(a, b):
    ours, other = Beta(a, b), Beta(a * 1.001, b)
    with mpmath.workdps(50):
        a, b, c, psi = mpmath.mpf(a), mpmath.mpf(b), mpmath.mpf(other.alpha), mpmath.digamma
        for x in np.clip(ours.mean + ours.sd * np.array([-3, -0.2, 0, 4]), 1e-200, 1 - 1e-13).tolist():
            exact = (a - 1) * mpmath.log(x) + (b - 1) * mpmath.log1p(-x) - mpmath.log(mpmath.beta(a, b))
            assert ours.log_prob(x) == pytest.approx(float(exact), rel=1e-14, abs=1e-14 * (3 + math.sqrt(min(a, b))))
        entropy, cross = (
            mpmath.log(mpmath.beta(c, b)) - (c - 1) * (psi(a) - psi(a + b)) - (b - 1) * (psi(b) - psi(a + b))
            for c in (a, c)
        )
        assert ours.entropy() == pytest.approx(float(entropy), rel=1e-13)
        assert ours.kl(other) == pytest.approx(float(cross - entropy), rel=1e-11, abs=1e-12)


def test_beta_modes_and_ends():
    cases = [
        (2, 3, 1 / 3),
        (1, 3, 0),
        (0.5, 3, 0),
        (0.5, 1, 0),
        (3, 1, 1),
        (1, 0.5, 1),
        (1, 1, np.nan),
        (0.5, 0.2, np.nan),
    ]
    a, b, mode = np.transpose(cases)
    assert_allclose(Beta(a, b).mode, mode)
    assert_allclose(Beta([0.5, 1, 2], 3).prob(0), [np.inf, 3, 0])
    assert_allclose(Beta(3, [0.5, 1, 2]).prob(1), [np.inf, 3, 0])


def test_the_largest_integers_are_beyond_every_class():
    coin = Categorical([0.5, 0.5])
    assert_array_equal(coin.cdf(np.array([2**63 - 1, -(2**63)])), [1, 0])
    assert_array_equal(coin.cdf(np.array([2**64 - 1], np.uint64)), [1])


def test_certain_outcomes():
    for p in (0, 1):
        for sure in (Bernoulli(p), Categorical([1 - p, p]), Discrete([0, 1], [1 - p, p])):
            assert (sure.log_prob(p), sure.log_prob(1 - p), sure.entropy(), sure.variance) == (0, -math.inf, 0, 0)
            assert (sure.nll([p, p]), sure.nll([0, 1]), sure.mode) == (0, math.inf, p)
            assert {*sure.quantile([0, 0.5, 1]), *sure.sample(50, rng=0)} == {p}
    assert Bernoulli(1e-300).log_prob(0) == -1e-300


def test_a_quantile_at_a_step_is_not_moved_by_rounding():
    for faces in (3, 6, 10, 49, 1000):
        values = np.arange(1, faces + 1)
        assert_array_equal(Discrete(values).quantile(values / faces), values)
    assert Bernoulli(0.9).quantile(0.1) == 0


def test_rounded_probabilities_are_kept_and_do_not_shift_the_mean():
    thirds = Discrete([1000, 1001, 1002], [0.33] * 3)
    assert (thirds.prob(1000), thirds.mean, thirds.cdf(1002)) == pytest.approx((0.33, 1001, 1))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Bernoulli(1.2), ValueError, r"p is 1.2, but it must lie in \[0, 1\]"),
        (lambda: Bernoulli("0.5"), TypeError, "p must hold real numbers"),
        (lambda: Gaussian(0, 0), ValueError, "sd is 0.0, but it must be positive"),
        (lambda: Gaussian([0, None], 1), ValueError, r"mean\[1\] is missing"),
        (lambda: Gaussian([0, 1], [1, 2, 3]), ValueError, r"mean has shape \(2,\) and sd has shape \(3,\)"),
        (lambda: Laplace(math.inf, 1), ValueError, "loc is inf"),
        (lambda: Beta(1, [[1, -1]]), ValueError, r"beta\[0, 1\] is -1.0"),
        (lambda: Beta(1, 1).update(3, -1), ValueError, "failures is -1.0"),
        (lambda: Categorical([3, 4]), ValueError, "normalize=True"),
        (lambda: Categorical([[0.5, 0.5], [0.5, 0.4]]), ValueError, r"probs\[1\] sums to 0.9"),
        (lambda: Categorical([0, 0], normalize=True), ValueError, "sums to 0"),
        (lambda: Categorical([]), ValueError, "probs is empty"),
        (lambda: Categorical([1]).kl(Categorical([0.5, 0.5])), ValueError, "classes"),
        (lambda: Discrete([1, 2], [1]), ValueError, "each value needs one"),
        (lambda: Discrete([]), ValueError, "at least one"),
        (lambda: Gaussian(0, 1).quantile([0.5, 95]), ValueError, r"q\[1\] is 95"),
        (lambda: Gaussian(0, 1).interval(95), ValueError, "0.95"),
        (lambda: Gaussian(0, 1).log_prob(1j), TypeError, "complex"),
        (lambda: Gaussian(0, 1).entropy(base=1), ValueError, "base"),
        (lambda: Gaussian(0, 1).kl(Laplace(0, 1)), TypeError, "other must be a Gaussian"),
        (lambda: Gaussian([0, 1], 1).cdf([1, 2, 3]), ValueError, r"x has shape \(3,\)"),
        (lambda: Gaussian([0, 1], 1).sample(5), ValueError, r"\(5, 2\)"),
        (lambda: Gaussian(0, 1).sample(-1), ValueError, "size"),
        (lambda: Gaussian(0, 1)[0], TypeError, "one distribution"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_beta_cdf_at_counts_past_scipy():
    belief = Beta(1e17, 3e17)
    assert belief.cdf(0.25) == pytest.approx(0.5)
    np.testing.assert_allclose(belief.cdf([0.25, 0.25 + belief.sd, np.nan]), [0.5, 0.8413447, np.nan], rtol=1e-6)


@pytest.mark.parametrize("z", [-3, 0, 2])
def test_beta_cdf_keeps_its_skew_at_huge_counts(z):
    alpha, beta = 10**11, 3 * 10**11
    belief = Beta(alpha, beta)
    x = 0.25 + z * belief.sd
    with mpmath.workdps(40):
        log_norm = mpmath.log(mpmath.beta(alpha, beta))
        right = mpmath.quad(
            lambda t: mpmath.exp((alpha - 1) * mpmath.log(t) + (beta - 1) * mpmath.log1p(-t) - log_norm),
            np.linspace(x - 12 * belief.sd, x, 5).tolist(),
        )
    assert belief.cdf(x) == pytest.approx(float(right), rel=1e-8)

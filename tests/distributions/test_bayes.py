"""Bayes' rule, joint tables, and the race between two Betas."""

import math

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special

from statkern.distributions import Bernoulli, Beta, Categorical, Discrete, Joint, bayes


def exact_race(a, b, c, d):
    """P(Beta(a, b) > Beta(c, d)) for a whole a, where the survival function is a finite sum."""
    with mpmath.workdps(40):
        b, c, d = map(mpmath.mpf, (b, c, d))
        term, total = mpmath.beta(c, b + d) / mpmath.beta(c, d), 0
        for i in range(a):
            total += term
            term *= (b + i) * (c + i) / ((i + 1) * (b + c + d + i))
        return float(total)


shapes = st.floats(-3, 7).map(lambda exponent: 10**exponent)


@given(st.integers(1, 300), shapes, shapes, shapes)
def test_prob_greater_matches_a_finite_sum(a, b, c, d):
    exact = exact_race(a, b, c, d)
    assert Beta(a, b).prob_greater(Beta(c, d)) == pytest.approx(exact, rel=1e-10, abs=1e-300)
    assert Beta(d, c).prob_greater(Beta(b, a)) == pytest.approx(exact, rel=1e-10, abs=1e-300)
    assert Beta(c, d).prob_greater(Beta(a, b)) == pytest.approx(1 - exact, abs=1e-10)


@pytest.mark.parametrize("clicks", [5000, 5100, 4900, 7000])
def test_prob_greater_at_a_million_counts(clicks):
    arms = 5000, 995_000, clicks + 0.5, 1e6 - clicks
    assert Beta(*arms[:2]).prob_greater(Beta(*arms[2:])) == pytest.approx(exact_race(*arms), rel=1e-11, abs=0)


def test_prob_greater_tends_to_the_gaussian_answer():
    x, y = Beta(1e11, 1e11), Beta(1e11 + 3e5, 1e11 - 3e5)
    assert x.prob_greater(y) == pytest.approx(special.ndtr((x.mean - y.mean) / math.hypot(x.sd, y.sd)), abs=1e-9)
    with pytest.raises(ValueError, match="at most 1e"):
        Beta(1e14, 1e14).prob_greater(x)


def test_many_items_update_and_race_at_once():
    rng = np.random.default_rng(0)
    clicks, skips = rng.integers(0, 50, (2, 50_000))
    items = Beta(1, 2).update(clicks, skips)
    assert_allclose(items.mean, (clicks + 1) / (clicks + skips + 3))
    assert_allclose(items.prob_greater(Beta(1, 1)), items.mean, rtol=1e-12)
    assert_allclose(items.prob_greater(items), 0.5)
    assert items[:0].prob_greater(Beta(1, 1)).shape == (0,)


def test_ten_thousand_observations_do_not_underflow():
    flips, rates = np.arange(10_000) < 7020, np.array([0.5, 0.7, 0.705, 1.0])
    result = bayes([0.4, 0.3, 0.2, 0.1], log_likelihood=Bernoulli(rates).log_prob(flips[:, None]).sum(axis=0))
    joint = [
        w * mpmath.mpf(p) ** 7020 * (1 - mpmath.mpf(p)) ** 2980
        for w, p in zip([0.4, 0.3, 0.2, 0.1], rates, strict=True)
    ]
    assert_allclose(result.posterior, [float(term / sum(joint)) for term in joint], rtol=1e-8)
    assert result.log_evidence == pytest.approx(float(mpmath.log(sum(joint))))
    assert result.log_posterior[0] == pytest.approx(float(mpmath.log(joint[0] / sum(joint))))


def test_huge_log_likelihoods_keep_the_prior():
    assert_allclose(bayes([0.25, 0.75, 0], log_likelihood=[-1e18, -1e18, 0]).posterior, [0.25, 0.75, 0])


def test_priors_of_each_kind_and_many_problems():
    expected = [[1 / 7, 6 / 7], [1, 0]]
    for prior in ([0.25, 0.75], Categorical([0.25, 0.75]), Discrete([9, 2], [0.25, 0.75])):
        result = bayes(prior, [[1, 2], [3, 0]])
        assert_allclose(result.posterior, expected)
        assert_allclose(result.evidence, [1.75, 0.75])
    by_label = bayes(pd.Series({"a": 1, "b": 3}), pd.Series({"b": 2, "a": 1}), normalize=True)
    assert_allclose(by_label.posterior, expected[0])


def test_joint_table():
    table = np.array([[0.1, 0.2, 0.0], [0.3, 0.1, 0.3]])
    joint = Joint(table)
    assert_allclose(joint.marginal(0), [0.3, 0.7])
    assert_allclose(joint.marginal(-1), [0.4, 0.3, 0.3])
    assert_allclose(joint.conditional(0, 1), [3 / 7, 1 / 7, 3 / 7])
    assert_allclose(joint.conditional(1, 2), [0, 1])
    separate = joint.marginal(0).entropy(base=2) + joint.marginal(1).entropy(base=2)
    assert joint.mutual_information(base=2) == pytest.approx(separate - joint.entropy(base=2))
    assert not joint.is_independent()


def test_independence_is_judged_cell_by_cell():
    product = Joint(np.outer([1 / 3, 2 / 3, 0], [0.1, 0.9]))
    assert product.is_independent()
    assert product.mutual_information() == pytest.approx(0, abs=1e-15)
    assert not Joint([[1 - 1e-12, 0], [0, 1e-12]]).is_independent()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: bayes([1, 0], [0, 0.5]), ValueError, "evidence is zero"),
        (lambda: bayes([0.5, 0.5], [[1, 1], [0, 0]]), ValueError, r"likelihood\[1\] rules out"),
        (lambda: bayes(0.01, [0.99, 0.05]), ValueError, r"\[0.01, 0.99\]"),
        (lambda: bayes([0.5, 0.5], [0.1]), ValueError, "2 hypotheses"),
        (lambda: bayes([0.5, 0.5], [-3, -4]), ValueError, "log_likelihood"),
        (lambda: bayes([0.5, 0.5], log_likelihood=[0, np.nan]), ValueError, r"log_likelihood\[1\] is missing"),
        (lambda: bayes([0.5, 0.5]), TypeError, "either"),
        (lambda: bayes(Beta(1, 1), [0.5, 0.5]), TypeError, "Beta.update"),
        (lambda: Joint([0.5, 0.5]), ValueError, "2-D"),
        (lambda: Joint([[1, 1], [1, 1]]), ValueError, "table sums to 4"),
        (lambda: Joint([[1, 0], [0, 0]]).conditional(0, 1), ValueError, "probability zero"),
        (lambda: Joint([[1, 0], [0, 0]]).conditional(0, 2), ValueError, "index"),
        (lambda: Joint([[1]]).marginal(2), ValueError, "axis"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()

"""Textbook numbers, each to the digits that it is usually printed with, through the public API."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import statkern as stk
from statkern.distributions import Bernoulli, Beta, Categorical, Discrete, Gaussian, Joint, Laplace, bayes


def assert_prints(values, text):
    """Each value rounds to the matching number in `text`."""
    printed = text.split()
    decimals = [len(number.partition(".")[2]) for number in printed]
    assert [f"{value:.{places}f}" for value, places in zip(np.hstack([values]), decimals, strict=True)] == printed


@pytest.mark.parametrize(("faces", "mean", "variance"), [(6, 3.5, 35 / 12), (4, 2.5, 1.25)])
def test_expectation_of_a_die(faces, mean, variance):
    die = Discrete(range(1, faces + 1), [1 / faces] * faces)
    assert (die.mean, die.variance) == pytest.approx((mean, variance))


def test_conditioning_on_the_first_of_two_dice():
    counts = np.zeros((7, 13))
    for first in range(1, 7):
        counts[first, first + 1 : first + 7] = 1
    first_and_sum = Joint(counts, normalize=True)
    assert first_and_sum.marginal(1).prob(8) == pytest.approx(5 / 36)
    assert first_and_sum.conditional(0, 5).prob(8) == pytest.approx(1 / 6)
    assert not first_and_sum.is_independent()


def test_moments():
    assert (Bernoulli(0.8).mean, Bernoulli(0.8).variance, Beta(5, 2).mean) == pytest.approx((0.8, 0.16, 5 / 7))


def test_area_under_the_standard_gaussian():
    assert_prints(Gaussian(0, 1).cdf(1.6) - Gaussian(0, 1).cdf(0.4), "0.29")


def test_odds_and_logit():
    assert stk.odds(0.8) == pytest.approx(4)
    assert_prints(stk.logit(0.8), "1.386")


def test_sigmoid():
    assert_prints([stk.sigmoid(2), stk.sigmoid_derivative(2)], "0.8808 0.105")


def test_softmax():
    assert_prints(stk.softmax([2, 1, 0]), "0.665 0.245 0.090")
    assert_prints(stk.softmax([1, 0, 0]), "0.576 0.212 0.212")
    assert stk.softmax([3.5, 1.2])[0] == pytest.approx(stk.sigmoid(3.5 - 1.2))


def test_losses_are_negative_log_likelihoods():
    truth, predicted = [1.0, 2.0, 4.0], [1.5, 1.0, 4.25]
    mse, mae = stk.metrics.mse(truth, predicted), stk.metrics.mae(truth, predicted)
    assert Gaussian(predicted, 1).nll(truth, reduction="mean") == pytest.approx((mse + math.log(2 * math.pi)) / 2)
    assert Laplace(predicted, 1).nll(truth, reduction="mean") == pytest.approx(mae + math.log(2))
    for family, labels, probs, chosen in [
        (Bernoulli, [1, 0], [0.7, 0.2], 0.7 * 0.8),
        (Categorical, [2, 0], [[0.1, 0.2, 0.7], [0.5, 0.3, 0.2]], 0.7 * 0.5),
    ]:
        losses = [family(probs).nll(labels, reduction="mean"), stk.log_loss(labels, probs)]
        assert_allclose(losses, -math.log(chosen) / 2)


@pytest.mark.parametrize(
    ("heads", "tails", "likeliest", "posterior", "mode"),
    [(7, 3, 0.7, Beta(9, 5), "0.667"), (6, 2, 0.75, Beta(8, 4), "0.700")],
)
def test_maximum_likelihood_and_map_for_a_coin(heads, tails, likeliest, posterior, mode):
    flips = [1] * heads + [0] * tails
    assert Bernoulli.fit(flips).p == pytest.approx(likeliest)
    assert Bernoulli.fit(flips, prior=Beta(1, 1)).p == pytest.approx(likeliest)
    assert Beta(2, 2).update(heads, tails) == posterior
    assert_prints([posterior.mode, Bernoulli.fit(flips, prior=Beta(2, 2)).p], f"{mode} {mode}")


def test_the_likeliest_centre_is_the_mean_or_the_median():
    assert (Gaussian.fit([1, 2, 9]).mean, Laplace.fit([1, 2, 9]).loc) == (4, 2)


def test_a_prior_is_a_regulariser():
    data = [1, 2, 9]  # the minimum of Σ(x - m)²/2 is at 4; adding 2m² moves it to 12/7, and adding 6|m| to 2
    assert Gaussian.fit(data, prior=Gaussian(0, 1 / 2), sd=1).mean == pytest.approx(12 / 7)
    assert Gaussian.fit(data, prior=Laplace(0, 1 / 6), sd=1).mean == pytest.approx(2)
    assert Gaussian.fit(data, prior=Laplace(0, 1 / 13), sd=1).mean == 0
    for flat in (Gaussian(0, 1e12), Laplace(0, 1e12)):
        assert Gaussian.fit(data, prior=flat).mean == pytest.approx(4)


def test_bayes_for_a_rare_condition():
    positive = bayes([0.01, 0.99], [0.99, 0.05])
    assert_prints([positive.evidence, positive.posterior[0]], "0.0594 0.167")
    assert bayes([0.01, 0.99], [0.99, 0.01]).posterior[0] == pytest.approx(0.5)
    assert stk.metrics.precision_from_rates(0.01, 0.99, 0.01) == pytest.approx(0.5)


def test_entropy_in_bits():
    assert_prints([stk.entropy(p, base=2) for p in ([0.5, 0.5], [0.9, 0.1], [0.25] * 4)], "1.00 0.47 2.00")
    assert_prints([*Bernoulli([0.5, 0.9]).entropy(base=2), Categorical([0.25] * 4).entropy(base=2)], "1.00 0.47 2.00")


def test_cross_entropy():
    assert_prints(stk.cross_entropy([1, 0], [[0.7, 0.3], [0.3, 0.7], [0.99, 0.01]]), "0.357 1.204 0.01")
    assert_prints(stk.log_loss([1, 1, 1], [0.7, 0.3, 0.99], reduction="none"), "0.357 1.204 0.01")


@pytest.mark.parametrize(("q", "printed"), [([0.9, 0.1], "0.511 1.204 0.693"), ([0.8, 0.2], "0.223 0.916 0.693")])
def test_kl_in_nats(q, printed):
    p = [0.5, 0.5]
    assert_prints([stk.kl_divergence(p, q), stk.cross_entropy(p, q), stk.entropy(p)], printed)


def test_paired_t_on_five_seeds():
    a, b = [409, 410, 412, 410, 410], [402, 401, 405, 399, 404]
    t = stk.paired_t(a, b)
    assert (t.estimate, t.standard_error * math.sqrt(5), t.df) == pytest.approx((8, 2, 4))
    assert_prints([t.statistic, t.pvalue, *t.confidence_interval], "8.94 0.00086 5.5 10.5")
    assert_prints(stk.paired_t(a, b, alternative="greater").pvalue, "0.00043")
    ranked = stk.wilcoxon(a, b)
    assert (ranked.pvalue, ranked.min_pvalue) == pytest.approx((0.0625, 0.0625))


def compared(differences):
    return stk.compare({"old": np.zeros(len(differences)), "new": differences})["new"]


def test_a_gain_that_is_noise():
    differences = [7, -2, 9, -5, 1]
    t = stk.paired_t(differences)
    assert_prints([t.statistic, t.pvalue, *t.confidence_interval], "0.76 0.49 -5.35 9.35")
    assert compared(differences).verdict == "inconclusive"


def test_one_outlier():
    differences = [2, 3, 1, 4, 5, 30]
    assert_prints(tuple(stk.paired_t(differences)), "1.65 0.16")
    assert tuple(stk.wilcoxon(differences)) == pytest.approx((0, 0.03125))
    row = compared(differences)
    assert "wilcoxon" in row.test.lower()
    assert row.verdict == "better"


def test_paired_t_on_differences():
    t = stk.paired_t([3, 5, 4, 6, 2])
    assert_prints([t.statistic, t.pvalue, *t.confidence_interval], "5.657 0.0048 2.04 5.96")


def test_wilcoxon():
    assert tuple(stk.wilcoxon([3, 1, 5, -2, 4, 6])) == pytest.approx((2, 0.09375))


@pytest.mark.parametrize(("method", "adjusted"), [("bonferroni", [0.036, 0.09, 0.135]), ("holm", [0.036, 0.06, 0.06])])
def test_multiplicity(method, adjusted):
    pvalues = stk.adjust_pvalues([0.012, 0.030, 0.045], method=method)
    assert_allclose(pvalues, adjusted)
    assert (pvalues < 0.05).tolist() == [True, False, False]


def test_friedman():
    # AUC of C4.5 and three variants on 14 data sets: Table 6 of J. Demšar, "Statistical comparisons of classifiers
    # over multiple data sets", JMLR 7, 2006. The paper's 9.28 has no tie correction, and splits one printed tie.
    thousandths = [
        [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
        [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
        [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975, 946],
        [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
    ]
    result = stk.friedman(np.transpose(thousandths) / 1000)
    assert_prints(result.mean_ranks, "3.143 2.000 2.929 1.929")
    assert_prints([result.statistic, result.critical_difference()], "10.952 1.25")

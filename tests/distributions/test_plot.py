"""What `.plot()` draws."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from statkern.distributions import Bernoulli, Beta, Categorical, Discrete, Gaussian, Laplace


def legend(ax):
    ax.figure.canvas.draw()
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("distribution", [Gaussian(5, 1e-3), Laplace(0, 2), Beta(1, 1), Beta(5e4, 1e6)], ids=repr)
def test_the_curve_holds_the_whole_probability(distribution):
    x, y = distribution.plot().lines[0].get_data()
    assert np.trapezoid(y, x) == pytest.approx(1, abs=2e-3)


def test_poles_are_left_out():
    assert Beta(0.1, 0.5).plot().get_ylim()[1] < 10


@pytest.mark.parametrize(
    "distribution", [Bernoulli(0.8), Categorical([0.2, 0.8]), Discrete([1, 0], [0.8, 0.2])], ids=repr
)
def test_probabilities_are_points(distribution):
    assert_allclose(distribution.plot().lines[0].get_xydata(), [[0, 0.2], [1, 0.8]])


def test_prior_and_posterior_share_axes():
    ax = Beta(2, 2).plot(label="prior")
    assert Beta(9, 5).plot(ax) is ax
    assert legend(ax) == ["prior", "Beta(alpha=9, beta=5)"]
    assert ax.lines[0].get_color() != ax.lines[1].get_color()


def test_a_label_stays_text():
    assert legend(Gaussian([0, 1], 1).plot(label=r"_$\oops$")) == [r" _\$\oops\$ [0]", r" _\$\oops\$ [1]"]


def test_too_many_curves_are_refused():
    with pytest.raises(ValueError, match="pick some"):
        Beta(np.ones(1000), 1).plot()

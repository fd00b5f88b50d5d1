import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.calibration import calibration_curve

from statkern import calibration


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize(("n", "n_bins"), [(8, 3), (1003, 1), (1004, 15), (300_002, 10)])
def test_equals_sklearn(strategy, n, n_bins):
    rng = np.random.default_rng(0)
    p = rng.beta(2, 4, n)
    y = rng.random(n) < p**0.8
    table = calibration.reliability(y, p, n_bins=n_bins, strategy=strategy)
    observed, predicted = calibration_curve(y, p, n_bins=n_bins, strategy=strategy)
    assert_allclose([table.observed, table.predicted], [observed, predicted], 1e-12)
    assert_allclose(table.ece, abs(observed - predicted) @ table.count / n, 1e-12)
    assert calibration.ece(y, p, n_bins=n_bins, strategy=strategy) == table.ece
    exact = stats.binomtest(round(observed[0] * table.count[0]), table.count[0]).proportion_ci()
    assert_allclose([end[0] for end in table.confidence_interval], exact, atol=1e-9)


@pytest.mark.parametrize(
    "edges",
    [
        np.arange(1, 21) * 0.05,
        1 - np.arange(20) / 20,
        np.float32(np.arange(1, 21) / 20),
        np.float32(np.arange(1, 21) / 20).astype(float),
        np.float16(np.arange(1, 21) / 20),
    ],
)
def test_a_value_within_rounding_of_an_edge_is_on_it(edges):
    assert_array_equal(calibration.reliability(np.ones(20), edges, n_bins=20).count, np.ones(20))


def test_zero_is_in_the_first_bin_and_a_value_past_an_edge_is_in_the_next():
    assert_array_equal(calibration.reliability([0, 0, 1], [0, 0.1, 0.1 + 1e-12]).count, [2, 1])


def test_quantile_bins_keep_equal_values_together():
    table = calibration.reliability([0] * 9 + [1], [0.2] * 8 + [0.7] * 2, strategy="quantile")
    assert_array_equal(table.count, [8, 2])


def test_several_classes_are_judged_by_the_top_label():
    p = np.random.default_rng(1).dirichlet([1, 1, 1], 200)
    y = np.arange(200) % 3
    table = calibration.reliability(np.array(list("abc"))[y], p)
    assert table.ece == calibration.ece(p.argmax(axis=1) == y, p.max(axis=1))
    assert "top label" in repr(pickle.loads(pickle.dumps(table)))


@pytest.mark.parametrize(("n", "shape"), [(500, (1, 1)), (20, (1, 1)), (500, (0.2, 20)), (300, (30, 0.1))])
def test_noise_floor_is_the_mean_ece_of_a_calibrated_model(n, shape):
    rng = np.random.default_rng(2)
    p = rng.beta(*shape, n)
    members = np.maximum(np.ceil(p * 10), 1)[:, None] == np.arange(1, 11)
    simulated = abs(((rng.random((8000, n)) < p) - p) @ members).sum(axis=1).mean() / n
    assert_allclose(calibration.reliability(rng.random(n) < p, p).noise_floor, simulated, 0.03)


def test_certain_predictions_have_no_noise():
    table = calibration.reliability([0, 1, 0], [0, 1, 1])
    assert (table.noise_floor, table.ece) == (0, 1 / 3)


@pytest.mark.parametrize(
    ("p", "options", "message"),
    [([0.1, 1.2], {}, r"p\[1\] is 1.2"), ([0.1, np.nan], {}, "omit"), ([0.1, 0.2], {"n_bins": 10**9}, "at most")],
)
def test_refusals(p, options, message):
    with pytest.raises(ValueError, match=message):
        calibration.ece([0, 1], p, **options)

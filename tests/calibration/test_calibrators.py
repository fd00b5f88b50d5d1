import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special
from sklearn.isotonic import IsotonicRegression

from statkern import calibration, metrics

N = 2000


@pytest.fixture(params=["unweighted", "weighted"])
def weights(request):
    return np.random.default_rng(0).integers(4, size=N) * 0.7 if request.param == "weighted" else None


def overconfident():
    rng = np.random.default_rng(1)
    logits = rng.normal(-1, 2, N)
    return rng.random(N) < special.expit(logits), 3 * logits


@pytest.mark.parametrize("decimals", [0, 12])
def test_isotonic_equals_sklearn(weights, decimals):
    y, scores = overconfident()
    scores, new = scores.round(decimals), np.linspace(-40, 40, 999)
    calibrate = pickle.loads(pickle.dumps(calibration.fit_isotonic(y, scores, sample_weight=weights)))
    expected = IsotonicRegression(out_of_bounds="clip").fit(scores, y, weights).predict(new)
    assert_allclose(calibrate(new), expected, atol=1e-12)


@pytest.mark.parametrize("kind", ["plain", "huge", "tiny", "offset", "separated", "outlier", "constant"])
def test_platt_solves_the_likelihood_equations(kind, weights):
    y, plain = overconfident()
    scores = {
        "plain": plain,
        "huge": plain * 1e200,
        "tiny": plain * 1e-200,
        "offset": plain + 1e6,
        "separated": plain + 100 * y,
        "outlier": np.where(plain == plain.max(), 1e6, plain),
        "constant": np.ones(N),
    }[kind]
    w = np.ones(N) if weights is None else weights
    targets = np.where(y, (w @ y + 1) / (w @ y + 2), 1 / (w @ ~y + 2))
    residuals = w * (calibration.fit_platt(y, scores, sample_weight=weights)(scores) - targets)
    centred = scores - np.median(scores)
    assert_allclose([residuals.mean(), residuals @ centred / (abs(centred).sum() or 1)], 0, atol=1e-8)


@pytest.mark.parametrize("truth", [1e-3, 0.8, 3, 1e4])
def test_temperature_minimises_the_log_loss(truth, weights):
    rng = np.random.default_rng(2)
    logits = rng.normal(0, 2, (N, 5))
    logits[::2, 0] = -np.inf
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    calibrate = calibration.fit_temperature(y, logits * truth, sample_weight=weights)
    best = optimize.minimize_scalar(
        lambda t: -np.average(special.log_softmax(logits / t, axis=1)[np.arange(N), y], weights=weights), (0.5, 0.6)
    )
    assert_allclose(calibrate.temperature, best.x * truth, 1e-6)
    assert_allclose(metrics.log_loss(y, calibrate(logits * truth), sample_weight=weights), best.fun)


def test_platt_takes_weights_that_sum_to_one():
    y, scores = overconfident()
    weighted = calibration.fit_platt(y, scores, sample_weight=np.full(N, 1 / N))
    assert_allclose(weighted(scores), calibration.fit_platt(y, scores)(scores))


def test_isotonic_between_subnormal_knots():
    assert_allclose(calibration.fit_isotonic([0, 1], [0, 2.0**-1060])([2.0**-1062]), 0.25)


@pytest.mark.parametrize("fit", [calibration.fit_isotonic, calibration.fit_platt])
def test_a_constant_fit_keeps_missing_scores_missing(fit):
    assert_allclose(fit([0, 1], [3, 3])([np.nan, np.inf, -np.inf]), [np.nan, 0.5, 0.5])


@pytest.mark.parametrize("fit", [calibration.fit_isotonic, calibration.fit_platt, calibration.fit_temperature])
def test_a_fit_to_one_column_refuses_two(fit):
    with pytest.raises(ValueError, match=r"2 columns.*\[:, 1\]"):
        fit(*overconfident())([[0.3, 0.7]])


def test_one_logit_is_two_columns():
    y, logits = overconfident()
    columns = np.column_stack([-logits / 2, logits / 2])
    assert_allclose(
        calibration.fit_temperature(y, logits)(logits), calibration.fit_temperature(y, columns)(columns)[:, 1]
    )


@pytest.mark.parametrize(
    ("fit", "y", "scores", "message"),
    [
        (calibration.fit_isotonic, [1, 1], [0.1, 0.2], "only the class 1"),
        (calibration.fit_isotonic, [0, 1], np.eye(2), r"p\[:, 1\]"),
        (calibration.fit_platt, [0, 1], [0, np.inf], r"scores\[1\] is inf"),
        (calibration.fit_platt, [0, 1], np.float32([0, np.inf]), r"scores\[1\] is inf"),
        (calibration.fit_temperature, [0, 1], [[0.4, 0.6], [0.3, 0.7]], "holds probabilities"),
        (calibration.fit_temperature, [0, 1, 1], [0.4, 0.6, np.nan], "holds probabilities"),
        (calibration.fit_temperature, [0, 1], [-2, 3], "every row right"),
        (calibration.fit_temperature, [0, 1, 1], [2, -3, 1], "no better than chance"),
        (calibration.fit_temperature, [0, 1], [[-np.inf, 0], [-1, 2]], "infinite at every temperature"),
    ],
)
def test_refusals(fit, y, scores, message):
    with pytest.raises(ValueError, match=message):
        fit(y, scores)

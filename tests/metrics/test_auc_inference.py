import pickle

import numpy as np
import pytest
from coverage_metrics import coverage
from numpy.testing import assert_allclose
from reference import metrics as reference
from scipy import stats

from statkern import metrics
from statkern.metrics.padding import PaddedBeta


def two_models(n, decimals=1):
    rng = np.random.default_rng(n)
    y = np.arange(n) % 3 == 0
    a = rng.normal(0.8 * y)
    return y, a.round(decimals), (a + rng.normal(size=n)).round(decimals)


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize(("n", "method"), [(9, "asymptotic"), (400, "auto")])
def test_equals_the_quadratic_definition(n, method, paired):
    y, *models = two_models(n)[: 2 + paired]
    estimate, error = reference.delong(y, *models)
    z = (estimate - 0.5 * (not paired)) / error
    result = metrics.delong(y, *models, method=method)
    assert_allclose([result.estimate, result.standard_error, *result], [estimate, error, z, 2 * stats.norm.sf(abs(z))])
    assert_allclose(result.confidence_interval, stats.norm.interval(0.95, estimate, error))
    assert result.auc_a == metrics.roc_auc(y, models[0])
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("n", [30, 120])
def test_the_interval_ends_at_the_null_at_the_level_of_the_pvalue(n, paired):
    y, *models = two_models(n)[: 2 + paired]
    pvalue = metrics.delong(y, *models, alternative="greater").pvalue
    low, high = metrics.delong(y, *models, alternative="greater", confidence_level=1 - pvalue).confidence_interval
    assert_allclose(low, 0.5 * (not paired), atol=1e-5)
    assert high == np.inf


def test_degenerate_scores():
    y, a, _ = two_models(30)
    same = metrics.delong(y, a, a + 1)
    assert (same.estimate, same.pvalue) == (0, 1)
    perfect, backwards = metrics.delong(y, y), metrics.delong(y, ~y)
    assert 0.7 < perfect.confidence_interval.low < 0.95
    assert perfect.confidence_interval.high == 1
    assert 0 < perfect.pvalue == backwards.pvalue < 0.01
    assert metrics.delong(y, np.zeros(30)).pvalue == 1
    with pytest.raises(ValueError, match="only one row of a class"):
        metrics.delong([0, 0, 1], [1, 2, 3])


def test_extreme_gaps_stay_in_range():
    assert metrics.delong([0, 0, 1, 1], [1, 2, 3, 4], [1, 3, 2, 4]).confidence_interval == (-1, 1)
    y = np.arange(400) < 200
    assert metrics.delong(y, y, ~y).pvalue > 0


def test_padding_with_a_whole_row_is_clopper_pearson():
    beta = PaddedBeta(0.7, np.sqrt(0.7 * 0.3 / 9), 10, 1)
    assert_allclose([beta.low(0.025), 1 - beta.mirrored().low(0.025)], stats.binomtest(7, 10).proportion_ci())


def test_covers_with_five_positives():
    assert (coverage("delong", "5 of 500", 1000) > 0.93).all()

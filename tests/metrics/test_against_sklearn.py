"""Every metric equals scikit-learn's, with and without weights."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics as theirs

from statkern import metrics

N = 1003
ANIMALS = np.array(["dog", "ant", "eel", "cat"])
RATIOS = [
    (metrics.precision, theirs.precision_score),
    (metrics.recall, theirs.recall_score),
    (metrics.f1, theirs.f1_score),
]


@pytest.fixture(params=["unweighted", "weighted"])
def weighting(request):
    rng = np.random.default_rng(1)
    return {"sample_weight": rng.exponential(size=N) * (rng.random(N) < 0.9) if request.param == "weighted" else None}


def predicted_classes(classes):
    rng = np.random.default_rng(2)
    y = rng.integers(classes, size=N)
    return y, np.where(rng.random(N) < 0.6, y, rng.integers(classes, size=N))


def probabilities(classes, decimals=16):
    rng = np.random.default_rng(3)
    y = rng.integers(classes, size=N)
    odds = np.exp((rng.normal(size=(N, classes)) + (y[:, None] == np.arange(classes))).round(decimals))
    return y, odds / odds.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("classes", [2, 4, 16, 128, 300])
def test_accuracy_mcc_and_matrix(classes, weighting):
    y, p = predicted_classes(classes)
    assert_allclose(metrics.accuracy(y, p, **weighting), theirs.accuracy_score(y, p, **weighting), 1e-13)
    assert_allclose(metrics.mcc(y, p, **weighting), theirs.matthews_corrcoef(y, p, **weighting), 1e-13)
    assert_allclose(metrics.confusion_matrix(y, p, **weighting), theirs.confusion_matrix(y, p, **weighting), 1e-13)


@pytest.mark.parametrize("normalize", [None, "true", "pred", "all"])
def test_matrix_of_chosen_labels(normalize, weighting):
    y, p = (ANIMALS[codes] for codes in predicted_classes(4))
    options = {"labels": ["eel", "yak", "ant"], "normalize": normalize, **weighting}
    ours, expected = metrics.confusion_matrix(y, p, **options), theirs.confusion_matrix(y, p, **options)
    assert_allclose(ours, expected, 1e-13)
    assert ours.dtype == expected.dtype


@pytest.mark.parametrize(("ours", "reference"), RATIOS)
@pytest.mark.parametrize(
    ("names", "pos_label"), [([0, 1], 1), ([0, 1], 0), ([-1, 1], 1), (["b", "a"], "a"), ([7, 3], 7)]
)
def test_binary_ratios(ours, reference, names, pos_label, weighting):
    y, p = (np.array(names)[codes] for codes in predicted_classes(2))
    assert_allclose(ours(y, p, pos_label=pos_label, **weighting), reference(y, p, pos_label=pos_label, **weighting))


@pytest.mark.parametrize(("ours", "reference"), RATIOS)
@pytest.mark.parametrize("average", ["micro", "macro", "weighted", None])
@pytest.mark.parametrize(("labels", "zero_division"), [(None, 0), (None, np.nan), (["eel", "yak", "ant"], 1)])
def test_averaged_ratios(ours, reference, average, labels, zero_division, weighting):
    y, p = (ANIMALS[codes] for codes in predicted_classes(4))
    y[:5], p[5:9] = "owl", "bee"  # one class is never predicted, and one is never true
    options = {"average": average, "labels": labels, "zero_division": zero_division, **weighting}
    assert_allclose(ours(y, p, **options), reference(y, p, **options), 1e-13)


@pytest.mark.parametrize("decimals", [0, 16])
def test_binary_scores(decimals, weighting):
    y, p = probabilities(2, decimals)
    for ours, reference in [
        (metrics.roc_auc, theirs.roc_auc_score),
        (metrics.average_precision, theirs.average_precision_score),
        (metrics.brier, theirs.brier_score_loss),
        (metrics.log_loss, theirs.log_loss),
    ]:
        expected = reference(y, p[:, 1], **weighting)
        assert_allclose(ours(y, p[:, 1], **weighting), expected, 1e-13)
        assert_allclose(ours(y, p, **weighting), expected, 1e-13)
        assert_allclose(ours(ANIMALS[y], p[:, 1], pos_label="ant", **weighting), expected, 1e-13)
        assert_allclose(ours(ANIMALS[y], p, labels=ANIMALS[:2], **weighting), expected, 1e-13)


@pytest.mark.parametrize("average", ["micro", "macro", "weighted", None])
def test_areas_of_several_classes(average, weighting):
    y, p = probabilities(4, 0)
    options = {"average": average, **weighting}
    expected = theirs.roc_auc_score(y, p, multi_class="ovr", **options)
    assert_allclose(metrics.roc_auc(y, p, **options), expected, 1e-13)
    assert_allclose(metrics.roc_auc(ANIMALS[y], p, labels=ANIMALS, **options), expected, 1e-13)
    assert_allclose(metrics.average_precision(y, p, **options), theirs.average_precision_score(y, p, **options), 1e-13)


def test_losses_of_several_classes(weighting):
    y, p = probabilities(4)
    y = ANIMALS[y]
    each_class = [theirs.brier_score_loss(y == name, p[:, k], **weighting) for k, name in enumerate(sorted(set(y)))]
    assert_allclose(metrics.brier(y, p, **weighting), sum(each_class), 1e-13)
    expected = theirs.log_loss(y, p, **weighting)
    assert_allclose(metrics.log_loss(y, p, **weighting), expected, 1e-13)
    assert_allclose(metrics.log_loss(y, np.log(p) + 3, from_logits=True, **weighting), expected, 1e-13)


@pytest.mark.parametrize("name", ["roc_curve", "precision_recall_curve"])
@pytest.mark.parametrize("drop_intermediate", [False, True])
@pytest.mark.parametrize("decimals", [0, 16])
def test_curves(name, drop_intermediate, decimals, weighting):
    y, p = probabilities(2, decimals)
    options = {"drop_intermediate": drop_intermediate, **weighting}
    ours, expected = getattr(metrics, name)(y, p[:, 1], **options), getattr(theirs, name)(y, p[:, 1], **options)
    assert_allclose(ours[:2], expected[:2], 1e-13)
    assert_array_equal(ours.thresholds, expected[2])


@pytest.mark.parametrize(
    ("ours", "reference"),
    [
        (metrics.mse, theirs.mean_squared_error),
        (metrics.rmse, theirs.root_mean_squared_error),
        (metrics.rmsle, theirs.root_mean_squared_log_error),
        (metrics.mae, theirs.mean_absolute_error),
        (metrics.r2, theirs.r2_score),
    ],
)
def test_regression(ours, reference, weighting):
    rng = np.random.default_rng(4)
    y = rng.lognormal(size=N)
    p = y * rng.lognormal(sigma=0.3, size=N)
    assert_allclose(ours(y, p, **weighting), reference(y, p, **weighting), 1e-13)

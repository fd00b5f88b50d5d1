from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference import special as reference

import statkern as stk


def classification(n, classes, from_logits):
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(n, classes) if classes else n)
    chances = reference.softmax(logits) if classes else reference.sigmoid(logits)
    labels = rng.integers(classes or 2, size=n)
    return labels, logits if from_logits else chances, reference.log_loss(labels, chances)


def finite_differences(function, x):
    nudges = 1e-6 * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(np.sum(function(x + h)) - np.sum(function(x - h))) / 2e-6 for h in nudges], x.shape)


@pytest.mark.parametrize("from_logits", [False, True])
@pytest.mark.parametrize(("n", "classes"), [(1, 0), (140_001, 0), (1, 3), (37, 5), (70_001, 3), (5, 300)])
def test_log_loss_is_its_definition(n, classes, from_logits):
    labels, predictions, exact = classification(n, classes, from_logits)
    weights = np.arange(1.0, n + 1)
    for dtype, order, label_type in ("d", "C", "i8"), ("f", "F", "f8"), ("f", "C", "u2"):
        arguments = labels.astype(label_type), np.asarray(predictions, dtype, order=order)
        for options, expected in [
            ({}, exact.mean()),
            ({"reduction": "sum"}, exact.sum()),
            ({"sample_weight": weights}, np.average(exact, weights=weights)),
            ({"reduction": "none", "sample_weight": weights}, exact * weights),
        ]:
            found = stk.log_loss(*arguments, from_logits=from_logits, **options)
            assert found.dtype == dtype
            assert_allclose(found, expected, rtol=300 * np.finfo(dtype).eps)


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("weights", [None, [1, 0, 2.5, 1]])
@pytest.mark.parametrize("from_logits", [False, True])
@pytest.mark.parametrize("classes", [0, 3])
def test_log_loss_gradient(classes, from_logits, weights, reduction):
    labels, predictions, _ = classification(4, classes, from_logits)
    options = {"from_logits": from_logits, "sample_weight": weights, "reduction": reduction}
    loss, gradient = stk.log_loss(labels, predictions, return_grad=True, **options)
    assert_array_equal(loss, stk.log_loss(labels, predictions, **options))
    assert_allclose(gradient, finite_differences(lambda x: stk.log_loss(labels, x, **options), predictions), atol=1e-7)


def test_a_gradient_made_in_blocks():
    labels, logits, _ = classification(70_001, 3, True)
    _, gradient = stk.log_loss(labels, logits, from_logits=True, return_grad=True, workers=2)
    assert_allclose(gradient * len(labels), reference.softmax(logits) - np.eye(3)[labels], rtol=1e-12)


def test_confident_predictions_are_not_clipped():
    assert stk.log_loss([1], np.float32([1e-20])) == pytest.approx(20 * np.log(10))
    assert_allclose(stk.log_loss([0], [1e-20]), 1e-20, rtol=1e-15)
    assert stk.log_loss([1, 0], [0.0, 0.5]) == stk.log_loss([0], [[-np.inf, 0]], from_logits=True) == np.inf
    loss, gradient = stk.log_loss([0], [[50, 0]], from_logits=True, return_grad=True)
    assert_allclose([loss, *gradient[0]], np.exp(-50) * np.array([1, -1, 1]), rtol=1e-15)


def test_zero_weight_leaves_out_an_infinite_loss():
    loss, gradient = stk.log_loss([1, 1], [0.0, 0.5], sample_weight=[0, 3], return_grad=True)
    assert_allclose([loss, *gradient], [np.log(2), 0, -2])


@pytest.mark.parametrize("from_logits", [False, True])
@pytest.mark.parametrize("classes", [0, 3])
def test_a_missing_label_or_prediction_spoils_its_own_example(classes, from_logits):
    labels, predictions, _ = classification(3, classes, from_logits)
    predictions.flat[-1] = np.nan
    losses, gradient = stk.log_loss(
        [None, *labels[1:]], predictions, from_logits=from_logits, reduction="none", return_grad=True
    )
    assert np.isnan(losses).tolist() == np.isnan(gradient.reshape(3, -1)).all(1).tolist() == [True, False, True]


def test_other_shapes_of_labels():
    labels, chances, exact = classification(6, 3, False)
    assert_allclose(stk.log_loss(np.eye(3, dtype=bool)[labels], chances), exact.mean())
    assert_allclose(stk.log_loss(labels[:, None], chances), exact.mean())
    out = np.empty((3, 2)).T
    assert stk.log_loss(labels.reshape(2, 3), chances.reshape(2, 3, 3), reduction="none", out=out) is out
    assert_allclose(out.ravel(), exact)
    assert stk.log_loss([True, False], [[0.5], [0.5]]) == stk.log_loss(1, 0.5) == np.log(2)


@pytest.mark.parametrize("shape", [(5,), (5, 3)])
def test_bpr_loss(shape):
    rng = np.random.default_rng(0)
    positive, negative = rng.normal(size=5), rng.normal(size=shape)
    loss, (up, down) = stk.bpr_loss(positive, negative, return_grad=True)
    assert_allclose(loss, -reference.log_sigmoid(positive - negative.T).mean(), rtol=1e-14)
    assert_allclose(up, finite_differences(lambda x: stk.bpr_loss(x, negative), positive), atol=1e-8)
    assert_allclose(down, finite_differences(lambda x: stk.bpr_loss(positive, x), negative), atol=1e-8)


def test_bpr_loss_widens_its_scores():
    assert stk.bpr_loss(np.int8([-100]), np.int8([100])) == 200
    assert_allclose(stk.bpr_loss(np.float32([0]), [0.1]), np.logaddexp(0, 0.1), rtol=1e-15)


@pytest.mark.parametrize("shape", [(1, 1), (4, 4), (3, 7)])
def test_info_nce(shape):
    similarity = np.random.default_rng(0).normal(size=shape)
    loss, gradient = stk.info_nce(similarity, temperature=0.3, return_grad=True)
    assert_allclose(loss, -reference.log_softmax(similarity / 0.3).diagonal().mean(), rtol=1e-14)
    assert_allclose(gradient, finite_differences(lambda x: stk.info_nce(x, temperature=0.3), similarity), atol=1e-7)


def test_mutual_information():
    counts = np.random.default_rng(0).integers(0, 9, (5, 7)) * [[1], [0], [1], [1], [1]]
    with np.errstate(invalid="ignore"):
        exact = reference.mutual_information(counts / counts.sum())
    assert_allclose(stk.mutual_information(counts, normalize=True), exact, rtol=1e-14)
    assert_allclose(stk.mutual_information(counts.T / counts.sum(), base=2), exact / np.log(2), rtol=1e-14)
    assert stk.mutual_information(np.outer([1, 2, 3], [4, 5]), normalize=True) == 0
    assert_allclose(stk.mutual_information([[1, 0], [0, 1e-200]]), 1e-200 * (1 + 200 * np.log(10)), rtol=3e-3)
    assert np.isnan(stk.mutual_information([[0.5, np.nan], [0, 0.5]]))


@pytest.mark.parametrize("weight", [5e-324, 1e308])
def test_a_common_weight_leaves_the_mean_as_it_is(weight):
    run = partial(stk.log_loss, [0, 1], [0.1, 0.7], return_grad=True)
    for weighted, plain in zip(run(sample_weight=[weight] * 2), run(), strict=True):
        np.testing.assert_allclose(weighted, plain, 1e-15)

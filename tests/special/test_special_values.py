"""Infinities, zeros, NaN and emptiness, in each direction that rows are walked."""

import numpy as np
import pytest
from numpy import inf, log, nan
from numpy.testing import assert_allclose, assert_array_equal

import statkern as stk

LN2 = log(2)
CASES = [  # function, options, rows, result
    (stk.softmax, {}, [[-inf, 1000, 1000]], [0, 0.5, 0.5]),
    (stk.softmax, {}, [[inf, 1e30, inf]], [0.5, 0, 0.5]),
    (stk.softmax, {"temperature": 1e-30}, [[1, 2, -inf]], [0, 1, 0]),
    (stk.softmax, {}, [[-inf, -inf, -inf]], [nan] * 3),
    (stk.softmax, {}, [[inf, nan, -inf]], [nan] * 3),
    (stk.log_softmax, {}, [[inf, 0, inf]], [-LN2, -inf, -LN2]),
    (stk.log_softmax, {}, [[-inf, -inf, -inf]], [nan] * 3),
    (stk.logsumexp, {}, [[-inf, -inf, -inf]], -inf),
    (stk.logsumexp, {}, [[inf, inf, -inf]], inf),
    (stk.logsumexp, {}, [[inf, nan, 0]], nan),
    (stk.logsumexp, {}, [[-inf, nan, -inf]], nan),
    (stk.entropy, {"base": 2}, [[0.5, -0.0, 0.5]], 1),
    (stk.entropy, {}, [[0, 1, 0]], 0),
    (stk.entropy, {}, [[0, nan, 0]], nan),
    (stk.entropy, {"normalize": True}, [[3, nan, 0]], nan),
    (stk.entropy, {"from_logits": True}, [[inf, 0, inf]], LN2),
    (stk.entropy, {"from_logits": True}, [[-inf, -inf, -inf]], nan),
    (stk.cross_entropy, {}, [[0.25, 0.75, 0], [0.5, 0.5, 0]], LN2),
    (stk.cross_entropy, {}, [[0.5, 0.5, 0], [1, 0, 0]], inf),
    (stk.cross_entropy, {}, [[1, 0, 0], [1, nan, 0]], nan),
    (stk.cross_entropy, {"from_logits": "q"}, [[1, 0, 0], [0, -inf, 0]], LN2),
    (stk.cross_entropy, {"from_logits": "q"}, [[1, 0, 0], [0, nan, 0]], nan),
    (stk.cross_entropy, {"from_logits": True}, [[0, -2000, 0], [0, -inf, 0]], inf),
    (stk.kl_divergence, {}, [[1, 0, 0], [0.5, 0.5, 0]], LN2),
    (stk.kl_divergence, {}, [[0.5, 0.5, 0], [1, 0, 0]], inf),
    (stk.kl_divergence, {}, [[0.5, 0.5, nan], [1, 0, 0]], nan),
    (stk.kl_divergence, {"normalize": True}, [[5, 5, 0], [2, 0, 0]], inf),
    (stk.kl_divergence, {"from_logits": "q"}, [[1, 0, 0], [0, -inf, 0]], LN2),
    (stk.kl_divergence, {"from_logits": "q"}, [[0, 1, 0], [0, -inf, 0]], inf),
    (stk.kl_divergence, {"from_logits": True}, [[0, -inf, -inf], [3, 3, -inf]], LN2),
    (stk.kl_divergence, {"from_logits": True}, [[0, 1, -inf], [0, 1, -inf]], 0),
    (stk.kl_divergence, {"from_logits": True}, [[inf, 1, 2], [inf, inf, 0]], LN2),
    (stk.kl_divergence, {"from_logits": True}, [[0, -2000, 0], [0, -inf, 0]], inf),
    (stk.kl_divergence, {"from_logits": True}, [[0, 0, 0], [-inf, -inf, -inf]], nan),
    (stk.kl_divergence, {"from_logits": True}, [[0, 0, nan], [0, -inf, 0]], nan),
    (stk.js_divergence, {"base": 2}, [[0.5, 0.5, 0], [0, 0, 1]], 1),
    (stk.js_divergence, {"from_logits": True}, [[0, 0, -inf], [-inf, -inf, 7]], LN2),
    (stk.js_divergence, {"from_logits": True}, [[0, nan, 0], [0, 0, 0]], nan),
]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("function", "options", "rows", "expected"), CASES)
def test_a_special_row_is_right_and_leaves_its_neighbours_alone(function, options, rows, expected, dtype):
    assert_allclose(function(*np.array(rows, dtype), **options), expected, rtol=1e-6)
    for order in "CF":
        usual = stk.softmax(np.random.default_rng(0).normal(size=(len(rows), 21, 3)).astype(dtype))
        arrays = [np.array(array, order=order) for array in usual]
        before = function(*arrays, **options)
        for array, row in zip(arrays, rows, strict=True):
            array[16] = row
        after = function(*arrays, **options)
        assert_allclose(after[16], expected, rtol=1e-6)
        assert_array_equal(np.delete(after, 16, 0), np.delete(before, 16, 0))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("function", "x", "expected"),
    [
        (stk.sigmoid, [-inf, -0.0, inf], [0, 0.5, 1]),
        (stk.log_sigmoid, [-inf, -1e30, inf], [-inf, -1e30, 0]),
        (stk.sigmoid_derivative, [-inf, 0, inf], [0, 0.25, 0]),
        (stk.logit, [0, -0.0, 0.5, 1], [-inf, -inf, 0, inf]),
        (stk.odds, [0, 0.5, 1], [0, 1, inf]),
        (stk.binary_entropy, [0, -0.0, 1], [0, 0, 0]),
    ],
)
def test_ends_of_the_domain(function, x, expected, dtype):
    assert_array_equal(function(np.array([*x, nan], dtype)), np.array([*expected, nan], dtype))


@pytest.mark.parametrize("place", range(0, 200, 13))
def test_a_nan_anywhere_in_a_long_row_spoils_it(place):
    x = np.full(200, -inf)
    x[place] = nan
    assert np.isnan(stk.logsumexp(x))


def test_empty_arrays():
    none, hollow = np.empty((0, 3)), np.empty((3, 0), np.float32)
    assert (stk.softmax(none).shape, stk.log_softmax(hollow).shape, stk.logit([]).shape) == ((0, 3), (3, 0), (0,))
    assert stk.logsumexp([]) == -inf
    assert_array_equal(stk.logsumexp(hollow), [-inf] * 3)
    assert stk.entropy(none).shape == stk.kl_divergence(none, none).shape == (0,)
    assert np.isnan(stk.entropy(hollow, from_logits=True)).all()
    assert stk.log_loss([], none, reduction="sum") == 0
    assert stk.bpr_loss([], [], reduction="none").shape == (0,)

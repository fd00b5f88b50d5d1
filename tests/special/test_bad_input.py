import re

import numpy as np
import pytest

import statkern as stk

HALF = [0.5, 0.5]
X = np.zeros((4, 6))
FROZEN = np.broadcast_to(0.0, X.shape)
REFUSALS = [
    (lambda: stk.entropy([-0.1, -2.5, -4.3]), "in [0, 1]; if these are log-probabilities, pass from_logits=True"),
    (lambda: stk.entropy([3, 1]), "if these are counts, pass normalize=True"),
    (lambda: stk.entropy([0.0, 0.0]), "p sums to 0, but a distribution must sum to 1"),
    (lambda: stk.entropy([]), "p sums to 0"),
    (lambda: stk.entropy([HALF, [0.5, 0.52]]), "p[1, :] sums to 1.02"),
    (lambda: stk.entropy([[0.9, 0.1]] * 2, axis=0), "p[:, 0] sums to 1.8"),
    (lambda: stk.entropy([0, 0], normalize=True), "cannot be normalised"),
    (lambda: stk.entropy(np.float32([3e38, 3e38]), normalize=True), "a positive sum that float32 can hold"),
    (lambda: stk.entropy([1, np.inf], normalize=True), "p[1] is inf"),
    (lambda: stk.entropy([4, -1], normalize=True), "p[1] is -1"),
    (lambda: stk.entropy([np.nan, -1.0]), "p[1] is -1.0"),
    (lambda: stk.entropy(HALF, from_logits="q"), "from_logits must be True or False"),
    (lambda: stk.entropy(HALF, base=1), "base must be a finite number above 1"),
    (lambda: stk.kl_divergence(HALF, [1.25, -0.25]), "q[0] is 1.25"),
    (lambda: stk.kl_divergence(HALF, [2.0, -1.0]), 'from_logits="q"'),
    (lambda: stk.kl_divergence(HALF, [0.2, 0.3, 0.5]), "p has shape (2,) and q has shape (3,)"),
    (lambda: stk.js_divergence([0.1, 0.1], HALF, from_logits="q"), "p sums to 0.2"),
    (lambda: stk.cross_entropy(HALF, HALF, from_logits="p"), "from_logits must be True, False or"),
    (lambda: stk.logit([[0.5, 1.0000001]]), "p[0, 1] is 1.0000001"),
    (lambda: stk.odds(-0.5), "in [0, 1]; if these are log-probabilities, pass numpy.exp(p)"),
    (lambda: stk.binary_entropy([np.inf]), "p[0] is inf"),
    (lambda: stk.mutual_information(HALF), "joint must be a table"),
    (lambda: stk.mutual_information([HALF, HALF]), "joint sums to 2"),
    (lambda: stk.mutual_information([[1, -1]], normalize=True), "joint[0, 1] is -1"),
    *[(lambda t=t: stk.softmax(X, temperature=t), "temperature must be positive") for t in (0, -1, np.nan, np.inf)],
    (lambda: stk.softmax(X, 2), "axis 2 is out of bounds"),
    (lambda: stk.softmax(X, (0, 0)), "repeated axis"),
    (lambda: stk.softmax(X, workers=0), "workers must be"),
    (lambda: stk.softmax(X, out=X.T.copy()), "out must have the result's shape, (4, 6)"),
    (lambda: stk.softmax(X, out=FROZEN), "out is read-only"),
    (lambda: stk.softmax(X[1:], out=X[:-1]), "out overlaps the input"),
    (lambda: stk.sigmoid(X, out=X[::-1]), "out overlaps the input"),
    (lambda: stk.logsumexp(X, out=X[:, 0]), "out overlaps the input"),
    (lambda: stk.log_loss([1, 0], [2.3, -1.1]), "in [0, 1]; if these are logits, pass from_logits=True"),
    (lambda: stk.log_loss([1, -1], HALF), "y_true must hold 0 or 1, but y_true[1] is -1"),
    (lambda: stk.log_loss([0.3, 0.9], [0, 1]), "for soft labels use cross_entropy"),
    (lambda: stk.log_loss([1 + 1e-12], np.float32([0.5])), "y_true[0] is 1.000000000001"),
    *[(lambda k=k: stk.log_loss([0, 0, k, 0], X, from_logits=True), "from 0 to 5, but y_true[2] is")
      for k in (6, -1, 2**40, 1.5, np.inf, 1e300)],
    (lambda: stk.log_loss([0], [[0.5, 0.4]]), "y_pred[0, :] sums to 0.9"),
    (lambda: stk.log_loss([[1, 1]], [HALF]), "must be one-hot"),
    (lambda: stk.log_loss([0, 1, 1], HALF), "y_true has shape (3,) and y_pred has shape (2,)"),
    (lambda: stk.log_loss([0], [[]]), "y_pred has no columns"),
    (lambda: stk.log_loss([], []), "no examples"),
    (lambda: stk.log_loss([0, 1], HALF, sample_weight=[1, -2]), "sample_weight[1] is -2"),
    (lambda: stk.log_loss([0, 1], HALF, sample_weight=[0, 0]), "all zero"),
    (lambda: stk.log_loss([0, 1], HALF, sample_weight=[1]), "one weight for each label"),
    (lambda: stk.log_loss([0, 1], HALF, reduction="avg"), "reduction must be one of"),
    (lambda: stk.log_loss([0, 1], HALF, out=np.empty(2)), 'needs reduction="none"'),
    (lambda: stk.bpr_loss([1, 2, 3], [1]), "positive has shape (3,) and negative has shape (1,)"),
    (lambda: stk.info_nce(X.T), "similarity must be queries × keys"),
]  # fmt: skip
WRONG_TYPES = [
    (lambda: stk.softmax(["a"]), "x must hold real numbers"),
    (lambda: stk.sigmoid([1j]), "x must hold real numbers"),
    (lambda: stk.kl_divergence(np.array(HALF), None), "got None"),
    (lambda: stk.softmax(X, 0.5), "axis must be an integer"),
    (lambda: stk.softmax(X, temperature="1"), "temperature must be a number"),
    (lambda: stk.softmax(X, out=X.astype("f")), "out must have the result's type, float64"),
    (lambda: stk.softmax(X, out=[]), "out must be a NumPy array"),
    (lambda: stk.log_loss(["cat", "dog"], HALF), "y_true must hold real numbers"),
]


@pytest.mark.parametrize(("call", "message"), REFUSALS)
def test_bad_values(call, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        call()


@pytest.mark.parametrize(("call", "message"), WRONG_TYPES)
def test_wrong_types(call, message):
    with pytest.raises(TypeError, match=re.escape(message)):
        call()


@pytest.mark.parametrize(("shape", "axis"), [((37, 10), 1), ((3, 4099), 1), ((150, 37), 0), ((2_200_000, 1), 0)])
def test_a_bad_last_entry_is_found_by_every_walk(shape, axis):
    p = np.full(shape, 1 / shape[axis], np.float32)
    p[-1, -1] = -1e-30
    with pytest.raises(ValueError, match=re.escape(f"p[{shape[0] - 1}, {shape[1] - 1}] is -1e-30")):
        stk.entropy(p, axis)


def test_a_refused_call_in_place_leaves_the_input_whole():
    p = np.array([0.1, 0.9, 1.5])
    with pytest.raises(ValueError, match=re.escape("p[2] is 1.5")):
        stk.logit(p, out=p)
    assert p.tolist() == [0.1, 0.9, 1.5]


def test_rounded_probabilities_are_taken_as_given():
    assert stk.entropy([0.33] * 3) == pytest.approx(-0.99 * np.log(0.33), rel=1e-15)
    assert stk.kl_divergence([0.495, 0.495], HALF) > 0


def test_interleaved_arrays_do_not_count_as_overlapping():
    both = np.zeros((5, 2))
    stk.sigmoid(both[:, 0], out=both[:, 1])
    assert both.tolist() == [[0, 0.5]] * 5


def test_a_word_is_not_taken_for_true():
    with pytest.raises(TypeError, match="from_logits must be True or False"):
        stk.log_loss([0, 1], HALF, from_logits="no")
    with pytest.raises(TypeError, match="normalize must be True or False"):
        stk.entropy([3, 1], normalize="no")

from functools import partial

import numpy as np
import pytest
from reference import special as reference
from special_accuracy import (
    ELEMENTWISE,
    HAS_WIDE,
    ROWS,
    WIDE,
    all_probabilities,
    divergence_error,
    elementwise_error,
    exact_divergence,
    exact_probabilities,
    logit_pairs,
    row_error,
    ulps,
)

import statkern as stk

pytestmark = pytest.mark.parametrize("dtype", [np.float32, np.float64])
needs_wide = pytest.mark.skipif(not HAS_WIDE, reason="long double is no wider than double here")
RELATIVE = {np.float32: 1e-5, np.float64: 1e-12}
OPTIONS = {"probabilities": {}, "counts": {"normalize": True}, "logits": {"from_logits": True}}
DIVERGENCES = ["kl_divergence", "js_divergence"]


@needs_wide
@pytest.mark.parametrize("name", ELEMENTWISE)
def test_elementwise_within_4_ulp_over_the_whole_domain(name, dtype):
    assert elementwise_error(name, getattr(stk, name), dtype, 10_000) <= 4


@needs_wide
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("name", ROWS)
def test_rows_within_a_few_ulp(name, order, dtype):
    error = row_error(name, lambda x: getattr(stk, name)(np.asarray(x, order=order)), dtype, 4000)
    assert error <= (4 if name in ("softmax", "entropy") else 8)


@needs_wide
def test_binary_log_loss_within_4_ulp(dtype):
    p = all_probabilities(dtype, 5000)
    with np.errstate(divide="ignore"):
        assert ulps(stk.log_loss(np.ones(len(p)), p, reduction="none"), -np.log(p.astype(WIDE))) <= 4
        assert ulps(stk.log_loss(np.zeros(len(p)), p, reduction="none"), -np.log1p(-p.astype(WIDE))) <= 4


@pytest.mark.parametrize("reading", OPTIONS)
@pytest.mark.parametrize("name", DIVERGENCES)
def test_divergences_from_far_apart_to_nearly_equal(name, reading, dtype):
    function = partial(getattr(stk, name), **OPTIONS[reading])
    assert divergence_error(name, function, dtype, reading, 30) <= RELATIVE[dtype]


@pytest.mark.parametrize("reading", ["probabilities", "counts"])
@pytest.mark.parametrize("name", DIVERGENCES)
def test_against_logits_down_to_their_own_rounded_softmax(name, reading, dtype):
    function = partial(getattr(stk, name), from_logits="q", **OPTIONS[reading])
    floor = {np.float32: 1e-17, np.float64: 1e-37}[dtype]  # under it, the bound grows as 1 / √divergence
    for length, rows in (2, 40), (10, 20), (500, 2):
        x, y = logit_pairs(dtype, rows, length)
        x, y = np.vstack([x, y]), np.vstack([y, y])
        if length > 2:
            x[::3, 1] = y[::3, 1] = -np.inf
        p = np.array([exact_probabilities(row, "logits") for row in x], float).astype(dtype)
        exact = np.array([exact_divergence(name, *pair, reading, "logits") for pair in zip(p, y, strict=True)])
        allowed = RELATIVE[dtype] * np.maximum(exact, np.sqrt(exact * floor))
        for order in "CF":
            np.testing.assert_array_less(abs(function(np.asarray(p, order=order), y.copy(order)) - exact), allowed)


@pytest.mark.parametrize("name", DIVERGENCES)
def test_against_logits_in_a_row_that_threads_share(name, dtype):
    y, copies = np.array([0.3, -1.7, 2.9, 0.01, -8], dtype), 2**18
    p = stk.softmax(y)
    found = getattr(stk, name)(np.tile(p / copies, copies), np.tile(y, copies), from_logits="q", base=2)
    exact = exact_divergence(name, p, y, "probabilities", "logits") / np.log(2)
    np.testing.assert_allclose(found, exact, rtol=RELATIVE[dtype])


@pytest.mark.parametrize("name", DIVERGENCES)
def test_logits_that_differ_in_one_last_bit(name, dtype):
    x = np.tile(np.array([5.1, 1e-6, -0.01, -30.3, 4.9, 2], dtype), (6, 1))
    y = np.where(np.eye(6, dtype=bool), np.nextafter(x, dtype(9)), x)
    x[2:4, 3] = y[2:4, 3] = -20.2
    y[3, 3] = np.nextafter(x[3, 3], dtype(9))
    exact = [exact_divergence(name, *pair, "logits") for pair in zip(x, y, strict=True)]
    np.testing.assert_allclose(getattr(stk, name)(x, y, from_logits=True), exact, rtol=RELATIVE[dtype])


@pytest.mark.parametrize("name", DIVERGENCES)
def test_equal_distributions_give_exactly_zero(name, dtype):
    x = np.random.default_rng(0).integers(1, 50, (40, 7)).astype(dtype)
    function = getattr(stk, name)
    assert not function(stk.softmax(x), stk.softmax(x)).any()
    assert not function(x, x + 3, from_logits=True).any()
    assert not function(x, x * 3, normalize=True).any()
    assert function(np.array([0.5, 0, 0.5], dtype), np.array([np.inf, 3, np.inf], dtype), from_logits="q") == 0


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("from_logits", [False, True, "q"])
def test_a_base_only_changes_the_unit(from_logits, normalize, dtype):
    p, q = (stk.softmax(x) for x in logit_pairs(dtype, 20, 10))
    measures = [partial(getattr(stk, name), p, q, from_logits=from_logits) for name in ["cross_entropy", *DIVERGENCES]]
    for measure in [*measures, partial(stk.entropy, p, from_logits=bool(from_logits))]:
        assert ulps(measure(normalize=normalize, base=2), measure(normalize=normalize) / np.log(WIDE(2))) <= 2


def test_an_almost_certain_count_keeps_its_entropy(dtype):
    large = 2.0 ** np.finfo(dtype).nmant * 1.5
    exact = (large * np.log1p(1 / large) + np.log1p(large)) / (large + 1)
    assert ulps(stk.entropy(np.array([large, 1], dtype), normalize=True), exact) <= 4


def test_probabilities_that_underflow_keep_their_logarithm(dtype):
    half, far = np.array([0.5, 0.5], dtype), np.array([0, -2000], dtype)
    assert stk.cross_entropy(half, far, from_logits="q") == 1000
    assert stk.kl_divergence(half, far, from_logits="q") == pytest.approx(1000 - np.log(2))
    assert stk.kl_divergence(half, far, from_logits=True) == pytest.approx(1000 - np.log(2))
    least = np.finfo(dtype).smallest_subnormal
    exact = -np.log(2) - 0.5 * (np.log(float(least)) - np.log(100))
    assert stk.kl_divergence(half, np.array([100, least], dtype), normalize=True) == pytest.approx(exact)


@pytest.mark.parametrize(("shape", "axis"), [((10**6,), 0), ((10**6, 2), 0), ((10**6, 3), 0), ((2, 10**6), 1)])
def test_a_million_probabilities_sum_to_one(shape, axis, dtype):
    p = stk.softmax(np.random.default_rng(0).standard_normal(shape, dtype), axis)
    totals = np.ascontiguousarray(np.moveaxis(p, axis, -1)).sum(-1, np.float64)
    assert abs(totals - 1).max() < 4 * np.finfo(dtype).eps


@needs_wide
@pytest.mark.parametrize("columns", [1, 3])
def test_the_error_of_a_sum_of_equal_terms_does_not_grow(columns, dtype):
    n = 700_001
    x = np.full((n, columns), -60, dtype)
    x[5] = 0
    assert ulps(stk.logsumexp(x, 0), np.log1p((n - 1) * np.exp(WIDE(-60)))) <= 8
    p = np.full((n, columns), 1 / n, dtype)
    assert ulps(stk.entropy(p, 0), n * reference.entropy(p[:1].astype(WIDE), 0)) <= 4

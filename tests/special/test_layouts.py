"""Every kernel agrees with its definition for any shape, axis, layout and type."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from awkward import layouts
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import special as reference

import statkern as stk

soft = reference.softmax
# A name, how to call it on logits x and y and their softmax p and q, and its definition.
KERNELS = {
    "softmax": ("x", stk.softmax, soft),
    "tempered": ("x", partial(stk.softmax, temperature=0.7), lambda x, a: soft(x / 0.7, a)),
    "log_softmax": ("x", partial(stk.log_softmax, temperature=2), lambda x, a: reference.log_softmax(x / 2, a)),
    "logsumexp": ("x", stk.logsumexp, reference.logsumexp),
    "sigmoid": ("x", lambda x, _, **options: stk.sigmoid(x, **options), lambda x, _: reference.sigmoid(x)),
    "bits": ("p", lambda p, _, **options: stk.binary_entropy(p, base=2, **options),
             lambda p, _: reference.binary_entropy(p) / np.log(2)),
    "entropy": ("p", stk.entropy, reference.entropy),
    "entropy of logits": ("x", partial(stk.entropy, from_logits=True), lambda x, a: reference.entropy(soft(x, a), a)),
    "cross_entropy": ("pq", stk.cross_entropy, reference.cross_entropy),
    "cross_entropy of logits": ("xy", partial(stk.cross_entropy, from_logits=True),
                                lambda x, y, a: reference.cross_entropy(soft(x, a), soft(y, a), a)),
    "kl": ("pq", stk.kl_divergence, reference.kl_divergence),
    "kl of counts": ("pq", partial(stk.kl_divergence, normalize=True), reference.kl_divergence),
    "kl of logits": ("xy", partial(stk.kl_divergence, from_logits=True), reference.kl_from_logits),
    "soft kl": ("py", partial(stk.kl_divergence, from_logits="q", normalize=True),
                lambda p, y, a: reference.kl_divergence(p, soft(y, a), a)),
    "js": ("pq", stk.js_divergence, reference.js_divergence),
    "js of logits": ("xy", partial(stk.js_divergence, from_logits=True),
                     lambda x, y, a: reference.js_divergence(soft(x, a), soft(y, a), a)),
    "soft js": ("py", partial(stk.js_divergence, from_logits="q"),
                lambda p, y, a: reference.js_divergence(p, soft(y, a), a)),
}  # fmt: skip


def case(name, shape, axis, dtype):
    letters, function, definition = KERNELS[name]
    logits = np.random.default_rng(0).normal(size=(len(letters), *shape))
    arrays = [(soft(x, axis) if letter in "pq" else x).astype(dtype) for letter, x in zip(letters, logits, strict=True)]
    return function, arrays, definition(*(array.astype(np.float64) for array in arrays), axis)


def assert_close(found, expected, dtype):
    assert (found.dtype, found.shape) == (dtype, expected.shape)
    np.testing.assert_allclose(found, expected, rtol=40 * np.finfo(dtype).eps, atol=20 * np.finfo(dtype).eps)


def scrambled(array, rng):
    """An equal array with its axes in any order in memory, some reversed, spaced out or cut from longer ones."""
    order, steps = rng.permutation(array.ndim), rng.choice([1, 1, 1, 1, 2, -1], array.ndim)
    room = np.array(array.shape) * abs(steps) + rng.choice([0, 0, 3], array.ndim)
    base = np.full(room[order], np.nan, array.dtype).transpose(np.argsort(order))
    view = base[tuple(slice(None, None, step) for step in steps)][tuple(map(slice, array.shape))]
    view[...] = array
    return view


@st.composite
def shapes_and_axes(draw):
    shape = draw(st.lists(st.integers(1, 5), max_size=2)) + draw(st.lists(st.integers(1, 40), max_size=1))
    shape = draw(st.permutations([*shape, draw(st.sampled_from([1, 2, 7, 16, 17, 33, 128, 129, 300]))]))
    axis = st.integers(0, len(shape) - 1)
    return tuple(shape), draw(axis | axis.map(lambda a: a - len(shape)) | st.none() | st.sets(axis).map(tuple))


@settings(max_examples=400)
@given(
    st.sampled_from(list(KERNELS)), shapes_and_axes(), st.sampled_from([np.float32, np.float64]), st.integers(0, 999)
)
def test_any_shape_axis_and_strides(name, shape_and_axis, dtype, seed):
    shape, axis = shape_and_axis
    function, arrays, expected = case(name, shape, axis, dtype)
    assert_close(function(*arrays, axis), expected, dtype)
    rng = np.random.default_rng(seed)
    arrays = [scrambled(array, rng) for array in arrays]
    assert_close(function(*arrays, axis), expected, dtype)
    out = scrambled(np.zeros(expected.shape, dtype), rng) if expected.ndim else np.zeros((), dtype)
    assert function(*arrays, axis, out=out) is out
    assert_close(out, expected, dtype)
    assert np.count_nonzero(~np.isnan(out if out.base is None else out.base)) == out.size
    if name in ("softmax", "log_softmax", "sigmoid", "bits"):
        assert_close(function(*arrays, axis, out=arrays[0]), expected, dtype)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", KERNELS)
def test_each_walk(name, dtype):
    for shape, axis in [((3, 2100), 1), ((19, 150), 1), ((301, 10), 1), ((70, 277), 0), ((5, 300), 0), ((9, 5, 2), 1)]:
        function, arrays, expected = case(name, shape, axis, dtype)
        assert_close(function(*arrays, axis), expected, dtype)


@pytest.mark.parametrize("name", ["softmax", "kl"])
def test_awkward_arrays_are_read_and_left_alone(name):
    function, arrays, expected = case(name, (20, 37), -1, np.float64)
    for held in zip(*map(layouts, arrays), strict=True):
        inputs = [array for _, array in held]
        assert_close(function(*inputs, -1), expected, np.float64)
        np.testing.assert_array_equal(inputs, arrays)


@pytest.mark.parametrize(("p_shape", "q_shape"), [((40, 9), (9,)), ((300,), (3, 300)), ((5, 1, 9), (1, 20, 9))])
def test_broadcasting(p_shape, q_shape):
    rng = np.random.default_rng(0)
    p, q = soft(rng.normal(size=p_shape)), soft(rng.normal(size=q_shape))
    assert_close(stk.kl_divergence(p, q), reference.kl_divergence(p, q), np.float64)
    assert_close(stk.cross_entropy(p, 1 / p.shape[-1]), np.full(p.shape[:-1], np.log(p.shape[-1])), np.float64)


@pytest.mark.parametrize("given_type", ["?", "i1", "u1", "i8", "u8", "f2", "f4", "f8", "g", "O"])
def test_types(given_type):
    x = np.array([[100, 0, 99], [1, 1, 0]]).astype(given_type)
    dtype = np.float32 if given_type in ("f2", "f4") else np.float64
    assert_close(stk.log_softmax(x), reference.log_softmax(x.astype(float)), dtype)
    assert stk.kl_divergence(x, np.ones(3), normalize=True).dtype == np.float64


def test_integers_are_widened_before_subtraction():
    np.testing.assert_allclose(stk.log_softmax(np.array([100, -100], np.int8))[1], -200)


def test_scalars_lists_and_columns():
    assert type(stk.sigmoid(0)) is np.float64
    assert type(stk.logsumexp(np.ones(3, np.float32))) is np.float32
    assert (stk.softmax(3.0), stk.logsumexp(3.0)) == (1, 3)
    for column in (
        [0.0, None],
        pd.Series([0, None], dtype="Int64"),
        pl.Series([0, None]),
        np.ma.array([0, 1], mask=[0, 1]),
    ):
        np.testing.assert_array_equal(stk.sigmoid(column), [0.5, np.nan])


def test_series_are_paired_by_label():
    p = pd.Series([0.7, 0.2, 0.1], index=list("abc"))
    assert stk.kl_divergence(p, p[::-1]) == 0
    assert stk.log_loss(pd.Series([0, 0, 1], index=list("cba")), p) == stk.log_loss([0, 0, 1], [0.1, 0.2, 0.7])


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_a_series_is_paired_with_the_columns_of_a_frame(rows):
    p = pd.Series([0.7, 0.2, 0.1], index=list("abc"))
    frame = pd.DataFrame([p] * rows)
    assert stk.kl_divergence(frame, p[::-1]).tolist() == stk.kl_divergence(p[::-1], frame).tolist() == [0] * rows


@pytest.mark.parametrize("options", [{}, {"normalize": True}, {"from_logits": True}])
def test_a_column_is_not_stretched_along_the_distribution(options):
    with pytest.raises(ValueError, match="differ along axis=-1"):
        stk.kl_divergence([[0.5], [0.5]], [0.9, 0.1], **options)


def test_the_result_keeps_the_order_of_the_input():
    assert stk.softmax(np.zeros((4, 5), order="F")).flags.f_contiguous


@pytest.mark.parametrize("axis", [0, -1, (0, 2), None])
def test_keepdims(axis):
    x = np.random.default_rng(0).normal(size=(2, 3, 4))
    expected = np.log(np.exp(x).sum(axis, keepdims=True))
    assert_close(stk.logsumexp(x, axis, keepdims=True), expected, np.float64)
    assert_close(stk.logsumexp(x, axis, keepdims=True, out=np.empty_like(expected)), expected, np.float64)

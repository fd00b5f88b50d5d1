"""Threads, memory, interruption and arrays too long for 32 bits."""

import _thread
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference import special as reference

import statkern as stk
from statkern._core.cpu import active_build, supported_builds

SIZE = 2_150_400  # enough for threads to share one row
SHAPES = [((-1,), 0), ((-1, 3), 0), ((-1, 1024), 1), ((-1, 10), 1), ((4, -1, 300), 1)]


@pytest.fixture(scope="module")
def logits():
    return np.random.default_rng(0).standard_normal((2, SIZE), np.float32)


@pytest.mark.parametrize(("shape", "axis"), SHAPES)
def test_any_number_of_workers_gives_the_same_right_bits(logits, shape, axis):
    x, y = logits[0].reshape(shape), (logits[0] + logits[1] / 10).reshape(shape)
    wide_x, wide_y = (np.ascontiguousarray(np.moveaxis(array, axis, -1), np.float64) for array in (x, y))
    for call, expected in [
        (partial(stk.softmax, x, axis), np.moveaxis(reference.softmax(wide_x), -1, axis)),
        (partial(stk.kl_divergence, x, y, axis, from_logits=True), reference.kl_from_logits(wide_x, wide_y)),
    ]:
        alone = call(workers=1)
        assert abs(alone / expected - 1).max() < 1e-5
        assert np.array_equal(call(workers=3), alone)


def test_long_elementwise_calls_and_losses(logits):
    x = logits[0]
    whole = (x * 3).astype(np.int8)
    assert abs(stk.sigmoid(whole, workers=2) / reference.sigmoid(whole.astype(float)) - 1).max() < 1e-15
    for labels, predictions in (logits[1] > 0, x), ([SIZE - 1], x[None]):
        loss = partial(stk.log_loss, labels, predictions, from_logits=True)
        assert loss(workers=1) == loss(workers=3)
        assert_allclose(loss(), reference.log_loss_from_logits(np.array(labels), predictions).mean(), rtol=1e-5)


def test_many_threads_calling_at_once(logits):
    batches = list(logits.reshape(-1, 100, 256)[:32])
    with ThreadPoolExecutor(8) as pool:
        assert_array_equal(list(pool.map(stk.softmax, batches)), [stk.softmax(batch) for batch in batches])


@pytest.mark.parametrize(("shape", "axis"), SHAPES)
def test_no_array_but_the_output_is_made(logits, shape, axis):
    x, y = (row.reshape(shape) for row in logits)
    for call in (
        partial(stk.log_softmax, x, axis),
        partial(stk.js_divergence, x, y, axis, from_logits=True),
        partial(stk.log_loss, logits[1] > 0, logits[0], from_logits=True),
    ):
        tracemalloc.start()
        try:
            extra = -call(workers=1).nbytes + tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert extra < 2**20


@pytest.mark.skipif(active_build() != supported_builds()[-1], reason="narrower builds take seconds, and index alike")
def test_more_than_2_to_the_31_elements():
    length = 2**15
    row = np.zeros(2**16 + length, np.float32)
    row[-1] = np.inf
    windows = np.lib.stride_tricks.sliding_window_view(row, length)
    found = stk.logsumexp(windows)
    assert windows.size > 2**31
    assert_allclose(found[:-1], np.log(length), rtol=1e-6)
    assert found[-1] == np.inf


@pytest.mark.parametrize("shape", [(2**33,), (2**20, 2**20)])
def test_ctrl_c_stops_a_long_call(shape):
    endless = np.broadcast_to(np.float32(0), shape)
    timer = threading.Timer(0.05, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        timer.start()
        stk.logsumexp(endless, workers=2)
    timer.join()

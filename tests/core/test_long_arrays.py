"""Arrays of over 2³¹ elements. They are zeros but for the last, so the system maps hardly any memory for them."""

import math
import sys

import numpy as np
import pytest

import statkern as stk
from statkern.distributions import Bernoulli, Gaussian

N = 2**31 + 5

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="relies on Linux's shared page of zeros")


def ending_in(value, dtype=np.float32):
    try:
        x = np.zeros(N, dtype)
    except MemoryError:
        pytest.skip("the system will not reserve that much address space")
    x[-1] = value
    return x


def test_one_row():
    assert stk.logsumexp(ending_in(22)) == pytest.approx(math.log(N - 1 + math.exp(22)), rel=1e-6)


@pytest.mark.parametrize("axis", [0, 1])
def test_many_rows(axis):
    table = ending_in(12)[5:].reshape(2**16, 2**15)
    length = table.shape[axis]
    expected = [math.log(length), math.log(length - 1 + math.exp(12))]
    assert stk.logsumexp(table, axis)[-2:] == pytest.approx(expected, rel=1e-6)


def test_fits():
    assert Bernoulli.fit(ending_in(True, bool)).p == pytest.approx(1 / N, rel=1e-12)
    fit = Gaussian.fit(ending_in(1))
    assert (fit.mean, fit.sd) == pytest.approx((1 / N, math.sqrt(N - 1) / N), rel=1e-9)


def test_an_error_metric():
    assert stk.metrics.mse(ending_in(3), ending_in(1)) == pytest.approx(4 / N, rel=1e-12)

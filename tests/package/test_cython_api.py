"""The exported functions, called by address as other compiled code calls them."""

import ctypes
import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import statkern as stk
from statkern import cython_api
from statkern._core._cpu_features import supported_builds
from statkern._core.seeds import stream_key

# Packages compiled against these stop importing if one changes. Add new names; never edit a signature.
FOR_EACH_TYPE = {
    "sigmoid": "T (T)",
    "log_sigmoid": "T (T)",
    "logit": "T (T)",
    "sigmoid_row": "void (T const *, T *, Py_ssize_t)",
    "log_sigmoid_row": "void (T const *, T *, Py_ssize_t)",
    "logit_row": "void (T const *, T *, Py_ssize_t)",
    "softmax": "void (T const *, T *, Py_ssize_t)",
    "logsumexp": "T (T const *, Py_ssize_t)",
    "entropy": "T (T const *, Py_ssize_t)",
    "kl_divergence": "T (T const *, T const *, Py_ssize_t)",
}
SIGNATURES = {
    **{name: signature.replace("T", "double") for name, signature in FOR_EACH_TYPE.items()},
    **{f"{name}_f32": signature.replace("T", "float") for name, signature in FOR_EACH_TYPE.items()},
    "signed_rank_cdf": "double (int64_t const *, Py_ssize_t, int64_t)",
    "resampled_sums": "int (double const *, Py_ssize_t, uint64_t, int64_t, Py_ssize_t, double *)",
}
C_TYPES = {
    "void": None,
    "int": ctypes.c_int,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    "int64_t": ctypes.c_int64,
    "uint64_t": ctypes.c_uint64,
    "Py_ssize_t": ctypes.c_ssize_t,
}
capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
capsule_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)

each_type = pytest.mark.parametrize("dtype", [np.float32, np.float64])
each_length = pytest.mark.parametrize("n", [1, 7, 1024, 50_257])


def call(name, *arguments, dtype=np.float64):
    """ctypes releases the GIL for the call."""
    name += "_f32" * (dtype == np.float32)
    result, *parameters = SIGNATURES[name].replace(" (", ", ").rstrip(")").split(", ")
    kind = ctypes.CFUNCTYPE(C_TYPES[result], *(C_TYPES.get(each, ctypes.c_void_p) for each in parameters))
    function = kind(capsule_address(cython_api.__pyx_capi__[name], SIGNATURES[name].encode()))
    return function(*(each.ctypes.data if isinstance(each, np.ndarray) else each for each in arguments))


def row(n, dtype, seed=0):
    return np.random.default_rng(seed).normal(0, 3, n).astype(dtype)


def test_signatures_are_pinned():
    assert {name: capsule_name(capsule).decode() for name, capsule in cython_api.__pyx_capi__.items()} == SIGNATURES


@each_type
@pytest.mark.parametrize("name", ["sigmoid", "log_sigmoid", "logit"])
def test_scalars_have_pythons_bits(name, dtype):
    values = np.array([0, 1e-30, 0.3, 0.5, 1, np.nan] + [-np.inf, -95, -3, 40, np.inf] * (name != "logit"), dtype)
    np.testing.assert_array_equal([call(name, value, dtype=dtype) for value in values], getattr(stk, name)(values))


@each_type
@each_length
@pytest.mark.parametrize("name", ["sigmoid_row", "log_sigmoid_row", "logit_row", "softmax"])
def test_rows_have_pythons_bits_also_in_place(name, n, dtype):
    x = stk.sigmoid(row(n, dtype)) if name == "logit_row" else row(n, dtype)
    expected = getattr(stk, name.removesuffix("_row"))(x)
    out = np.full(n + 16, 7, dtype)
    call(name, x, out, n, dtype=dtype)
    np.testing.assert_array_equal(out, [*expected, *[7] * 16])
    call(name, x, x, n, dtype=dtype)
    np.testing.assert_array_equal(x, expected)


@each_type
@each_length
def test_reductions_have_pythons_bits(n, dtype):
    x = row(n, dtype)
    p, q = stk.softmax(x), stk.softmax(row(n, dtype, seed=1))
    assert call("logsumexp", x, n, dtype=dtype) == stk.logsumexp(x)
    assert call("entropy", p, n, dtype=dtype) == stk.entropy(p)
    assert call("kl_divergence", p, q, n, dtype=dtype) == stk.kl_divergence(p, q)


@each_type
def test_bad_input_gives_nan(dtype):
    fair = np.array([0.5, 0.5], dtype)
    assert np.isnan([call("logit", -0.1, dtype=dtype), call("logit", 1.5, dtype=dtype)]).all()
    for bad in np.array([[-0.5, 1.5], [0.2, 0.2], [np.nan, 1]], dtype):
        assert np.isnan([call("entropy", bad, 2, dtype=dtype), call("kl_divergence", fair, bad, 2, dtype=dtype)]).all()


def test_empty_rows_touch_no_memory():
    for name in ("sigmoid_row", "log_sigmoid_row", "logit_row", "softmax"):
        call(name, None, None, 0)
    assert call("logsumexp", None, 0) == -np.inf
    assert np.isnan([call("entropy", None, 0), call("kl_divergence", None, None, 0)]).all()
    assert call("signed_rank_cdf", None, 0, 0) == 1
    assert call("resampled_sums", None, 0, 0, 0, 0, None) == 0


def test_signed_rank_tail_matches_enumeration():
    ranks = np.array([3, 3, 6, 10, 10, 10, 14, 16])
    sums = np.array(list(itertools.product([0, 1], repeat=len(ranks)))) @ ranks
    for w in range(-1, 74):
        assert call("signed_rank_cdf", ranks, len(ranks), w) == pytest.approx(np.mean(sums <= w), rel=1e-14, abs=0)
    assert np.isnan(call("signed_rank_cdf", -ranks, len(ranks), 0))


@pytest.mark.parametrize("n", [2, 1001, 70_001])
def test_resampled_sums_are_the_bootstraps(n):
    values, sums = row(n, np.float64), np.empty(30)
    for first, part in (0, sums[:9]), (9, sums[9:]):
        assert call("resampled_sums", values, n, stream_key(5, 0), first, len(part), part) == 0
    expected = stk.bootstrap(values, n_resamples=30, rng=5).bootstrap_distribution
    np.testing.assert_allclose(sums / n, expected, rtol=0, atol=1e-14)  # Python centres the values first


def test_threads_may_call_at_once():
    rows = [row(200_000, np.float64, seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda x: call("logsumexp", x, len(x)), rows)) == [stk.logsumexp(x) for x in rows]


@pytest.mark.parametrize("build", supported_builds())
def test_only_the_chosen_build_is_loaded(build):
    code = "import sys, statkern.cython_api; print(*(name.rpartition('_')[2] for name in sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", code], env={**os.environ, "STATKERN_CPU": build}, text=True)
    assert set(loaded.split()) & set(supported_builds()) == {build}

"""A loop of row calls from Cython, beside one batched call from Python, both on one thread."""

import functools
import importlib
import tempfile
from pathlib import Path

import numpy as np
import pytest
import pyximport
from harness import race

import statkern as stk

BATCHED = "the batched Python call"
SHAPE = (256, 1024)


@functools.cache
def row_calls():
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[1] / "_ext")  # an editable install hides the .pxd from Cython
        importers = pyximport.install(build_dir=folder)
        try:
            return importlib.import_module("row_calls")
        finally:
            pyximport.uninstall(*importers)


@race(
    "{name} from Cython, 256 rows of 1,024, float64",
    {BATCHED: 1 / 1.2},
    name=["softmax", "sigmoid", "logsumexp", "entropy", "kl_divergence"],
)
def test_rows(name):
    p, q = stk.softmax(np.random.default_rng(0).normal(size=(2, *SHAPE)))
    out, each_row = np.empty(SHAPE), row_calls().each_row
    arguments = (p, q) if name == "kl_divergence" else (p,)
    options = {"out": out} if name in ("softmax", "sigmoid") else {}
    return {
        "statkern": lambda: each_row(name, p, q, out),
        BATCHED: lambda: getattr(stk, name)(*arguments, **options, workers=1),
    }


@race("softmax from Cython, 256 rows of 1,024, float32", {BATCHED: 1 / 1.2}, quick=True)
def test_rows_float32():
    x = np.random.default_rng(0).normal(size=SHAPE).astype(np.float32)
    out, rows = np.empty_like(x), row_calls().softmax_rows_f32
    return {"statkern": lambda: rows(x, out), BATCHED: lambda: stk.softmax(x, out=out, workers=1)}

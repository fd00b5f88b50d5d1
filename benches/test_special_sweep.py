"""The kernels on inputs that they were not tuned to, beside NumPy and PyTorch on one thread."""

from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
import polars as pl
from harness import race
from reference import special as reference
from special_peers import arrays_for, contenders

import statkern as stk

PEERS = {"NumPy": 1, "PyTorch": 1}


def normal(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def masked(x):
    return np.where(np.tri(*x.shape[-2:], dtype=bool), x, -np.inf)


LAYOUTS = {
    "3×7": lambda: (normal(3, 7), 1),
    "1999×131": lambda: (normal(1999, 131), 1),
    "100003×2": lambda: (normal(100_003, 2), 1),
    "100003×3 on axis 0": lambda: (normal(100_003, 3), 0),
    "one row of 3,000,017": lambda: (normal(3_000_017), 0),
    "31×77×101 on axis 1": lambda: (normal(31, 77, 101), 1),
    "8×21×64×64 on axis 1": lambda: (normal(8, 21, 64, 64), 1),
    "20011×5×3 on axis 1": lambda: (normal(20_011, 5, 3), 1),
    "Fortran 501×499": lambda: (normal(499, 501).T, 1),
    "every other of 300×2002": lambda: (normal(300, 2002)[:, ::2], 1),
    "causal mask 4×257×257": lambda: (masked(normal(4, 257, 257)), 2),
    "far tails 300×777": lambda: (40 * normal(300, 777), 1),
}


@race("{kernel}, {layout}", PEERS, kernel=["softmax", "sigmoid"], layout=list(LAYOUTS))
def test_layouts(kernel, layout):
    x, axis = LAYOUTS[layout]()
    calls = contenders(kernel, [x], axis, ["PyTorch"])
    return calls | {"NumPy": np.errstate(over="ignore")(calls["NumPy"])}


@race("KL from logits, 300×777, noise of {noise}", PEERS, noise=[0.3, 1e-4])
def test_a_student_near_its_teacher(noise):
    x, y = normal(2, 300, 777)
    return contenders("KL from logits", arrays_for("KL from logits", x, x + noise * y, 1), 1, ["PyTorch"])


COLUMNS = {"NumPy": np.asarray, "pandas": pd.Series, "Polars": pl.Series}


@race("binary log_loss, {n:,} in {holder}", {"NumPy": 1}, n=[101, 1_000_003], holder=list(COLUMNS))
def test_binary_log_loss(n, holder):
    x = normal(2, n).astype(np.float64)
    labels, p = COLUMNS[holder]((x[0] > 0).astype(np.int64)), COLUMNS[holder](stk.sigmoid(x[1]))
    return {
        "statkern": partial(stk.log_loss, labels, p, workers=1),
        "NumPy": lambda: reference.log_loss(np.asarray(labels), np.asarray(p)).mean(),
    }


def _others():
    x, y = normal(2, 499, 499)
    p, q, counts = stk.softmax(x), stk.softmax(y), np.abs(20 * x).astype(np.int64)
    return {
        "log_sigmoid": (stk.log_sigmoid, reference.log_sigmoid, x),
        "sigmoid_derivative": (stk.sigmoid_derivative, reference.sigmoid_derivative, x),
        "odds": (stk.odds, reference.odds, p),
        "binary_entropy": (stk.binary_entropy, reference.binary_entropy, p),
        "cross_entropy": (stk.cross_entropy, reference.cross_entropy, p, q),
        "js_divergence": (stk.js_divergence, reference.js_divergence, p, q),
        "softmax of integers": (stk.softmax, reference.softmax, counts),
        "softmax of float16": (stk.softmax, reference.softmax, x.astype(np.float16)),
        "entropy of counts": (
            partial(stk.entropy, normalize=True), lambda c: reference.entropy(c / c.sum(1, keepdims=True)), counts
        ),
        "mutual_information": (
            partial(stk.mutual_information, normalize=True),
            lambda c: reference.mutual_information(c / c.sum()),
            counts + 1,
        ),
        "bpr_loss": (stk.bpr_loss, lambda a, b: -reference.log_sigmoid(a - b).mean(), x, y),
        "info_nce": (
            partial(stk.info_nce, temperature=0.1), lambda s: -reference.log_softmax(s / 0.1).diagonal().mean(), x
        ),
    }  # fmt: skip


@race("{name}, 499×499", {"NumPy": 1}, name=list(_others()))
def test_other_functions(name):
    ours, theirs, *arrays = _others()[name]
    return {"statkern": partial(ours, *arrays, workers=1), "NumPy": partial(theirs, *arrays)}


@race("log_loss and its gradient, {n}×{classes}", {"PyTorch": 1}, n=[3001], classes=[7, 333])
def test_gradient(n, classes):
    x, labels = normal(n, classes), np.arange(n) % classes
    calls = {"statkern": partial(stk.log_loss, labels, x, from_logits=True, return_grad=True, workers=1)}
    if find_spec("torch"):
        import torch

        torch.set_num_threads(1)
        leaf, targets = torch.from_numpy(x).requires_grad_(), torch.from_numpy(labels)
        calls["PyTorch"] = lambda: torch.autograd.grad(torch.nn.functional.cross_entropy(leaf, targets), leaf)
    return calls

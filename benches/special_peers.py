"""Each kernel as statkern and as its peers would have it written, all on one thread.

Every table maps a kernel's name to a function of its arrays and then the axis. The classes of log_loss lie along it.
"""

import os
from functools import cache, partial
from importlib.util import find_spec

import numpy as np
from peer_process import PYTHON_314
from reference import special as reference
from scipy import special
from subprocess_peers import ONNX_OPERATORS, build_onnx_kernel

import statkern as stk

INPUTS = {  # x and y are logits, p and q their softmax, and k is a label for each row
    "softmax": "x",
    "log_softmax": "x",
    "logsumexp": "x",
    "sigmoid": "x",
    "logit": "p",
    "entropy": "p",
    "KL": "pq",
    "KL from logits": "xy",
    "log_loss from logits": "kx",
}


def arrays_for(kernel, x, y, axis):
    labels = np.random.default_rng(1).integers(x.shape[axis], size=x.size // x.shape[axis])
    make = {"x": lambda: x, "y": lambda: y, "k": lambda: labels}
    make |= {"p": lambda: stk.softmax(x, axis), "q": lambda: stk.softmax(y, axis)}
    return [make[letter]() for letter in INPUTS[kernel]]


def _rows(x, axis):
    return x.T if axis == 0 else x


OURS = {
    "softmax": lambda x, axis: stk.softmax(x, axis, workers=1),
    "log_softmax": lambda x, axis: stk.log_softmax(x, axis, workers=1),
    "logsumexp": lambda x, axis: stk.logsumexp(x, axis, workers=1),
    "sigmoid": lambda x, axis: stk.sigmoid(x, workers=1),
    "logit": lambda p, axis: stk.logit(p, workers=1),
    "entropy": lambda p, axis: stk.entropy(p, axis, workers=1),
    "KL": lambda p, q, axis: stk.kl_divergence(p, q, axis, workers=1),
    "KL from logits": lambda x, y, axis: stk.kl_divergence(x, y, axis, from_logits=True, workers=1),
    "log_loss from logits": lambda k, x, axis: stk.log_loss(k, _rows(x, axis), from_logits=True, workers=1),
}
NUMPY = {
    "softmax": reference.softmax,
    "log_softmax": reference.log_softmax,
    "logsumexp": reference.logsumexp,
    "sigmoid": lambda x, axis: reference.sigmoid(x),
    "logit": lambda p, axis: reference.logit(p),
    "entropy": reference.entropy,
    "KL": reference.kl_divergence,
    "KL from logits": reference.kl_from_logits,
    "log_loss from logits": lambda k, x, axis: reference.log_loss_from_logits(k, _rows(x, axis)).mean(),
}


def _in_scipy_terms(xp, module, softmax, log_softmax, sigmoid):
    def kl_from_logits(x, y, axis):
        log_p = log_softmax(x, axis)
        return (xp.exp(log_p) * (log_p - log_softmax(y, axis))).sum(axis)

    def log_loss(k, x, axis):
        return -xp.take_along_axis(log_softmax(x, axis), xp.expand_dims(k, axis), axis).mean()

    return {
        "softmax": softmax,
        "log_softmax": log_softmax,
        "logsumexp": module.logsumexp,
        "sigmoid": lambda x, axis: sigmoid(x),
        "logit": lambda p, axis: module.logit(p),
        "entropy": lambda p, axis: module.entr(p).sum(axis),
        "KL": lambda p, q, axis: module.rel_entr(p, q).sum(axis),
        "KL from logits": kl_from_logits,
        "log_loss from logits": log_loss,
    }


SCIPY = _in_scipy_terms(np, special, special.softmax, special.log_softmax, special.expit)


@cache
def torch_kernels():
    import torch
    from torch.nn import functional

    def kl_from_logits(x, y, axis):
        return functional.kl_div(y.log_softmax(axis), x.log_softmax(axis), reduction="none", log_target=True).sum(axis)

    torch.set_num_threads(1)
    return {
        "softmax": torch.softmax,
        "log_softmax": torch.log_softmax,
        "logsumexp": torch.logsumexp,
        "sigmoid": lambda x, axis: torch.sigmoid(x),
        "logit": lambda p, axis: torch.logit(p),
        # The vectorised log makes these several times as fast as torch.special.entr and kl_div.
        "entropy": lambda p, axis: -(p * p.log()).nansum(axis),
        "KL": lambda p, q, axis: (p * (p / q).log()).nansum(axis),
        "KL from logits": kl_from_logits,
        "log_loss from logits": lambda k, x, axis: (
            functional.cross_entropy(x[None], k[None]) if axis == 0 else functional.cross_entropy(x, k)
        ),
    }


def _torch_call(kernel, arrays, axis):
    if not find_spec("torch"):
        return None
    import torch

    return partial(torch_kernels()[kernel], *map(torch.from_numpy, arrays), axis)


def _jax_call(kernel, arrays, axis):
    if not find_spec("jax"):
        return None
    os.environ["PJRT_NPROC"] = "1"  # the size of XLA's thread pool
    import jax

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    kernels = _in_scipy_terms(jax.numpy, jax.scipy.special, jax.nn.softmax, jax.nn.log_softmax, jax.nn.sigmoid)
    compiled, inputs = jax.jit(lambda *inputs: kernels[kernel](*inputs, axis)), jax.device_put(arrays)
    return lambda: compiled(*inputs).block_until_ready()


def _bind_onnx_call(kernel, arrays, axis):
    if kernel not in ONNX_OPERATORS:
        return None
    return PYTHON_314.bind_call("onnxruntime", build_onnx_kernel, kernel, *arrays, axis)


_OPTIONAL = {"PyTorch": _torch_call, "JAX": _jax_call, "ONNX Runtime": _bind_onnx_call}


def contenders(kernel, arrays, axis, optional=tuple(_OPTIONAL)):
    """A call for statkern, NumPy, SciPy and each optional peer that is installed."""
    calls = {
        name: partial(table[kernel], *arrays, axis)
        for name, table in {"statkern": OURS, "NumPy": NUMPY, "SciPy": SCIPY}.items()
    }
    return calls | {name: _OPTIONAL[name](kernel, arrays, axis) for name in optional}

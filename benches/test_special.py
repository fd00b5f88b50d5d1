"""The kernels against their targets: through the public functions, with their checks on."""

import numpy as np
from harness import Geomean, footprint, race
from reference import special as reference
from special_peers import INPUTS, arrays_for, contenders

import statkern as stk

SHAPES = {
    "256×1024": ((256, 1024), 1),
    "32768×10": ((32768, 10), 1),
    "64×50257": ((64, 50257), 1),
    "1024×256 on axis 0": ((1024, 256), 0),
}
TYPES = ["float32", "float64"]
PEERS = {"NumPy": 1, "SciPy": 1, "PyTorch": 1, "JAX": 1, "ONNX Runtime": 0.8}
GRID = Geomean("Kernels, one thread", {"PyTorch": 2, "NumPy": 4})
TITLE = "{kernel}, {dtype}, {shape}"
QUICK_KERNELS = ["softmax", "KL from logits"]
SCRATCH = 2 * 2**20


def logits(shape, dtype):
    return 3 * np.random.default_rng(0).standard_normal((2, *shape), dtype)


def cell(kernel, dtype, shape):
    dimensions, axis = SHAPES[shape]
    return contenders(kernel, arrays_for(kernel, *logits(dimensions, dtype), axis), axis)


test_grid = race(
    TITLE, PEERS, geomean=GRID, kernel=[k for k in INPUTS if k not in QUICK_KERNELS], dtype=TYPES, shape=list(SHAPES)
)(cell)
test_grid_quick = race(TITLE, PEERS, geomean=GRID, kernel=QUICK_KERNELS, dtype=TYPES, shape=list(SHAPES), quick=True)(
    cell
)


@race("{name}, 10 elements", {"NumPy": 2}, name=["softmax", "logsumexp", "entropy", "kl_divergence"], quick=True)
def test_one_small_call(name):
    x = logits((10,), "float64")
    arrays = {"entropy": [stk.softmax(x[0])], "kl_divergence": list(stk.softmax(x))}.get(name, [x[0]])
    ours, theirs = getattr(stk, name), getattr(reference, name)
    return {"statkern": lambda: ours(*arrays), "NumPy": lambda: theirs(*arrays)}


@race("{name}, 10⁸ float32 in rows of 1,024, two threads", {"numpy.copyto": 0.67}, name=["softmax", "sigmoid"])
def test_at_the_speed_of_memory(name):
    x = np.resize(logits((256, 1024), "float32"), (10**8 // 1024, 1024))
    out, function = np.empty_like(x), getattr(stk, name)
    return {"statkern": lambda: function(x, out=out, workers=2), "numpy.copyto": lambda: np.copyto(out, x)}


@footprint("{kernel}, 200×200×200 float32 on axis {axis}", kernel=["softmax", "KL from logits"], axis=[0, 1, 2, None])
def test_memory(kernel, axis):
    x, y = logits((200, 200, 200), "float32")
    if kernel == "softmax":
        return lambda: stk.softmax(x, axis), x.nbytes + SCRATCH
    return lambda: stk.kl_divergence(x, y, axis, from_logits=True), x[0].nbytes + SCRATCH

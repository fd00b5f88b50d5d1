"""Print the accuracy table of docs/kernels.md: ``python benches/special_accuracy_table.py``.

It needs mpmath and PyTorch. ``STATKERN_CPU`` chooses the build.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch
from scipy import special
from scipy.spatial.distance import jensenshannon

import statkern as stk

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from special_accuracy import ELEMENTWISE, ROWS, divergence_error, elementwise_error, row_error

POINTS, PAIRS = 250_000, 200


def on_tensors(function):
    return lambda *arrays: function(*map(torch.from_numpy, arrays)).numpy()


def torch_kl(log_p, log_q):
    return torch.nn.functional.kl_div(log_q, log_p, reduction="none", log_target=True).sum(-1)


SCIPY = {
    "sigmoid": special.expit,
    "log_sigmoid": special.log_expit,
    "logit": special.logit,
    "softmax": partial(special.softmax, axis=-1),
    "log_softmax": partial(special.log_softmax, axis=-1),
    "logsumexp": partial(special.logsumexp, axis=-1),
    "entropy": lambda p: special.entr(p).sum(-1),
    "kl_divergence": lambda p, q: special.kl_div(p, q).sum(-1),
    "kl_divergence, logits": lambda x, y: special.kl_div(special.softmax(x, -1), special.softmax(y, -1)).sum(-1),
    "js_divergence": lambda p, q: jensenshannon(p, q, axis=-1) ** 2,
}
TORCH = {
    "sigmoid": torch.sigmoid,
    "log_sigmoid": torch.nn.functional.logsigmoid,
    "logit": torch.logit,
    "softmax": lambda x: x.softmax(-1),
    "log_softmax": lambda x: x.log_softmax(-1),
    "logsumexp": lambda x: x.logsumexp(-1),
    "entropy": lambda p: torch.special.entr(p).sum(-1),
    "kl_divergence": lambda p, q: (torch.nn.functional.kl_div(q.log(), p, reduction="none") - p + q).sum(-1),
    "kl_divergence, logits": lambda x, y: torch_kl(x.log_softmax(-1), y.log_softmax(-1)),
}


def print_row(label, ours, error):
    contenders = [ours, SCIPY.get(label), on_tensors(TORCH[label]) if label in TORCH else None]
    with np.errstate(all="ignore"):
        errors = [f and error(f, dtype) for dtype in (np.float32, np.float64) for f in contenders]
    cells = [
        "" if e is None else "fails" if e == np.inf else f"{e:.1f}" if 0.1 < e < 1000 else f"{e:.0e}" for e in errors
    ]
    print("|", " | ".join([label, *cells]), "|")


if __name__ == "__main__":
    print("| Function | statkern, float32 | SciPy | PyTorch | statkern, float64 | SciPy | PyTorch |")
    print("|---" * 7 + "|")
    for name in ELEMENTWISE:
        print_row(name, getattr(stk, name), partial(elementwise_error, name, n=POINTS))
    for name in ROWS:
        print_row(name, getattr(stk, name), partial(row_error, name, n=POINTS))
    for name in "kl_divergence", "js_divergence":
        for reading, options in (
            ("probabilities", {}),
            ("logits", {"from_logits": True}),
            ("counts", {"normalize": True}),
        ):
            error = partial(divergence_error, name, reading=reading, rows=PAIRS)
            print_row(f"{name}, {reading}" if options else name, partial(getattr(stk, name), **options), error)

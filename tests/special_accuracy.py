"""Inputs that cover each kernel's domain, and the error on them. The tests and the manual's table share these.

The oracle is the NumPy definition in long double, or mpmath where cancellation needs more digits than that has.
"""

import mpmath as mp
import numpy as np
from reference import special as reference

WIDE = np.longdouble
HAS_WIDE = np.finfo(WIDE).nmant >= 63


def _any_magnitude(rng, dtype, below, n):
    """Numbers spread evenly over the bit patterns from 0 up, subnormals included."""
    integers = f"u{np.dtype(dtype).itemsize}"
    return rng.integers(np.array(below, dtype).view(integers), size=n, dtype=integers).view(dtype)


def all_logits(dtype, n):
    rng = np.random.default_rng(0)
    reach = -1.05 * np.log(np.finfo(dtype).smallest_subnormal)
    sizes = [_any_magnitude(rng, dtype, np.inf, n), rng.uniform(0, reach, n), rng.uniform(0, 20, n), 3 * rng.random(n)]
    return (np.concatenate(sizes) * rng.choice([-1, 1], 4 * n)).astype(dtype)


def all_probabilities(dtype, n):
    rng = np.random.default_rng(0)
    small = 2.0 ** rng.uniform(-np.finfo(dtype).nmant - 2, -1, n)
    parts = [_any_magnitude(rng, dtype, 1, n), rng.random(n) ** 1.1, 1 - small, 0.5 + small * rng.choice([-1, 1], n)]
    return np.concatenate(parts).astype(dtype)


def _logit(p):
    return np.where(abs(p - 0.5) < 0.25, 2 * np.arctanh(2 * p - 1), reference.logit(p))


ELEMENTWISE = {
    "sigmoid": (all_logits, reference.sigmoid),
    "log_sigmoid": (all_logits, reference.log_sigmoid),
    "sigmoid_derivative": (all_logits, reference.sigmoid_derivative),
    "logit": (all_probabilities, _logit),
    "odds": (all_probabilities, reference.odds),
    "binary_entropy": (all_probabilities, reference.binary_entropy),
}


def ulps(found, exact):
    """The largest error, in units in the last place of the exact value. A wrong infinity or NaN counts as infinite."""
    found = np.asarray(found)
    with np.errstate(all="ignore"):
        rounded = np.asarray(exact).astype(found.dtype)
        errors = abs(found - exact) / np.spacing(abs(rounded))
    errors = np.where(np.isfinite(rounded), errors, np.where(found == rounded, 0, np.inf))
    return float(np.nan_to_num(errors, nan=np.inf, posinf=np.inf).max())


def elementwise_error(name, function, dtype, n):
    inputs, definition = ELEMENTWISE[name]
    x = inputs(dtype, n)
    with np.errstate(all="ignore"):
        exact = definition(x.astype(WIDE))
    return ulps(function(x), exact)


def exact_rows(dtype, rows, length):
    """Rows from flat to far-tailed, on a grid that makes ``x - max`` exact. The largest entry of each is 0."""
    rng = np.random.default_rng(length)
    spread = np.geomspace(0.1, -np.log(np.finfo(dtype).smallest_subnormal) / 2, rows)[:, None]
    x = np.round(rng.normal(size=(rows, length)) * spread * 4096) / 4096
    return (x - x.max(axis=1, keepdims=True)).astype(dtype)


def _logsumexp(x):
    return np.log1p(np.exp(np.sort(x)[:, :-1]).sum(axis=1))


ROWS = {  # how to make the input from `exact_rows`, and the exact result
    "softmax": (lambda x: x, reference.softmax),
    "log_softmax": (lambda x: x, lambda x: x - _logsumexp(x)[:, None]),
    "logsumexp": (lambda x: x, _logsumexp),
    "entropy": (reference.softmax, reference.entropy),
}


def row_error(name, function, dtype, n):
    prepare, definition = ROWS[name]
    cases = [prepare(exact_rows(dtype, max(4, n // length), length)) for length in (2, 10, 100, 1000, 5003)]
    return max(ulps(function(x), definition(x.astype(WIDE))) for x in cases)


def logit_pairs(dtype, rows, length):
    """Pairs of rows of logits, from unrelated to a few ULP apart."""
    rng = np.random.default_rng(length)
    x = rng.normal(size=(rows, length)) * rng.choice([0.01, 1, 3, 10], (rows, 1))
    noise = rng.normal(size=x.shape) * np.geomspace(5, 4 * np.finfo(dtype).eps, rows)[:, None]
    return x.astype(dtype), (x + noise + rng.choice([0, 0, 2.7], (rows, 1))).astype(dtype)


def exact_probabilities(row, reading):
    """From a row of "probabilities", "counts" or "logits", in 90 digits."""
    with mp.workdps(90):
        values = [mp.mpf(v) for v in row.tolist()]
        if reading == "logits":
            top = max(values)
            values = [mp.exp(v - top) for v in values]
        total = 1 if reading == "probabilities" else mp.fsum(values)
        return [v / total for v in values]


def exact_divergence(name, a, b, reading="probabilities", q_reading=None):
    """KL or JS between two rows, in 90 digits. Both have the one reading unless the second is given its own."""
    with mp.workdps(90):
        p, q = exact_probabilities(a, reading), exact_probabilities(b, q_reading or reading)
        if name == "kl_divergence":
            return float(_kl(p, q))
        middle = [(u + v) / 2 for u, v in zip(p, q, strict=True)]
        return float((_kl(p, middle) + _kl(q, middle)) / 2)


def _kl(p, q):
    return mp.fsum((u * mp.log(u / v) if u else 0) - u + v for u, v in zip(p, q, strict=True))


def divergence_error(name, function, dtype, reading, rows):
    """The largest relative error. An exact value below the normal range counts as the least normal number."""
    worst = 0.0
    for length, count in (2, rows), (10, rows), (150, rows // 10):
        a, b = logit_pairs(dtype, count, length)
        if reading != "logits":
            a, b = (reference.softmax(x) * dtype(k if reading == "counts" else 1) for x, k in ((a, 7), (b, 300)))
        exact = np.array([exact_divergence(name, *pair, reading) for pair in zip(a, b, strict=True)])
        errors = abs(function(a, b) - exact) / np.maximum(exact, np.finfo(dtype).tiny)
        worst = max(worst, np.nan_to_num(errors, nan=np.inf, posinf=np.inf).max())
    return float(worst)

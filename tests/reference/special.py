"""The kernels in plain NumPy. Tests run them in a wider type, and benchmarks as they are."""

import numpy as np


def softmax(x, axis=-1):
    e = np.exp(x - x.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)


def log_softmax(x, axis=-1):
    d = x - x.max(axis, keepdims=True)
    return d - np.log(np.exp(d).sum(axis, keepdims=True))


def logsumexp(x, axis=-1):
    top = x.max(axis, keepdims=True)
    return top.squeeze(axis) + np.log(np.exp(x - top).sum(axis))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def log_sigmoid(x):
    return -np.logaddexp(0, -x)


def sigmoid_derivative(x):
    return sigmoid(x) * sigmoid(-x)


def logit(p):
    return np.log(p / (1 - p))


def odds(p):
    return p / (1 - p)


def binary_entropy(p):
    return -p * np.log(np.where(p > 0, p, 1)) - (1 - p) * np.log1p(-np.where(p < 1, p, 0))


def entropy(p, axis=-1):
    return cross_entropy(p, p, axis)


def cross_entropy(p, q, axis=-1):
    return -(p * np.log(np.where(p > 0, q, 1))).sum(axis)


def kl_divergence(p, q, axis=-1):
    return (p * np.log(np.where(p > 0, p / q, 1)) - p + q).sum(axis)


def kl_from_logits(x, y, axis=-1):
    log_p = log_softmax(x, axis)
    return (np.exp(log_p) * (log_p - log_softmax(y, axis))).sum(axis)


def js_divergence(p, q, axis=-1):
    return (kl_divergence(p, (p + q) / 2, axis) + kl_divergence(q, (p + q) / 2, axis)) / 2


def mutual_information(joint):
    return kl_divergence(joint, np.outer(joint.sum(1), joint.sum(0)), None)


def log_loss_from_logits(labels, x):
    """The loss of each example."""
    if x.ndim == 1:
        return -log_sigmoid(np.where(labels == 1, x, -x))
    return logsumexp(x) - x[np.arange(len(x)), labels]


def log_loss(labels, p):
    return -np.log(np.where(labels == 1, p, 1 - p) if p.ndim == 1 else p[np.arange(len(p)), labels])

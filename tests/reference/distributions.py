"""Each family's log density and maximum-likelihood fit in plain NumPy, with nothing checked."""

import numpy as np
from scipy import special

LOG_PROB = {
    "Gaussian": lambda x, mean, sd: -0.5 * ((x - mean) / sd) ** 2 - np.log(sd * np.sqrt(2 * np.pi)),
    "Laplace": lambda x, loc, scale: -np.abs(x - loc) / scale - np.log(2 * scale),
    "Beta": lambda x, a, b: (a - 1) * np.log(x) + (b - 1) * np.log1p(-x) - special.betaln(a, b),
    "Bernoulli": lambda x, p: np.where(x, np.log(p), np.log1p(-p)),
    "Categorical": lambda x, probs: np.log(probs)[x],
}


def fit_laplace(x):
    median = np.median(x, axis=0)
    return median, np.abs(x - median).mean(axis=0)


def fit_beta(x):
    logs = np.array([np.log(x).mean(), np.log1p(-x).mean()])
    shapes = 0.5 + np.exp(logs) / (2 * (1 - np.exp(logs).sum()))
    for _ in range(8):
        slope = logs - special.digamma(shapes) + special.digamma(shapes.sum())
        shapes += np.linalg.solve(np.diag(special.zeta(2, shapes)) - special.zeta(2, shapes.sum()), slope)
    return tuple(shapes)


FIT = {
    "Gaussian": lambda x: (x.mean(axis=0), x.std(axis=0)),
    "Laplace": fit_laplace,
    "Beta": fit_beta,
    "Bernoulli": lambda x: (x.mean(axis=0),),
    "Categorical": lambda x: (np.bincount(x) / len(x),),
}

"""The bootstrap, one resample at a time."""

import numpy as np


def resampled(x, resamples, statistic=np.mean, seed=0):
    rng = np.random.default_rng(seed)
    return np.array([statistic(x[rng.integers(len(x), size=len(x))]) for _ in range(resamples)])


def percentile_interval(x, resamples):
    return np.quantile(resampled(x, resamples), [0.025, 0.975])

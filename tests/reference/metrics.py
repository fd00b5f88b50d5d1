"""The definitions of the ranking metrics and of DeLong's variance, in quadratic time."""

import numpy as np


def wins(positive, scores):
    """For each (positive, negative) pair: 1 if it is ranked rightly, 1/2 if it is tied."""
    high, low = scores[positive][:, None], scores[~positive]
    return (high > low) + 0.5 * (high == low)


def roc_auc(positive, scores, weights):
    return np.average(wins(positive, scores), weights=np.outer(weights[positive], weights[~positive]))


def average_precision(positive, scores, weights):
    counted = positive & (weights > 0)
    reached = scores >= scores[counted][:, None]
    return np.average((reached @ (weights * positive)) / (reached @ weights), weights=weights[counted])


def delong(positive, a, b=None):
    """The AUC, or the gap in it, and its standard error."""
    pairs = wins(positive, a) - (0 if b is None else wins(positive, b))
    variance = sum(means.var(ddof=1) / len(means) for means in (pairs.mean(axis=0), pairs.mean(axis=1)))
    return pairs.mean(), np.sqrt(variance)

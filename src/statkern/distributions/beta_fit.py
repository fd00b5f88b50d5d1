"""The maximum-likelihood Beta, from the mean logs of x and of 1 - x."""

import numpy as np

from statkern._core.cpu import load_build
from statkern._core.inputs import Array, Floats
from statkern.distributions.arguments import refuse, refuse_constant
from statkern.distributions.blocks import Numbers, by_rows, column_sums, flat_numbers
from statkern.distributions.digamma import digamma_rest, trigamma_rest
from statkern.distributions.moments import mean_and_sd

_summaries = load_build("statkern.distributions._summaries")

# When the lesser parameter is over about 1/this, the mean logs hold the spread only in their last digits. The data is
# then so narrow that matching its variance gives the same fit to five digits.
_NARROW = 1e-10


def likeliest_shapes(data: Array, weights: Floats | None, workers: int | None) -> Floats:
    """Alpha and beta for each column."""
    sums = log_sums(data, weights, workers)
    if not np.isfinite(sums).all():
        rule = "a Beta is fitted to rates strictly between 0 and 1; for 0/1 outcomes use Bernoulli.fit or Beta.update"
        refuse("data", data, ~((data > 0) & (data < 1)), rule)
    mean_logs = sums / (len(data) if weights is None else weights.sum())
    lesser = np.exp(mean_logs.min(axis=0))
    spread = -np.expm1(mean_logs.max(axis=0)) - lesser  # 1 less the two geometric means
    narrow = spread <= _NARROW * lesser
    if narrow.any():
        _, mean, sd = mean_and_sd(data, weights, workers)
        refuse_constant(sd == 0, "Beta", "it needs rates that differ")
        matched = np.array([mean, 1 - mean]) * (mean / sd * (1 - mean) / sd - 1)
        mean_logs, spread = np.where(narrow, -1.0, mean_logs), np.where(narrow, 1.0, spread)
    solved = _solve_likelihood(mean_logs, 0.5 + np.exp(mean_logs) / (2 * spread))
    return np.where(narrow, matched, solved) if narrow.any() else solved


def log_sums(data: Array, weights: Floats | None, workers: int | None) -> Numbers:
    """Each column's weighted sums of log x and of log(1 - x). One is not finite unless all x lie inside (0, 1)."""
    return np.sum(by_rows(_block_log_sums, data, weights, workers), axis=0)


def _block_log_sums(block: Array, weights: Floats | None) -> Numbers:
    if block.ndim == 1 and weights is None:
        return _summaries.log_sums(flat_numbers(block))
    logs = np.log(block, dtype=np.float64)
    first = column_sums(logs, weights)
    return first, column_sums(np.log1p(np.negative(block, out=logs, dtype=np.float64), out=logs), weights)


def _solve_likelihood(mean_logs: Floats, shapes: Floats) -> Floats:
    """Newton's method, in log alpha and log beta, on ψ(shape) - ψ(alpha + beta) = the mean log of x or of 1 - x."""
    last = np.inf
    for _ in range(200):
        total, product = shapes.sum(axis=0), shapes.prod(axis=0)
        expected = digamma_rest(shapes) - digamma_rest(total) - np.log1p(shapes[::-1] / shapes)
        slope = shapes * (mean_logs - expected)
        # The information matrix is shared·[[1, -1], [-1, 1]] + [[own[0], -cross], [-cross, own[1]]].
        shared, cross = product / total, product * trigamma_rest(total)
        own = shapes**2 * (trigamma_rest(shapes) - trigamma_rest(total))
        determinant = shared * (own.sum(axis=0) - 2 * cross) + own.prod(axis=0) - cross**2
        step = (shared * slope.sum(axis=0) + own[::-1] * slope + cross * slope[::-1]) / determinant
        size = np.abs(step).max(axis=0)
        shapes = shapes * (1 + step / np.maximum(1, -2 * step.min(axis=0)))
        if np.all((size < 1e-10) | ((size < 1e-3) & (size >= last))):  # converged, or down to rounding
            break
        last = np.minimum(last, size)
    return shapes

"""Sort probabilities into bins that are closed on the right."""

from typing import Literal, NamedTuple

import numpy as np

from statkern._core.inputs import Array, Floats, Mask
from statkern._core.options import check_choice, check_count, get_choices
from statkern._core.tasks import run_tasks
from statkern.calibration._bin_sums import sum_by_bin

type Strategy = Literal["uniform", "quantile"]

_STRATEGIES = get_choices(Strategy)
_MOST_BINS = 10**6
_ROWS_PER_TASK = 2**16
_SECONDS_PER_ROW = 3e-9
_EPSILON = float(np.finfo(np.float64).eps)


class Bins(NamedTuple):
    """The bins that hold any rows: their edges, and their sums of 1, the outcome, p and p (1 - p)."""

    lower: Floats
    upper: Floats
    rows: Floats
    observed: Floats
    expected: Floats
    variance: Floats

    def calibration_error(self) -> float:
        """The mean, over rows, of the gap between their bin's observed and predicted rates."""
        return float(np.abs(self.observed - self.expected).sum() / self.rows.sum())

    def noise_floor(self) -> float:
        """The mean of `calibration_error` if each outcome were drawn with its probability.

        A bin's count is taken as the binomial with its mean and variance, whose mean absolute deviation is de Moivre's
        2 k C(n, k) p^k (1 - p)^(n - k + 1), with k = floor(n p) + 1. That is exact where a bin holds one probability.
        """
        from scipy.special import gammaln, xlog1py, xlogy

        mean = np.minimum(self.expected, self.rows - self.expected)  # of the rarer outcome
        random = (mean > self.rows * _EPSILON) & (self.variance > 0)
        mean, variance, rows = mean[random], self.variance[random], self.rows[random]
        p = np.clip(1 - variance / mean, mean / rows, 1 - _EPSILON)
        n, k = mean / p, np.floor(mean) + 1
        logs = gammaln(n + 1) - gammaln(k) - gammaln(n - k + 1) + xlogy(k, p) + xlog1py(n - k + 1, -p)
        return float(2 * np.exp(logs).sum() / self.rows.sum())


def fill_bins(outcome: Mask, p: Array, n_bins: int, strategy: Strategy) -> Bins:
    """Bin the rows. Quantile bins never split equal probabilities, so there may be fewer than `n_bins`."""
    n_bins = check_count("n_bins", n_bins, most=_MOST_BINS)
    check_choice("strategy", strategy, _STRATEGIES)
    if strategy == "uniform":
        edges = np.arange(n_bins + 1) / n_bins
        tops = edges[1:] + _rounding(p, edges[1:])
    else:
        edges = np.sort(p)[np.arange(n_bins + 1) * (len(p) - 1) // n_bins].astype(np.float64)
        tops = edges[1:] * (1 + 2 * _EPSILON)
    step = max(_ROWS_PER_TASK, 64 * n_bins)

    def sum_part(index: int) -> Floats:
        part = slice(index * step, (index + 1) * step)
        return sum_by_bin(np.ascontiguousarray(p[part], np.float64), outcome[part].view(np.uint8), tops)

    parts = run_tasks(sum_part, -(-len(p) // step), seconds=len(p) * _SECONDS_PER_ROW)
    sums = parts[0] if len(parts) == 1 else np.stack(parts, axis=-1).sum(axis=-1)
    used = sums[:, 0] > 0
    return Bins(edges[:-1][used], edges[1:][used], *sums[used].T)


def _rounding(p: Array, edges: Floats) -> Floats | float:
    """How far above an edge rounding can put a value that is on it, such as 1 - 0.7, or 0.1 in float32."""
    if p.dtype == np.float16:
        return edges * (float(np.finfo(np.float16).eps) / 2)
    was_float32 = all((part.astype(np.float32) == part).all() for part in (p[:64], p))
    return float(np.finfo(np.float32).eps) if was_float32 else _EPSILON

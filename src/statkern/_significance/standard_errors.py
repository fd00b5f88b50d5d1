"""The standard error of a mean, and its degrees of freedom, for each way in which units can depend on one another."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import fft

from statkern._core.errors import InputError
from statkern._core.inputs import Floats

_TINY = np.finfo(np.float64).tiny
_ROUNDING_RATIO = 1e-10
# Below this multiple of T·(1 - ρ)/√ρ cosine terms, an AR(1) spectrum is on average within 10% of its value at zero.
_FLAT_SPECTRUM_FRACTION = 0.175


class StandardError(NamedTuple):
    """A standard error with its degrees of freedom: NumPy scalars, or an entry for each column."""

    value: Any
    df: Any


def compute_satterthwaite_df(variances: Any, dfs: Any, total: Any = None) -> Any:
    """Return ``total² / Σ (variance² / df)`` along axis 0, or ``Σ df`` where `total` is 0.

    `total` is by default the sum of the variances. A smaller one is a sum from which known terms were subtracted.
    """
    total = variances.sum(axis=0) if total is None else total
    is_zero = total == 0
    inverse = (np.square(variances / np.where(is_zero, 1, total)) / dfs).sum(axis=0)
    return 1 / np.where(is_zero, 1 / np.sum(dfs, axis=0), inverse)


def add_standard_errors(parts: Sequence[StandardError]) -> StandardError:
    """Return the standard error of a sum of independent estimates, with Satterthwaite's degrees of freedom."""
    values, dfs = (np.array(field, np.float64) for field in zip(*parts, strict=True))
    total = np.hypot.reduce(values, axis=0)
    return StandardError(total, compute_satterthwaite_df(np.square(values / np.maximum(total, _TINY)), dfs))


def pool_deviations(parts: Sequence[StandardError]) -> StandardError:
    """Return the common standard deviation of samples whose own are `parts`, with the sum of their `df`."""
    values, dfs = (np.array(field, np.float64) for field in zip(*parts, strict=True))
    df = dfs.sum(axis=0)
    return StandardError(np.hypot.reduce(values * np.sqrt(dfs / df), axis=0), df)


def compute_cluster_error(totals: ArrayLike, sizes: ArrayLike) -> StandardError:
    """Return the CR2 standard error (for each column of 2-D `totals`), with Bell and McCaffrey's degrees of freedom.

    `totals` holds each cluster's sum of residuals ``x - mean(x)``, or of influence values on that scale. With
    ``h = size / n``, the variance is ``Σ total² / (1 - h) / n²``, and ``1 / df = Σ h² + Σ_{g≠k} u_g·u_k`` for
    ``u = h² / (1 - h)``. Clusters of one size give the t-test on their means. Empty clusters are ignored.
    """
    totals, sizes = np.asarray(totals, np.float64), np.asarray(sizes, np.float64)
    if (clusters := np.count_nonzero(sizes)) < 2:
        raise InputError(f"at least 2 clusters are needed, but cluster has {clusters}")
    n = sizes.sum()
    inflation = n / (n - sizes)
    squared_fractions = np.square(sizes / n)
    u = squared_fractions * inflation
    df = 1 / (squared_fractions.sum() + 2 * (u[1:] * np.cumsum(u[:-1])).sum())  # (Σu)² - Σu² would cancel
    scale = _compute_scale(totals)
    terms = np.multiply(np.square(totals / scale).T, inflation, order="C")
    return StandardError(scale / n * np.sqrt(terms.sum(axis=-1)), float(df))


def drop_rounding_error(error: StandardError, sd: Floats) -> StandardError:
    """Return `error` for each column, as 0 where it is only rounding beside the values' standard deviation `sd`."""
    is_positive = (sd > 0) & (error.value > _ROUNDING_RATIO * sd)
    return StandardError(np.where(is_positive, error.value, 0.0), np.full(len(sd), error.df))


def count_cosine_terms(period_count: int) -> int:
    """Return ν = 0.4·T^(2/3) of Lazarus, Lewis, Stock and Watson (2018), but at least 2 if T allows it."""
    return min(max(2, int(0.4 * period_count ** (2 / 3))), period_count - 1)


def compute_cosine_error(residuals: Floats) -> StandardError:
    """Return the equal-weighted cosine standard error for each column of periods × series, whose means are 0.

    The long-run variance is the mean square of the first ν non-constant terms of the DCT, and ν is the degrees of
    freedom. A series with a high lag-1 autocorrelation gets fewer terms than `count_cosine_terms` gives.
    """
    period_count, scale = len(residuals), _compute_scale(residuals)
    series = np.divide(residuals.T, scale[:, None], order="C")
    squares = np.maximum(np.einsum("ij,ij->i", series, series), _TINY)
    correlation = np.einsum("ij,ij->i", series[:, 1:], series[:, :-1]) / squares
    correlation = np.clip(correlation + (1 + 4 * correlation) / period_count, _TINY, 1)  # Marriott and Pope's bias
    max_count = count_cosine_terms(period_count)
    flat_counts = _FLAT_SPECTRUM_FRACTION * period_count * (1 - correlation) / np.sqrt(correlation)
    counts = np.minimum(np.maximum(flat_counts, 2), max_count).astype(np.int64)
    terms = fft.dct(series, norm="ortho", overwrite_x=True)[:, 1 : max_count + 1]
    sums = np.cumsum(np.square(terms), axis=1)[np.arange(len(counts)), counts - 1]
    return StandardError(scale * np.sqrt(sums / counts / period_count), counts.astype(np.float64))


def compute_forecast_error(residuals: Floats, horizon: int) -> Floats:
    """Return the standard error of each column's mean from its autocovariances at lags below `horizon`.

    It includes the correction of Harvey, Leybourne and Newbold (1997). Where the sum of the autocovariances is not
    positive, they get Bartlett's weights, with which it cannot be negative.
    """
    n, scale = len(residuals), _compute_scale(residuals)
    series = residuals / scale
    cumulative = np.cumsum(np.pad(series, ((horizon, horizon - 1), (0, 0))), axis=0)
    windows = cumulative[horizon:] - cumulative[:-horizon]  # row t is the sum of `horizon` periods that end at t
    truncated = np.einsum("ij,ij->j", series, 2 * windows[:n] - series)
    weighted = np.einsum("ij,ij->j", windows, windows) / horizon
    variance = np.where(truncated > 0, truncated, weighted) / ((n - horizon) * (n - horizon + 1))
    return np.asarray(scale * np.sqrt(variance))


def _compute_scale(values: Floats) -> Any:
    """Return each column's largest magnitude, in units of which squares neither overflow nor underflow."""
    return np.maximum(np.abs(values).max(axis=0), _TINY)

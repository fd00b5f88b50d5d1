"""The variance that repeats, such as training seeds, add to a difference of means when each one moves many units.

A score is modelled as a unit's effect, plus a run's effect, plus a residual. The variance between units already
contains the residuals, so only the runs' variance component is added. The formulas hold for any set of missing cells.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy import special

from statkern._core.inputs import Floats, Integers
from statkern._core.magnitudes import unit_of
from statkern._significance.standard_errors import StandardError, compute_satterthwaite_df, pool_deviations

_CORRELATION_ALPHA = 0.005
# If one model's runs have less than this fraction of the other's variance, the degrees of freedom are reduced.
_UNBALANCED_RATIO = 0.05


class RunVariance(NamedTuple):
    """One model's variation between runs.

    Attributes
    ----------
    sd
        The standard deviation of the runs' effects, net of the residuals; negative if the estimate of its square is.
        `total_sd` includes the residuals' contribution.
    df
        The degrees of freedom of `total_sd`.
    factor
        The multiple of ``sd²`` in the variance of the mean: 1/R for R complete runs, and 0 if no run has two units.
    weights, effects
        Each run's weight in the mean, and its estimated effect or NaN.
    """

    sd: float
    total_sd: float
    df: float
    factor: float
    weights: Floats
    effects: Floats


class VarianceTerm(NamedTuple):
    """A standard error to add, signed like `RunVariance.sd`, and the one from which it was estimated."""

    value: float
    estimated_from: StandardError

    @classmethod
    def from_runs(cls, runs: RunVariance, factor: float) -> VarianceTerm:
        return cls(runs.sd * factor**0.5, StandardError(runs.total_sd * factor**0.5, runs.df))


def estimate_run_variance(units: Integers, runs: Integers, residuals: Floats, run_count: int) -> RunVariance | None:
    """Estimate it from each score's unit, run, and residual from the unit's mean. Return None if it cannot matter.

    If every unit has one score, `residuals` must be from the overall mean. For complete runs, the result is the
    two-way ANOVA estimate.
    """
    unit_sizes, run_sizes = np.bincount(units), np.bincount(runs, minlength=run_count)
    if np.count_nonzero(run_sizes) < 2 or run_sizes.max() < 2:
        return None
    n, inverse_sizes = np.count_nonzero(unit_sizes), 1 / np.maximum(unit_sizes, 1)
    is_balanced = len(units) == n * unit_sizes.max()
    run_weights = run_sizes / unit_sizes.max() if is_balanced else np.bincount(runs, inverse_sizes[units], run_count)
    # The mean covariance of two different units, in units of the runs' variance.
    factor = (run_weights @ run_weights - inverse_sizes[unit_sizes > 0].sum()) / (n * (n - 1))
    information = run_sizes - run_weights if len(units) > n else run_sizes * (1 - run_sizes / n)
    is_informed, scale = information > 1e-9, unit_of(residuals)
    scaled = residuals / scale
    totals = np.bincount(runs, scaled, run_count)
    effects = np.divide(totals, information, out=np.full(run_count, np.nan), where=is_informed)
    count, total_information = np.count_nonzero(is_informed), information.sum()
    between = (count - 1) / count * np.nansum(totals * effects) / total_information
    within = scaled @ scaled / (len(units) - n or n - 1)
    # `between` estimates σ²(run) + residual_weight·σ²(residual), and `within` estimates their plain sum.
    residual_weight = (count - 1) / total_information
    variance = (between - residual_weight * within) / (1 - residual_weight) if residual_weight < 1 else within
    variance = min(max(variance, -residual_weight * within), max(within, between))
    return RunVariance(
        sd=scale * math.copysign(abs(variance) ** 0.5, variance),
        total_sd=scale * max(between, variance) ** 0.5,
        df=max(total_information**2 / (information @ information) - 1, 1),
        factor=max(factor, 0),
        weights=run_weights / n,
        effects=scale * effects,
    )


def are_effects_correlated(one: Floats, other: Floats) -> bool:
    """Return whether the sums of two models' run effects vary significantly more than their differences."""
    if np.count_nonzero(is_known := ~np.isnan(one + other)) < 2:
        return False
    pairs = np.array([one + other, one - other])[:, is_known]
    sum_variance, difference_variance = (pairs / unit_of(pairs)).var(axis=1)
    df = pairs.shape[1] - 1
    return bool(sum_variance * special.fdtri(df, df, _CORRELATION_ALPHA) > difference_variance)


def add_independent_runs(
    between_units: StandardError, models: Sequence[RunVariance], confidence_level: float
) -> StandardError:
    """Add the runs of one or two models, as separate variances or pooled, whichever gives the wider interval.

    A model with few runs often shows a small variance by coincidence, and the pooled variance guards against that.
    It cannot if only one model varies, so there Satterthwaite's squared fractions give way to Cochran and Cox's.
    """
    terms = [VarianceTerm.from_runs(runs, runs.factor) for runs in models]
    smaller, larger = sorted([0.0, *(runs.total_sd for runs in models)])[-2:]
    balance = min((smaller / larger) ** 2 / _UNBALANCED_RATIO, 1) if larger else 1
    candidates = [add_variance_terms(between_units, terms, balance)]
    if len(models) == 2:
        total_sd, df = pool_deviations([StandardError(runs.total_sd, runs.df) for runs in models])
        sd = _add_signed_squares([runs.sd * (runs.df / df) ** 0.5 for runs in models])
        root = sum(runs.factor for runs in models) ** 0.5
        pooled = VarianceTerm(sd * root, StandardError(total_sd * root, df))
        candidates.append(add_variance_terms(between_units, [pooled]))
    return max(candidates, key=lambda error: error.value * special.stdtrit(error.df, (1 + confidence_level) / 2))


def add_variance_terms(
    between_units: StandardError, terms: Sequence[VarianceTerm], balance: float = 1
) -> StandardError:
    """Return the total standard error. As `balance` falls from 1 to 0, df moves from Satterthwaite's to Cochran's."""
    total = math.hypot(between_units.value, _add_signed_squares([term.value for term in terms]))
    if not total:
        return between_units
    values, dfs = np.array([between_units, *(term.estimated_from for term in terms)]).T
    fractions = np.square(np.minimum(values / total, 1e50))
    satterthwaite = compute_satterthwaite_df(fractions, dfs, 1.0)
    df = 1 / (balance / satterthwaite + (1 - balance) * max(fractions @ (1 / dfs), 1 / satterthwaite))
    return StandardError(total, max(df, dfs.min()))


def _add_signed_squares(values: Sequence[float]) -> float:
    """Return the root of ``Σ value·|value|``, or 0 if that is negative. Truncating each term would add more bias."""
    scale = max(map(abs, values)) or 1.0
    return scale * math.sqrt(max(sum(value / scale * abs(value / scale) for value in values), 0))

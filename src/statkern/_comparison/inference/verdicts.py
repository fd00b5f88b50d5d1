"""Adjust the family of p-values and give each row its verdict."""

import math

import numpy as np

from statkern._comparison.inference.result_columns import ResultColumns
from statkern._comparison.inference.settings import Settings
from statkern._core.errors import InputError, format_argument
from statkern._core.inputs import Floats, Mask
from statkern._significance.planning import detectable_shift

_POWER = 0.8


def decide_verdicts(columns: ResultColumns, settings: Settings) -> None:
    """Fill in the fields that depend on the whole family."""
    is_unattainable = is_alpha_unattainable(columns, settings)
    if (is_unattainable & columns.is_monte_carlo).any():
        raise _build_resample_error(len(columns), settings)
    gap, size = columns.gap, np.abs(columns.baseline_score)
    np.divide(gap, size, out=columns.relative_gap, where=size > 0)
    columns.pvalue_adjusted[:] = settings.adjust_pvalues(columns.pvalue)
    columns.pvalue_is_bound[:] = columns.is_monte_carlo & (columns.pvalue <= columns.min_pvalue)
    is_decided = is_significant(columns.pvalue_adjusted, settings) & (columns.supported_sign * gap > 0)
    # A guard is part of each row's interval, but intervals are not adjusted for the family.
    if len(columns) > 1 and settings.adjust != "none" and columns.guard_pvalue.any():
        guarded_pvalues = settings.adjust_pvalues(np.maximum(columns.pvalue, columns.guard_pvalue))
        columns.is_guarded[:] = is_decided & (guarded_pvalues >= settings.alpha)
        is_decided &= ~columns.is_guarded
    is_better = (gap > 0) == columns.higher_is_better
    columns.verdict[:] = np.where(is_decided, np.where(is_better, "better", "worse"), "inconclusive")
    rows = np.flatnonzero(~is_decided & ~np.isnan(columns.pvalue) & ~is_unattainable & (columns.standard_error > 0))
    if len(rows):
        # The level that a difference must pass if it is the only one in the family.
        alpha = settings.alpha / (1 if settings.adjust == "none" else len(gap))
        # Each solves an equation, and the third digit of the degrees of freedom changes nothing that a report shows.
        dfs, indices = np.unique(columns.standard_error_df[rows], return_inverse=True)
        shifts = [detectable_shift(float(f"{df:.3g}"), _POWER, alpha, settings.alternative) for df in dfs.tolist()]
        columns.detectable_gap[rows] = np.array(shifts)[indices] * columns.standard_error[rows]


def is_significant(adjusted_pvalues: Floats, settings: Settings) -> Mask:
    """Return which rows have an adjusted p-value under alpha. In a ranking, Friedman's test must reject too."""
    return settings.has_overall_difference & (adjusted_pvalues < settings.alpha)


def is_alpha_unattainable(columns: ResultColumns, settings: Settings) -> Mask:
    """Return which rows would miss alpha even if every test gave its smallest possible p-value."""
    pvalues = np.minimum(columns.min_pvalue, 1.0)
    return (settings.adjust_pvalues(pvalues) if pvalues.any() else pvalues) >= settings.alpha


def _build_resample_error(row_count: int, settings: Settings) -> InputError:
    return InputError(
        f"with {format_argument('n_resamples', settings.n_resamples)}, no p-value could reach alpha = "
        f"{settings.alpha:g}{f' once adjusted for {row_count:,} comparisons' if row_count > 1 else ''}",
        parameter="n_resamples",
        remedy=f"pass {format_argument('n_resamples', math.ceil(4 * row_count / settings.alpha))} or more",
    )

"""Add the variance between runs to the standard error of one pair of models."""

from functools import cached_property

import numpy as np

from statkern._core.inputs import Floats, Integers
from statkern._core.magnitudes import unit_of
from statkern._significance.run_variance import (
    RunVariance,
    VarianceTerm,
    add_independent_runs,
    add_variance_terms,
    are_effects_correlated,
    estimate_run_variance,
)
from statkern._significance.standard_errors import StandardError
from statkern._table.scores import Repeats


class ModelRuns:
    """One model's repeats on the units of a sample."""

    def __init__(self, repeats: Repeats) -> None:
        self.repeats = repeats

    def estimate_variance(self, unit_values: Floats) -> RunVariance | None:
        """Estimate the variance within units, or from the `unit_values` under test if each unit has only one run."""
        if len(self.repeats.units) > len(unit_values):
            return self._variance_within_units
        units, runs, _, labels = self.repeats
        return estimate_run_variance(units, runs, unit_values[units] - unit_values.mean(), len(labels))

    @cached_property
    def _variance_within_units(self) -> RunVariance | None:
        units, runs, residuals, labels = self.repeats
        return estimate_run_variance(units, runs, residuals, len(labels))


def add_paired_runs(
    error: StandardError, models: list[ModelRuns], differences: Floats, confidence_level: float, *, are_shared: bool
) -> StandardError:
    """Add the runs of the one or two `models` that have any.

    Runs with equal labels are paired if they `are_shared`, as dates are, or if their effects are clearly correlated.
    That removes what moves both models alike, at the cost of half the degrees of freedom.
    """
    variances = [variance for model in models if (variance := model.estimate_variance(differences)) is not None]
    if len(variances) == 2:
        one, other = (model.repeats for model in models)
        _, in_one, in_other = np.intersect1d(one.labels, other.labels, assume_unique=True, return_indices=True)
        are_shared = are_shared or are_effects_correlated(variances[0].effects[in_one], variances[1].effects[in_other])
        if are_shared and (paired := _estimate_difference_variance(one, other, differences)) is not None:
            overlap = variances[0].weights[in_one] @ variances[1].weights[in_other]
            return add_variance_terms(error, _build_paired_terms(variances, paired, overlap), balance=0)
    return add_independent_runs(error, variances, confidence_level) if variances else error


def _estimate_difference_variance(one: Repeats, other: Repeats, differences: Floats) -> RunVariance | None:
    """Estimate the variance between runs of the differences in the cells that both models have."""
    label_count = int(max(one.labels.max(), other.labels.max())) + 1
    cells, other_cells = (own.units * label_count + own.labels[own.runs] for own in (one, other))
    rows: Integers | slice = slice(None)
    other_rows = rows
    if not np.array_equal(cells, other_cells):
        _, rows, other_rows = np.intersect1d(cells, other_cells, assume_unique=True, return_indices=True)
    if not len(units := one.units[rows]):
        return None
    values = one.residuals[rows] - other.residuals[other_rows]
    sizes = np.bincount(units)
    if sizes.max() > 1:
        values -= (np.bincount(units, values) / np.maximum(sizes, 1))[units]
    else:
        values += differences[units]
        values -= values.mean()
    return estimate_run_variance(units, one.runs[rows], values, len(one.labels))


def _build_paired_terms(models: list[RunVariance], difference: RunVariance, overlap: float) -> list[VarianceTerm]:
    """Return the terms for what differs between the models, and for the common effect of runs weighted unequally."""
    factor = models[0].factor + models[1].factor
    scale = unit_of(sds := np.array([models[0].sd, models[1].sd, difference.sd]).clip(0))
    common_variance = max(float(np.square(sds / scale) @ [0.5, 0.5, -0.5]), 0)
    common = scale * (common_variance * max(factor - 2 * overlap - 1e-12, 0)) ** 0.5
    return [VarianceTerm.from_runs(difference, factor / 2), VarianceTerm(common, StandardError(common, difference.df))]

"""Average over seeds or samples, and keep what is needed to count the variance between training runs."""

from collections.abc import Sequence

import numpy as np

from statkern._core.ids import encode_ids
from statkern._core.inputs import Array, Integers
from statkern._core.magnitudes import unit_of
from statkern._table.column_names import is_fold_name
from statkern._table.scores import Repeats, ScoreMatrix
from statkern._table.selection import ColumnSelection


def has_independent_repeats(header: str, selection: ColumnSelection) -> bool:
    """Return whether equal labels in the column `header` have nothing in common, like fold 1 of two data sets."""
    return selection.independent_repeats or is_fold_name(header)


def split_by_model(models: Integers, model_count: int, *columns: Array) -> list[tuple[Array, ...]]:
    """Return each model's part of the `columns`, in the order of its rows."""
    order = np.argsort(models.astype(np.int16), kind="stable") if (models[1:] < models[:-1]).any() else slice(None)
    ends = np.searchsorted(models[order], np.arange(1, model_count))
    return list(zip(*(np.split(column[order], ends) for column in columns), strict=True))


def average_repeats(columns: Sequence[tuple[Array, ...]], unit_count: int, *, are_independent: bool) -> ScoreMatrix:
    """Build the matrix from each model's (unit, repeat, score) rows. Independent repeats need only be averaged."""
    means, sds = np.full((2, len(columns), unit_count), np.nan)
    kept = {}
    for model, (units, repeats, values) in enumerate(columns):
        if (missing := np.isnan(values)).any():
            units, repeats, values = units[~missing], repeats[~missing], values[~missing]
        counts = np.bincount(units, minlength=unit_count)
        mean = means[model]
        np.divide(np.bincount(units, values, unit_count), counts, out=mean, where=counts > 0)
        # A second pass makes the mean independent of the rows' order, so that equal means still tie.
        mean += np.bincount(units, values - mean[units], unit_count) / np.maximum(counts, 1)
        residuals = values - mean[units]
        scale = unit_of(residuals)
        variances = np.bincount(units, np.square(residuals / scale), unit_count) / np.maximum(counts - 1, 1)
        np.multiply(np.sqrt(variances), scale, out=sds[model], where=counts > 1)
        if not are_independent and 1 < len((runs := encode_ids(repeats, "repeat")).labels) < len(values):
            kept[model] = Repeats(units, runs.codes, residuals, runs.labels)
    return ScoreMatrix(means, sds, kept)

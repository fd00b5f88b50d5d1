"""Test whether values are a summary of others, such as their sum or mean, within their printed digits."""

import warnings
from collections.abc import Callable
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from statkern._core.inputs import Floats

type Statistic = Callable[..., Any]  # reduces an array along `axis`, ignoring NaN

SUM_OR_MEAN: tuple[Statistic, ...] = (np.nansum, np.nanmean)
DEVIATIONS: tuple[Statistic, ...] = (partial(np.nanstd, ddof=1), np.nanstd)

# Limits on the probability that real scores match a summary by coincidence.
LABELLED_LIMIT = 0.25  # to drop a row whose label says that it is a summary
WEAK_LIMIT = 1e-2  # to drop one whose label is blank or that matches in some columns; to note one without a label
UNLABELLED_LIMIT = 1e-5

_LARGE_UNIT_COUNT = 10_000
_FLOAT32_TOLERANCE = 1e-6
_MAX_DECIMALS = 7
_SAMPLE_SIZE = 64
_MAX_SEARCHED_UNITS = 100_000
_MAX_SUBTRACTED_MODELS = 30


def compute_match_probabilities(parts: Floats, claimed: Floats, statistics: tuple[Statistic, ...]) -> Floats | None:
    """For each of `claimed`, return the probability that it matches a statistic of its row of `parts` by coincidence.

    Return None unless one of `statistics` matches in every row. Rows without a value are ignored.
    """
    counts = np.count_nonzero(~np.isnan(parts), axis=1)
    if not (is_known := ~np.isnan(claimed) & (counts > 0)).any():
        return None
    parts, claimed, counts = parts[is_known], claimed[is_known], counts[is_known]
    # The summary is rounded, and may have been computed before the parts were.
    own_tolerance = 0.501 * _get_printed_step(claimed) + _FLOAT32_TOLERANCE * np.abs(claimed)
    part_tolerance = 0.5 * (_get_printed_step(parts[:, :_SAMPLE_SIZE]) % 1)
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        for statistic in statistics:
            is_sum = statistic is np.nansum
            tolerance = own_tolerance + part_tolerance * (np.sqrt(counts) if is_sum else 1)
            if (np.abs(statistic(parts, axis=1) - claimed) <= tolerance).all():
                scale = np.fmax(np.nanstd(parts, axis=1), np.abs(claimed - np.nanmean(parts, axis=1)))
                # A sum far above every part is no coincidence, even in small integers.
                is_far = is_sum & (np.abs(claimed) > 2 * np.nanmax(np.abs(parts), axis=1))
                return np.asarray(np.fmin(tolerance / scale, 1) * np.where(is_far, 1e-3, 1))
    return None


def combine_probabilities(probabilities: Floats) -> float:
    """Multiply the two smallest. The scores of different models are correlated, so more are no further evidence."""
    return float(np.sort(probabilities)[:2].prod())


def find_summary_unit(values: Floats, locate: Callable[[int], object]) -> tuple[int | None, list[str]]:
    """Find a unit without a summary label that is the sum or mean of the others in every row of `values`.

    Return its index if that can be no coincidence, and a note. `locate` formats a unit for the note.
    """
    unit_count = values.shape[1]
    if unit_count < 4:
        return None, []
    with np.errstate(all="ignore"):
        totals, counts = values.sum(axis=1), np.full(len(values), unit_count)
        if np.isnan(totals).any():
            totals, counts = np.nansum(values, axis=1), np.count_nonzero(~np.isnan(values), axis=1)
        # The sum of the other units is half the total, and their mean is the mean of all.
        for name, statistic, targets in ("sum", np.nansum, totals / 2), ("mean", np.nanmean, totals / counts):
            for index in dict.fromkeys([unit_count - 1, _find_nearest(values, targets)]):
                claimed = values[:, index]
                tolerance = _get_printed_step(claimed) * (unit_count if name == "sum" else 2)
                if (np.abs(claimed - targets) > tolerance + _FLOAT32_TOLERANCE * np.abs(claimed)).any():
                    continue
                if (
                    unit_count > _LARGE_UNIT_COUNT
                    and name == "mean"
                    and (2 * tolerance >= np.ptp(values[:, :100], axis=1)).all()
                ):
                    continue  # most units of coarse scores, such as 0 and 1, match the rounded mean
                parts = np.delete(values, index, axis=1)
                if (probabilities := compute_match_probabilities(parts, claimed, (statistic,))) is None:
                    continue
                rows = values[~np.isnan(claimed) & (counts > 1)]
                probabilities = np.fmax(probabilities, [_compute_grid_probability(row, index, name) for row in rows])
                probability, is_last = combine_probabilities(probabilities), index == unit_count - 1
                fact = f"{locate(index)} equals the {name} of the others"
                if probability * (1 if is_last or name == "sum" else unit_count) < UNLABELLED_LIMIT:
                    return index, [f"Left out a summary: {fact}."]
                if is_last and probability < WEAK_LIMIT:
                    return None, [f"Kept a possible summary: {fact}. Remove it if it is that {name}."]
    return None, []


def _find_nearest(values: Floats, targets: Floats) -> int:
    """Return the unit nearest to `targets`. Of many units only the first is tried, since a match is weak evidence."""
    if values.shape[1] > _MAX_SEARCHED_UNITS:
        return 0
    return int(np.fmin(np.fmax.reduce(np.abs(values - targets[:, None])), np.inf).argmin())


def is_difference(claimed: Floats, others: Floats) -> bool:
    """Return whether `claimed` is the difference of two rows of `others`."""
    pairs = permutations(others[:_MAX_SUBTRACTED_MODELS], 2)
    matches = (compute_match_probabilities(np.c_[one, -other], claimed, (np.nansum,)) for one, other in pairs)
    return any(match is not None and combine_probabilities(match) < WEAK_LIMIT for match in matches)


def _get_printed_step(values: Floats) -> float:
    """Return the value of the last decimal place that `values` use; 0 if they are not rounded."""
    sample = [value for value in values.ravel()[:_SAMPLE_SIZE].tolist() if value == value]
    for decimals in range(_MAX_DECIMALS):
        if all(abs(round(value, decimals) - value) <= 2e-7 * abs(value) for value in sample):  # float32 has 7 digits
            return 10.0**-decimals
    return 0.0


def _compute_grid_probability(values: Floats, index: int, statistic_name: str) -> float:
    """Return the probability of a coincidence that the structure of `values` explains: ties, symmetry or a grid."""
    ordered = np.sort(values[~np.isnan(values)])
    is_symmetric = statistic_name == "mean" and np.allclose(ordered + ordered[::-1], 2 * values[index], 1e-9, 0)
    if is_symmetric or np.count_nonzero(ordered == values[index]) > len(ordered) ** 0.5:
        return 1.0
    spacings = np.diff(ordered)
    steps = spacings[spacings > 1e-9 * (ordered[-1] - ordered[0])]
    if statistic_name == "sum" and abs(values[index]) > 2 * np.abs(np.delete(values, index)).max():
        return 0.0
    grids = (steps.min() / divisor for divisor in range(1, 13))
    step = next((step for step in grids if np.allclose(steps / step, np.rint(steps / step), 0, 1e-6)), 0.0)
    return float(min(1, 0.5 * step / ordered.std()))

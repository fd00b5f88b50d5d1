"""The rows of a comparison while they are computed, held as columns so that thousands are filled at once."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from statkern._comparison.results import ComparisonRow
from statkern._core.inputs import Array, Floats, Integers, Mask
from statkern._significance.standard_errors import StandardError

_ROW_FIELDS = [field.name for field in fields(ComparisonRow)]


class ModelPair(NamedTuple):
    """One comparison: the index of its row, its metric, and the indices of its two models."""

    row: int
    metric: str
    model: int
    baseline: int

    def describe(self, models: Sequence[str]) -> str:
        return f"{models[self.model]!r:.60} and {models[self.baseline]!r:.60} on {self.metric!r:.60}"


class Interval(NamedTuple):
    """Confidence limits, the name of their method, and whether they depend on the seed."""

    low: Floats | float = np.nan
    high: Floats | float = np.nan
    name: str | Sequence[str] | Array = "none"
    is_resampled: bool = False


class Outcome(NamedTuple):
    """What a test returns, with one value for each pair or one for all. None keeps the sample's own value.

    `min_pvalue` is the smallest p-value that the test could have given, and `is_monte_carlo` says that the number of
    resamples sets it. `guard_pvalue` is that of a second test, which a verdict also needs. `favors_model`
    replaces the interval's sign for a test that has no interval, and whose pairs have the better model first.
    """

    statistic: Floats | float = np.nan
    pvalue: Floats | float = np.nan
    interval: Interval = Interval()
    df: Floats | float = np.nan
    min_pvalue: Floats | float = 0.0
    is_monte_carlo: Mask | bool = False
    guard_pvalue: Floats | float = 0.0
    has_run_variance: Mask | bool = False
    estimate: Floats | None = None
    effect_size: Floats | None = None
    standard_error: StandardError | None = None
    favors_model: bool = False


class ResultColumns:
    """An array for each field of `ComparisonRow`, and for the fields of `Outcome` that lead to the verdict."""

    def __init__(self, models: Sequence[str], pairs: Sequence[ModelPair], directions: Mapping[str, bool]) -> None:
        count = len(pairs)
        self.model: Array = np.array([models[pair.model] for pair in pairs], object)
        self.baseline: Array = np.array([models[pair.baseline] for pair in pairs], object)
        self.metric: Array = np.array([pair.metric for pair in pairs], object)
        self.higher_is_better: Mask = np.array([directions[pair.metric] for pair in pairs], bool)
        integers: Sequence[Integers] = list(np.zeros((4, count), np.int64))
        self.n, self.n_model, self.n_baseline, self.n_dropped = integers
        floats: Sequence[Floats] = list(np.full((16, count), np.nan))
        self.model_score, self.baseline_score, self.gap, self.relative_gap, self.estimate, self.effect_size = floats[:6]
        self.statistic, self.df, self.pvalue, self.pvalue_adjusted, self.min_pvalue, self.guard_pvalue = floats[6:12]
        self.ci_low, self.ci_high, self.detectable_gap, self.standard_error = floats[12:]
        self.standard_error_df: Floats = np.full(count, np.inf)
        masks: Sequence[Mask] = list(np.zeros((4, count), bool))
        self.is_monte_carlo, self.pvalue_is_bound, self.has_run_variance, self.is_guarded = masks
        objects: Sequence[Array] = list(np.full((8, count), None))
        self.interval, self.test, self.test_name, self.reason, self.verdict = objects[:5]
        self.wins, self.ties, self.losses = objects[5:]
        self.supported_sign: Integers = np.zeros(count, np.int64)
        self.is_resampled = False

    def __len__(self) -> int:
        return len(self.model)

    def record_standard_error(self, rows: Integers, error: StandardError) -> None:
        self.standard_error[rows], self.standard_error_df[rows] = error

    def record_outcome(self, rows: Integers, outcome: Outcome) -> None:
        self.statistic[rows], self.pvalue[rows], self.df[rows] = outcome.statistic, outcome.pvalue, outcome.df
        self.ci_low[rows], self.ci_high[rows], self.interval[rows], is_resampled = outcome.interval
        self.min_pvalue[rows], self.guard_pvalue[rows] = outcome.min_pvalue, outcome.guard_pvalue
        self.is_monte_carlo[rows], self.has_run_variance[rows] = outcome.is_monte_carlo, outcome.has_run_variance
        self.is_resampled |= is_resampled
        self.estimate[rows] = self.gap[rows] if outcome.estimate is None else outcome.estimate
        if outcome.effect_size is not None:
            self.effect_size[rows] = outcome.effect_size
        if outcome.standard_error is not None:
            self.record_standard_error(rows, outcome.standard_error)
        if outcome.favors_model:
            self.supported_sign[rows] = np.where(self.higher_is_better[rows], 1, -1)
        else:
            self.supported_sign[rows] = (self.ci_low[rows] > 0) * 1 - (self.ci_high[rows] < 0)

    def to_rows(self) -> tuple[ComparisonRow, ...]:
        columns: list[list[Any]] = [getattr(self, name).tolist() for name in _ROW_FIELDS]
        rows = zip(*columns, strict=True)
        return tuple(ComparisonRow(**dict(zip(_ROW_FIELDS, values, strict=True))) for values in rows)

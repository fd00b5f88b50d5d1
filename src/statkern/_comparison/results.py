"""What a comparison returns. It holds every number that a view shows, so views compute no statistics."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from statkern._core.inputs import Floats, Mask
from statkern._core.options import Alternative, check_choice
from statkern._core.results import Result
from statkern._table.columns import format_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from statkern._significance import FriedmanResult

type Verdict = Literal["better", "worse", "inconclusive"]

MOST_UNITS_KEPT = 200


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ComparisonRow(Result):
    """One model against one baseline on one metric, over the units that both have.

    A number that does not apply is NaN, and the open end of a one-sided interval is infinite.

    Attributes
    ----------
    model, baseline, metric, higher_is_better
        What was compared, and which way is better.
    n, n_dropped
        The units used, and those left out because either model has no score for them.
    n_model, n_baseline
        Each one's units. Both equal `n` for paired scores, and add up to it for unpaired ones.
    model_score, baseline_score
        Each one's mean, or its metric, over those units.
    gap, relative_gap
        ``model_score - baseline_score`` whatever the direction, and that over ``abs(baseline_score)``.
    ci_low, ci_high, interval
        The interval of the gap, and its kind in words, such as "t" or "Hodges-Lehmann".
    estimate
        What the interval is built around: `gap`, or the typical difference for a Hodges-Lehmann interval.
    effect_size
        The mean difference over its standard deviation; for Wilcoxon's test, the rank-biserial correlation; for
        unpaired scores, Hedges' g.
    test, test_name, reason
        The test as a key ("paired_t", "wilcoxon", "sign", "permutation", "bootstrap", "corrected_t", "cluster_t",
        "seed_t", "welch_t", "hac_t", "delong", "nemenyi" or "none"), its name in words, and why it ran, as a clause to
        follow "because". With "none" there is no p-value and no interval.
    statistic, df, pvalue, pvalue_adjusted
        The test's outcome. All rows of a result are adjusted as one family.
    pvalue_is_bound
        True if no resample was as extreme as the sample, so that both p-values are upper bounds.
    wins, ties, losses
        The units on which the model is better, level and worse. None if unpaired, or for a metric such as AUC.
    verdict
        "better" or "worse" only if the adjusted p-value, the interval and the gap all say so; else "inconclusive".
    detectable_gap
        For an inconclusive row, the smallest gap that this sample had 80% power to detect.
    """

    model: str
    baseline: str
    metric: str
    higher_is_better: bool
    n: int
    n_dropped: int
    n_model: int
    n_baseline: int
    model_score: float
    baseline_score: float
    gap: float
    relative_gap: float
    ci_low: float
    ci_high: float
    interval: str
    estimate: float
    effect_size: float
    test: str
    test_name: str
    reason: str
    statistic: float
    df: float
    pvalue: float
    pvalue_adjusted: float
    pvalue_is_bound: bool
    wins: int | None
    ties: int | None
    losses: int | None
    verdict: Verdict
    detectable_gap: float


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Protocol(Result):
    """The settings that all rows share. Intervals are always per comparison: only p-values are adjusted.

    Attributes
    ----------
    unit, units
        What one unit and several are called, such as "user" and "users".
    pairs
        "baseline" or "all".
    alternative
        "two-sided", "greater" (better than the baseline) or "less" (worse).
    adjust
        "holm", "bonferroni", "fdr_bh", "fdr_by", "nemenyi" or "none".
    confidence_level, alpha
        The level of each interval, and one minus it.
    n_clusters
        How many clusters the units fall in, if any were given.
    one_run
        True if each model was scored once, so that the verdicts are about these runs and not about retraining.
    n_resamples, seed
        What repeats the random parts; None if nothing was random.
    assumed_directions
        The metrics whose names do not show a direction, and for which higher is assumed to be better.
    paired
        False if each model has its own units.
    run_variance
        Whether the tests include the variance between repeats that each affect many units.
    """

    unit: str
    units: str
    pairs: str
    alternative: Alternative
    adjust: str
    confidence_level: float
    alpha: float
    n_clusters: int | None = None
    one_run: bool
    n_resamples: int | None
    seed: int | None
    assumed_directions: tuple[str, ...] = ()
    paired: bool = True
    run_variance: bool = False


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ModelSummary(Result):
    """One model's score on one metric, over the `n` units that every model has, so that the means can be compared.

    `sd` is over those units, and is NaN for a metric with no per-unit score. `best` marks the best mean, ties included.
    If the models share under half of the units, each is over its own, and none is marked. Unpaired models are
    each over their own.
    """

    model: str
    metric: str
    n: int
    mean: float
    sd: float
    best: bool


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class UnitScores(Result):
    """One metric's scores as arrays of units × models, with NaN where a model lacks a unit.

    With `repeat`, `mean` and `sd` are over the repeats; without it `mean` is the score and `sd` is None. `best` marks
    each unit's best models, ties included.
    """

    metric: str
    units: tuple[str, ...]
    models: tuple[str, ...]
    mean: Floats
    sd: Floats | None
    best: Mask


class Views(ABC):
    """The text formats of a report."""

    def to_markdown(self) -> str:
        """The report as Markdown."""
        return self._render("markdown")

    def to_latex(self) -> str:
        """The report as a booktabs table."""
        return self._render("latex")

    def to_html(self) -> str:
        """The report as one self-contained page."""
        return self._render("html")

    def __repr__(self) -> str:
        return self._render("text")

    def _repr_html_(self) -> str:
        return self._render("notebook")

    @abstractmethod
    def _render(self, format: str) -> str: ...


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Report(Views, Result):
    """What `Comparison` and `Ranking` share.

    Attributes
    ----------
    rows
        One `ComparisonRow` for each metric and pair of models, metric by metric.
    notes
        Sentences on what the reader should know, each only where it applies.
    models
        The models' names, in the order of the data.
    higher_is_better
        Each metric's direction, in the order of the rows.
    protocol
        The settings that all rows share.
    reading
        A sentence on how a table was read; empty for other input.
    summaries
        Each model's mean and standard deviation, metric by metric.
    unit_scores
        The scores themselves, one entry a metric; empty for more than 200 units, and for unpaired models.
    """

    rows: tuple[ComparisonRow, ...]
    notes: tuple[str, ...]
    models: tuple[str, ...]
    higher_is_better: Mapping[str, bool]
    protocol: Protocol
    reading: str = ""
    summaries: tuple[ModelSummary, ...]
    unit_scores: tuple[UnitScores, ...] = ()

    def __getitem__(self, key: object) -> ComparisonRow:
        """The one row of ``model``. Add a metric, a baseline or both to tell several apart: ``[model, metric]``."""
        parts = key if isinstance(key, tuple) and str(key) not in self.models else (key,)
        model, *others = (str(part) if str(part) in self.models else format_label(part) for part in parts)
        rows = [row for row in self.rows if row.model == model and set(others) <= {row.metric, row.baseline}]
        if len(rows) == 1:
            return rows[0]
        if rows:
            example = (rows[0].model, rows[0].baseline, rows[0].metric)
            raise KeyError(f"{key!r} has {len(rows)} rows; add the baseline or metric, as in {list(example)}")
        tested = list(dict.fromkeys(row.model for row in self.rows))
        raise KeyError(f"no row for {key!r}; the models compared with a baseline are {tested!r:.300}")

    __iter__ = None  # without this, Python would iterate through __getitem__(0), __getitem__(1)...

    def to_dict(self) -> dict[str, Any]:
        """Every field as plain values for strict JSON: NaN and infinity become None."""
        plain: dict[str, Any] = to_plain(self)
        return plain

    def to_frame(self, library: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """The rows as a data frame of that library."""
        import narwhals.stable.v2 as nw

        check_choice("library", library, ("pandas", "polars", "pyarrow"))
        columns = {column.name: [getattr(row, column.name) for row in self.rows] for column in fields(ComparisonRow)}
        return nw.from_dict(columns, backend=library).to_native()

    def sentence(self, *key: object) -> str:
        """The claim to paste into a paper: about the whole result, or in full about the row ``self[key]``."""
        text: str = import_module("statkern._reports.views").sentence(self, self[key] if key else None)
        return text

    def plot(self, kind: str | None = None, ax: Axes | None = None, *, metric: str | None = None) -> Axes:
        """Draw "forest", "paired" or "critical_difference" and return the axes. The default suits the result."""
        axes: Axes = import_module("statkern._reports.views").plot(self, kind, ax, metric)
        return axes

    def _render(self, format: str) -> str:
        text: str = import_module("statkern._reports.views").render(self, format)
        return text


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(Report):
    """The outcome of `compare`, `compare_predictions` or `compare_estimators`.

    Print it for the report. ``comparison[model]`` is that model's `ComparisonRow`; `rows`, `notes`, `protocol` and
    `summaries` hold the rest.
    """


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Ranking(Report):
    """The outcome of `rank_models`, with the fields and views of a `Comparison`.

    Its `rows` hold every pair, with the better-ranked model as `model`.

    Attributes
    ----------
    mean_ranks
        Each model's mean rank, best first. 1 is the best possible.
    friedman
        The test of whether the models differ at all.
    posthoc
        "wilcoxon" or "nemenyi".
    critical_difference
        The gap in mean rank that Nemenyi's test needs. It decides the verdicts only under ``posthoc="nemenyi"``.
    groups
        Sets of models within which no pair differs, in rank order. Two models share a group exactly when their pair is
        not significant, adjacent in rank or not. A model that differs from all others is a group alone.
    """

    mean_ranks: Mapping[str, float]
    friedman: FriedmanResult
    posthoc: str
    critical_difference: float
    groups: tuple[tuple[str, ...], ...]


def to_plain(value: Any) -> Any:
    """A result, or any part of one, as values for strict JSON."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, (np.ndarray, np.generic)):
        return to_plain(value.tolist())
    if is_dataclass(value):
        return {part.name: to_plain(getattr(value, part.name)) for part in fields(value) if part.repr}
    if isinstance(value, Mapping):
        return {key: to_plain(item) for key, item in value.items()}
    return [to_plain(item) for item in value]

"""The forest plot: each estimate with its interval, against a line at zero."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from statkern._comparison.results import ComparisonRow, Report
from statkern._reports import digits
from statkern._reports.content.gaps import (
    describe_typical_estimate,
    format_estimates,
    gap_formula,
    gap_texts,
    interval_texts,
)
from statkern._reports.content.methods import has_interval, is_typical
from statkern._reports.content.phrases import (
    MOST_PAIRS_SHOWN,
    best_model,
    row_names,
    rows_by_metric,
    sole_baseline,
    with_direction,
)
from statkern._reports.plots.canvas import COLORS, axes_for, label, row_height, split, stacked

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_forest(report: Report, metric: str | None, ax: Axes | None) -> Axes:
    """Draw a panel for each metric, or for the one named, and return the first."""
    every = rows_by_metric(report)
    panels = {name: _shown(report, rows) for name, rows in every.items() if metric in (None, name)}
    names = [[label(name) for name in row_names(rows)] for rows in panels.values()]
    heights = [0.2 + sum(map(row_height, each)) for each in names]
    longest = max(len(line) for each in names for name in each for line in name.splitlines() or [""])
    has_typical = any(is_typical(row) for rows in panels.values() for row in rows)
    ax = axes_for(ax, (7.0 + 1.3 * has_typical + 0.08 * longest, sum(heights) + len(heights)))
    for panel, (name, rows), labels in zip(split(ax, heights), panels.items(), names, strict=True):
        _draw(panel, rows, labels)
        part = f": one model's pairs, of {len(every[name]):,}" if len(rows) < len(every[name]) else ""
        panel.set_title(label(with_direction(report, name) + part, 64), loc="left", fontsize="medium")
        panel.set_xlabel(_axis_title(report, rows))
    return ax


def _shown(report: Report, rows: list[ComparisonRow]) -> list[ComparisonRow]:
    if len(rows) <= MOST_PAIRS_SHOWN or sole_baseline(rows) is not None:
        return rows
    chosen = best_model(report, rows[0].metric) or report.models[0]
    return [row for row in rows if chosen in (row.model, row.baseline)]


def _axis_title(report: Report, rows: Sequence[ComparisonRow]) -> str:
    title = gap_formula(rows)
    if any(map(has_interval, rows)):
        title += f", with {digits.percent(report.protocol.confidence_level)} CI per comparison"
    if not any(map(is_typical, rows)):
        return label(title, 64)
    return f"{label(title, 64)}\n× mean gap, where the dot and CI are for\nthe {describe_typical_estimate(rows)}"


def _draw(ax: Axes, rows: Sequence[ComparisonRow], names: Sequence[str]) -> None:
    finite = [0.0, *(x for row in rows for x in (row.gap, row.estimate, row.ci_low, row.ci_high) if math.isfinite(x))]
    margin = 0.08 * (max(finite) - min(finite)) or 1.0
    left, right = min(finite) - margin, max(finite) + margin
    ax.axvline(0, color="0.6", linewidth=0.8, zorder=1)
    depths = stacked(names)
    for y, row in zip(depths, rows, strict=True):
        color = COLORS[row.verdict]
        ax.plot([max(row.ci_low, left), min(row.ci_high, right)], [y, y], color=color, solid_capstyle="butt")
        for end, edge, arrow in ((row.ci_low, left, "<"), (row.ci_high, right, ">")):
            if math.isinf(end):
                ax.plot(edge, y, arrow, color=color, markersize=5, clip_on=False)
        # A hollow marker tells an inconclusive row apart in print, too.
        ax.plot(row.estimate, y, "o", color=color, markerfacecolor="white" if row.verdict == "inconclusive" else color)
        if is_typical(row):
            ax.plot(row.gap, y, "x", color=color, markersize=5)
    ax.set(xlim=(left, right), ylim=(sum(map(row_height, names)) + 0.05, -0.05))
    ax.locator_params(axis="x", nbins=5)
    ax.set_yticks(depths, names)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)

    figures = ax.secondary_yaxis("right")
    texts = map(_figures, rows, format_estimates(rows), interval_texts(rows), gap_texts(rows), strict=True)
    figures.set_yticks(depths, [*texts], fontsize="small")
    figures.tick_params(length=0, pad=8)
    figures.spines["right"].set_visible(False)
    for text, row in zip(figures.get_yticklabels(), rows, strict=True):
        text.set_color(COLORS[row.verdict])


def _figures(row: ComparisonRow, estimate: str, interval: str, gap: str) -> str:
    text = estimate
    if has_interval(row):
        text += f"  {interval}"
    if row.test != "none":
        text += f"  {row.verdict}"
    if is_typical(row):
        text += f"  (mean gap {gap})"
    return text.replace("-", "−").replace("inf", "∞")

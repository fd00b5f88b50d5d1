"""The critical-difference diagram: mean ranks on an axis, with a bar across each group of models that do not differ."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from statkern._comparison.results import Ranking, Report
from statkern._core.errors import InputError
from statkern._reports.content.claims import short_protocol
from statkern._reports.content.phrases import find_consecutive_runs
from statkern._reports.plots.canvas import COLORS, axes_for, label, row_height, stacked

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LANE = 0.1  # inches between bars; heights are laid out in inches, downward from the axis
_MIN_LANE_LIMIT = 60  # the limit is the model count if that is larger, which groups of consecutive models never exceed
_MIN_LINE_SPACING = 0.018  # between two models' vertical lines, as a fraction of the rank axis


class _GroupBar(NamedTuple):
    """A group's lane, and the x range of each run of consecutive members."""

    lane: int
    segments: list[tuple[float, float]]


def plot_critical_difference(ranking: Report, metric: str | None, ax: Axes | None) -> Axes:
    """Draw the better half of the models on the left and the rest on the right."""
    if not isinstance(ranking, Ranking):
        raise InputError(
            "kind='critical_difference' needs the result of rank_models",
            parameter="kind",
            remedy="use kind='forest' or 'paired'",
        )
    ranks, count = list(ranking.mean_ranks.values()), len(ranking.mean_ranks)
    names = [label(f"{model} ({rank:.2f})", 28) for model, rank in ranking.mean_ranks.items()]
    positions = _compute_line_positions(ranks)
    groups = [group for group in ranking.groups if len(group) > 1]
    bars = _build_bars(groups, list(ranking.mean_ranks), positions)
    nemenyi = ranking.posthoc == "nemenyi"
    first_lane = _LANE * (5.5 if nemenyi else 2.5)
    top, half = first_lane + _LANE * max((bar.lane for bar in bars), default=0) + 0.1, (count + 1) // 2
    # On both sides the outermost model comes first, so that no lines cross.
    depths = [top + depth for depth in stacked(names[:half]) + stacked(names[: half - 1 : -1])[::-1]]
    bottom = max(depth + row_height(name) / 2 for depth, name in zip(depths, names, strict=True))
    caption = _format_caption(ranking, bars, len(groups))
    longest = max(len(line) for name in names for line in name.splitlines())
    ax = axes_for(ax, (4.6 + 0.16 * longest + min(count, 60) / 20, bottom + 0.8 + 0.15 * len(caption)))

    margin = 0.04 * count
    left, right = 1 - margin, max(count, 1 + ranking.critical_difference * nemenyi) + margin
    for index, (rank, x, depth) in enumerate(zip(ranks, positions, depths, strict=True)):
        edge = left if index < half else right
        ax.plot([rank, x, x, edge], [0, 1.5 * _LANE, depth, depth], color="0.45", linewidth=0.8, zorder=1)
    _draw_bars(ax, bars, first_lane)
    if nemenyi:
        ends = [1, 1 + ranking.critical_difference]
        ax.plot(ends, [2.2 * _LANE] * 2, color="black", marker="|", linewidth=1.2)
        paper = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        ax.text(1, 3 * _LANE, f"CD = {ranking.critical_difference:.2f}", va="top", fontsize="small", bbox=paper)

    ax.set(xlim=(left, right), ylim=(bottom, 0))
    ax.spines[:].set_visible(False)
    ax.spines["top"].set(visible=True, bounds=(1, count))
    stride = next(stride for stride in (1, 5, 20, 100, count) if count <= 15 * stride)
    ax.set_xticks(sorted({1, *range(stride, count - stride // 2, stride), count}))
    ax.xaxis.tick_top()
    ax.set_yticks(depths[:half], names[:half])
    worse = ax.secondary_yaxis("right")
    worse.set_yticks(depths[half:], names[half:])
    worse.spines["right"].set_visible(False)
    for side in (ax, worse):
        side.tick_params(axis="y", length=0)
    ax.set_title(label(f"Mean rank on {ranking.rows[0].metric} (1 is best)", 64), fontsize="medium")
    ax.set_xlabel("\n".join(caption), fontsize="small")
    return ax


def _compute_line_positions(ranks: Sequence[float]) -> list[float]:
    """Find the x nearest to each mean rank that keeps the lines apart, so that a bar can end between tied models."""
    from scipy.optimize import isotonic_regression

    # A spacing of at most one rank keeps every position within the axis.
    offsets = min(_MIN_LINE_SPACING * len(ranks), 1.0) * np.arange(len(ranks))
    positions: list[float] = (isotonic_regression(np.asarray(ranks) - offsets).x + offsets).tolist()
    return positions


def _build_bars(groups: Sequence[Sequence[str]], ranked: Sequence[str], positions: Sequence[float]) -> list[_GroupBar]:
    """Assign each group the first lane in which it touches no other bar, and stop at the first that fits in none."""
    model_indices = {model: index for index, model in enumerate(ranked)}
    clearance = 0.03 * len(ranked)
    lane_ends = np.full(max(_MIN_LANE_LIMIT, len(ranked)), -np.inf)
    bars = []
    for group in groups:
        runs = find_consecutive_runs([model_indices[model] for model in group])
        segments = [(positions[run[0]], positions[run[-1]]) for run in runs]
        free_lanes = np.flatnonzero(lane_ends + clearance < segments[0][0])
        if not len(free_lanes):
            break
        lane_ends[free_lanes[0]] = segments[-1][1]
        bars.append(_GroupBar(int(free_lanes[0]), segments))
    return bars


def _draw_bars(ax: Axes, bars: Sequence[_GroupBar], first_lane_depth: float) -> None:
    """Draw a thick segment across consecutive members, and a dotted connector across the non-members between them."""
    segments, connectors, markers = [], [], []
    for bar in bars:
        depth = first_lane_depth + _LANE * bar.lane
        segments += [(depth, low, high) for low, high in bar.segments]
        connectors += [(depth, before[1], after[0]) for before, after in pairwise(bar.segments)]
        markers += [(x, depth) for segment in bar.segments for x in dict.fromkeys(segment)]
    # One artist per style, since there can be thousands of segments.
    color = COLORS["better"]
    if segments:
        depths, lows, highs = zip(*segments, strict=True)
        ax.hlines(depths, lows, highs, colors=color, linewidth=3, gid="group_segments")
        ax.plot(*zip(*markers, strict=True), "o", color=color, markersize=4, gid="group_markers")
    if connectors:
        depths, lows, highs = zip(*connectors, strict=True)
        ax.hlines(depths, lows, highs, colors=color, linewidth=0.9, linestyles=":", gid="group_connectors")


def _format_caption(ranking: Ranking, bars: Sequence[_GroupBar], group_count: int) -> list[str]:
    lines = ["Bars join models with no significant difference"]
    if any(len(bar.segments) > 1 for bar in bars):
        lines.append("A dotted part skips models that are not in the group")
    if len(bars) < group_count:
        lines.append(
            f"Only the first {len(bars):,} of {group_count:,} bars are drawn: a missing bar is not a difference"
        )
    return [*lines, short_protocol(ranking)]

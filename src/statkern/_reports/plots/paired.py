"""Paired lines: one line for each fold, seed or data set, across the models."""

from typing import TYPE_CHECKING

from statkern._comparison.results import MOST_UNITS_KEPT, Report, UnitScores
from statkern._core.errors import InputError
from statkern._reports.content.phrases import with_direction
from statkern._reports.plots.canvas import COLORS, axes_for, label, row_height, split

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LEVEL_NAMES = 6  # the names of more models are turned on their side


def plot_paired(report: Report, metric: str | None, ax: Axes | None) -> Axes:
    """Draw a panel for each metric, or for the one named, and return the first."""
    panels = [scores for scores in report.unit_scores if metric in (None, scores.metric)]
    if not panels:
        raise InputError(
            f"kind='paired' needs paired scores for at most {MOST_UNITS_KEPT} {report.protocol.units}, and this "
            "result holds none",
            parameter="kind",
            remedy="use kind='forest'",
        )
    count = len(report.models)
    upright = count > _MOST_LEVEL_NAMES
    names = {model: label(model, 26 if upright else 14) for model in report.models}
    room = max(map(row_height, names.values())) - 0.05 if upright else 1.2
    ax = axes_for(ax, (max(4.8, 1.0 + room * count), (4.8 if upright else 3.8) * len(panels)))
    for panel, scores in zip(split(ax, [1] * len(panels)), panels, strict=True):
        _draw(panel, report, scores)
        panel.set_xticks(range(len(scores.models)), [names[model] for model in scores.models], rotation=90 * upright)
    return ax


def _draw(ax: Axes, report: Report, scores: UnitScores) -> None:
    models, unit = scores.models, report.protocol.unit
    style = {"marker": "o", "markersize": 2.5, "linewidth": 0.8, "alpha": 0.7 if len(scores.units) <= 30 else 0.35}
    legend = {}
    for values, best in zip(scores.mean, scores.best.tolist(), strict=True):
        tone, meaning = "inconclusive", f"one {unit}"
        if len(models) == 2:
            tone = {(False, True): "better", (True, False): "worse"}.get(tuple(best), tone)
            meaning = "tied" if tone == "inconclusive" else f"{models[1]} {tone}"
        (legend[meaning],) = ax.plot(values, color=COLORS[tone], **style)  # type: ignore[arg-type]
    means = {each.model: each.mean for each in report.summaries if each.metric == scores.metric}
    (legend["mean"],) = ax.plot([means[model] for model in models], "o-", color="black", linewidth=2, markersize=5)
    ax.set_xlim(-0.3, len(models) - 0.7)
    ax.set_ylabel(label(with_direction(report, scores.metric), 40))
    # Given by hand, since Matplotlib leaves out of a legend any label that starts with an underscore.
    key = ax.legend(legend.values(), ["-"] * len(legend), loc="lower left", bbox_to_anchor=(0, 1), ncols=4,
                    frameon=False, fontsize="small", borderaxespad=0, handlelength=1.4, columnspacing=1.2)  # fmt: skip
    for text, meaning in zip(key.get_texts(), legend, strict=True):
        text.set_text(label(meaning, 18))

"""The reliability diagram."""

from typing import TYPE_CHECKING

from statkern._reports.plots.unit_square import legend_entry, unit_square

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from statkern.calibration import Reliability

_SMALLEST_DOT, _ALL_ROWS_DOT = 6, 400  # areas in square points


def plot_reliability(table: Reliability, label: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw each bin's observed against its predicted rate, with its interval and a dot that grows with its rows."""
    across, up = ("Top-label confidence", "Accuracy") if table.top_label else ("Predicted probability", "Observed rate")
    across += " (dots grow with a bin's rows)"
    ax = unit_square(
        ax, across, f"{up}, with {100 * table.confidence_level:g}% interval", (0, 1), "Perfect calibration"
    )
    entry = legend_entry(label, f"ECE {table.ece:.3f}, noise floor {table.noise_floor:.3f}")
    (line,) = ax.plot(table.predicted, table.observed, linewidth=1.2, label=entry)
    ax.vlines(table.predicted, *table.confidence_interval, color=line.get_color(), linewidth=1.2, alpha=0.45)
    areas = _SMALLEST_DOT + _ALL_ROWS_DOT * table.count / table.n
    ax.scatter(table.predicted, table.observed, areas, color=line.get_color(), linewidths=0, zorder=3, clip_on=False)
    ax.legend(loc="best", fontsize="small", edgecolor="none")
    return ax

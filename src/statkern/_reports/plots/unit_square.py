"""The frame that plots of one rate against another share."""

from typing import TYPE_CHECKING

from statkern._reports.plots.canvas import axes_for, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARGIN = 0.02


def unit_square(ax: Axes | None, across: str, up: str, guide: tuple[float, float], guide_label: str) -> Axes:
    """Square axes from 0 to 1, with a dashed line at the heights `guide`, drawn once for all the curves."""
    ax = axes_for(ax, (5.0, 5.0))
    ends = (-_MARGIN, 1 + _MARGIN)
    ax.set(xlabel=across, ylabel=up, xlim=ends, ylim=ends, aspect="equal")
    if not any(line.get_label() == guide_label for line in ax.lines):
        ax.plot((0, 1), guide, color="0.6", linestyle="--", linewidth=1, label=guide_label, zorder=1)
    return ax


def legend_entry(label: str | None, figures: str) -> str:
    """A curve's name and its figures. Matplotlib hides an entry that starts with an underscore, hence the space."""
    return figures if label is None else f"{' ' * str(label).startswith('_')}{literal(label)}: {figures}"

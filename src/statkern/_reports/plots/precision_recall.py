"""The precision-recall curve."""

from typing import TYPE_CHECKING

from statkern._core.inputs import Floats
from statkern._reports.plots.unit_square import legend_entry, unit_square

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_precision_recall(
    precision: Floats, recall: Floats, area: float, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw precision against falling recall, in steps, so that the area under them is the average precision."""
    base_rate = float(precision[0])
    ax = unit_square(ax, "Recall", "Precision", (base_rate, base_rate), f"Chance: {base_rate:.3g}")
    ax.plot(recall, precision, drawstyle="steps-post", label=legend_entry(label, f"average precision {area:.3f}"))
    ax.legend(loc="lower left" if area > 0.5 else "upper right", frameon=True, edgecolor="none")
    return ax

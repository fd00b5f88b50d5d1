"""The ROC curve."""

from typing import TYPE_CHECKING

from statkern._core.inputs import Floats
from statkern._reports.plots.unit_square import legend_entry, unit_square

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_roc(fpr: Floats, tpr: Floats, area: float, label: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw the true against the false positive rate."""
    ax = unit_square(ax, "False positive rate", "True positive rate", (0, 1), "Chance")
    ax.plot(fpr, tpr, label=legend_entry(label, f"AUC {area:.3f}"))
    ax.legend(loc="lower right", frameon=False)
    return ax

"""The two ways into this layer for a `Comparison` or a `Ranking`: as text in some format, or as a plot."""

from typing import TYPE_CHECKING

from statkern._comparison.results import ComparisonRow, Ranking, Report
from statkern._core.options import check_choice
from statkern._reports.characters import visible
from statkern._reports.content.claims import claims, row_claim
from statkern._reports.content.outline import compose
from statkern._reports.formats import write
from statkern._reports.plots.critical_difference import plot_critical_difference
from statkern._reports.plots.forest import plot_forest
from statkern._reports.plots.paired import plot_paired

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PLOTS = {"forest": plot_forest, "paired": plot_paired, "critical_difference": plot_critical_difference}


def render(result: Report, format: str) -> str:
    """The report as "text", "markdown", "latex", "html" or "notebook"."""
    return write(compose(result, on_screen=format in ("text", "notebook")), format)


def sentence(result: Report, row: ComparisonRow | None = None) -> str:
    """The claim to paste into a paper, on one line: about the whole result, or one of its rows in full."""
    return visible(" ".join(claims(result)) if row is None else row_claim(result, row))


def plot(result: Report, kind: str | None = None, ax: Axes | None = None, metric: str | None = None) -> Axes:
    """Draw one kind of plot, by default the critical-difference diagram of a ranking and the forest plot otherwise."""
    if kind is None:
        kind = "critical_difference" if isinstance(result, Ranking) else "forest"
    check_choice("kind", kind, PLOTS)
    if metric is not None:
        check_choice("metric", metric, result.higher_is_better)
    return PLOTS[kind](result, metric, ax)

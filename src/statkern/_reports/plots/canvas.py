"""What every plot starts from."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from statkern._core.errors import InputError
from statkern._core.extras import require_extra
from statkern._reports.characters import visible, wrap

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Blue and orange, which stay apart for colour-blind readers.
COLORS = {"better": "#0072b2", "worse": "#d55e00", "inconclusive": "#707070"}


def axes_for(ax: Axes | None, size: tuple[float, float] = (6.4, 4.0)) -> Axes:
    """The caller's axes, or those of a new figure of `size` inches."""
    if ax is not None:
        return ax
    require_extra("plot", "Plotting")
    import matplotlib.pyplot as plt

    _, new = plt.subplots(figsize=size, layout="constrained")
    new.spines[["top", "right"]].set_visible(False)
    return new


def split(ax: Axes, heights: Sequence[float]) -> list[Axes]:
    """Divide the place of `ax` among panels of those heights, one above the other. `ax` becomes the first."""
    if len(heights) == 1:
        return [ax]
    if (place := ax.get_subplotspec()) is None:
        raise InputError(
            "ax is not a subplot, so it cannot hold a panel for each metric", remedy="choose one with metric="
        )
    grid = place.subgridspec(len(heights), 1, height_ratios=heights, hspace=0.12)
    ax.set_subplotspec(grid[0])
    others = [ax.figure.add_subplot(grid[index]) for index in range(1, len(heights))]
    for other in others:
        other.spines[["top", "right"]].set_visible(False)
    return [ax, *others]


def literal(text: object) -> str:
    """A user's text, escaped so that Matplotlib does not read it as mathematics or as several lines."""
    return visible(str(text)).replace("$", r"\$")


def label(text: str, room: int = 32) -> str:
    """Literal text in lines of `room` columns. Past three lines, the middle is left out."""
    lines = wrap(visible(text), room)
    return "\n".join(map(literal, lines if len(lines) <= 3 else [lines[0], f"{lines[1]}…", lines[-1]]))


def row_height(text: str) -> float:
    """The inches that a label takes in a stack of labels."""
    return 0.24 + 0.16 * text.count("\n")


def stacked(labels: Sequence[str]) -> list[float]:
    """The middle of each label, in inches from the start of their stack."""
    heights = [*map(row_height, labels)]
    return [end - height / 2 for end, height in zip(accumulate(heights), heights, strict=True)]

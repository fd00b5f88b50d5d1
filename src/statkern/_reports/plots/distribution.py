"""A distribution's density or probabilities."""

import math
from typing import TYPE_CHECKING

import numpy as np

from statkern._core.errors import InputError
from statkern._reports.plots.canvas import axes_for, literal
from statkern.distributions import Bernoulli, Beta, Categorical, Discrete, Distribution

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CURVES = 10  # the colours in Matplotlib's cycle
_MOST_MARKERS = 100
_POINTS = 401
_TAIL = 5e-4
_LONGEST_LABEL = 48


def plot_distribution(distribution: Distribution, ax: Axes | None, label: str | None) -> Axes:
    """Draw each of an array of distributions, or the one, and add it to the legend."""
    count = math.prod(distribution.shape)
    if not 0 < count <= _MOST_CURVES:
        raise InputError(
            f"a plot shows 1 to {_MOST_CURVES} distributions, not {count:,}", remedy="pick some, as in d[:5].plot()"
        )
    ax = axes_for(ax)
    for index in np.ndindex(distribution.shape):
        one = distribution[index] if index else distribution
        if label is not None:
            name = f"{label} {list(index)}" if index else str(label)
        else:
            name = repr(one) if len(repr(one)) <= _LONGEST_LABEL else type(one).__name__
        draw = _draw_probabilities if isinstance(one, (Bernoulli, Categorical, Discrete)) else _draw_density
        # The legend leaves out a label that starts with an underscore.
        draw(one, ax, literal(" " + name if name.startswith("_") else name))
    ax.set_ymargin(0.25)  # room for the legend
    ax.legend(edgecolor="none")
    return ax


def _draw_density(distribution: Distribution, ax: Axes, name: str) -> None:
    low, high = distribution.quantile([_TAIL, 1 - _TAIL])
    x = np.linspace(low, high, _POINTS)
    if isinstance(distribution, Beta):
        # Run out to an end that is near, but stop short of a pole, whose height would flatten the rest.
        gap = (high - low) / 100
        start = low if low > 20 * gap else gap if distribution.alpha < 1 else 0
        end = high if 1 - high > 20 * gap else 1 - gap if distribution.beta < 1 else 1
        x = np.linspace(start, end, _POINTS)
    density = distribution.prob(x)
    (line,) = ax.plot(x, density, label=name)
    ax.fill_between(x, density, color=line.get_color(), alpha=0.15, linewidth=0).sticky_edges.y.append(0)
    ax.set(xlabel=ax.get_xlabel() or "value", ylabel=ax.get_ylabel() or "density")


def _draw_probabilities(distribution: Distribution, ax: Axes, name: str) -> None:
    from matplotlib.ticker import MaxNLocator

    if isinstance(distribution, Discrete):
        x = distribution.support
    else:
        x = np.arange(len(distribution.probs) if isinstance(distribution, Categorical) else 2, dtype=np.float64)
    heights = distribution.prob(x)
    few = len(x) <= _MOST_MARKERS
    (dots,) = ax.plot(x, heights, "o", markersize=6 if few else 1.5, label=name)
    stems = ax.vlines(x, 0, heights, color=dots.get_color(), alpha=0.45, linewidth=3 if few else 0.5)
    stems.sticky_edges.y.append(0)
    if (x == np.rint(x)).all():
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel=ax.get_xlabel() or "value", ylabel=ax.get_ylabel() or "probability")

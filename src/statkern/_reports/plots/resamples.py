"""A bootstrap distribution, with the estimate and its interval."""

from typing import TYPE_CHECKING, Any

import numpy as np

from statkern._core.errors import InputError
from statkern._core.inputs import Floats
from statkern._reports.plots.canvas import axes_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from statkern._resampling.result import BootstrapResult

_BINS = 50
_LIMIT_QUANTILES = 1000


def plot_resamples(result: BootstrapResult[Any], ax: Axes | None, column: int | None) -> Axes:
    """A histogram of one column's resamples. An end of the interval that is infinite runs off the plot."""
    columns = np.size(result.estimate)
    if column is None and columns > 1:
        raise InputError(f"this result has {columns} columns", remedy="say which to draw, as in plot(column=0)")
    if column is not None and not -columns <= column < columns:
        raise InputError(f"column is {column}, but this result has {columns}")
    estimate, low, high = (
        float(np.ravel(each)[column or 0]) for each in (result.estimate, *result.confidence_interval)
    )
    values = _values(result, column or 0)
    ax = axes_for(ax)
    edges = _edges(values)
    counts, _ = np.histogram(values, edges)
    ax.stairs(counts / len(values), edges, fill=True, color="0.72")
    for end in (low, high):
        if np.isfinite(end):
            ax.axvline(end, color="C0", linestyle="--", linewidth=1)
    left, right = ax.get_xlim()
    digits = _digits(estimate, right - left)
    span = f"{100 * result.confidence_level:g}% interval [{low:.{digits}g}, {high:.{digits}g}]"
    ax.axvspan(max(low, left), min(high, right), color="C0", alpha=0.12, linewidth=0, label=span)
    ax.axvline(estimate, color="C0", linewidth=2, label=f"estimate {estimate:.{digits}g}")
    count = "infinitely many" if result._limit else f"{result.n_resamples:,}"
    ax.set(xlim=(left, right), xlabel=f"statistic in {count} resamples", ylabel="share of resamples")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def _values(result: BootstrapResult[Any], column: int) -> Floats:
    """The resampled values, or evenly spaced quantiles of their limit."""
    if result._limit is None:
        return result.bootstrap_distribution.reshape(result.n_resamples, -1)[:, column]
    origin, limit = result._limit
    levels = (np.arange(_LIMIT_QUANTILES) + 0.5) / _LIMIT_QUANTILES
    return np.array([(origin + limit.quantile(np.full(len(origin), level)))[column] for level in levels])


def _edges(values: Floats) -> Floats:
    """Bins that each hold the same number of steps if the values lie on a grid, as means of 0/1 scores do."""
    low, high = values.min(), values.max()
    if high - low <= 1e3 * np.spacing(abs(high)):
        margin = (abs(high) or 1) / 200
        return np.array([high - margin, high + margin])
    steps = np.diff(np.sort(values[:20_000]))
    step = steps[steps > 1e-9 * (high - low)].min(initial=high - low)
    width = step * np.ceil((high - low) / _BINS / step)
    edges: Floats = low - step / 2 + width * np.arange(int((high - low + step / 2) / width) + 2)
    return edges


def _digits(estimate: float, width: float) -> int:
    """Enough significant digits to tell the ends from the estimate."""
    return int(min(16, 3 + max(0, np.ceil(np.log10(max(abs(estimate), width) / width)))))

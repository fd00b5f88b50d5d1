"""The result of a bootstrap."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from statkern._core.inputs import Floats
from statkern._core.options import Alternative
from statkern._core.results import ConfidenceInterval, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from statkern._resampling.distribution import Distribution


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BootstrapResult[Value: float | Floats](Result):
    """An estimate with its bootstrap interval. For 2-D input the numbers are arrays, with an entry for each column.

    Attributes
    ----------
    estimate, confidence_interval
        The statistic of the sample itself, and its interval.
    standard_error, bias
        The standard deviation of the resampled values, and their mean less the estimate.
    pvalue
        For a true value of zero: the smallest ``1 - confidence_level`` at which the interval excludes zero. Never 0.
    min_pvalue
        The floor that the resamples' resolution puts on `pvalue`, or 0 where ``method="auto"`` extrapolates beyond it.
        If ``pvalue <= min_pvalue``, `pvalue` is an upper bound.
    method
        The interval that ran.
    n, n_dropped
        The rows used (of both arms, if unpaired), and those left out for a missing value.
    n_resamples, n_redrawn
        The resamples, and how many more were drawn to replace those in which the statistic was undefined.
    seed
        Pass it as `rng` to repeat the result.
    bootstrap_distribution
        The statistic in each resample, along the first axis. Empty for infinitely many resamples.
    """

    estimate: Value
    confidence_interval: ConfidenceInterval[Value]
    standard_error: Value
    bias: Value
    pvalue: Value
    min_pvalue: Value
    method: str
    confidence_level: float
    alternative: Alternative = field(repr=False)
    n: int
    n_dropped: int
    n_resamples: Any
    n_redrawn: int
    seed: int
    bootstrap_distribution: Floats = field(repr=False)
    _limit: tuple[Floats, Distribution] | None = field(default=None, repr=False)  # with its origin
    _column_methods: tuple[str, ...] = field(default=(), repr=False)  # each column's own part of `method`

    def plot(self, ax: Axes | None = None, *, column: int | None = None) -> Axes:
        """Draw the bootstrap distribution with the estimate and its interval. For 2-D input, pick a `column`."""
        from statkern._reports.plots.resamples import plot_resamples

        return plot_resamples(self, ax, column)

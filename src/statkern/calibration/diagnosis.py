"""The reliability table and the expected calibration error."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.inputs import Array, Floats, Integers, Mask
from statkern._core.options import NanPolicy, tail_areas
from statkern._core.results import ConfidenceInterval, Result
from statkern._significance.proportion import clopper_pearson
from statkern.calibration.bins import Strategy, fill_bins
from statkern.metrics.classes import Label, Labels
from statkern.metrics.sample import Sample, read_sample

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Reliability(Result):
    """Predicted beside observed rates, for each bin that holds any rows. It prints as a table.

    Attributes
    ----------
    lower, upper, count
        Each bin's edges, of which the upper belongs to it, and its number of rows.
    predicted, observed
        The mean probability, and the share of rows in which the event happened.
    confidence_interval, confidence_level
        Clopper and Pearson's interval for each observed rate, and its level.
    ece, noise_floor
        The expected calibration error, and its mean for a perfectly calibrated model with these probabilities.
    top_label
        Whether the event is that the most probable of several classes is right.
    n, n_dropped, method
        The rows used, those left out for a missing value, and what ran.
    """

    lower: Floats
    upper: Floats
    count: Integers
    predicted: Floats
    observed: Floats
    confidence_interval: ConfidenceInterval[Floats]
    confidence_level: float
    ece: float
    noise_floor: float
    top_label: bool
    n: int
    n_dropped: int
    method: str

    def __repr__(self) -> str:
        from statkern._reports.reliability_table import reliability_text

        return reliability_text(self)

    def plot(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """Draw the reliability diagram. Pass the returned axes to another table's `plot` to compare the two."""
        from statkern._reports.plots.reliability_diagram import plot_reliability

        return plot_reliability(self, label, ax)


def reliability(
    y_true: ArrayLike,
    p: ArrayLike,
    *,
    n_bins: int = 10,
    strategy: Strategy = "uniform",
    pos_label: Label = None,
    labels: Labels = None,
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
) -> Reliability:
    """Bin the predicted probabilities, and set each bin's mean beside how often the event happened.

    Parameters
    ----------
    y_true, pos_label, labels, nan_policy
        As for `statkern.metrics.roc_auc`.
    p
        The probability of the positive class, or a column for each class. With over two, the top label is judged.
    n_bins, strategy
        ``"uniform"`` bins have equal widths, and ``"quantile"`` bins equal counts. A bin includes its upper edge, and
        a value within rounding of an edge is on it.
    confidence_level
        The level of each bin's interval.

    Examples
    --------
    >>> table = stk.calibration.reliability([0, 0, 1, 1], [0.25, 0.25, 0.25, 0.75], n_bins=2)
    >>> table.count, table.predicted, table.ece
    (array([3, 1]), array([0.25, 0.75]), 0.125)
    """
    tails = tail_areas(confidence_level, "two-sided")
    sample = read_sample("probabilities", y_true, {"p": p}, pos_label=pos_label, labels=labels, nan_policy=nan_policy)
    bins = fill_bins(*_events(sample), n_bins, strategy)
    low, high = clopper_pearson(bins.observed, bins.rows, *tails)
    low.flags.writeable = high.flags.writeable = False
    top_label = len(sample.classes) > 2
    return Reliability(
        lower=bins.lower,
        upper=bins.upper,
        count=bins.rows.astype(np.int64),
        predicted=bins.expected / bins.rows,
        observed=bins.observed / bins.rows,
        confidence_interval=ConfidenceInterval(low, high),
        confidence_level=float(confidence_level),
        ece=bins.calibration_error(),
        noise_floor=bins.noise_floor(),
        top_label=top_label,
        n=len(sample),
        n_dropped=sample.n_dropped,
        method=f"{strategy} bins of the {'top label' if top_label else 'positive class'}'s probability",
    )


def ece(
    y_true: ArrayLike,
    p: ArrayLike,
    *,
    n_bins: int = 10,
    strategy: Strategy = "uniform",
    pos_label: Label = None,
    labels: Labels = None,
    nan_policy: NanPolicy = "raise",
) -> float:
    """The expected calibration error: the mean gap between a row's bin's predicted and observed rates.

    Chance alone keeps it above zero. `reliability`, whose parameters it shares, says by how much.

    Examples
    --------
    >>> stk.calibration.ece([0, 0, 1, 1], [0.25, 0.25, 0.25, 0.75], n_bins=2)
    0.125
    """
    sample = read_sample("probabilities", y_true, {"p": p}, pos_label=pos_label, labels=labels, nan_policy=nan_policy)
    return fill_bins(*_events(sample), n_bins, strategy).calibration_error()


def _events(sample: Sample) -> tuple[Mask, Array]:
    """Whether each row's event happened, and the probability that it was given."""
    if len(sample.classes) <= 2:
        return sample.binary("p")
    p = sample.predictions["p"]
    top = p.argmax(axis=1)
    return top == sample.truth, p[np.arange(len(p)), top]

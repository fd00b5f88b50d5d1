"""What the default interval needs where a few rows, such as those of a rare class, decide a metric."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from statkern._core.inputs import Floats
from statkern._resampling.contrast import Contrast
from statkern._resampling.intervals.auto import Guard
from statkern._resampling.intervals.base import Summary
from statkern._resampling.intervals.student import LOG_OF_ONE_PLUS, Student, t_interval
from statkern.metrics.catalog import Metric
from statkern.metrics.padding import PaddedBeta
from statkern.metrics.sample import Sample

_FEW_DF = 60


def few_units(summary: Summary) -> list[Guard]:
    """Student's interval on the degrees of freedom of the variance itself: twice the units that carry it."""
    df = 2 * summary.spread.effective_units
    where = (df > 0) & (df < np.minimum(_FEW_DF, summary.spread.df / 2))
    return [Guard(replace(t_interval(summary), name="t on few units", df=np.maximum(df, 2)), where, alone=False)]


def in_logs_if_lift(interval: Student, contrast: Contrast, bounds: tuple[float, float]) -> Student:
    """A ratio of two positive metrics is skewed, so its interval is made symmetric in the logarithm."""
    ratio = 1 + interval.centre
    if contrast.kind != "lift" or bounds[0] < 0 or ratio[0] <= 0:
        return interval
    return replace(
        interval, centre=np.log(ratio), standard_error=interval.standard_error / ratio, scale=LOG_OF_ONE_PLUS
    )


@dataclass(frozen=True)
class BoundedMean:
    """`PaddedBeta` as an interval of the engine's."""

    beta: PaddedBeta
    name = "padded beta"

    def ends(self, below: float, above: float) -> tuple[Floats, Floats]:
        return np.array([self.beta.low(below)]), np.array([1 - self.beta.mirrored().low(above)])

    def tails(self) -> tuple[Floats, Floats]:
        return np.array([self.beta.area_below(0.0)]), np.ones(1)


def unseen_outcomes(summary: Summary, sample: Sample, metric: Metric) -> list[Guard]:
    """For a mean loss that a few rows carry: the spread that it would have if outcomes came at the models' own risks.

    A handful of positives can all miss the rare rows where the models differ most. The probabilities show those rows.
    """
    guards = few_units(summary)
    if metric.rows is None or len(sample.classes) != 2 or not guards[0].where.any():
        return guards
    flipped = replace(sample, truth=1 - sample.truth)
    with np.errstate(invalid="ignore"):
        swings = [metric.rows(flipped, model) - metric.rows(sample, model) for model in sample.predictions]
        swing = np.nan_to_num(swings[0] - sum(swings[1:]), posinf=0, neginf=0)
    positive = sample.binary("a")[0]
    risks = [sample.binary(model)[1] for model in sample.predictions]
    risk = np.mean(special.expit(risks) if metric.takes == "scores" else risks, axis=0, dtype=np.float64)
    if positive.mean() > 0.5:
        positive, risk = ~positive, 1 - risk
    risk = np.minimum(risk / (risk.sum() or 1) * positive.sum(), 1)  # at the observed rate, however a model is biased
    error = np.sqrt([(risk * (1 - risk)) @ swing**2]) / len(sample)
    return [*guards, Guard(Student("unseen outcomes", summary.estimate, error), guards[0].where, alone=False)]

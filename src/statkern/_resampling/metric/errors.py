"""The metrics of predicted quantities that are not plain means."""

import numpy as np

from statkern._core.inputs import Floats
from statkern._core.magnitudes import unit_of
from statkern._resampling.statistics.means import OfMeans
from statkern.metrics.sample import Sample
from statkern.metrics.value_metrics import varying_mean

_CANCELLED = 1e-13  # a variance this far under its mean square is rounding


class RootMeanSquare(OfMeans):
    """The root of the mean of each model's squared errors."""

    bounds = (0.0, np.inf)

    def __init__(self, errors: Floats) -> None:
        self._unit = unit_of(errors)
        self.columns = np.square(errors / self._unit)

    def of_means(self, means: Floats, rows: Floats | int) -> Floats:
        return np.sqrt(np.maximum(means, 0)) * self._unit  # leaving out the only error can round to below zero


class R2(OfMeans):
    """One minus each model's mean squared error over the truth's variance. It is undefined for a constant truth."""

    bounds = (-np.inf, 1.0)

    def __init__(self, errors: Floats, sample: Sample) -> None:
        deviations = np.subtract(sample.truth, varying_mean(sample), dtype=np.float64)
        unit = unit_of(deviations)
        with np.errstate(over="ignore"):  # the engine refuses a value that is not finite
            self.columns = np.array([*np.square(errors / unit), deviations / unit, np.square(deviations / unit)])

    def of_means(self, means: Floats, rows: Floats | int) -> Floats:
        variance = means[-1] - means[-2] ** 2
        r_squared: Floats = 1 - means[:-2] / np.where(variance > _CANCELLED * means[-1], variance, np.nan)
        return r_squared

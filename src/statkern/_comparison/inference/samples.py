"""What the pipeline and the tests need from the data of some pairs of models, whatever their design."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal, Self

from statkern._comparison.inference.result_columns import Interval, ResultColumns
from statkern._comparison.inference.settings import Settings
from statkern._core.inputs import Floats, Integers, Mask
from statkern._core.options import Alternative
from statkern._core.progress import Report
from statkern._resampling import BootstrapResult
from statkern._significance.standard_errors import StandardError

type Design = Literal["paired", "folds", "clusters", "unpaired", "unpaired_clusters", "non_decomposable"]


@dataclass(frozen=True, kw_only=True)
class Sample(ABC):
    """The data behind the result's `rows`. `alternative` is in terms of ``model - baseline``."""

    rows: Integers
    design: Design
    alternative: Alternative

    @abstractmethod
    def describe(self, columns: ResultColumns) -> None:
        """Record the counts, the scores and their difference."""

    @abstractmethod
    def resample(self, settings: Settings, progress: Report) -> BootstrapResult[Any]:
        """Return the bootstrap of the difference, in units of `scale`."""

    @property
    def scale(self) -> Floats | float:
        return 1.0

    def take(self, mask: Mask) -> Self:
        """Return the sample of some of the pairs. A sample of one pair is never divided."""
        return self


@dataclass(frozen=True, kw_only=True)
class MeanSample(Sample):
    """A sample whose statistic is a difference of mean scores."""

    @property
    @abstractmethod
    def difference(self) -> Floats:
        """The difference of the means, as 0 where it is only rounding."""

    @property
    @abstractmethod
    def standard_error(self) -> StandardError:
        """The standard error from the units, allowing for clusters or folds."""

    @abstractmethod
    def compute_autocorrelated_error(self) -> StandardError:
        """Return the standard error over the units in time order, or else in the order given."""

    @property
    @abstractmethod
    def has_runs(self) -> Mask:
        """Which pairs have a model whose runs each move several units."""

    @abstractmethod
    def add_run_variance(self, error: StandardError, settings: Settings) -> StandardError:
        """Return `error` with the variance between runs added."""

    @property
    def agreement_probability(self) -> float | None:
        """The null probability of a sample without variance, if it is not the sign test's."""
        return None


def get_bootstrap_interval(result: BootstrapResult[Any], scale: Floats | float) -> Interval:
    """Return the interval under the name of the method that ran for each column."""
    # Independent 0/1 scores get an interval for proportions, which takes nothing from the resamples.
    formulas = {"bonett-price": "Bonett-Price", "agresti-caffo": "Agresti-Caffo"}
    methods = result._column_methods or [result.method]
    names = [formulas.get(method.lower(), f"bootstrap ({method.replace('bca', 'BCa')})") for method in methods]
    low, high = result.confidence_interval
    return Interval(low * scale, high * scale, names, any(method.lower() not in formulas for method in methods))

"""The bootstrap: a resampling design, a statistic and an interval, each independent of the other two."""

from statkern._resampling.api import bootstrap
from statkern._resampling.metric.api import bootstrap_metric
from statkern._resampling.result import BootstrapResult
from statkern._resampling.statistics.ranks import Quantile, TrimmedMean

__all__ = ["BootstrapResult", "Quantile", "TrimmedMean", "bootstrap", "bootstrap_metric"]

"""The distribution of a resampled sum in the limit of infinitely many resamples, with a bound on its error."""

from statkern._resampling.limit.distribution import LimitDistribution, limit_distribution

__all__ = ["LimitDistribution", "limit_distribution"]

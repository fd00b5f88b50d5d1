"""The public `bootstrap` function."""

from typing import Any

from numpy.typing import ArrayLike

from statkern._core.inputs import is_dask
from statkern._core.options import Alternative, NanPolicy, check_flag
from statkern._core.progress import Progress
from statkern._core.seeds import Rng
from statkern._resampling.conclusion import solve
from statkern._resampling.dask_means import bootstrap_partitions
from statkern._resampling.problems import StatisticLike, pose
from statkern._resampling.result import BootstrapResult
from statkern._resampling.samples import name_arms, read_samples
from statkern._resampling.settings import Method, check_settings


def bootstrap(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    statistic: StatisticLike = "mean",
    paired: bool = True,
    relative: bool = False,
    denominator: ArrayLike | tuple[ArrayLike, ArrayLike] | None = None,
    cluster: Any = None,
    strata: Any = None,
    n_resamples: float = 10_000,
    method: Method = "auto",
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    nan_policy: NanPolicy = "raise",
    rng: Rng = None,
    workers: int | None = None,
    progress: Progress = None,
) -> BootstrapResult[Any]:
    """A confidence interval for ``statistic(a)``, or for ``statistic(a) - statistic(b)``, by resampling.

    Parameters
    ----------
    a, b : array_like
        One score for each unit. The columns of 2-D input are separate estimates that share their resampled rows.
        Dask arrays and series stay on the active Dask scheduler, for means and ratios without `cluster` or `strata`.
    statistic : {"mean", "median", "var", "std"}, Quantile, TrimmedMean or callable
        ``"var"`` and ``"std"`` divide by n - 1. A callable takes one resample, as a 1-D array, and returns a number
        that does not depend on the order of its values. Several threads may call it at once.
    paired : bool
        Whether ``a[i]`` and ``b[i]`` belong to one unit. False is for the two arms of an A/B test; `denominator`,
        `cluster` and `strata` are then pairs, ``(for_a, for_b)``.
    relative : bool
        Divide the gap by ``abs(statistic(b))``. The p-value is that of the absolute gap.
    denominator : array_like, or a pair of them
        Makes the mean a ratio of sums, such as clicks over views.
    cluster : array_like
        An id for each row. Rows with one id are drawn together.
    strata : array_like
        An id for each row. Each stratum is resampled on its own, and keeps its size.
    n_resamples : int or math.inf
        At most 10⁸. Infinity gives the bootstrap's limit for a mean or a gap of means, with no random error.
    method : {"auto", "percentile", "basic", "bca"}
        ``"auto"`` is BCa for large samples, and a wider interval that keeps its coverage for small or lopsided ones.
    confidence_level : float
    alternative : {"two-sided", "greater", "less"}
        ``"greater"`` gives a lower bound alone, and ``"less"`` an upper one.
    nan_policy : {"raise", "omit"}
        ``"omit"`` drops each row that has a missing value.
    rng : int, numpy.random.Generator or None
        One seed gives the same bits for any `workers`.
    workers : int or None
        Threads. None uses the free CPUs once the job is large enough; -1 uses all.
    progress : bool, callable or None
        None shows a bar after two seconds, on a terminal or in a notebook. A callable is given (done, total).

    Returns
    -------
    BootstrapResult

    Examples
    --------
    >>> new, old = [409, 410, 412, 410, 410], [402, 401, 405, 399, 404]
    >>> result = stk.bootstrap(new, old, rng=0)
    >>> result.estimate, result.confidence_interval
    (8.0, ConfidenceInterval(low=5.51667, high=...))
    """
    settings = check_settings(n_resamples, method, confidence_level, alternative, rng, workers, progress)
    check_flag("paired", paired)
    check_flag("relative", relative)
    if is_dask(a) or is_dask(b):
        arms = name_arms(a, b, paired, denominator, cluster, strata)
        return bootstrap_partitions(arms, statistic, relative, nan_policy, settings)
    samples = read_samples(a, b, paired, denominator, cluster, strata, nan_policy)
    problem = pose(samples, statistic, relative, settings)
    return solve(problem, settings, n_dropped=sum(sample.n_dropped for sample in samples), columns=samples[0].columns)

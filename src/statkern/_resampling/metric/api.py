"""The public `bootstrap_metric` function."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError, format_argument
from statkern._core.options import Alternative, NanPolicy, check_flag
from statkern._core.progress import Progress
from statkern._core.results import ConfidenceInterval
from statkern._core.seeds import Rng
from statkern._resampling.conclusion import solve
from statkern._resampling.metric.callables import name_of, pose_callable
from statkern._resampling.metric.named import InfiniteLossError, Options, pose_named
from statkern._resampling.result import BootstrapResult
from statkern._resampling.settings import Method, Settings, check_settings
from statkern.metrics.classes import Label, Labels


def bootstrap_metric(
    y_true: ArrayLike,
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    metric: str | Callable[[Any, Any], Any],
    pos_label: Label = None,
    average: str = "auto",
    labels: Labels = None,
    zero_division: float | None = None,
    from_logits: bool = False,
    relative: bool = False,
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
) -> BootstrapResult[float]:
    """A confidence interval for ``metric(y_true, a)``, or for ``metric(y_true, a) - metric(y_true, b)``.

    A resample in which the metric is undefined, as when it lacks a class, is drawn again and counted in `n_redrawn`.
    One model's infinite log loss gives an infinite result; a gap that involves one is an error.

    Parameters
    ----------
    y_true, a, b : array_like
        The truth, and one or two models' predictions for the same rows, as the metric takes them.
    metric : str or callable
        ``"accuracy"``, ``"precision"``, ``"recall"``, ``"f1"``, ``"mcc"``, ``"roc_auc"``, ``"average_precision"``,
        ``"brier"``, ``"log_loss"``, ``"mse"``, ``"rmse"``, ``"rmsle"``, ``"mae"`` or ``"r2"``; or a function of two
        arrays, ``(y_true, predictions)``, whose value does not depend on the order of the rows.
    pos_label, average, labels, zero_division, from_logits
        Options of the named metrics that have them; one that would have no effect is an error. ``average="auto"`` is
        the metric's own default.
    relative, cluster, strata, n_resamples, method, confidence_level, alternative, nan_policy, rng, workers, progress
        As for `bootstrap`. For rows in time order, pass blocks of time as `cluster`.

    Returns
    -------
    BootstrapResult

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.random(2000) < 0.2
    >>> new, old = rng.normal(1.5 * y), rng.normal(1.0 * y)
    >>> stk.bootstrap_metric(y, new, old, metric="roc_auc", rng=0).confidence_interval.low > 0
    True
    """
    settings = check_settings(n_resamples, method, confidence_level, alternative, rng, workers, progress)
    check_flag("relative", relative)
    check_flag("from_logits", from_logits)
    if relative and b is None:
        raise InputError(
            f"{format_argument('relative', True)} divides the gap by b's metric, so it needs b", parameter="relative"
        )
    models = {"a": a} if b is None else {"a": a, "b": b}
    ids = {"cluster": cluster, "strata": strata}
    options = Options(pos_label, average, labels, zero_division, from_logits)
    metric = name_of(metric)
    if callable(metric):
        problem, n_dropped = pose_callable(metric, y_true, models, ids, options, relative, nan_policy, settings)
    else:
        try:
            problem, n_dropped = pose_named(metric, y_true, models, ids, options, relative, nan_policy, settings)
        except InfiniteLossError as infinite:
            if b is not None:
                raise InputError(
                    f"{infinite}, so the gap has no interval", remedy='compare by metric="brier"'
                ) from None
            return _infinite_result(infinite, settings)
    return solve(problem, settings, n_dropped=n_dropped)


def _infinite_result(infinite: InfiniteLossError, settings: Settings) -> BootstrapResult[float]:
    """One such row proves that the expected loss is infinite, so nothing is left to resample."""
    min_pvalue = 1 / (min(settings.n_resamples, 2**53) + 1)
    return BootstrapResult(
        estimate=math.inf,
        confidence_interval=ConfidenceInterval(math.inf if settings.areas[0] else -math.inf, math.inf),
        standard_error=math.inf,
        bias=0.0,
        pvalue=min_pvalue if settings.areas[0] else 1.0,
        min_pvalue=min_pvalue,
        method=f"none: {infinite}",
        confidence_level=settings.confidence_level,
        alternative=settings.alternative,
        n=infinite.n,
        n_dropped=infinite.n_dropped,
        n_resamples=0,
        n_redrawn=0,
        seed=settings.seed,
        bootstrap_distribution=np.empty(0),
    )

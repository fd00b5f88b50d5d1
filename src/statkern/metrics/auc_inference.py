"""DeLong's standard error of an AUC, or of the gap between two on the same rows."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from statkern._core.errors import InputError
from statkern._core.inputs import Floats, Mask
from statkern._core.options import Alternative, NanPolicy, check_choice, tail_areas
from statkern._core.results import ConfidenceInterval, TestResult
from statkern._core.tasks import run_tasks
from statkern._significance.exact import SMALLEST
from statkern._significance.standard_errors import compute_satterthwaite_df
from statkern._significance.student import Inference, t_inference
from statkern.metrics.classes import Label
from statkern.metrics.padding import PaddedBeta, padded_gap_error
from statkern.metrics.ranking import SECONDS_PER_SCORE, rank_rows
from statkern.metrics.sample import read_sample

# What the normal approximation needs to hold its level.
_ROWS_FOR_NORMAL = 30  # of each class
_MISRANKED_ROWS = 2  # each model's share of pairs ranked wrongly (or rightly), times the rows of the smaller class
_ERRORS_FROM_BOUND = 6  # standard errors between one AUC and 0 or 1


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class DelongResult(TestResult[float]):
    """A `TestResult` whose estimate is an AUC, or the gap ``auc_a - auc_b``.

    Attributes
    ----------
    effect_size
        Somers' D, which is 2 AUC - 1, or the gap in it.
    standard_error, df
        DeLong's standard error of the estimate, and the degrees of freedom, which are infinite for the normal test.
    auc_a, auc_b
        Each model's AUC. Without a second model, `auc_b` is None.
    """

    standard_error: float
    df: float
    auc_a: float
    auc_b: float | None


def delong(
    y_true: ArrayLike,
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    pos_label: Label = None,
    method: Literal["auto", "asymptotic"] = "auto",
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
) -> DelongResult:
    """An AUC with its interval and a test against 0.5, or the paired test of AUC(a) - AUC(b), in O(n log n).

    The rows must be independent. For clusters, or for over two classes, use `statkern.bootstrap_metric`.

    Parameters
    ----------
    y_true, pos_label, nan_policy
        As for `roc_auc`.
    a, b
        One or two models' scores for the same rows.
    method
        ``"asymptotic"`` is the textbook's normal test and interval. ``"auto"`` is the same where it holds its level.
        With under 30 rows of a class, or an AUC too near 0 or 1, it allows for what so few errors cannot show.
    alternative, confidence_level
        The side of the test and the level of the interval.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.random(1000) < 0.3
    >>> result = stk.metrics.delong(y, rng.normal(1.3 * y), rng.normal(1.0 * y))
    >>> result.estimate > 0, result.method
    (True, "DeLong's paired test")
    """
    check_choice("method", method, ("auto", "asymptotic"))
    tail_areas(confidence_level, alternative)
    models = {"a": a} if b is None else {"a": a, "b": b}
    sample = read_sample("scores", y_true, models, pos_label=pos_label, nan_policy=nan_policy)
    sample.require_two_classes("delong")
    positive, n = sample.binary("a")[0], len(sample)
    positives = int(np.count_nonzero(positive))
    fewest = min(positives, n - positives)
    if fewest < 2:
        raise InputError(
            "y_true has only one row of a class, and delong needs two of each to estimate a variance",
            parameter="y_true",
        )

    def placements_of(index: int) -> Floats:
        return rank_rows(positive, sample.binary("ab"[index])[1]).placements(positives)

    placements = run_tasks(placements_of, len(models), seconds=len(models) * n * SECONDS_PER_SCORE)
    pairs = 2.0 * positives * (n - positives)  # each pair of rows is counted from both of its ends
    aucs = [float(each.sum()) / pairs for each in placements]
    estimate = aucs[0] - sum(aucs[1:])
    error, df = _error_and_df(placements[0] if b is None else placements[0] - placements[1], positive)

    name = "DeLong's interval" if b is None else "DeLong's paired test"
    normal = method == "asymptotic" or (
        fewest >= _ROWS_FOR_NORMAL
        and (b is not None or min(estimate, 1 - estimate) > _ERRORS_FROM_BOUND * error)
        and all(min(auc, 1 - auc) * fewest > _MISRANKED_ROWS for auc in aucs)
    )
    if normal:
        null, df = 0.5 if b is None else 0.0, math.inf if error else df
        found = t_inference(estimate - null, error, df, alternative, confidence_level)
        found = found._replace(low=found.low + null, high=found.high + null)
    elif b is None:
        found = _bounded(PaddedBeta(estimate, error, fewest), alternative, confidence_level)
        name += ", from a padded beta distribution"
    else:
        padded, df = padded_gap_error(error, df, fewest)
        found = t_inference(estimate, padded, df, alternative, confidence_level)
        low, high = (end if math.isinf(end) else min(max(end, -1), 1) for end in map(float, (found.low, found.high)))
        found = found._replace(low=low, high=high)
        name += ", with Student's t and a padded variance"
    return DelongResult(
        statistic=float(found.statistic),
        pvalue=max(float(found.pvalue), SMALLEST),
        estimate=estimate,
        confidence_interval=ConfidenceInterval(float(found.low), float(found.high)),
        effect_size=2 * estimate - (b is None),
        n=n,
        n_dropped=sample.n_dropped,
        method=name,
        standard_error=error,
        df=df,
        auc_a=aucs[0],
        auc_b=None if b is None else aucs[1],
    )


def _error_and_df(placements: Floats, positive: Mask) -> tuple[float, float]:
    """The two classes' variances of the mean placement, added, with Satterthwaite's degrees of freedom."""
    groups = placements.compress(positive), placements.compress(~positive)
    sizes = np.array([len(group) for group in groups], np.float64)
    variances = np.array([group.var(ddof=1) for group in groups]) / (sizes * sizes[::-1] ** 2)
    total = float(variances.sum())
    return math.sqrt(total), float(compute_satterthwaite_df(variances, sizes - 1) if total else sizes.min() - 1)


def _bounded(auc: PaddedBeta, alternative: Alternative, level: float) -> Inference:
    """The usual statistic, with the interval and p-value of the padded beta distribution."""
    below, above = tail_areas(level, alternative)
    greater, less = auc.area_below(0.5), auc.mirrored().area_below(0.5)
    pvalue = {"greater": greater, "less": less, "two-sided": min(1, 2 * min(greater, less))}[alternative]
    return Inference(
        t_inference(auc.mean - 0.5, auc.standard_error, math.inf).statistic,
        pvalue,
        min(auc.mean, auc.low(below)) if below else -math.inf,
        max(auc.mean, 1 - auc.mirrored().low(above)) if above else math.inf,
    )

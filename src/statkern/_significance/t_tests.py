"""The t-tests: paired, corrected for cross-validation, Welch's, and Diebold and Mariano's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import special

from statkern._core.errors import InputError
from statkern._core.inputs import Floats, Integers, is_dask
from statkern._core.magnitudes import refuse_blurring
from statkern._core.options import Alternative, NanPolicy, check_count, check_level, tail_areas
from statkern._core.results import ConfidenceInterval, TestResult
from statkern._core.units import align_columns
from statkern._significance.dask_summary import summarize_partitions
from statkern._significance.pairs import read_columns, read_pairs
from statkern._significance.standard_errors import (
    StandardError,
    add_standard_errors,
    compute_forecast_error,
    pool_deviations,
)
from statkern._significance.student import Inference, t_inference
from statkern._significance.summary import Summary, standardize, summarize


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TTestResult[Value: float | Floats](TestResult[Value]):
    """The outcome of a t-test: the fields of `TestResult`, and two more.

    Attributes
    ----------
    df, standard_error
        The degrees of freedom, and the standard error of `estimate`.
    """

    df: Value
    standard_error: Value


def paired_t(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
) -> TTestResult[Any]:
    """Test whether the mean of the paired differences ``a - b`` is zero.

    Parameters
    ----------
    a, b : array_like
        One score for each unit, or 2-D with a column for each test. Without `b`, `a` holds the differences.
        Dask arrays and series stay on the active Dask scheduler.
    alternative : {"two-sided", "greater", "less"}
        "greater" asks whether `a` is above `b`, and makes the interval one-sided.
    confidence_level : float
        The coverage of the interval.
    nan_policy : {"raise", "omit"}
        With "omit", each column drops its pairs that lack a score.

    Returns
    -------
    TTestResult
        The effect size is Cohen's d_z. Identical samples give p = 1, and n equal differences give the sign test's
        ``2 ** (1 - n)``.

    Examples
    --------
    >>> result = stk.paired_t([409, 410, 412, 410, 410], [402, 401, 405, 399, 404])
    >>> result.estimate, round(result.pvalue, 5), result.confidence_interval
    (8.0, 0.00086, ConfidenceInterval(low=5.51667, high=10.4833))
    """
    if is_dask(a) or is_dask(b):
        tail_areas(confidence_level, alternative)  # refuses a bad option before the data is read
        summary, n_dropped, flat = summarize_partitions(a, b, nan_policy)
        return t_test_of_summary(summary, n_dropped, alternative, confidence_level, flat=flat)
    pairs = read_pairs(a, b, nan_policy, least=2)
    return t_test_of_summary(summarize(pairs), pairs.n_dropped, alternative, confidence_level, flat=pairs.flat)


def corrected_t(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    folds: int | None = None,
    test_fraction: float | None = None,
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
) -> TTestResult[Any]:
    """The paired t-test for cross-validation scores, with Nadeau and Bengio's correction.

    Splits share training data, so their scores are correlated and the plain test rejects far too often. The variance
    of the mean becomes ``(1 / n + n_test / n_train) * sd ** 2``.

    Parameters
    ----------
    a, b : array_like
        One score for each split, or 2-D with a column for each test. Without `b`, `a` holds the differences.
    folds : int, optional
        The k of one repetition of k-fold cross-validation: 5 for 5 × 5.
    test_fraction : float, optional
        For random splits, the share of the data that each tests on. Give this or `folds`.
    alternative, confidence_level, nan_policy
        As in `paired_t`.

    Returns
    -------
    TTestResult

    Examples
    --------
    >>> gaps = [0.012, 0.004, 0.015, -0.002, 0.011, 0.009, 0.001, 0.014, 0.006, 0.010]
    >>> round(stk.corrected_t(gaps, folds=5).pvalue, 4), round(stk.paired_t(gaps).pvalue, 4)
    (0.0394, 0.0015)
    """
    if (folds is None) == (test_fraction is None):
        raise InputError("give exactly one of folds (the k of k-fold) and test_fraction (the share tested in a split)")
    share = check_level("test_fraction", test_fraction) if folds is None else 1 / check_count("folds", folds, least=2)
    pairs = read_pairs(a, b, nan_policy, least=2)
    return t_test_of_summary(
        summarize(pairs), pairs.n_dropped, alternative, confidence_level, flat=pairs.flat, overlap=share / (1 - share)
    )


def t_test_of_summary(
    summary: Summary,
    n_dropped: Integers,
    alternative: Alternative,
    confidence_level: float,
    *,
    flat: bool,
    overlap: float = 0.0,
) -> TTestResult[Any]:
    """The paired t-test from summaries of at least 2 pairs. `overlap` is Nadeau and Bengio's ``n_test / n_train``."""
    if flat:
        summary, n_dropped = summary.only_column(), n_dropped[0]
    signal, noise = summary.signal_and_noise()
    df = np.float64(summary.n) - 1
    error = noise * (1 / (df + 1) + overlap) ** 0.5
    return _result(
        t_inference(signal, error, df, alternative, confidence_level),
        "corrected t (Nadeau-Bengio)" if overlap else "paired t",
        flat,
        estimate=summary.mean,
        effect_size=standardize(signal, noise),
        n=summary.n,
        n_dropped=n_dropped,
        df=df,
        standard_error=error,
    )


def welch_t(
    a: ArrayLike,
    b: ArrayLike,
    *,
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
    nan_policy: NanPolicy = "raise",
) -> TTestResult[Any]:
    """Test whether two independent samples, such as the arms of an A/B test, have the same mean.

    Parameters
    ----------
    a, b : array_like
        The arms, which may differ in size and variance; 2-D with a column for each test.
    alternative, confidence_level, nan_policy
        As in `paired_t`.

    Returns
    -------
    TTestResult
        The effect size is Hedges' g, and `n` counts both arms. Two constant arms that differ get the p-value of the
        exact permutation test.

    Examples
    --------
    >>> result = stk.welch_t([12.1, 14.3, 13.8, 15.2, 12.9, 14.7], [11.2, 12.0, 11.8, 12.6])
    >>> round(result.estimate, 3), round(result.df, 2), round(result.pvalue, 4)
    (1.933, 7.65, 0.0088)
    """
    a, b = align_columns({"a": a, "b": b}).values()
    first = read_columns({"a": a}, nan_policy, least=2, noun="values")
    second = read_columns({"b": b}, nan_policy, least=2, noun="values")
    if first.flat != second.flat or len(first.n) != len(second.n):
        raise InputError(
            f"a and b must have the same columns, but their shapes are {np.shape(a)} and {np.shape(b)}", parameter="a"
        )
    refuse_blurring(
        {name: own.given[0][:, 0] if own.flat else own.given[0] for name, own in (("a", first), ("b", second))}
    )
    x, y = summarize(first), summarize(second)
    n_dropped = first.n_dropped + second.n_dropped
    if first.flat:
        x, y, n_dropped = x.only_column(), y.only_column(), n_dropped[0]
    sd_x, sd_y = x.signal_and_noise()[1], y.signal_and_noise()[1]
    error, df = add_standard_errors([StandardError(sd / np.sqrt(n), n - 1) for sd, n in ((sd_x, x.n), (sd_y, y.n))])
    probability = None if error.all() else 1 / special.binom(x.n + y.n, x.n)
    return _result(
        t_inference(
            compute_unpaired_difference(x, y),
            error,
            df,
            alternative,
            confidence_level,
            agreement_probability=probability,
        ),
        "Welch's t",
        first.flat,
        estimate=x.mean - y.mean,
        effect_size=compute_hedges_g(x, y),
        n=x.n + y.n,
        n_dropped=n_dropped,
        df=df,
        standard_error=error,
    )


def compute_unpaired_difference(x: Summary, y: Summary) -> Floats:
    """Return the difference of two samples' means, as 0 where both are one constant but for rounding."""
    return np.where(np.maximum(x.floor, y.floor) <= np.minimum(x.ceiling, y.ceiling), 0.0, x.mean - y.mean)


def compute_pooled_sd(x: Summary, y: Summary) -> StandardError:
    return pool_deviations([StandardError(each.signal_and_noise()[1], each.n - 1) for each in (x, y)])


def compute_hedges_g(x: Summary, y: Summary) -> Floats:
    sd, df = compute_pooled_sd(x, y)
    return np.asarray(
        special.poch((df - 1) / 2, 0.5) / np.sqrt(df / 2) * standardize(compute_unpaired_difference(x, y), sd)
    )


def diebold_mariano(
    a: ArrayLike,
    b: ArrayLike | None = None,
    *,
    horizon: int = 1,
    alternative: Alternative = "two-sided",
    confidence_level: float = 0.95,
) -> TTestResult[Any]:
    """Test whether two forecasts have the same expected loss, with the Harvey-Leybourne-Newbold correction.

    The test assumes that the loss differences are uncorrelated at lags of `horizon` and more. For autocorrelation of
    unknown length, use `compare` with ``test="hac_t"``.

    Parameters
    ----------
    a, b : array_like
        The losses, such as squared errors, in time order and with none missing; 2-D with a column for each test.
        Without `b`, `a` holds the differences.
    horizon : int
        The number of steps ahead of the forecasts. With 1, this is the paired t-test.
    alternative, confidence_level
        As in `paired_t`: "less" asks whether `a` has the lower loss.

    Returns
    -------
    TTestResult

    Examples
    --------
    >>> errors = np.random.default_rng(0).normal(size=(2, 100)) * [[1.0], [1.5]]
    >>> result = stk.diebold_mariano(errors[0] ** 2, errors[1] ** 2, horizon=3)
    >>> result.estimate < 0, result.pvalue < 0.01
    (True, True)
    """
    horizon = check_count("horizon", horizon, least=1)
    pairs = read_pairs(a, b, "omit", least=2)
    if pairs.n_dropped.any():
        cause = f"a loss is missing in {pairs.n_dropped.max():,} periods, which would shift the lags of the others"
        raise InputError(cause, parameter="a", remedy="pass consecutive periods that both forecasts have")
    if horizon >= (n := int(pairs.n[0])):
        raise InputError(f"horizon must be less than the number of periods, {n:,}, got {horizon}", parameter="horizon")
    summary = summarize(pairs)
    mean, sd = summary.signal_and_noise()
    residuals = np.subtract(*pairs.given, dtype=np.float64) - summary.mean
    error, df = np.where(sd > 0, compute_forecast_error(residuals, horizon), 0.0), pairs.n - 1.0
    columns = {"estimate": summary.mean, "effect_size": standardize(mean, sd), "df": df, "standard_error": error}
    index = 0 if pairs.flat else slice(None)
    return _result(
        t_inference(mean[index], error[index], df[index], alternative, confidence_level),
        "Diebold-Mariano (Harvey-Leybourne-Newbold)",
        pairs.flat,
        n=pairs.n[index],
        n_dropped=pairs.n_dropped[index],
        **{name: values[index] for name, values in columns.items()},
    )


def _result(inference: Inference, method: str, flat: bool, n: Any, n_dropped: Any, **columns: Any) -> TTestResult[Any]:
    """For one sample the values are NumPy scalars, and become Python's."""
    statistic, pvalue, low, high = map(float, inference) if flat else inference
    if flat:
        n, n_dropped, columns = int(n), int(n_dropped), {name: float(value) for name, value in columns.items()}
    return TTestResult(
        statistic=statistic,
        pvalue=pvalue,
        confidence_interval=ConfidenceInterval(low, high),
        method=method,
        n=n,
        n_dropped=n_dropped,
        **columns,
    )

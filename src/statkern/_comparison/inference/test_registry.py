"""The tests. Each is one function from a sample to an `Outcome`, and one entry in `TESTS`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from statkern._comparison.inference.metric_samples import MetricSample
from statkern._comparison.inference.paired_samples import PairedSample
from statkern._comparison.inference.result_columns import Interval, Outcome
from statkern._comparison.inference.samples import Design, MeanSample, Sample, get_bootstrap_interval
from statkern._comparison.inference.settings import Settings
from statkern._core.errors import InputError, format_argument, format_list
from statkern._core.options import check_choice
from statkern._core.progress import Report
from statkern._significance import permutation_test, sign_test, wilcoxon
from statkern._significance.exact import SMALLEST, pvalue_of_tail
from statkern._significance.standard_errors import StandardError
from statkern._significance.student import t_inference
from statkern.metrics import delong


class Context(NamedTuple):
    """The arguments of every test. Unless it `needs_interval`, a test may omit an expensive one."""

    settings: Settings
    progress: Report
    needs_interval: bool


class RegisteredTest(NamedTuple):
    """A test's name in words, its function, and the designs for which the argument `test` may name it.

    `requirement` is the argument, with its value, without which none of those designs applies.
    """

    name: str
    run: Callable[[Any, Context], Outcome]
    designs: tuple[Design, ...] = ()
    requirement: tuple[str, object] | None = None


def _compute_t_outcome(sample: MeanSample, error: StandardError, settings: Settings) -> Outcome:
    statistic, pvalue, low, high = t_inference(
        sample.difference,
        *error,
        sample.alternative,
        settings.confidence_level,
        agreement_probability=sample.agreement_probability,
    )
    min_pvalue = np.where((error.value == 0) & (pvalue < 1), pvalue, 0.0)  # without variance, the p-value is exact
    return Outcome(statistic, pvalue, Interval(low, high, "t"), error.df, min_pvalue, standard_error=error)


def _run_t_test(sample: MeanSample, context: Context) -> Outcome:
    return _compute_t_outcome(sample, sample.standard_error, context.settings)


def _run_t_test_with_runs(sample: MeanSample, context: Context, error: StandardError | None = None) -> Outcome:
    error = sample.add_run_variance(error or sample.standard_error, context.settings)
    return _compute_t_outcome(sample, error, context.settings)._replace(has_run_variance=sample.has_runs)


def _run_hac_test(sample: MeanSample, context: Context) -> Outcome:
    return _run_t_test_with_runs(sample, context, sample.compute_autocorrelated_error())


def _run_wilcoxon_test(sample: PairedSample, context: Context) -> Outcome:
    level, workers = context.settings.confidence_level, context.settings.workers
    result = wilcoxon(
        sample.model, sample.baseline, alternative=sample.alternative, confidence_level=level, workers=workers
    )
    (low, high), estimate, names = result.confidence_interval, result.estimate, np.array("Hodges-Lehmann")
    if context.settings.friedman is not None and (mask := sample.two_values.mask).any():
        # On two values this is the sign test, whose interval for the mean says more than a median of -1, 0 and 1.
        sign = _run_sign_test(sample, context)
        low, high = np.where(mask, np.array(sign.interval[:2]), [low, high])
        estimate, names = np.where(mask, sample.summary.mean, estimate), np.where(mask, "McNemar", names)
    return Outcome(
        result.statistic,
        result.pvalue,
        Interval(low, high, names),
        min_pvalue=result.min_pvalue,
        estimate=estimate,
        effect_size=result.effect_size,
    )


def _run_sign_test(sample: PairedSample, context: Context) -> Outcome:
    model, baseline = map(sample.two_values.to_binary, (sample.model, sample.baseline))
    result = sign_test(
        model, baseline, alternative=sample.alternative, confidence_level=context.settings.confidence_level
    )
    min_pvalue = pvalue_of_tail(0.5 ** (len(model) - sample.sign_counts[1]), sample.alternative)
    outcome = Outcome(result.statistic, result.pvalue, min_pvalue=min_pvalue)
    if not context.needs_interval:
        return outcome
    limits = np.array(result.confidence_interval)
    low, high = np.where(np.abs(limits) > SMALLEST, limits * sample.scale, limits)
    names = np.where(np.isin(model - baseline, (-1, 0, 1)).all(axis=0), "McNemar", "median")
    return outcome._replace(interval=Interval(low, high, names), estimate=result.estimate * sample.scale)


def _run_permutation_test(sample: PairedSample, context: Context) -> Outcome:
    options = context.settings.get_resampling_options(sample.alternative, context.progress)
    if context.settings.n_resamples == np.inf:  # only the bootstrap has that limit
        del options["n_resamples"]
    ordered = sample.sort_units(context.settings.workers)
    result = permutation_test(ordered.model, ordered.baseline, **options)
    outcome = Outcome(result.statistic, result.pvalue, min_pvalue=result.min_pvalue, is_monte_carlo=~result.exact)
    if not context.needs_interval:
        return outcome
    return outcome._replace(
        interval=Interval(result.confidence_interval.low, result.confidence_interval.high, "sign-flip")
    )


def _run_bootstrap_test(sample: Sample, context: Context) -> Outcome:
    result = sample.resample(context.settings, context.progress)
    return Outcome(
        result.estimate * sample.scale,
        result.pvalue,
        get_bootstrap_interval(result, sample.scale),
        min_pvalue=result.min_pvalue,
        is_monte_carlo=True,
        standard_error=None if isinstance(sample, MeanSample) else StandardError(result.standard_error, np.inf),
    )


def _run_delong_test(sample: MetricSample, context: Context) -> Outcome:
    result = delong(
        sample.truth,
        sample.model,
        sample.baseline,
        pos_label=sample.options.get("pos_label"),
        alternative=sample.alternative,
        confidence_level=context.settings.confidence_level,
    )
    return Outcome(
        result.statistic,
        result.pvalue,
        Interval(result.confidence_interval.low, result.confidence_interval.high, "DeLong"),
        df=result.df if np.isfinite(result.df) else np.nan,
        standard_error=StandardError(result.standard_error, result.df),
    )


def _run_nemenyi_test(sample: PairedSample, context: Context) -> Outcome:
    friedman, settings = context.settings.friedman, context.settings
    assert friedman is not None
    models, baselines = np.array([pair[2:] for pair in sample.pairs]).T
    rank_differences = friedman.mean_ranks[baselines] - friedman.mean_ranks[models]
    return Outcome(
        rank_differences,
        settings.nemenyi_pvalues[models, baselines],
        min_pvalue=float(friedman.critical_difference(settings.alpha) >= len(friedman.mean_ranks) - 1),
        standard_error=StandardError(np.nan, np.inf),
        favors_model=True,
    )


TESTS: dict[str, RegisteredTest] = {
    "paired_t": RegisteredTest("paired t-test", _run_t_test, ("paired",)),
    "corrected_t": RegisteredTest("Nadeau-Bengio corrected t-test", _run_t_test_with_runs, ("folds",), ("folds", ...)),
    "welch_t": RegisteredTest("Welch's t-test", _run_t_test, ("unpaired", "unpaired_clusters"), ("paired", False)),
    "hac_t": RegisteredTest("autocorrelation-robust t-test", _run_hac_test, ("paired", "unpaired")),
    "cluster_t": RegisteredTest("CR2 cluster-robust t-test", _run_t_test_with_runs),
    "seed_t": RegisteredTest("t-test with the variance between runs", _run_t_test_with_runs),
    "wilcoxon": RegisteredTest("Wilcoxon signed-rank test", _run_wilcoxon_test, ("paired",)),
    "sign": RegisteredTest("exact sign test", _run_sign_test, ("paired",)),
    "permutation": RegisteredTest("sign-flip permutation test", _run_permutation_test, ("paired",)),
    "bootstrap": RegisteredTest(
        "bootstrap test",
        _run_bootstrap_test,
        ("paired", "clusters", "unpaired", "unpaired_clusters", "non_decomposable"),
    ),
    "delong": RegisteredTest("DeLong's test", _run_delong_test),
    "nemenyi": RegisteredTest("Nemenyi test", _run_nemenyi_test),
    "none": RegisteredTest("no test", lambda sample, context: Outcome()),
}

# Why a test does not apply to a design.
_CONFLICTS: dict[Design, str] = {
    "folds": "would ignore that cross-validation folds share training data, and so reject too often",
    "clusters": "would ignore the clusters, and so reject too often",
    "unpaired": "needs paired scores",
    "unpaired_clusters": "does not apply to unpaired scores in clusters",
    "non_decomposable": "needs a score for each row, which a metric such as AUC, F1 or RMSE does not have",
}


def check_test(test: str, design: Design) -> None:
    """Raise InputError unless the argument `test` is valid for `design`."""
    check_choice("test", test, ["auto", *(key for key, entry in TESTS.items() if entry.designs)])
    if test == "auto" or design in TESTS[test].designs:
        return
    requirement = TESTS[test].requirement
    cause = f"needs {format_argument(*requirement)}" if requirement and design == "paired" else _CONFLICTS[design]
    valid = format_list(["auto", *(key for key, entry in TESTS.items() if design in entry.designs)], 20)
    raise InputError(
        f"{format_argument('test', test)} {cause}", parameter="test", remedy=f"the valid tests are {valid}"
    )

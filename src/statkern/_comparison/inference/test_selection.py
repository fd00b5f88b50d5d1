"""Select each pair's test: the first rule that applies."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from statkern._comparison.inference.guards import guard_against_skew, guard_against_small_arm
from statkern._comparison.inference.metric_samples import MetricSample
from statkern._comparison.inference.paired_samples import PairedSample
from statkern._comparison.inference.result_columns import Outcome
from statkern._comparison.inference.samples import Sample
from statkern._comparison.inference.settings import Settings
from statkern._comparison.inference.test_registry import check_test
from statkern._comparison.inference.unpaired_samples import UnpairedSample
from statkern._core.inputs import Floats, Mask

_MIN_RESAMPLED_UNITS = 30
_MAX_SKEW_GUARDED_UNITS = 10_000  # the effect of skew falls as 1/√n
_MIN_WELCH_UNITS = 10  # with fewer, Welch's test holds its level only up to a size ratio of 2
_MIN_RANKED_UNITS = 6  # with fewer, Wilcoxon's test cannot reach 0.05
_MAX_FLIPPED_UNITS = 40  # sign flips are exact up to here
_OUTLIER_DEVIATIONS = 5
_MAD_TO_SD = 1.4826
_TIE_TOLERANCE = 1e-4  # relative to the largest deviation; it covers float32 scores


class SelectedTest(NamedTuple):
    """A key of `TESTS`, why it was selected, whether the bootstrap gives its interval, and a function of `guards`."""

    test: str
    reason: str
    has_bootstrap_interval: bool = False
    guard: Callable[[Any, Outcome, Settings], Outcome] | None = None


type _Rules = Iterator[tuple[SelectedTest, Mask | bool]]


def select_tests(sample: Sample, settings: Settings, units: str) -> Iterator[tuple[SelectedTest, Sample]]:
    """Yield each test in use, with the sample of its pairs. `units` is their plural noun."""
    is_pending = np.ones(len(sample.rows), bool)
    for selected, applies in _list_rules(sample, settings, units):
        if (mask := is_pending & applies).any():
            yield selected, sample.take(mask)
            if not (is_pending := is_pending & ~mask).any():
                return


def _list_rules(sample: Sample, settings: Settings, units: str) -> _Rules:
    check_test(settings.test, sample.design)
    yield SelectedTest("corrected_t", "cross-validation folds share training data"), sample.design == "folds"
    yield SelectedTest(settings.test, "it was asked for"), settings.test != "auto"
    match sample:
        case PairedSample():
            yield from _list_paired_rules(sample, settings, units)
        case UnpairedSample():
            yield from _list_unpaired_rules(sample, units)
        case MetricSample():
            yield from _list_metric_rules(sample)


def _list_paired_rules(sample: PairedSample, settings: Settings, units: str) -> _Rules:
    n = len(sample.model)
    guard = guard_against_skew if n <= _MAX_SKEW_GUARDED_UNITS else None
    if sample.cluster is not None:
        yield SelectedTest("cluster_t", f"{units} come in clusters, and each run spans several"), sample.has_runs
        yield SelectedTest("cluster_t", f"{units} come in clusters"), True
    yield SelectedTest("hac_t", f"the {units} follow one another in time"), sample.time_ranks is not None
    yield (
        SelectedTest("none", "the splits follow time, and are too few to estimate their autocorrelation"),
        settings.temporal,
    )
    yield SelectedTest("seed_t", f"each run affects many {units} at once", guard=guard), sample.has_runs
    yield SelectedTest("sign", "the scores take only two values", True), sample.two_values.mask
    ties = sample.sign_counts[1]
    is_sparse = (2 * ties > n) & (n - ties <= _MAX_FLIPPED_UNITS)
    yield SelectedTest("permutation", "most differences are zero and few are not", True), is_sparse
    if n >= _MIN_RESAMPLED_UNITS:
        yield SelectedTest("paired_t", f"there are at least {_MIN_RESAMPLED_UNITS} {units}", True, guard), True
    if n >= _MIN_RANKED_UNITS:
        has_outlier = _has_outlier(sample.model - sample.baseline) & (sample.standard_error.value > 0)
        yield SelectedTest("wilcoxon", "one outlying difference skews a small sample"), has_outlier
    yield SelectedTest("paired_t", f"there are under {_MIN_RESAMPLED_UNITS} {units}", guard=guard), True


def _list_unpaired_rules(sample: UnpairedSample, units: str) -> _Rules:
    reason = f"each model has its own {units}"
    count, larger_count = sorted([len(sample.model.values), len(sample.baseline.values)])
    yield SelectedTest("cluster_t", f"{reason}, which come in clusters"), sample.design == "unpaired_clusters"
    yield SelectedTest("hac_t", f"{reason}, which follow one another in time"), sample.has_time_order
    yield SelectedTest("seed_t", f"{reason}, and each run affects many at once"), sample.has_runs
    guard = guard_against_small_arm if count < _MIN_WELCH_UNITS and larger_count > 2 * count else None
    yield SelectedTest("welch_t", reason, count >= _MIN_RESAMPLED_UNITS, guard), True


def _list_metric_rules(sample: MetricSample) -> _Rules:
    reason = "the metric is not a mean over rows"
    yield SelectedTest("bootstrap", f"{reason}, and rows in time order are drawn in blocks"), sample.has_time_blocks
    yield SelectedTest("bootstrap", f"{reason}, and rows come in clusters"), sample.cluster is not None
    yield SelectedTest("delong", "the metric is the AUC of independent rows"), sample.is_binary_auc
    yield SelectedTest("bootstrap", reason), True


def _has_outlier(differences: Floats) -> Mask:
    """Return whether the value farthest from the median is an outlier on the side of the median's sign.

    Such a value inflates the t-test's variance though it agrees with the rest. One as far out on the other side is
    evidence against the typical unit's winner, which ranks would discount.
    """
    median = _compute_median(differences)
    deviations = (differences - median) * np.sign(median)
    agreeing, opposing = deviations.max(axis=0), -deviations.min(axis=0)
    tolerance = _TIE_TOLERANCE * np.minimum(agreeing, np.abs(differences - median).mean(axis=0))
    threshold = _OUTLIER_DEVIATIONS * np.maximum(
        _MAD_TO_SD * _compute_median(np.abs(deviations)), 1e-6 * np.abs(median)
    )
    return np.asarray((agreeing > np.maximum(threshold, opposing + tolerance)) & (np.abs(median) > tolerance))


def _compute_median(columns: Floats) -> Floats:
    """For short columns, a sort is several times faster than NumPy's median."""
    ordered = np.sort(columns, axis=0)
    return np.asarray((ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2)

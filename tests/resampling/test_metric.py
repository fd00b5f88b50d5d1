"""`bootstrap_metric` against the same metric through a plain function, and against simulated coverage."""

import math
from functools import partial

import numpy as np
import pandas as pd
import pytest
from coverage_metrics import coverage, simulate_squared_error
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import statkern as stk
from statkern._resampling.design import make_design
from statkern._resampling.metric import areas, confusion
from statkern.metrics.catalog import METRICS
from statkern.metrics.sample import read_sample

N = 300
DESIGNS = {"rows": {}, "clusters": {"cluster": np.arange(N) % 37}, "strata": {"strata": np.arange(N) % 2}}


def two_models(name, classes=2, n=N):
    rng = np.random.default_rng(0)
    if METRICS[name].takes == "values":
        y = rng.gamma(4, size=n)
        return y, y * rng.lognormal(0, 0.2, n), y * rng.lognormal(0, 0.3, n)
    y = rng.integers(classes, size=n)
    logits = rng.normal((y[:, None] == np.arange(classes)) * [[[1.5]], [[1.0]]]).round(1)
    if METRICS[name].takes == "labels":
        return y, *logits.argmax(axis=-1)
    p = special.softmax(logits, axis=-1)
    return y, *(p[..., 1] if classes == 2 else p)


CASES = [(name, 2, {}) for name in METRICS] + [
    ("f1", 3, {"average": "macro"}),
    ("recall", 14, {"average": "weighted"}),
    ("precision", 14, {"average": "micro", "labels": [2, 5, 7]}),
    ("mcc", 14, {}),
    ("log_loss", 3, {}),
    *[
        (name, 3, {"average": how})
        for name in ("roc_auc", "average_precision")
        for how in ("macro", "weighted", "micro")
    ],
]


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("name", "classes", "options"), CASES)
def test_resamples_follow_the_metric_of_resampled_rows(name, classes, options, design):
    y, a, b = two_models(name, classes)
    function = partial(METRICS[name].function, **options)
    result = stk.bootstrap_metric(y, a, b, metric=name, n_resamples=2000, rng=0, **options, **DESIGNS[design])
    assert_allclose(result.estimate, function(y, a) - function(y, b), atol=1e-13)
    draws = make_design(N, DESIGNS[design].get("cluster"), DESIGNS[design].get("strata")).counts(1, 0, 150)
    plain = [function(y, a, sample_weight=counts) - function(y, b, sample_weight=counts) for counts in draws]
    assert stats.ks_2samp(result.bootstrap_distribution, plain, method="asymp").pvalue > 1e-3


@pytest.mark.parametrize(
    ("name", "classes", "options"), [case for case in CASES if case[1] == 14 or METRICS[case[0]].takes == "scores"]
)
def test_influence_values_are_the_jackknifes(name, classes, options):
    y, a, _ = two_models(name, classes)
    sample, design = read_sample(METRICS[name].takes, y, {"a": a}, labels=options.get("labels")), make_design(N)
    average = options.get("average", "macro")
    if classes == 14:
        statistic = confusion.confusion_statistic(name, sample, design, average, None)
    else:
        statistic = areas.AreaStatistic(name, sample, design, average, 1)
    function = partial(METRICS[name].function, **options)
    jackknife = function(y, a) - np.array([function(np.delete(y, i), np.delete(a, i, 0)) for i in range(0, N, 5)])
    assert np.linalg.norm(statistic.row_influence()[0, ::5] - jackknife) < 0.05 * np.linalg.norm(jackknife)


@pytest.mark.parametrize("name", ["roc_auc", "average_precision"])
def test_a_clustered_resample_is_exactly_the_functions(name):
    y, a, b = two_models(name)
    options = {"n_resamples": 45, "method": "percentile", "rng": 3, **DESIGNS["clusters"]}
    plain = stk.bootstrap_metric(y, a, b, metric=partial(METRICS[name].function), **options)
    fast = stk.bootstrap_metric(y, a, b, metric=name, **options)
    assert_allclose(fast.bootstrap_distribution, plain.bootstrap_distribution, atol=1e-14)


@pytest.mark.parametrize("units", [1, 63, 200, 32768 + 129])
def test_interleaved_counts_are_the_plain_ones_transposed(units):
    design, counts = make_design(units), np.empty((units, 32), np.uint8)
    design.fill_interleaved_counts(7, 5, counts)
    assert_array_equal(counts.T, design.counts(7, 5, 32))


def test_a_large_auc_gap_agrees_with_delong_on_any_threads():
    y, a, b = two_models("roc_auc", n=20_000)
    b = 0.9 * a + 0.1 * b
    one, two = (stk.bootstrap_metric(y, a, b, metric="roc_auc", n_resamples=4000, rng=0, workers=k) for k in (1, 2))
    assert_array_equal(one.bootstrap_distribution, two.bootstrap_distribution)
    delong = stk.metrics.delong(y, a, b)
    assert_allclose(one.confidence_interval, delong.confidence_interval, atol=0.15 * delong.standard_error)


@pytest.mark.parametrize("name", METRICS)
def test_identical_models_lifts_and_perfect_ones(name):
    y, a, b = two_models(name, n=40)
    function, options = METRICS[name].function, {"metric": name, "n_resamples": 200, "rng": 0}
    same = stk.bootstrap_metric(y, a, a, **options)
    assert (same.estimate, same.pvalue) == (0, 1)
    assert_allclose(
        stk.bootstrap_metric(y, a, b, relative=True, **options).estimate, function(y, a) / function(y, b) - 1
    )
    low, high = stk.bootstrap_metric(y, y, **options).confidence_interval
    assert low <= function(y, y) <= high
    assert low < high or METRICS[name].takes == "values"


@pytest.mark.parametrize("metric", ["roc_auc", "recall", "mcc", lambda y, p: stk.metrics.roc_auc(y, p)])
def test_resamples_without_a_class_are_redrawn_and_counted(metric):
    y = np.arange(100) < 2
    result = stk.bootstrap_metric(y, np.arange(100) % 7 == 0, metric=metric, n_resamples=1000, rng=0)
    assert np.isfinite(result.bootstrap_distribution).all()
    assert abs(result.n_redrawn / (1000 + result.n_redrawn) - 0.98**100) < 0.04
    assert f"n_redrawn={result.n_redrawn}" in repr(result)


@pytest.mark.parametrize("name", ["roc_auc", "average_precision", "f1", "brier"])
def test_covers_with_five_positives(name):
    assert (coverage(name, "5 of 500", 200) >= 0.91).all()


@pytest.mark.parametrize("name", ["mse", "rmse"])
def test_squared_error_coverage_on_lognormal_target(name):
    assert simulate_squared_error(name, "log-normal target, σ = 1, noise 0.3", 1000, 600)[0] >= 0.90


def test_rmse_coverage_and_width_on_normal_errors():
    rate, width = simulate_squared_error("rmse", "normal errors", 1000, 600)
    exact_width = np.ptp(np.sqrt(1000 / special.chdtri(1000, [0.025, 0.975])))
    assert rate >= 0.935
    assert width <= 1.1 * exact_width


def test_recall_covers_when_a_few_clusters_hold_all_the_positives():
    rng, cluster = np.random.default_rng(0), np.repeat(np.arange(50), 30)
    run = partial(stk.bootstrap_metric, cluster < 5, metric="recall", cluster=cluster, n_resamples=320, rng=rng)
    found = 0.8 * rng.normal(size=(200, 50))[:, cluster] + 0.6 * rng.normal(size=(200, 1500)) > -0.8
    low, high = np.transpose([run(each).confidence_interval for each in found])
    assert np.mean((low <= special.ndtr(0.8)) & (special.ndtr(0.8) <= high)) >= 0.91
    assert run(cluster < 5).confidence_interval.low < 0.6  # five of five, not 150 of 150


def test_a_lift_in_auc_covers_with_five_positives():
    rng, y = np.random.default_rng(0), np.arange(500) < 5
    run = partial(stk.bootstrap_metric, y, metric="roc_auc", relative=True, n_resamples=320, rng=rng)
    low, high = np.transpose([run(rng.normal(1.8 * y), rng.normal(1.2 * y)).confidence_interval for _ in range(200)])
    truth = special.ndtr(1.8 / 2**0.5) / special.ndtr(1.2 / 2**0.5) - 1
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93


@pytest.mark.parametrize(("positives", "cluster"), [(1, None), (10, np.arange(200) // 10)])
def test_one_positive_unit_proves_no_gap(positives, cluster):
    y, scores = np.arange(200) < positives, np.arange(200.0)
    gap = stk.bootstrap_metric(y, -scores, scores, metric="roc_auc", cluster=cluster, n_resamples=320, rng=0)
    assert gap.confidence_interval == (-1, 1)
    assert gap.pvalue > 0.05


@pytest.mark.parametrize("labels", [None, [3, 0, 9]])
@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
@pytest.mark.parametrize("name", ["precision", "recall", "f1", "mcc"])
def test_slopes_along_a_row_match_finite_differences(name, average, labels):
    y, a, _ = two_models(name, 5, 60)
    formulas = confusion.Formulas(name, read_sample("labels", y, {"a": a}, labels=labels), average, math.nan)
    options = {} if name == "mcc" else {"average": average, "labels": labels, "zero_division": math.nan}
    function = partial(METRICS[name].function, y, a, **options)
    differences = [(function(sample_weight=1 + 1e-6 * row) - function()) / 1e-6 for row in np.eye(60)]
    assert_allclose(formulas.influence(formulas.tallies, formulas.rows)[0], differences, atol=1e-7)


def test_macro_f1_covers_with_a_long_tail_of_classes():
    rng, shares = np.random.default_rng(0), 1 / np.arange(1, 51)

    def draw(n):
        y, guesses = rng.choice(50, (2, n), p=shares / shares.sum())
        return y, np.where(rng.random(n) < 0.8, y, guesses)

    truth = stk.metrics.f1(*draw(500_000), average="macro")
    run = partial(stk.bootstrap_metric, metric="f1", average="macro", n_resamples=320, rng=rng, workers=1)
    low, high = np.transpose([run(*draw(500)).confidence_interval for _ in range(200)])
    assert np.mean((low <= truth) & (truth <= high)) >= 0.91


def test_twenty_found_of_twenty_is_not_certainty():
    low, high = stk.bootstrap_metric([1] * 20, [1] * 20, metric="recall", rng=0).confidence_interval
    assert 0.75 < low < 0.87
    assert high == 1


def test_callables_get_the_users_labels_without_missing_rows():
    y, a = pd.Series(["x", "y", None, "y", "x"]), pd.Series(["x", "x", "x", "y", "x"])[::-1]
    result = stk.bootstrap_metric(
        y, a, metric=lambda y, p: np.mean((y == p) & (p == "x")), nan_policy="omit", n_resamples=50
    )
    assert (result.estimate, result.n, result.n_dropped) == (0.5, 4, 1)


def test_cells_of_several_classes_agree_with_a_scan(monkeypatch):
    run = partial(stk.bootstrap_metric, *two_models("f1", 3, 4000), metric="f1", average="macro", rng=0)
    cells = run()
    monkeypatch.setattr(confusion, "_MOST_CELLS", 0)
    scan = run()
    assert cells.standard_error != scan.standard_error
    assert_allclose(cells.estimate, scan.estimate)
    assert_allclose(cells.confidence_interval, scan.confidence_interval, atol=0.12 * scan.standard_error)


def test_statkerns_own_functions_are_resampled_by_name():
    y, a, _ = two_models("f1")
    assert repr(stk.bootstrap_metric(y, a, metric=stk.metrics.f1, rng=0)) == repr(
        stk.bootstrap_metric(y, a, metric="f1", rng=0)
    )


def test_an_infinite_log_loss_is_said():
    y, sure, unsure = [0, 1, 0], [0.2, 0.9, 1.0], [0.2, 0.9, 0.5]
    result = stk.bootstrap_metric(y, sure, metric="log_loss")
    assert result.estimate == math.inf
    assert "probability 0 in 1 of 3 rows, first at a[2]" in result.method
    with pytest.raises(ValueError, match=r"infinite.*b\[2\].*brier"):
        stk.bootstrap_metric(y, unsure, sure, metric="log_loss")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "ece"}, "brier.*log_loss.*reliability"),
        ({"metric": partial(stk.calibration.ece, n_bins=5)}, "biased upward"),
        ({"metric": "auc"}, "roc_auc"),
        ({"metric": "f1"}, r"a\[0\] is 0.2"),
        ({"metric": "brier", "from_logits": True}, "does not take logits"),
        ({"metric": "roc_auc", "average": None}, "one number"),
        ({"metric": "roc_auc", "relative": True}, "needs b"),
        ({"metric": "roc_auc", "cluster": [1, 2]}, "cluster has 2"),
        ({"metric": max, "pos_label": 1}, "for named metrics"),
        ({"metric": lambda y, p: math.nan}, "not finite"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        stk.bootstrap_metric([0, 1, 0], [0.2, 0.9, 0.5], **options)

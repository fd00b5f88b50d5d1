import math

import numpy as np
import pytest
from scipy import stats

import statkern as stk
from statkern._significance.pairs import read_pairs
from statkern._significance.standard_errors import compute_cluster_error
from statkern._significance.student import t_inference
from statkern._significance.summary import merge_summaries, summarize

ALTERNATIVES = ["two-sided", "greater", "less"]


def assert_matches(ours, theirs):
    got = [ours.statistic, ours.pvalue, ours.df, *ours.confidence_interval]
    np.testing.assert_allclose(got, [*theirs, theirs.df, *theirs.confidence_interval(0.9)], rtol=1e-10)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("shape", [(2,), (7,), (257,), (1001, 3)])
def test_agree_with_scipy(alternative, shape):
    a, b = np.random.default_rng(0).normal(size=(2, *shape))
    arm = np.concatenate([b, 3 * b])
    options = {"alternative": alternative, "confidence_level": 0.9}
    assert_matches(stk.paired_t(a, b, **options), stats.ttest_rel(a, b, alternative=alternative))
    assert_matches(stk.welch_t(a, arm, **options), stats.ttest_ind(a, arm, equal_var=False, alternative=alternative))


def test_effect_sizes():
    a, b = np.array([3.0, 5, 4, 6, 2]), np.array([1.0, 2, 0, 1, 1, 4])
    assert stk.paired_t(a).effect_size == pytest.approx(a.mean() / a.std(ddof=1))
    pooled = math.sqrt((4 * a.var(ddof=1) + 5 * b.var(ddof=1)) / 9)
    unbiasing = math.gamma(4.5) / math.sqrt(4.5) / math.gamma(4)
    assert stk.welch_t(a, b).effect_size == pytest.approx(unbiasing * (a.mean() - b.mean()) / pooled)


@pytest.mark.parametrize("scale", [2.0**-900, 2.0**900])
def test_scale_changes_nothing(scale):
    a, b = np.random.default_rng(1).normal(size=(2, 700))
    for test in (stk.paired_t, stk.welch_t, stk.wilcoxon, stk.sign_test):
        assert test(a * scale, b * scale).pvalue == pytest.approx(test(a, b).pvalue, rel=1e-13)
    assert stk.permutation_test(a * scale, rng=0).pvalue == stk.permutation_test(a, rng=0).pvalue


def test_a_long_sample_with_a_large_offset_keeps_its_digits():
    noise = np.random.default_rng(2).integers(-1000, 1000, 300_001)
    result = stk.paired_t(noise + 10**14)
    assert result.standard_error == pytest.approx(noise.std(ddof=1) / math.sqrt(len(noise)), rel=1e-13)
    assert stk.paired_t(np.full(10**6, 0.1)).estimate == pytest.approx(0.1, rel=2e-15, abs=0)


def test_differences_without_spread():
    same = stk.paired_t([0.1 + 0.2, 0.7, 0.5], [0.3, 0.7, 0.5])
    assert (same.statistic, same.pvalue, same.effect_size, *same.confidence_interval) == (0, 1, 0, 0, 0)
    a, b = [0.3, 0.4, 0.8, 0.7], [0.2, 0.3, 0.7, 0.6]
    assert [stk.paired_t(a, b, alternative=side).pvalue for side in ALTERNATIVES] == [1 / 8, 1 / 16, 1]
    assert stk.welch_t([0.1] * 3, [0.1] * 7).pvalue == 1
    assert stk.welch_t([2, 2, 2], [1, 1]).pvalue == pytest.approx(2 / 10)


def test_corrected_t_follows_nadeau_and_bengio():
    d = np.random.default_rng(3).normal(0.5, 1, 25)
    t = d.mean() / math.sqrt((1 / 25 + 1 / 4) * d.var(ddof=1))
    for options in ({"folds": 5}, {"test_fraction": 0.2}):
        assert tuple(stk.corrected_t(d, **options)) == pytest.approx((t, 2 * stats.t.sf(abs(t), 24)))
    for options in ({}, {"folds": 5, "test_fraction": 0.2}, {"folds": 1}, {"test_fraction": 20}):
        with pytest.raises(ValueError, match=r"folds|test_fraction"):
            stk.corrected_t(d, **options)


def test_one_value_is_too_few():
    with pytest.raises(ValueError, match="at least 2 pairs are needed, but a has only 1"):
        stk.paired_t([1.0])
    with pytest.raises(ValueError, match="b has only 1"):
        stk.welch_t([1.0, 2.0], [1.0])


def test_inference_broadcasts_and_takes_infinite_df():
    result = t_inference([[1.0], [0.0]], [0.5, 0.0], np.inf)
    np.testing.assert_allclose(result.pvalue, [[2 * stats.norm.sf(2), 0], [1, 1]], atol=1e-300)
    assert result.high[0, 0] == pytest.approx(1 + 0.5 * stats.norm.ppf(0.975))


def test_merged_summaries_equal_the_whole():
    d = np.random.default_rng(4).normal(1e6, 1, (100, 2))
    d[:, 1] = 0.1
    merged = merge_summaries([summarize(read_pairs(part, None, "raise")) for part in np.split(d, [1, 40])])
    np.testing.assert_allclose(merged.signal_and_noise(), [d.mean(axis=0), [d[:, 0].std(ddof=1), 0]], rtol=1e-9)


def test_compute_cluster_error_agrees_with_the_matrix_definition():
    sizes = np.array([1, 2, 3, 5, 30, 4])
    n, cluster = sizes.sum(), np.repeat(np.arange(6), sizes)
    y = np.random.default_rng(5).normal(size=n)
    residual_maker, columns = np.eye(n) - 1 / n, []
    for g in range(6):
        values, vectors = np.linalg.eigh(residual_maker[np.ix_(cluster == g, cluster == g)])
        columns.append(residual_maker[:, cluster == g] @ (vectors / np.sqrt(values) @ vectors.T).sum(axis=1) / n)
    weights = np.column_stack(columns)
    spectrum = np.linalg.eigvalsh(weights.T @ weights)
    totals = np.bincount(cluster, y - y.mean())
    error, df = compute_cluster_error(np.c_[totals, totals * 1e200, totals * 0], sizes)
    np.testing.assert_allclose(error, np.linalg.norm(y @ weights) * np.array([1, 1e200, 0]))
    assert df == pytest.approx(spectrum.sum() ** 2 / np.square(spectrum).sum())
    with pytest.raises(ValueError, match="at least 2 clusters"):
        compute_cluster_error([0.0, 0.0], [4, 0])


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int16, bool])
@pytest.mark.parametrize("shape", [(40_001,), (6001, 3)])
def test_narrow_types_widened_in_blocks_give_the_float64_result(dtype, shape):
    a, b = (np.random.default_rng(0).poisson(1.5, (2, *shape)) * 1.1).astype(dtype)
    found, expected = stk.paired_t(a, b), stk.paired_t(a.astype(float), b.astype(float))
    np.testing.assert_array_equal(tuple(found), tuple(expected))

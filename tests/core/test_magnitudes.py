"""Every family at the edges of float64: values whose squares it cannot hold, and integers that it would round."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import statkern as stk
from statkern._core.magnitudes import exact_difference, refuse_rounding

A, B, Y = np.random.default_rng(0).normal([[3], [3.3], [3]], 1, (3, 40))
GROUPS = np.arange(40) // 4
SOME_OF_B = np.where(A > 4, np.nan, B)


def ends(result):
    return [result.estimate, *result.confidence_interval]


def first_row(result):
    row = result.rows[0]
    return [row.gap, row.ci_low, row.ci_high]


def long_table(a, b):
    ids = {"user": np.tile(np.arange(10), 8), "seed": np.tile(np.arange(40) // 10, 2), "model": ["a"] * 40 + ["b"] * 40}
    return pd.DataFrame({**ids, "score": np.r_[a, b]})


# Each takes a scale, and gives numbers that are proportional to it.
SCALED = {
    "paired_t": lambda s: ends(stk.paired_t(A * s, B * s)),
    "welch_t": lambda s: ends(stk.welch_t(A * s, B * s)),
    "wilcoxon": lambda s: ends(stk.wilcoxon(A * s, B * s)),
    "permutation_test": lambda s: ends(stk.permutation_test(A[:12] * s, B[:12] * s)),
    "rmse": lambda s: stk.metrics.rmse(A * s, B * s),
    "weighted rmse": lambda s: stk.metrics.rmse(A * s, B * s, sample_weight=GROUPS),
    "mae": lambda s: stk.metrics.mae(A * s, B * s),
    "gap in rmse": lambda s: ends(stk.bootstrap_metric(Y * s, A * s, B * s, metric="rmse", rng=0)),
    "gap in r2": lambda s: np.multiply(ends(stk.bootstrap_metric(Y * s, A * s, B * s, metric="r2", rng=0)), s),
    "compare": lambda s: first_row(stk.compare({"a": A * s, "b": B * s}, rng=0)),
    "clusters": lambda s: first_row(stk.compare({"a": A * s, "b": B * s}, cluster=GROUPS)),
    "seeds": lambda s: first_row(stk.compare(long_table(A * s, B * s), repeat="seed")),
    "notes on gaps": lambda s: s * len(stk.compare({"a": A * s, "b": SOME_OF_B * s}, nan_policy="omit", rng=0).notes),
    "bootstrap of std": lambda s: ends(stk.bootstrap(A * s, statistic="std", strata=GROUPS, rng=0)),
    "infinite resamples": lambda s: ends(stk.bootstrap(A * s, n_resamples=math.inf)),
    "Gaussian.fit": lambda s: stk.distributions.Gaussian.fit(A * s).sd,
    "Discrete.sd": lambda s: stk.distributions.Discrete(A * s).sd,
}


@pytest.mark.parametrize("name", SCALED)
@pytest.mark.parametrize("scale", [2.0**-900, 2.0**-520, 2.0**520, 2.0**900])
def test_results_follow_the_scale(name, scale):
    np.testing.assert_allclose(np.divide(SCALED[name](scale), scale), SCALED[name](1.0), rtol=1e-9)


WIDE = st.sampled_from([(np.int64, -(2**63), 2**63 - 1), (np.uint64, 0, 2**64 - 1)]).flatmap(
    lambda kind: st.integers(*kind[1:]).map(lambda value: np.array([value], kind[0]))
)


@given(WIDE, WIDE)
def test_a_difference_of_integers_is_rounded_once(a, b):
    assert exact_difference(a, b)[0] == float(a.item() - b.item())


@given(WIDE, st.integers(0, 12))
def test_only_integers_that_would_be_rounded_are_refused(values, zeros):
    values = values >> zeros << zeros
    if float(values.item()) == values.item():
        refuse_rounding("x", values)
    else:
        with pytest.raises(ValueError, match=rf"x\[0\] is {values.item()}, which float64 would round"):
            refuse_rounding("x", values)


X, Z = np.array([[1, 4, 2, 9, 6, 3], [2, 2, 5, 1, 7, 8]])
OFFSET = 2**62


@pytest.mark.parametrize(
    "function",
    [
        stk.metrics.mae,
        stk.metrics.rmse,
        lambda a, b: stk.friedman(np.c_[a, b, a[::-1]]).statistic,
        lambda a, b: ends(stk.bootstrap(a, b, rng=0)),
        lambda a, b: ends(stk.bootstrap_metric(a, b, metric="mse", rng=0)),
    ],
)
def test_a_huge_common_offset_changes_nothing(function):
    assert function(X + OFFSET, Z + OFFSET) == function(X, Z)


@pytest.mark.parametrize(
    "function",
    [
        stk.welch_t,
        stk.metrics.r2,
        lambda a, b: stk.bootstrap(a, b, paired=False),
        lambda a, b: stk.bootstrap(a, statistic="std"),
        lambda a, b: stk.compare({"a": a, "b": b}),
        lambda a, b: stk.compare(pd.DataFrame({"a": a, "b": b})),
        lambda a, b: stk.distributions.Discrete(a),
    ],
)
def test_where_it_would_change_the_result_it_is_refused(function):
    with pytest.raises(ValueError, match="float64 would round; subtract a common offset"):
        function(X + OFFSET, Z + OFFSET)


def test_huge_integers_that_are_far_apart_are_taken():
    a, b = X * 10**18 + 1, Z * 10**18 + 1
    assert stk.welch_t(a, b).pvalue == pytest.approx(stk.welch_t(X, Z).pvalue, rel=1e-12)
    assert stk.bootstrap(a, rng=0).estimate == pytest.approx(X.mean() * 1e18, rel=1e-12)

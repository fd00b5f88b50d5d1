"""The rule for ties, through wins and losses and through ranks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import significance as reference

import statkern as stk
from statkern._significance.pairs import pair_signs, wins_ties_losses


@pytest.mark.parametrize("offset", [0, 7, 10**4])
@pytest.mark.parametrize("kind", ["float64", "float32", "widened float32", "mixed"])
@pytest.mark.parametrize("denominator", [10, 100, 7])
def test_scores_on_a_grid_rank_as_their_integers_do(offset, kind, denominator):
    a, b = np.random.default_rng(0).integers(offset, offset + 300, (2, 3000))
    x, y = a / denominator, b / denominator
    x = x if kind == "float64" else x.astype(np.float32)
    y = y if kind in ("float64", "mixed") else y.astype(np.float32)
    x, y = (x.astype(float), y.astype(float)) if kind == "widened float32" else (x, y)
    ranks = reference.signed_ranks(a - b)
    result = stk.wilcoxon(x, y)
    assert (result.w_plus, result.pvalue) == (ranks[ranks > 0].sum(), stk.wilcoxon(a, b).pvalue)
    np.testing.assert_array_equal(pair_signs(x, y), np.sign(a - b))


def test_what_counts_as_zero():
    assert wins_ties_losses([0.1 + 0.2, 0.3 + 1e-15, 1e-300], [0.3, 0.3, 2e-300]) == (1, 1, 1)
    assert wins_ties_losses(np.float32([0.1, 0.7]), [0.1, 0.7]) == (0, 2, 0)
    assert wins_ties_losses(np.float16([0.1, 1]), np.nextafter(np.float16([0.1, 1]), np.float16(0))) == (2, 0, 0)
    assert wins_ties_losses([2.0**52 + 1], [2.0**52]) == (1, 0, 0)
    assert wins_ties_losses([2**62 + 1, -(2**63)], np.array([2**62, 2**64 - 1], np.uint64)) == (1, 0, 1)
    assert wins_ties_losses([1e-20, 0.0, -0.0]) == (1, 2, 0)


def test_each_column_has_its_own_precision():
    a = np.array([[np.float32(0.1), 0.1 + 1e-9], [np.float32(0.7), 0.7 + 1e-9]])
    wins, ties, _ = wins_ties_losses(a, [[0.1, 0.1], [0.7, 0.7]])
    assert (wins.tolist(), ties.tolist()) == ([0, 2], [2, 0])


def test_ties_do_not_chain():
    d = 0.7 * (1 + 1.5e-12 * np.arange(6)) * [1, -1, 1, 1, -1, 1]  # each is within 2e-12 of the next only
    assert stk.wilcoxon(d).w_minus == 1.5 + 5.5


@given(st.lists(st.tuples(st.integers(-8, 8), st.sampled_from([0.0, 0.1, 0.6, 2.3])), min_size=2, max_size=30))
def test_ranks_follow_the_definition_in_any_order(steps):
    b = np.array([base for _, base in steps] + [0.123])
    a = b + np.array([np.sign(step) * (0.3 + abs(step) * 6e-17) for step, _ in steps] + [5.0])
    d = a - b
    lost = (a - (d + (a - d))) + ((a - d) - b)
    slack = (np.where(a, np.spacing(abs(a)), 0) + np.where(b, np.spacing(abs(b)), 0)) / 2 + abs(lost)
    snapped, anchor = np.zeros(len(d)), (-np.inf, 0)
    for size in np.unique(abs(d[d != 0])):
        most = slack[abs(d) == size].max()
        anchor = anchor if size - anchor[0] <= anchor[1] + most else (size, most)
        snapped[abs(d) == size] = anchor[0]
    ranks = reference.signed_ranks(np.sign(d) * snapped)
    assert stk.wilcoxon(a, b).w_plus == stk.wilcoxon(a[::-1], b[::-1]).w_plus == ranks[ranks > 0].sum()


def test_close_but_distinct_values_keep_their_order():
    steps = np.random.default_rng(1).permutation(5000) * np.random.default_rng(2).choice([-1, 1], 5000)
    d = np.sign(steps) * 2**50 + steps
    assert stk.wilcoxon(d).w_plus == stk.wilcoxon(steps).w_plus


@pytest.mark.parametrize("significand_bits", [24, 53])
@pytest.mark.parametrize("denominator", [2, 8, 256])
def test_wilcoxon_treats_short_binary_fractions_as_exact(denominator, significand_bits):
    a, b = 2 ** (significand_bits - 1) + np.random.default_rng(0).integers(6, size=(2, 200))
    ranks = reference.signed_ranks(a - b)
    assert stk.wilcoxon(a / denominator, b / denominator).w_plus == ranks[ranks > 0].sum()
    np.testing.assert_array_equal(pair_signs(a / denominator, b / denominator), np.sign(a - b))


def test_compare_counts_wins_of_one_half_near_the_float32_limit():
    old = 2.0**22 + np.arange(12) / 2
    row = stk.compare({"old": old, "new": old + 0.5}, score="accuracy")["new"]
    assert (row.wins, row.ties, row.pvalue) == (12, 0, 2.0**-11)
    assert stk.friedman(np.c_[old, old + 0.5, old + 1]).mean_ranks.tolist() == [3, 2, 1]

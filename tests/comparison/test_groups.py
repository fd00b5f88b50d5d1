"""`find_groups` against brute force."""

from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import statkern as stk
from statkern._comparison.groups import find_groups

difference_masks = (
    st.integers(1, 9).flatmap(lambda n: arrays(bool, (n, n), fill=st.nothing())).map(lambda mask: np.triu(mask, 1))
)


def find_index_groups(differs):
    return [tuple(map(int, group)) for group in find_groups([str(index) for index in range(len(differs))], differs)]


def enumerate_maximal_cliques(differs):
    subsets = (subset for size in range(len(differs)) for subset in combinations(range(len(differs)), size + 1))
    cliques = [set(subset) for subset in subsets if not any(differs[pair] for pair in combinations(subset, 2))]
    return sorted(tuple(sorted(clique)) for clique in cliques if not any(clique < other for other in cliques))


def assert_exact_cover(groups, differs):
    shares_group = np.zeros_like(differs)
    for group in groups:
        shares_group[np.ix_(group, group)] = True
    np.testing.assert_array_equal(shares_group, ~(differs | differs.T))


@given(difference_masks)
def test_find_groups_covers_exactly_the_nonsignificant_pairs_with_sorted_maximal_cliques(differs):
    groups = find_index_groups(differs)
    assert_exact_cover(groups, differs)
    assert set(groups) <= set(enumerate_maximal_cliques(differs))
    assert groups == sorted(set(groups))


@given(st.lists(st.integers(0, 20), min_size=1, max_size=9).map(sorted), st.integers(0, 10))
def test_find_groups_returns_every_maximal_run_of_a_threshold_on_rank_distance(ranks, threshold):
    differs = -np.subtract.outer(ranks, ranks) > threshold
    assert find_index_groups(differs) == enumerate_maximal_cliques(differs)


def test_find_groups_covers_a_random_graph_of_1000_models():
    differs = np.triu(np.random.default_rng(0).random((1000, 1000)) < 0.5, 1)
    groups = find_index_groups(differs)
    assert_exact_cover(groups, differs)
    assert len(groups) < 20_000


def test_find_groups_does_not_enumerate_exponentially_many_cliques():
    triple_indices = np.arange(90) // 3  # 3**30 maximal cliques
    differs = np.triu(triple_indices == triple_indices[:, None], 1)
    groups = find_index_groups(differs)
    assert_exact_cover(groups, differs)
    assert len(groups) < 300


def test_rank_models_groups_an_inconclusive_pair_that_is_not_adjacent():
    noise = np.linspace(0, 0.001, 20)
    scores = {"first": 0.01 + noise, "second": np.zeros(20), "erratic": np.resize([1, -0.1, -0.1, -0.1], 20)}
    ranking = stk.rank_models(scores)
    assert list(ranking.mean_ranks) == ["first", "second", "erratic"]
    assert ranking.groups == (("first", "erratic"), ("second", "erratic"))

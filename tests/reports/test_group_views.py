"""The letters and bars of a ranking show each group's members and no other model."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import statkern as stk
from statkern._comparison.groups import find_groups
from statkern._reports.content.methods import letter
from statkern._reports.content.scores import _format_group_letters, standings

LETTER_INDICES = {letter(index): index for index in range(2000)}


def build_ranking(model_count, difference_probability):
    """Build a ranking whose mean ranks are tied in pairs and whose groups come from a random graph."""
    rng = np.random.default_rng(0)
    scores = {f"m{index}": np.full(8, -(index // 2), float) for index in range(model_count)}
    ranking = stk.rank_models(scores, posthoc="nemenyi")
    differs = np.triu(rng.random((model_count, model_count)) < difference_probability, 1)
    return replace(ranking, groups=find_groups(list(ranking.mean_ranks), differs))


def parse_letters(text):
    """Return the group indices that a cell lists, and the count of those that it omits."""
    letters, omitted = re.fullmatch(r"(.*?)(?: and ([\d,]+) more)?", text).groups("0")
    ranges = re.findall(r"(\w+)(?: to (\w+))?", letters)
    indices = [i for first, last in ranges for i in range(LETTER_INDICES[first], LETTER_INDICES[last or first] + 1)]
    return indices, int(omitted.replace(",", ""))


def get_segments(ax, gid):
    return [segment for artist in ax.collections if artist.get_gid() == gid for segment in artist.get_segments()]


@given((st.sets(st.integers(0, 40), min_size=1) | st.sets(st.integers(0, 1999), min_size=1)).map(sorted))
def test_group_letters_list_a_prefix_and_count_the_rest(indices):
    text = _format_group_letters(indices)
    listed, omitted_count = parse_letters(text)
    assert listed == indices[: len(indices) - omitted_count]
    assert listed
    assert len(text) <= 48


def test_group_letters_use_a_range_only_for_consecutive_groups():
    assert _format_group_letters([0, 1, 3, 4]) == "a b d e"
    assert _format_group_letters([0, 1, 2, 3, 5]) == "a to d, f"


def test_standings_lists_each_models_groups():
    ranking = build_ranking(12, 0.4)
    for name, *_, letters in standings(ranking, "score").rows:
        assert parse_letters(letters.text) == ([i for i, group in enumerate(ranking.groups) if name.text in group], 0)


@pytest.mark.parametrize(("model_count", "probability"), [(4, 0), (4, 1), (4, 0.4), (8, 0.4), (40, 0.03)])
def test_diagram_bars_cross_only_the_lines_of_members(model_count, probability):
    ranking = build_ranking(model_count, probability)
    ax = ranking.plot()
    positions = dict(zip(ranking.mean_ranks, (line.get_xdata()[1] for line in ax.lines), strict=False))
    connector_ends = {tuple(end) for _, end in get_segments(ax, "group_connectors")}
    groups = []
    for start, end in get_segments(ax, "group_segments"):
        if tuple(start) not in connector_ends:
            groups.append(())
        groups[-1] += tuple(model for model, x in positions.items() if start[0] <= x <= end[0])
    assert groups == [group for group in ranking.groups if len(group) > 1]
    assert ("dotted" in ax.get_xlabel()) == bool(connector_ends)


def test_views_state_that_they_truncate_hundreds_of_groups():
    ranking = build_ranking(60, 0.5)
    assert f"all {len(ranking.groups)} groups" in standings(ranking, "score").legend
    assert max(map(len, str(ranking).splitlines())) <= 80
    ax = ranking.plot()
    assert re.search(rf"Only the first \d+ of {len(ranking.groups)} bars", ax.get_xlabel())
    assert ax.figure.get_figheight() < 16

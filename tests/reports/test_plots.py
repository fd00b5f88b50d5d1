import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from awkward_names import NAMES
from matplotlib.text import Text

import statkern as stk

DRAWABLE = [name for name in NAMES if "模" not in name]  # Matplotlib's own font has no Chinese


def ladder(names, units=12):
    rng = np.random.default_rng(0)
    level = rng.uniform(0.5, 0.7, units)
    return {name: level + 0.01 * k + rng.normal(0, 0.01, units) for k, name in enumerate(names)}


def two_metrics():
    table = pd.DataFrame(ladder("ABC")).reset_index(names="user").melt("user", var_name="model", value_name="ndcg")
    return stk.compare(table.assign(loss=1 / table.ndcg), score=["ndcg", "loss"], model="model", unit="user")


def segments(ax):
    return [line.get_xydata().tolist() for line in ax.lines]


def test_the_forest_plot_draws_each_gap_and_interval_beside_its_name():
    result = stk.compare(ladder("ABC"))
    ax = result.plot()
    for y, name in zip(ax.get_yticks(), ax.get_yticklabels(), strict=True):
        row = result[name.get_text()]
        assert [[row.ci_low, y], [row.ci_high, y]] in segments(ax)
        assert [[row.gap, y]] in segments(ax)
    assert len(ax.get_yticks()) == 2


def test_an_open_interval_ends_in_an_arrow_at_the_edge():
    ax = stk.compare(ladder("AB"), alternative="greater").plot()
    (arrow,) = (line for line in ax.lines if line.get_marker() == ">")
    assert arrow.get_xdata()[0] == ax.get_xlim()[1]


def test_each_metric_gets_a_panel_within_the_given_axes():
    figure, (ax, neighbour) = plt.subplots(1, 2)
    assert two_metrics().plot(ax=ax) is ax
    panels = [panel for panel in figure.axes if panel is not neighbour]
    assert [panel.get_title("left") for panel in panels] == ["ndcg (higher is better)", "loss (lower is better)"]
    assert all(panel.get_position().x1 < neighbour.get_position().x0 for panel in panels)
    assert len(two_metrics().plot("paired", metric="loss").figure.axes) == 1


def test_paired_lines_join_each_units_scores():
    scores = ladder("AB")
    ax = stk.compare(scores).plot("paired")
    expected = np.column_stack([*scores.values()])
    assert np.allclose([line.get_ydata() for line in ax.lines], [*expected, expected.mean(axis=0)])


def test_the_diagram_leads_each_name_to_its_rank_and_draws_the_critical_difference():
    ranking = stk.rank_models(ladder("ABCDEFG"), posthoc="nemenyi")
    ax, ranks = ranking.plot(), ranking.mean_ranks
    leaders = {(points[0][0], points[-1][1]) for points in segments(ax) if points[0][1] == 0}
    labelled = {
        (ranks[name.get_text()[0]], y)
        for side in (ax, *ax.child_axes)
        for y, name in zip(side.get_yticks(), side.get_yticklabels(), strict=True)
    }
    assert labelled == leaders
    assert len(leaders) == 7
    (ruler,) = (line for line in ax.lines if line.get_marker() == "|")
    assert list(ruler.get_xdata()) == [1, 1 + ranking.critical_difference]


@pytest.mark.parametrize("kind", ["forest", "paired", "critical_difference"])
def test_awkward_names_stay_text_and_inside_the_figure(kind):
    scores = ladder([r"$\nosuch{$", *DRAWABLE])
    figure = (stk.compare(scores) if kind == "forest" else stk.rank_models(scores)).plot(kind).figure
    figure.draw_without_rendering()  # bad mathematics would raise here
    assert any(text.get_text().startswith("_hidden|pipe_") for text in figure.findobj(Text))
    assert np.all(figure.get_tightbbox().min >= 0)
    assert np.all(figure.get_tightbbox().max <= figure.get_size_inches())


def test_too_many_pairs_leave_those_of_the_best_model():
    ax = stk.compare(ladder([f"m{k}" for k in range(20)]), pairs="all").plot()
    assert ["m19" in name.get_text() for name in ax.get_yticklabels()] == [True] * 19


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "pie"}, "kind must be one of 'forest'"),
        ({"kind": "critical_difference"}, "needs the result of rank_models"),
        ({"kind": "paired"}, "at most 200 units.*use kind='forest'"),
        ({"metric": "auc"}, "metric must be one of"),
    ],
)
def test_a_plot_that_cannot_be_drawn_says_why_and_opens_no_figure(options, message):
    with pytest.raises(ValueError, match=message):
        stk.compare(ladder("AB", units=201)).plot(**options)
    assert not plt.get_fignums()


def test_models_with_few_units_in_common_have_no_best_but_still_plot():
    table = pd.DataFrame(ladder([f"m{k}" for k in range(20)], units=24)).mask(np.eye(24, 20, dtype=bool))
    result = stk.compare(table, pairs="all", nan_policy="omit")
    assert len(result.plot().get_yticks()) == 19
    assert "No best is marked." in result.to_markdown()

"""Every view shows an interval beside its own estimate, and prints open ends and p-value bounds as such."""

import re
from dataclasses import replace

import numpy as np
import pytest

import statkern as stk
from statkern._reports.views import render

FORMATS = ["text", "markdown", "latex", "html", "notebook"]


def build_binary_scores(win_count, tie_count, loss_count):
    counts = [win_count, tie_count, loss_count]
    return {"A": np.repeat([0.0, 1, 1], counts), "B": np.repeat([1.0, 1, 0], counts)}


def get_forest_labels(result):
    return [text.get_text() for text in result.plot("forest").child_axes[0].get_yticklabels()]


def test_views_put_the_typical_difference_beside_its_interval():
    result = stk.compare(build_binary_scores(87, 102, 11), test="wilcoxon")
    assert re.search(r"Mean gap +Estimate +95% CI.*\n.*\nB +\+0\.38 +\+1\.00 +\[\+1\.00, \+1\.00\]", str(result))
    assert "mean gap of +0.38 and a Hodges-Lehmann estimate of +1.00 (95% CI +1.00 to +1.00)" in result.sentence("B")
    assert get_forest_labels(result) == ["+1.00  [+1.00, +1.00]  better  (mean gap +0.38)"]
    markers = {line.get_marker(): line.get_xdata()[0] for line in result.plot("forest").lines}
    assert (markers["o"], markers["x"]) == pytest.approx((1, 0.38))


def test_table_with_mixed_tests_gives_each_row_its_own_estimate():
    differences = np.array([0.010, 0.011, 0.012, 0.009, 0.013, 0.008, 0.014, 0.015])
    result = stk.compare({"A": np.zeros(8), "B": differences, "C": np.append(differences[:-1], 0.2)})
    assert [row.interval for row in result.rows] == ["t", "Hodges-Lehmann"]
    for row in result.rows:
        figures = re.search(rf"\| {row.model} +\| +(\S+) \| +(\S+) \|", result.to_markdown()).groups()
        assert [*map(float, figures)] == pytest.approx([row.gap, row.estimate], rel=0.05)
    assert "and otherwise the mean gap" in result.to_markdown()


def test_text_keeps_the_pairs_of_a_ranking_in_one_panel():
    rng = np.random.default_rng(0)
    ranking = stk.rank_models({name: rng.normal(0.8, 0.005, 20) for name in ("forest", "linear", "boosting")})
    assert re.search(r"Mean gap +Estimate +95% CI +Adj. p +Win/tie/loss +Verdict", str(ranking))


@pytest.mark.parametrize(
    ("counts", "alternative", "table_text", "sentence_text"),
    [
        ((68, 98, 34), "two-sided", "(0, +1.0]", "CI just above 0 to +1.0)"),
        ((34, 98, 68), "two-sided", "[-1.0, 0)", "CI -1.0 to just below 0)"),
        ((68, 98, 34), "greater", "(0, +inf)", "CI above 0)"),
        ((34, 98, 68), "less", "(-inf, 0)", "CI below 0)"),
        ((1100, 100, 900), "two-sided", "just above 0", "CI just above 0)"),
    ],
)
def test_views_print_an_end_that_is_open_at_zero(counts, alternative, table_text, sentence_text):
    result = stk.compare(build_binary_scores(*counts), test="wilcoxon", alternative=alternative)
    for format in FORMATS:
        assert (table_text.replace("inf", r"\infty") if format == "latex" else table_text) in render(result, format)
    assert sentence_text in result.sentence()
    assert table_text.replace("-", "−").replace("inf", "∞") in get_forest_labels(result)[0]


@pytest.mark.parametrize("test", ["wilcoxon", "sign", "permutation"])
@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize(("level_count", "step"), [(2, 1), (2, 100), (3, 0.5), (5, 0.1)])
def test_views_of_tied_scores_print_no_sentinel_or_rounding_error(test, alternative, level_count, step):
    rng = np.random.default_rng(0)
    for unit_count in (8, 14, 30, 60, 200):
        probabilities = zip("ABCDE", (0.5, 0.35, 0.5, 0.6, 0.7), strict=True)
        scores = {name: step * rng.binomial(level_count - 1, p, unit_count) for name, p in probabilities}
        result = stk.compare(scores, test=test, alternative=alternative, pairs="all", rng=0)
        for row in result.rows:
            assert not re.search(r"e-\d\d", re.sub(r"p [=<] \S+", "", result.sentence(row.model, row.baseline)))
        assert not re.search(r"e-3\d\d|\^\{-3\d\d", "".join(render(result, format) for format in FORMATS))


@pytest.mark.parametrize(
    ("format", "cell", "clause"),
    [
        ("text", " <0.0002 ", "p < 0.0002"),
        ("markdown", " &lt;0.0002 |", "p < 0.0002"),
        ("latex", "& $<0.0002$ &", "$p < 0.0002$"),
        ("html", ">&lt;0.0002</td>", "p &lt; 0.0002"),
    ],
)
def test_views_print_a_pvalue_bound(format, cell, clause):
    result = stk.compare(build_binary_scores(87, 102, 11))
    row = replace(result["B"], pvalue=2 / 10_001, pvalue_adjusted=2 / 10_001, pvalue_is_bound=True)
    text = render(replace(result, rows=(row,)), format)
    assert cell in text
    assert clause in text
    assert "p = 0.0002" in replace(result, rows=(replace(row, pvalue_is_bound=False),)).sentence()

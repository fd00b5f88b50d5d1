"""The areas equal their definitions for any scores, and the scan of 32 resamples equals 32 weighted scans."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from reference import metrics as reference

from statkern import metrics
from statkern.metrics import ranking


@st.composite
def scored_rows(draw):
    n = draw(st.integers(2, 40))
    dtype = np.dtype(draw(st.sampled_from(["f8", "f4", "f2", "i8", "u8", "i1", "?"])))
    scores = draw(arrays(dtype, n, elements={"allow_nan": False} if dtype.kind == "f" else None))
    return draw(arrays(bool, n, fill=st.nothing())), scores, draw(arrays(int, n, elements=st.integers(0, 5)))


@given(scored_rows())
def test_areas_equal_their_definitions(rows):
    positive, scores, weights = rows
    assume(weights[positive].any() and weights[~positive].any())
    for name in "roc_auc", "average_precision":
        ours, definition = getattr(metrics, name), getattr(reference, name)
        assert_allclose(ours(positive, scores), definition(positive, scores, np.ones(len(scores))), atol=1e-14)
        assert_allclose(
            ours(positive, scores, sample_weight=weights), definition(positive, scores, weights), atol=1e-14
        )


@pytest.mark.parametrize("longest", [1, 40, 3000])
@pytest.mark.parametrize("centre", [1.0, -1.0, 0.0, 1e300])
def test_scores_that_differ_in_their_last_bits_are_ranked_exactly(centre, longest, monkeypatch):
    monkeypatch.setattr(ranking, "_VALUES_PER_ARGSORT", longest)
    monkeypatch.setattr(ranking, "_KEYS_PER_SORT", 500)
    rng = np.random.default_rng(0)
    scores = centre + rng.integers(-20_000, 20_000, 3000) // rng.choice([1, 1000], 3000) * np.spacing(centre)
    positive = rng.random(3000) < 0.5
    ranked = ranking.rank_rows(positive, scores, workers=2)
    assert_array_equal(scores[ranked.rows], np.sort(scores)[::-1])
    assert_array_equal(ranked.positive, positive[ranked.rows])
    assert_array_equal(scores[ranked.rows[ranked.ends]], np.unique(scores)[::-1])


@pytest.mark.parametrize("precision", [False, True])
@pytest.mark.parametrize("decimals", [0, 2, 9])
@pytest.mark.parametrize("counts_below", [3, 256])
def test_lanes_of_counts_equal_weights(precision, decimals, counts_below):
    rng = np.random.default_rng(1)
    positive = rng.random(401) < 0.4
    scores = rng.normal(positive).round(decimals)
    counts = rng.integers(counts_below, size=(401, 32), dtype=np.uint8)
    counts[:, 0], counts[:, 1] = 255, ~positive
    areas = ranking.rank_rows(positive, scores).at_corners(precision).areas(counts, precision=precision)[0]
    definition = reference.average_precision if precision else reference.roc_auc
    for lane in 0, 2, 17, 31:
        assert_allclose(areas[lane], definition(positive, scores, counts[:, lane] * 1.0), 1e-14)
    assert np.isnan(areas[1])


@pytest.mark.parametrize("weight", [0.1, 1e-310, 1e305])
def test_a_common_weight_changes_nothing_at_any_length(weight):
    rng = np.random.default_rng(2)
    y = rng.random(300_000) < 0.3
    p = rng.random(len(y))
    for metric, predicted in (
        (metrics.roc_auc, p),
        (metrics.average_precision, p),
        (metrics.f1, p > 0.5),
        (metrics.mae, p),
    ):
        assert_allclose(metric(y, predicted, sample_weight=np.full(len(y), weight)), metric(y, predicted), 1e-14)
    assert_allclose(metrics.mcc(y, y ^ (p > 0.9), sample_weight=np.full(len(y), weight)), metrics.mcc(y, y ^ (p > 0.9)))

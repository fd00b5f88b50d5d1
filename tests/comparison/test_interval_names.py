"""Each row names its own interval, although the rows of a comparison share one bootstrap."""

import numpy as np
import pytest

import statkern as stk


def make_scores():
    rng = np.random.default_rng(0)
    baseline, binary = rng.integers(2, size=(2, 3000)).astype(float)
    smooth, outlier = baseline + rng.normal(size=(2, 3000))
    outlier[0] = 500
    return {"baseline": baseline, "binary": binary, "smooth": smooth, "outlier": outlier}


@pytest.mark.parametrize("test", ["auto", "bootstrap"])
def test_compare_names_the_interval_that_each_pair_gets_alone(test):
    scores, options = make_scores(), {"test": test, "score": "accuracy", "baseline": "baseline"}
    rows = stk.compare(scores, **options).rows
    expected = [stk.compare(scores, models=["baseline", row.model], **options)[row.model].interval for row in rows]
    assert [row.interval for row in rows] == expected
    assert len(set(expected)) > 1


def test_bootstrap_method_lists_each_distinct_method_of_the_columns():
    baseline, *models = make_scores().values()
    expected = [stk.bootstrap(model, baseline, rng=0).method for model in models]
    result = stk.bootstrap(np.transpose(models * 2), np.transpose([baseline] * 6), rng=0)
    assert result.method == "; ".join(dict.fromkeys(expected))

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import statkern as stk

A = {"ndcg": [1.0, 2.0, 4.0], "recall": [10.0, 30.0, 20.0]}
B = {"recall": [1.0, 2.0, 3.0], "ndcg": [0.0, 0.0, 1.0]}
FUNCTIONS = [stk.paired_t, stk.welch_t, partial(stk.bootstrap, rng=0), partial(stk.bootstrap, paired=False, rng=0)]


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_columns_are_matched_by_name(function, table):
    np.testing.assert_allclose(function(table(A), table(B)).estimate, [2, 18])
    np.testing.assert_allclose(function(pd.DataFrame(A), table(B)).estimate, [2, 18])


@pytest.mark.parametrize("function", FUNCTIONS)
def test_other_names_go_by_position_unless_that_parts_two_of_one_name(function):
    a, b = pd.DataFrame(A), pd.DataFrame(B)
    np.testing.assert_allclose(function(a, b.add_prefix("old_")).estimate, a.mean().to_numpy() - b.mean().to_numpy())
    with pytest.raises(ValueError, match="'recall' in different places"):
        function(a, b.rename(columns={"ndcg": "mrr"}))


def test_a_list_of_masked_rows_keeps_its_masks():
    rows = list(np.ma.masked_equal([[1, 2], [3, -1], [5, 7]], -1))
    assert stk.paired_t(rows, nan_policy="omit").n_dropped.tolist() == [0, 1]

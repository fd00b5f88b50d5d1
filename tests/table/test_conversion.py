"""Text ids from every kind of data frame against numbering with a dict."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statkern._table.adapters import as_table

FRAMES = [
    lambda ids: pd.DataFrame({"id": pd.array(ids, "string[pyarrow]")}),
    lambda ids: pd.DataFrame({"id": pd.array(ids, "string[python]")}),
    lambda ids: pd.DataFrame({"id": pd.Categorical(ids)}),
    lambda ids: pl.DataFrame({"id": ids}, {"id": pl.String}),
    lambda ids: pa.table({"id": pa.array(["cut", *ids], pa.large_string())}).slice(1),
    lambda ids: pa.table({"id": pa.chunked_array([ids[:2], ids[2:]], pa.string())}),
    lambda ids: pa.table({"id": pa.array(ids, pa.string()).dictionary_encode()}),
]


def check(frame, ids):
    column = as_table(frame(ids), "data")["id"]
    code_of = {label: code for code, label in enumerate(dict.fromkeys(filter(None, ids)))}
    assert column.get_unique_labels() == list(code_of)
    assert column.factorized.codes.tolist() == [code_of.get(label, -1) for label in ids]


@given(st.sampled_from(FRAMES), st.lists(st.none() | st.text("aé", max_size=12), max_size=30), st.integers(1, 3))
def test_short_columns(frame, ids, copies):
    check(frame, ids * copies)


@pytest.mark.parametrize("order", [np.sort, np.asarray, np.random.default_rng(0).permutation])
def test_enough_ids_for_digests_to_collide(order):
    check(FRAMES[0], [f"user-{number}" for number in order(np.tile(np.arange(200_000), 2))])

"""The bootstrap of 10⁸ scores from Parquet on a small cluster, beside the same call in memory."""

import functools
import os
import tempfile
from unittest import mock

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from harness import race

import statkern as stk

ROWS, FILES = 10**8, 50


def file_of_scores(number):
    return np.random.default_rng(number).lognormal(size=ROWS // FILES)


@functools.cache
def folder():
    scores = tempfile.TemporaryDirectory()
    for number in range(FILES):
        pd.DataFrame({"score": file_of_scores(number)}).to_parquet(f"{scores.name}/{number}.parquet")
    return scores


@pytest.fixture(scope="module", autouse=True)
def _cluster():
    with (
        mock.patch.dict(os.environ),  # Dask sets OMP_NUM_THREADS=1 here too, which would hold later cases to one thread
        LocalCluster(
            n_workers=2, threads_per_worker=1, memory_limit="500MB", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster),
    ):
        yield
    folder().cleanup()


@race(
    "10⁸ scores from Parquet, two workers of 500 MB, {resamples:,} resamples", {"in memory": 1 / 1.3}, resamples=[2500]
)
def test_bootstrap(resamples):
    on_disk = dd.read_parquet(folder().name).score
    in_memory = np.concatenate([file_of_scores(number) for number in range(FILES)])
    return {
        "statkern": lambda: stk.bootstrap(on_disk, n_resamples=resamples, rng=0),
        "in memory": lambda: stk.bootstrap(in_memory, n_resamples=resamples, rng=0, workers=2),
    }

"""A real cluster: two worker processes on loopback."""

import os
from unittest import mock

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import statkern as stk
from statkern._core.tasks import thread_count

ROWS, FILES = 400_000, 20


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "memory_limit": None,
    }
    with (
        mock.patch.dict(os.environ),  # Dask sets its workers' variables in this process too
        LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def scores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scores")
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(ROWS, 2)), columns=["new", "old"])
    dd.from_pandas(frame, npartitions=FILES).to_parquet(folder, write_index=False)
    return dd.read_parquet(folder)


def answers(new, old, scheduler):
    # A client in Dask's configuration cannot be pickled for a worker that replaces a lost one.
    with scheduler.as_current() if isinstance(scheduler, Client) else dask.config.set(scheduler=scheduler):
        result = stk.bootstrap(new, old, relative=True, n_resamples=500, rng=0)
        return result.bootstrap_distribution.tolist(), result.confidence_interval, tuple(stk.paired_t(new, old))


def test_same_bits_on_any_scheduler_and_only_summaries_move(client, scores):
    def bytes_sent():
        return sum(client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values())

    before = bytes_sent()
    on_cluster = answers(scores.new, scores.old, client)
    assert bytes_sent() - before < 16 * ROWS / FILES  # less than one partition
    assert on_cluster == answers(scores.new, scores.old, "sync") == answers(scores.new, scores.old, "threads")


def test_workers_do_not_oversubscribe(client):
    assert list(client.run(thread_count, None, 100.0).values()) == [1, 1]


def test_losing_a_worker_mid_run_changes_nothing(client, scores, tmp_path):
    def die_once_while_drawing(part, partition_info=None):
        if partition_info["number"] == FILES // 2:
            reads = len(list(tmp_path.iterdir()))
            (tmp_path / str(reads)).touch()
            if reads == 1:  # the second pass is the one that draws
                os._exit(1)
        return part

    fragile = scores.new.map_partitions(die_once_while_drawing, meta=scores.new)
    assert answers(fragile, scores.old, client) == answers(scores.new, scores.old, "sync")
    assert len(list(tmp_path.iterdir())) == 8  # three passes for each contrast, the t-test and the failed read

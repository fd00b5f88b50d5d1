import threading
import time

import pytest

from statkern._core.tasks import checkpoint, run_tasks, thread_count
from statkern._core.workers import usable_cpus


@pytest.mark.parametrize("workers", [None, -1, 1, 7])
def test_results_keep_their_order(workers):
    assert run_tasks(lambda index: index**2, 50, seconds=1, workers=workers) == [index**2 for index in range(50)]


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_a_failure_stops_endless_tasks_and_leaves_no_thread(error):
    def task(index):
        if index == 2:
            raise error
        while True:
            checkpoint()
            time.sleep(0.001)

    before = threading.active_count()
    with pytest.raises(error):
        run_tasks(task, 100, seconds=1, workers=3)
    assert threading.active_count() == before


def test_default_thread_count(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert (thread_count(None, 1e-6), thread_count(None, 100)) == (1, usable_cpus())
    assert set(run_tasks(lambda _: thread_count(None, 100), 2000, seconds=100)) == {1}
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (thread_count(None, 100), thread_count(-1, 100)) == (1, usable_cpus())


def test_progress(capsys):
    seen = []
    run_tasks(int, 3, seconds=0, progress=lambda *state: seen.append(state))
    assert seen == [(1, 3), (2, 3), (3, 3)]
    run_tasks(int, 3, seconds=0, progress=None, label="working")
    assert capsys.readouterr().err == ""
    run_tasks(int, 3, seconds=0, progress=True, label="working")
    assert "working" in capsys.readouterr().err

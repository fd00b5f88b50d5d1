"""The command, timed as a user sees it: in a new process."""

import atexit
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pytest
from harness import race

import statkern as stk

USERS, MODELS = 10**6, 4
# A child's `ru_maxrss` starts from its parent's size, so the child reads its own peak.
REPORT_PEAK = (
    "import sys; from statkern._cli.main import main; main(sys.argv[1:]); print(open('/proc/self/status').read())"
)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True).stdout


def write_long_table(folder):
    """Text ids, distinct scores and shuffled rows. Returns the frame and the path of its CSV file."""
    rng = np.random.default_rng(0)
    order = rng.permutation(USERS * MODELS)
    users = np.array([f"user_{number:012x}" for number in rng.choice(2**48, USERS, replace=False).tolist()], object)
    models = np.array([f"model_{number}" for number in range(MODELS)], object)
    frame = pd.DataFrame(
        {"user": users[order % USERS], "model": models[order // USERS], "ndcg": rng.random(len(order))}
    )
    path = str(Path(folder, "scores.csv"))
    pa.csv.write_csv(pa.table(frame), path, pa.csv.WriteOptions(quoting_style="none"))
    return frame, path


@race("statkern --help", {"import numpy": 0.5}, quick=True)
def test_help():
    return {
        "statkern": lambda: python("-m", "statkern", "--help"),
        "import numpy": lambda: python("-c", "import numpy"),
    }


@race("statkern compare, CSV of 10⁶ users × 4 models", {"the call on a data frame, plus 2 s": 1})
def test_compare():
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    frame, path = write_long_table(folder)

    def call_and_allowance():
        stk.compare(frame, score="ndcg", model="model", unit="user")
        time.sleep(2)

    return {
        "statkern": lambda: python("-m", "statkern", "compare", path),
        "the call on a data frame, plus 2 s": call_and_allowance,
    }


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's record of peak memory")
def test_compare_memory(record, tmp_path):
    _, path = write_long_table(tmp_path)
    peak = 1024 * int(re.search(r"VmHWM:\s*(\d+)", python("-c", REPORT_PEAK, "compare", path))[1])
    record("statkern compare, CSV of 10⁶ users × 4 models: the whole process", peak=peak, limit=10**9)

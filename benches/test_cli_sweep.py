"""The readers on other shapes and formats, beside pandas reading the same file and numbering its ids."""

import atexit
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import race

from statkern._io.formats import read_file
from statkern._io.source import ReadOptions

ROWS = 600_001
FORMS = {
    "quoted CSV": (lambda f, path: f.to_csv(path, index=False, quoting=2), pd.read_csv),
    "decimal commas": (
        lambda f, path: f.to_csv(path, index=False, sep=";", decimal=","),
        lambda path: pd.read_csv(path, sep=";", decimal=","),
    ),
    "true and false": (lambda f, path: f.assign(score=f.score > 0.5).to_csv(path, index=False), pd.read_csv),
    "gzipped TSV with NA": (
        lambda f, path: f.assign(score=f.score.where(f.score > 0.1)).to_csv(
            path, index=False, sep="\t", na_rep="NA", compression={"method": "gzip", "compresslevel": 1}
        ),
        lambda path: pd.read_csv(path, sep="\t", compression="gzip"),
    ),
    "Parquet": (lambda f, path: f.to_parquet(path), pd.read_parquet),
    "JSON Lines": (
        lambda f, path: f.to_json(path, orient="records", lines=True),
        lambda path: pd.read_json(path, lines=True),
    ),
}


def saved(frame, write):
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    path = str(Path(folder, "scores"))
    write(frame, path)
    return path


def read_and_factorize(path):
    table, _ = read_file(path, ReadOptions())
    return [column.numbers if column.is_numeric else column.factorized for column in table.columns.values()]


def contenders(frame, write, read):
    path = saved(frame, write)
    return {
        "statkern": lambda: read_and_factorize(path),
        "pandas": lambda: [pd.factorize(ids) for _, ids in read(path).select_dtypes(exclude="number").items()],
    }


@race("Read 600,001 rows, {form}", {"pandas": None}, form=list(FORMS))
def test_formats(form):
    rng, rows = np.random.default_rng(0), np.arange(ROWS)
    users, models = [f"q-{row // 3:x}" for row in rows.tolist()], np.array(["bm25", "dense", "hybrid"])[rows % 3]
    return contenders(pd.DataFrame({"user": users, "model": models, "score": rng.random(ROWS)}), *FORMS[form])


@race("Read a wide CSV, {shape[0]:,} × {shape[1]:,}", {"pandas": None}, shape=[(51, 999), (200_003, 9)])
def test_wide(shape):
    frame = pd.DataFrame(np.random.default_rng(0).random(shape)).add_prefix("run")
    return contenders(frame, lambda f, path: f.to_csv(path, index=False), pd.read_csv)


SCRIPT = """
import sys, pandas, scipy.stats
wide = pandas.read_csv(sys.argv[1]).pivot(index="user", columns="model", values="score")
print(scipy.stats.ttest_rel(wide["new"], wide["old"]).confidence_interval())
"""


@race(
    "statkern compare --test paired_t, CSV of {users:,} users", {"a pandas and SciPy script": None}, users=[13, 300_001]
)
def test_whole_command(users):
    """In a new process, as users run it, so imports count too."""
    rows = np.arange(2 * users)
    frame = pd.DataFrame({"user": [f"u{row // 2}" for row in rows.tolist()], "model": np.tile(["old", "new"], users)})
    path = saved(
        frame.assign(score=np.random.default_rng(0).random(len(rows))), lambda f, to: f.to_csv(to, index=False)
    )

    def python(*arguments):
        return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    return {
        "statkern": python("-m", "statkern", "compare", path, "--test", "paired_t"),
        "a pandas and SciPy script": python("-c", SCRIPT, path),
    }

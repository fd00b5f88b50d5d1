"""The main job, from Python and from the command line, on an installed statkern with the cli extra."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import statkern as stk

assert "site-packages" in Path(stk.__file__).parts, f"statkern was imported from {stk.__file__}"
stk.show_config()

rng = np.random.default_rng(0)
old = rng.normal(size=20_000)
new = old + rng.normal(0.05, 0.5, size=old.size)

comparison = stk.compare({"old": old, "new": new})
print(comparison)
assert comparison["new"].verdict == "better"
assert comparison["new"].ci_low < np.mean(new - old) < comparison["new"].ci_high
np.testing.assert_allclose(stk.softmax(old), np.exp(old) / np.exp(old).sum(), rtol=1e-13)

with tempfile.TemporaryDirectory() as folder:
    table = Path(folder, "scores.csv")
    np.savetxt(table, np.c_[old, new], delimiter=",", header="old,new", comments="")
    (row,) = json.loads(subprocess.check_output(["statkern", "compare", table, "--format", "json"]))["rows"]
assert row["verdict"] == "better"
np.testing.assert_allclose(row["gap"], comparison["new"].gap, rtol=1e-12)

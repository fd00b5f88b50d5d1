"""Run the `pycon numba` blocks of docs/backend.md, which tests/test_docs.py does not collect.

Numba caps the version of NumPy. The Makefile therefore installs both in NUMBA_PACKAGES, which only this test's
subprocess imports, and the other tests run on the latest NumPy.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "backend.md"
NUMBA_PACKAGES = Path(sys.prefix) / "numba-packages"


def test_numba_example_prints_documented_output(tmp_path):
    blocks = re.findall(r"(?ms)^```pycon numba\n(.*?)^```", PAGE.read_text("utf-8"))
    assert blocks
    examples = tmp_path / "examples.txt"
    examples.write_text("\n".join(blocks), "utf-8")
    python_path = os.pathsep.join(filter(None, [str(NUMBA_PACKAGES), os.environ.get("PYTHONPATH")]))
    process = subprocess.run(
        [sys.executable, "-W", "error", "-m", "doctest", examples],
        env=os.environ | {"PYTHONPATH": python_path},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stdout + process.stderr

import os
import subprocess
import sys
from pathlib import Path

import pytest

from statkern._core.cpu import active_build, supported_builds


@pytest.mark.parametrize("build", [build for build in supported_builds() if build != active_build()])
def test_every_other_build_that_this_cpu_runs(build):
    """A process holds one build, so each gets a run of this folder to itself."""
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        Path(__file__).parent,
        "--ignore",
        __file__,
    ]
    run = subprocess.run(command, env=os.environ | {"STATKERN_CPU": build}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-5000:] + run.stderr[-5000:]

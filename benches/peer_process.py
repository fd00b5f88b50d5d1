"""Time a peer that cannot be imported beside statkern, in a subprocess with its own interpreter or packages.

The parent pickles a function that builds the peer's call, with its arguments. The subprocess runs this file, builds the
call and times it, so neither its startup nor the transfer of the input is counted. This module runs on Python 3.14 too,
without statkern or pytest.
"""

import gc
import os
import pickle
import platform
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

SECONDS_PER_CONTENDER = 0.15
SECONDS_PER_ROUND = 0.002
SECONDS_WITHOUT_REPEAT = 1.5


class Environment(NamedTuple):
    """An interpreter, and a directory of packages that take precedence over the interpreter's own."""

    python: Path
    package_directory: Path | None = None

    def run_function(self, function, *arguments):
        """Return ``function(*arguments)``, evaluated in a subprocess. The function's module must import there."""
        python_path = os.pathsep.join(map(str, filter(None, [self.package_directory, Path(__file__).parent])))
        process = subprocess.run(
            [self.python, __file__],
            input=pickle.dumps((function, arguments), protocol=5),
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": python_path},
            check=True,
        )
        return pickle.loads(process.stdout)

    def bind_call(self, distribution, build_call, *arguments):
        """Return a contender that times ``build_call(*arguments)`` here, or None if `distribution` is not installed."""
        return SubprocessCall(self, build_call, arguments) if distribution in get_versions(self) else None


class SubprocessCall(NamedTuple):
    environment: Environment
    build_call: Callable[..., Callable[[], object]]
    arguments: tuple

    def measure_seconds(self):
        return self.environment.run_function(_measure_call, self.build_call, self.arguments)


# The Makefile creates both.
PYTHON_314 = Environment(Path(sys.prefix, "py314", "bin", "python"))
NUMBA = Environment(Path(sys.executable), Path(sys.prefix, "numba-packages"))


@cache
def get_versions(environment):
    """Return the version of each distribution in `environment`, or an empty dict if its interpreter is missing."""
    return environment.run_function(read_versions) if environment.python.exists() else {}


def read_versions():
    """Return the versions of this interpreter and of each distribution that it would import, by normalised name."""
    distributions = reversed(list(metadata.distributions()))  # the first on sys.path takes precedence
    versions = {distribution.name.lower().replace("_", "-"): distribution.version for distribution in distributions}
    return versions | {"python": platform.python_version()}


def plan_rounds(call):
    """Warm `call` up, and return the number of rounds to time and the number of calls in each."""
    seconds = timeit.timeit(call, number=1)  # not counted, since it may import or compile
    if seconds < SECONDS_PER_CONTENDER:
        seconds = timeit.timeit(call, number=1)
    call_count = max(1, round(SECONDS_PER_ROUND / seconds))
    if seconds > SECONDS_WITHOUT_REPEAT:
        return 1, call_count
    return max(3, round(SECONDS_PER_CONTENDER / (seconds * call_count))), call_count


def _measure_call(build_call, arguments):
    call = build_call(*arguments)
    round_count, call_count = plan_rounds(call)
    timer = timeit.Timer(call, setup=gc.enable)  # pytest-benchmark also leaves the garbage collector enabled
    return min(timer.repeat(round_count, call_count)) / call_count


def _serve_request():
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as response:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a peer's output must not corrupt the pickle
        function, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(function(*arguments), response, protocol=5)


if __name__ == "__main__":
    _serve_request()

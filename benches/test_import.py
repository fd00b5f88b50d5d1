"""The cost of importing statkern."""

import subprocess
import sys

from harness import race


def new_interpreter(code):
    return lambda: subprocess.run([sys.executable, "-c", code], check=True)


@race("import numpy and statkern in a new interpreter", {"import numpy and wait 50 ms": 1}, quick=True)
def test_import():
    return {
        "statkern": new_interpreter("import numpy, statkern"),
        "import numpy and wait 50 ms": new_interpreter("import numpy, time; time.sleep(0.05)"),
    }

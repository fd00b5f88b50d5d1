"""Run stubtest on an installed statkern."""

import sys
from importlib.metadata import files
from importlib.util import find_spec
from pathlib import Path

from mypy import stubtest

from statkern._core.cpu import load_build

# A vector module's stub stands for all its builds, and is checked against the one in use.
stubs = [".".join(file.with_suffix("").parts) for file in files("statkern") if file.suffix == ".pyi"]
for name in stubs:
    if find_spec(name) is None:
        sys.modules[name] = load_build(name)

compiled = {".".join(file.parts).partition(".cpython")[0] for file in files("statkern") if file.suffix == ".so"}
unstubbed = {name for name in compiled if name not in stubs and name.rpartition("_")[0] not in stubs}
assert not unstubbed, f"no stub for {unstubbed}"

allowed = Path(__file__).with_name("cython_attributes.txt")
sys.exit(stubtest.test_stubs(stubtest.parse_options(["--allowlist", str(allowed), *stubs])))

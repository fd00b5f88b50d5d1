"""What an installed statkern ships, what it links, and what it says without its extras. Needs Linux's readelf."""

import re
import subprocess
from importlib.metadata import files

import statkern as stk

RUNTIMES = re.compile(r"(libc|libm|libpthread|libstdc\+\+|libgcc_s|ld-linux[\w-]*)\.so\.\d+")

shipped = {str(file): file for file in files("statkern")}
for name in ("py.typed", "cython_api.pxd", "__init__.pxd"):
    assert f"statkern/{name}" in shipped, f"{name} is missing"
for name in ("LICENSE", "licenses/numpy.txt", "licenses/xsimd.txt"):
    assert any(path.endswith(f".dist-info/licenses/{name}") for path in shipped), f"{name} is missing"
assert not [path for path in shipped if path.endswith((".pyx", ".cpp", ".hpp"))]

modules = [file.locate() for path, file in shipped.items() if path.endswith(".so")]
dynamic = subprocess.check_output(["readelf", "--dynamic", *modules], text=True)
linked = set(re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic))
print(f"{len(modules)} compiled modules link {', '.join(sorted(linked))}")
assert linked
assert all(map(RUNTIMES.fullmatch, linked))

command = subprocess.run(["statkern", "compare", "scores.csv"], capture_output=True, text=True)
assert command.returncode != 0
(line,) = command.stderr.splitlines()
assert 'pip install ".[cli]"' in line, line

message = "plotting raised nothing"
try:
    stk.bootstrap([1.0, 2.0, 4.0]).plot()
except ImportError as error:
    message = str(error)
(line,) = message.splitlines()
assert 'pip install ".[plot]"' in line, line

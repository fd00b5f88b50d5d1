"""Choose which build of the vector kernels runs."""

import os
import sys
from functools import cache
from importlib import import_module
from types import ModuleType

from statkern._core._cpu_features import supported_builds
from statkern._core.errors import InputError
from statkern._core.workers import default_workers


@cache
def active_build() -> str:
    """The build that ``STATKERN_CPU`` names, or else the widest that this CPU runs."""
    supported = supported_builds()
    wanted = os.environ.get("STATKERN_CPU", "").strip().lower() or supported[-1]
    if wanted not in supported:
        raise InputError(f"STATKERN_CPU is {wanted!r}, but this CPU can run only: {', '.join(supported)}")
    return wanted


def load_build(module: str) -> ModuleType:
    """Import the active build of a vector module, such as ``"statkern._special._softmax"``."""
    return import_module(f"{module}_{active_build()}")


def show_config() -> None:
    """Print the build of the kernels in use, the default thread count and the versions.

    Examples
    --------
    >>> stk.show_config()
    statkern: ...
    build: ...
    """
    import platform
    from importlib.metadata import version

    print(f"statkern: {version('statkern')}")
    print(f"build: {active_build()} (this CPU runs {', '.join(supported_builds())}; STATKERN_CPU forces one)")
    print(f"threads: {default_workers()}")
    print(f"platform: {sys.platform} {platform.machine()}, Python {platform.python_version()}")
    print("libraries:", ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "narwhals")))

"""Name a missing optional dependency in one line."""

from importlib.util import find_spec

_MODULES = {
    "cli": ("pyarrow", "python_calamine"),
    "plot": ("matplotlib",),
    "dask": ("dask",),
    "sklearn": ("sklearn",),
}


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str, feature: str) -> None:
    """Raise unless the extra that `feature` needs is installed. Imports nothing."""
    if not all(find_spec(module) for module in _MODULES[extra]):
        raise MissingExtraError(f'{feature} needs the {extra} extra: in the statkern folder, pip install ".[{extra}]"')

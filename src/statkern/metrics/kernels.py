"""The builds of the metrics' vector kernels that this CPU uses."""

from typing import TYPE_CHECKING

from statkern._core.cpu import load_build

if TYPE_CHECKING:
    from statkern.metrics import _areas as areas
    from statkern.metrics import _errors as errors
    from statkern.metrics import _totals as totals
else:
    areas, errors, totals = (load_build(f"statkern.metrics._{stem}") for stem in ("areas", "errors", "totals"))

__all__ = ["areas", "errors", "totals"]

"""Print a result in the chosen format, and save its plot."""

import io
import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from statkern._core.errors import InputError
from statkern._core.extras import require_extra
from statkern._core.options import check_choice

_VIEWS: dict[str, Callable[[Any], str]] = {
    "text": str,
    "json": lambda result: json.dumps(result.to_dict(), indent=2, allow_nan=False),
    "markdown": lambda result: result.to_markdown(),
    "latex": lambda result: result.to_latex(),
    "html": lambda result: result.to_html(),
}
_IMAGE_SUFFIXES = (".png", ".svg", ".pdf", ".eps", ".jpg", ".jpeg")


@dataclass(frozen=True)
class Output:
    """Where a result goes. It is checked before the work starts, so that a mistake costs no time."""

    format: str
    plot: Path | None
    plot_kind: str | None

    @classmethod
    def pop_from(cls, options: dict[str, Any]) -> Self:
        """Remove the options about output, and check them."""
        plot = Path(options.pop("plot")) if "plot" in options else None
        output = cls(options.pop("format", "text"), plot, options.pop("plot_kind", None))
        check_choice("format", output.format, _VIEWS)
        if plot is None:
            if output.plot_kind:
                raise InputError("--plot-kind needs --plot FILE")
            return output
        require_extra("plot", "--plot")
        if plot.suffix.lower() not in _IMAGE_SUFFIXES:
            raise InputError(
                f"--plot needs a file name that ends in one of {', '.join(_IMAGE_SUFFIXES)}; got {str(plot)!r}"
            )
        if not plot.parent.is_dir():
            raise InputError(f"cannot save the plot: there is no directory {str(plot.parent)!r}")
        return output

    def show(self, result: Any) -> None:
        """Print the report and save the plot."""
        if isinstance(sys.stdout, io.TextIOWrapper):  # a document is UTF-8 whatever the terminal is
            sys.stdout.reconfigure(encoding=None if self.format == "text" else "utf-8", errors="backslashreplace")
        print(_VIEWS[self.format](result).rstrip("\n"), flush=True)
        if self.plot is not None:
            # A notebook exports its own backend, which Matplotlib rejects at import where that is not installed.
            os.environ["MPLBACKEND"] = "agg"
            axes = result.plot(self.plot_kind) if self.plot_kind else result.plot()
            axes.figure.savefig(self.plot, dpi=200)

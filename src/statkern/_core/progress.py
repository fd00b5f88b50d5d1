"""Turn a ``progress`` argument into a function that takes (done, total)."""

import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from statkern._core.errors import InputTypeError, format_argument

type Report = Callable[[int, int], object]
type Progress = bool | Report | None

_QUIET_SECONDS = 2.0


def reporting(progress: Progress, label: str) -> AbstractContextManager[Report]:
    """A context that gives the function to call with (done, total), and clears its bar at the end."""
    if progress is None or progress is True:
        return _Bar(label, forced=progress is True)
    if progress is False:
        return nullcontext(lambda done, total: None)
    if not callable(progress):
        raise InputTypeError(
            f"{format_argument('progress')} must be None, True, False or a function of (done, total), got {progress!r}",
            parameter="progress",
        )
    return nullcontext(progress)


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class _Bar(AbstractContextManager[Report]):
    """A tqdm bar that is imported and drawn only once it is due."""

    def __init__(self, label: str, *, forced: bool) -> None:
        self._label = label
        self._forced = forced
        self._due = time.monotonic() + _QUIET_SECONDS
        self._bar: Any = None

    def __enter__(self) -> Report:
        return self._report

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def _report(self, done: int, total: int) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif self._forced or (time.monotonic() > self._due and _someone_is_watching()):
            from tqdm import tqdm

            unmonitored = type("Bar", (tqdm,), {"monitor_interval": 0})  # tqdm's monitor thread outlives its bar
            layout = "{l_bar}{bar}| {remaining} left"
            self._bar = unmonitored(desc=self._label, initial=done, total=total, leave=False, bar_format=layout)

from collections.abc import Mapping, Sequence
from typing import Any, final

from statkern._core.inputs import Array, Integers

TASK_SIZE: int
READINGS: tuple[str, ...]

class Fault(Exception): ...

@final
class Kernel:
    names: tuple[str, ...]
    readings: tuple[str, ...]
    reduces: bool
    elementwise: bool
    checks: bool
    of_nothing: float
    def __init__(
        self,
        stages: Sequence[Sequence[Mapping[str, int]]],
        inputs: dict[str, str],
        nanoseconds: float,
        of_nothing: float,
    ) -> None: ...
    def direct(self, x: object, y: object, axis: object, divisor: float, out: object) -> Any: ...

@final
class Job:
    panels: int
    panel_size: int
    seconds_each: float
    def __init__(
        self,
        kernel: Kernel,
        x: Array,
        y: Array | None = None,
        *,
        out: Array | None = None,
        answers: Array | None = None,
        labels: Integers | None = None,
        divisor: float = 1,
        scale: float = 1,
    ) -> None: ...
    def run(self, first: int, stop: int) -> None: ...
    def divide(self, segments: int) -> None: ...
    def sweep(self, panel: int, stage: int, segment: int) -> None: ...
    def settle(self, panel: int, stage: int) -> bool: ...

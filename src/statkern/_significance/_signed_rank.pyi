from collections.abc import Callable
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from statkern._core.inputs import Floats, Integers

class Route(IntEnum):
    QUICKEST = 0
    TABLE = 1
    LISTS = 2
    INVERSION = 3
    CENTRAL_PEAK = 4

def subset_sum_cdf(
    ranks: Integers, w: int, route: Route = ..., check: Callable[[], object] = ...
) -> tuple[float, Route]: ...
def test_columns(
    ordered: Floats,
    n: Integers,
    rank_zeros: bool,
    side: int,
    exact: bool,
    out: Floats,
    routes: NDArray[np.uint8],
    check: Callable[[], object],
) -> None: ...
def critical_value(ordered: Floats, rank_zeros: bool, area: float, guess: int, check: Callable[[], object]) -> int: ...

@disjoint_base
class Watch: ...

import numpy as np
from numpy.typing import NDArray

from statkern._core.inputs import Floats, Integers

MOST_BLOCK_ROWS: int

def draw_sums(
    plan: Integers, values: Floats, shared: Floats, key: int, first: int, draws: Integers, out: Floats
) -> None: ...
def draw_counts(plan: Integers, key: int, first: int, out: NDArray[np.uint8]) -> None: ...
def resample_sizes(counts: NDArray[np.uint8], out: Integers) -> None: ...
def sums_between_ranks(
    counts: NDArray[np.uint8], ordered: Floats, low: Integers, high: Integers, out: Floats
) -> None: ...

import numpy as np
from numpy.typing import NDArray

from statkern._core.inputs import Floats

def pack_keys(
    scores: NDArray[np.floating], positive: NDArray[np.uint8], entry_bits: int, keys: NDArray[np.uint64]
) -> bool: ...
def unpack_keys(
    keys: NDArray[np.uint64], scores: NDArray[np.floating], entry_bits: int, exact: bool, unsettled: NDArray[np.int64]
) -> int: ...
def add_credits(
    entries: NDArray[np.uint64], positives: int, precision: bool, scale: Floats, offset: Floats, out: Floats
) -> None: ...
def tie_straight_runs(entries: NDArray[np.uint64], precision: bool) -> None: ...

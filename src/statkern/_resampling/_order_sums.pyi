import numpy as np
from numpy.typing import NDArray

from statkern._core.inputs import Floats, Integers

def resample_sizes(counts: NDArray[np.uint8], out: Integers) -> None: ...
def sums_between_ranks(
    counts: NDArray[np.uint8], ordered: Floats, low: Integers, high: Integers, out: Floats
) -> None: ...

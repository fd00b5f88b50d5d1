import numpy as np
from numpy.typing import NDArray

def sum_by_bin(
    p: NDArray[np.float64], outcome: NDArray[np.uint8], tops: NDArray[np.float64]
) -> NDArray[np.float64]: ...

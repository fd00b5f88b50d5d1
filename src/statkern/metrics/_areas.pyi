import numpy as np
from numpy.typing import NDArray

from statkern._core.inputs import Array, Floats

def fill_areas(entries: NDArray[np.uint64], weights: Array, precision: bool, out: Floats) -> None: ...

"""The same numbers, held in each awkward way that users hold them."""

import numpy as np


def layouts(array):
    """Yield (name, an array equal to `array`) for each memory layout."""
    array = np.array(array)
    yield "contiguous", array
    yield "fortran", np.asfortranarray(array)
    yield "strided", np.repeat(array, 2, axis=-1)[..., ::2]
    yield "reversed", np.flip(np.flip(array).copy())
    yield "byte-swapped", array.astype(array.dtype.newbyteorder())
    yield "read-only", np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)
    yield "unaligned", np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)
    yield "masked array", np.ma.array(array)

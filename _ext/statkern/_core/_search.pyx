"""`numpy.searchsorted`, several times as fast for keys that are not sorted."""
from libc.stdint cimport int64_t

from statkern._core.search cimport TOGETHER, count_passed


def count_at_or_below(const double[::1] rising, const double[::1] keys, int64_t[::1] out):
    """How many of the values are at most each key. `rising` is not empty."""
    cdef Py_ssize_t start = 0, count
    with nogil:
        while start < keys.shape[0]:
            count = min(keys.shape[0] - start, <Py_ssize_t>TOGETHER)
            count_passed(&rising[0], rising.shape[0], &keys[start], count, True, &out[start])
            start += count

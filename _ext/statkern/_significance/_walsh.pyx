"""Single passes over the n(n + 1)/2 sums x[i] + x[j], i <= j, of a sorted array, without forming them."""
from libc.stdint cimport int64_t

from statkern._significance.interrupts cimport pace


def count_below(const double[::1] x, double pivot):
    """How many sums are under `pivot`."""
    cdef Py_ssize_t i = 0, j = x.shape[0] - 1, under, work = 0
    cdef int64_t count = 0
    with nogil:
        while i <= j:
            under = x[i] + x[j] < pivot
            count += under * (j - i + 1)
            i += under
            j -= 1 - under
            pace(&work, 1)
    return count


def sample_between(const double[::1] x, double low, double high, int64_t stride, double[::1] out):
    """Write every `stride`-th of the sums in [low, high), taken row by row, and return how many that is."""
    cdef Py_ssize_t n = x.shape[0], i, first = n, end = n, size = 0, work = 0
    cdef int64_t j, skip = stride // 2
    with nogil:
        for i in range(n):
            while end > i and x[i] + x[end - 1] >= high:
                end -= 1
            if end <= i:
                break
            while first > i and x[i] + x[first - 1] >= low:
                first -= 1
            j = max(first, i) + skip
            while j < end and size < out.shape[0]:
                out[size] = x[i] + x[j]
                size += 1
                j += stride
            skip = j - end
            pace(&work, 2)
    return size

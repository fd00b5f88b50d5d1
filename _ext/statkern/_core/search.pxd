"""Binary search for many keys in any order. No branch depends on a key, and the keys' cache misses overlap."""
from libc.stdint cimport int64_t

cdef enum:
    TOGETHER = 32  # keys that take each step together


cdef inline void count_passed(
    const double *rising, Py_ssize_t size, const double *keys, Py_ssize_t count, bint or_equal, int64_t *out
) noexcept nogil:
    """For up to TOGETHER keys, how many of the values are below each, or at or below it. 0 for NaN."""
    cdef Py_ssize_t step, i
    cdef double value
    for i in range(count):
        out[i] = 0
    while size:
        step = (size + 1) >> 1
        for i in range(count):
            value = rising[out[i] + step - 1]
            out[i] += step & -<int64_t>(value <= keys[i] if or_equal else value < keys[i])
        size >>= 1

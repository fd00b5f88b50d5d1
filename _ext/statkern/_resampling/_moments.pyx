"""Arithmetic that each interval repeats many times, on arrays that mostly have one entry.

Sums run over 256 terms at a time before they join the total, which keeps their rounding error small.
"""
cimport cython
from libc.math cimport frexp, ldexp, sqrt
from libc.stdint cimport int64_t

import numpy as np

cdef extern from "<cmath>" namespace "std" nogil:
    bint isless(double, double)  # `<` on NaN raises the invalid flag, which a ufunc reports as a warning


@cython.ufunc
cdef double quotient(double top, double bottom, double otherwise) noexcept nogil:
    """``top / bottom`` where the bottom is positive."""
    return top / bottom if isless(0.0, bottom) else otherwise


@cython.ufunc
cdef double clip(double x, double low, double high) noexcept nogil:
    """`numpy.clip`, without the microseconds that its Python wrapper takes."""
    return high if isless(high, x) or isless(high, low) else low if isless(x, low) else x


@cython.ufunc
cdef double between(double lower, double upper, double fraction) noexcept nogil:
    """Interpolate, exactly at both ends."""
    return lower + (upper - lower) * fraction if isless(fraction, 0.5) else upper - (upper - lower) * (1 - fraction)


def power_sums(const double[:, :] values, const int64_t[:] copies=None):
    """Σ xᵖ along each row for p = 0 to 4, as 5 × rows. Those of separate pieces add up."""
    result = np.zeros((5, values.shape[0]))
    cdef double[:, ::1] sums = result
    cdef double[5] run
    cdef double x, term
    cdef bint weighted = copies is not None
    cdef Py_ssize_t row, start, i, p
    with nogil:
        for row in range(values.shape[0]):
            for start in range(0, values.shape[1], 256):
                run[:] = [0, 0, 0, 0, 0]
                for i in range(start, min(start + 256, values.shape[1])):
                    x, term = values[row, i], copies[i] if weighted else 1
                    for p in range(5):
                        run[p] += term
                        term *= x
                for p in range(5):
                    sums[p, row] += run[p]
    return result


def mean_and_sd(const double[:, ::1] values, const double[:, ::1] ordered):
    """The mean and the standard deviation of each row, as 2 × rows. `ordered` is a sorted sample of each."""
    result = np.empty((2, values.shape[0]))
    cdef double[:, ::1] out = result
    cdef Py_ssize_t count = values.shape[1], row, start, i
    cdef double centre, scale, inverse, deviation, first, second, run_first, run_second
    cdef int exponent
    with nogil:
        for row in range(values.shape[0]):
            centre = ordered[row, ordered.shape[1] // 2]
            frexp(ordered[row, ordered.shape[1] - 1] - ordered[row, 0], &exponent)
            scale = ldexp(0.5, max(exponent, -1000))  # squares then neither overflow nor vanish
            inverse, first, second = 1 / scale, 0, 0
            for start in range(0, count, 256):
                run_first = run_second = 0
                for i in range(start, min(start + 256, count)):
                    deviation = (values[row, i] - centre) * inverse
                    run_first += deviation
                    run_second += deviation * deviation
                first += run_first
                second += run_second
            out[0, row] = centre + first / count * scale
            out[1, row] = sqrt(max(second - first * first / count, 0.0) / (count - 1)) * scale
    return result

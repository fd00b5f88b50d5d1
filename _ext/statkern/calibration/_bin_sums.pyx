"""Sum probabilities and outcomes by bin."""
from libc.stdint cimport int64_t, uint8_t
from libcpp.vector cimport vector

from statkern._core.search cimport TOGETHER, count_passed
from statkern.metrics.weights cimport add_compensated

import numpy as np

cdef struct Bin:
    int64_t rows, observed
    double expected, lost, variance


cdef inline bint guess_places(
    const double *tops, Py_ssize_t bins, const double *p, Py_ssize_t count, int64_t *places
) noexcept nogil:
    """The bins as if they were of one width, and whether all of those are right. p lies in [0, 1]."""
    cdef Py_ssize_t i, place
    for i in range(count):
        places[i] = place = min(<size_t><Py_ssize_t>(p[i] * bins), <size_t>bins - 1)
        if (p[i] > tops[place]) | (p[i] <= tops[max(place - 1, 0)]) & (place > 0):
            return False
    return True


def sum_by_bin(const double[::1] p, const uint8_t[::1] outcome, const double[::1] tops):
    """The sums of 1, the outcome, p and p (1 - p) for each bin, as [bins, 4]. That of p is within 2 ulp.

    A row falls in the first bin whose top is at least p, or else in the last. `tops` must rise.
    """
    cdef double[:, ::1] sums = np.empty((tops.shape[0], 4))
    cdef vector[Bin] bins = vector[Bin](tops.shape[0])
    cdef int64_t[TOGETHER] places
    cdef Py_ssize_t start = 0, count, i
    cdef Bin *own
    with nogil:
        while start < p.shape[0]:
            count = min(p.shape[0] - start, <Py_ssize_t>TOGETHER)
            if not guess_places(&tops[0], tops.shape[0], &p[start], count, places):
                count_passed(&tops[0], tops.shape[0] - 1, &p[start], count, False, places)
            for i in range(start, start + count):
                own = &bins[places[i - start]]
                own.rows += 1
                own.observed += outcome[i]
                own.variance += p[i] * (1 - p[i])
                add_compensated(&own.expected, &own.lost, p[i])
            start += count
        for i in range(tops.shape[0]):
            sums[i, 0], sums[i, 1] = bins[i].rows, bins[i].observed
            sums[i, 2], sums[i, 3] = bins[i].expected, bins[i].variance
    return sums.base

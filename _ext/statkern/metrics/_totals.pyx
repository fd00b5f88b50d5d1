"""The total weight of the rows in each cell of a table."""
from libc.stdint cimport int64_t, uint8_t

from statkern.metrics.weights cimport LANES, add_compensated, lanes_of, weight_t

import numpy as np

ctypedef fused code_t:
    uint8_t
    int64_t


def count_rows(const code_t[::1] codes, Py_ssize_t cells):
    """The number of rows with each code, all of which must lie in [0, cells)."""
    # A few cells are counted in several copies, or each increment would wait for the one before.
    cdef Py_ssize_t copies = 8 if cells <= 256 else 1, row
    cdef int64_t[:, ::1] counts = np.zeros((copies, cells), np.int64)
    with nogil:
        for row in range(codes.shape[0]):
            counts[row & (copies - 1), codes[row]] += 1
    return np.asarray(counts).sum(axis=0) if copies > 1 else np.asarray(counts)[0]


def sum_weights(const code_t[::1] codes, Py_ssize_t cells, const weight_t[:, ::1] weights):
    """Each lane's total weight for each code, as float64[cells, lanes]. Exact for counts, within 2 ulp for weights."""
    cdef double[:, ::1] totals = np.zeros((cells, weights.shape[1]))
    cdef double[::1] lost = np.zeros(cells)
    cdef double *total
    cdef const weight_t *weight
    cdef Py_ssize_t row, lane
    if weights.shape[1] != lanes_of(&weights[0, 0]):
        raise ValueError("the weights have the wrong number of lanes")
    with nogil:
        for row in range(codes.shape[0]):
            total, weight = &totals[codes[row], 0], &weights[row, 0]
            if weight_t is uint8_t:
                for lane in range(LANES):
                    total[lane] += weight[lane]
            else:
                add_compensated(total, &lost[codes[row]], weight[0])
    return np.asarray(totals)

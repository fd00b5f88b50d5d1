"""Errors |truth - prediction|^power, for a power of 1 or 2, in float64 whatever the input's type.

Blocks are summed in WIDTH lanes and then compensated, so a sum is within 30 ulp at any length. NaN and infinity carry
through to a sum that is not finite.
"""
from cython cimport floating
from libc.math cimport fabs

from statkern.metrics.weights cimport add_compensated

cdef enum:
    WIDTH = 32
    BLOCK = 16 * WIDTH


cdef inline void fill(
    const floating *truth, const floating *prediction, double constant, int power, Py_ssize_t count, double *out
) noexcept nogil:
    cdef double error
    cdef Py_ssize_t i
    for i in range(count):
        error = <double>truth[i] - (constant if prediction == NULL else <double>prediction[i])
        out[i] = error * error if power == 2 else fabs(error)


def fill_errors(const floating[::1] truth, const floating[::1] prediction, int power, double[::1] out):
    """Write each row's error."""
    with nogil:
        fill(&truth[0], &prediction[0], 0, power, truth.shape[0], &out[0])


def sum_errors(
    const floating[::1] truth, const floating[::1] prediction, double constant, const double[::1] weights, int power
):
    """The sum of the errors. Without `prediction`, every row predicts `constant`; without `weights`, each is 1."""
    cdef Py_ssize_t n = truth.shape[0], start = 0, count, i, lane
    cdef const floating *predicted = NULL
    cdef double errors[BLOCK]
    cdef double lanes[WIDTH]
    cdef double totals[WIDTH]
    cdef double lost[WIDTH]
    cdef double total = 0
    with nogil:
        for lane in range(WIDTH):
            totals[lane] = lost[lane] = 0
        while start < n:
            count = min(<Py_ssize_t>BLOCK, n - start)
            if prediction is not None:
                predicted = &prediction[start]
            fill(&truth[start], predicted, constant, power, count, errors)
            if weights is not None:
                for i in range(count):
                    errors[i] *= weights[start + i]
            for i in range(count, BLOCK):
                errors[i] = 0
            for lane in range(WIDTH):
                lanes[lane] = 0
                for i in range(BLOCK // WIDTH):
                    lanes[lane] += errors[i * WIDTH + lane]
            for lane in range(WIDTH):
                add_compensated(&totals[lane], &lost[lane], lanes[lane])
            start += count
        for lane in range(WIDTH):
            total += totals[lane]
    return total

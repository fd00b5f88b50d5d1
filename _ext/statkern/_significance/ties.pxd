"""The rule for ties: a difference is known to within the rounding of its two scores, which is its slack.

One that could be zero is zero, and two that could be equal are tied.
"""
from libc.math cimport fabs, isfinite
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

cdef enum:
    TILE = 256  # rows taken from each column in turn, so that either memory order stays in the cache

cdef struct Column:
    const char *a
    const char *b
    Py_ssize_t step_a, step_b
    double rounding_a, rounding_b  # half an ulp of 1, or 0 for exact scores
    double relative  # for a difference whose scores were not given

cdef struct Difference:
    double value, slack


cdef inline uint64_t bits_of(double x) noexcept nogil:
    cdef uint64_t bits
    memcpy(&bits, &x, 8)
    return bits


cdef inline double half_ulp(double x, double rounding) noexcept nogil:
    cdef uint64_t exponent = bits_of(x) & 0x7FF0000000000000ULL
    memcpy(&x, &exponent, 8)
    return x * rounding


cdef inline Column open_column(
    const double[:, :] a, const double[:, :] b, const double[:, ::1] rounding, Py_ssize_t j
) noexcept nogil:
    return Column(
        <const char *>&a[0, j], <const char *>&b[0, j], a.strides[0], b.strides[0],
        rounding[0, j], rounding[1, j], rounding[2, j],
    )


cdef inline double score_at(const char *scores, Py_ssize_t step, Py_ssize_t i) noexcept nogil:
    return (<const double *>(scores + i * step))[0]


cdef inline Difference difference_at(const Column *column, Py_ssize_t i) noexcept nogil:
    """a - b, NaN if either is missing. The slack is (ulp(a) + ulp(b)) / 2 plus what the subtraction rounded away."""
    cdef double a = score_at(column.a, column.step_a, i), b = score_at(column.b, column.step_b, i)
    cdef double value = a - b
    cdef double kept_b = a - value
    cdef double lost = (a - (value + kept_b)) + (kept_b - b)
    cdef double slack = half_ulp(a, column.rounding_a) + half_ulp(b, column.rounding_b)
    return Difference(value, slack + fabs(lost) + column.relative * fabs(value))


cdef inline int raise_overflow() except -1:
    from statkern._core.errors import InputError
    raise InputError("the differences are too large for float64", remedy="divide the scores by a constant")


cdef inline int require_finite(double x) except -1 nogil:
    if not isfinite(x):
        with gil:
            raise_overflow()
    return 0


cdef inline int sign_of(Difference d) noexcept nogil:
    """1, -1, or 0 for a difference that could be zero or is missing."""
    cdef bint apart = not fabs(d.value) <= d.slack  # an overflow has a slack of NaN
    return apart * ((d.value > 0) - (d.value < 0))


cdef inline bint joins(Difference anchor, Difference larger) noexcept nogil:
    """Whether a value belongs to the tie group whose smallest member is `anchor`."""
    return larger.value - anchor.value <= anchor.slack + larger.slack

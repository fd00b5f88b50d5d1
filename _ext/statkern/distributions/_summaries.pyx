"""What the fits need of one unweighted block of values, in one pass at the speed of memory."""

from libc.math cimport NAN
from libc.stdint cimport int64_t

from statkern._core.vector cimport (
    all_lanes, any_lane, fma, lane_sum, lanes, load, load_first, log, log1p, mask, vec, where,
)

ctypedef vec[double] doubles

ctypedef fused outcome_t:
    int64_t
    float
    double

cdef enum:
    RUN = 1024  # values that stay in the first cache between the two passes of `moments`
    FACTORS = 8  # vectors multiplied together for each logarithm


def count_outcomes(const outcome_t[::1] x):
    """How many values are 0, and how many are 1."""
    cdef Py_ssize_t i, zeros = 0, ones = 0
    with nogil:
        for i in range(x.shape[0]):
            zeros += x[i] == 0
            ones += x[i] == 1
    return zeros, ones


cdef inline double sum_about(const double *x, Py_ssize_t n, double centre, bint squared) noexcept nogil:
    cdef Py_ssize_t i = 0, width = lanes(x)
    cdef doubles a, b, first = doubles(0), second = doubles(0)
    while i + 2 * width <= n:
        a, b = load(x + i) - centre, load(x + i + width) - centre
        first = fma(a, a, first) if squared else first + a
        second = fma(b, b, second) if squared else second + b
        i += 2 * width
    while i < n:
        a = load_first(x + i, min(width, n - i), doubles(centre)) - centre
        first = fma(a, a, first) if squared else first + a
        i += width
    return lane_sum(first + second)


def moments(const double[::1] x):
    """The mean, and the sum of squares about it. Runs are centred on their own means, then pooled."""
    cdef Py_ssize_t done = 0, n
    cdef double mean = 0, squares = 0, own, gap
    with nogil:
        while done < x.shape[0]:
            n = min(<Py_ssize_t>RUN, x.shape[0] - done)
            own = sum_about(&x[done], n, 0, False) / n
            gap = own - mean
            squares += sum_about(&x[done], n, own, True) + gap * (gap * (<double>done * n / (done + n)))
            done += n
            mean += gap * (<double>n / done)
    return mean, squares


cdef inline doubles log_of(doubles product, doubles shortfall) noexcept nogil:
    # The product is 1 - shortfall, and the smaller of the two has kept its digits.
    return where(shortfall < 0.5, log1p(-shortfall), log(product))


def log_sums(const double[::1] x):
    """Σ log x and Σ log(1 - x), from the logs of products. Both are NaN unless every x is strictly between 0 and 1."""
    cdef Py_ssize_t i = 0, width = lanes(&x[0]), n = x.shape[0], count, k
    cdef doubles zero = doubles(0), one = doubles(1), logs = zero, rest_logs = zero
    cdef doubles value, rest, product, shortfall, rest_product, rest_shortfall
    cdef mask[double] valid = one == one
    with nogil:
        while i < n:
            count, product = min(FACTORS * width, n - i), zero
            if count == FACTORS * width:
                product, rest_product, shortfall, rest_shortfall = one, one, zero, zero
                for k in range(FACTORS):
                    value = load(&x[i + k * width])
                    rest = one - value
                    valid = valid & (value > 0.0) & (value < 1.0)
                    shortfall, rest_shortfall = fma(product, rest, shortfall), fma(rest_product, value, rest_shortfall)
                    product, rest_product = product * value, rest_product * rest
            if any_lane(product < 1e-300):  # the last few values, or a product that may have underflowed
                count = min(width, count)
                value = load_first(&x[i], count, one)
                rest = load_first(&x[i], count, zero)
                valid = valid & (value > 0.0) & (rest < 1.0)
                logs, rest_logs = logs + log(value), rest_logs + log1p(-rest)
            else:
                logs, rest_logs = logs + log_of(product, shortfall), rest_logs + log_of(rest_product, rest_shortfall)
            i += count
    if not all_lanes(valid):
        return NAN, NAN
    return lane_sum(logs), lane_sum(rest_logs)

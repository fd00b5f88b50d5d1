"""Division and exp with twice the digits of the type. Errors are in units of u², for its unit roundoff u."""

from cython cimport floating

from statkern._core.vector cimport exp_nonpositive, fma, remainder, split, vec, zero_where
from statkern._special.tally cimport Sum, add, add_small, tidy


cdef inline Sum[floating] quotient(Sum[floating] a, Sum[floating] b) noexcept nogil:
    cdef Sum[floating] ratio
    ratio.high = a.high / b.high
    ratio.low = (remainder(a.high, ratio.high, b.high) + (a.low - ratio.high * b.low)) / b.high
    return ratio


cdef inline Sum[floating] less_octaves(Sum[floating] x, vec[floating] count) noexcept nogil:
    """x - count·ln(2), for the whole count nearest x / ln(2). Of the three parts of ln(2), the first has 15 bits."""
    cdef double rest = 1.4286068203094173e-06
    cdef floating second = <floating>rest, third = <floating>((rest - second) + -2.3407938865678234e-23)
    cdef vec[floating] product = count * second
    cdef Sum[floating] r
    r.high = x.high - count * 0.693145751953125
    r.low = remainder(product, count, vec[floating](second)) - count * third
    add(&r, x.low)
    add(&r, -product)
    tidy(&r)
    return r


cdef inline Sum[floating] scaled_exp(Sum[floating] x) noexcept nogil:
    """N!·e^x for x <= 0, within a few u² unless it underflows. The factor cancels in a softmax.

    e^x = 2^n e^r, and N!·e^r is the Taylor series to degree N = 22 (float32: 13), by compensated Horner steps. Its
    coefficients N! / k! are whole numbers that the type holds exactly.
    """
    cdef vec[floating] n, product, rough = exp_nonpositive(x.high) * 1.4142135623730951
    cdef vec[floating] power = rough / split(rough, &n)  # 2^n
    cdef Sum[floating] r = less_octaves(x, n), total
    cdef floating coefficient = 1
    cdef int k, degree = 13 if floating is float else 22
    total.high = vec[floating](1)
    total.low = vec[floating](0)
    for k in range(degree, 0, -1):
        coefficient *= k
        product = total.high * r.high
        total.low = fma(total.low, r.high, total.high * r.low - remainder(product, total.high, r.high))
        total.high = vec[floating](coefficient)
        add_small(&total, product)
    tidy(&total)
    total.high = zero_where(rough == 0, total.high * power)
    total.low = zero_where(rough == 0, total.low * power)
    return total

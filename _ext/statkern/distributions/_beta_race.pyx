"""P(X > Y) for X ~ Beta(a, b) and Y ~ Beta(c, d), with any positive parameters.

Let h = B(a + c, b + d) / (B(a, b)·B(c, d)). Adding 1 to b lowers the chance by h/b, and adding 1 to c lowers it by h/c.
Doing both for ever takes it to zero, so it is the sum of those positive steps. When X has the lower mean they shrink
from the first. With n = a + b + c + d, about 6·√n + 30 of them are enough, and the relative error is about 1e-14·√n.
"""
from libc.math cimport exp, fabs, log, log1p

from statkern.distributions.beta_anchor cimport anchor_of, log_density_at_anchor


cdef inline double log_ratio(double top, double bottom, double difference) noexcept nogil:
    return log1p(difference / bottom) if fabs(difference) < bottom / 2 else log(top / bottom)


cdef inline double log_density(double a, double b, double x) noexcept nogil:
    cdef double m = anchor_of(a, b)
    return log_density_at_anchor(a, b, m) + (a - 1) * log_ratio(x, m, x - m) + (b - 1) * log_ratio(1 - x, 1 - m, m - x)


cdef double log_overlap(double a, double b, double c, double d) noexcept nogil:
    # log h, from three densities at one point. h is the same for the mirrored race, and floats are finer near zero.
    if a + c > b + d:
        a, b, c, d = b, a, d, c
    cdef double x = anchor_of(a + c, b + d)
    return log_density(a, b, x) + log_density(c, d, x) + log(x * (1 - x)) - log_density_at_anchor(a + c, b + d, x)


cdef double underdog_wins(double a, double b, double c, double d) noexcept nogil:
    cdef double log_h = log_overlap(a, b, c, d), h = 1, total = 0, steps = 0
    cdef double now_b, now_c, everything, after_b, shrink, term
    while True:
        now_b, now_c = b + steps, c + steps
        everything = a + now_b + now_c + d
        after_b = (now_b + d) / everything * ((a + now_b) / now_b)
        shrink = after_b * ((a + now_c) / (everything + 1)) * ((now_c + d) / now_c)
        term = h * (1 / now_b + after_b / now_c)
        total += term
        if not term > 2.0 ** -55 * fabs(1 - shrink) * total:
            return exp(log_h + log(total))
        h *= shrink
        steps += 1


cdef inline double chance(double a, double b, double c, double d) noexcept nogil:
    if a == c and b == d:
        return 0.5
    return min(underdog_wins(a, b, c, d), 1.0) if a / b <= c / d else max(1 - underdog_wins(c, d, a, b), 0.0)


def prob_greater(a, b, c, d, double[::1] out=None):
    """Floats give a float. With `out`, each argument is an array of its length or of length 1."""
    cdef const double[::1] first, second, third, fourth
    cdef Py_ssize_t i
    if out is None:
        return chance(a, b, c, d)
    first, second, third, fourth = a, b, c, d
    with nogil:
        for i in range(out.shape[0]):
            out[i] = chance(
                first[i % first.shape[0]], second[i % second.shape[0]],
                third[i % third.shape[0]], fourth[i % fourth.shape[0]],
            )

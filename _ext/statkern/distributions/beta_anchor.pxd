"""A Beta's log density at its mean. Measured from there, the density has no huge terms that cancel."""

from libc.math cimport M_PI, lgamma, log, log1p


cdef inline double stirling_error(double z) noexcept nogil:
    # log Γ(z) - ((z - 1/2)·log z - z + log(2π)/2) for z > 0, within 1e-14 from z = 1e-10 up.
    cdef double w
    if z < 15:
        return lgamma(z) - (z - 0.5) * log(z) + z - 0.5 * log(2 * M_PI)
    w = 1 / (z * z)
    return (1 / 12.0 - w * (1 / 360.0 - w * (1 / 1260.0 - w * (1 / 1680.0 - w / 1188.0)))) / z


cdef inline double anchor_of(double a, double b) noexcept nogil:
    # The mean, kept off the ends.
    return min(max(a / (a + b), 1e-300), 1 - 2.0 ** -53)


cdef inline double log_density_at_anchor(double a, double b, double m) noexcept nogil:
    # Stirling's formula for the three gamma functions. `off` is zero but for the rounding of the mean.
    cdef double off = m * b - (1 - m) * a
    return (
        0.5 * (log(min(a, b)) + log(max(a, b) / (a + b) / (2 * M_PI))) - log(m * (1 - m))
        + stirling_error(a + b) - stirling_error(a) - stirling_error(b)
        + a * log1p(off / a) + b * log1p(-off / b)
    )

"""log(p / q) with one division, no overflow, and full relative accuracy near p = q."""

from cython cimport floating

from statkern._core.vector cimport add_octaves, atanh_tail, fma, magnitude, mask, split, vec, where, zero_where

cdef cppclass LogRatio[T]:  # value = octaves·ln(2) + 2 atanh(z), and 2 atanh(z) = 2z + cubic
    mask[T] near  # p and q are within a factor of 2: there are no octaves, and z = (p - q) / (p + q)
    vec[T] z
    vec[T] cubic
    vec[T] value


cdef inline LogRatio[floating] log_ratio(vec[floating] p, vec[floating] q, vec[floating] gap) noexcept nogil:
    """For p, q >= 0. `gap` is p - q, which the caller may know to more digits than p and q. Within 3 ULP."""
    cdef LogRatio[floating] ratio
    cdef vec[floating] p_exponent, q_exponent, square, octaves
    cdef vec[floating] p_mantissa = split(p, &p_exponent), q_mantissa = split(q, &q_exponent)
    ratio.near = magnitude(gap) * 3 < p + q
    ratio.z = where(ratio.near, gap, p_mantissa - q_mantissa) / where(ratio.near, p + q, p_mantissa + q_mantissa)
    square = ratio.z * ratio.z
    ratio.cubic = ratio.z * square * atanh_tail(square)
    octaves = zero_where(ratio.near, p_exponent - q_exponent)
    ratio.value = add_octaves(fma(ratio.z, vec[floating](2), ratio.cubic), octaves)
    return ratio

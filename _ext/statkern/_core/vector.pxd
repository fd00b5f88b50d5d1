"""A SIMD vector of float or double, as wide as the module's instruction set, and its maths.

List a module that cimports this under `vector` in its meson.build. `vec[double](2)` holds 2 in every lane, and a number
may stand to the right of an operator. Error bounds include subnormal inputs and results.
"""

cdef extern from "statkern/_core/vector.hpp" namespace "stk" nogil:
    cdef cppclass mask[T]:
        mask()
        mask operator&(mask)
        mask operator|(mask)
        mask operator~()

    cdef cppclass vec[T]:
        vec()
        vec(T)
        vec operator-()
        vec operator+(vec)
        vec operator-(vec)
        vec operator*(vec)
        vec operator/(vec)
        vec operator+(T)
        vec operator-(T)
        vec operator*(T)
        vec operator/(T)
        mask[T] operator==(vec)
        mask[T] operator!=(vec)
        mask[T] operator<(vec)
        mask[T] operator<=(vec)
        mask[T] operator>(vec)
        mask[T] operator>=(vec)
        mask[T] operator==(T)
        mask[T] operator!=(T)
        mask[T] operator<(T)
        mask[T] operator<=(T)
        mask[T] operator>(T)
        mask[T] operator>=(T)

    cdef cppclass square[T]:  # as many vectors as there are lanes
        vec[T] *data()

    Py_ssize_t lanes[T](const T *values)  # a constant: only the type of the pointer matters

    # No alignment is needed. The partial forms touch only the first `count` values, 0 <= count <= lanes.
    vec[T] load[T](const T *source)
    void store[T](T *target, vec[T] x)
    vec[T] load_first[T](const T *source, Py_ssize_t count, vec[T] fill)
    void store_first[T](T *target, Py_ssize_t count, vec[T] x)
    void prefetch[T](const T *source, Py_ssize_t ahead)  # any address is safe

    vec[T] swap_lanes[T](vec[T] x, int distance)  # lane i takes lane i ^ distance, for a power of two below lanes
    void transpose[T](vec[T] *rows)  # the data of a square, in place
    T lane_sum[T](vec[T] x)
    bint any_lane[T](mask[T] test)
    bint all_lanes[T](mask[T] test)

    vec[T] where[T](mask[T] test, vec[T] a, vec[T] b)
    vec[T] zero_where[T](mask[T] test, vec[T] x)
    vec[T] zero_unless[T](mask[T] test, vec[T] x)
    vec[T] larger[T](vec[T] a, vec[T] b)  # a if either is NaN
    vec[T] smaller[T](vec[T] a, vec[T] b)  # a if either is NaN
    vec[T] magnitude[T](vec[T] x)
    vec[T] minus_magnitude[T](vec[T] x)
    vec[T] fma[T](vec[T] a, vec[T] b, vec[T] c)  # a·b + c, rounded twice on the x86 baseline
    vec[T] remainder[T](vec[T] x, vec[T] quotient, vec[T] divisor)  # x - quotient·divisor, with the product unrounded

    vec[T] exp_nonpositive[T](vec[T] x)  # e^x for -inf <= x <= 40, within 1.5 ULP
    vec[T] log[T](vec[T] x)  # within 1.5 ULP; NaN below zero
    vec[T] log_nonnegative[T](vec[T] x)  # the same for x >= 0
    vec[T] log1p[T](vec[T] x)  # within 2 ULP; NaN below -1
    vec[T] log1p_small[T](vec[T] x)  # the same for -1/2 <= x <= 1, and faster

    # The parts of exp and log, for formulas in which their leading terms cancel.
    vec[T] exp_tail[T](vec[T] r)  # (e^r - 1 - r) / r² for |r| <= ln(2) / 2
    vec[T] atanh_tail[T](vec[T] w)  # (2 atanh(z) - 2z) / z³ for w = z² <= 1/9
    vec[T] split[T](vec[T] x, vec[T] *exponent)  # the mantissa in [1, 2) of x >= 0; the exponent of 0 is -inf
    vec[T] add_octaves[T](vec[T] x, vec[T] count)  # x + count·ln(2) for a whole count

"""Integer vectors for random bytes and counts, and the sums that are taken over counts."""
from libc.stdint cimport int8_t, int64_t, uint8_t, uint64_t

cdef extern from "statkern/_resampling/widen.hpp" nogil:
    cdef cppclass Words "xsimd::batch<uint64_t>":
        Words()
        Words(uint64_t)
        Words operator+(Words)
        Words operator^(Words)
        Words operator&(Words)
        Words operator<<(int)
        Words operator>>(int)
    cdef cppclass ByteMask "xsimd::batch_bool<int8_t>":
        pass
    cdef cppclass Bytes "xsimd::batch<int8_t>":
        Bytes()
        Bytes(int8_t)
        ByteMask operator>(Bytes)
        void store_unaligned(int8_t *)
    cdef cppclass Reals "xsimd::batch<double>":
        Reals()
        Reals(double)
    const Py_ssize_t LANES "xsimd::batch<double>::size"
    Words load_words "xsimd::batch<uint64_t>::load_unaligned"(const uint64_t *)
    Bytes load_bytes "xsimd::batch<int8_t>::load_unaligned"(const int8_t *)
    Reals load_reals "xsimd::batch<double>::load_unaligned"(const double *)
    Reals load_widened(const uint8_t *)
    Bytes as_bytes "xsimd::bitwise_cast<int8_t>"(Words)
    Words as_words "xsimd::bitwise_cast<uint64_t>"(Bytes)
    Words rotate_left "xsimd::rotl"(Words, int)
    Bytes add_one_where "xsimd::incr_if"(Bytes, ByteMask)
    Reals multiply_add "xsimd::fma"(Reals, Reals, Reals)
    uint64_t add_words "xsimd::reduce_add"(Words)
    double add_reals "xsimd::reduce_add"(Reals)

cdef struct One:
    char[1] size
cdef struct Two:
    char[2] size
cdef struct Three:
    char[3] size
cdef struct Four:
    char[4] size

ctypedef fused Width:
    One
    Two
    Three
    Four


cdef inline int64_t total_count(const uint8_t *counts, Py_ssize_t n) noexcept nogil:
    """The sum of up to 2^15 counts, each under 32. A resample takes one row 32 times with probability 1e-36."""
    cdef Py_ssize_t width = 8 * LANES, start, _
    cdef Words low_bytes = Words(0x00FF00FF00FF00FFULL), low_pairs = Words(0x0000FFFF0000FFFFULL)
    cdef Words pairs = Words(0), eight
    cdef uint64_t halves, total
    start = 0
    while start + width <= n:
        eight = Words(0)
        if start + 8 * width <= n:
            for _ in range(8):
                eight = eight + as_words(load_bytes(<const int8_t *>counts + start))
                start += width
        else:
            while start + width <= n:
                eight = eight + as_words(load_bytes(<const int8_t *>counts + start))
                start += width
        pairs = pairs + (eight & low_bytes) + ((eight >> 8) & low_bytes)
    halves = add_words((pairs & low_pairs) + ((pairs >> 16) & low_pairs))
    total = (halves >> 32) + <unsigned int>halves
    for start in range(start, n):
        total += counts[start]
    return total


cdef inline void add_products(
    Width *width, const uint8_t *counts, Py_ssize_t counts_step, const double *values, Py_ssize_t values_step,
    Py_ssize_t n, double *sums, Py_ssize_t sums_step,
) noexcept nogil:
    """sums[r, c] += Σ counts[r, i]·values[c, i] for four resamples r, with n rounded up to whole vectors.

    The type of the null pointer `width` fixes the number of columns when compiling, so the sums stay in registers.
    """
    cdef Py_ssize_t columns = sizeof(width[0]), c, i = 0
    cdef Reals[4] sum0, sum1, sum2, sum3
    cdef Reals count0, count1, count2, count3, value
    for c in range(columns):
        sum0[c] = sum1[c] = sum2[c] = sum3[c] = Reals(0)
    while i < n:
        count0 = load_widened(counts + i)
        count1 = load_widened(counts + i + counts_step)
        count2 = load_widened(counts + i + 2 * counts_step)
        count3 = load_widened(counts + i + 3 * counts_step)
        for c in range(columns):
            value = load_reals(values + c * values_step + i)
            sum0[c] = multiply_add(count0, value, sum0[c])
            sum1[c] = multiply_add(count1, value, sum1[c])
            sum2[c] = multiply_add(count2, value, sum2[c])
            sum3[c] = multiply_add(count3, value, sum3[c])
        i += LANES
    for c in range(columns):
        sums[c] += add_reals(sum0[c])
        sums[c + sums_step] += add_reals(sum1[c])
        sums[c + 2 * sums_step] += add_reals(sum2[c])
        sums[c + 3 * sums_step] += add_reals(sum3[c])


cdef inline double weighted_sum(const uint8_t *counts, const double *values, Py_ssize_t n) noexcept nogil:
    """Σ counts[i]·values[i] for one resample, reading nothing past n."""
    cdef Reals even = Reals(0), odd = Reals(0)
    cdef Py_ssize_t i = 0
    cdef double total
    while i + 2 * LANES <= n:
        even = multiply_add(load_widened(counts + i), load_reals(values + i), even)
        odd = multiply_add(load_widened(counts + i + LANES), load_reals(values + i + LANES), odd)
        i += 2 * LANES
    total = add_reals(even) + add_reals(odd)
    for i in range(i, n):
        total += counts[i] * values[i]
    return total

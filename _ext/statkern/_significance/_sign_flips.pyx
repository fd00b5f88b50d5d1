"""Sums of random subsets. Flipping the signs of a subset lowers the total by twice its sum."""
from libc.stdint cimport int64_t, uint64_t

from statkern._core.stream cimport scramble

cdef enum:
    COUNT_BITS = 7  # a table entry holds a subset's sum above its size


def add_subsets(
    const int64_t[::1] values, Py_ssize_t start, Py_ssize_t stop, uint64_t key, uint64_t first,
    int64_t[::1] sums, int64_t[::1] sizes,
):
    """Add values[start:stop] to the subsets of the resamples from `first` on. `start` is a multiple of 64.

    Each eight values get a table of their 256 subsets, which all resamples share, so one random word and eight
    look-ups cover 64 values. Their magnitudes must sum to under 2⁵⁶. The words of a block are a SplitMix64 stream,
    which can be entered anywhere, and the sums are exact, so no way of sharing out the work changes them.
    """
    cdef int64_t tables[8][256]
    cdef Py_ssize_t block, r, resamples = sums.shape[0]
    cdef uint64_t state, word
    cdef int64_t entry
    cdef int64_t *sum_of = &sums[0]
    cdef int64_t *size_of = &sizes[0]
    cdef int byte
    with nogil:
        for block in range(start // 64, (stop + 63) // 64):
            for byte in range(8):
                fill_table(tables[byte], &values[0], 64 * block + 8 * byte, stop)
            state = scramble(key ^ scramble(block)) + first * 0x9E3779B97F4A7C15ULL
            for r in range(resamples):
                word = scramble(state)
                state += 0x9E3779B97F4A7C15ULL
                entry = 0
                for byte in range(8):
                    entry += tables[byte][word >> 8 * byte & 255]
                sum_of[r] += entry >> COUNT_BITS
                size_of[r] += entry & (1 << COUNT_BITS) - 1


cdef inline void fill_table(int64_t *table, const int64_t *values, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t bit, subset
    cdef int64_t entry
    table[0] = 0
    for bit in range(8):
        entry = values[start + bit] * (1 << COUNT_BITS) + 1 if start + bit < stop else 0
        for subset in range(1 << bit):
            table[(1 << bit) + subset] = table[subset] + entry

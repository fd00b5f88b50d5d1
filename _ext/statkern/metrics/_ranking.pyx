"""Rank rows by falling score with one sort of plain integers, which is several times faster than an argsort.

A key holds the leading bits of the score above the row's entry. The few rows that those bits cannot tell apart are
found afterwards, so the ranking is exact.
"""
from cython cimport floating
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from statkern.metrics.weights cimport FLAG_BITS, LAST, POSITIVE


def pack_keys(const floating[::1] scores, const uint8_t[::1] positive, int entry_bits, uint64_t[::1] keys):
    """Fill keys that rise as the scores fall. Returns whether they hold every bit of every score."""
    cdef uint64_t entry_mask = (<uint64_t>1 << entry_bits) - 1, seen = 0, bits
    cdef double score
    cdef Py_ssize_t row
    with nogil:
        for row in range(scores.shape[0]):
            score = <double>scores[row] + 0.0  # -0.0 becomes 0.0
            memcpy(&bits, &score, 8)
            seen |= bits
            bits ^= ((bits >> 63) - 1) >> 1  # the magnitude of a positive score is inverted
            keys[row] = (bits & ~entry_mask) | (<uint64_t>row << FLAG_BITS) | (positive[row] != 0)
    return seen & entry_mask == 0


def unpack_keys(uint64_t[::1] keys, const floating[::1] scores, int entry_bits, bint exact, int64_t[::1] unsettled):
    """Turn sorted keys into entries, in place.

    Runs with equal leading bits but unequal scores are still out of order. Their places go in `unsettled`, and the
    count of those is returned.
    """
    cdef uint64_t entry_mask = (<uint64_t>1 << entry_bits) - 1, key
    cdef Py_ssize_t n = keys.shape[0], start = 0, count = 0, i, j, place
    cdef bint last
    with nogil:
        for i in range(n):
            key = keys[i]
            last = i + 1 == n or (key ^ keys[i + 1]) > entry_mask
            keys[i] = (key & entry_mask) | (LAST * last)
            if not exact and last:
                for j in range(start, i):
                    if scores[keys[j] >> FLAG_BITS] != scores[keys[i] >> FLAG_BITS]:
                        for place in range(start, i + 1):
                            unsettled[count] = place
                            count += 1
                        break
                start = i + 1
    return count


def add_credits(
    const uint64_t[::1] entries, int64_t positives, bint precision, const double[::1] scale, const double[::1] offset,
    double[::1] out,
):
    """Add ``scale[class] * credit + offset[class]`` for each row, with class 1 positive.

    A row's credit is the derivative by its weight of P N · AUC, or with `precision` of P · average precision. The first
    is its placement, and exact: the rows of the other class that it is rightly ranked against, a tie counting half.
    """
    cdef Py_ssize_t n = entries.shape[0], end = n, start, i
    cdef int64_t tp = positives, gained = 0, fp
    cdef double pull, pull_down = 0, pull_up = 0
    cdef double credit[2]
    with nogil:
        for start in range(n - 1, -1, -1):
            gained += entries[start] & POSITIVE
            if start and not entries[start - 1] & LAST:
                continue
            fp = end - tp
            if precision:  # a row counts in the precision of every positive at or below it
                pull = gained / (<double>end * end)
                pull_down += pull * tp
                pull_up += pull * fp
                credit[0], credit[1] = -pull_down, <double>tp / end + pull_up
            else:
                credit[0], credit[1] = tp - 0.5 * gained, (n - positives - fp) + 0.5 * (end - start - gained)
            for i in range(2):
                credit[i] = scale[i] * credit[i] + offset[i]
            for i in range(start, end):
                out[entries[i] >> FLAG_BITS] += credit[entries[i] & POSITIVE]
            tp, gained, end = tp - gained, 0, start


def tie_straight_runs(uint64_t[::1] entries, bint precision):
    """Clear LAST between two groups that hold only negatives, and, unless for `precision`, only positives."""
    cdef Py_ssize_t end_before = 0, i
    cdef uint64_t held = 0, held_before = 0, straight  # bit 0: some negative; bit 1: some positive
    with nogil:
        for i in range(entries.shape[0]):
            held |= 1 + (entries[i] & POSITIVE)
            if entries[i] & LAST:
                straight = (held == held_before) & (held < 3 - <uint64_t>precision)
                entries[end_before] &= ~(straight * LAST)
                end_before, held_before, held = i, held, 0

"""Order values and find their tie groups: down each column of differences, or across each row of scores."""
from libc.math cimport INFINITY, copysign, fabs
from libc.stdint cimport int64_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from statkern._core.cache cimport prefetch
from statkern._significance.interrupts cimport pace
from statkern._significance.ties cimport (
    TILE, Column, Difference, bits_of, difference_at, half_ulp, joins, open_column, require_finite, sign_of,
)

cdef uint64_t NONZERO = 1ULL << 63, MISSING = ~0ULL  # as a float64, MISSING is NaN

cdef struct Entry:
    Difference d
    Py_ssize_t tag


cdef inline uint64_t row_mask(Py_ssize_t n) noexcept nogil:
    cdef uint64_t mask = 0
    while mask < <uint64_t>(n - 1):
        mask = 2 * mask + 1
    return mask


def fill_keys(
    const double[:, :] a, const double[:, :] b, const double[:, ::1] rounding, Py_ssize_t first, uint64_t[:, ::1] keys
):
    """Write a sort key for each pair of the columns from `first` on: zeros sort first and missing pairs last.

    The rest hold the high bits of the magnitude above the row's number, so a plain sort does the work of an argsort.
    """
    cdef Py_ssize_t n = a.shape[0], tile, i, j, work = 0
    cdef uint64_t mask = row_mask(n), key
    cdef Column column
    cdef Difference d
    with nogil:
        for tile in range((n + TILE - 1) // TILE):
            for j in range(keys.shape[0]):
                column = open_column(a, b, rounding, first + j)
                for i in range(tile * TILE, min(n, (tile + 1) * TILE)):
                    d = difference_at(&column, i)
                    key = (bits_of(d.value) & ~mask | NONZERO | i) * (sign_of(d) & 1)
                    keys[j, i] = key if d.value == d.value else MISSING
                pace(&work, TILE)


def resolve_keys(
    const double[:, :] a, const double[:, :] b, const double[:, ::1] rounding, Py_ssize_t first, uint64_t[:, ::1] keys
):
    """Replace sorted keys by the bits of their differences, each with the magnitude of its tie group's anchor."""
    cdef Py_ssize_t n = a.shape[0], i, end, j, work = 0
    cdef uint64_t mask = row_mask(n), ahead
    cdef uint64_t *row
    cdef Column column
    cdef Difference anchor, d, size
    cdef vector[Entry] entries
    with nogil:
        for j in range(keys.shape[0]):
            column = open_column(a, b, rounding, first + j)
            row = &keys[j, 0]
            anchor = Difference(-INFINITY, 0)
            i = 0
            while i < n and row[i] == 0:
                i += 1
            while i < n and row[i] != MISSING:
                if i + 32 < n:
                    ahead = min(row[i + 32] & mask, <uint64_t>(n - 1))
                    prefetch(column.a + <Py_ssize_t>ahead * column.step_a)
                    prefetch(column.b + <Py_ssize_t>ahead * column.step_b)
                end = i + 1
                while end < n and row[end] ^ row[i] <= mask:
                    end += 1
                if end == i + 1:
                    d = difference_at(&column, row[i] & mask)
                    size = Difference(fabs(d.value), d.slack)
                    if not joins(anchor, size):
                        anchor = size
                    row[i] = bits_of(copysign(anchor.value, d.value))
                elif not resolve_one_group(&column, row + i, end - i, mask, &anchor):
                    resolve_by_sorting(&column, row + i, end - i, mask, &anchor, entries)
                pace(&work, end - i)
                i = end
            require_finite(max(anchor.value, 0.0))


cdef inline bint resolve_one_group(
    const Column *column, uint64_t *run, Py_ssize_t size, uint64_t mask, Difference *anchor
) noexcept nogil:
    """Keys with the same high bits nearly always fall in one tie group, and then their order does not matter."""
    cdef Difference d, smallest = Difference(INFINITY, 0)
    cdef double origin = fabs(difference_at(column, run[0] & mask).value), floor = -INFINITY
    cdef Py_ssize_t i, positives = 0
    for i in range(size):
        d = difference_at(column, run[i] & mask)
        positives += d.value > 0
        d.value = fabs(d.value)
        floor = max(floor, d.value - origin - d.slack)
        if precedes(d, smallest):
            smallest = d
    if joins(anchor[0], smallest):
        smallest = anchor[0]
    if not floor <= smallest.value - origin + smallest.slack:
        return False
    anchor[0] = smallest
    for i in range(size):
        run[i] = bits_of(smallest.value if i < positives else -smallest.value)
    return True


cdef int resolve_by_sorting(
    const Column *column, uint64_t *run, Py_ssize_t size, uint64_t mask, Difference *anchor, vector[Entry] &entries
) except -1 nogil:
    cdef Py_ssize_t i
    cdef Difference d
    entries.resize(size)
    for i in range(size):
        d = difference_at(column, run[i] & mask)
        entries[i] = Entry(Difference(fabs(d.value), d.slack), sign_of(d))
    snap_to_anchors(entries.data(), size, anchor)
    for i in range(size):
        run[i] = bits_of(entries[i].d.value * entries[i].tag)
    return 0


cdef inline bint precedes(Difference a, Difference b) noexcept nogil:
    """Among equal values the one with most slack comes first and speaks for all, whatever the order of the rows."""
    return (a.value < b.value) | ((a.value == b.value) & (a.slack > b.slack))


cdef inline bint entry_precedes(Entry a, Entry b) noexcept nogil:
    return precedes(a.d, b.d)


cdef inline void snap_to_anchors(Entry *entries, Py_ssize_t size, Difference *anchor) noexcept nogil:
    """Sort the entries, and give each the value of its tie group's anchor."""
    cdef double previous = -INFINITY
    cdef Py_ssize_t i
    sort(entries, entries + size, entry_precedes)
    for i in range(size):
        if entries[i].d.value != previous and not joins(anchor[0], entries[i].d):
            anchor[0] = entries[i].d
        previous = entries[i].d.value
        entries[i].d.value = anchor.value


def rank_rows(const double[:, :] scores, const double[::1] rounding, int64_t[::1] sums):
    """Add each column's doubled mid-ranks, less their mean, to `sums`. Returns the sum of their squares."""
    cdef Py_ssize_t k = scores.shape[1], i, j, start, end, work = 0
    cdef int64_t rank
    cdef double squares = 0
    cdef Difference anchor
    cdef vector[Entry] entries = vector[Entry](k)
    with nogil:
        for i in range(scores.shape[0]):
            for j in range(k):
                entries[j] = Entry(Difference(scores[i, j], half_ulp(scores[i, j], rounding[j])), j)
            anchor = Difference(-INFINITY, 0)
            snap_to_anchors(entries.data(), k, &anchor)
            end = 0
            while end < k:
                start = end
                while end < k and entries[end].d.value == entries[start].d.value:
                    end += 1
                rank = start + end - k
                squares += <double>(end - start) * rank * rank
                for j in range(start, end):
                    sums[entries[j].tag] += rank
            pace(&work, 8 * k)
    return squares

"""Order statistics of resamples, from how often each draws each of the sorted rows."""
from libc.stdint cimport int64_t, uint8_t

from statkern._resampling.lanes cimport total_count, weighted_sum
from statkern._resampling.multinomial cimport BLOCK_ROWS


cdef inline Py_ssize_t row_at_rank(const uint8_t *counts, Py_ssize_t n, int64_t *rank) noexcept nogil:
    """The row that holds this rank of the resample; `rank` becomes the copies of that row before it."""
    cdef Py_ssize_t row = 0, stride = 16384
    cdef int64_t passed
    while stride >= 512:
        passed = total_count(counts + row, stride) if row + stride < n else rank[0] + 1
        if passed > rank[0]:
            stride //= 32
        else:
            rank[0] -= passed
            row += stride
    while row < n - 1 and counts[row] <= rank[0]:
        rank[0] -= counts[row]
        row += 1
    return row


def resample_sizes(const uint8_t[:, ::1] counts, int64_t[::1] out):
    """Set out[r] to the number of rows in resample r."""
    cdef Py_ssize_t n = counts.shape[1], r, start
    with nogil:
        for r in range(counts.shape[0]):
            out[r] = 0
            start = 0
            while start < n:
                out[r] += total_count(&counts[r, start], min(n - start, <Py_ssize_t>BLOCK_ROWS))
                start += BLOCK_ROWS


def sums_between_ranks(
    const uint8_t[:, ::1] counts, const double[::1] ordered, const int64_t[::1] low, const int64_t[::1] high,
    double[::1] out,
):
    """Set out[r] to the sum of resample r's order statistics of rank low[r] to high[r], both included."""
    cdef Py_ssize_t n = counts.shape[1], r, row, last
    cdef int64_t before, within
    with nogil:
        for r in range(counts.shape[0]):
            before = low[r]
            row = row_at_rank(&counts[r, 0], n, &before)
            within = before + high[r] - low[r]
            last = row + row_at_rank(&counts[r, row], n - row, &within)
            if last == row:
                out[r] = (high[r] - low[r] + 1) * ordered[row]
            else:
                out[r] = (
                    (counts[r, row] - before) * ordered[row] + (within + 1) * ordered[last]
                    + weighted_sum(&counts[r, row + 1], &ordered[row + 1], last - row - 1)
                )

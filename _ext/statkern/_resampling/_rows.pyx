"""Move rows about for the resampling kernels: merge repeats, and turn counts of units into counts or lists of rows."""
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from statkern._core.stream cimport scramble


cdef inline uint64_t row_digest(const double[:, :] columns, Py_ssize_t row) noexcept nogil:
    cdef uint64_t digest = 0, bits
    cdef Py_ssize_t column
    for column in range(columns.shape[0]):
        memcpy(&bits, &columns[column, row], 8)
        digest = scramble(digest ^ bits)
    return digest


cdef inline bint same_row(const double[:, :] columns, Py_ssize_t one, Py_ssize_t other) noexcept nogil:
    cdef Py_ssize_t column
    for column in range(columns.shape[0]):
        if columns[column, one] != columns[column, other]:
            return False
    return True


def digest_rows(const double[:, :] columns, const int64_t[::1] rows, uint64_t[::1] out):
    """Hash these rows of a columns × rows table."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(rows.shape[0]):
            out[i] = row_digest(columns, rows[i])


def separate_repeats(
    const double[:, :] columns, const int64_t[::1] examples, int64_t[::1] copies, double[:, ::1] others,
    Py_ssize_t start,
):
    """Count the copies of each example row, and write the other rows to `others` from `start`. Returns their end.

    The table has no chains: an example that loses its slot to another gets no copies, which costs only speed.
    """
    cdef Py_ssize_t slots = 64, example, row, column
    cdef vector[int] table
    with nogil:
        while slots < 64 * examples.shape[0]:
            slots *= 2
        table.resize(slots, -1)
        for example in range(examples.shape[0] - 1, -1, -1):
            table[row_digest(columns, examples[example]) & (slots - 1)] = example
        for row in range(columns.shape[1]):
            example = table[row_digest(columns, row) & (slots - 1)]
            if example >= 0 and same_row(columns, row, examples[example]):
                copies[example] += 1
            else:
                for column in range(columns.shape[0]):
                    others[column, start] = columns[column, row]
                start += 1
    return start


def gather_counts(const uint8_t[:, ::1] counts, const int64_t[::1] source, uint8_t[:, ::1] out):
    """out[r, i] = counts[r, source[i]]."""
    cdef Py_ssize_t n = source.shape[0], r, i
    cdef const int64_t *index = &source[0]
    cdef const uint8_t *given
    cdef uint8_t *taken
    with nogil:
        for r in range(counts.shape[0]):
            given, taken = &counts[r, 0], &out[r, 0]
            for i in range(n):
                taken[i] = given[index[i]]


def list_rows(const uint8_t[::1] counts, int64_t[::1] out):
    """Write each row's number as often as it is drawn. `out` has four places to spare."""
    cdef int64_t *end = &out[0]
    cdef Py_ssize_t row, copy
    with nogil:
        for row in range(counts.shape[0]):
            for copy in range(4):  # written whether needed or not, so that the count decides no branch
                end[copy] = row
            for copy in range(4, counts[row]):
                end[copy] = row
            end += counts[row]

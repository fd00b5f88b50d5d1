"""Number ids in order of first appearance. Each function fills `codes` and returns the first row of each id.

Wide ids are numbered by their 64-bit digests, and then each row is compared with its id's first. Neither pass waits
for one cache miss before it starts the next. If two ids turn out to share a digest, both start again with another salt.
"""
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy
from libcpp.vector cimport vector

from statkern._core.cache cimport prefetch
from statkern._core.stream cimport scramble

import numpy as np

cdef enum:
    AHEAD = 16  # rows whose cache misses overlap

cdef struct Slot:
    uint64_t digest
    int64_t code  # one more than the id's code, so that zeroed memory is an empty table

cdef struct Column:
    const uint8_t *data
    const int64_t *offsets  # NULL if every id has `width` bytes
    int64_t width


cdef object as_array(vector[int64_t] &rows):
    return np.array(<int64_t[:rows.size()]>rows.data()) if rows.size() else np.empty(0, np.int64)


def number_small_integers(const int64_t[::1] ids, int64_t lowest, int64_t span, int64_t[::1] codes):
    """Ids in [lowest, lowest + span), through a table with a place for each."""
    cdef int64_t[::1] table = np.full(span, -1, np.int64)
    cdef vector[int64_t] first_rows
    cdef Py_ssize_t row
    with nogil:
        for row in range(ids.shape[0]):
            if table[ids[row] - lowest] < 0:
                table[ids[row] - lowest] = first_rows.size()
                first_rows.push_back(row)
            codes[row] = table[ids[row] - lowest]
    return as_array(first_rows)


def number_objects(list ids, int64_t[::1] codes):
    """Any hashable ids, through a dict."""
    cdef dict first_row_of = {}
    cdef vector[int64_t] first_rows
    cdef Py_ssize_t row, first
    for row in range(len(ids)):
        first = first_row_of.setdefault(ids[row], row)
        if first == row:
            codes[row] = first_rows.size()
            first_rows.push_back(row)
        else:
            codes[row] = codes[first]
    return as_array(first_rows)


def number_bytes(const uint8_t[:, ::1] ids, int64_t[::1] codes):
    """Ids of a fixed number of bytes. There must be some."""
    return number_column(Column(&ids[0, 0], NULL, ids.shape[1]), codes)


def number_text(const int64_t[::1] offsets, const uint8_t[::1] data, int64_t[::1] codes):
    """Text in Arrow's layout, where `data` must not be empty."""
    return number_column(Column(&data[0], &offsets[0], 0), codes)


cdef object number_column(Column column, int64_t[::1] codes):
    cdef Py_ssize_t rows = codes.shape[0]
    cdef vector[int64_t] first_rows
    cdef uint64_t salt = 0
    cdef bint exact = rows == 0
    with nogil:
        while not exact:
            exact = fill_digests(column, salt, <uint64_t *>&codes[0], rows)
            number_digests(&codes[0], rows, first_rows)
            exact = exact or match_their_first(column, &codes[0], rows, first_rows.data())
            salt = scramble(salt)
    return as_array(first_rows)


cdef inline int64_t start_of(Column column, Py_ssize_t row) noexcept nogil:
    return column.offsets[row] if column.offsets else row * column.width


cdef bint fill_digests(Column column, uint64_t salt, uint64_t *digests, Py_ssize_t rows) noexcept nogil:
    """Returns whether the ids are so short that distinct ones have distinct digests."""
    cdef const uint8_t *text
    cdef int64_t length, at, longest = 0, size = start_of(column, rows)
    cdef uint64_t digest, word
    cdef Py_ssize_t row
    for row in range(rows):
        text, length = column.data + start_of(column, row), start_of(column, row + 1) - start_of(column, row)
        longest = max(longest, length)
        if length < 8:
            word = 0
            if text + 8 <= column.data + size:  # the platforms are little-endian
                memcpy(&word, text, 8)
                word &= (1ULL << 8 * length) - 1
            else:
                memcpy(&word, text, length)
            digest = salt ^ <uint64_t>length << 56
        else:
            digest, at = salt + length, 0
            while at + 8 < length:
                memcpy(&word, text + at, 8)
                digest = scramble(digest ^ word)
                at += 8
            memcpy(&word, text + length - 8, 8)
        digests[row] = scramble(digest ^ word)
    return longest < 8 or column.width == 8


cdef int number_digests(int64_t *codes, Py_ssize_t rows, vector[int64_t] &first_rows) except -1 nogil:
    """Replace each digest by its code, through an open-addressed table that is at most half full.

    Long tables mostly list a unit's rows together, or the units in the same order for each model. So a row is first
    compared with the id before it and with that id's successor, and only a miss goes to the table.
    """
    cdef vector[Slot] table
    cdef vector[uint64_t] known
    cdef Py_ssize_t row, code = 0, count = 0
    cdef uint64_t digest, before = ~<uint64_t>codes[0]
    cdef size_t place, mask = 63
    first_rows.clear()
    table.resize(mask + 1)
    for row in range(rows):
        digest = codes[row]
        if mask > 0xFFF and code + 1 < count and digest == known[code + 1]:
            code += 1
        elif mask <= 0xFFF or digest != before:
            prefetch(&table[codes[min(row + AHEAD, rows - 1)] & mask])
            place = digest & mask
            while table[place].code and table[place].digest != digest:
                place = (place + 1) & mask
            if not table[place].code:
                first_rows.push_back(row)
                known.push_back(digest)
                count += 1
                table[place] = Slot(digest, count)
            code = table[place].code - 1
            if 2 * <size_t>count > mask:
                mask = 4 * mask + 3 if mask < 1 << 20 else 2 * mask + 1
                refill(table, mask, known)
        codes[row], before = code, digest
    return 0


cdef int refill(vector[Slot] &table, size_t mask, vector[uint64_t] &known) except -1 nogil:
    cdef size_t code, place
    table.assign(mask + 1, Slot(0, 0))
    for code in range(known.size()):
        prefetch(&table[known[min(code + AHEAD, known.size() - 1)] & mask])
        place = known[code] & mask
        while table[place].code:
            place = (place + 1) & mask
        table[place] = Slot(known[code], code + 1)
    return 0


cdef inline bint same_bytes(const uint8_t *one, const uint8_t *other, int64_t length) noexcept nogil:
    if 8 <= length <= 16:  # the usual id, without a call
        return memcmp(one, other, 8) == 0 and memcmp(one + length - 8, other + length - 8, 8) == 0
    return memcmp(one, other, length) == 0


cdef bint match_their_first(
    Column column, const int64_t *codes, Py_ssize_t rows, const int64_t *first_rows,
) noexcept nogil:
    cdef int64_t[4 * AHEAD] starts, lengths
    cdef Py_ssize_t block = 0, size, i, start
    while block < rows:
        size = min(rows - block, 4 * AHEAD)
        for i in range(size):
            starts[i] = start_of(column, first_rows[codes[block + i]])
            lengths[i] = start_of(column, first_rows[codes[block + i]] + 1) - starts[i]
            prefetch(column.data + starts[i])
        for i in range(size):
            start = start_of(column, block + i)
            if start_of(column, block + i + 1) - start != lengths[i]:
                return False
            if start != starts[i] and not same_bytes(column.data + start, column.data + starts[i], lengths[i]):
                return False
        block += size
    return True

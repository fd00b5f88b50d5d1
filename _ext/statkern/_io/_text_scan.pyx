"""Scan delimited text for what Arrow's parser does not check or handle."""
from libc.stdint cimport uint8_t
from libc.string cimport memchr


def find_bytes(const uint8_t[::1] text):
    """Return whether `text` has a quote, a space, a tab and a byte that is not ASCII."""
    cdef uint8_t quote = 0, space = 0, tab = 0, all_bits = 0
    cdef Py_ssize_t i
    for i in range(text.shape[0]):
        quote |= text[i] == c'"'
        space |= text[i] == c' '
        tab |= text[i] == c'\t'
        all_bits |= text[i]
    return quote != 0, space != 0, tab != 0, all_bits > 127


cdef inline bint is_field_end(uint8_t byte, uint8_t delimiter) noexcept nogil:
    return byte == delimiter or byte == c'\n' or byte == c'\r'


def normalize_quotes(uint8_t[::1] text, uint8_t delimiter):
    """Move the spaces before each opening quote inside it, because Arrow accepts a quote only as the first byte.

    Return the index of the first quote that does not close at the end of its field, or -1, and the number of line ends
    within the quotes before it.
    """
    cdef uint8_t *first = &text[0]
    cdef uint8_t *end = first + text.shape[0]
    cdef uint8_t *position = first
    cdef uint8_t *start
    cdef Py_ssize_t line_end_count = 0, previous_count
    while position < end and (position := <uint8_t *>memchr(position, c'"', end - position)) != NULL:
        start, previous_count = position, line_end_count
        while start > first and start[-1] == c' ' != delimiter:
            start -= 1
        position += 1
        if start > first and not is_field_end(start[-1], delimiter):
            continue  # a literal quote within a field
        position[-1], start[0] = c' ', c'"'
        while position < end and (position[0] != c'"' or (position + 1 < end and position[1] == c'"')):
            line_end_count += position[0] == c'\n'
            line_end_count += position[0] == c'\r' and position + 1 < end and position[1] != c'\n'
            position += 1 + (position[0] == c'"')
        position += 1
        while position < end and position[0] == c' ' != delimiter:
            position += 1
        if position > end or (position < end and not is_field_end(position[0], delimiter)):
            return start - first, previous_count
    return -1, line_end_count

"""The grammar of a number in a table cell. Cells are in Arrow's layout: `offsets` into the UTF-8 bytes `data`."""
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.math cimport INFINITY, NAN
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport strtod
from libc.string cimport memcmp, memcpy

cdef extern from *:
    ctypedef unsigned long long uint128 "unsigned __int128"
    int count_leading_zeros "__builtin_clzll"(uint64_t value) noexcept nogil

cdef enum:
    MAX_LENGTH = 400  # bytes; a longer cell is text
    EXACT_DIGITS = 15  # float64 holds every integer with this many digits
    MAX_DIGITS = 19  # and uint64 every one with this many
    MAX_POWER = 22  # of ten that float64 holds

cpdef enum:  # bit flags of a cell; an empty cell has none
    MISSING = 1  # a token such as NA
    INTEGER = 2
    DECIMAL = 4  # any other number
    BOOLEAN = 8
    CODE = 16  # an integer with a leading zero or over 15 digits, whose value may not identify its text
    PERCENT = 32
    INVALID = 64
    POINT = 128  # a number only if the decimal mark is a point: 0.5 and 1,393.05
    COMMA = 256
    POINT_OR_THOUSANDS = 512  # 1.234, parsed as a fraction
    COMMA_OR_THOUSANDS = 1024

cdef double[MAX_POWER + 1] POWERS_OF_TEN = [float(10**power) for power in list(range(MAX_POWER + 1))]
cdef uint64_t[MAX_POWER + 1] POWERS_OF_FIVE = [5**power for power in list(range(MAX_POWER + 1))]
# Each token ends with a space. The dashes are U+2013 and U+2014.
cdef const char *MISSING_TOKENS = b"na n/a nan -nan null none <na> #n/a \\n - -- \xe2\x80\x93 \xe2\x80\x94 ? . "

cdef struct Cursor:
    const uint8_t *position
    const uint8_t *end

cdef struct Digits:
    int count
    uint64_t value  # valid up to MAX_DIGITS significant digits


cdef inline bint accept(Cursor *cell, const char *token, int length) noexcept nogil:
    if cell.end - cell.position < length or memcmp(cell.position, token, length):
        return False
    cell.position += length
    return True


cdef inline bint accept_negative_sign(Cursor *cell) noexcept nogil:
    return not accept(cell, b"+", 1) and (accept(cell, b"-", 1) or accept(cell, b"\xe2\x88\x92", 3))


cdef inline bint accept_space(Cursor *cell) noexcept nogil:
    return accept(cell, b" ", 1) or accept(cell, b"\xc2\xa0", 2) or accept(cell, b"\xe2\x80\xaf", 3)


cdef inline int accept_digits(Cursor *cell, Digits *digits) noexcept nogil:
    cdef const uint8_t *position = cell.position
    cdef uint64_t value = digits.value, word
    while cell.end - position >= 8:  # eight digits at a time; the platforms are little-endian
        memcpy(&word, position, 8)
        word ^= 0x3030303030303030ULL
        if (word | (word + 0x7676767676767676ULL)) & 0x8080808080808080ULL:
            break
        word = (10 * word + (word >> 8)) & 0x00FF00FF00FF00FFULL
        word = (100 * word + (word >> 16)) & 0x0000FFFF0000FFFFULL
        value, position = 100_000_000 * value + ((10_000 * word + (word >> 32)) & 0xFFFFFFFFULL), position + 8
    while position < cell.end and <uint8_t>(position[0] - c'0') < 10:
        value, position = 10 * value + (position[0] - c'0'), position + 1
    cdef int count = position - cell.position
    cell.position, digits.value, digits.count = position, value, digits.count + count
    return count


cdef inline double divide_by_power_of_ten(uint64_t digits, int power) noexcept nogil:
    """Correctly rounded: a quotient of 63 or 64 bits, whose last bit records any remainder, is rounded once."""
    if digits < 1ULL << 53:
        return digits / POWERS_OF_TEN[power]
    cdef int shift = count_leading_zeros(digits), divisor_shift = count_leading_zeros(POWERS_OF_FIVE[power])
    cdef uint128 dividend = <uint128>(digits << shift) << 63
    cdef uint64_t divisor = POWERS_OF_FIVE[power] << divisor_shift
    cdef uint64_t quotient = dividend // divisor
    cdef uint64_t scale_bits = <uint64_t>(1023 + divisor_shift - shift - 63 - power) << 52
    cdef double scale
    memcpy(&scale, &scale_bits, 8)
    return (quotient | (<uint128>quotient * divisor != dividend)) * scale


cdef double convert_digits(const uint8_t *start, Digits digits, long exponent) noexcept nogil:
    """The value of the `digits.count` digits from `start` on. strtod gets no decimal mark, so no locale applies."""
    cdef char[MAX_LENGTH + 20] text
    cdef int length = 0
    for _ in range(digits.count):
        while <uint8_t>(start[0] - c'0') >= 10:
            start += 1
        text[length] = start[0]
        length, start = length + (length > 0 or start[0] != c'0'), start + 1
    if length <= MAX_DIGITS and -MAX_POWER <= exponent <= 0:
        return divide_by_power_of_ten(digits.value, -exponent)
    snprintf(&text[length], 20, "e%ld", exponent)
    return strtod(text, NULL)


cdef bint is_token(Cursor cell, const char *tokens) noexcept nogil:
    """Whether the cell is one of `tokens`, in any letter case."""
    cdef Py_ssize_t i
    cdef uint8_t byte
    while tokens[0]:
        i = 0
        while tokens[i] != c' ' and cell.position + i < cell.end:
            byte = cell.position[i]
            if byte | (0x20 if c'A' <= byte <= c'Z' else 0) != <uint8_t>tokens[i]:
                break
            i += 1
        if tokens[i] == c' ' and cell.position + i == cell.end:
            return True
        while tokens[i] != c' ':
            i += 1
        tokens += i + 1
    return False


cdef inline int parse_number(Cursor cell, bint comma, double *value) noexcept nogil:
    """Parse a cell with a decimal comma or point, and return its flags; 0 if it is not such a number."""
    cdef Digits digits, exponent_digits
    cdef Cursor group
    cdef int kind = INTEGER, mark_flag = COMMA if comma else POINT, decimals = 0
    cdef long exponent = 0
    cdef bint negative = accept_negative_sign(&cell), negative_exponent, has_other_mark
    digits.count = digits.value = exponent_digits.count = exponent_digits.value = 0
    cdef const uint8_t *start = cell.position
    cdef int integer_count = accept_digits(&cell, &digits)
    cdef bint may_group = 0 < integer_count <= 3 and start[0] != c'0'
    while may_group and cell.position < cell.end and cell.position[0] != (c',' if comma else c'.'):
        group = cell
        has_other_mark = accept(&cell, b"." if comma else b",", 1)
        if not (has_other_mark or accept(&cell, b"'", 1) or accept_space(&cell)) or accept(&cell, b"%", 1):
            cell = group
            break
        if accept_digits(&cell, &digits) != 3:
            return 0
        kind |= mark_flag * has_other_mark
    if accept(&cell, b"," if comma else b".", 1):
        decimals, kind = accept_digits(&cell, &digits), DECIMAL | mark_flag
        if comma and not decimals:
            return 0
    if not digits.count:
        return 0
    if cell.position == cell.end:
        if may_group and digits.count == integer_count + 3 and kind & mark_flag and decimals in (0, 3):
            kind = DECIMAL | (COMMA_OR_THOUSANDS if comma == (decimals == 3) else POINT_OR_THOUSANDS)
            decimals = 3
        elif kind == INTEGER and (digits.count > EXACT_DIGITS or (digits.count > 1 and start[0] == c'0')):
            kind |= CODE
    elif kind & INTEGER and kind & mark_flag:
        return 0  # in 12,345% the mark is a decimal one
    else:
        kind = kind & ~INTEGER | DECIMAL
        if accept(&cell, b"e", 1) or accept(&cell, b"E", 1):
            negative_exponent = accept_negative_sign(&cell)
            if not 0 < accept_digits(&cell, &exponent_digits) <= 4:
                return 0
            exponent = -<long>exponent_digits.value if negative_exponent else <long>exponent_digits.value
        accept_space(&cell)
        if accept(&cell, b"%", 1):
            kind, exponent = kind | PERCENT, exponent - 2
        if cell.position < cell.end:
            return 0
    exponent -= decimals
    if digits.count <= MAX_DIGITS and -MAX_POWER <= exponent <= 0:
        value[0] = divide_by_power_of_ten(digits.value, -exponent)
    else:
        value[0] = convert_digits(start, digits, exponent)
    value[0] = -value[0] if negative else value[0]
    return kind


cdef inline int parse_cell(Cursor cell, double *value) noexcept nogil:
    value[0] = NAN
    while cell.position < cell.end and cell.position[0] in b" \t":
        cell.position += 1
    while cell.position < cell.end and cell.end[-1] in b" \t":
        cell.end -= 1
    if cell.position == cell.end or cell.end - cell.position > MAX_LENGTH:
        return 0 if cell.position == cell.end else INVALID
    cdef int kind = parse_number(cell, False, value) or parse_number(cell, True, value)
    if kind:
        return kind
    if is_token(cell, b"true false "):
        value[0] = cell.end - cell.position == 4
        return BOOLEAN
    if is_token(cell, MISSING_TOKENS):
        return MISSING
    cdef double infinity = -INFINITY if accept_negative_sign(&cell) else INFINITY
    if is_token(cell, b"inf infinity "):
        value[0] = infinity
        return DECIMAL
    return INVALID


def parse_cells(const int64_t[::1] offsets, const uint8_t[::1] data, double[::1] values, uint16_t[::1] kinds):
    """Fill `values` with each cell's number or NaN, and `kinds` with its flags. Either decimal mark is accepted."""
    cdef const uint8_t *text = &data[0]
    cdef Py_ssize_t i
    with nogil:
        for i in range(kinds.shape[0]):
            kinds[i] = parse_cell(Cursor(text + offsets[i], text + offsets[i + 1]), &values[i])


def decode_cells(const int64_t[::1] offsets, const uint8_t[::1] data, const int64_t[::1] indices):
    """Return the cells at `indices` as a list of str."""
    cdef const char *text = <const char *>&data[0]
    cdef int64_t i
    return [PyUnicode_DecodeUTF8(text + offsets[i], offsets[i + 1] - offsets[i], "backslashreplace") for i in indices]


def find_words(const int64_t[::1] offsets, const uint8_t[::1] data, const int64_t[::1] indices, int64_t max_length):
    """Return the positions in `indices` of the cells of up to `max_length` bytes that have no digit or end in "%"."""
    cdef Py_ssize_t i, start, end
    positions = []
    for i in range(indices.shape[0]):
        start, end = offsets[indices[i]], offsets[indices[i] + 1]
        if 0 < end - start <= max_length:
            while start < end and <uint8_t>(data[end - 1] - c'0') >= 10 and data[end - 1] != c'%':
                end -= 1
            if start == end or data[end - 1] == c'%':
                positions.append(i)
    return positions

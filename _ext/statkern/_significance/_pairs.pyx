"""Single passes over paired columns: their rounding, signs, differences and moments. Missing pairs are skipped."""
from cython cimport floating
from libc.math cimport INFINITY, NAN, fabs, hypot, sqrt
from libc.stdint cimport int8_t, int64_t
from libc.stdlib cimport calloc, free

from statkern._core.vector cimport lane_sum, lanes, load, load_first, magnitude, vec
from statkern._significance.interrupts cimport pace
from statkern._significance.ties cimport (
    TILE, Column, Difference, difference_at, half_ulp, open_column, require_finite, score_at, sign_of,
)

from numpy import asarray, dtype

cdef object FLOAT32_TYPE = dtype("f"), FLOAT64_TYPE = dtype("d")
cdef double FLOAT32 = 2.0 ** -24, FLOAT64 = 2.0 ** -53
FLOAT32_ROUNDING, FLOAT64_ROUNDING = FLOAT32, FLOAT64
# float64 multiples of 1/256 are exact. A finer grid would include more widened float32 scores, whose ties need their
# rounding: every float32 from 2**15 is on this one.
cdef double EXACT_DENOMINATOR = 256

cdef struct Moments:
    double n, total, carry  # the sum is total + carry
    double origin, offset  # the mean so far is origin + offset, which keeps its digits under a large common part
    double norm  # the root of the sum of squared deviations
    double floor, ceiling  # the values that every difference so far could equal


def find_rounding(const double[:, :] scores, bint narrow, double[::1] rounding):
    """Raise each column's rounding from 0 to float32's or float64's, unless all its values are exact.

    Exact values are the multiples of 1 / EXACT_DENOMINATOR up to 2**53, or the integers up to 2**24 if `narrow` says
    that the scores were given as float32.
    """
    cdef double denominator = 1 if narrow else EXACT_DENOMINATOR
    cdef double exact_limit = 2.0 ** (24 if narrow else 53), finest = FLOAT32 if narrow else FLOAT64
    cdef Py_ssize_t n = scores.shape[0], k = scores.shape[1], tile, i, j, work = 0, undecided = k
    cdef bint inexact
    cdef double x, numerator
    cdef char *wide = <char *>calloc(k, 1)  # whether the column holds a value that float32 cannot
    if wide == NULL:
        raise MemoryError
    try:
        with nogil:
            for tile in range((n + TILE - 1) // TILE):
                for j in range(k):
                    if rounding[j] == finest:
                        continue
                    inexact = rounding[j] != 0
                    for i in range(tile * TILE, min(n, (tile + 1) * TILE)):
                        x = scores[i, j]
                        if x == x:
                            numerator = x * denominator
                            inexact |= not (fabs(x) <= exact_limit and <double><int64_t>numerator == numerator)
                            if <double><float>x != x:
                                wide[j] = True
                                if inexact:
                                    break
                    if inexact:
                        rounding[j] = FLOAT64 if wide[j] else FLOAT32
                        undecided -= rounding[j] == finest
                    pace(&work, TILE)
                if undecided == 0:
                    break
    finally:
        free(wide)


def count_signs(
    const double[:, :] a, const double[:, :] b, const double[:, ::1] rounding, int64_t[:, ::1] counts,
    int8_t[:, :] signs=None,
):
    """Add each column's wins, losses and differences of ±1 to the rows of `counts`, and fill `signs` if it is given."""
    cdef Py_ssize_t n = a.shape[0], tile, i, j, wins, net, ones, work = 0
    cdef bint keep = signs is not None
    cdef int sign
    cdef Difference d
    cdef Column column
    with nogil:
        for tile in range((n + TILE - 1) // TILE):
            for j in range(a.shape[1]):
                column = open_column(a, b, rounding, j)
                wins = net = ones = 0
                for i in range(tile * TILE, min(n, (tile + 1) * TILE)):
                    d = difference_at(&column, i)
                    sign = sign_of(d)
                    ones += sign & (fabs(d.value) == 1)
                    wins += sign > 0
                    net += sign
                    if keep:
                        signs[i, j] = sign
                counts[0, j] += wins
                counts[1, j] += wins - net
                counts[2, j] += ones
                pace(&work, TILE)


def gather_nonzero(
    const double[:, :] a, const double[:, :] b, const double[:, ::1] rounding, Py_ssize_t j,
    double[::1] values, double[::1] slack,
):
    """Write the differences of column j that are not zero, with their slack, and return how many there are."""
    cdef Py_ssize_t i, count = 0, work = 0
    cdef Column column = open_column(a, b, rounding, j)
    cdef Difference d
    with nogil:
        for i in range(a.shape[0]):
            d = difference_at(&column, i)
            values[count] = d.value
            slack[count] = d.slack
            count += sign_of(d) != 0
            pace(&work, 1)
    return count


def summarize(a, b, const double[:, ::1] rounding, double[:, ::1] out):
    """Fill the rows of `out` with each column's mean, standard deviation, floor and ceiling.

    Returns whether the differences of any column could all be equal. Scores of any type are widened a block at a time.
    Tiles are summed apart and merged (Chan's update), with a compensated total and with squares taken at the scale
    of the tile, so that the error is a few ulps at any length and magnitude.
    """
    cdef Py_ssize_t k = out.shape[1], rows = TILE * max(1, 64 // k), j
    cdef bint constant = False
    cdef Moments *m = <Moments *>calloc(k, sizeof(Moments))
    if m == NULL:
        raise MemoryError
    try:
        if a.dtype == b.dtype == FLOAT64_TYPE:
            add_rows[double](m, a, b, rounding)
        elif a.dtype == b.dtype == FLOAT32_TYPE:
            add_rows[float](m, a, b, rounding)
        else:
            for start in range(0, len(a), rows):
                part = slice(start, start + rows)
                add_rows[double](m, asarray(a[part], FLOAT64_TYPE), asarray(b[part], FLOAT64_TYPE), rounding)
        with nogil:
            for j in range(k):
                out[0, j] = (m[j].total + m[j].carry) / m[j].n if m[j].n else NAN
                out[1, j] = m[j].norm / sqrt(m[j].n - 1) if m[j].n > 1 else 0
                out[2, j], out[3, j] = m[j].floor, m[j].ceiling
                constant |= m[j].floor <= m[j].ceiling
                require_finite(fabs(m[j].total + m[j].carry) + m[j].norm)
    finally:
        free(m)
    return constant


cdef int add_rows(Moments *m, const floating[:, :] a, const floating[:, :] b, const double[:, ::1] rounding) except -1:
    cdef Py_ssize_t tile, start, count, j, work = 0
    cdef double wide[2][TILE]
    cdef Column column
    with nogil:
        for tile in range((a.shape[0] + TILE - 1) // TILE):
            start = tile * TILE
            count = min(a.shape[0] - start, <Py_ssize_t>TILE)
            for j in range(a.shape[1]):
                if floating is double:
                    column = open_column(a, b, rounding, j)
                    add_tile(&m[j], &column, start, start + count)
                else:
                    column = Column(
                        widen(&a[start, j], a.strides[0], count, wide[0]),
                        widen(&b[start, j], b.strides[0], count, wide[1]),
                        sizeof(double), sizeof(double), rounding[0, j], rounding[1, j], rounding[2, j],
                    )
                    add_tile(&m[j], &column, 0, count)
                pace(&work, TILE)
    return 0


cdef inline const char *widen(const float *scores, Py_ssize_t step, Py_ssize_t count, double *wide) noexcept nogil:
    cdef Py_ssize_t i, stride = step // <Py_ssize_t>sizeof(float)
    if stride == 0:
        for i in range(count):
            wide[i] = scores[0]
    else:
        for i in range(count):
            wide[i] = scores[i * stride]
    return <const char *>wide


cdef inline void subtract(
    const Column *column, Py_ssize_t step_a, Py_ssize_t step_b, Py_ssize_t start, Py_ssize_t count, double *d
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        d[i] = score_at(column.a, step_a, start + i) - score_at(column.b, step_b, start + i)


cdef inline double sum_tile(const double *d, Py_ssize_t count, double *size) noexcept nogil:
    """The sum, with that of the magnitudes in `size`."""
    cdef Py_ssize_t whole = count // lanes(d), i
    cdef vec[double] sums = load_first(d + whole * lanes(d), count % lanes(d), vec[double](0)), x
    cdef vec[double] sizes = magnitude(sums)
    for i in range(whole):
        x = load(d + i * lanes(d))
        sums, sizes = sums + x, sizes + magnitude(x)
    size[0] = lane_sum(sizes)
    return lane_sum(sums)


cdef inline double square_tile(
    const double *d, Py_ssize_t count, double centre, double inverse, double *total
) noexcept nogil:
    """The sum of the squares of (d - centre) * inverse, with their plain sum in `total`."""
    cdef Py_ssize_t whole = count // lanes(d), i
    cdef vec[double] x = load_first(d + whole * lanes(d), count % lanes(d), vec[double](centre))
    cdef vec[double] sums = (x - centre) * inverse
    cdef vec[double] squares = sums * sums
    for i in range(whole):
        x = (load(d + i * lanes(d)) - centre) * inverse
        sums, squares = sums + x, squares + x * x
    total[0] = lane_sum(sums)
    return lane_sum(squares)


cdef inline void add_tile(Moments *m, const Column *column, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef double d[TILE]
    cdef Py_ssize_t i, count = stop - start
    cdef double x, total, centre, scale, squares, drift, norm, gap, n
    if column.step_a == column.step_b == sizeof(double):  # the compiler vectorises a constant step
        subtract(column, sizeof(double), sizeof(double), start, count, d)
    elif column.step_a == sizeof(double) and column.step_b == 0:
        subtract(column, sizeof(double), 0, start, count, d)
    else:
        subtract(column, column.step_a, column.step_b, start, count, d)
    total = sum_tile(d, count, &scale)
    if scale != scale:
        count = 0
        for i in range(stop - start):
            d[count] = d[i]
            count += d[i] == d[i]
        if count == 0:
            return
        total = sum_tile(d, count, &scale)
    centre = total / count
    scale = half_ulp(scale + 1e-307, 1)  # a power of two, so it rounds nothing
    squares = square_tile(d, count, centre, 1 / scale, &drift)
    drift /= count
    norm = scale * sqrt(max(squares - count * drift * drift, 0.0))

    if m.n == 0:
        m[0] = Moments(count, total, 0, centre, drift * scale, norm, -INFINITY, INFINITY)
    else:
        n = m.n + count
        gap = (centre - m.origin) + drift * scale - m.offset
        m.norm = hypot(m.norm, hypot(norm, gap * sqrt(m.n * count / n)))
        m.offset += gap * count / n
        x = m.total + total
        m.carry += (m.total - x) + total if fabs(m.total) >= fabs(total) else (total - x) + m.total
        m.total = x
        m.n = n
    narrow_common_value(m, column, start, stop)


cdef inline void narrow_common_value(
    Moments *m, const Column *column, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef Py_ssize_t i
    cdef Difference d
    for i in range(start, stop):
        if m.floor > m.ceiling:
            return
        d = difference_at(column, i)
        if d.value == d.value:
            m.floor = max(m.floor, d.value - d.slack)
            m.ceiling = min(m.ceiling, d.value + d.slack)

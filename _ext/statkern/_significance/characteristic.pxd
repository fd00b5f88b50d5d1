"""The tilted characteristic function φ(t) = E exp(itW), by a product over the groups or by a series in their powers."""
from libc.math cimport atan2, cos, exp, log1p, sin
from libc.stdint cimport int64_t, uint64_t

from statkern._significance.decay cimport radians
from statkern._significance.tail cimport Group, Tail, chance_taken, top_rank

cdef enum:
    BATCH = 16  # frequencies evaluated together
    TERMS = 16
    MOST_KEPT = 512
    MOST_SQUARED = 4096  # a power multiplies the rounding by its exponent, so larger groups go through logarithms

cdef struct Complex:
    double re, im

cdef struct Batch:
    double re[BATCH]
    double im[BATCH]

cdef struct Factor:  # what a group's factor needs that does not depend on the batch
    double taken
    Complex turn

cdef struct Series:  # of Σ log cosh(sr/2) in the powers of (s · top)²
    double coefficients[TERMS]
    double top, total


cdef inline double series_reach() noexcept nogil:
    """The largest |s| · top. The radius of convergence is π, and the terms left out are under 2e-15 a rank."""
    return 1.25


cdef inline Complex times(Complex a, Complex b) noexcept nogil:
    return Complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)


cdef inline Complex polar(double size, double angle) noexcept nogil:
    return Complex(size * cos(angle), size * sin(angle))


cdef inline void fill_series(const Tail *tail, Series *even, Series *every) noexcept nogil:
    """The series of the even ranks and of all, from one pass. Sums are taken in blocks to keep their error level."""
    cdef double block[2][TERMS]
    cdef double tanh_terms[TERMS]
    cdef double top = top_rank(tail), inverse = 1 / top, square, fourth, odd_power, even_power, factor
    cdef int64_t even_total = 0
    cdef Py_ssize_t start, g, j, i, parity
    for j in range(TERMS):
        even.coefficients[j] = every.coefficients[j] = 0
    for start in range((tail.size + 1023) // 1024):
        for j in range(TERMS):
            block[0][j] = block[1][j] = 0
        for g in range(1024 * start, min(tail.size, 1024 * (start + 1))):
            parity = tail.groups[g].rank & 1
            even_total += (1 - parity) * tail.groups[g].rank * tail.groups[g].count
            square = tail.groups[g].rank * inverse
            square *= square
            fourth = square * square
            odd_power, even_power = tail.groups[g].count * square, tail.groups[g].count * fourth
            for j in range(TERMS // 2):
                block[parity][2 * j] += odd_power
                block[parity][2 * j + 1] += even_power
                odd_power *= fourth
                even_power *= fourth
        for j in range(TERMS):
            even.coefficients[j] += block[0][j]
            every.coefficients[j] += block[0][j] + block[1][j]
    # log cosh is the integral of tanh, whose coefficients follow from tanh' = 1 - tanh².
    for j in range(TERMS):
        factor = j == 0
        for i in range(j):
            factor -= tanh_terms[i] * tanh_terms[j - 1 - i]
        tanh_terms[j] = factor / (2 * j + 1)
        factor = tanh_terms[j] / (2 * j + 2) / (<int64_t>4 << 2 * j)
        even.coefficients[j] *= factor
        every.coefficients[j] *= factor
    even.top = every.top = top
    even.total, every.total = even_total, tail.total


cdef inline Complex sum_series(const Series *series, double tilt, double t) noexcept nogil:
    """Σ log cosh(sr/2) at s = -θ + it."""
    cdef Complex s = Complex(-tilt * series.top, t * series.top), total = Complex(0, 0)
    cdef int j
    s = times(s, s)
    for j in range(TERMS - 1, -1, -1):
        total = times(Complex(total.re + series.coefficients[j], total.im), s)
    return total


cdef inline void start_from_series(
    Batch *phi, const Series *series, double tilt, uint64_t first, uint64_t step
) noexcept nogil:
    cdef double level = sum_series(series, tilt, 0).re, t
    cdef Complex z
    cdef int k
    for k in range(BATCH):
        t = radians(first + k * step)
        z = sum_series(series, tilt, t)
        z = polar(exp(z.re - level), z.im + t * series.total / 2)
        phi.re[k], phi.im[k] = z.re, z.im


cdef inline bint multiply_groups(
    Batch *phi, const Tail *tail, Factor *kept, uint64_t first, uint64_t step, bint only_odd, double negligible,
    double *budget,
) noexcept nogil:
    """Multiply in the factor of each group. Returns false as soon as every |φ|² is under `negligible`.

    `kept` carries the factors of the first groups from call to call, with a `taken` of -1 for those not yet known.
    """
    cdef Py_ssize_t g
    cdef Factor spare
    cdef Factor *factor
    cdef double largest
    cdef int k
    for g in range(tail.size):
        if only_odd and not tail.groups[g].rank & 1:
            continue
        factor = &kept[g] if g < MOST_KEPT else &spare
        if g >= MOST_KEPT or factor.taken < 0:
            factor.taken = chance_taken(tail.tilt, tail.groups[g].rank)
            factor.turn = polar(1, radians(tail.groups[g].rank * step))
        if tail.groups[g].count > MOST_SQUARED:
            multiply_by_logs(phi, tail.groups[g], factor.taken, first, step)
            budget[0] -= 800
        else:
            multiply_by_squaring(phi, tail.groups[g], factor[0], first)
            budget[0] -= 50 if tail.groups[g].count == 1 else 100
        largest = 0
        for k in range(BATCH):
            largest = max(largest, phi.re[k] * phi.re[k] + phi.im[k] * phi.im[k])
        if largest < negligible:
            return False
    return True


cdef inline Batch rotations(Complex start, Complex turn) noexcept nogil:
    """start · turn^k, by doubling, so that no product waits long for another."""
    cdef Batch z
    cdef int level, k
    z.re[0], z.im[0] = start.re, start.im
    for level in range(4):
        for k in range(1 << level):
            z.re[(1 << level) + k] = z.re[k] * turn.re - z.im[k] * turn.im
            z.im[(1 << level) + k] = z.re[k] * turn.im + z.im[k] * turn.re
        turn = times(turn, turn)
    return z


cdef inline void multiply_by_squaring(Batch *phi, Group group, Factor known, uint64_t first) noexcept nogil:
    cdef Batch factor = rotations(polar(known.taken, radians(group.rank * first)), known.turn)
    cdef int k
    for k in range(BATCH):
        factor.re[k] += 1 - known.taken
    while True:
        if group.count & 1:
            multiply(phi, factor)
        group.count >>= 1
        if group.count == 0:
            return
        multiply(&factor, factor)


cdef inline void multiply(Batch *a, Batch b) noexcept nogil:
    cdef int k
    for k in range(BATCH):
        a.re[k], a.im[k] = a.re[k] * b.re[k] - a.im[k] * b.im[k], a.re[k] * b.im[k] + a.im[k] * b.re[k]


cdef inline void multiply_by_logs(Batch *phi, Group group, double p, uint64_t first, uint64_t step) noexcept nogil:
    cdef double size
    cdef Complex half, z
    cdef Batch factor
    cdef int k
    for k in range(BATCH):
        half = polar(1, radians(group.rank * (first + k * step)) / 2)
        size = exp(group.count / 2.0 * log1p(-min(4 * p * (1 - p) * half.im * half.im, 1.0)))
        z = polar(size, group.count * atan2(2 * p * half.re * half.im, 1 - 2 * p * half.im * half.im))
        factor.re[k], factor.im[k] = z.re, z.im
    multiply(phi, factor)

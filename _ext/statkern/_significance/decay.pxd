"""Proofs that the tilted characteristic function is negligible on a whole band of frequencies.

A rank r scales |φ(t)|² by 1 - u·sin²(rt/2), where u = sech²(θr/2). The decay is -log |φ|. Frequencies are counted in
2⁻⁶⁴ of a turn, so the phase of any rank is one wrapping product, with no rounding.
"""
from libc.math cimport M_PI, asin, cosh, sqrt
from libc.stdint cimport int64_t, uint64_t

from statkern._significance.tail cimport Group, Tail, top_rank

cdef struct Band:
    uint64_t start, width

cdef struct Windows:  # φ is negligible but within `radius` of the multiples of `spacing`; both are 0 if none is known
    uint64_t spacing, radius


cdef inline double radians(uint64_t phase) noexcept nogil:
    """The angle from -π to π."""
    return <int64_t>phase * (M_PI / 2.0 ** 63)


cdef inline uint64_t fastest_rank(Band band) noexcept nogil:
    """From this rank up, a phase turns too far across the band to tell anything."""
    return (<uint64_t>7 << 61) // band.width


cdef inline double least_half_angle(uint64_t rank, Band band) noexcept nogil:
    """The least distance of rt/2 from a multiple of π on the band. The rank must turn less than once across it."""
    cdef uint64_t first = rank * band.start
    cdef uint64_t last = first + rank * band.width
    return <int64_t>((min(first, 0 - last) if last > first else 0) >> 1) * (M_PI / 2.0 ** 63)


cdef inline double least_damping(double tilt, int64_t rank) noexcept nogil:
    """A lower bound on u."""
    cdef double y = tilt * rank / 2
    if y < 0.4:
        return 1 - y * y
    y = cosh(y)
    return 1 / (y * y)


cdef inline Windows find_windows(const Tail *tail, double needed) noexcept nogil:
    """The windows of the lowest tie group that is large enough to leave only narrow ones."""
    cdef Group group
    cdef double sine_squared
    cdef Py_ssize_t g
    for g in range(min(tail.size, 256)):
        group = tail.groups[g]
        if group.count > 8 * needed and 1 < group.rank < 1 << 28:
            sine_squared = 2 * needed / (group.count * least_damping(tail.tilt, group.rank))
            if sine_squared < 0.25:
                # The spacing is rounded down, by which the last window drifts less than `rank` units.
                return Windows(
                    ~<uint64_t>0 // group.rank,
                    <uint64_t>(asin(sqrt(sine_squared)) / M_PI * 2.0 ** 64 / group.rank) + group.rank,
                )
    return Windows(0, 0)


cdef inline bint singles_decay(const Tail *tail, Band band, double needed, double *budget) noexcept nogil:
    """Add up each rank's least decay. Ranks are visited evenly across their range, so that most bands end early."""
    cdef Py_ssize_t useful = 0, high = tail.size, g, first, stride, seen = 0
    cdef uint64_t fastest = fastest_rank(band)
    cdef double y, v
    while useful < high:
        g = (useful + high) // 2
        if <uint64_t>tail.groups[g].rank < fastest:
            useful = g + 1
        else:
            high = g
    stride = 1 + useful // 256
    for first in range(stride):
        g = first
        while g < useful and needed > 0:
            y = least_half_angle(tail.groups[g].rank, band)
            y -= y * y * y * (1 / 6.0)  # at most sin y
            v = least_damping(tail.tilt, tail.groups[g].rank) * y * y
            needed -= tail.groups[g].count * v * (1 / 2.0 + v * (1 / 4.0 + v * (1 / 6.0)))  # at most -log(1 - v) / 2
            g += stride
            seen += 1
    budget[0] -= 10 + 2 * seen
    return needed <= 0


cdef inline bint pairs_decay(const Tail *tail, Band band, double needed, double *budget) noexcept nogil:
    """Two ranks h apart cannot both be in phase unless h is, however fast each one turns.

    Their joint decay is at least -log(1 - u·(1 - |cos(ht/2)|) / 2). So close ranks clear a wide band at once.
    """
    cdef double spacing = (top_rank(tail) - tail.groups[0].rank) / (tail.size - 1.0)
    cdef double best_gap = 2.0 ** 62 / band.width
    cdef Py_ssize_t lag = <Py_ssize_t>min(best_gap / spacing + 0.5, tail.size / 2.0), _
    for _ in range(4):
        if lag == 0:
            break
        if lagged_pairs_decay(tail, band, lag, needed, budget):
            return True
        lag = lag * 2 // 3
    return False


cdef inline bint lagged_pairs_decay(
    const Tail *tail, Band band, Py_ssize_t lag, double needed, double *budget
) noexcept nogil:
    """Pair each group with the one `lag` above it, using none twice, and stop if the pace is too slow to succeed."""
    cdef uint64_t fastest = fastest_rank(band), gap
    cdef Py_ssize_t g = 0, seen = 0, block_end = lag, allowed = min(tail.size // 2, 1024)
    cdef double decay = 0, y, v
    cdef Group low, high
    while g + lag < tail.size and decay < needed:
        low, high = tail.groups[g], tail.groups[g + lag]
        gap = high.rank - low.rank
        if gap < fastest:
            y = least_half_angle(gap, band)
            v = least_damping(tail.tilt, high.rank) * y * y * (1 / 4.0 - y * y * (1 / 48.0))
            decay += min(low.count, high.count) * v * (1 + v / 2)
        seen += 1
        if seen % 8 == 0 and decay * allowed < needed * seen:
            break
        g += 1
        if g == block_end:
            g += lag
            block_end = g + lag
    budget[0] -= 3 * seen
    return decay >= needed

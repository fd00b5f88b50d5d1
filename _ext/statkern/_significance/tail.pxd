"""The problem behind the exact tests: P(W <= w), where W takes each of some whole-number ranks with chance 1/2.

Far tails are reached by tilting. Weighting each outcome by exp(-θW) leaves the ranks independent, takes rank r with
chance 1 / (1 + exp(θr)), and for the right θ puts w at the centre, where little accuracy is needed.
"""
from libc.math cimport exp, expm1, log1p, sqrt
from libc.stdint cimport int64_t

cdef struct Group:
    int64_t rank, count

cdef struct Watcher:  # asked now and then whether to give up; `stop` may be NULL
    bint (*stop)(void *context) noexcept nogil
    void *context

cdef struct Tail:
    Group *groups  # by rising rank, made as small as they can be
    Py_ssize_t size
    int64_t units, total  # the number of ranks and their sum
    int64_t divisor, lowest  # what the ranks were divided by, and the least of them after that
    double given_sd, sd  # of W, before and after the ranks were made small
    int64_t w
    double tilt, tilted_mean, tilted_sd
    Watcher watcher

cdef enum:
    OVER_BUDGET = -1  # what a method returns when it gives up; a budget counts rough nanoseconds


cdef inline Tail open_tail(Group *groups, Py_ssize_t size, Watcher watcher) noexcept nogil:
    """Take over groups of positive, rising ranks, and shrink them in ways that keep the order of all their sums."""
    cdef Tail tail = Tail(groups, size, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, watcher)
    cdef int64_t excess
    if size == 0:
        return tail
    tail.divisor = divide_out(groups, size)
    tail.lowest = groups[0].rank
    shift_ranks(&tail, 0)
    tail.given_sd = tail.sd * tail.divisor
    # If the lowest rank outweighs all that the others have above it, as after many ranked zeros, sums are ordered
    # first by how many ranks they take. They still are when it only just outweighs that.
    excess = tail.total - tail.units * tail.lowest
    if tail.lowest > excess + 1:
        shift_ranks(&tail, excess + 1 - tail.lowest)
    return tail


cdef inline int64_t shrunk(const Tail *tail, int64_t w) noexcept nogil:
    """A bound on the sum of the given ranks as a bound on the sum of the small ones, from -1 to their total."""
    if w < 0 or tail.size == 0:
        return -1 if w < 0 else 0
    w //= tail.divisor
    cdef int64_t lowest = tail.groups[0].rank
    if lowest != tail.lowest:
        w = w // tail.lowest * lowest + min(w % tail.lowest, lowest - 1)
    return min(w, tail.total)


cdef inline int64_t divide_out(Group *groups, Py_ssize_t size) noexcept nogil:
    """Divide the ranks by their greatest common divisor. Its power of two is found apart, as that needs no division."""
    cdef int64_t bits = 0, odd_factor = 0, other
    cdef int twos = 0
    cdef Py_ssize_t g
    for g in range(size):
        bits |= groups[g].rank
    while not bits >> twos & 1:
        twos += 1
    for g in range(size):
        other = groups[g].rank >> twos
        while other:
            odd_factor, other = other, odd_factor % other
        if odd_factor == 1:
            break
    for g in range(size):
        groups[g].rank >>= twos
        if odd_factor > 1:
            groups[g].rank //= odd_factor
    return odd_factor << twos


cdef inline void shift_ranks(Tail *tail, int64_t shift) noexcept nogil:
    """Add to every rank, and take the totals anew."""
    cdef int64_t units = 0, total = 0
    cdef double squares = 0
    cdef Group *group
    cdef Py_ssize_t g
    for g in range(tail.size):
        group = &tail.groups[g]
        group.rank += shift
        units += group.count
        total += group.count * group.rank
        squares += <double>group.count * group.rank * group.rank
    tail.units, tail.total, tail.sd = units, total, sqrt(squares) / 2


cdef inline int64_t top_rank(const Tail *tail) noexcept nogil:
    return tail.groups[tail.size - 1].rank


cdef inline double chance_taken(double tilt, int64_t rank) noexcept nogil:
    return 1 / (1 + exp(tilt * rank))


cdef inline double log_weight(double tilt, Group group) noexcept nogil:
    """log E exp(-θW) for one group."""
    return group.count * log1p(expm1(-tilt * group.rank) / 2)


cdef inline void choose_tilt(Tail *tail) noexcept nogil:
    """Bring the tilted mean down to w, with θ at least 2 / sd so that the weights fall off quickly.

    The mean is convex in θ, so Newton's steps from 0 approach it from one side. They go on until the variance has
    settled too: a rare large rank can inflate it, and make a mean that is far off look close.
    """
    cdef double variance = tail.sd * tail.sd, p, step
    cdef Py_ssize_t g, _
    tail.tilt = max(tail.total / 2.0 - tail.w, 2 * tail.sd) / variance
    tail.tilted_mean = tail.total / 2.0 - tail.tilt * variance
    tail.tilted_sd = tail.sd
    if tail.tilt * top_rank(tail) <= 0.5:  # the first step is then within 2%
        return
    for _ in range(200):
        tail.tilted_mean = variance = 0
        for g in range(tail.size):
            p = chance_taken(tail.tilt, tail.groups[g].rank)
            tail.tilted_mean += p * tail.groups[g].count * tail.groups[g].rank
            variance += p * (1 - p) * tail.groups[g].count * tail.groups[g].rank * tail.groups[g].rank
        tail.tilted_sd = sqrt(variance)
        step = (tail.tilted_mean - tail.w) / variance
        if step * max(4 * tail.tilted_sd, 2.0 * top_rank(tail)) <= 1:
            return
        tail.tilt += step

"""The tail by convolution: over every sum up to w, or over only the sums that occur. Both add positive terms only."""
from libc.math cimport NAN, exp, ldexp, sqrt
from libc.stdint cimport int64_t, uint32_t
from libc.stdlib cimport calloc, free, malloc

from statkern._significance.tail cimport OVER_BUDGET, Group, Tail, chance_taken, log_weight

cdef enum:
    LONGEST_TABLE = 1 << 24
    LONGEST_COUNT = 1 << 11
    LONGEST_LIST = 1 << 22
    WHOLE_BINOMIAL = 64  # a tie group up to this size keeps all of its outcomes


cdef inline double table_cost(const Tail *tail) noexcept nogil:
    cdef double steps = tail.w, reach = 0
    cdef Py_ssize_t g
    if tail.w >= LONGEST_TABLE:
        return 1e300
    for g in range(tail.size):
        if tail.groups[g].rank > tail.w:
            break
        reach += tail.groups[g].count * tail.groups[g].rank
        steps += tail.groups[g].count * min(reach, <double>tail.w)
    return steps / 4


ctypedef fused Ways:
    double
    uint32_t


cdef inline int64_t add_rank(Ways *ways, int64_t w, int64_t reach, int64_t rank) noexcept nogil:
    """Let the subsets take one more rank. Entry y counts those that sum to w - y, and `reach` is their largest sum."""
    cdef int64_t y
    reach = min(w, reach + rank)
    for y in range(w - reach, w - rank + 1):
        ways[y] += ways[y + rank]
    return reach


cdef inline double *cumulative_table(const Tail *tail) noexcept nogil:
    """A new array whose entry y is P(W <= w - y), or NULL. The order is reversed so that the inner loop runs upward."""
    cdef int64_t w = tail.w, reach = 0, rank, y, _, doublings = 0, exponent = -400 - tail.units
    cdef Py_ssize_t g
    cdef double scale, running = 0
    cdef double *ways = <double *>calloc(w + 1, sizeof(double))
    if ways == NULL:
        return NULL
    ways[w] = 2.0 ** 400  # counts of subsets, held in the middle of the range of exponents
    for g in range(tail.size):
        rank = tail.groups[g].rank
        if rank > w:
            break
        for _ in range(tail.groups[g].count):
            reach = add_rank(ways, w, reach, rank)
            doublings += 1
            if doublings % 512 == 0:
                exponent += 512
                for y in range(w - reach, w + 1):
                    ways[y] *= 2.0 ** -512
    exponent = max(exponent, -2100)
    scale = ldexp(1, exponent // 2)
    cdef double rest = ldexp(1, exponent - exponent // 2)
    for y in range(w, -1, -1):
        running += ways[y]
        ways[y] = running * scale * rest
    return ways


cdef inline double tail_by_counting(const Tail *tail) noexcept nogil:
    """The lower half of up to 32 ranks. Its subsets are counted in 32 bits, of which a register holds twice as many."""
    cdef uint32_t ways[LONGEST_COUNT]
    cdef uint32_t total = 0
    cdef int64_t w = tail.w, reach = 0, y, _
    cdef Py_ssize_t g
    for y in range(w):
        ways[y] = 0
    ways[w] = 1
    for g in range(tail.size):
        for _ in range(tail.groups[g].count):
            reach = add_rank(&ways[0], w, reach, tail.groups[g].rank)
    for y in range(w + 1):
        total += ways[y]
    return ldexp(total, -tail.units)


cdef inline double tail_by_table(const Tail *tail) noexcept nogil:
    if tail.units <= 32 and tail.w < LONGEST_COUNT:
        return tail_by_counting(tail)
    cdef double *table = cumulative_table(tail)
    cdef double p = NAN if table == NULL else table[0]
    free(table)
    return p


cdef struct Atom:
    int64_t value
    double chance

cdef struct Atoms:  # by rising value; `items` is NULL when memory ran out
    Atom *items
    Py_ssize_t size


cdef inline double likely_lists_cost(const Tail *tail) noexcept nogil:
    """A guess, in which the sums of tie groups never coincide and those of lone ranks mostly do. Needs the tilt."""
    cdef double shorter = 1, longer = 1, cost = 0, outcomes, p
    cdef Py_ssize_t g
    for g in range(tail.size):
        p = chance_taken(tail.tilt, tail.groups[g].rank)
        outcomes = tail.groups[g].count + 1
        if outcomes > WHOLE_BINOMIAL + 1:
            outcomes = min(outcomes, 2 + 16.6 * sqrt(outcomes * p * (1 - p)))
        cost += 100 + 2.5 * shorter * outcomes * merge_depth(<Py_ssize_t>outcomes)
        shorter *= outcomes if outcomes > 2 else 1.2
        shorter, longer = min(shorter, longer), max(shorter, longer)
        if cost > 1e8:
            break
    return cost


cdef inline double tail_by_lists(const Tail *tail, double budget) noexcept nogil:
    """Deal the groups into two halves, list the sums that each can make, and meet in the middle. Needs the tilt."""
    cdef Atom nothing = Atom(0, 1)
    cdef Atoms halves[2]
    cdef Atoms outcomes, grown
    cdef Py_ssize_t g, side
    cdef double p = 0
    cdef int64_t size_class = 1 << 30
    halves[0] = halves[1] = Atoms(&nothing, 1)
    while size_class and p == 0:  # the largest groups go first, which keeps the halves level
        for g in range(tail.size):
            if not size_class <= min(tail.groups[g].count, 1 << 30) < 4 * size_class:
                continue
            side = halves[1].size < halves[0].size
            outcomes = binomial_atoms(tail.groups[g], tail.tilt)
            budget -= 100 + 2.5 * halves[side].size * outcomes.size * merge_depth(outcomes.size)
            if budget < 0 or halves[side].size * outcomes.size > LONGEST_LIST:
                p = OVER_BUDGET
            else:
                grown = outcomes if outcomes.items == NULL else all_sums(halves[side], outcomes, tail.w)
                if halves[side].items != &nothing:
                    free(halves[side].items)
                halves[side] = grown
                if grown.items == NULL:
                    p = NAN
            free(outcomes.items)
            if p != 0:
                break
        size_class >>= 2
    if p == 0:
        p = meet(halves[0], halves[1], tail.w)
    for side in range(2):
        if halves[side].items != &nothing:
            free(halves[side].items)
    return p


cdef inline int merge_depth(Py_ssize_t lists) noexcept nogil:
    return 1 if lists <= 2 else 1 + merge_depth((lists + 1) // 2)


cdef inline Atoms binomial_atoms(Group group, double tilt) noexcept nogil:
    """The sums of one tie group. A large one leaves out those of tilted chance under 1e-15 in all."""
    cdef int64_t c = group.count, first = 0, last = c, anchor = 0, k
    cdef double chance = ldexp(1, -min(c, WHOLE_BINOMIAL)), p, odds, term, terms = 1
    if c > WHOLE_BINOMIAL:
        p = chance_taken(tilt, group.rank)
        odds = p / (1 - p)
        anchor = <int64_t>((c + 1) * p)
        first = last = anchor
        term = 1
        while last < c and term > 1e-15:
            term *= odds * (c - last) / (last + 1)
            terms += term
            last += 1
        term = 1
        while first > 0 and term > 1e-15:
            term *= first / (odds * (c - first + 1))
            terms += term
            first -= 1
        # The tilted chances sum to 1, which fixes the anchor's without the cancellation of log-factorials.
        chance = exp(log_weight(tilt, group) + tilt * group.rank * anchor) / terms
    cdef Atom *items = <Atom *>malloc((last - first + 1) * sizeof(Atom))
    if items != NULL:
        items[anchor - first] = Atom(anchor * group.rank, chance)
        for k in range(anchor, last):
            items[k + 1 - first] = Atom((k + 1) * group.rank, items[k - first].chance * (c - k) / (k + 1))
        for k in range(anchor, first, -1):
            items[k - 1 - first] = Atom((k - 1) * group.rank, items[k - first].chance * k / (c - k + 1))
    return Atoms(items, last - first + 1)


cdef inline Atoms all_sums(Atoms base, Atoms shifts, int64_t limit) noexcept nogil:
    """The distribution of a sum of one atom from each, up to `limit`, as a new list. `shifts` is not empty."""
    cdef Atom same = Atom(0, 1)
    cdef Py_ssize_t half = shifts.size // 2
    if shifts.size == 1:
        return merge(base, shifts.items[0], Atoms(NULL, 0), same, limit)
    if shifts.size == 2:
        return merge(base, shifts.items[0], base, shifts.items[1], limit)
    cdef Atoms low = all_sums(base, Atoms(shifts.items, half), limit)
    cdef Atoms high = all_sums(base, Atoms(shifts.items + half, shifts.size - half), limit)
    cdef Atoms both = Atoms(NULL, 0)
    if low.items != NULL and high.items != NULL:
        both = merge(low, same, high, same, limit)
    free(low.items)
    free(high.items)
    return both


cdef inline Atoms merge(Atoms a, Atom shift_a, Atoms b, Atom shift_b, int64_t limit) noexcept nogil:
    """A new list of two shifted ones, with equal values combined."""
    cdef Atom *out = <Atom *>malloc((a.size + b.size + 1) * sizeof(Atom))
    cdef Py_ssize_t i = 0, j = 0, size = 0
    cdef int64_t x, y
    cdef int from_a, from_b
    cdef double weights_a[2]
    cdef double weights_b[2]
    if out == NULL:
        return Atoms(NULL, 0)
    weights_a[0] = weights_b[0] = 0  # looked up, since a branch here is a coin toss
    weights_a[1], weights_b[1] = shift_a.chance, shift_b.chance
    while i < a.size and j < b.size:
        x, y = a.items[i].value + shift_a.value, b.items[j].value + shift_b.value
        from_a, from_b = x <= y, y <= x
        out[size] = Atom(min(x, y), a.items[i].chance * weights_a[from_a] + b.items[j].chance * weights_b[from_b])
        size += 1
        i += from_a
        j += from_b
    if i == a.size:
        a, shift_a, i = b, shift_b, j
    for j in range(i, a.size):
        out[size] = Atom(a.items[j].value + shift_a.value, a.items[j].chance * shift_a.chance)
        size += 1
    while size and out[size - 1].value > limit:
        size -= 1
    return Atoms(out, size)


cdef inline double meet(Atoms a, Atoms b, int64_t w) noexcept nogil:
    cdef double p = 0, below = 0
    cdef Py_ssize_t i, j = 0
    for i in range(a.size - 1, -1, -1):
        while j < b.size and a.items[i].value + b.items[j].value <= w:
            below += b.items[j].chance
            j += 1
        p += a.items[i].chance * below
    return p

"""The exact null distribution of a signed-rank sum, by whichever of three methods is quickest for the ranks at hand."""
from libc.math cimport NAN, isnan, ldexp
from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free, malloc
from libcpp.algorithm cimport is_sorted, sort

from statkern._significance.convolution cimport (
    cumulative_table, likely_lists_cost, table_cost, tail_by_lists, tail_by_table,
)
from statkern._significance.inversion cimport Inversion, plan_inversion, tail_by_central_peak, tail_by_inversion
from statkern._significance.tail cimport OVER_BUDGET, Group, Tail, Watcher, choose_tilt, open_tail, shrunk

cpdef enum Route:
    QUICKEST, TABLE, LISTS, INVERSION, CENTRAL_PEAK  # only the last is not exact

cdef enum:
    FIRST_BUDGET = 240_000
    LAST_UNWATCHED = 150_000_000  # only the inversion can be stopped, so the others get no more than this
    FEWEST_INVERTED = 96  # fewer ranks than this cannot make φ negligible anywhere
    TRIED_ANYWAY = 5_000_000  # with this budget the lists get their turn, whatever they seem to cost
    MOST_LISTED = 2000
    MOST_TABLED = 160  # columns without ties share one table, up to this many pairs

cdef double LAST_BUDGET = 4e9


cdef class Watch:
    """Calls a Python function during a long tail, and keeps what that raises, such as KeyboardInterrupt."""
    cdef object check, error

    def __cinit__(self, check):
        self.check = check

    cdef Watcher watcher(self):
        return Watcher(has_raised, <void *>self)

    cdef int refuse_nan(self, double p) except -1:
        if isnan(p):
            raise self.error or MemoryError
        return 0


cdef bint has_raised(void *watch) noexcept with gil:
    try:
        (<Watch>watch).check()
    except BaseException as error:
        (<Watch>watch).error = error
    return (<Watch>watch).error is not None


cdef double signed_rank_cdf(const int64_t *ranks, Py_ssize_t n, int64_t w) noexcept nogil:
    """P(W <= w), where W takes each rank with chance 1/2. NaN if a rank is negative or memory runs out."""
    cdef Route route = QUICKEST
    return cdf_of_ranks(ranks, n, w, &route, Watcher(NULL, NULL))


def subset_sum_cdf(const int64_t[::1] ranks, int64_t w, Route route=QUICKEST, check=tuple):
    """`signed_rank_cdf`, and the route that it took. A route that is forced gets all the time it needs.

    Here and below, `check` is called every few hundredths of a second, and may raise to end the work.
    """
    cdef double p
    cdef Watch watch = Watch(check)
    cdef Watcher watcher = watch.watcher()
    with nogil:
        p = cdf_of_ranks(&ranks[0] if ranks.shape[0] else NULL, ranks.shape[0], w, &route, watcher)
    watch.refuse_nan(p)
    return p, route


cdef inline bint ranks_lower(Group a, Group b) noexcept nogil:
    return a.rank < b.rank


cdef double cdf_of_ranks(const int64_t *ranks, Py_ssize_t n, int64_t w, Route *route, Watcher watcher) noexcept nogil:
    cdef Group *groups = <Group *>malloc((n + 1) * sizeof(Group))
    cdef Py_ssize_t i, size = 0
    cdef double p = NAN
    cdef Tail tail
    if groups == NULL:
        return NAN
    for i in range(n):
        groups[i] = Group(ranks[i], 1)
    if not is_sorted(groups, groups + n, ranks_lower):
        sort(groups, groups + n, ranks_lower)
    if n == 0 or groups[0].rank >= 0:
        for i in range(n):
            if size and groups[i].rank == groups[size - 1].rank:
                groups[size - 1].count += 1
            elif groups[i].rank:
                groups[size] = groups[i]
                size += 1
        tail = open_tail(groups, size, watcher)
        p = cdf(&tail, w, route)
    free(groups)
    return p


cdef double cdf(Tail *tail, int64_t w, Route *route) noexcept nogil:
    w = shrunk(tail, w)
    if 2 * w >= tail.total:
        tail.w = tail.total - 1 - w
        return 1 - lower_half(tail, route)
    tail.w = w
    return lower_half(tail, route)


cdef double lower_half(Tail *tail, Route *route) noexcept nogil:
    cdef double z = (tail.total / 2.0 - tail.w) / tail.sd, cost
    cdef Inversion plan
    if tail.w < 0 or z * z / 2 > 746:  # by Hoeffding's bound it underflows
        return 0
    if tail.w < tail.groups[0].rank:
        return ldexp(1, -min(tail.units, 2000))
    cost = table_cost(tail)
    if route[0] == TABLE or (route[0] == QUICKEST and cost <= FIRST_BUDGET // 4):
        route[0] = TABLE
        return tail_by_table(tail)
    choose_tilt(tail)
    if route[0] == LISTS:
        return tail_by_lists(tail, 1e300)
    plan_inversion(&plan, tail)
    if route[0] == QUICKEST:
        return race(tail, &plan, cost, route)
    return tail_by_inversion(&plan, 1e15) if route[0] == INVERSION else tail_by_central_peak(&plan)


cdef double race(Tail *tail, Inversion *plan, double table, Route *route) noexcept nogil:
    """Only the table's cost is known beforehand, so the methods take turns on a growing budget."""
    cdef double budget = FIRST_BUDGET, lists = likely_lists_cost(tail), p
    cdef bint quick_table = table <= 2 * LAST_UNWATCHED
    if lists <= budget / 2:
        route[0] = LISTS
        p = tail_by_lists(tail, min(budget, table))
        if p != OVER_BUDGET:
            return p
    while budget <= LAST_BUDGET:
        if tail.units >= FEWEST_INVERTED and tail.size > 2:
            route[0] = INVERSION
            p = tail_by_inversion(plan, min(budget + 400.0 * tail.size, table if quick_table else 1e15))
            if p != OVER_BUDGET:
                return p
        if tail.size <= MOST_LISTED and min(lists, TRIED_ANYWAY) <= budget <= LAST_UNWATCHED:
            route[0] = LISTS
            p = tail_by_lists(tail, min(budget, table / 4))
            if p != OVER_BUDGET:
                return p
        if quick_table and table <= 2 * budget:
            route[0] = TABLE
            return tail_by_table(tail)
        budget *= 5
    route[0] = CENTRAL_PEAK
    return tail_by_central_peak(plan)


cdef struct Ranked:  # ranks are doubled, which makes mid-ranks whole
    Tail tail
    int64_t plus, minus


cdef Ranked rank_differences(
    const double *ordered, Py_ssize_t n, bint rank_zeros, Group *groups, Watcher watcher
) noexcept nogil:
    """Mid-ranks of differences that rise in magnitude, with ties exactly equal."""
    cdef Py_ssize_t i = 0, start, unranked, size = 0, positives
    cdef Ranked ranked
    cdef int64_t rank, plus = 0, total = 0
    while i < n and ordered[i] == 0:
        i += 1
    unranked = 0 if rank_zeros else i
    while i < n:
        start = i
        positives = 0
        while i < n and abs(ordered[i]) == abs(ordered[start]):
            positives += ordered[i] > 0
            i += 1
        rank = start + i + 1 - 2 * unranked
        groups[size] = Group(rank, i - start)
        size += 1
        plus += positives * rank
        total += (i - start) * rank
    ranked.tail, ranked.plus, ranked.minus = open_tail(groups, size, watcher), plus, total - plus
    return ranked


cdef double cdf_of_untied(Tail *tail, int64_t w, double **tables) noexcept nogil:
    """The ranks are 1 to n, so the whole distribution is kept for the next column of that size."""
    if tables[tail.units] == NULL:
        tail.w = tail.total
        tables[tail.units] = cumulative_table(tail)
    return tables[tail.units][tail.total - shrunk(tail, w)] if tables[tail.units] != NULL else NAN


def test_columns(
    const double[:, ::1] ordered, const int64_t[::1] n, bint rank_zeros, int side, bint exact, double[:, ::1] out,
    uint8_t[::1] routes, check,
):
    """Fill each row of `out` with W+, W-, the pairs that have a sign, the deviation of W, and a tail if `exact`.

    That is the lower tail of W- for a `side` of 1, of W+ for -1, and of the smaller for 0.
    """
    cdef Py_ssize_t j
    cdef Watch watch = Watch(check)
    cdef Watcher watcher = watch.watcher()
    cdef Ranked ranked
    cdef Tail *tail = &ranked.tail
    cdef Route route
    cdef int64_t w
    cdef bint untied
    cdef double *tables[MOST_TABLED + 1]
    cdef Group *groups = <Group *>malloc(ordered.shape[1] * sizeof(Group))
    if groups == NULL:
        raise MemoryError
    for j in range(MOST_TABLED + 1):
        tables[j] = NULL
    try:
        with nogil:
            for j in range(ordered.shape[0]):
                ranked = rank_differences(&ordered[j, 0], n[j], rank_zeros, groups, watcher)
                out[j, 0], out[j, 1] = ranked.plus / 2.0, ranked.minus / 2.0
                out[j, 2], out[j, 3] = tail.units, tail.given_sd / 2
                if not exact:
                    continue
                w = ranked.minus if side > 0 else ranked.plus if side < 0 else min(ranked.plus, ranked.minus)
                route = QUICKEST
                untied = 0 < tail.size == tail.units <= MOST_TABLED and groups[tail.size - 1].rank == tail.units
                out[j, 4] = cdf_of_untied(tail, w, tables) if untied and ordered.shape[0] > 3 else cdf(tail, w, &route)
                routes[j] = route
                if isnan(out[j, 4]):
                    with gil:
                        watch.refuse_nan(out[j, 4])
    finally:
        free(groups)
        for j in range(MOST_TABLED + 1):
            free(tables[j])


def critical_value(const double[::1] ordered, bint rank_zeros, double area, int64_t guess, check):
    """The largest whole w with P(W <= w) < area, or -1. The search gallops out from `guess`, then bisects."""
    cdef Watch watch = Watch(check)
    cdef Watcher watcher = watch.watcher()
    cdef Ranked ranked
    cdef Route route
    cdef double p
    cdef int64_t low = -1, high, stride = 1, w
    cdef Group *groups = <Group *>malloc(ordered.shape[0] * sizeof(Group))
    if groups == NULL:
        raise MemoryError
    try:
        with nogil:
            ranked = rank_differences(&ordered[0], ordered.shape[0], rank_zeros, groups, watcher)
        high = (ranked.plus + ranked.minus) // 2
        w = min(max(guess, 0), high - 1)
        while high - low > 1:
            route = QUICKEST
            with nogil:
                p = cdf(&ranked.tail, 2 * w, &route)
            watch.refuse_nan(p)
            check()
            if p < area:
                low, w = w, w + stride
            else:
                high, w = w, w - stride
            stride = min(4 * stride, high - low)
            if not low < w < high:
                w = low + (high - low) // 2
    finally:
        free(groups)
    return low

"""The tail from the tilted characteristic function φ, to a relative error under 1e-10.

    P(W <= w) = E exp(-θ(W - w)) · (2/N) · Σ Re[φ(t) exp(-itw) / (1 - exp(-θ + it))],  t = 2π(k + 1/2)/N < π

holds but for the outcomes N away from w, and N is some twenty deviations. Nearly all of those frequencies add nothing.
The range is halved again and again, and a band is dropped only on a proof that |φ| is negligible all over it, so the
further peaks that tied ranks make are all found.
"""
from libc.math cimport NAN, exp, expm1, fabs, log, sqrt
from libc.stdint cimport uint64_t

from statkern._significance.characteristic cimport (
    BATCH, MOST_KEPT, Batch, Complex, Factor, Series, fill_series, multiply, multiply_groups, polar, rotations,
    series_reach, start_from_series, sum_series,
)
from statkern._significance.decay cimport Band, Windows, find_windows, pairs_decay, radians, singles_decay
from statkern._significance.tail cimport OVER_BUDGET, Tail, log_weight, top_rank

cdef struct Inversion:
    const Tail *tail
    Series even, every
    double series_limit  # the series hold for |t| up to this; negative if the tilt alone is past their reach
    uint64_t slope  # |φ| only falls as t leaves 0, up to this; so does the even ranks' part as t leaves π
    uint64_t step  # from one frequency to the next
    Windows windows
    Factor factors[MOST_KEPT]
    double log_scale, needed  # the decay past which a frequency is dropped
    double total, budget, next_look  # the watcher is asked when the budget falls to `next_look`
    uint64_t done  # the frequencies under this are in `total`


cdef inline void plan_inversion(Inversion *plan, const Tail *tail) noexcept nogil:
    """Needs the tilt."""
    cdef double reach = series_reach() / top_rank(tail), period
    cdef Py_ssize_t g
    plan.tail, plan.total, plan.done = tail, 0, 0
    plan.slope = (<uint64_t>1 << 63) // top_rank(tail)
    if tail.tilt < reach:
        fill_series(tail, &plan.even, &plan.every)
        plan.series_limit = sqrt(reach * reach - tail.tilt * tail.tilt)
        plan.log_scale = sum_series(&plan.every, tail.tilt, 0).re - tail.tilt * (tail.total - 2 * tail.w) / 2
    else:
        plan.series_limit = -1
        plan.log_scale = tail.tilt * tail.w
        for g in range(tail.size):
            plan.log_scale += log_weight(tail.tilt, tail.groups[g])
    # The sum is about 1 / (1 + 2.5·θ·sd), and the frequencies dropped add under 8·exp(-needed) to it.
    plan.needed = 25 + log(1 + 2.5 * tail.tilt * tail.tilted_sd) + max(plan.log_scale, 0.0)
    # Outcomes N above w weigh at most exp(-θN), and those N below lie nine tilted deviations out.
    period = max((plan.needed - plan.log_scale) / tail.tilt, 9 * tail.tilted_sd + fabs(tail.w - tail.tilted_mean))
    plan.step = (<uint64_t>1 << 63) // BATCH
    while plan.step > 2 and 2.0 ** 64 / plan.step < period:
        plan.step //= 2
    plan.windows = find_windows(tail, plan.needed)
    for g in range(min(tail.size, <Py_ssize_t>MOST_KEPT)):
        plan.factors[g].taken = -1


cdef inline double tail_by_inversion(Inversion *plan, double budget) noexcept nogil:
    """NaN if the watcher stopped it. After running out of budget, another call goes on from there."""
    plan.budget, plan.next_look = budget, budget - 2e7
    add_band(plan, Band(0, <uint64_t>1 << 63), plan.windows.spacing != 0)
    return OVER_BUDGET if plan.budget < 0 else scaled_total(plan)


cdef inline double tail_by_central_peak(Inversion *plan) noexcept nogil:
    """An approximation, which spreads out the lumps that the other peaks describe."""
    cdef Band band = Band(0, BATCH * plan.step)
    plan.total = 0
    while band.start <= plan.slope and band.start >> 63 == 0 and not is_negligible(plan, band):
        add_batch(plan, band)
        band.start += band.width
    return scaled_total(plan)


cdef inline double scaled_total(const Inversion *plan) noexcept nogil:
    return exp(plan.log_scale) * fabs(plan.total) * (plan.step / 2.0 ** 63)


cdef inline void add_band(Inversion *plan, Band band, bint by_windows) noexcept nogil:
    """The band starts and ends on whole batches."""
    cdef uint64_t batch = BATCH * plan.step, half = band.width // 2 & 0 - batch
    if plan.budget < plan.next_look:
        plan.next_look -= 2e7
        if plan.tail.watcher.stop != NULL and plan.tail.watcher.stop(plan.tail.watcher.context):
            plan.budget = NAN
            plan.total = NAN
    if not plan.budget >= 0 or band.start + band.width <= plan.done:
        return
    if band.start >= plan.done and is_negligible(plan, band):
        plan.done = band.start + band.width
    elif band.width == batch:
        add_batch(plan, band)
        plan.done = band.start + band.width
    elif by_windows and band.width // 64 < plan.windows.spacing:
        add_windows(plan, band)
    else:
        add_band(plan, Band(band.start, half), by_windows)
        add_band(plan, Band(band.start + half, band.width - half), by_windows)


cdef inline void add_windows(Inversion *plan, Band band) noexcept nogil:
    """Go straight to the parts of the band that one large tie group leaves open."""
    cdef uint64_t batch = BATCH * plan.step, radius = plan.windows.radius, spacing = plan.windows.spacing
    cdef uint64_t done = band.start, end = band.start + band.width, centre = done - done % spacing, start, stop
    while centre < end + radius and plan.budget >= 0:
        start = max(done, max(centre, radius) - radius & 0 - batch)
        stop = min(end, centre + radius + batch & 0 - batch)
        if start < stop:
            add_band(plan, Band(start, stop - start), False)
            done = stop
        centre += spacing


cdef inline bint is_negligible(Inversion *plan, Band band) noexcept nogil:
    cdef uint64_t to_pi = (<uint64_t>1 << 63) - band.start - band.width
    cdef uint64_t distance = min(band.start, to_pi)
    cdef const Series *series = &plan.every if band.start <= to_pi else &plan.even
    cdef double t = radians(distance), tilt = plan.tail.tilt
    if distance == 0:
        return False
    if plan.series_limit >= 0 and distance + band.width <= plan.slope:
        plan.budget -= 100
        if sum_series(series, tilt, 0).re - sum_series(series, tilt, min(t, plan.series_limit)).re >= plan.needed:
            return True
        if t < plan.series_limit and plan.tail.size > 256:  # the ranks one by one would take long to say the same
            return False
    if plan.tail.size >= 32 and pairs_decay(plan.tail, band, plan.needed, &plan.budget):
        return True
    return singles_decay(plan.tail, band, plan.needed, &plan.budget)


cdef inline void add_batch(Inversion *plan, Band band) noexcept nogil:
    cdef const Tail *tail = plan.tail
    cdef uint64_t step = plan.step, half_turn = <uint64_t>1 << 63
    cdef uint64_t first = band.start + step // 2, last = first + (BATCH - 1) * step
    cdef double negligible = exp(-2 * plan.needed), fall = exp(-tail.tilt), rest = -expm1(-tail.tilt)
    cdef bint near_pi = -radians(first - half_turn) <= plan.series_limit
    cdef Batch phi, half
    cdef double re, im
    cdef int k
    if radians(last) <= plan.series_limit:
        start_from_series(&phi, &plan.every, tail.tilt, first, step)
    else:
        if near_pi:  # where the even ranks repeat what they do near 0
            start_from_series(&phi, &plan.even, tail.tilt, first - half_turn, step)
        else:
            for k in range(BATCH):
                phi.re[k], phi.im[k] = 1, 0
        if not multiply_groups(&phi, tail, plan.factors, first, step, near_pi, negligible, &plan.budget):
            return
    plan.budget -= 150
    multiply(&phi, rotations(polar(1, -radians(first * tail.w)), polar(1, -radians(step * tail.w))))
    half = rotations(polar(1, radians(first) / 2), polar(1, radians(step) / 2))
    for k in range(BATCH):
        re, im = rest + 2 * fall * half.im[k] * half.im[k], -2 * fall * half.re[k] * half.im[k]  # 1 - exp(-θ + it)
        plan.total += (phi.re[k] * re + phi.im[k] * im) / (re * re + im * im)

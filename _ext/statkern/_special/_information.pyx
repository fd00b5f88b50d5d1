"""The stages of entropy, cross-entropy and the two divergences. Each is a compensated sum of non-negative terms."""

from cython cimport floating
from libc.math cimport INFINITY, NAN

from statkern._core.vector cimport (
    all_lanes, any_lane, exp_nonpositive, larger, log_nonnegative, magnitude, mask, vec, where, zero_unless, zero_where,
)
from statkern._special.chances cimport Pair, chance, fine_weight, js_term, kl_term, log_chance, logit_pair, underflowed
from statkern._special.double_word cimport quotient
from statkern._special.program cimport LOGITS, PROBABILITIES, X, Y, Reading
from statkern._special.tally cimport (
    Range, Side, Span, Sum, Tally, add, add_small, all_finite, clear, merge, noted, outside_unit_interval,
    read_ahead, shifted, side_of, start_range,
)

cdef enum Measure:
    ENTROPY
    CROSS_ENTROPY
    KL
    JS


cdef inline void check_sum(Span[floating] *span, Reading reading, vec[floating] total) noexcept nogil:
    # Just over 0.01, so that rounding does not turn away [0.33, 0.33, 0.33].
    if reading == PROBABILITIES and any_lane(magnitude(total - 1) > 0.01003):
        span.fault = True


cdef inline vec[floating] unless_missing(vec[floating] witness, vec[floating] value) noexcept nogil:
    return where(witness == witness, value, vec[floating](NAN))


cdef void count(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    cdef Sum[floating] total
    cdef Range[floating] seen
    cdef Py_ssize_t i
    clear(&total)
    start_range(&seen)
    for i in range(span.count):
        add(&total, noted(&seen, read_ahead(span.x, i)))
    merge(&tally.first, total.high, total.low)
    if outside_unit_interval(&seen) if span.readings[span.side] == PROBABILITIES else any_lane(seen.least < 0):
        span.fault = True


cdef bint settle_count(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    cdef Side[floating] *side = side_of(span, tally)
    side.total = tally.first
    side.log_total = log_nonnegative(tally.first.high)
    if any_lane(magnitude(side.log_total) == INFINITY):
        span.fault = True
    return False


cdef bint settle_loss(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    check_sum(span, PROBABILITIES, tally.first.high)
    tally.answer = unless_missing(tally.first.high, vec[floating](0) - log_nonnegative(tally.picked))
    return True


cdef inline vec[floating] term_of(
    Measure measure, Reading p_reading, Reading q_reading, vec[floating] x, vec[floating] y, Sum[floating] p,
    Sum[floating] q, Side[floating] *x_side, Side[floating] *y_side,
) noexcept nogil:
    cdef vec[floating] gap = p.high - q.high, log_q, term
    cdef mask[floating] lost
    if measure == ENTROPY:
        return zero_where(p.high == 0, -p.high * log_chance(p_reading, x, p, x_side))
    if measure == CROSS_ENTROPY:
        log_q = log_chance(q_reading, y, q, y_side)
        term = zero_where(p.high == 0, -p.high * log_q)
    else:
        if p_reading != PROBABILITIES or q_reading != PROBABILITIES:
            gap = gap + (p.low - q.low)
        if measure == JS:
            return js_term(p.high, q.high, gap) * 0.25
        term = kl_term(p.high, q.high, gap)
        lost = underflowed(q.high) & (p.high >= q.high + q.high)
        if q_reading == PROBABILITIES or not any_lane(lost):
            return term
        log_q = log_chance(q_reading, y, q, y_side)
        term = where(lost & (p.high > 0), p.high * (log_chance(p_reading, x, p, x_side) - log_q) - gap, term)
    if p_reading == PROBABILITIES:
        return term
    # An outcome that p allows and q rules out costs infinity, even if its probability underflows.
    lost = shifted(x, x_side.top) > -INFINITY if p_reading == LOGITS else x > 0
    return where(lost & (log_q == -INFINITY), vec[floating](INFINITY), term)


cdef inline void add_terms(
    Measure measure, Reading p_reading, Reading q_reading, Span[floating] *span, Tally[floating] *tally
) noexcept nogil:
    """The terms go to the first sum. Σp and Σq, in the others, are for the check and carry any NaN."""
    cdef Side[floating] x_side = tally.x, y_side = tally.y
    cdef vec[floating] zero = vec[floating](0), p_total = zero, q_total = zero, x, y = zero
    cdef Sum[floating] total, p, q
    cdef Range[floating] seen
    cdef Py_ssize_t i
    clear(&total)
    clear(&q)
    start_range(&seen)
    for i in range(span.count):
        x = read_ahead(span.x, i)
        p = chance(p_reading, x, &x_side)
        p_total = p_total + (noted(&seen, x) if p_reading == PROBABILITIES else p.high)
        if measure != ENTROPY:
            y = read_ahead(span.y, i)
            q = chance(q_reading, y, &y_side)
            if q_reading == PROBABILITIES:
                q_total = q_total + noted(&seen, y)
        add_small(&total, term_of(measure, p_reading, q_reading, x, y, p, q, &x_side, &y_side))
    merge(&tally.first, total.high, total.low)
    add_small(&tally.second, p_total)
    if measure != ENTROPY:
        add_small(&tally.third, q_total)
    if outside_unit_interval(&seen):
        span.fault = True


cdef inline void add_any_terms(Measure measure, Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    """Plain probabilities, the common case, get a copy of the loop with the choices compiled away."""
    cdef Reading p_reading = span.readings[<int>X], q_reading = span.readings[<int>Y]
    if p_reading == PROBABILITIES and (measure == ENTROPY or q_reading == PROBABILITIES):
        add_terms(measure, PROBABILITIES, PROBABILITIES, span, tally)
    else:
        add_terms(measure, p_reading, q_reading, span, tally)


cdef void entropy(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    add_any_terms(ENTROPY, span, tally)


cdef void cross_entropy(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    add_any_terms(CROSS_ENTROPY, span, tally)


cdef void kl(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    add_any_terms(KL, span, tally)


cdef void js(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    add_any_terms(JS, span, tally)


cdef bint settle_terms(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    cdef vec[floating] witness = tally.second.high + tally.third.high
    cdef int j
    check_sum(span, span.readings[<int>X], tally.second.high + tally.second.low)
    check_sum(span, span.readings[<int>Y], tally.third.high + tally.third.low)
    for j in range(2):
        if span.readings[j] > PROBABILITIES:
            witness = witness + (tally.x.log_total if j == X else tally.y.log_total)
    tally.answer = unless_missing(witness, tally.first.high / span.divisor)
    return True


cdef void compare(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    """Σ e^a, Σ e^b and Σ e^a (a - b) for the shifted logits a and b. The peak shows if q rules out what p allows."""
    cdef vec[floating] x_top = tally.x.top, y_top = tally.y.top, widest = tally.peak, a, b, weight
    cdef Sum[floating] x_total, y_total, moment
    cdef bint finite = all_finite(x_top) and all_finite(y_top)
    cdef Py_ssize_t i
    clear(&moment)
    x_total.high = vec[floating](1)  # as large as any term
    x_total.low = vec[floating](0)
    y_total = x_total
    for i in range(span.count):
        a, b = read_ahead(span.x, i), read_ahead(span.y, i)
        a = a - x_top if finite else shifted(a, x_top)
        b = b - y_top if finite else shifted(b, y_top)
        weight = exp_nonpositive(a)
        add_small(&x_total, weight)
        add_small(&y_total, exp_nonpositive(b))
        add_small(&moment, zero_unless(weight > 0, weight * (a - b)))
        widest = larger(widest, a - b)
    merge(&tally.first, x_total.high - 1, x_total.low)
    merge(&tally.second, y_total.high - 1, y_total.low)
    merge(&tally.third, moment.high, moment.low)
    tally.peak = widest


cdef bint settle_totals(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    """Rows without a distribution are settled here, as NaN."""
    tally.x.total = tally.first
    tally.y.total = tally.second
    tally.centre = log_nonnegative(tally.first.high / tally.second.high)
    tally.settled = (tally.centre != tally.centre) | (tally.x.top == -INFINITY) | (tally.y.top == -INFINITY)
    tally.answer = vec[floating](NAN)
    return all_lanes(tally.settled)


cdef inline bint offer(Tally[floating] *tally, vec[floating] answer, mask[floating] final) noexcept nogil:
    """Give each unsettled row this answer. A settled one keeps its own, whatever its neighbours still need."""
    tally.answer = where(tally.settled, tally.answer, answer)
    tally.settled = tally.settled | final
    return all_lanes(tally.settled)


cdef bint settle_plain_kl(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    """KL = Σ p (a - b) - log(Σ e^a / Σ e^b). It stands where the subtraction loses at most 4 bits (float64: 10)."""
    cdef floating least_share = 1.0 / 16 if floating is float else 1.0 / 1024
    cdef vec[floating] mean = tally.third.high / tally.first.high, value
    settle_totals(span, tally)
    value = where(tally.peak == INFINITY, tally.peak, mean - tally.centre)
    return offer(tally, value / span.divisor, value >= (magnitude(mean) + 1) * least_share)


cdef inline void add_logit_terms(Measure measure, Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    cdef Side[floating] x_side = tally.x, y_side = tally.y
    cdef vec[floating] centre = tally.centre, excess = vec[floating](0)
    cdef Pair[floating] pair
    cdef Sum[floating] total
    cdef Py_ssize_t i
    clear(&total)
    for i in range(span.count):
        pair = logit_pair(read_ahead(span.x, i), read_ahead(span.y, i), &x_side, &y_side, centre)
        add_small(&total, pair.term if measure == KL else js_term(pair.p, pair.q, pair.gap))
        excess = excess + pair.gap
    merge(&tally.first, total.high, total.low)
    merge(&tally.second, excess, vec[floating](0))


cdef void close_kl(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    add_logit_terms(KL, span, tally)


cdef void close_js(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    add_logit_terms(JS, span, tally)


cdef inline bint settle_close(Span[floating] *span, Tally[floating] *tally, floating scale) noexcept nogil:
    """Rounding leaves Σp - Σq = ε, which adds ε²/2 to the sum. If that is much of it, centre better and sum again."""
    cdef vec[floating] excess = tally.second.high, bias = excess * excess * 0.5
    cdef vec[floating] value = larger(tally.first.high - bias, vec[floating](0))
    tally.centre = tally.centre + excess
    return offer(tally, value * scale / span.divisor, bias <= value)


cdef bint settle_close_kl(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    return settle_close(span, tally, <floating>1)


cdef bint settle_close_js(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    return settle_close(span, tally, <floating>0.25)


cdef bint settle_rough(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    """A relative error ε in q, the rounded softmax, moves a divergence D by up to ε√(2D). So only a large D stands."""
    cdef floating least = 4e-3 if floating is float else 2e-6
    settle_terms(span, tally)
    tally.settled = (tally.first.high >= least) | (tally.answer != tally.answer)
    return all_lanes(tally.settled)


cdef void fine_total(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    cdef Sum[floating] total, weight
    cdef Py_ssize_t i
    clear(&total)
    for i in range(0 if all_lanes(tally.settled) else span.count):
        weight = fine_weight(read_ahead(span.x, i), &tally.y)
        merge(&total, weight.high, weight.low)
    merge(&tally.first, total.high, total.low)


cdef bint settle_fine_total(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    tally.y.total = tally.first
    return False


cdef inline void add_fine_terms(Measure measure, Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    """The terms again, from a softmax with twice the type's digits."""
    cdef Reading reading = span.readings[<int>X]
    cdef vec[floating] x, y
    cdef Sum[floating] total, p, q
    cdef Py_ssize_t i
    clear(&total)
    for i in range(0 if all_lanes(tally.settled) else span.count):
        x, y = read_ahead(span.x, i), read_ahead(span.y, i)
        p, q = chance(reading, x, &tally.x), quotient(fine_weight(y, &tally.y), tally.y.total)
        add_small(&total, term_of(measure, reading, LOGITS, x, y, p, q, &tally.x, &tally.y))
    merge(&tally.first, total.high, total.low)


cdef void fine_kl(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    add_fine_terms(KL, span, tally)


cdef void fine_js(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    add_fine_terms(JS, span, tally)


cdef bint settle_fine(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    return offer(tally, tally.first.high / span.divisor, ~tally.settled)


cdef dict stages(floating _type):
    cdef size_t terms = <size_t>&settle_terms[floating], compared = <size_t>&compare[floating]
    return {
        "count": dict(visit=<size_t>&count[floating], settle=<size_t>&settle_count[floating], sums=1),
        "probability_loss": dict(visit=<size_t>&count[floating], settle=<size_t>&settle_loss[floating], sums=1),
        "entropy": dict(visit=<size_t>&entropy[floating], settle=terms, sums=2),
        "cross_entropy": dict(visit=<size_t>&cross_entropy[floating], settle=terms, sums=3),
        "kl": dict(visit=<size_t>&kl[floating], settle=terms, sums=3),
        "js": dict(visit=<size_t>&js[floating], settle=terms, sums=3),
        "totals": dict(visit=compared, settle=<size_t>&settle_totals[floating], sums=2),
        "plain_kl": dict(visit=compared, settle=<size_t>&settle_plain_kl[floating], sums=3, peaks=True),
        "close_kl": dict(visit=<size_t>&close_kl[floating], settle=<size_t>&settle_close_kl[floating], sums=2),
        "close_js": dict(visit=<size_t>&close_js[floating], settle=<size_t>&settle_close_js[floating], sums=2),
        "rough_kl": dict(visit=<size_t>&kl[floating], settle=<size_t>&settle_rough[floating], sums=3),
        "rough_js": dict(visit=<size_t>&js[floating], settle=<size_t>&settle_rough[floating], sums=3),
        "fine_total": dict(visit=<size_t>&fine_total[floating], settle=<size_t>&settle_fine_total[floating], sums=1),
        "fine_kl": dict(visit=<size_t>&fine_kl[floating], settle=<size_t>&settle_fine[floating], sums=1),
        "fine_js": dict(visit=<size_t>&fine_js[floating], settle=<size_t>&settle_fine[floating], sums=1),
    }


STAGES = stages[float](0), stages[double](0)

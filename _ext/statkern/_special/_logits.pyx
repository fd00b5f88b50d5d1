"""The stages of softmax, log_softmax, logsumexp and the loss of a labelled row of logits.

With d = (x - max x) / temperature and S = Σ e^d, they are e^d / S, d - log S, max x + log S and log S - d[label].
"""

from cython cimport floating
from libc.math cimport INFINITY, NAN

from statkern._core.vector cimport exp_nonpositive, fma, larger, log1p, prefetch, remainder, vec, where, zero_unless
from statkern._special.tally cimport (
    Side, Span, Strip, Sum, Tally, add_small, all_finite, merge, read, read_ahead, shifted, side_of, write,
)


cdef inline vec[floating] tempered(vec[floating] x, vec[floating] top, floating temperature, bint plain) noexcept nogil:
    """`plain` promises a finite top and a temperature of 1."""
    return x - top if plain else shifted(x, top) / temperature


cdef inline vec[floating] unless_all_masked(Side[floating] *side, vec[floating] value) noexcept nogil:
    return where(side.top == -INFINITY, vec[floating](NAN), value)


cdef void peak(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    """A NaN may hide its neighbours here, but it goes on to spoil the row's sum."""
    cdef vec[floating] top = tally.peak
    cdef Py_ssize_t i = 0
    while i + 4 <= span.count:
        top = larger(top, larger(larger(read(span.x, i), read(span.x, i + 1)),
                                 larger(read(span.x, i + 2), read(span.x, i + 3))))
        i += 4
    for i in range(i, span.count):
        top = larger(top, read(span.x, i))
    tally.peak = top


cdef bint settle_peak(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    side_of(span, tally).top = tally.peak
    return False


cdef inline vec[floating] weight_at(
    Strip[floating] x, Py_ssize_t i, Py_ssize_t out_ahead, vec[floating] top, floating temperature, bint plain
) noexcept nogil:
    prefetch(x.data + i * x.step, out_ahead)
    return exp_nonpositive(tempered(read_ahead(x, i), top, temperature, plain))


cdef inline void take_weight(
    Sum[floating] *total, vec[floating] weight, Strip[floating] out, Py_ssize_t i, bint keep
) noexcept nogil:
    add_small(total, weight)
    if keep:
        write(out, i, weight)


cdef inline Sum[floating] exponentials(
    Span[floating] *span, vec[floating] top, floating temperature, Py_ssize_t start, Py_ssize_t stop, bint keep
) noexcept nogil:
    """Σ e^d. The sum starts from 1, which no term exceeds, so that the short form of compensation is exact."""
    cdef Strip[floating] x = span.x, out = span.out
    cdef Py_ssize_t out_ahead = span.out_ahead
    cdef Sum[floating] total
    cdef vec[floating] a, b, c, d
    cdef bint plain = temperature == 1 and all_finite(top)
    cdef Py_ssize_t i = start
    total.high = vec[floating](1)
    total.low = vec[floating](0)
    while plain and i + 4 <= stop:  # four chains of arithmetic overlap better than one
        a = weight_at(x, i, out_ahead, top, temperature, True)
        b = weight_at(x, i + 1, out_ahead, top, temperature, True)
        c = weight_at(x, i + 2, out_ahead, top, temperature, True)
        d = weight_at(x, i + 3, out_ahead, top, temperature, True)
        take_weight(&total, a, out, i, keep)
        take_weight(&total, b, out, i + 1, keep)
        take_weight(&total, c, out, i + 2, keep)
        take_weight(&total, d, out, i + 3, keep)
        i += 4
    for i in range(i, stop):
        take_weight(&total, weight_at(x, i, out_ahead, top, temperature, plain), out, i, keep)
    total.high = total.high - 1
    return total


cdef void weigh(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    cdef Sum[floating] total = exponentials(span, tally.x.top, span.divisor, 0, span.count, True)
    merge(&tally.first, total.high, total.low)


cdef bint settle_weights(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    """Keep 1 / S in two parts. A probability is then within 3 ULP, plus the effect of rounding d."""
    cdef vec[floating] one = vec[floating](1), inverse = one / tally.first.high
    tally.x.total.high = unless_all_masked(&tally.x, inverse)
    tally.x.total.low = (remainder(one, inverse, tally.first.high) - inverse * tally.first.low) * inverse
    return False


cdef void rescale(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    cdef Strip[floating] out = span.out
    cdef Sum[floating] inverse = tally.x.total
    cdef vec[floating] weight
    cdef Py_ssize_t i
    for i in range(span.count):
        weight = read(out, i)
        write(out, i, fma(weight, inverse.high, weight * inverse.low))


cdef inline void split_total(
    Span[floating] *span, Tally[floating] *tally, floating temperature, bint keep
) noexcept nogil:
    """S in two sums. The largest term, 1, goes to the second, so that S - 1 keeps its digits however small it is."""
    cdef vec[floating] top = side_of(span, tally).top, whole
    cdef Sum[floating] part
    cdef Py_ssize_t start
    for start in range(0, span.count, 32):  # terms too small to move the 1 pile up uncompensated, so take few at a time
        part = exponentials(span, top, temperature, start, min(start + 32, span.count), keep)
        whole = zero_unless(part.high >= 1, vec[floating](1))
        merge(&tally.first, part.high - whole, part.low)
        tally.second.high = tally.second.high + whole


cdef void total(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    split_total(span, tally, span.divisor, False)


cdef void untempered(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    """`total` for a kernel whose divisor is the log of a base, not a temperature."""
    split_total(span, tally, <floating>1, False)


cdef void weigh_for_loss(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    split_total(span, tally, span.divisor, True)


cdef inline vec[floating] log_total(Tally[floating] *tally) noexcept nogil:
    return log1p(tally.first.high + (tally.second.high - 1))


cdef bint settle_total(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    cdef Side[floating] *side = side_of(span, tally)
    side.total.high = unless_all_masked(side, tally.first.high + tally.second.high)
    side.log_total = unless_all_masked(side, log_total(tally))
    return False


cdef bint settle_logsumexp(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    tally.answer = tally.x.top + log_total(tally)
    return True


cdef bint settle_loss(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    tally.answer = unless_all_masked(&tally.x, log_total(tally)) - shifted(tally.picked, tally.x.top) / span.divisor
    return True


cdef bint settle_loss_and_weights(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    """The rescaled weights are then the loss's gradient, but for the entry at the label."""
    settle_loss(span, tally)
    tally.x.total.high = unless_all_masked(&tally.x, vec[floating](span.scale) / (tally.first.high + tally.second.high))
    tally.x.total.low = vec[floating](0)
    return False


cdef void subtract(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    cdef Strip[floating] x = span.x, out = span.out
    cdef floating temperature = span.divisor
    cdef Side[floating] side = tally.x
    cdef bint plain = temperature == 1 and all_finite(side.top)
    cdef Py_ssize_t i
    for i in range(span.count):
        write(out, i, tempered(read(x, i), side.top, temperature, plain) - side.log_total)


cdef dict stages(floating _type):
    return {
        "peak": dict(visit=<size_t>&peak[floating], settle=<size_t>&settle_peak[floating], peaks=True),
        "weigh": dict(visit=<size_t>&weigh[floating], settle=<size_t>&settle_weights[floating], sums=1, writes=True),
        "rescale": dict(visit=<size_t>&rescale[floating], writes=True),
        "total": dict(visit=<size_t>&total[floating], settle=<size_t>&settle_total[floating], sums=2),
        "untempered_total": dict(visit=<size_t>&untempered[floating], settle=<size_t>&settle_total[floating], sums=2),
        "logsumexp": dict(visit=<size_t>&total[floating], settle=<size_t>&settle_logsumexp[floating], sums=2),
        "logit_loss": dict(visit=<size_t>&total[floating], settle=<size_t>&settle_loss[floating], sums=2),
        "weigh_for_loss": dict(
            visit=<size_t>&weigh_for_loss[floating], settle=<size_t>&settle_loss_and_weights[floating], sums=2,
            writes=True,
        ),
        "subtract": dict(visit=<size_t>&subtract[floating], writes=True),
    }


STAGES = stages[float](0), stages[double](0)

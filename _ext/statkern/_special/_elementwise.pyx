"""The kernels of one stage, whose result at an element depends on that element alone. Each is within 4 ULP."""

from cython cimport floating
from libc.math cimport NAN

from statkern._core.vector cimport (
    any_lane, exp_nonpositive, fma, larger, log1p_small, log_nonnegative, magnitude, minus_magnitude, smaller, vec,
    where, zero_where,
)
from statkern._special.log_ratio cimport log_ratio
from statkern._special.program cimport LABELS, Y
from statkern._special.tally cimport (
    Range, Span, Strip, Tally, noted, outside_unit_interval, read, read_ahead, start_range, write,
)

cdef enum Formula:
    SIGMOID
    LOG_SIGMOID
    SIGMOID_DERIVATIVE
    LOGIT
    ODDS
    BINARY_ENTROPY
    MARGIN_LOSS
    MARGIN_SLOPE
    CHANCE_LOSS
    CHANCE_SLOPE


cdef inline vec[floating] sigmoid(vec[floating] x) noexcept nogil:
    """1 / (1 + e) or e / (1 + e) with e = exp(-|x|), which cannot overflow."""
    cdef vec[floating] e = exp_nonpositive(minus_magnitude(x))
    return where(x < 0, e, vec[floating](1)) / (e + 1)


cdef inline vec[floating] softplus(vec[floating] x) noexcept nogil:
    """log(1 + exp(x)) = max(x, 0) + log1p(exp(-|x|))"""
    return larger(vec[floating](0), x) + log1p_small(exp_nonpositive(minus_magnitude(x)))


cdef inline vec[floating] sigmoid_derivative(vec[floating] x) noexcept nogil:
    """e / (1 + e)² with e = exp(-|x|). Expanding the square saves a rounding."""
    cdef vec[floating] e = exp_nonpositive(minus_magnitude(x))
    return e / (fma(e, e, e + e) + 1)


cdef inline vec[floating] logit(vec[floating] p) noexcept nogil:
    """log(p / (1 - p)). The gap 2p - 1 is exact wherever it is used. NaN outside [0, 1], for callers in C."""
    return where(smaller(p, -p + 1) >= 0, log_ratio(p, -p + 1, p + p - 1).value, vec[floating](NAN))


cdef inline vec[floating] binary_entropy(vec[floating] p) noexcept nogil:
    """-s log(s) - (1 - s) log1p(-s) for s = min(p, 1 - p), which is exact."""
    cdef vec[floating] s = smaller(p, -p + 1), rest = log1p_small(-s)
    return zero_where(s == 0, fma(s, rest - log_nonnegative(s), -rest))


cdef inline vec[floating] chance_loss(vec[floating] p, vec[floating] label, vec[floating] sign) noexcept nogil:
    """-log(p) for a label of 1 and -log1p(-p) for 0. 2 - chance is near enough to 1 / chance for a rounding error."""
    cdef vec[floating] start = -label + 1, chance = start + sign * p, lost = (start - chance) + sign * p
    return vec[floating](0) - fma(lost, -chance + 2, log_nonnegative(chance))


cdef inline vec[floating] of_one(Formula formula, vec[floating] x, floating divisor) noexcept nogil:
    if formula == SIGMOID:
        return sigmoid(x)
    if formula == LOG_SIGMOID:
        return vec[floating](0) - softplus(-x)
    if formula == SIGMOID_DERIVATIVE:
        return sigmoid_derivative(x)
    if formula == LOGIT:
        return logit(x)
    if formula == ODDS:
        return x / (-x + 1)
    return binary_entropy(x) / divisor


cdef inline vec[floating] of_two(
    Formula formula, vec[floating] x, vec[floating] y, bint labelled, floating divisor
) noexcept nogil:
    """A loss, or its slope in x. The margin is a logit signed by its label y, or else a score less its rival y."""
    cdef vec[floating] sign = y + y - 1 if labelled else vec[floating](1)
    cdef vec[floating] margin = x * sign if labelled else x - y
    if formula == MARGIN_LOSS:
        return softplus(-margin)
    if formula == MARGIN_SLOPE:
        return -sign * sigmoid(-margin) / divisor
    if formula == CHANCE_LOSS:
        return chance_loss(x, y, sign)
    return -sign / ((-y + 1 + margin) * divisor)


cdef inline void each(Formula formula, Span[floating] *span) noexcept nogil:
    cdef Strip[floating] xs = span.x, ys = span.y, out = span.out
    cdef floating divisor = span.divisor
    cdef bint labelled = span.readings[<int>Y] == LABELS
    cdef bint bounded = formula in (LOGIT, ODDS, BINARY_ENTROPY, CHANCE_LOSS, CHANCE_SLOPE)
    cdef vec[floating] x, y, z, w, stray = vec[floating](0)
    cdef Range[floating] seen
    cdef Py_ssize_t i = 0
    start_range(&seen)
    while formula < MARGIN_LOSS and i + 4 <= span.count:  # four chains of arithmetic overlap better than one
        x = of_one(formula, noted(&seen, read_ahead(xs, i)), divisor)
        y = of_one(formula, noted(&seen, read_ahead(xs, i + 1)), divisor)
        z = of_one(formula, noted(&seen, read_ahead(xs, i + 2)), divisor)
        w = of_one(formula, noted(&seen, read_ahead(xs, i + 3)), divisor)
        write(out, i, x)
        write(out, i + 1, y)
        write(out, i + 2, z)
        write(out, i + 3, w)
        i += 4
    for i in range(i, span.count):
        x = noted(&seen, read_ahead(xs, i))
        if formula < MARGIN_LOSS:
            write(out, i, of_one(formula, x, divisor))
        else:
            y = read(ys, i)
            stray = larger(stray, magnitude(y * (y - 1)))
            write(out, i, of_two(formula, x, y, labelled, divisor))
    if bounded and outside_unit_interval(&seen) or labelled and any_lane(stray > 0):
        span.fault = True


# One copy of the loop for each formula, with the choice compiled away.

cdef void each_sigmoid(Span[floating] *span, Tally[floating] *_tally) noexcept nogil:
    each(SIGMOID, span)


cdef void each_log_sigmoid(Span[floating] *span, Tally[floating] *_tally) noexcept nogil:
    each(LOG_SIGMOID, span)


cdef void each_sigmoid_derivative(Span[floating] *span, Tally[floating] *_tally) noexcept nogil:
    each(SIGMOID_DERIVATIVE, span)


cdef void each_logit(Span[floating] *span, Tally[floating] *_tally) noexcept nogil:
    each(LOGIT, span)


cdef void each_odds(Span[floating] *span, Tally[floating] *_tally) noexcept nogil:
    each(ODDS, span)


cdef void each_binary_entropy(Span[floating] *span, Tally[floating] *_tally) noexcept nogil:
    each(BINARY_ENTROPY, span)


cdef void each_margin_loss(Span[floating] *span, Tally[floating] *_tally) noexcept nogil:
    each(MARGIN_LOSS, span)


cdef void each_margin_slope(Span[floating] *span, Tally[floating] *_tally) noexcept nogil:
    each(MARGIN_SLOPE, span)


cdef void each_chance_loss(Span[floating] *span, Tally[floating] *_tally) noexcept nogil:
    each(CHANCE_LOSS, span)


cdef void each_chance_slope(Span[floating] *span, Tally[floating] *_tally) noexcept nogil:
    each(CHANCE_SLOPE, span)


cdef dict stages(floating _type):
    return {
        "sigmoid": dict(visit=<size_t>&each_sigmoid[floating], writes=True),
        "log_sigmoid": dict(visit=<size_t>&each_log_sigmoid[floating], writes=True),
        "sigmoid_derivative": dict(visit=<size_t>&each_sigmoid_derivative[floating], writes=True),
        "logit": dict(visit=<size_t>&each_logit[floating], writes=True),
        "odds": dict(visit=<size_t>&each_odds[floating], writes=True),
        "binary_entropy": dict(visit=<size_t>&each_binary_entropy[floating], writes=True),
        "margin_loss": dict(visit=<size_t>&each_margin_loss[floating], writes=True),
        "margin_slope": dict(visit=<size_t>&each_margin_slope[floating], writes=True),
        "chance_loss": dict(visit=<size_t>&each_chance_loss[floating], writes=True),
        "chance_slope": dict(visit=<size_t>&each_chance_slope[floating], writes=True),
    }


STAGES = stages[float](0), stages[double](0)

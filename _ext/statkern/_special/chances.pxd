"""Probabilities from each reading of an input, and the terms of the divergences between two of them."""

from cython cimport floating
from libc.float cimport DBL_MIN, FLT_MIN

from statkern._core.vector cimport (
    any_lane, exp_nonpositive, exp_tail, fma, log_nonnegative, magnitude, mask, vec, where, zero_unless, zero_where,
)
from statkern._special.double_word cimport quotient, scaled_exp
from statkern._special.log_ratio cimport LogRatio, log_ratio
from statkern._special.program cimport COUNTS, LOGITS, PROBABILITIES, Reading
from statkern._special.tally cimport Side, Sum, rounding_error, shifted

cdef cppclass Pair[T]:
    vec[T] p
    vec[T] q
    vec[T] gap  # p - q, to its own full precision
    vec[T] term  # p log(p / q) - p + q


cdef inline mask[floating] underflowed(vec[floating] p) noexcept nogil:
    return p < <floating>(FLT_MIN if sizeof(floating) == 4 else DBL_MIN)


cdef inline Sum[floating] exact_shift(vec[floating] x, vec[floating] top) noexcept nogil:
    cdef Sum[floating] shift
    shift.high = shifted(x, top)
    shift.low = rounding_error(x, -top, shift.high)
    shift.low = zero_unless(shift.low == shift.low, shift.low)
    return shift


cdef inline vec[floating] softmax_of(Sum[floating] shift, Side[floating] *side) noexcept nogil:
    cdef vec[floating] weight = exp_nonpositive(shift.high)
    return fma(weight, shift.low, weight) * (vec[floating](1) / side.total.high)


cdef inline Sum[floating] fine_weight(vec[floating] logit, Side[floating] *side) noexcept nogil:
    """Proportional to the logit's probability, with twice the type's digits."""
    return scaled_exp(exact_shift(logit, side.top))


cdef inline Sum[floating] chance(Reading reading, vec[floating] value, Side[floating] *side) noexcept nogil:
    """The probability of an entry. That of a count has a low part, so that normalising loses nothing."""
    cdef Sum[floating] p
    p.high = value
    p.low = vec[floating](0)
    if reading == LOGITS:
        p.high = softmax_of(exact_shift(value, side.top), side)
    elif reading == COUNTS:
        p = quotient(p, side.total)
    return p


cdef inline vec[floating] log_chance(
    Reading reading, vec[floating] value, Sum[floating] p, Side[floating] *side
) noexcept nogil:
    """Its logarithm, which is right even where the probability underflows."""
    if reading == PROBABILITIES:
        return log_nonnegative(value)
    if reading == LOGITS:
        return shifted(value, side.top) - side.log_total
    cdef mask[floating] lost = underflowed(p.high) & (value > 0)
    cdef vec[floating] found = log_nonnegative(p.high) + p.low  # p.low / p matters only where p is near 1
    return where(lost, log_nonnegative(value) - side.log_total, found) if any_lane(lost) else found


cdef inline vec[floating] kl_term(vec[floating] p, vec[floating] q, vec[floating] gap) noexcept nogil:
    """p log(p / q) - p + q, within 20 ULP and never negative. Near p = q its first-order parts cancel on paper."""
    cdef LogRatio[floating] ratio = log_ratio(p, q, gap)
    return where(ratio.near, fma(gap, ratio.z, p * ratio.cubic), zero_where(p == 0, p * ratio.value) - gap)


cdef inline vec[floating] js_term(vec[floating] p, vec[floating] q, vec[floating] gap) noexcept nogil:
    """Four times the term of the Jensen-Shannon divergence. Doubling, unlike halving, is exact for subnormals."""
    return kl_term(p + p, p + q, gap) + kl_term(q + q, p + q, -gap)


cdef inline Pair[floating] logit_pair(
    vec[floating] x, vec[floating] y, Side[floating] *x_side, Side[floating] *y_side, vec[floating] centre
) noexcept nogil:
    """With δ = log(p / q) taken from the logits without rounding, the term is p·h for h = exp(-δ) - 1 + δ."""
    cdef Sum[floating] a = exact_shift(x, x_side.top), b = exact_shift(y, y_side.top)
    cdef vec[floating] delta = ((a.high - b.high) - centre) + (a.low - b.low)
    cdef mask[floating] near = magnitude(delta) < 0.69
    # The series covers half of that range, and h(δ) = expm1(-δ/2)² + 2 h(δ/2).
    cdef vec[floating] half = delta * -0.5, h = half * half * exp_tail(half)
    cdef Pair[floating] pair
    h = fma(half + h, half + h, h + h)
    pair.p = softmax_of(a, x_side)
    pair.q = softmax_of(b, y_side)
    pair.gap = where(near, pair.p * (delta - h), pair.p - pair.q)
    pair.term = where(near, pair.p * h, zero_where(pair.p == 0, pair.p * delta) - pair.gap)
    return pair

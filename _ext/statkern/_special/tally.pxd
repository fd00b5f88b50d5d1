"""What a stage works with: a span of vectors, and a tally of what is known of each lane's row."""

from cython cimport floating

from statkern._core.vector cimport (
    any_lane, larger, load, mask, prefetch, smaller, store, vec, zero_unless, zero_where,
)
from statkern._special.program cimport X, Reading

cdef extern from *:
    """
    // A call would spill every vector register.
    #undef CYTHON_INLINE
    #define CYTHON_INLINE STK_INLINE
    """

cdef cppclass Strip[T]:  # the vectors of one operand
    T *data
    Py_ssize_t step
    Py_ssize_t ahead  # from each to what will be wanted later

cdef cppclass Span[T]:
    Strip[T] x  # for a stage of one input, whichever it was given
    Strip[T] y
    Strip[T] out
    Py_ssize_t out_ahead  # from each vector of x to results that will be written later
    Py_ssize_t count
    Reading readings[3]
    int side
    T divisor
    T scale
    bint fault  # set on bad input; Python then finds the place and words the error

cdef cppclass Sum[T]:  # high + low, with twice the digits of T
    vec[T] high
    vec[T] low

cdef cppclass Side[T]:  # what earlier stages found of one input
    vec[T] top
    Sum[T] total
    vec[T] log_total

cdef cppclass Tally[T]:
    # Cleared before each stage, and merged over lanes and threads after it.
    vec[T] peak
    Sum[T] first
    Sum[T] second
    Sum[T] third
    # Kept from stage to stage.
    Side[T] x
    Side[T] y
    vec[T] picked  # the entry at the row's label
    vec[T] centre
    vec[T] answer
    mask[T] settled

cdef cppclass Range[T]:
    vec[T] least
    vec[T] most


cdef inline vec[floating] read(Strip[floating] strip, Py_ssize_t i) noexcept nogil:
    return load(strip.data + i * strip.step)


cdef inline vec[floating] read_ahead(Strip[floating] strip, Py_ssize_t i) noexcept nogil:
    """`read` for a stage with much to compute, in which the next rows have time to reach the cache."""
    prefetch(strip.data + i * strip.step, strip.ahead)
    return read(strip, i)


cdef inline void write(Strip[floating] strip, Py_ssize_t i, vec[floating] value) noexcept nogil:
    store(strip.data + i * strip.step, value)


cdef inline Side[floating] *side_of(Span[floating] *span, Tally[floating] *tally) noexcept nogil:
    return &tally.x if span.side == X else &tally.y


cdef inline void clear(Sum[floating] *total) noexcept nogil:
    total.high = vec[floating](0)
    total.low = vec[floating](0)


cdef inline vec[floating] rounding_error(vec[floating] a, vec[floating] b, vec[floating] total) noexcept nogil:
    """a + b - total, exactly, for total = a + b as rounded (Knuth's two-sum). NaN if that is infinite."""
    cdef vec[floating] part = total - a
    return (a - (total - part)) + (b - part)


cdef inline void add(Sum[floating] *total, vec[floating] term) noexcept nogil:
    cdef vec[floating] high = total.high + term
    total.low = total.low + rounding_error(total.high, term, high)
    total.high = high


cdef inline void add_small(Sum[floating] *total, vec[floating] term) noexcept nogil:
    """`add` in half the steps. It is exact if the term is no larger than the total, and else may lose half its ULP.

    With non-negative terms each such loss doubles the total, so together they stay under 1 ULP of it.
    """
    cdef vec[floating] high = total.high + term
    total.low = total.low + (term - (high - total.high))
    total.high = high


cdef inline void tidy(Sum[floating] *total) noexcept nogil:
    """Make `high` the rounded value of the sum."""
    cdef vec[floating] low = zero_unless(total.low == total.low, total.low)
    total.low = vec[floating](0)
    add_small(total, low)


cdef inline void merge(Sum[floating] *total, vec[floating] high, vec[floating] low) noexcept nogil:
    total.low = total.low + low
    add(total, high)
    tidy(total)


cdef inline void start_range(Range[floating] *seen) noexcept nogil:
    seen.least = vec[floating](0)
    seen.most = vec[floating](0)


cdef inline vec[floating] noted(Range[floating] *seen, vec[floating] value) noexcept nogil:
    seen.least = smaller(seen.least, value)
    seen.most = larger(seen.most, value)
    return value


cdef inline bint outside_unit_interval(Range[floating] *seen) noexcept nogil:
    return any_lane((seen.least < 0) | (seen.most > 1))


cdef inline vec[floating] shifted(vec[floating] x, vec[floating] top) noexcept nogil:
    """x - top, and 0 where they are the same infinity, so that +inf logits share all the weight."""
    return zero_where(x == top, x - top)


cdef inline bint all_finite(vec[floating] x) noexcept nogil:
    return not any_lane(x - x != 0)

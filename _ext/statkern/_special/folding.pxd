"""Merge the parts of a row's tally: those in the lanes of a vector, and those of separate threads."""

from cython cimport floating

from statkern._core.vector cimport lanes, larger, swap_lanes
from statkern._special.program cimport Stage
from statkern._special.tally cimport Sum, Tally, add, merge, tidy


cdef inline void fold(Sum[floating] *total, Py_ssize_t width) noexcept nogil:
    """Leave the sum of all lanes in each."""
    cdef int level
    cdef Sum[floating] folded = total[0]
    for level in range(4):
        if 1 << level < width:
            folded.low = folded.low + swap_lanes(folded.low, 1 << level)
            add(&folded, swap_lanes(folded.high, 1 << level))
    tidy(&folded)
    total[0] = folded


cdef inline void fold_lanes(Tally[floating] *tally, const Stage *stage) noexcept nogil:
    cdef Py_ssize_t width = lanes(<floating *>NULL)
    cdef int level
    if stage.peaks:
        for level in range(4):
            if 1 << level < width:
                tally.peak = larger(tally.peak, swap_lanes(tally.peak, 1 << level))
    for level in range(stage.sums):
        fold(&tally.first if level == 0 else &tally.second if level == 1 else &tally.third, width)


cdef inline void absorb(Tally[floating] *tally, Tally[floating] *other) noexcept nogil:
    tally.peak = larger(tally.peak, other.peak)
    merge(&tally.first, other.first.high, other.first.low)
    merge(&tally.second, other.second.high, other.second.low)
    merge(&tally.third, other.third.high, other.third.low)

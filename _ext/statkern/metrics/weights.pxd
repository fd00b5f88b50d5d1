"""What the scans over weighted rows share."""
from libc.stdint cimport uint8_t

# A row has one float64 weight, or its uint8 count in each of LANES resamples. A loop over the lanes is one vector.
ctypedef fused weight_t:
    uint8_t
    double

cdef enum:
    LANES = 32

# An entry of a ranking is (row << FLAG_BITS) | flags. LAST marks the final row of a group of tied scores.
cdef enum:
    POSITIVE = 1
    LAST = 2
    FLAG_BITS = 2


cdef inline Py_ssize_t lanes_of(const weight_t *weights) noexcept nogil:
    if weight_t is uint8_t:
        return LANES
    else:
        return 1


cdef inline void add_compensated(double *total, double *lost, double term) noexcept nogil:
    """Kahan's step: a sum of terms of one sign stays within 2 ulp, however long."""
    cdef double corrected = term + lost[0]
    cdef double updated = total[0] + corrected
    lost[0] = corrected - (updated - total[0])
    total[0] = updated

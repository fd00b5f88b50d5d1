"""The areas under the ROC and precision-recall curves, in one scan of a ranking.

With TP and FP the weights of positives and negatives down to each LAST entry, and a prime for the one before:

    ROC AUC           = Σ (FP - FP') (TP + TP') / (2 P N)
    average precision = Σ (TP - TP') TP / (TP + FP) / P

Weights must be finite and not negative. Sums restart every CHUNK rows and the chunks are compensated, so the absolute
error stays under CHUNK ulp of 1 at any length. An area is NaN where a class that it needs has no weight.
"""
from libc.float cimport DBL_MIN
from libc.stdint cimport uint8_t, uint16_t, uint64_t
from libc.string cimport memset

from statkern._core.cache cimport prefetch
from statkern.metrics.weights cimport FLAG_BITS, LANES, LAST, POSITIVE, add_compensated, lanes_of, weight_t

cdef enum:
    CHUNK = 128  # CHUNK counts of up to 255 fit in 16 bits
    AHEAD = 64  # rows between asking for a weight and using it, to cover a miss of every cache

ctypedef fused partial_t:
    uint16_t
    double

cdef struct Sum:
    double total[LANES]
    double lost[LANES]

cdef struct Scan:
    Sum tp, fp, area
    double last_tp[LANES]
    double last_fp[LANES]


cdef inline Py_ssize_t accumulate(
    const uint64_t *entries, Py_ssize_t count, Py_ssize_t ahead, const weight_t *weights, partial_t *tps, partial_t *fps
) noexcept nogil:
    """Write the chunk's running weights at each LAST entry, then at its end. Returns the number of LAST entries."""
    cdef Py_ssize_t lanes = lanes_of(weights), points = 0, i, lane
    cdef partial_t tp[LANES]
    cdef partial_t fp[LANES]
    cdef partial_t weight, positive
    cdef weight_t one = 1
    cdef const weight_t *row = &one
    cdef uint64_t entry
    for lane in range(lanes):
        tp[lane] = fp[lane] = 0
    for i in range(count):
        entry = entries[i]
        positive = <int>(entry & POSITIVE)
        if lanes > 1 or weights != NULL:
            prefetch(weights + (entries[i + ahead] >> FLAG_BITS) * lanes)
            row = weights + (entry >> FLAG_BITS) * lanes
        for lane in range(lanes):
            weight = <partial_t>row[lane]
            tp[lane] += weight * positive
            fp[lane] += weight - weight * positive
            tps[points * lanes + lane] = tp[lane]
            fps[points * lanes + lane] = fp[lane]
        points += (entry & LAST) // LAST  # no branch: ties fall at random
    for lane in range(lanes):
        tps[points * lanes + lane] = tp[lane]
        fps[points * lanes + lane] = fp[lane]
    return points


cdef inline void integrate(
    Scan *scan, const partial_t *tps, const partial_t *fps, Py_ssize_t points, Py_ssize_t lanes, bint precision
) noexcept nogil:
    """Add the area under one chunk's points."""
    cdef double area[LANES]
    cdef double tp, fp
    cdef Py_ssize_t point, lane
    for lane in range(lanes):
        area[lane] = 0
    for point in range(points):
        for lane in range(lanes):
            tp = scan.tp.total[lane] + tps[point * lanes + lane]
            fp = scan.fp.total[lane] + fps[point * lanes + lane]
            if precision:
                area[lane] += (tp - scan.last_tp[lane]) * (tp / (tp + fp + DBL_MIN))  # 0, not NaN, above all weight
            else:
                area[lane] += (fp - scan.last_fp[lane]) * (tp + scan.last_tp[lane])
            scan.last_tp[lane] = tp
            scan.last_fp[lane] = fp
    for lane in range(lanes):
        add_compensated(&scan.area.total[lane], &scan.area.lost[lane], area[lane])
        add_compensated(&scan.tp.total[lane], &scan.tp.lost[lane], tps[points * lanes + lane])
        add_compensated(&scan.fp.total[lane], &scan.fp.lost[lane], fps[points * lanes + lane])


def fill_areas(const uint64_t[::1] entries, const weight_t[:, ::1] weights, bint precision, double[:, ::1] out):
    """Write each lane's area in ``out[0]`` and its weight of positives in ``out[1]``. Empty weights mean all 1."""
    cdef const weight_t *first = &weights[0, 0] if weights.shape[0] else NULL
    cdef Py_ssize_t n = entries.shape[0], lanes = lanes_of(first), start = 0, count, ahead, points, lane
    cdef uint16_t counted[2][(CHUNK + 1) * LANES]
    cdef double weighed[2][CHUNK + 1]
    cdef Scan scan
    if weights.shape[1] != lanes or out.shape[1] != lanes:
        raise ValueError(f"the weights must have {lanes} lanes")
    with nogil:
        memset(&scan, 0, sizeof(scan))
        while start < n:
            count = min(<Py_ssize_t>CHUNK, n - start)
            ahead = min(<Py_ssize_t>AHEAD, n - start - count)
            if weight_t is uint8_t:
                points = accumulate(&entries[start], count, ahead, first, &counted[0][0], &counted[1][0])
                integrate(&scan, &counted[0][0], &counted[1][0], points, lanes, precision)
            else:
                points = accumulate(&entries[start], count, ahead, first, &weighed[0][0], &weighed[1][0])
                integrate(&scan, &weighed[0][0], &weighed[1][0], points, lanes, precision)
            start += count
        for lane in range(lanes):
            out[0, lane] = scan.area.total[lane] / scan.last_tp[lane] / (1 if precision else 2 * scan.last_fp[lane])
            out[1, lane] = scan.last_tp[lane]

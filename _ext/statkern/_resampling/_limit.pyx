"""The two loops behind the bootstrap's limit: find the frequencies that matter, and summarise data for them."""

from libc.math cimport fabs, sqrt
from libc.stdint cimport int64_t

cdef enum:
    LANES = 8
    FIRST_PREFIX = 64
    MOMENTS = 8


cdef inline double nearest_integer(double x) noexcept nogil:
    # For |x| < 2^51. Unlike rint, this vectorises on every instruction set.
    return (x + 6755399441055744.0) - 6755399441055744.0


cdef inline double squared_distance(const double* gaps, Py_ssize_t count, double frequency) noexcept nogil:
    # The squared distance from frequency·gaps to the nearest point with whole coordinates.
    cdef double sums[LANES]
    cdef double turn, total = 0
    cdef Py_ssize_t i, lane
    for lane in range(LANES):
        sums[lane] = 0
    for i in range(count // LANES):
        for lane in range(LANES):
            turn = frequency * gaps[i * LANES + lane]
            turn -= nearest_integer(turn)
            sums[lane] += turn * turn
    for lane in range(LANES):
        total += sums[lane]
    return total


def screen(const double[::1] gaps, const double[::1] lengths, double radius, int64_t top, int64_t highest,
           int64_t work, int64_t[::1] live):
    """List each j in 1..top for which j·gaps may lie within `radius` of a point with whole coordinates.

    `gaps` is padded with zeros to a multiple of 8, and lengths[i] is the norm of gaps[:i + 1]. The distance on any
    prefix is a lower bound that moves by at most the prefix's norm per step, so one look rules out a run of j.
    Returns the count, or -1 if a j over `highest` is live, `live` is too short, or `work` terms are not enough.
    """
    cdef Py_ssize_t size = gaps.shape[0], used, more, count = 0
    cdef int64_t j = 1, last
    cdef double squared, distance
    with nogil:
        while j <= top:
            used, squared = 0, 0
            while used < size and squared < 2.25 * radius * radius:
                more = min(max(used, <Py_ssize_t>FIRST_PREFIX), size - used)
                squared += squared_distance(&gaps[used], more, <double>j)
                used += more
            distance = sqrt(squared)
            last = j + <int64_t>min(fabs(distance - radius) / lengths[used - 1], <double>(top - j))
            work -= used + 2 * LANES
            if work < 0 or (distance <= radius and (last > highest or count + last - j >= live.shape[0])):
                count = -1
                break
            while distance <= radius and j <= last:
                live[count] = j
                count += 1
                j += 1
            j = last + 1
    return count


def bin_moments(const double[::1] values, double origin, double width, double[:, ::1] table, double[::1] outside):
    """Add to each bin's row the powers 0..7 of its values' offsets from its centre, in half widths.

    The middle row is centred on `origin`. Values beyond the table go to `outside`; returns their count.
    """
    cdef Py_ssize_t i, count = 0, middle = table.shape[0] // 2
    cdef double position, centre, u, u2, u3, u4, per_width = 1 / width
    cdef double* row
    with nogil:
        for i in range(values.shape[0]):
            position = (values[i] - origin) * per_width
            if fabs(position) > middle:
                outside[count] = values[i]
                count += 1
                continue
            centre = nearest_integer(position)
            row = &table[middle, 0] + MOMENTS * <Py_ssize_t>centre
            u = 2 * (position - centre)
            u2 = u * u
            u3 = u2 * u
            u4 = u2 * u2
            row[0] += 1
            row[1] += u
            row[2] += u2
            row[3] += u3
            row[4] += u4
            row[5] += u4 * u
            row[6] += u4 * u2
            row[7] += u4 * u3
    return count

"""Loops over class numbers 0, 1, ..., K - 1. A `table` has a row of K entries for each distribution."""

from libc.stdint cimport int64_t

from statkern._core.search cimport TOGETHER, count_passed

ctypedef fused label_t:
    int64_t
    double


cdef inline bint is_class(label_t x, Py_ssize_t classes) noexcept nogil:
    if label_t is double:
        return 0 <= x < classes and <Py_ssize_t>x == x
    else:
        return <size_t>x < <size_t>classes


def count(const label_t[::1] labels, const double[::1] weights, double[:, ::1] counts):
    """Add each label's weight, or 1, to its row. Returns False at the first label that has none.

    Labels take turns among the columns, of which there are 1 or 8, so that repeats do not wait on each other.
    """
    cdef Py_ssize_t i = 0, n = labels.shape[0], classes = counts.shape[0], turns = counts.shape[1], turn
    cdef double *cells = &counts[0, 0]
    cdef bint weighted = weights is not None, valid = True
    with nogil:
        while turns == 8 and not weighted and i + 8 <= n and valid:
            for turn in range(8):
                if not is_class(labels[i + turn], classes):
                    valid = False
                    break
                cells[8 * <Py_ssize_t>labels[i + turn] + turn] += 1
            i += 8
        while i < n and valid:
            valid = is_class(labels[i], classes)
            if valid:
                cells[turns * <Py_ssize_t>labels[i] + (i & (turns - 1))] += weights[i] if weighted else 1
            i += 1
    return valid


cdef inline double entry(const double *row, Py_ssize_t classes, label_t label, double otherwise) noexcept nogil:
    if is_class(label, classes):
        return row[<Py_ssize_t>label]
    return otherwise if label == label else label


def look_up(
    const double[:, ::1] table, double otherwise, const label_t[::1] x, const double[::1] rows, double[::1] out
):
    """out = table[rows, x], with `otherwise` where x is no class and NaN where it is NaN. Length 1 broadcasts."""
    cdef Py_ssize_t i, k, classes = table.shape[1], x_step = x.shape[0] > 1, whole = out.shape[0] // 8 * 8
    cdef const double *row = &table[<Py_ssize_t>rows[0], 0]
    with nogil:
        if rows.shape[0] == 1:
            for i in range(0, whole, 8):  # unrolled, or the loop's own branch takes as long as the look-up
                for k in range(8):
                    out[i + k] = entry(row, classes, x[i + k], otherwise)
            for i in range(whole, out.shape[0]):
                out[i] = entry(row, classes, x[i], otherwise)
        else:
            for i in range(out.shape[0]):
                out[i] = entry(&table[<Py_ssize_t>rows[i], 0], classes, x[i * x_step], otherwise)


def first_reaching(const double[:, ::1] table, const double[::1] levels, const double[::1] rows, double[::1] out):
    """The first column at which a rising row reaches each level, or else the last. NaN stays. Length 1 broadcasts."""
    cdef Py_ssize_t level_step = levels.shape[0] > 1, row_step = rows.shape[0] > 1, start = 0, count, i
    cdef int64_t[TOGETHER] places
    cdef const double *level
    with nogil:
        while start < out.shape[0]:
            count = min(out.shape[0] - start, <Py_ssize_t>TOGETHER) if level_step and not row_step else 1
            level = &levels[start * level_step]
            count_passed(&table[<Py_ssize_t>rows[start * row_step], 0], table.shape[1] - 1, level, count, False, places)
            for i in range(count):
                out[start + i] = places[i] if level[i] == level[i] else level[i]
            start += count

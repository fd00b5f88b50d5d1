from statkern._special.program cimport Program


cdef class Kernel:
    cdef Program programs[2]  # for float32 and float64
    cdef readonly tuple names, readings
    cdef readonly bint reduces, elementwise, checks
    cdef double nanoseconds
    cdef readonly double of_nothing


# One contiguous row, for callers in C. The result goes to `out`: n values, or one if the kernel reduces.
# Returns whether the input was bad.
cdef bint run_row(
    const Program *program, size_t itemsize, const void *x, const void *y, void *out, Py_ssize_t n
) noexcept nogil

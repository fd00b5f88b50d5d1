"""Let Ctrl-C into a long loop that runs without the GIL."""
from cpython.exc cimport PyErr_CheckSignals


cdef inline int pace(Py_ssize_t *work, Py_ssize_t steps) except -1 nogil:
    """Count steps of a few nanoseconds, and look for a signal after every four million."""
    work[0] += steps
    if work[0] >= 1 << 22:
        work[0] = 0
        with gil:
            PyErr_CheckSignals()
    return 0

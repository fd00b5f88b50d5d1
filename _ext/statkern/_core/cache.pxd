"""Ask for memory ahead of its use. Loops over vectors have `prefetch` in vector.pxd."""

cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void *address)

from libc.stdint cimport int64_t


cdef double signed_rank_cdf(const int64_t *ranks, Py_ssize_t n, int64_t w) noexcept nogil

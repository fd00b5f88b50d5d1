"""statkern's kernels for other compiled code: `from statkern.cython_api cimport softmax`.

They are the loops that the Python functions run, on the same instruction set. None takes the GIL, starts a thread or
raises: bad input gives NaN. Arrays are contiguous, and `out` may be `x` itself. See docs/backend.md.
"""
from libc.stdint cimport int64_t, uint64_t

cdef double sigmoid(double x) noexcept nogil
cdef double log_sigmoid(double x) noexcept nogil
cdef double logit(double x) noexcept nogil
cdef void sigmoid_row(const double *x, double *out, Py_ssize_t n) noexcept nogil
cdef void log_sigmoid_row(const double *x, double *out, Py_ssize_t n) noexcept nogil
cdef void logit_row(const double *x, double *out, Py_ssize_t n) noexcept nogil
cdef void softmax(const double *x, double *out, Py_ssize_t n) noexcept nogil
cdef double logsumexp(const double *x, Py_ssize_t n) noexcept nogil
cdef double entropy(const double *p, Py_ssize_t n) noexcept nogil
cdef double kl_divergence(const double *p, const double *q, Py_ssize_t n) noexcept nogil

cdef float sigmoid_f32(float x) noexcept nogil
cdef float log_sigmoid_f32(float x) noexcept nogil
cdef float logit_f32(float x) noexcept nogil
cdef void sigmoid_row_f32(const float *x, float *out, Py_ssize_t n) noexcept nogil
cdef void log_sigmoid_row_f32(const float *x, float *out, Py_ssize_t n) noexcept nogil
cdef void logit_row_f32(const float *x, float *out, Py_ssize_t n) noexcept nogil
cdef void softmax_f32(const float *x, float *out, Py_ssize_t n) noexcept nogil
cdef float logsumexp_f32(const float *x, Py_ssize_t n) noexcept nogil
cdef float entropy_f32(const float *p, Py_ssize_t n) noexcept nogil
cdef float kl_divergence_f32(const float *p, const float *q, Py_ssize_t n) noexcept nogil

# The chance that a random subset of the ranks sums to at most w. Double mid-ranks, and w, to make them whole.
cdef double signed_rank_cdf(const int64_t *ranks, Py_ssize_t n, int64_t w) noexcept nogil

# The sums of bootstrap resamples `first` to `first + count - 1` of finite values. Returns 0, or -1 if out of memory.
cdef int resampled_sums(
    const double *values, Py_ssize_t n, uint64_t key, int64_t first, Py_ssize_t count, double *out,
) noexcept nogil

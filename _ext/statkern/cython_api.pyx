"""The public Cython API. Each function passes its call on to the build of the kernel that this CPU runs."""
from libc.stdint cimport int64_t, uint64_t

from statkern._significance cimport _signed_rank

from statkern._resampling.kernels import draws as _draws
from statkern._special import _row_calls

ctypedef void (*Map64)(const double *, double *, Py_ssize_t) noexcept nogil
ctypedef void (*Map32)(const float *, float *, Py_ssize_t) noexcept nogil
ctypedef double (*Fold64)(const double *, Py_ssize_t) noexcept nogil
ctypedef float (*Fold32)(const float *, Py_ssize_t) noexcept nogil
ctypedef double (*Pair64)(const double *, const double *, Py_ssize_t) noexcept nogil
ctypedef float (*Pair32)(const float *, const float *, Py_ssize_t) noexcept nogil
ctypedef int (*Sums)(const double *, Py_ssize_t, uint64_t, int64_t, Py_ssize_t, double *) noexcept nogil

cdef dict address = _row_calls.entry_points() | _draws.entry_points()
cdef Map64 run_sigmoid_f64 = <Map64><size_t>address["sigmoid_f64"]
cdef Map64 run_log_sigmoid_f64 = <Map64><size_t>address["log_sigmoid_f64"]
cdef Map64 run_logit_f64 = <Map64><size_t>address["logit_f64"]
cdef Map64 run_softmax_f64 = <Map64><size_t>address["softmax_f64"]
cdef Fold64 run_logsumexp_f64 = <Fold64><size_t>address["logsumexp_f64"]
cdef Fold64 run_entropy_f64 = <Fold64><size_t>address["entropy_f64"]
cdef Pair64 run_kl_divergence_f64 = <Pair64><size_t>address["kl_divergence_f64"]
cdef Map32 run_sigmoid_f32 = <Map32><size_t>address["sigmoid_f32"]
cdef Map32 run_log_sigmoid_f32 = <Map32><size_t>address["log_sigmoid_f32"]
cdef Map32 run_logit_f32 = <Map32><size_t>address["logit_f32"]
cdef Map32 run_softmax_f32 = <Map32><size_t>address["softmax_f32"]
cdef Fold32 run_logsumexp_f32 = <Fold32><size_t>address["logsumexp_f32"]
cdef Fold32 run_entropy_f32 = <Fold32><size_t>address["entropy_f32"]
cdef Pair32 run_kl_divergence_f32 = <Pair32><size_t>address["kl_divergence_f32"]
cdef Sums run_resampled_sums = <Sums><size_t>address["resampled_sums"]


cdef double sigmoid(double x) noexcept nogil:
    sigmoid_row(&x, &x, 1)
    return x


cdef double log_sigmoid(double x) noexcept nogil:
    log_sigmoid_row(&x, &x, 1)
    return x


cdef double logit(double x) noexcept nogil:
    logit_row(&x, &x, 1)
    return x


cdef void sigmoid_row(const double *x, double *out, Py_ssize_t n) noexcept nogil:
    run_sigmoid_f64(x, out, n)


cdef void log_sigmoid_row(const double *x, double *out, Py_ssize_t n) noexcept nogil:
    run_log_sigmoid_f64(x, out, n)


cdef void logit_row(const double *x, double *out, Py_ssize_t n) noexcept nogil:
    run_logit_f64(x, out, n)


cdef void softmax(const double *x, double *out, Py_ssize_t n) noexcept nogil:
    run_softmax_f64(x, out, n)


cdef double logsumexp(const double *x, Py_ssize_t n) noexcept nogil:
    return run_logsumexp_f64(x, n)


cdef double entropy(const double *p, Py_ssize_t n) noexcept nogil:
    return run_entropy_f64(p, n)


cdef double kl_divergence(const double *p, const double *q, Py_ssize_t n) noexcept nogil:
    return run_kl_divergence_f64(p, q, n)


cdef float sigmoid_f32(float x) noexcept nogil:
    sigmoid_row_f32(&x, &x, 1)
    return x


cdef float log_sigmoid_f32(float x) noexcept nogil:
    log_sigmoid_row_f32(&x, &x, 1)
    return x


cdef float logit_f32(float x) noexcept nogil:
    logit_row_f32(&x, &x, 1)
    return x


cdef void sigmoid_row_f32(const float *x, float *out, Py_ssize_t n) noexcept nogil:
    run_sigmoid_f32(x, out, n)


cdef void log_sigmoid_row_f32(const float *x, float *out, Py_ssize_t n) noexcept nogil:
    run_log_sigmoid_f32(x, out, n)


cdef void logit_row_f32(const float *x, float *out, Py_ssize_t n) noexcept nogil:
    run_logit_f32(x, out, n)


cdef void softmax_f32(const float *x, float *out, Py_ssize_t n) noexcept nogil:
    run_softmax_f32(x, out, n)


cdef float logsumexp_f32(const float *x, Py_ssize_t n) noexcept nogil:
    return run_logsumexp_f32(x, n)


cdef float entropy_f32(const float *p, Py_ssize_t n) noexcept nogil:
    return run_entropy_f32(p, n)


cdef float kl_divergence_f32(const float *p, const float *q, Py_ssize_t n) noexcept nogil:
    return run_kl_divergence_f32(p, q, n)


cdef double signed_rank_cdf(const int64_t *ranks, Py_ssize_t n, int64_t w) noexcept nogil:
    return _signed_rank.signed_rank_cdf(ranks, n, w)


cdef int resampled_sums(
    const double *values, Py_ssize_t n, uint64_t key, int64_t first, Py_ssize_t count, double *out,
) noexcept nogil:
    return run_resampled_sums(values, n, key, first, count, out)

"""The kernels as plain C functions of one contiguous row, for the public Cython API. Bad input gives NaN."""

from cython cimport floating
from libc.math cimport NAN

from statkern._special._job cimport Kernel, run_row

from statkern._special import elementwise, information, logits

cdef Kernel SIGMOID = elementwise.SIGMOID, LOG_SIGMOID = elementwise.LOG_SIGMOID, LOGIT = elementwise.LOGIT
cdef Kernel SOFTMAX = logits.SOFTMAX, LOGSUMEXP = logits.LOGSUMEXP
cdef Kernel ENTROPY = information.kernel_for("entropy", False, False), KL = information.kernel_for("kl", False, False)


cdef inline bint run(Kernel kernel, const floating *x, const floating *y, floating *out, Py_ssize_t n) noexcept nogil:
    return run_row(&kernel.programs[sizeof(floating) // 8], sizeof(floating), x, y, out, n)


cdef inline floating answer(Kernel kernel, const floating *x, const floating *y, Py_ssize_t n) noexcept nogil:
    cdef floating value
    return NAN if run(kernel, x, y, &value, n) else value


cdef void sigmoid(const floating *x, floating *out, Py_ssize_t n) noexcept nogil:
    run(SIGMOID, x, x, out, n)


cdef void log_sigmoid(const floating *x, floating *out, Py_ssize_t n) noexcept nogil:
    run(LOG_SIGMOID, x, x, out, n)


cdef void logit(const floating *p, floating *out, Py_ssize_t n) noexcept nogil:
    run(LOGIT, p, p, out, n)


cdef void softmax(const floating *x, floating *out, Py_ssize_t n) noexcept nogil:
    run(SOFTMAX, x, x, out, n)


cdef floating logsumexp(const floating *x, Py_ssize_t n) noexcept nogil:
    return answer(LOGSUMEXP, x, x, n)


cdef floating entropy(const floating *p, Py_ssize_t n) noexcept nogil:
    return answer(ENTROPY, p, p, n)


cdef floating kl_divergence(const floating *p, const floating *q, Py_ssize_t n) noexcept nogil:
    return answer(KL, p, q, n)


cdef dict addresses(floating _type, str suffix):
    return {
        "sigmoid" + suffix: <size_t>&sigmoid[floating],
        "log_sigmoid" + suffix: <size_t>&log_sigmoid[floating],
        "logit" + suffix: <size_t>&logit[floating],
        "softmax" + suffix: <size_t>&softmax[floating],
        "logsumexp" + suffix: <size_t>&logsumexp[floating],
        "entropy" + suffix: <size_t>&entropy[floating],
        "kl_divergence" + suffix: <size_t>&kl_divergence[floating],
    }


def entry_points():
    """The address of each function, by its name and `_f32` or `_f64`."""
    return addresses[float](0, "_f32") | addresses[double](0, "_f64")

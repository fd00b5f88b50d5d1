# cython: boundscheck=False, wraparound=False, language_level=3
"""Another package's loop over rows, for test_cython_api.py."""
from statkern.cython_api cimport entropy, kl_divergence, logsumexp, sigmoid_row, softmax, softmax_f32


def softmax_rows_f32(const float[:, ::1] x, float[:, ::1] out):
    cdef Py_ssize_t i
    for i in range(x.shape[0]):
        softmax_f32(&x[i, 0], &out[i, 0], x.shape[1])


def each_row(str name, const double[:, ::1] x, const double[:, ::1] y, double[:, ::1] out):
    cdef Py_ssize_t i, n = x.shape[1]
    cdef int kernel = ["softmax", "sigmoid", "logsumexp", "entropy", "kl_divergence"].index(name)
    with nogil:
        for i in range(x.shape[0]):
            if kernel == 0:
                softmax(&x[i, 0], &out[i, 0], n)
            elif kernel == 1:
                sigmoid_row(&x[i, 0], &out[i, 0], n)
            elif kernel == 2:
                out[0, i] = logsumexp(&x[i, 0], n)
            elif kernel == 3:
                out[0, i] = entropy(&x[i, 0], n)
            else:
                out[0, i] = kl_divergence(&x[i, 0], &y[i, 0], n)

# cython: boundscheck=False, wraparound=False, cdivision=True
"""How much the members of an ensemble disagree about each example."""
import numpy as np

from statkern.cython_api cimport entropy, softmax


def disagreement(const double[:, :, ::1] logits):
    """The entropy of the mean prediction less the mean entropy, in nats, from logits of examples × members × classes.

    Only two rows of probabilities exist at a time, and the loop holds no GIL.
    """
    cdef Py_ssize_t members = logits.shape[1], classes = logits.shape[2], example, member, k
    if members == 0 or classes == 0:
        raise ValueError("logits needs at least one member and one class")
    cdef double[::1] p = np.empty(classes), mean = np.empty(classes), out = np.zeros(logits.shape[0])
    with nogil:
        for example in range(logits.shape[0]):
            mean[:] = 0
            for member in range(members):
                softmax(&logits[example, member, 0], &p[0], classes)
                out[example] -= entropy(&p[0], classes) / members
                for k in range(classes):
                    mean[k] += p[k] / members
            out[example] += entropy(&mean[0], classes)
    return np.asarray(out)

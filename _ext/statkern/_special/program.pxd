"""How a kernel and its arrays are described to the code that walks through them.

A kernel is a short list of stages, each one pass over a row: softmax is peak, weigh, rescale. A stage sees only whole
vectors, and never learns whether their lanes lie along one row or across several.
"""

from libc.stdint cimport int64_t

cdef enum:
    X = 0
    Y = 1
    OUT = 2  # a result for each element
    ANSWERS = 3  # a result for each row
    MOST_STAGES = 6

cdef enum Reading:  # what an input's numbers mean, in the order of READINGS in _job.pyx
    VALUES
    PROBABILITIES
    COUNTS
    LOGITS
    LABELS

cdef struct Stage:
    size_t visit  # takes a Span of vectors into a Tally
    size_t settle  # draws conclusions from a row's Tally, and returns whether the row is finished; or 0
    int reads  # bit j is set if the stage reads operand j
    bint writes
    int sums  # how many of the Tally's sums it adds to
    bint peaks
    int side  # X or Y, for a stage that works on either

cdef struct Program:
    Stage stages[MOST_STAGES]
    int count
    Reading readings[3]

cdef struct Grid:  # groups × rows × length; strides count elements
    void *data[4]  # NULL where an operand is absent
    Py_ssize_t group_stride[4]
    Py_ssize_t row_stride[4]
    Py_ssize_t step[4]
    Py_ssize_t groups, rows, length
    const int64_t *labels  # an index into each row of the one group, or NULL
    double divisor  # a temperature, the log of a base or a number of examples
    double scale  # of the gradient of a row's loss
    bint across  # whether each lane has a row of its own
    Py_ssize_t width  # the rows that are walked together, as one panel
    Py_ssize_t panels

cdef enum:  # the flags that a walk returns
    FAULT = 1
    FINISHED = 2

cdef struct Walker:  # the addresses of the functions of _walk.pyx for one type
    size_t plan
    size_t run
    size_t sweep_segment
    size_t settle_segments
    Py_ssize_t tally_bytes  # for one panel

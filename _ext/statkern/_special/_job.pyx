"""Bind a kernel to arrays. The work itself is done by the active build of _walk.pyx."""

cimport numpy as cnp
from cython cimport floating
from libc.stdint cimport int64_t
from libc.string cimport memset

from statkern._special.program cimport ANSWERS, FAULT, FINISHED, MOST_STAGES, OUT, X, Y, Grid, Program, Walker

from statkern._core.cpu import load_build

cnp.import_array()

ctypedef void (*Plan)(Grid *, void *) noexcept nogil
ctypedef int (*Run)(const Program *, const Grid *, Py_ssize_t, Py_ssize_t, void *) noexcept nogil
ctypedef int (*Sweep)(const Program *, const Grid *, Py_ssize_t, int, Py_ssize_t, Py_ssize_t, void *) noexcept nogil
ctypedef int (*Settle)(const Program *, const Grid *, Py_ssize_t, int, void *, Py_ssize_t) noexcept nogil

cdef enum:
    ONE_TASK = 1 << 19  # elements: a few tenths of a millisecond
    WORTH_RELEASING_GIL = 4096
    ALIGNMENT = 64

TASK_SIZE = ONE_TASK
READINGS = ("values", "probabilities", "counts", "logits", "labels")

cdef Walker walkers[2]
walkers[0], walkers[1] = load_build("statkern._special._walk").WALKERS


class Fault(Exception):
    """A kernel met bad input. The caller finds the place and words the error."""


cdef class Kernel:
    """A list of stages for each type, and how it reads its one or two inputs."""

    def __init__(self, stages, dict inputs, double nanoseconds, double of_nothing):
        cdef int wide, j
        if len(stages[0]) > MOST_STAGES:
            raise ValueError(f"a kernel has at most {MOST_STAGES} stages")
        self.names, self.readings = tuple(inputs), tuple(inputs.values())
        self.reduces = not stages[0][len(stages[0]) - 1]["writes"]
        self.elementwise = not self.reduces and len(stages[0]) == 1
        self.checks = not set(self.readings) <= {"values", "logits"}
        self.nanoseconds, self.of_nothing = nanoseconds, of_nothing
        for wide in range(2):
            self.programs[wide].count = len(stages[wide])
            for j, stage in enumerate(stages[wide]):
                self.programs[wide].stages[j] = stage
            for j, reading in enumerate(self.readings):
                self.programs[wide].readings[j] = READINGS.index(reading)

    def direct(self, x, y, axis, double divisor, out):
        """The result for small C-contiguous float arrays. None for any other input, or a bad one."""
        if not is_plain(x):
            return None
        cdef cnp.ndarray array = <cnp.ndarray>x
        cdef int ndim = cnp.PyArray_NDIM(array), kind = cnp.PyArray_TYPE(array), first = 0, stop = ndim, i, kept = 0
        cdef cnp.npy_intp *shape = cnp.PyArray_DIMS(array)
        cdef cnp.npy_intp result_shape[64]
        cdef Py_ssize_t size = cnp.PyArray_SIZE(array), inner = 1
        cdef Grid grid
        if not 0 < size <= ONE_TASK or len(self.names) == 2 and not matches(y, kind, ndim, shape):
            return None
        if axis is not None:
            if type(axis) is not int or not -ndim <= axis < ndim:
                return None
            first = (<int>axis + ndim) % ndim
            stop = first + 1
        memset(&grid, 0, sizeof(grid))
        grid.groups = grid.length = 1
        for i in range(ndim):
            if i < first:
                grid.groups *= shape[i]
            elif i < stop:
                grid.length *= shape[i]
            else:
                inner *= shape[i]
            if not (self.reduces and first <= i < stop):
                result_shape[kept] = shape[i]
                kept += 1
        result = out
        if out is None:
            result = cnp.PyArray_SimpleNew(kept, result_shape, kind)
        elif not (matches(out, kind, kept, result_shape) and cnp.PyArray_ISWRITEABLE(<cnp.ndarray>out)):
            return None
        elif overlap(out, x) and (out is not x or self.reduces or self.checks) or y is not None and overlap(out, y):
            return None
        grid.rows, grid.divisor = inner, divisor
        attach(&grid, X, cnp.PyArray_DATA(array), grid.length * inner, inner, 1)
        if y is not None:
            attach(&grid, Y, cnp.PyArray_DATA(<cnp.ndarray>y), grid.length * inner, inner, 1)
        if self.reduces:
            attach(&grid, ANSWERS, cnp.PyArray_DATA(<cnp.ndarray>result), inner, 0, 1)
        else:
            attach(&grid, OUT, cnp.PyArray_DATA(<cnp.ndarray>result), grid.length * inner, inner, 1)
        cdef int wide = kind == cnp.NPY_DOUBLE, flags
        plan(&grid, wide)
        if size < WORTH_RELEASING_GIL:
            flags = (<Run>walkers[wide].run)(&self.programs[wide], &grid, 0, grid.panels, NULL)
        else:
            with nogil:
                flags = (<Run>walkers[wide].run)(&self.programs[wide], &grid, 0, grid.panels, NULL)
        if flags & FAULT:
            return None
        if kept == 0 and out is None:
            return cnp.PyArray_ToScalar(cnp.PyArray_DATA(<cnp.ndarray>result), <cnp.ndarray>result)
        return result


cdef inline bint is_plain(object x) noexcept:
    return (
        cnp.PyArray_CheckExact(x)
        and cnp.PyArray_TYPE(<cnp.ndarray>x) in (cnp.NPY_FLOAT, cnp.NPY_DOUBLE)
        and cnp.PyArray_ISCARRAY_RO(<cnp.ndarray>x)  # contiguous, aligned and in native byte order
    )


cdef inline bint matches(object x, int kind, int ndim, cnp.npy_intp *shape) noexcept:
    return (
        is_plain(x)
        and cnp.PyArray_TYPE(<cnp.ndarray>x) == kind
        and cnp.PyArray_NDIM(<cnp.ndarray>x) == ndim
        and cnp.PyArray_CompareLists(cnp.PyArray_DIMS(<cnp.ndarray>x), shape, ndim)
    )


cdef inline bint overlap(cnp.ndarray a, cnp.ndarray b) noexcept:
    cdef size_t a_start = <size_t>cnp.PyArray_DATA(a), b_start = <size_t>cnp.PyArray_DATA(b)
    return a_start < b_start + cnp.PyArray_NBYTES(b) and b_start < a_start + cnp.PyArray_NBYTES(a)


cdef inline void attach(
    Grid *grid, int operand, const void *data, Py_ssize_t group_stride, Py_ssize_t step, Py_ssize_t row_stride
) noexcept nogil:
    grid.data[operand] = <void *>data
    grid.group_stride[operand] = group_stride
    grid.step[operand] = step
    grid.row_stride[operand] = row_stride


cdef void attach_view(Grid *grid, int operand, const floating[:, :, :] view):
    cdef Py_ssize_t size = sizeof(floating)
    attach(grid, operand, &view[0, 0, 0], view.strides[0] // size, view.strides[1] // size, view.strides[2] // size)


cdef inline void plan(Grid *grid, int wide) noexcept nogil:
    """Exchange groups and rows if the rows are too few to fill a vector, then let the build choose its walk."""
    cdef int j
    if grid.groups > grid.rows and (grid.rows < 3 or grid.rows < 8 and grid.length <= 32):
        grid.groups, grid.rows = grid.rows, grid.groups
        for j in range(4):
            grid.group_stride[j], grid.row_stride[j] = grid.row_stride[j], grid.group_stride[j]
    (<Plan>walkers[wide].plan)(grid, NULL)


cdef Grid ONE_ROW  # copying this is quicker than clearing a new one
ONE_ROW.groups = ONE_ROW.rows = ONE_ROW.width = ONE_ROW.panels = 1
ONE_ROW.divisor = 1


cdef bint run_row(
    const Program *program, size_t itemsize, const void *x, const void *y, void *out, Py_ssize_t n
) noexcept nogil:
    cdef Grid grid = ONE_ROW
    grid.length = n
    attach(&grid, X, x, 0, 1, n)  # the caller's next row is likely to follow, and is prefetched
    attach(&grid, Y, y, 0, 1, n)
    attach(&grid, OUT if program.stages[program.count - 1].writes else ANSWERS, out, 0, 1, 1)
    return (<Run>walkers[itemsize == 8].run)(program, &grid, 0, 1, NULL) & FAULT


cdef class Job:
    """A kernel bound to non-empty views of one type, shaped (groups, length, rows), to be run in pieces on threads."""

    cdef Kernel kernel
    cdef tuple arrays  # keeps the memory alive
    cdef Grid grid
    cdef int wide
    cdef bytearray buffer
    cdef char *tallies
    cdef Py_ssize_t segments
    cdef readonly Py_ssize_t panels, panel_size
    cdef readonly double seconds_each

    def __init__(
        self, Kernel kernel, x, y=None, *, out=None, answers=None, const int64_t[::1] labels=None, double divisor=1,
        double scale=1,
    ):
        self.kernel, self.arrays, self.wide = kernel, (x, y, out, answers, labels), x.itemsize == 8
        self.grid.groups, self.grid.length, self.grid.rows = x.shape
        self.grid.divisor, self.grid.scale = divisor, scale
        for operand, view in (X, x), (Y, y), (OUT, out), (ANSWERS, answers):
            if view is not None and self.wide:
                attach_view[double](&self.grid, operand, view)
            elif view is not None:
                attach_view[float](&self.grid, operand, view)
        plan(&self.grid, self.wide)
        if labels is not None:
            if self.grid.groups != 1 or labels.shape[0] != self.grid.rows:
                raise ValueError("there must be one label for each row")
            self.grid.labels = &labels[0]
        self.seconds_each = kernel.nanoseconds * (2e-9 if self.wide else 1e-9)
        self.panels = self.grid.panels
        self.panel_size = min(self.grid.width, self.grid.rows) * self.grid.length

    def run(self, Py_ssize_t first, Py_ssize_t stop):
        """Take whole panels through every stage."""
        cdef int flags
        with nogil:
            flags = (<Run>walkers[self.wide].run)(
                &self.kernel.programs[self.wide], &self.grid, first, min(stop, self.panels), NULL
            )
        check(flags)

    def divide(self, Py_ssize_t segments):
        """Make room for the tallies of a panel's segments."""
        self.segments = segments
        self.buffer = bytearray(segments * walkers[self.wide].tally_bytes + ALIGNMENT)
        self.tallies = self.buffer
        self.tallies += -<size_t>self.tallies % <size_t>ALIGNMENT

    def sweep(self, Py_ssize_t panel, int stage, Py_ssize_t segment):
        """Take one segment of a panel through one stage."""
        cdef Py_ssize_t size = (self.grid.length // (self.segments * ALIGNMENT) + 1) * ALIGNMENT
        cdef int flags
        with nogil:
            flags = (<Sweep>walkers[self.wide].sweep_segment)(
                &self.kernel.programs[self.wide], &self.grid, panel, stage, segment * size,
                min((segment + 1) * size, self.grid.length), self.tallies + segment * walkers[self.wide].tally_bytes,
            )
        check(flags)

    def settle(self, Py_ssize_t panel, int stage):
        """Close a stage once all its segments are swept, and return whether the panel is finished."""
        cdef int flags = (<Settle>walkers[self.wide].settle_segments)(
            &self.kernel.programs[self.wide], &self.grid, panel, stage, self.tallies, self.segments
        )
        check(flags)
        return bool(flags & FINISHED)


cdef int check(int flags) except -1:
    if flags & FAULT:
        raise Fault
    return 0

"""Copy between an array of any layout and a scratch of whole vectors.

Lane k of vector i is `array[k * lane_stride + i * step]`, and only the first `live` lanes exist.
"""

from cython cimport floating

from statkern._core.vector cimport lanes, load, load_first, square, store, store_first, transpose, vec


cdef inline void pack(
    const floating *array, Py_ssize_t lane_stride, Py_ssize_t step, Py_ssize_t live, Py_ssize_t count,
    const floating *padding, floating *scratch,
) noexcept nogil:
    """The other lanes take `padding[0]`, or without one repeat the first lane, so that they cause no false alarm."""
    cdef Py_ssize_t width = lanes(array), i, k, start = 0
    cdef square[floating] block
    if lane_stride == 1:
        for i in range(count):
            store(scratch + i * width,
                  load_first(array + i * step, live, vec[floating](padding[0] if padding else array[i * step])))
    elif step == 1 and not padding:
        while start < count:
            for k in range(lanes(array)):
                block.data()[k] = load_first(
                    array + (k if k < live else 0) * lane_stride + start, min(width, count - start), vec[floating](0)
                )
            transpose(block.data())
            for k in range(lanes(array)):
                store(scratch + (start + k) * width, block.data()[k])
            start += width
    elif live == width:
        for i in range(count):
            for k in range(lanes(array)):
                scratch[i * width + k] = array[i * step + k * lane_stride]
    else:
        for i in range(count):
            store(scratch + i * width, vec[floating](padding[0] if padding else array[i * step]))
            for k in range(live):
                scratch[i * width + k] = array[i * step + k * lane_stride]


cdef inline void unpack(
    floating *array, Py_ssize_t lane_stride, Py_ssize_t step, Py_ssize_t live, Py_ssize_t count, const floating *scratch
) noexcept nogil:
    cdef Py_ssize_t width = lanes(array), i, k, start = 0
    cdef square[floating] block
    if lane_stride == 1:
        for i in range(count):
            store_first(array + i * step, live, load(scratch + i * width))
    elif step == 1:
        while start < count:
            for k in range(lanes(array)):
                block.data()[k] = load(scratch + (start + k) * width)
            transpose(block.data())
            for k in range(lanes(array)):
                if k < live:
                    store_first(array + k * lane_stride + start, min(width, count - start), block.data()[k])
            start += width
    else:
        for i in range(count):
            for k in range(live):
                array[i * step + k * lane_stride] = scratch[i * width + k]

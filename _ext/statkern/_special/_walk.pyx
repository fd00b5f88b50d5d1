"""Take a kernel's stages through arrays of any layout.

Long contiguous rows are walked along, and their lanes merged after each stage. Otherwise each lane has a row of its
own: read in place when neighbouring rows are neighbours in memory, and transposed through a scratch when they are not.
"""

from cython cimport floating
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport llabs

from statkern._core.vector cimport lanes, vec
from statkern._special.folding cimport absorb, fold_lanes
from statkern._special.packing cimport pack, unpack
from statkern._special.program cimport ANSWERS, FAULT, FINISHED, LOGITS, OUT, X, Y, Grid, Program, Stage, Walker
from statkern._special.tally cimport Span, Strip, Tally, clear

cdef extern from * nogil:
    """
    enum { CHUNK = 256, PANEL_VECTORS = 1024 / sizeof(stk::vec<float>) };
    template <class T> using Scratch = std::array<stk::vec<T>, 3 * CHUNK>;
    template <class T> using PerPanel = std::array<T, PANEL_VECTORS>;
    """
    const Py_ssize_t CHUNK  # the most vectors that a stage sees at once
    const Py_ssize_t PANEL_VECTORS  # a kilobyte of each line of memory, so that the prefetcher can follow
    cdef cppclass Scratch[T]:
        vec[T] *data()
    cdef cppclass PerPanel[T]:
        T *data()

cdef enum:
    SHORT_ROW = 24  # vectors; up to this, transposing costs less than merging lanes
    PANEL_IN_CACHE = 128  # vectors of each operand
    WRITE_AHEAD = 32  # vectors
    FARTHEST_PREFETCH = 1 << 18  # bytes; what is fetched from further ahead would be evicted before its turn

# A few rows that go through each stage together, so that the wait for one's conclusions is spent on the next.
cdef cppclass Panel[T]:
    const Grid *grid
    T *data[4]
    Py_ssize_t rows
    Py_ssize_t each  # the rows that share a tally: one to a lane, or one to all lanes
    Py_ssize_t vectors  # the tallies in use
    Tally[T] *tallies
    Span[T] span
    Py_ssize_t lane_stride[3]
    Py_ssize_t vector_step[3]
    Py_ssize_t ahead[3]
    Py_ssize_t slot  # if the whole panel fits the scratch and is packed once for all stages, each tally's share of it
    Py_ssize_t band  # the lines of memory that a wide panel reads side by side
    int held  # the operands that are in the scratch
    Scratch[T] scratch


cdef inline Py_ssize_t ceiling(Py_ssize_t count, Py_ssize_t size) noexcept nogil:
    return (count + size - 1) // size


cdef inline Py_ssize_t scratch_needed(const Grid *grid, Py_ssize_t width) noexcept nogil:
    """The vectors that hold one tally's rows. They are transposed in whole squares."""
    return ceiling(grid.length, width) * (width if grid.across else 1)


cdef void plan(Grid *grid, floating *_type) noexcept nogil:
    """Choose which way the lanes run, and how many rows make a panel."""
    cdef Py_ssize_t width = lanes(_type), vectors
    cdef Py_ssize_t row_stride = max(llabs(grid.row_stride[<int>X]), llabs(grid.row_stride[<int>Y]))
    cdef Py_ssize_t step = max(llabs(grid.step[<int>X]), llabs(grid.step[<int>Y]))
    if 0 < row_stride < step:
        grid.across = grid.rows >= min(3, width)
        vectors = PANEL_VECTORS if grid.across else 1
    else:
        grid.across = (
            grid.length <= min(CHUNK, SHORT_ROW * width) and 2 * grid.rows >= max(3, min(width, grid.length))
        )
        vectors = PANEL_IN_CACHE // scratch_needed(grid, width)
    grid.width = min(max(vectors, 1), PANEL_VECTORS) * (width if grid.across else 1)
    grid.panels = grid.groups * ceiling(grid.rows, grid.width)


cdef inline void prepare(
    Panel[floating] *panel, const Program *program, const Grid *grid, void *tallies
) noexcept nogil:
    cdef Py_ssize_t width = lanes(<floating *>NULL), ahead, stride
    cdef int j
    panel.grid = grid
    panel.tallies = <Tally[floating] *>tallies
    panel.each = width if grid.across else 1
    # Lines that lie a multiple of a large power of two apart compete for a few sets of the cache.
    stride = grid.step[<int>X] * <Py_ssize_t>sizeof(floating)
    panel.band = 8 if stride % 4096 == 0 else 12 if stride % 2048 == 0 else 24 if stride % 1024 == 0 else 32
    panel.span.divisor = <floating>grid.divisor
    panel.span.scale = <floating>grid.scale
    panel.span.fault = False
    panel.span.x.data = NULL
    for j in range(3):
        panel.span.readings[j] = program.readings[j]
        panel.lane_stride[j] = grid.row_stride[j] if grid.across else grid.step[j]
        panel.vector_step[j] = grid.step[j] if grid.across else grid.step[j] * width
        ahead = grid.width * grid.row_stride[j]
        if grid.across and grid.row_stride[j] == 1:
            ahead = 2 * width
        elif ahead * <Py_ssize_t>sizeof(floating) > FARTHEST_PREFETCH:
            ahead = CHUNK * width
        panel.ahead[j] = ahead


cdef inline void locate(Panel[floating] *panel, Py_ssize_t group, Py_ssize_t row) noexcept nogil:
    cdef const Grid *grid = panel.grid
    cdef Py_ssize_t width = lanes(<floating *>NULL), slot = scratch_needed(grid, width)
    cdef int j
    for j in range(4):
        panel.data[j] = <floating *>grid.data[j] + (group * grid.group_stride[j] + row * grid.row_stride[j])
    panel.rows = min(grid.width, grid.rows - row)
    panel.vectors = ceiling(panel.rows, width) if grid.across else panel.rows
    panel.slot = slot if panel.vectors * slot <= CHUNK else 0
    panel.held = 0


cdef inline Py_ssize_t rows_of(Panel[floating] *panel, Py_ssize_t vector) noexcept nogil:
    return min(panel.each, panel.rows - vector * panel.each)


cdef inline void pick(Panel[floating] *panel, const int64_t *labels) noexcept nogil:
    """Put the entry at each row's label into its lane."""
    cdef const Grid *grid = panel.grid
    cdef Py_ssize_t vector, lane, row
    for vector in range(panel.vectors):
        panel.tallies[vector].picked = vec[floating](0)
        for lane in range(rows_of(panel, vector)):
            row = vector * panel.each + lane
            if <uint64_t>labels[row] < <uint64_t>grid.length:
                (<floating *>&panel.tallies[vector].picked)[lane] = (
                    panel.data[<int>X][row * grid.row_stride[<int>X] + labels[row] * grid.step[<int>X]]
                )
            else:
                panel.span.fault = True


cdef void copy_in(Panel[floating] *panel, int j, floating *start, Py_ssize_t live, floating *scratch) noexcept nogil:
    cdef floating padding = -INFINITY if panel.span.readings[j] == LOGITS else 0
    pack(start, panel.lane_stride[j], panel.vector_step[j], live, panel.span.count,
         <floating *>NULL if panel.grid.across else &padding, scratch)


cdef void copy_out(Panel[floating] *panel, floating *start, Py_ssize_t live) noexcept nogil:
    unpack(start, panel.lane_stride[<int>OUT], panel.vector_step[<int>OUT], live, panel.span.count, panel.span.out.data)


cdef inline floating *address(Panel[floating] *panel, int j, Py_ssize_t vector, Py_ssize_t index) noexcept nogil:
    return panel.data[j] + (index * panel.grid.step[j] + vector * panel.each * panel.grid.row_stride[j])


cdef inline Py_ssize_t distance(floating *start, floating *end) noexcept nogil:
    return <Py_ssize_t>(<size_t>end - <size_t>start) // <Py_ssize_t>sizeof(floating)


cdef inline bint expose(
    Panel[floating] *panel, const Stage *stage, int j, Py_ssize_t place, floating *start, Py_ssize_t live,
    Strip[floating] *strip,
) noexcept nogil:
    """Point a strip at an operand if its lanes are adjacent. Otherwise point it at the scratch, and return true."""
    if live == lanes(start) and panel.lane_stride[j] == 1:
        strip.data, strip.step, strip.ahead = start, panel.vector_step[j], panel.ahead[j]
        return False
    strip.data = <floating *>(panel.scratch.data() + j * CHUNK + place)
    strip.step, strip.ahead = lanes(start), distance(strip.data, start) + panel.ahead[j]
    if (stage.reads & ~panel.held) >> j & 1:
        copy_in(panel, j, start, live, strip.data)
    return True


cdef inline void visit(
    Panel[floating] *panel, const Stage *stage, bint last, Py_ssize_t vector, Py_ssize_t index, Py_ssize_t live
) noexcept nogil:
    """Show a stage one tally's vectors, from element `index` of the rows on."""
    cdef Span[floating] *span = &panel.span
    cdef floating *out = NULL
    cdef Py_ssize_t place = vector * panel.slot + index // lanes(out) if panel.slot else 0  # in the scratch
    cdef bint unwritten = False
    if stage.side != OUT:
        expose(panel, stage, stage.side, place, address(panel, stage.side, vector, index), live, &span.x)
    if stage.side == X and stage.reads >> Y & 1:
        expose(panel, stage, Y, place, address(panel, Y, vector, index), live, &span.y)
    span.out_ahead = 0
    if panel.grid.data[<int>OUT]:
        out = address(panel, OUT, vector, index)
        # Lines that are written side by side would evict each other.
        if not (panel.grid.across and panel.lane_stride[<int>OUT] == 1):
            span.out_ahead = distance(span.x.data, out) + (WRITE_AHEAD * lanes(out) if stage.writes else 0)
    if stage.writes and expose(panel, stage, OUT, place, out, live, &span.out):
        unwritten = last or not panel.slot
    (<void (*)(Span[floating] *, Tally[floating] *) noexcept nogil>stage.visit)(span, &panel.tallies[vector])
    if unwritten:
        copy_out(panel, out, live)


cdef inline void sweep(
    Panel[floating] *panel, const Program *program, int number, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    """Take one stage through elements `start` to `stop` of the panel's rows."""
    cdef const Stage *stage = &program.stages[number]
    cdef Py_ssize_t width = lanes(<floating *>NULL), vector, live = 1
    cdef bint across = panel.grid.across
    panel.span.side = stage.side
    for vector in range(panel.vectors if stage.settle else 0):
        panel.tallies[vector].peak = vec[floating](-INFINITY)
        clear(&panel.tallies[vector].first)
        clear(&panel.tallies[vector].second)
        clear(&panel.tallies[vector].third)
    while start < stop:
        if across:
            panel.span.count = min(stop - start, CHUNK if panel.slot or panel.vectors == 1 else panel.band)
        else:
            live = min(width, stop - start)
            panel.span.count = min(CHUNK, (stop - start) // width) if live == width else 1
        for vector in range(panel.vectors):
            visit(panel, stage, number == program.count - 1, vector, start, rows_of(panel, vector) if across else live)
        start += panel.span.count * live
    if panel.slot:
        panel.held |= stage.reads | stage.writes << OUT


cdef inline bint settle(Panel[floating] *panel, const Program *program, int number) noexcept nogil:
    """Close a stage. If that finishes the rows, store their answers and return true."""
    cdef const Stage *stage = &program.stages[number]
    cdef Py_ssize_t vector, stride = panel.grid.row_stride[<int>ANSWERS]
    cdef bint finished = stage.settle != 0
    if stage.settle:
        for vector in range(0 if panel.grid.across else panel.vectors):
            fold_lanes(&panel.tallies[vector], stage)
        for vector in range(panel.vectors):
            finished &= (<bint (*)(Span[floating] *, Tally[floating] *) noexcept nogil>stage.settle)(
                &panel.span, &panel.tallies[vector]
            )
    finished |= number == program.count - 1
    if finished and panel.grid.data[<int>ANSWERS]:
        for vector in range(panel.vectors):
            unpack(panel.data[<int>ANSWERS] + vector * panel.each * stride, stride, 0, rows_of(panel, vector), 1,
                   <floating *>&panel.tallies[vector].answer)
    return finished


cdef inline void begin(Panel[floating] *panel, Py_ssize_t row) noexcept nogil:
    if panel.grid.labels:
        pick(panel, panel.grid.labels + row)


cdef int run(
    const Program *program, const Grid *grid, Py_ssize_t first, Py_ssize_t stop, floating *_type
) noexcept nogil:
    """Take panels `first` to `stop` through every stage."""
    cdef Panel[floating] panel
    cdef PerPanel[Tally[floating]] tallies
    cdef Py_ssize_t group = 0, row = 0, _index
    cdef int number
    if first:
        group = first // (grid.panels // grid.groups)
        row = first % (grid.panels // grid.groups) * grid.width
    prepare(&panel, program, grid, tallies.data())
    for _index in range(first, stop):
        locate(&panel, group, row)
        begin(&panel, row)
        for number in range(program.count):
            sweep(&panel, program, number, 0, grid.length)
            if settle(&panel, program, number):
                break
        row += grid.width
        if row >= grid.rows:
            group, row = group + 1, 0
    return FAULT if panel.span.fault else 0


cdef int sweep_segment(
    const Program *program, const Grid *grid, Py_ssize_t index, int number, Py_ssize_t start, Py_ssize_t stop,
    Tally[floating] *tallies,
) noexcept nogil:
    """Take part of one long panel through one stage, with tallies of that part's own."""
    cdef Panel[floating] panel
    cdef Py_ssize_t row = index % (grid.panels // grid.groups) * grid.width
    prepare(&panel, program, grid, tallies)
    locate(&panel, index // (grid.panels // grid.groups), row)
    if number == 0:
        begin(&panel, row)
    sweep(&panel, program, number, start, stop)
    return FAULT if panel.span.fault else 0


cdef int settle_segments(
    const Program *program, const Grid *grid, Py_ssize_t index, int number, Tally[floating] *tallies,
    Py_ssize_t segments,
) noexcept nogil:
    """Merge the segments' tallies in order, close the stage, and hand each segment the outcome."""
    cdef Panel[floating] panel
    cdef Py_ssize_t segment, vector
    cdef bint finished
    prepare(&panel, program, grid, tallies)
    locate(&panel, index // (grid.panels // grid.groups), index % (grid.panels // grid.groups) * grid.width)
    for segment in range(1, segments):
        for vector in range(panel.vectors):
            absorb(&tallies[vector], &tallies[segment * PANEL_VECTORS + vector])
    panel.span.side = program.stages[number].side
    finished = settle(&panel, program, number)
    for segment in range(1, segments):
        for vector in range(panel.vectors):
            tallies[segment * PANEL_VECTORS + vector] = tallies[vector]
    return (FAULT if panel.span.fault else 0) | (FINISHED if finished else 0)


cdef dict walker(floating _type):
    cdef Walker found
    found.plan = <size_t>&plan[floating]
    found.run = <size_t>&run[floating]
    found.sweep_segment = <size_t>&sweep_segment[floating]
    found.settle_segments = <size_t>&settle_segments[floating]
    found.tally_bytes = sizeof(PerPanel[Tally[floating]])
    return found


WALKERS = walker[float](0), walker[double](0)

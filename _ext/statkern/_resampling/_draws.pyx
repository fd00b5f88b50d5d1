"""Resamples as counts of rows, and as sums weighted by those counts.

A plan is a table with one line for each block of rows, in order. A chain of binomials splits a stratum's draws among
its blocks, and `multinomial.pxd` splits a block's among its rows. A value that many rows share is a block with no rows
of its own: its binomial is its count. Resample r draws from the stream (key, r) alone, so neither threads nor the size
of a task can change it.
"""
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from statkern._core.stream cimport Stream, next_binomial, open_stream
from statkern._resampling.lanes cimport LANES, Four, One, Three, Two, add_products
from statkern._resampling.multinomial cimport (
    BLOCK_ROWS, LEVELS, RATES, SLACK, PoissonTable, build_poisson_table, draw_block,
)

import numpy as np

cdef enum:
    GROUP = 4  # resamples that share each load of a value
    COUNTS_STEP = BLOCK_ROWS + 3 * SLACK  # no power of two, so a group's counts fall in different cache sets
    INTERLEAVED = 32  # resamples whose counts of one row lie side by side
    ROW_WORDS = INTERLEAVED >> 3

cdef struct Block:
    int64_t rows  # 0 for a shared value
    int64_t mass  # the units in the block
    int64_t mass_left  # the units in this block and the later ones of its stratum
    int64_t opens  # whether a stratum starts here

cdef struct Chain:
    Stream stream
    int64_t draws_left
    int64_t draws  # the draws from each stratum, or -1 for as many as it has units

cdef PoissonTable[LEVELS] tables
cdef int level
for level in range(LEVELS):
    build_poisson_table(&tables[level], 0.5 + <double>level / <int>RATES)


cdef inline int64_t next_share(Chain *chain, const Block *block) noexcept nogil:
    """How many of the stratum's remaining draws fall in this block."""
    cdef int64_t share
    if block.opens:
        chain.draws_left = block.mass_left if chain.draws < 0 else chain.draws
    share = chain.draws_left
    if block.mass < block.mass_left:
        share = next_binomial(&chain.stream, share, <double>block.mass / block.mass_left)
    chain.draws_left -= share
    return share


cdef void draw_tile(
    const Block *block, const Block *end, Chain *chains, Py_ssize_t resamples, uint8_t *counts, Py_ssize_t step,
    const double *shared, Py_ssize_t k, double *sums,
) noexcept nogil:
    """Fill each resample's `counts` for the rows of these blocks, and add their shared values to its `sums`.

    The resamples take each block in turn, so that one's binomial need not wait for the one before it.
    """
    cdef int64_t share
    cdef Py_ssize_t r, column
    while block < end:
        for r in range(resamples):
            share = next_share(&chains[r], block)
            if block.rows:
                draw_block(tables, &chains[r].stream, counts + r * step, block.rows, share)
            else:
                for column in range(k):
                    sums[r * k + column] += share * shared[column]
        counts += block.rows
        shared += 0 if block.rows else k
        block += 1
    for r in range(resamples):
        memset(counts + r * step, 0, 8)  # the last vector may reach this far


cdef inline const Block *end_of_tile(
    const Block *block, const Block *end, Py_ssize_t *rows, Py_ssize_t *shared,
) noexcept nogil:
    """A tile is as many whole blocks as fit in BLOCK_ROWS rows. Counts its rows and its shared values."""
    rows[0] = shared[0] = 0
    while block < end and rows[0] + block.rows <= BLOCK_ROWS:
        rows[0] += block.rows
        shared[0] += block.rows == 0
        block += 1
    return block


cdef void add_group(
    const uint8_t *counts, const double *values, Py_ssize_t step, Py_ssize_t k, Py_ssize_t rows, double *sums,
) noexcept nogil:
    """Add a group's weighted sums of k columns, as many columns at a time as the registers hold."""
    cdef Py_ssize_t width, left = k
    while left:
        width = min(left, 4 if LANES == 8 else 2)
        if width == 4:
            add_products(<Four *>NULL, counts, COUNTS_STEP, values, step, rows, sums, k)
        elif width == 3:
            add_products(<Three *>NULL, counts, COUNTS_STEP, values, step, rows, sums, k)
        elif width == 2:
            add_products(<Two *>NULL, counts, COUNTS_STEP, values, step, rows, sums, k)
        else:
            add_products(<One *>NULL, counts, COUNTS_STEP, values, step, rows, sums, k)
        values += width * step
        sums += width
        left -= width


cdef void add_resampled_sums(
    const Block *block, const Block *end, const double *values, Py_ssize_t step, const double *shared, Py_ssize_t k,
    Chain *chains, Py_ssize_t resamples, uint8_t *counts, double *sums,
) noexcept nogil:
    """Take all the resamples through one tile before the next, so that its values are read from memory once.

    `sums` has room for whole groups, and `counts` for one group.
    """
    cdef const Block *tile_end
    cdef Py_ssize_t rows, shared_values, group, first, size
    while block < end:
        tile_end = end_of_tile(block, end, &rows, &shared_values)
        for group in range((resamples + GROUP - 1) // GROUP):
            first = group * GROUP
            size = min(<Py_ssize_t>GROUP, resamples - first)
            draw_tile(block, tile_end, chains + first, size, counts, COUNTS_STEP, shared, k, sums + first * k)
            add_group(counts, values, step, k, rows, sums + first * k)
        block = tile_end
        values += rows
        shared += shared_values * k


def block_plan(const int64_t[:] loose, const int64_t[:] copies, const int64_t[:] copies_stratum):
    """The plan for `loose` rows in each stratum, and shared values with these numbers of copies, in stratum order."""
    cdef vector[Block] blocks
    cdef Py_ssize_t stratum, first, at, value = 0
    cdef int64_t left, rows
    for stratum in range(loose.shape[0]):
        first, left = blocks.size(), loose[stratum]
        while value < copies.shape[0] and copies_stratum[value] == stratum:
            blocks.push_back(Block(0, copies[value], 0, False))
            value += 1
        while left:
            rows = min(left, <int64_t>BLOCK_ROWS)
            blocks.push_back(Block(rows, rows, 0, False))
            left -= rows
        for at in range(blocks.size() - 1, first - 1, -1):
            left += blocks[at].mass
            blocks[at].mass_left, blocks[at].opens = left, at == first
    plan = np.empty((blocks.size(), 4), np.int64)
    cdef int64_t[:, ::1] lines = plan
    if blocks.size():
        memcpy(&lines[0, 0], blocks.data(), blocks.size() * sizeof(Block))
    return plan


def draw_sums(
    const int64_t[:, ::1] plan, const double[:, ::1] values, const double[:, ::1] shared,
    uint64_t key, int64_t first, const int64_t[::1] draws, double[:, ::1] out,
):
    """Set out[r, c] to column c's sum in resample `first + r`, which makes draws[r] draws (-1: one for each unit).

    `values` is columns × rows, with eight finite values of padding. `shared` is shared values × columns.
    """
    cdef Py_ssize_t resamples = out.shape[0], k = out.shape[1], r
    cdef const Block *blocks = <const Block *>&plan[0, 0]
    cdef const double *shared_values = &shared[0, 0] if shared.shape[0] else &values[0, 0]
    cdef vector[Chain] chains
    cdef vector[uint8_t] counts
    cdef vector[double] sums
    with nogil:
        counts.resize(GROUP * COUNTS_STEP + 64)
        sums.resize((resamples + GROUP) * k)
        for r in range(resamples):
            chains.push_back(Chain(open_stream(key, first + r), 0, draws[r]))
        add_resampled_sums(
            blocks, blocks + plan.shape[0], &values[0, 0], values.shape[1], shared_values, k,
            chains.data(), resamples, on_cache_line(counts.data()), sums.data(),
        )
        memcpy(&out[0, 0], sums.data(), resamples * k * sizeof(double))


cdef int resampled_sums(
    const double *values, Py_ssize_t n, uint64_t key, int64_t first, Py_ssize_t count, double *out,
) noexcept nogil:
    """`draw_sums` for one plain column, which is copied a block at a time to give it padding. -1: out of memory."""
    cdef Chain *chains = <Chain *>calloc(count + 1, sizeof(Chain))
    cdef double *sums = <double *>calloc(count + GROUP, sizeof(double))
    cdef Py_ssize_t tile_bytes = (min(n, <Py_ssize_t>BLOCK_ROWS) + 15) // 8 * 64, start = 0, rows, r
    cdef uint8_t *scratch = <uint8_t *>calloc(tile_bytes + GROUP * COUNTS_STEP + 64, 1)
    cdef uint8_t *tile = on_cache_line(scratch)
    cdef bint allocated = chains != NULL and sums != NULL and scratch != NULL
    cdef Block block
    if allocated:
        for r in range(count):
            chains[r] = Chain(open_stream(key, first + r), 0, -1)
        while start < n:
            rows = min(n - start, <Py_ssize_t>BLOCK_ROWS)
            block = Block(rows, rows, n - start, start == 0)
            memcpy(tile, values + start, rows * sizeof(double))
            add_resampled_sums(
                &block, &block + 1, <double *>tile, rows, sums, 1, chains, count, tile + tile_bytes, sums,
            )
            start += rows
        for r in range(count):
            out[r] = sums[r]
    free(chains)
    free(sums)
    free(scratch)
    return 0 if allocated else -1


def entry_points():
    """The addresses that `statkern.cython_api` calls."""
    return {"resampled_sums": <size_t>&resampled_sums}


def draw_counts(const int64_t[:, ::1] plan, uint64_t key, int64_t first, uint8_t[:, ::1] out):
    """Set out[r, i] to how often resample `first + r` draws row i. The plan has no shared values."""
    cdef const Block *blocks = <const Block *>&plan[0, 0]
    cdef const Block *end = blocks + plan.shape[0]
    cdef const Block *block
    cdef const Block *tile_end
    cdef Py_ssize_t rows, shared_values, start, r
    cdef Chain chain
    cdef vector[uint8_t] scratch
    with nogil:
        scratch.resize(COUNTS_STEP)
        for r in range(out.shape[0]):
            chain = Chain(open_stream(key, first + r), 0, -1)
            block = blocks
            start = 0
            while block < end:
                tile_end = end_of_tile(block, end, &rows, &shared_values)
                draw_tile(block, tile_end, &chain, 1, on_cache_line(scratch.data()), 0, NULL, 0, NULL)
                memcpy(&out[r, start], on_cache_line(scratch.data()), rows)
                block = tile_end
                start += rows


def draw_interleaved_counts(const int64_t[:, ::1] plan, uint64_t key, int64_t first, uint8_t[:, ::1] out):
    """`draw_counts` for INTERLEAVED resamples, transposed: out[i, r] is row i's count in resample `first + r`."""
    cdef const Block *block = <const Block *>&plan[0, 0]
    cdef const Block *end = block + plan.shape[0]
    cdef const Block *tile_end
    cdef Py_ssize_t step = min(out.shape[0] // 128 * 128, <Py_ssize_t>BLOCK_ROWS) + 3 * SLACK + 64
    cdef Py_ssize_t rows, shared_values, start = 0, r
    cdef Chain[INTERLEAVED] chains
    cdef vector[uint8_t] scratch
    if out.shape[1] != INTERLEAVED:
        raise ValueError(f"out must have {<int>INTERLEAVED} columns")
    with nogil:
        scratch.resize(INTERLEAVED * step + 64)
        for r in range(INTERLEAVED):
            chains[r] = Chain(open_stream(key, first + r), 0, -1)
        while block < end:
            tile_end = end_of_tile(block, end, &rows, &shared_values)
            draw_tile(block, tile_end, chains, INTERLEAVED, on_cache_line(scratch.data()), step, NULL, 0, NULL)
            interleave(on_cache_line(scratch.data()), step, rows, &out[start, 0])
            block = tile_end
            start += rows


cdef inline void interleave(const uint8_t *counts, Py_ssize_t step, Py_ssize_t rows, uint8_t *out) noexcept nogil:
    """Transpose 64 rows at a time: eight resamples' bytes into a word, then the words. Both loops vectorise."""
    cdef uint64_t words[ROW_WORDS][64]
    cdef Py_ssize_t start = 0, word, row, r
    while start < rows:
        for word in range(ROW_WORDS):
            for row in range(64):
                for r in range(8):
                    (<uint8_t *>&words[word][0])[8 * row + r] = counts[(8 * word + r) * step + start + row]
        for row in range(min(rows - start, 64)):
            for word in range(ROW_WORDS):
                (<uint64_t *>out)[(start + row) * ROW_WORDS + word] = words[word][row]
        start += 64


cdef inline uint8_t *on_cache_line(uint8_t *buffer) noexcept nogil:
    return buffer + (0 - <size_t>buffer) % 64

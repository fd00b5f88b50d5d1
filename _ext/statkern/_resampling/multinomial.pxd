"""How often each row of a block is drawn: exact multinomial counts, from about one random byte a row.

Independent Poisson counts, given their total, are multinomial. So a block takes Poisson counts of a rate just under
one, and then draws the few rows that are still owed one at a time. If the total overshoots it starts again, which
cannot bias the counts because it looks at the total alone.

A byte can only approximate a Poisson count, with a law Q on 0..4. The law wanted is (1 - ε)·Q + ε·R for a small ε and
a remainder R. A sparse Poisson process therefore hits each row with probability ε, and a hit redraws it from R.
"""
from libc.math cimport exp, log, sqrt
from libc.stdint cimport int8_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from statkern._core.stream cimport Stream, next_poisson, next_uniform, next_word
from statkern._resampling.lanes cimport (
    LANES, Bytes, Words, add_one_where, as_bytes, load_words, rotate_left, total_count,
)

cdef enum:
    BLOCK_ROWS = 32768  # the most rows in a block: a position fits 16 bits, and the counts stay in cache
    SLACK = 128  # bytes past a block's counts that may be overwritten
    FEWEST_POISSON_ROWS = 192  # fewer are quicker drawn one at a time
    LEVELS = 128  # the rates are i / RATES for LEVELS <= i < RATES
    RATES = 2 * LEVELS
    MOST_COUNT = 20  # a Poisson count above this has probability under 2^-64
    GUIDE = 1024
    UNDECIDED = 255

cdef struct PoissonTable:
    int8_t[4] thresholds  # Q's count is the number of these that a signed byte exceeds
    double hit_rate  # -log(1 - ε)
    double[MOST_COUNT + 1] remainder_cdf
    uint8_t[GUIDE] guide  # R's count in each of GUIDE equal slices of probability, where a slice holds only one


cdef inline uint8_t remainder_count(const PoissonTable *table, double u) noexcept nogil:
    cdef uint8_t count = 0
    while count < MOST_COUNT and u >= table.remainder_cdf[count]:
        count += 1
    return count


cdef inline void build_poisson_table(PoissonTable *table, double rate) noexcept nogil:
    cdef double[MOST_COUNT + 1] p
    cdef int[5] cells = [0, 0, 0, 0, 0]
    cdef double kept = 1, total = 0
    cdef int k, best, cell, _, used = 0
    p[0] = exp(-rate)
    for k in range(1, MOST_COUNT + 1):
        p[k] = p[k - 1] * rate / k
    for _ in range(256):  # giving each byte value to the highest quotient makes ε the smallest possible
        best = 0
        for k in range(1, 5):
            if p[k] / (cells[k] + 1) > p[best] / (cells[best] + 1):
                best = k
        cells[best] += 1
        kept = 256 * p[best] / cells[best]
    table.hit_rate = -log(kept)
    for k in range(4):
        used += cells[k]
        table.thresholds[k] = used - 129
    for k in range(MOST_COUNT + 1):
        total += max(0.0, p[k] - kept * cells[k] / 256) if k < 5 else p[k]
        table.remainder_cdf[k] = total
    for k in range(MOST_COUNT + 1):
        table.remainder_cdf[k] /= total
    for cell in range(GUIDE):
        k = remainder_count(table, <double>cell / <int>GUIDE)
        table.guide[cell] = k if table.remainder_cdf[k] >= (cell + 1.0) / <int>GUIDE else <int>UNDECIDED


cdef inline void fill_bytes(const PoissonTable *table, Stream *stream, uint8_t *counts, Py_ssize_t n) noexcept nogil:
    """Counts of law Q, from eight SFC64 streams side by side. Every build gives a row the same byte."""
    cdef uint64_t[24] seeds
    cdef Bytes[4] thresholds
    cdef Words a, b, c, counter, word
    cdef Bytes count
    cdef Py_ssize_t lane = 0, start, k
    for k in range(24):
        seeds[k] = next_word(stream)
    for k in range(4):
        thresholds[k] = Bytes(table.thresholds[k])
    while lane < 8:
        a = load_words(&seeds[lane])
        b = load_words(&seeds[8 + lane])
        c = load_words(&seeds[16 + lane])
        counter = Words(1)
        for start in range(0, n, 64):
            word = a + counter + b
            counter = counter + Words(1)
            a = b ^ (b >> 11)
            b = c + (c << 3)
            c = rotate_left(c, 24) + word
            count = Bytes(0)
            for k in range(4):
                count = add_one_where(count, as_bytes(word) > thresholds[k])
            count.store_unaligned(<int8_t *>counts + start + 8 * lane)
        lane += LANES


cdef inline uint8_t draw_remainder(const PoissonTable *table, Stream *stream, uint64_t bits) noexcept nogil:
    cdef uint64_t cell = bits % <uint64_t>GUIDE
    if table.guide[cell] != UNDECIDED:
        return table.guide[cell]
    return remainder_count(table, (cell + next_uniform(stream)) / <int>GUIDE)


cdef inline void redraw_hits(const PoissonTable *table, Stream *stream, uint8_t *counts, Py_ssize_t n) noexcept nogil:
    """Hits fall on a power of two of rows; those past the end land in the slack."""
    cdef uint64_t cover = 256, end = n, word
    cdef int64_t hits, _
    cdef Stream local
    while cover < end:
        cover *= 2
    hits = next_poisson(stream, table.hit_rate * cover)
    local = stream[0]  # a copy stays in registers, since a byte store could alias the original
    for _ in range(hits // 2):
        word = next_word(&local)
        counts[min(word & (cover - 1), end)] = draw_remainder(table, &local, word >> 16)
        counts[min((word >> 32) & (cover - 1), end)] = draw_remainder(table, &local, word >> 54)
    if hits % 2:
        word = next_word(&local)
        counts[min(word & (cover - 1), end)] = draw_remainder(table, &local, word >> 16)
    stream[0] = local


cdef inline void add_draws(Stream *stream, uint8_t *counts, uint32_t n, int64_t draws) noexcept nogil:
    """Draw rows one at a time, each exactly uniform by multiplying and rejecting (Lemire 2019)."""
    cdef Stream local = stream[0]
    cdef uint32_t rejected = (<uint32_t>0 - n) % n
    cdef uint64_t word, product
    cdef int _
    while draws >= 4 and rejected == 0:  # a power of two of rows needs no rejection, and 16 bits a draw
        word = next_word(&local)
        for _ in range(4):
            counts[word & (n - 1)] += 1
            word >>= 16
        draws -= 4
    while draws:
        word = next_word(&local)
        for _ in range(2):
            product = (word & 0xFFFFFFFFULL) * n
            word >>= 32
            if draws and <uint32_t>product >= rejected:
                counts[product >> 32] += 1
                draws -= 1
    stream[0] = local


cdef inline void draw_block(
    const PoissonTable *tables, Stream *stream, uint8_t *counts, Py_ssize_t n, int64_t draws,
) noexcept nogil:
    """Set `counts` to those of `draws` draws from n <= BLOCK_ROWS rows. About one draw a row is expected."""
    cdef const PoissonTable *table
    cdef int64_t drawn, rate = 0
    if n >= FEWEST_POISSON_ROWS:  # aim 1.7 standard deviations short: one attempt in twenty overshoots
        rate = min(<int64_t>((draws - 1.7 * sqrt(draws)) * <int>RATES / n), <int64_t>RATES - 1)
    if rate < LEVELS:
        memset(counts, 0, n)
    else:
        table = &tables[rate - LEVELS]
        drawn = draws + 1
        while drawn > draws:
            fill_bytes(table, stream, counts, n)
            redraw_hits(table, stream, counts, n)
            drawn = total_count(counts, n)
        draws -= drawn
    add_draws(stream, counts, n, draws)

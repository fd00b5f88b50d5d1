"""Random streams: SFC64 bits, one stream for each (key, index), under NumPy's samplers."""
from libc.stdint cimport int64_t, uint64_t

cdef extern from "numpy/random/distributions.h" nogil:
    ctypedef struct bitgen_t:
        void *state
        uint64_t (*next_uint64)(void *) noexcept nogil
        double (*next_double)(void *) noexcept nogil
    ctypedef struct binomial_t:
        int has_binomial
    int64_t random_binomial(bitgen_t *, double p, int64_t n, binomial_t *)
    int64_t random_poisson(bitgen_t *, double mean)

cdef struct Stream:
    uint64_t a, b, c, counter


cdef inline uint64_t scramble(uint64_t z) noexcept nogil:
    """SplitMix64's step: a bijection in which each input bit reaches every output bit."""
    z += 0x9E3779B97F4A7C15ULL
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


cdef inline Stream open_stream(uint64_t key, uint64_t index) noexcept nogil:
    """The stream of one resample. No two (key, index) pairs start in the same state."""
    cdef Stream stream
    stream.a = scramble(key ^ scramble(index))
    stream.b = scramble(stream.a + index)
    stream.c = scramble(stream.b + key)
    stream.counter = 1
    return stream


cdef inline uint64_t next_word(Stream *s) noexcept nogil:
    cdef uint64_t word = s.a + s.b + s.counter
    s.counter += 1
    s.a = s.b ^ (s.b >> 11)
    s.b = s.c + (s.c << 3)
    s.c = ((s.c << 24) | (s.c >> 40)) + word
    return word


cdef inline uint64_t source_word(void *stream) noexcept nogil:
    return next_word(<Stream *>stream)


cdef inline double next_uniform(void *stream) noexcept nogil:
    return (next_word(<Stream *>stream) >> 11) * (1.0 / 9007199254740992.0)


cdef inline bitgen_t as_source(Stream *stream) noexcept nogil:
    """The stream as NumPy's samplers take it. Only those that draw 64-bit words and doubles may use it."""
    cdef bitgen_t source
    source.state = stream
    source.next_uint64 = source_word
    source.next_double = next_uniform
    return source


cdef inline int64_t next_binomial(Stream *stream, int64_t trials, double p) noexcept nogil:
    cdef bitgen_t source = as_source(stream)
    cdef binomial_t setup
    setup.has_binomial = 0
    return random_binomial(&source, p, trials, &setup)


cdef inline int64_t next_poisson(Stream *stream, double mean) noexcept nogil:
    cdef bitgen_t source = as_source(stream)
    return random_poisson(&source, mean)

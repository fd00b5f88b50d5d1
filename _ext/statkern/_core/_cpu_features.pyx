"""Which instruction sets the CPU and the operating system support."""

cdef extern from *:
    """
    #ifdef __x86_64__
    #define HAS(feature) __builtin_cpu_supports(feature)
    #else
    #define HAS(feature) 0
    #endif
    #define HAS_AVX2 (HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2"))
    #define HAS_AVX512 (HAS("avx512f") && HAS("avx512cd") && HAS("avx512dq") && HAS("avx512bw") && HAS("avx512vl"))
    """
    const bint HAS_AVX2
    const bint HAS_AVX512


def supported_builds():
    """The builds that can run here, narrowest first."""
    if not HAS_AVX2:
        return ("baseline",)
    return ("baseline", "avx2", "avx512") if HAS_AVX512 else ("baseline", "avx2")

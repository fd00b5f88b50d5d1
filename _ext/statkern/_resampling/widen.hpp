// Load one-byte counts as a vector of doubles. xsimd's converting load goes through memory one value at a time.
#pragma once
#include <cstring>

#include "statkern/_core/vector.hpp"

#if !XSIMD_WITH_AVX2
// Two lanes come quickest from a table. Counts are under 32, and mostly under 5, so little of it is ever in cache.
static const struct WidenedPairs {
  alignas(16) double values[0x2000][2];
  WidenedPairs() {
    for (int two = 0; two < 0x2000; two++) values[two][0] = two & 0xFF, values[two][1] = two >> 8;
  }
} widened_pairs;
#endif

static inline xsimd::batch<double> load_widened(const uint8_t *counts) {
#if XSIMD_WITH_AVX512DQ
  return _mm512_cvtepi64_pd(_mm512_cvtepu8_epi64(_mm_loadl_epi64(reinterpret_cast<const __m128i *>(counts))));
#elif XSIMD_WITH_AVX2
  int32_t four;
  std::memcpy(&four, counts, sizeof four);
  return _mm256_cvtepi32_pd(_mm_cvtepu8_epi32(_mm_cvtsi32_si128(four)));
#else
  uint16_t two;
  std::memcpy(&two, counts, sizeof two);
  return stk::load(widened_pairs.values[two & 0x1F1F]);
#endif
}

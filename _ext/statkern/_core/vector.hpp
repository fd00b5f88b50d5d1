// The vector type, and what xsimd lacks or does too slowly: partial loads, lane shuffles, exp and log.
// vector.pxd declares these for Cython. benches/special_polynomials.py prints the coefficients.
#pragma once
#include <array>
#include <cstddef>
#include <cstring>
#include <limits>
#include <utility>

// GCC 12 warns of the deliberately undefined values inside its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop

#ifdef __SANITIZE_ADDRESS__
#define STK_INLINE inline  // instrumenting every inlined copy would take minutes
#else
#define STK_INLINE inline __attribute__((always_inline))
#endif

#if XSIMD_WITH_NEON64
// xsimd divides floats on NEON by an estimate of the reciprocal, which is not correctly rounded.
template <> inline xsimd::batch<float> &xsimd::batch<float>::operator/=(const xsimd::batch<float> &other) noexcept {
  this->data /= other.data;
  return *this;
}
#endif

// Internal linkage: the builds for different instruction sets share a process, and must not share a symbol.
namespace stk {
namespace {

template <class T> using vec = xsimd::batch<T>;
template <class T> using mask = xsimd::batch_bool<T>;
template <class T> using bits = xsimd::batch<xsimd::as_unsigned_integer_t<T>>;
template <class T> using square = std::array<vec<T>, vec<T>::size>;
template <class T> using limits = std::numeric_limits<T>;
template <class T> constexpr bool single = sizeof(T) == 4;
template <class T> constexpr int mantissa_bits = limits<T>::digits - 1;

// The x86 intrinsic of a given name for the vector of T.
#if XSIMD_WITH_AVX512F
#define STK_PREFIXED(name) _mm512_##name
#elif XSIMD_WITH_AVX
#define STK_PREFIXED(name) _mm256_##name
#else
#define STK_PREFIXED(name) _mm_##name
#endif
#define STK_X86(name, ...)                                                 \
  [&]() __attribute__((always_inline)) -> vec<T> {                         \
    if constexpr (single<T>) return STK_PREFIXED(name##_ps)(__VA_ARGS__);  \
    else return STK_PREFIXED(name##_pd)(__VA_ARGS__);                      \
  }()

template <class T> constexpr std::ptrdiff_t lanes(const T * = nullptr) { return vec<T>::size; }
template <class T> STK_INLINE bits<T> to_bits(vec<T> x) { return xsimd::bitwise_cast<typename bits<T>::value_type>(x); }

// ---- Memory and lanes

template <class T> STK_INLINE vec<T> load(const T *from) { return vec<T>::load_unaligned(from); }
template <class T> STK_INLINE void store(T *to, vec<T> x) { x.store_unaligned(to); }

// The address is worked out as an integer, since it may lie outside the array.
template <class T> STK_INLINE void prefetch(const T *from, std::ptrdiff_t ahead) {
  __builtin_prefetch(reinterpret_cast<const void *>(reinterpret_cast<std::size_t>(from) + ahead * sizeof(T)));
}

template <class T> STK_INLINE vec<T> load_first(const T *from, std::ptrdiff_t count, vec<T> fill) {
#if XSIMD_WITH_AVX512F
  return STK_X86(mask_loadu, fill, (1u << count) - 1, from);
#elif XSIMD_WITH_AVX
  if (count == lanes<T>()) return load(from);
  static constexpr T index[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  const mask<T> wanted = load(index) < vec<T>(T(count));
  return xsimd::select(wanted, STK_X86(maskload, from, __m256i(wanted.data)), fill);
#else
  if (count == lanes<T>()) return load(from);
  for (std::ptrdiff_t i = 0; i < lanes<T>(); i++)
    if (i < count) fill.data[i] = from[i];
  return fill;
#endif
}

template <class T> STK_INLINE void store_first(T *to, std::ptrdiff_t count, vec<T> x) {
#if XSIMD_WITH_AVX512F
  if constexpr (single<T>) _mm512_mask_storeu_ps(to, (1u << count) - 1, x);
  else _mm512_mask_storeu_pd(to, (1u << count) - 1, x);
#else
  if (count == lanes<T>()) return store(to, x);
  T values[lanes<T>()];
  store(values, x);
  for (std::ptrdiff_t piece = lanes<T>() / 2; piece; piece /= 2)  // AVX's masked store is slow on AMD
    if (count & piece) std::memcpy(to + (count & -2 * piece), values + (count & -2 * piece), piece * sizeof(T));
#endif
}

// Lane i of the result is lane I[i] of a and b laid end to end.
template <std::size_t... I, class T> STK_INLINE vec<T> shuffle(vec<T> a, vec<T> b) {
#ifdef __clang__
  return __builtin_shufflevector(a.data, b.data, I...);
#else
  typedef xsimd::as_integer_t<T> order __attribute__((vector_size(sizeof(a))));
  return __builtin_shuffle(a.data, b.data, order{I...});
#endif
}

template <std::size_t K, class T, std::size_t... I> STK_INLINE vec<T> swapped(vec<T> x, std::index_sequence<I...>) {
  return shuffle<(I ^ K) % sizeof...(I)...>(x, x);
}

template <class T> STK_INLINE vec<T> swap_lanes(vec<T> x, int distance) {
  constexpr auto all = std::make_index_sequence<lanes<T>()>();
  return distance == 1 ? swapped<1>(x, all) : distance == 2 ? swapped<2>(x, all)
       : distance == 4 ? swapped<4>(x, all) : swapped<8>(x, all);
}

// Exchange the off-diagonal blocks of side K, then those of side K / 2, and so on.
template <std::size_t K, class T, std::size_t... I>
STK_INLINE void exchange(vec<T> *rows, std::index_sequence<I...> all) {
  constexpr std::size_t N = sizeof...(I);
#pragma GCC unroll 16
  for (std::size_t i = 0; i < N; i++)
    if (!(i & K)) {
      const vec<T> a = rows[i], b = rows[i + K];
      rows[i] = shuffle<(I & K ? N + I - K : I)...>(a, b);
      rows[i + K] = shuffle<(I & K ? N + I : I + K)...>(a, b);
    }
  if constexpr (K > 1) exchange<K / 2>(rows, all);
}

template <class T> STK_INLINE void transpose(vec<T> *rows) {
  exchange<lanes<T>() / 2>(rows, std::make_index_sequence<lanes<T>()>());
}

// ---- Arithmetic

#if XSIMD_WITH_SSE2
template <class T> STK_INLINE vec<T> larger(vec<T> a, vec<T> b) { return STK_X86(max, b, a); }
template <class T> STK_INLINE vec<T> smaller(vec<T> a, vec<T> b) { return STK_X86(min, b, a); }
#else
template <class T> STK_INLINE vec<T> larger(vec<T> a, vec<T> b) { return xsimd::select(b > a, b, a); }
template <class T> STK_INLINE vec<T> smaller(vec<T> a, vec<T> b) { return xsimd::select(b < a, b, a); }
#endif

template <class T> STK_INLINE vec<T> where(mask<T> test, vec<T> a, vec<T> b) { return xsimd::select(test, a, b); }
template <class T> STK_INLINE vec<T> zero_where(mask<T> test, vec<T> x) { return where(test, vec<T>(0), x); }
template <class T> STK_INLINE vec<T> zero_unless(mask<T> test, vec<T> x) { return where(test, x, vec<T>(0)); }
template <class T> STK_INLINE vec<T> fma(vec<T> a, vec<T> b, vec<T> c) { return xsimd::fma(a, b, c); }
template <class T> STK_INLINE vec<T> magnitude(vec<T> x) { return xsimd::abs(x); }
template <class T> STK_INLINE vec<T> minus_magnitude(vec<T> x) { return x | vec<T>(T(-0.0)); }
template <class T> STK_INLINE bool any_lane(mask<T> test) { return xsimd::any(test); }
template <class T> STK_INLINE bool all_lanes(mask<T> test) { return xsimd::all(test); }
template <class T> STK_INLINE T lane_sum(vec<T> x) { return xsimd::reduce_add(x); }

template <class T> STK_INLINE vec<T> remainder(vec<T> x, vec<T> quotient, vec<T> divisor) {
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  return fma(-quotient, divisor, x);  // xsimd::fnma rounds twice on NEON
#else
  // The products of half-length pieces are exact.
  const vec<T> upper = xsimd::bitwise_cast<T>(~bits<T>(0) << (limits<T>::digits + 1) / 2);
  const vec<T> a = quotient & upper, b = divisor & upper;
  return x - a * b - a * (divisor - b) - (quotient - a) * b - (quotient - a) * (divisor - b);
#endif
}

// Coefficients run from the highest power. A long polynomial goes as two chains in x², which halves the wait.
template <class T, class... C> STK_INLINE vec<T> horner(vec<T> x, C... coefficients) {
  constexpr int count = sizeof...(C), chains = count > 5 ? 2 : 1;
  const T c[] = {T(coefficients)...};
  const vec<T> step = chains == 2 ? x * x : x;
  vec<T> sums[] = {vec<T>(c[0]), vec<T>(c[1])};
#pragma GCC unroll 16
  for (int i = chains; i < count; i++) sums[i % chains] = fma(sums[i % chains], step, vec<T>(c[i]));
  return chains == 2 ? fma(sums[count % 2], x, sums[1 - count % 2]) : sums[0];
}

// ---- exp

// ln 2 in two parts. The first is short enough that its product with any exponent is exact.
template <class T> constexpr T ln2_high = single<T> ? 0x1.62e4p-1 : 0x1.62e42feep-1;
template <class T> constexpr T ln2_low = single<T> ? 0x1.7f7d1cp-20 : 0x1.a39ef35793c76p-33;

template <class T> STK_INLINE vec<T> exp_tail(vec<T> r) {
  if constexpr (single<T>) return horner(r, 0.0013926204, 0.008363195, 0.041666556, 0.16666576, 0.5);
  else
    return horner(r, 2.51004110820149e-08, 2.7620121717381933e-07, 2.7557268406190795e-06, 2.4801521225986432e-05,
                  0.00019841269863088255, 0.0013888888917258759, 0.008333333333330055, 0.04166666666662404,
                  0.16666666666666669, 0.5000000000000001);
}

template <class T> constexpr T exp_vanishes = single<T> ? -104 : -746;

// e^x = 2^n e^r with n near x / ln 2. Adding `shift` rounds n, and leaves it in the low bits.
#if XSIMD_WITH_AVX512F
// Two registers hold 2^f for 32 fractions f (float64: 16), so n can have a fraction and r is that much smaller.
alignas(64) constexpr float float_roots[] = {
    1.0, 1.0218972, 1.0442737, 1.0671405, 1.0905077, 1.1143868, 1.1387886, 1.1637249, 1.1892071, 1.2152474, 1.2418578,
    1.269051, 1.2968396, 1.3252367, 1.3542556, 1.38391, 1.4142135, 1.4451808, 1.4768262, 1.5091645, 1.5422108,
    1.5759809, 1.6104903, 1.6457555, 1.6817929, 1.7186193, 1.7562522, 1.7947091, 1.8340081, 1.8741677, 1.9152066,
    1.9571441};
alignas(64) constexpr double double_roots[] = {
    1.0, 1.0442737824274138, 1.0905077326652577, 1.1387886347566916, 1.189207115002721, 1.241857812073484,
    1.2968395546510096, 1.3542555469368927, 1.4142135623730951, 1.4768261459394993, 1.5422108254079407,
    1.6104903319492543, 1.681792830507429, 1.7562521603732995, 1.8340080864093424, 1.9152065613971474};

template <class T> STK_INLINE vec<T> exp_nonpositive(vec<T> x) {
  const vec<T> shift(T(3ull << (mantissa_bits<T> - 1)) / (2 * lanes<T>()));
  const vec<T> shifted = fma(x, vec<T>(T(1.4426950408889634)), shift), n = shifted - shift;
  const vec<T> r = fma(n, vec<T>(-ln2_low<T>), fma(n, vec<T>(-ln2_high<T>), x));
  const T *roots;
  vec<T> tail;
  if constexpr (single<T>) roots = float_roots, tail = horner(r, 0.16666862, 0.5000098);
  else
    roots = double_roots,
    tail = horner(r, 0.0013889034471524727, 0.008333449799593924, 0.041666666664957566, 0.16666666665299382, 0.5);
  const vec<T> root = STK_X86(permutex2var, load(roots), to_bits(shifted), load(roots + lanes<T>()));
  const vec<T> e = fma(fma(tail, r, vec<T>(1)), r * root, root);
  if constexpr (single<T>)
    return _mm512_maskz_scalef_ps(_mm512_cmp_ps_mask(x, vec<T>(exp_vanishes<T>), _CMP_NLT_UQ), e, n);
  else return _mm512_maskz_scalef_pd(_mm512_cmp_pd_mask(x, vec<T>(exp_vanishes<T>), _CMP_NLT_UQ), e, n);
}
#else
template <class T> STK_INLINE vec<T> exp_nonpositive(vec<T> x) {
  constexpr int lift = 64;  // keeps 2^(n + lift) normal, so that a subnormal result is rounded once
  const vec<T> one(1), shift(T(3ull << (mantissa_bits<T> - 1)) + (limits<T>::max_exponent - 1 + lift));
  const vec<T> shifted = fma(x, vec<T>(T(1.4426950408889634)), shift), n = shifted - shift;
  const vec<T> r = fma(n, vec<T>(-ln2_low<T>), fma(n, vec<T>(-ln2_high<T>), x));
  const vec<T> e = fma(fma(exp_tail(r), r, one), r, one) * xsimd::bitwise_cast<T>(to_bits(shifted) << mantissa_bits<T>);
  return zero_where(x < vec<T>(exp_vanishes<T>), e) * vec<T>(T(0x1p-64));
}
#endif

// ---- log

template <class T> STK_INLINE vec<T> atanh_tail(vec<T> w) {
  if constexpr (single<T>) return horner(w, 0.2322907, 0.21705657, 0.28592414, 0.39999706, 0.6666667);
  else
    return horner(w, 0.1563823493424178, 0.07488106714611861, 0.1084608034962759, 0.1173416786209541,
                  0.13335186885534053, 0.15384543587249763, 0.18181819908429153, 0.22222222198071062,
                  0.2857142857160142, 0.3999999999999952, 0.6666666666666666);
}

// The same for w <= (3 - 2√2)², which is all that log needs.
template <class T> STK_INLINE vec<T> atanh_tail_narrow(vec<T> w) {
  if constexpr (single<T>) return horner(w, 0.29580045, 0.39988777, 0.66666687);
  else
    return horner(w, 0.14616576421644387, 0.15331711346672997, 0.18182889433757515, 0.22222211130560726,
                  0.28571428626001427, 0.3999999999989945, 0.666666666666667);
}

template <class T> STK_INLINE vec<T> split(vec<T> x, vec<T> *exponent) {
#if XSIMD_WITH_AVX512F
  *exponent = STK_X86(getexp, x);
  return STK_X86(getmant, x, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero);
#else
  const vec<T> infinity(limits<T>::infinity()), whole(T(1ull << mantissa_bits<T>));
  const mask<T> subnormal = x < vec<T>(limits<T>::min());
  const vec<T> normal = where(subnormal, x * vec<T>(T(0x1p64)), x);
  const vec<T> biased = xsimd::bitwise_cast<T>(to_bits(normal) >> mantissa_bits<T>) | whole;
  const vec<T> found = biased - (whole + vec<T>(limits<T>::max_exponent - 1)) - zero_unless(subnormal, vec<T>(64));
  *exponent = where(x == vec<T>(0), -infinity, where(x < infinity, found, x));
  return xsimd::bitwise_andnot(normal, -infinity) | vec<T>(1);
#endif
}

template <class T> STK_INLINE vec<T> add_octaves(vec<T> x, vec<T> count) {
  return fma(count, vec<T>(ln2_high<T>), fma(count, vec<T>(ln2_low<T>), x));
}

// log(1 + f) = 2 atanh(z) = f - z (f - z² tail) for z = f / (2 + f), which leaves the leading term exact.
template <class T> STK_INLINE vec<T> log1p_small(vec<T> f) {
  const vec<T> z = f / (f + vec<T>(2)), w = z * z;
  return fma(z, fma(w, atanh_tail(w), -f), f);
}

template <class T> STK_INLINE vec<T> log_nonnegative(vec<T> x) {
  vec<T> exponent;
  const vec<T> one(1), mantissa = split(x, &exponent);
  const mask<T> high = mantissa > vec<T>(T(1.4142135623730951));
  const vec<T> f = where(high, mantissa * vec<T>(T(0.5)), mantissa) - one, z = f / (f + vec<T>(2)), w = z * z;
  return add_octaves(fma(z, fma(w, atanh_tail_narrow(w), -f), f), where(high, exponent + one, exponent));
}

template <class T> STK_INLINE vec<T> log(vec<T> x) {
  return where(x < vec<T>(0), vec<T>(limits<T>::quiet_NaN()), log_nonnegative(x));
}

// The log of 1 + x as rounded, plus the first-order effect of that rounding.
template <class T> STK_INLINE vec<T> log1p(vec<T> x) {
  const vec<T> one(1), sum = x + one, lost = (x - (sum - one)) / sum;
  return log(sum) + zero_unless(lost == lost, lost);
}

}  // namespace
}  // namespace stk

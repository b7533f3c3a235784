#pragma once

#include <manychain/detail/lanes/native_scalar.hpp>

#ifndef __CUDA_ARCH__

#if MANYCHAIN_VECTOR_BYTES == 64
#define MANYCHAIN_SLEEF(name, accuracy) __asm__("Sleef_" name "d8" accuracy)
#elif MANYCHAIN_VECTOR_BYTES == 32
#define MANYCHAIN_SLEEF(name, accuracy) __asm__("Sleef_" name "d4" accuracy)
#else
#define MANYCHAIN_SLEEF(name, accuracy) __asm__("Sleef_" name "d2" accuracy)
#endif

// Vectors in the compiler's own notation. <immintrin.h> and <sleef.h> would double the time to
// compile a model, so the three instructions and ten functions that we need are declared here.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace native {

inline constexpr int vector_bytes = MANYCHAIN_VECTOR_BYTES;
inline constexpr int doubles_per_vector = vector_bytes / 8;

using Doubles = double __attribute__((vector_size(MANYCHAIN_VECTOR_BYTES)));
using Longs = u64 __attribute__((vector_size(MANYCHAIN_VECTOR_BYTES)));
using Floats = float __attribute__((vector_size(MANYCHAIN_VECTOR_BYTES)));
using Words = u32 __attribute__((vector_size(MANYCHAIN_VECTOR_BYTES)));
using DoubleTests = decltype(Doubles{} < -Doubles{});
using FloatTests = decltype(Floats{} < -Floats{});

template <>
struct Traits<Doubles> {
  using Element = double;
  using Bits = Longs;
};
template <>
struct Traits<Floats> {
  using Element = float;
  using Bits = Words;
};

MANYCHAIN_INLINE bool any(DoubleTests tests) {
#if defined(MANYCHAIN_AVX) && MANYCHAIN_VECTOR_BYTES == 32
  int signs;
  __asm__("vpmovmskb %1, %0" : "=r"(signs) : "x"(tests));
#else
  i64 signs = 0;
  for (int i = 0; i < doubles_per_vector; ++i) signs |= tests[i];
#endif
  return signs != 0;
}
MANYCHAIN_INLINE bool any(FloatTests tests) { return any(__builtin_bit_cast(DoubleTests, tests)); }

MANYCHAIN_INLINE Doubles sqrt(Doubles x) {
  Doubles root{};
#ifdef MANYCHAIN_AVX
  __asm__("vsqrtpd %1, %0" : "=v"(root) : "v"(x));
#else
  for (int i = 0; i < doubles_per_vector; ++i) root[i] = __builtin_sqrt(x[i]);
#endif
  return root;
}
MANYCHAIN_INLINE Floats sqrt(Floats x) {
  Floats root{};
#ifdef MANYCHAIN_AVX
  __asm__("vsqrtps %1, %0" : "=v"(root) : "v"(x));
#else
  for (int i = 0; i < 2 * doubles_per_vector; ++i) root[i] = __builtin_sqrtf(x[i]);
#endif
  return root;
}

MANYCHAIN_INLINE Doubles abs(Doubles x) { return from_bits<Doubles>(to_bits(x) & (~0ULL >> 1)); }
MANYCHAIN_INLINE Floats abs(Floats x) { return from_bits<Floats>(to_bits(x) & (~0U >> 1)); }

/// The 64-bit products of the low halves.
MANYCHAIN_INLINE Longs multiply_low_halves(Longs a, Longs b) {
#if defined(MANYCHAIN_AVX)
  Longs product;
  __asm__("vpmuludq %2, %1, %0" : "=v"(product) : "v"(a), "v"(b));
  return product;
#elif defined(__SSE2__) && MANYCHAIN_VECTOR_BYTES == 16
  __asm__("pmuludq %1, %0" : "+x"(a) : "x"(b));
  return a;
#else
  return (a & 0xFFFFFFFFULL) * (b & 0xFFFFFFFFULL);
#endif
}

using HalfFloats = float __attribute__((vector_size(MANYCHAIN_VECTOR_BYTES / 2)));
using DoublePair = double __attribute__((vector_size(MANYCHAIN_VECTOR_BYTES * 2)));

/// The lower (0) or upper (1) half of the lanes.
template <int Half>
MANYCHAIN_INLINE Doubles widen(Floats x) {
  const union {
    DoublePair whole;
    Doubles half[2];
  } wide{__builtin_convertvector(x, DoublePair)};
  return wide.half[Half];
}
MANYCHAIN_INLINE Floats narrow(Doubles lower, Doubles upper) {
  const union {
    Doubles half[2];
    DoublePair whole;
  } wide{{lower, upper}};
  return __builtin_convertvector(wide.whole, Floats);
}

template <class F>
MANYCHAIN_INLINE Floats in_double(F f, Floats x, Floats y) {
  return narrow(f(widen<0>(x), widen<0>(y)), f(widen<1>(x), widen<1>(y)));
}

namespace sleef {
#pragma GCC visibility push(default)
[[gnu::const]] Doubles expm1(Doubles) noexcept MANYCHAIN_SLEEF("expm1", "_u10");
[[gnu::const]] Doubles sin(Doubles) noexcept MANYCHAIN_SLEEF("sin", "_u35");
[[gnu::const]] Doubles cos(Doubles) noexcept MANYCHAIN_SLEEF("cos", "_u35");
[[gnu::const]] Doubles tanh(Doubles) noexcept MANYCHAIN_SLEEF("tanh", "_u35");
[[gnu::const]] Doubles erf(Doubles) noexcept MANYCHAIN_SLEEF("erf", "_u10");
[[gnu::const]] Doubles erfc(Doubles) noexcept MANYCHAIN_SLEEF("erfc", "_u15");
[[gnu::const]] Doubles lgamma(Doubles) noexcept MANYCHAIN_SLEEF("lgamma", "_u10");
[[gnu::const]] Doubles floor(Doubles) noexcept MANYCHAIN_SLEEF("floor", "");
[[gnu::const]] Doubles pow(Doubles, Doubles) noexcept MANYCHAIN_SLEEF("pow", "_u10");
[[gnu::const]] Doubles atan2(Doubles, Doubles) noexcept MANYCHAIN_SLEEF("atan2", "_u35");
#pragma GCC visibility pop
}  // namespace sleef

template <Special F>
MANYCHAIN_INLINE Doubles special(Doubles x, Doubles y) {
  if constexpr (F == Special::expm1) return sleef::expm1(x);
  if constexpr (F == Special::sin) return sleef::sin(x);
  if constexpr (F == Special::cos) return sleef::cos(x);
  if constexpr (F == Special::tanh) return sleef::tanh(x);
  if constexpr (F == Special::erf) return sleef::erf(x);
  if constexpr (F == Special::erfc) return sleef::erfc(x);
  if constexpr (F == Special::lgamma) return sleef::lgamma(x);
  if constexpr (F == Special::floor) return sleef::floor(x);
  if constexpr (F == Special::pow) return sleef::pow(x, y);
  if constexpr (F == Special::atan2) return sleef::atan2(x, y);
}

template <Special F>
MANYCHAIN_INLINE Floats special(Floats x, Floats y) {
  return in_double([](Doubles a, Doubles b) MANYCHAIN_LAMBDA { return special<F>(a, b); }, x, y);
}

}  // namespace native
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

#endif

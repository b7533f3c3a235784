#pragma once

#include <manychain/detail/lanes/config.hpp>

// The few operations that differ between a built-in number and a vector of them. This file has
// the numbers, for a GPU thread or one chain on the host; native_vector.hpp has the vectors.

#ifdef __CUDA_ARCH__
#define MANYCHAIN_LIBM(name) ::name
#else
#define MANYCHAIN_LIBM(name) __builtin_##name
#endif

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace native {

/// Element: one number. Bits: unsigned integers of the same shape.
template <class V>
struct Traits;
template <>
struct Traits<double> {
  using Element = double;
  using Bits = u64;
};
template <>
struct Traits<float> {
  using Element = float;
  using Bits = u32;
};

template <class V>
using Element = typename Traits<V>::Element;
template <class V>
using Bits = typename Traits<V>::Bits;

/// Subtracting zero broadcasts to any shape, and keeps the sign of -0.
template <class V>
MANYCHAIN_INLINE V splat(double x) {
  return static_cast<Element<V>>(x) - V{};
}

template <class V>
MANYCHAIN_INLINE Bits<V> to_bits(V x) {
  return __builtin_bit_cast(Bits<V>, x);
}
template <class V>
MANYCHAIN_INLINE V from_bits(Bits<V> bits) {
  return __builtin_bit_cast(V, bits);
}

MANYCHAIN_INLINE bool any(bool condition) { return condition; }
MANYCHAIN_INLINE double sqrt(double x) { return MANYCHAIN_LIBM(sqrt)(x); }
MANYCHAIN_INLINE float sqrt(float x) { return MANYCHAIN_LIBM(sqrtf)(x); }
MANYCHAIN_INLINE double abs(double x) { return MANYCHAIN_LIBM(fabs)(x); }
MANYCHAIN_INLINE float abs(float x) { return MANYCHAIN_LIBM(fabsf)(x); }

enum class Special { expm1, sin, cos, tanh, erf, erfc, lgamma, floor, pow, atan2 };

/// A call that is known to be pure can leave a loop; an inlined body with branches cannot.
template <Special F>
MANYCHAIN_HD __attribute__((noinline, const)) double special(double x, double y) {
  if constexpr (F == Special::expm1) return MANYCHAIN_LIBM(expm1)(x);
  if constexpr (F == Special::sin) return MANYCHAIN_LIBM(sin)(x);
  if constexpr (F == Special::cos) return MANYCHAIN_LIBM(cos)(x);
  if constexpr (F == Special::tanh) return MANYCHAIN_LIBM(tanh)(x);
  if constexpr (F == Special::erf) return MANYCHAIN_LIBM(erf)(x);
  if constexpr (F == Special::erfc) return MANYCHAIN_LIBM(erfc)(x);
  if constexpr (F == Special::lgamma) return MANYCHAIN_LIBM(lgamma)(x);
  if constexpr (F == Special::floor) return MANYCHAIN_LIBM(floor)(x);
  if constexpr (F == Special::pow) return MANYCHAIN_LIBM(pow)(x, y);
  if constexpr (F == Special::atan2) return MANYCHAIN_LIBM(atan2)(x, y);
}

/// Applies a function of doubles to floats.
template <class F>
MANYCHAIN_INLINE float in_double(F f, float x, float y) {
  return static_cast<float>(f(double{x}, double{y}));
}

template <Special F>
MANYCHAIN_HD __attribute__((noinline, const)) float special(float x, float y) {
#ifdef __CUDA_ARCH__
  if constexpr (F == Special::expm1) return expm1f(x);
  if constexpr (F == Special::sin) return sinf(x);
  if constexpr (F == Special::cos) return cosf(x);
  if constexpr (F == Special::tanh) return tanhf(x);
  if constexpr (F == Special::erf) return erff(x);
  if constexpr (F == Special::erfc) return erfcf(x);
  if constexpr (F == Special::lgamma) return lgammaf(x);
  if constexpr (F == Special::floor) return floorf(x);
  if constexpr (F == Special::pow) return powf(x, y);
  if constexpr (F == Special::atan2) return atan2f(x, y);
#else
  return static_cast<float>(special<F>(double{x}, double{y}));
#endif
}

}  // namespace native
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

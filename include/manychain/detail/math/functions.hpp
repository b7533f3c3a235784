#pragma once

#include <manychain/detail/math/primitives.hpp>

// Each function takes any mix of one number type and plain numbers. With plain numbers only, it
// returns double.
namespace manychain {
inline namespace MANYCHAIN_ISA {

template <Number T>
MANYCHAIN_INLINE auto exp(T x) {
  return core::apply<core::op::Exp>(x);
}
template <Number T>
MANYCHAIN_INLINE auto log(T x) {
  return core::apply<core::op::Log>(x);
}
template <Number T>
MANYCHAIN_INLINE auto log1p(T x) {
  return core::apply<core::op::Log1p>(x);
}
template <Number T>
MANYCHAIN_INLINE auto sqrt(T x) {
  return core::apply<core::op::Sqrt>(x);
}
template <Number T>
MANYCHAIN_INLINE auto abs(T x) {
  return core::apply<core::op::Abs>(x);
}
template <Number T>
MANYCHAIN_INLINE auto expm1(T x) {
  return core::apply<core::op::Expm1>(x);
}
template <Number T>
MANYCHAIN_INLINE auto sin(T x) {
  return core::apply<core::op::Sin>(x);
}
template <Number T>
MANYCHAIN_INLINE auto cos(T x) {
  return core::apply<core::op::Cos>(x);
}
template <Number T>
MANYCHAIN_INLINE auto tanh(T x) {
  return core::apply<core::op::Tanh>(x);
}
template <Number T>
MANYCHAIN_INLINE auto erf(T x) {
  return core::apply<core::op::Erf>(x);
}
template <Number T>
MANYCHAIN_INLINE auto erfc(T x) {
  return core::apply<core::op::Erfc>(x);
}
template <Number T>
MANYCHAIN_INLINE auto lgamma(T x) {
  return core::apply<core::op::Lgamma>(x);
}
template <Number T>
MANYCHAIN_INLINE auto floor(T x) {
  return core::apply<core::op::Floor>(x);
}
template <Number A, Number B>
MANYCHAIN_INLINE auto atan2(A y, B x) {
  return core::apply<core::op::Atan2>(y, x);
}

template <Number T>
MANYCHAIN_INLINE auto square(T x) {
  return core::promote(x) * core::promote(x);
}

template <Number A, Number B>
MANYCHAIN_INLINE core::Common<A, B> pow(A x, B y) {
  if constexpr (core::Plain<B>) {
    const auto base = core::promote(x);
    const double exponent = y;
    if (exponent == 2) return base * base;
    if (exponent == 3) return base * base * base;
    if (exponent == 4) return square(base * base);
    if (exponent == 6) return square(base * base * base);
    if (exponent == -1) return 1 / base;
    if (exponent == -2) return 1 / (base * base);
    if (exponent == 0.5) return sqrt(base);
  }
  return core::apply<core::op::Pow>(x, y);
}

/// A NaN on either side gives NaN, as in `max`, so that it is counted rather than lost.
template <Number A, Number B>
MANYCHAIN_INLINE auto min(A a, B b) {
  return core::apply<core::op::Min>(a, b);
}
template <Number A, Number B>
MANYCHAIN_INLINE auto max(A a, B b) {
  return core::apply<core::op::Max>(a, b);
}

template <Number T>
MANYCHAIN_INLINE auto logit(T p) {
  return log(p / (1.0 - p));
}
template <Number T>
MANYCHAIN_INLINE auto inv_logit(T x) {
  return core::apply<core::op::InvLogit>(x);
}

template <Number A, Number B>
MANYCHAIN_INLINE auto log_sum_exp(A a, B b) {
  return core::apply<core::op::LogSumExp>(a, b);
}
template <Number T>
MANYCHAIN_INLINE auto log1p_exp(T x) {
  return core::apply<core::op::Log1pExp>(x);
}
/// The log-density of a mixture that gives `weight` to the first of two log-densities.
template <Number W, Number A, Number B>
MANYCHAIN_INLINE auto log_mix(W weight, A first, B second) {
  if constexpr (core::Plain<W>) {  // its logarithms serve every lane
    return log_sum_exp(log(weight) + first, log1p(-core::promote(weight)) + second);
  } else {
    return core::apply<core::op::LogMix>(weight, first, second);
  }
}

}  // namespace MANYCHAIN_ISA
}  // namespace manychain

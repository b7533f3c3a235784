#pragma once

#include <manychain/detail/math/functions.hpp>

// Stands in for <cmath> and the like, which NVRTC lacks and which know no `real`. It is read only
// by a model file that asks for it. What is not a primitive is composed of them.
namespace manychain::model {

// NVRTC may have some of these as macros.
#ifndef M_PI
inline constexpr double M_PI = pi, M_PI_2 = pi / 2, M_PI_4 = pi / 4, M_1_PI = 1 / pi;
inline constexpr double M_2_PI = 2 / pi, M_2_SQRTPI = 1.1283791670955126, M_E = 2.718281828459045;
inline constexpr double M_LN2 = 0.6931471805599453, M_LN10 = 2.302585092994046;
inline constexpr double M_LOG2E = 1.4426950408889634, M_LOG10E = 0.4342944819032518;
inline constexpr double M_SQRT2 = 1.4142135623730951, M_SQRT1_2 = M_SQRT2 / 2;
#endif
#ifndef INFINITY
inline constexpr double INFINITY = infinity, HUGE_VAL = infinity, NAN = core::not_a_number;
#endif

template <Number T>
MANYCHAIN_INLINE auto isnan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}
template <Number T>
MANYCHAIN_INLINE auto isinf(T x) {
  return abs(x) == infinity;
}
template <Number T>
MANYCHAIN_INLINE auto isfinite(T x) {
  return abs(x) < infinity;
}

template <Number T>
MANYCHAIN_INLINE auto fabs(T x) {
  return abs(x);
}
template <Number A, Number B>
MANYCHAIN_INLINE auto fmin(A a, B b) {
  return select(isnan(a) || b < a, b, a);
}
template <Number A, Number B>
MANYCHAIN_INLINE auto fmax(A a, B b) {
  return select(isnan(a) || b > a, b, a);
}
template <Number A, Number B>
MANYCHAIN_INLINE auto copysign(A size, B sign) {
  return select(sign < 0.0 || 1.0 / sign < 0.0, -abs(size), abs(size));
}

template <Number T>
MANYCHAIN_INLINE auto ceil(T x) {
  return -floor(-core::promote(x));
}
template <Number T>
MANYCHAIN_INLINE auto trunc(T x) {
  return copysign(floor(abs(x)), x);
}
template <Number T>
MANYCHAIN_INLINE auto round(T x) {
  const auto size = abs(core::promote(x)), below = floor(size);
  return copysign(select(size - below >= 0.5, below + 1.0, below), x);
}
/// Its error grows with the quotient, where that of the C library's does not.
template <Number A, Number B>
MANYCHAIN_INLINE auto fmod(A x, B y) {
  return x - trunc(core::promote(x) / y) * y;
}

template <Number T>
MANYCHAIN_INLINE auto exp2(T x) {
  return pow(2.0, x);
}
/// Exact at the powers of the base, so that `floor(log10(1000))` is 3.
template <Number T>
MANYCHAIN_INLINE auto log_to_base(double base, T x) {
  const auto power = log(x) / log(base), nearest = round(power);
  return select(pow(base, nearest) == x, nearest, power);
}
template <Number T>
MANYCHAIN_INLINE auto log2(T x) {
  return log_to_base(2, x);
}
template <Number T>
MANYCHAIN_INLINE auto log10(T x) {
  return log_to_base(10, x);
}
template <Number T>
MANYCHAIN_INLINE auto cbrt(T x) {
  return copysign(pow(abs(x), 1.0 / 3), x);
}
template <Number A, Number B>
MANYCHAIN_INLINE auto hypot(A a, B b) {
  const auto larger = max(abs(a), abs(b)), smaller = min(abs(a), abs(b));
  return larger * sqrt(1.0 + square(select(smaller == larger, 1.0, smaller / larger)));
}
template <Number T>
MANYCHAIN_INLINE auto tgamma(T x) {
  const auto size = exp(lgamma(x));
  const auto exact = select(x > 0.0 && floor(x) == x, round(size), size);
  return select(x < 0.0 && floor(0.5 * x) != 0.5 * floor(x), -size, exact);
}

template <Number T>
MANYCHAIN_INLINE auto tan(T x) {
  return sin(x) / cos(x);
}
template <Number T>
MANYCHAIN_INLINE auto atan(T x) {
  return atan2(x, 1.0);
}
template <Number T>
MANYCHAIN_INLINE auto asin(T x) {
  return atan2(x, sqrt((1.0 - x) * (1.0 + x)));
}
template <Number T>
MANYCHAIN_INLINE auto acos(T x) {
  return atan2(sqrt((1.0 - x) * (1.0 + x)), x);
}
template <Number T>
MANYCHAIN_INLINE auto sinh(T x) {
  return 0.5 * (expm1(x) - expm1(-core::promote(x)));
}
template <Number T>
MANYCHAIN_INLINE auto cosh(T x) {
  return 0.5 * (exp(x) + exp(-core::promote(x)));
}
template <Number T>
MANYCHAIN_INLINE auto asinh(T x) {
  const auto size = abs(x);
  return copysign(log1p(size + size * (size / (1.0 + hypot(size, 1.0)))), x);
}
template <Number T>
MANYCHAIN_INLINE auto acosh(T x) {
  return log1p(x - 1.0 + sqrt(x - 1.0) * sqrt(x + 1.0));
}
template <Number T>
MANYCHAIN_INLINE auto atanh(T x) {
  return 0.5 * (log1p(x) - log1p(-core::promote(x)));
}

using size_t = decltype(sizeof(0));

namespace std {

using model::size_t;

namespace numbers {
using manychain::pi;
inline constexpr double e = M_E, sqrt2 = M_SQRT2, ln2 = M_LN2, ln10 = M_LN10;
}  // namespace numbers

template <class T>
struct numeric_limits;
template <>
struct numeric_limits<double> {
  static MANYCHAIN_HD constexpr double infinity() { return manychain::infinity; }
  static MANYCHAIN_HD constexpr double quiet_NaN() { return core::not_a_number; }
  static MANYCHAIN_HD constexpr double epsilon() { return 0x1p-52; }
  static MANYCHAIN_HD constexpr double min() { return 0x1p-1022; }
  static MANYCHAIN_HD constexpr double max() { return 0x1.fffffffffffffp1023; }
  static MANYCHAIN_HD constexpr double lowest() { return -max(); }
};

using manychain::abs, manychain::atan2, manychain::cos, manychain::erf, manychain::erfc,
    manychain::exp, manychain::expm1, manychain::floor, manychain::lgamma, manychain::log,
    manychain::log1p, manychain::max, manychain::min, manychain::pow, manychain::sin,
    manychain::sqrt, manychain::tanh;
using model::acos, model::acosh, model::asin, model::asinh, model::atan, model::atanh, model::cbrt,
    model::ceil, model::copysign, model::cosh, model::exp2, model::fabs, model::fmax, model::fmin,
    model::fmod, model::hypot, model::isfinite, model::isinf, model::isnan, model::log10,
    model::log2, model::round, model::sinh, model::tan, model::tgamma, model::trunc;

// Unlike ours, these three keep integers as integers.
template <Number T>
MANYCHAIN_INLINE int abs(T x) requires requires(T n) {
  n % 2;
}
{ return static_cast<int>(x < 0 ? -x : x); }
template <Number A, Number B>
MANYCHAIN_INLINE int min(A a, B b) requires requires(A m, B n) {
  m % n;
}
{ return b < a ? static_cast<int>(b) : static_cast<int>(a); }
template <Number A, Number B>
MANYCHAIN_INLINE int max(A a, B b) requires requires(A m, B n) {
  m % n;
}
{ return a < b ? static_cast<int>(b) : static_cast<int>(a); }

}  // namespace std
}  // namespace manychain::model

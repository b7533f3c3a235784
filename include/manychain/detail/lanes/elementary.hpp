#pragma once

#include <manychain/detail/lanes/native_vector.hpp>

// exp and log decide the speed of most models. These have no branch and no call, so a compiler
// lifts them out of a data loop and overlaps them with other work. Each is within 2 ulp.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace native {

template <class V>
concept OfDoubles = core::IsDouble<Element<V>>;
template <class V>
concept OfFloats = core::IsFloat<Element<V>>;

/// c0 + c1 x + c2 x^2 + ...
template <class V, class C, class... Rest>
MANYCHAIN_INLINE V polynomial(V x, C c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat<V>(c0);
  } else {
    return polynomial(x, rest...) * x + c0;
  }
}

inline constexpr double ln2_high = 0x1.62e42feep-1;  // its products with exponents are exact
inline constexpr double ln2_low = 0x1.a39ef35793c76p-33;

/// For x up to 710. Results below 4.5e-308 become 0.
template <OfDoubles V>
MANYCHAIN_INLINE V exp_bounded(V x) {
  const V rounded = x * 1.4426950408889634 + (0x1.8p52 + 1022);
  const V k = rounded - (0x1.8p52 + 1022);
  const V r = (x - k * ln2_high) - k * ln2_low;
  const V r2 = r * r;
  const V even =
      polynomial(r2, 2 * 0.5000000000000001, 2 * 0.04166666666662413, 2 * 0.0013888888917213717,
                 2 * 2.4801521295954376e-05, 2 * 2.7620088445409746e-07);
  const V odd =
      polynomial(r2, 2 * 0.16666666666666669, 2 * 0.008333333333330062, 2 * 0.00019841269863053618,
                 2 * 2.7557268459997064e-06, 2 * 2.510038549551032e-08);
  const V twice = (r2 * (odd * r + even) + (r + r)) + 2.0;  // 2^(k-1) exists where 2^k may not
  return x < -707.7 ? V{} : twice * from_bits<V>(to_bits(rounded) << 52);
}

template <OfDoubles V>
MANYCHAIN_INLINE V exp(V x) {
  return exp_bounded(x > 710.0 ? splat<V>(710) : x);
}

/// What turns the exponent's field of a double, read as the last bits of 2^52, into the exponent.
inline constexpr double exponent_bias = 0x1p52 + 1023;

/// For x that is positive, finite and not subnormal. Each 1 that is added to `bias` halves x.
template <OfDoubles V>
MANYCHAIN_INLINE V log_of_normal(V x, V bias) {
  constexpr u64 one = 0x3FF0000000000000, root_half = 0x3FE6A09E667F3BCD;
  const auto bits = to_bits<V>(x) + (one - root_half);
  const V k = from_bits<V>((bits >> 52) | 0x4330000000000000ULL) - bias;
  const V f = from_bits<V>((bits & 0x000FFFFFFFFFFFFFULL) + root_half) - 1.0;
  const V s = f / (2.0 + f);  // log(1 + f) = 2 atanh(s) = f - s (f - w P(w)), with w = s^2
  const V w = s * s;
  const V p =
      polynomial(w, 0.666666666666667, 0.3999999999989949, 0.2857142862598255, 0.22222211133642084,
                 0.18182889209266595, 0.1533171880828007, 0.14616484198366603);
  return k * ln2_high + (f + (k * ln2_low - s * (f - w * p)));
}

template <OfDoubles V>
MANYCHAIN_INLINE V log(V x) {
  const auto subnormal = x < 0x1p-1022;
  const V value =
      log_of_normal<V>(subnormal ? x * 0x1p54 : x,
                       subnormal ? splat<V>(exponent_bias + 54) : splat<V>(exponent_bias));
  const V edge = x == 0.0 ? splat<V>(-infinity) : splat<V>(core::not_a_number);
  return x > 0.0 ? (x < infinity ? value : x) : edge;
}

template <OfDoubles V>
MANYCHAIN_INLINE V log1p(V x) {
  const V sum = 1.0 + x;
  const V lost = (x - (sum - 1.0)) / sum;  // NaN where the sum is 0 or infinite
  // NOLINTNEXTLINE(misc-redundant-expression): a test for NaN
  return log(sum) + (lost == lost ? lost : V{});
}

/// log(1 + x^2), also where the square overflows.
template <OfDoubles V>
MANYCHAIN_INLINE V log1p_square(V x) {
  const V size = abs(x), square = x * x, sum = 1.0 + square;
  const auto is_huge = square == infinity;
  const V value = log_of_normal<V>(is_huge ? size : sum, splat<V>(exponent_bias));
  const V rest = is_huge ? (size == infinity ? size : value) : (square - (sum - 1.0)) / sum;
  return value + rest;
}

/// log(1 + exp(x)) for x <= 0, whose argument needs no range reduction.
template <OfDoubles V>
MANYCHAIN_INLINE V log1p_exp_negative(V x) {
  const V f = exp_bounded(x);
  const V s = f / (2.0 + f);
  const V floored = s + 0x1p-200;  // its powers below must not be subnormal, which is slow
  const V w = floored * floored;
  const V w2 = w * w;
  const V even = polynomial(w2, 0.6666666666666666, 0.2857142856710876, 0.18181789436132859,
                            0.13314144209654935, 0.08800738486144674);
  const V odd = polynomial(w2, 0.40000000000014585, 0.22222222717427864, 0.15385570064958623,
                           0.12001072809590713, 0.1616404561194353);
  return f - s * (f - w * (odd * w + even));
}

#ifdef __CUDA_ARCH__
MANYCHAIN_INLINE float exp(float x) { return expf(x); }
MANYCHAIN_INLINE float log(float x) { return logf(x); }
MANYCHAIN_INLINE float log1p(float x) { return log1pf(x); }
MANYCHAIN_INLINE float log1p_square(float x) {
  const bool is_huge = abs(x) > 0x1p60F;
  return (is_huge ? 2.0F : 1.0F) * log1pf(is_huge ? abs(x) : x * x);
}
MANYCHAIN_INLINE float log1p_exp_negative(float x) { return log1pf(expf(x)); }
#else
template <OfFloats V>
MANYCHAIN_INLINE V exp(V x) {
  return in_double([](auto a, auto) MANYCHAIN_LAMBDA { return exp(a); }, x, x);
}
template <OfFloats V>
MANYCHAIN_INLINE V log(V x) {
  return in_double([](auto a, auto) MANYCHAIN_LAMBDA { return log(a); }, x, x);
}
template <OfFloats V>
MANYCHAIN_INLINE V log1p(V x) {
  return in_double([](auto a, auto) MANYCHAIN_LAMBDA { return log1p(a); }, x, x);
}
template <OfFloats V>
MANYCHAIN_INLINE V log1p_square(V x) {
  return in_double([](auto a, auto) MANYCHAIN_LAMBDA { return log1p_square(a); }, x, x);
}
template <OfFloats V>
MANYCHAIN_INLINE V log1p_exp_negative(V x) {
  return in_double([](auto a, auto) MANYCHAIN_LAMBDA { return log1p_exp_negative(a); }, x, x);
}
#endif

}  // namespace native
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

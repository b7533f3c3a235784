#pragma once

#include <manychain/detail/math/terms.hpp>

// With a shape or a count x, the usual terms of a density are of the size x log x, and cancel to
// about log x. These are the parts of the forms that do not cancel: Loader (2000), "Fast and
// accurate computation of binomial probabilities".
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// Below this a shape's usual terms, which are faster, err by about 1e-11, or 1e-4 in single.
template <class T>
MANYCHAIN_INLINE auto is_large(T shape) {
  return shape >= (is_single<T> ? 128.0 : 4096.0);
}

/// Whether n is a count for the usual terms of a density in `Real`, which then err by about 1e-10
/// at most, or 1e-4 in single. A kernel that drops terms must drop those that the describe pass,
/// in double, says it does; the verdict then measures its rounding.
template <class Real>
MANYCHAIN_INLINE bool is_small_count(double n) {
  constexpr u64 limit = is_single<Real> && !drops_constants ? 128 : 65536;
  return static_cast<int>(native::to_bits(n + 0x1p52) % limit) ==
         n;  // the last bits are n, rounded
}

// What follows is called and not inlined, so that it burdens neither a data loop nor the compiler.

template <class T>
MANYCHAIN_RARE T log_apart(T x) {
  return log(x);
}

/// log(x!) - (x log x - x), for x >= 0.
template <class T>
MANYCHAIN_RARE T stirling_rest(T x) {
  constexpr double series_from = 16;  // the first term that it omits is then 1e-14
  const T log_x = log_apart(x), inverse = 1.0 / x, w = inverse * inverse;
  const T series = inverse * (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w * (1.0 / 1680))));
  const T rest = half_log_2pi + 0.5 * log_x + series;
  if (!any(x < series_from)) return rest;
  return select(x < series_from, lgamma(x + 1.0) - times(x, log_x) + x, rest);
}

/// log(Gamma(x + n) / (Gamma(x) x^n)) for a large x, by Stirling's series.
template <class T>
MANYCHAIN_RARE T log_scaled_rising_factorial(T x, T n) {
  return (x + (n - 0.5)) * log1p(n / x) - n - n / (x + n) / (12.0 * x);
}

/// x log(x / m) + m - x, for the mean m = size * share. The caller works out `excess`, which is
/// m - x, in whichever way keeps its digits.
template <class T>
MANYCHAIN_RARE T deviance(T x, T excess, T size, T share) {
  constexpr double least_ratio = -15.0 / 16;  // nearer to -1, its rounding would show
  const T ratio = excess / x;
  const auto is_far = x > 0.0 && (ratio < least_ratio || ratio == infinity);
  T log_ratio = log1p(ratio);
  if (any(is_far)) {
    log_ratio = select(is_far, log_apart(size) + log_apart(share) - log_apart(x), log_ratio);
  }
  constexpr double series_below = 1e-3;  // the first term that it omits is then 3e-16 of the sum
  const T series =
      1.0 / 2 - ratio * (1.0 / 3 - ratio * (1.0 / 4 - ratio * (1.0 / 5 - ratio * (1.0 / 6))));
  return select(abs(ratio) < series_below, excess * ratio * series, excess - times(x, log_ratio));
}

/// log((a + b)! / (a! b!) p^a q^b) at its peak, where p = a / (a + b) and q = 1 - p.
template <class T>
MANYCHAIN_INLINE T binomial_peak(T a, T b) {
  return stirling_rest(a + b) - stirling_rest(a) - stirling_rest(b);
}

/// How far that is below its peak. `excess` is b p - a q.
template <class T>
MANYCHAIN_INLINE T binomial_deviance(T a, T b, T p, T q, T excess) {
  return deviance(a, excess, a + b, p) + deviance(b, -excess, a + b, q);
}

/// log(m^shape exp(-m) / (y Gamma(shape))), for m = size * share.
template <class T>
MANYCHAIN_RARE T large_gamma(T y, T shape, T size, T share) {
  const T peak = log_apart(shape) - stirling_rest(shape) - log_apart(y);
  return select(y == 0.0, -infinity, peak - deviance(shape, size * share - shape, size, share));
}

/// log(Gamma(a + b) / Gamma(max(a, b))), where just one of the two is large.
template <class T>
MANYCHAIN_RARE T log_rise_of_larger(T a, T b) {
  const T larger = max(a, b), smaller = min(a, b);
  return log_scaled_rising_factorial(larger, smaller) + smaller * log_apart(larger);
}

template <class T>
MANYCHAIN_RARE T large_beta(T y, T a, T b) {
  const T q = 1.0 - y;
  const T peak = binomial_peak(a, b) - log_apart(1.0 / a + 1.0 / b) - log_apart(y * q);
  return select(y * q == 0.0, -infinity, peak - binomial_deviance(a, b, y, q, b * y - a * q));
}

/// Without the peak, which is free of parameters.
template <class T>
MANYCHAIN_RARE T large_binomial(double successes, double failures, T p) {
  const T q = 1.0 - p;
  return -binomial_deviance<T>(successes, failures, p, q, failures * p - successes * q);
}

/// The same, by the log-odds.
template <class T>
MANYCHAIN_RARE T large_binomial_logit(double successes, double failures, T log_odds) {
  // Beyond this the smaller chance would underflow, and the density is linear in the log-odds.
  constexpr double most = is_single<T> ? 80 : 700;
  const T size = apply<op::Fold>(log_odds), odds = exp(-min(size, most));
  const T q = 1.0 / (1.0 + odds), p = odds * q;
  const T unlikely = select(log_odds > 0.0, failures, successes);
  const T likely = select(log_odds > 0.0, successes, failures);
  // Near even odds, the log-odds have more digits than the chances.
  const T excess =
      q * select(size < 1.0, (likely - unlikely) + likely * expm1(-size), likely * odds - unlikely);
  return -binomial_deviance(unlikely, likely, p, q, excess) -
         times(unlikely, max(size - most, 0.0));
}

/// It is phi / (phi + n) times a binomial, with n successes and phi failures.
template <class T>
MANYCHAIN_RARE T large_neg_binomial(T n, T mu, T phi) {
  const T total = mu + phi;
  return binomial_peak(n, phi) + log_apart(phi) - log_apart(phi + n) -
         binomial_deviance(n, phi, mu / total, phi / total, phi * ((mu - n) / total));
}

/// log(x / y), where the two are near each other.
template <class T>
MANYCHAIN_RARE T log_of_near_ratio(T x, T y) {
  return log1p((x - y) / y);
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

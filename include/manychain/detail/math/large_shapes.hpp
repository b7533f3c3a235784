#pragma once

#include <manychain/detail/math/apart.hpp>
#include <manychain/detail/math/terms.hpp>

// With a shape or a count x, the usual terms of a density are of the size x log x, and cancel to
// about log x. These forms do not cancel: each is a density's peak, by Stirling's series, less a
// deviance.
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
  const u64 rounded = native::to_bits(n + 0x1p52);  // its last bits are those of n
  return static_cast<int>(rounded % limit) == n;
}

struct Logarithm {
  template <class T>
  static MANYCHAIN_INLINE T value(T x) {
    return log(x);
  }
};

struct LogOfOnePlus {
  template <class T>
  static MANYCHAIN_INLINE T value(T x) {
    return log1p(x);
  }
};

/// log(x!) - (x log x - x), for x >= 0.
struct StirlingRest {
  template <class T>
  static MANYCHAIN_INLINE T value(T x) {
    constexpr double series_from = 16;  // the first term that it omits is then 1e-14
    const T log_x = apart<Logarithm>(x), inverse = 1.0 / x, w = inverse * inverse;
    const T series = inverse * (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w * (1.0 / 1680))));
    const T rest = half_log_2pi + 0.5 * log_x + series;
    if (!any(x < series_from)) return rest;
    return select(x < series_from, lgamma(x + 1.0) - times(x, log_x) + x, rest);
  }
};

/// log(Gamma(x + n) / (Gamma(x) x^n)) for a large x, by Stirling's series.
struct LogScaledRise {
  template <class T>
  static MANYCHAIN_INLINE T value(T x, T n) {
    return (x + (n - 0.5)) * apart<LogOfOnePlus>(n / x) - n - n / (x + n) / (12.0 * x);
  }
};

/// x log(x / m) + m - x, for the mean m = size * share. The caller works out `excess`, which is
/// m - x, in whichever way keeps its digits.
struct Deviance {
  template <class T>
  static MANYCHAIN_INLINE T value(T x, T excess, T size, T share) {
    constexpr double least_ratio = -15.0 / 16;  // nearer to -1, its rounding would show
    const T ratio = excess / x;
    const auto is_far = x > 0.0 && (ratio < least_ratio || ratio == infinity);
    T log_ratio = apart<LogOfOnePlus>(ratio);
    if (any(is_far)) {
      log_ratio =
          select(is_far, apart<Logarithm>(size) + apart<Logarithm>(share) - apart<Logarithm>(x),
                 log_ratio);
    }
    constexpr double series_below = 1e-3;  // the first term that it omits is then 3e-16 of the sum
    const T series =
        1.0 / 2 - ratio * (1.0 / 3 - ratio * (1.0 / 4 - ratio * (1.0 / 5 - ratio * (1.0 / 6))));
    return select(abs(ratio) < series_below, excess * ratio * series, excess - times(x, log_ratio));
  }
};

/// log((a + b)! / (a! b!) p^a q^b) at its peak, where p = a / (a + b) and q = 1 - p.
template <class T>
MANYCHAIN_INLINE T binomial_peak(T a, T b) {
  return apart<StirlingRest>(a + b) - apart<StirlingRest>(a) - apart<StirlingRest>(b);
}

/// How far that is below its peak. `excess` is b p - a q.
template <class T>
MANYCHAIN_INLINE T binomial_deviance(T a, T b, T p, T q, T excess) {
  return apart<Deviance>(a, excess, a + b, p) + apart<Deviance>(b, -excess, a + b, q);
}

/// log(m^shape exp(-m) / (y Gamma(shape))), for m = size * share.
struct LargeGamma {
  template <class T>
  static MANYCHAIN_INLINE T value(T y, T shape, T size, T share) {
    const T peak = apart<Logarithm>(shape) - apart<StirlingRest>(shape) - apart<Logarithm>(y);
    return select(y == 0.0, -infinity,
                  peak - apart<Deviance>(shape, size * share - shape, size, share));
  }
};

/// log(Gamma(a + b) / Gamma(max(a, b))), where the larger of the two is large.
struct LogRiseOfLarger {
  template <class T>
  static MANYCHAIN_INLINE T value(T a, T b) {
    const T larger = max(a, b), smaller = min(a, b);
    return apart<LogScaledRise>(larger, smaller) + smaller * apart<Logarithm>(larger);
  }
};

struct LargeBeta {
  template <class T>
  static MANYCHAIN_INLINE T value(T y, T a, T b) {
    const T q = 1.0 - y;
    const T peak =
        binomial_peak(a, b) - apart<Logarithm>(1.0 / a + 1.0 / b) - apart<Logarithm>(y * q);
    return select(y * q == 0.0, -infinity, peak - binomial_deviance(a, b, y, q, b * y - a * q));
  }
};

/// Without the peak, which is free of parameters.
struct LargeBinomial {
  template <class T>
  static MANYCHAIN_INLINE T value(T successes, T failures, T p) {
    const T q = 1.0 - p;
    return -binomial_deviance(successes, failures, p, q, failures * p - successes * q);
  }
};

/// The same, by the log-odds.
struct LargeBinomialLogit {
  template <class T>
  static MANYCHAIN_INLINE T value(T successes, T failures, T log_odds) {
    // Beyond this the smaller chance would underflow, and the density is linear in the log-odds.
    constexpr double most = is_single<T> ? 80 : 700;
    const T size = apply<op::Fold>(log_odds), odds = exp(-min(size, most));
    const T q = 1.0 / (1.0 + odds), p = odds * q;
    const T unlikely = select(log_odds > 0.0, failures, successes);
    const T likely = select(log_odds > 0.0, successes, failures);
    // Near even odds, the log-odds have more digits than the chances.
    const T excess = q * select(size < 1.0, (likely - unlikely) + likely * expm1(-size),
                                likely * odds - unlikely);
    return -binomial_deviance(unlikely, likely, p, q, excess) -
           times(unlikely, max(size - most, 0.0));
  }
};

/// It is phi / (phi + n) times a binomial, with n successes and phi failures.
struct LargeNegBinomial {
  template <class T>
  static MANYCHAIN_INLINE T value(T n, T mu, T phi) {
    const T total = mu + phi;
    return binomial_peak(n, phi) + apart<Logarithm>(phi) - apart<Logarithm>(phi + n) -
           binomial_deviance(n, phi, mu / total, phi / total, phi * ((mu - n) / total));
  }
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

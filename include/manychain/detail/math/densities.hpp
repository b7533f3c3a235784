#pragma once

#include <manychain/detail/math/large_shapes.hpp>

// Stan's names, argument order and values. Scales are applied as reciprocals, so that the
// division leaves a data loop. The usual terms come before any branch for the same reason.
namespace manychain {
inline namespace MANYCHAIN_ISA {

template <Number Y, Number M, Number S>
MANYCHAIN_INLINE auto normal_lpdf(Y y, M mu, S sigma) {
  // The domain check is folded into the two factors, which costs a data loop nothing.
  const auto outside = sigma <= 0.0;
  const auto z = (core::promote(y) - mu) * select(outside, 0.0, 0.7071067811865476 / sigma);
  const auto log_scale = select(outside, infinity, log(sigma) + core::half_log_2pi);
  if constexpr (core::Plain<S>) {
    return core::density(false, -(z * z), -log_scale);
  } else {
    return -log_scale - z * z;
  }
}

template <Number Y, Number M, Number S>
MANYCHAIN_INLINE auto lognormal_lpdf(Y y, M mu, S sigma) {
  const auto log_y = log(y);
  const auto z = (log_y - mu) * (0.7071067811865476 / sigma);
  return core::density(y <= 0.0 || core::bad_scale(sigma), -(z * z), -log_y, -log(sigma),
                       -core::half_log_2pi);
}

template <Number Y, Number N, Number M, Number S>
MANYCHAIN_INLINE auto student_t_lpdf(Y y, N nu, M mu, S sigma) {
  const auto z = (core::promote(y) - mu) * (1.0 / sigma) * (1.0 / sqrt(nu));
  const auto half = 0.5 * nu;
  // At large nu the two lgammas cancel, and their rounding errors would make false modes.
  const auto w = 1.0 / square(nu);
  const auto series = -0.34657359027997264 - (0.25 - w * (1.0 / 24 - 0.05 * w)) / nu;
  const auto normaliser =
      select(nu > 200.0, series, lgamma(half + 0.5) - lgamma(half) - 0.5 * log(nu));
  return core::density(core::bad_scale(nu) || core::bad_scale(sigma),
                       -(half + 0.5) * core::apply<core::op::Log1pSquare>(z), -log(sigma),
                       normaliser, -0.5 * core::log_pi);
}

template <Number Y, Number M, Number S>
MANYCHAIN_INLINE auto cauchy_lpdf(Y y, M mu, S sigma) {
  const auto z = (core::promote(y) - mu) * (1.0 / sigma);
  return core::density(core::bad_scale(sigma), -core::apply<core::op::Log1pSquare>(z), -log(sigma),
                       -core::log_pi);
}

template <Number Y, Number B>
MANYCHAIN_INLINE auto exponential_lpdf(Y y, B rate) {
  return core::density(y < 0.0 || core::bad_scale(rate), -(core::promote(y) * rate), log(rate));
}

template <Number Y, Number A, Number B>
MANYCHAIN_INLINE auto gamma_lpdf(Y y, A shape, B rate) {
  const auto large = [&]() MANYCHAIN_LAMBDA {
    return core::apart<core::LargeGamma>(y, shape, rate, y);
  };
  return core::density_unless(
      core::is_large(shape), large,
      y < 0.0 || y == infinity || core::bad_scale(shape) || core::bad_scale(rate),
      core::times(shape - 1.0, log(y)), -(core::promote(y) * rate), shape * log(rate),
      -lgamma(shape));
}

template <Number Y, Number A, Number B>
MANYCHAIN_INLINE auto inv_gamma_lpdf(Y y, A shape, B scale) {
  const auto large = [&]() MANYCHAIN_LAMBDA {
    return core::apart<core::LargeGamma>(y, shape, scale, 1.0 / y);
  };
  return core::density_unless(
      core::is_large(shape), large, y <= 0.0 || core::bad_scale(shape) || core::bad_scale(scale),
      -(shape + 1.0) * log(y), -(scale * (1.0 / y)), shape * log(scale), -lgamma(shape));
}

template <Number Y, Number A, Number B>
MANYCHAIN_INLINE auto beta_lpdf(Y y, A a, B b) {
  using Shape = core::Common<A, B>;
  const auto is_a_large = core::is_large(Shape(a)), is_b_large = core::is_large(Shape(b));
  const auto of_a = lgamma(a);
  const auto of_b = lgamma(b);
  const auto one_large = [&]() MANYCHAIN_LAMBDA {
    return core::apart<core::LogRiseOfLarger>(a, b) - select(is_a_large, of_b, of_a);
  };
  const auto both_large = [&]() MANYCHAIN_LAMBDA { return core::apart<core::LargeBeta>(y, a, b); };
  const Shape normaliser = core::select_rarely(is_a_large || is_b_large, one_large,
                                               lgamma(core::promote(a) + b) - of_a - of_b);
  return core::density_unless(is_a_large && is_b_large, both_large,
                              core::bad_probability(y) || core::bad_scale(a) || core::bad_scale(b),
                              core::times(a - 1.0, log(y)),
                              core::times(b - 1.0, log1p(-core::promote(y))), normaliser);
}

template <Number Y, Number A, Number B>
MANYCHAIN_INLINE auto uniform_lpdf(Y y, A low, B high) {
  // NOLINTNEXTLINE(misc-redundant-expression): a test for NaN
  return core::density(y < low || y > high || high <= low, select(y == y, 0.0, y),
                       -(log(0.5 * high - 0.5 * low) + core::log_2));
}

template <Number Y, Number A, Number S>
MANYCHAIN_INLINE auto weibull_lpdf(Y y, A shape, S sigma) {
  // A large shape would magnify the rounding of two logarithms that nearly cancel.
  const auto difference = log(y) - log(sigma);
  const auto from_gap = [&]() MANYCHAIN_LAMBDA {
    return select(abs(difference) < 1.0,
                  core::apart<core::LogOfOnePlus>((core::promote(y) - sigma) / sigma), difference);
  };
  const auto log_ratio = core::select_rarely(core::is_large(shape), from_gap, difference);
  return core::density(y < 0.0 || y == infinity || core::bad_scale(shape) || core::bad_scale(sigma),
                       core::times(shape - 1.0, log_ratio), -exp(shape * log_ratio), log(shape),
                       -log(sigma));
}

template <Number Y, Number M, Number S>
MANYCHAIN_INLINE auto logistic_lpdf(Y y, M mu, S sigma) {
  const auto distance = abs(core::promote(y) - mu) * (1.0 / sigma);
  return core::density(core::bad_scale(sigma), -distance - 2.0 * log1p_exp(-distance), -log(sigma));
}

template <Number Y, Number M, Number S>
MANYCHAIN_INLINE auto double_exponential_lpdf(Y y, M mu, S sigma) {
  return core::density(core::bad_scale(sigma), -(abs(core::promote(y) - mu) * (1.0 / sigma)),
                       -(log(sigma) + core::log_2));
}

template <Number P>
MANYCHAIN_INLINE auto bernoulli_lpmf(double n, P p) {
  const auto chance = select(n == 1, p, 1.0 - p);
  const auto lost = select(n == 1, -0.0, (1.0 - chance) - p);  // what rounding took from 1 - p
  return core::density((n != 0 && n != 1) || core::bad_probability(p), log(chance) + lost);
}

template <Number A>
MANYCHAIN_INLINE auto bernoulli_logit_lpmf(double n, A log_odds) {
  return core::density(n != 0 && n != 1, -log1p_exp((1 - 2 * n) * log_odds));
}

namespace core {

/// `usual` is n log p + (trials - n) log(1 - p), and `large()` is the same less its peak.
template <class Outside, class Usual, class Large>
MANYCHAIN_INLINE auto binomial(double n, double trials, Outside outside, Usual usual, Large large) {
  const double fewer = n < trials - n ? n : trials - n;
  if (is_small_count<Usual>(fewer) && !bad_count(trials)) [[likely]] {
    const double more = trials - fewer;
    const double orders = is_large(more) ? apart<LogRiseOfLarger>(more + 1, fewer)
                                         : lgamma(trials + 1) - lgamma(more + 1);
    return density(outside, usual, orders - lgamma(fewer + 1));
  }
  return density(bad_count(n) || bad_count(trials - n) || outside, large(),
                 binomial_peak(n, trials - n));
}

/// `usual` is n log(rate) - rate, and `large()` is the same less its peak.
template <class Outside, class Usual, class Large>
MANYCHAIN_INLINE auto poisson(double n, Outside outside, Usual usual, Large large) {
  if (is_small_count<Usual>(n)) [[likely]] {
    return density(outside, usual, -lgamma(n + 1));
  }
  return density(bad_count(n) || outside, large(), -apart<StirlingRest>(n));
}

}  // namespace core

template <Number P>
MANYCHAIN_INLINE auto binomial_lpmf(double n, double trials, P p) {
  const auto large = [&]() MANYCHAIN_LAMBDA {
    return core::apart<core::LargeBinomial>(n, trials - n, p);
  };
  return core::binomial(n, trials, core::bad_probability(p),
                        core::times(n, log(p)) + core::times(trials - n, log1p(-core::promote(p))),
                        large);
}

template <Number A>
MANYCHAIN_INLINE auto binomial_logit_lpmf(double n, double trials, A log_odds) {
  const auto size = core::apply<core::op::Fold>(log_odds);
  const auto against = select(log_odds > 0.0, core::times(trials - n, size), core::times(n, size));
  const auto usual = -against - trials * log1p_exp(-size);
  const auto large = [&]() MANYCHAIN_LAMBDA {
    return core::apart<core::LargeBinomialLogit>(n, trials - n, log_odds);
  };
  return core::binomial(n, trials, false, usual, large);
}

template <Number L>
MANYCHAIN_INLINE auto poisson_lpmf(double n, L rate) {
  const auto large = [&]() MANYCHAIN_LAMBDA {
    return -core::apart<core::Deviance>(n, rate - n, rate, 1.0);
  };
  return core::poisson(n, rate < 0.0 || rate == infinity, core::times(n, log(rate)) - rate, large);
}

template <Number A>
MANYCHAIN_INLINE auto poisson_log_lpmf(double n, A log_rate) {
  const auto large = [&]() MANYCHAIN_LAMBDA {
    const auto log_ratio = log_rate - core::apart<core::Logarithm>(n);
    return n * (log_ratio - expm1(log_ratio));
  };
  return core::poisson(n, log_rate == infinity,
                       core::times(n, core::promote(log_rate)) - exp(log_rate), large);
}

template <Number M, Number P>
MANYCHAIN_INLINE auto neg_binomial_2_lpmf(double n, M mu, P phi) {
  const auto nearly_poisson = [&]() MANYCHAIN_LAMBDA {
    return core::apart<core::LogScaledRise>(phi, n);
  };
  const auto usual = n * log(mu) - (phi + n) * log1p(mu * (1.0 / phi));
  const auto rising = core::select_rarely(core::is_large(phi), nearly_poisson,
                                          lgamma(phi + n) - lgamma(phi) - n * log(phi));
  const auto outside = core::bad_scale(mu) || core::bad_scale(phi);
  if (core::is_small_count<core::Common<M, P>>(n)) [[likely]] {
    return core::density(outside, usual, rising, -lgamma(n + 1));
  }
  return core::density(core::bad_count(n) || outside,
                       core::apart<core::LargeNegBinomial>(n, mu, phi));
}

}  // namespace MANYCHAIN_ISA
}  // namespace manychain

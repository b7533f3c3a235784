#pragma once

#include <manychain/detail/math/terms.hpp>

// Stan's names, argument order and values. Scales are applied as reciprocals, so that the
// division leaves a data loop.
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
  const auto squared = square(core::promote(y) - mu) * (1.0 / (nu * square(sigma)));
  const auto half = 0.5 * nu;
  // At large nu the two lgammas cancel, and their rounding errors would make false modes.
  const auto w = 1.0 / square(nu);
  const auto series = -0.34657359027997264 - (0.25 - w * (1.0 / 24 - 0.05 * w)) / nu;
  const auto normaliser =
      select(nu > 200.0, series, lgamma(half + 0.5) - lgamma(half) - 0.5 * log(nu));
  return core::density(core::bad_scale(nu) || core::bad_scale(sigma),
                       -(half + 0.5) * log1p(squared), -log(sigma), normaliser,
                       -0.5 * core::log_pi);
}

template <Number Y, Number M, Number S>
MANYCHAIN_INLINE auto cauchy_lpdf(Y y, M mu, S sigma) {
  const auto z = (core::promote(y) - mu) * (1.0 / sigma);
  return core::density(core::bad_scale(sigma), -log(1.0 + z * z), -log(sigma), -core::log_pi);
}

template <Number Y, Number B>
MANYCHAIN_INLINE auto exponential_lpdf(Y y, B rate) {
  return core::density(y < 0.0 || core::bad_scale(rate), -(core::promote(y) * rate), log(rate));
}

template <Number Y, Number A, Number B>
MANYCHAIN_INLINE auto gamma_lpdf(Y y, A shape, B rate) {
  return core::density(y < 0.0 || y == infinity || core::bad_scale(shape) || core::bad_scale(rate),
                       core::times(shape - 1.0, log(y)), -(core::promote(y) * rate),
                       shape * log(rate), -lgamma(shape));
}

template <Number Y, Number A, Number B>
MANYCHAIN_INLINE auto inv_gamma_lpdf(Y y, A shape, B scale) {
  return core::density(y <= 0.0 || core::bad_scale(shape) || core::bad_scale(scale),
                       -(shape + 1.0) * log(y), -(scale * (1.0 / y)), shape * log(scale),
                       -lgamma(shape));
}

template <Number Y, Number A, Number B>
MANYCHAIN_INLINE auto beta_lpdf(Y y, A a, B b) {
  return core::density(core::bad_probability(y) || core::bad_scale(a) || core::bad_scale(b),
                       core::times(a - 1.0, log(y)), core::times(b - 1.0, log1p(-core::promote(y))),
                       lgamma(core::promote(a) + b), -lgamma(a), -lgamma(b));
}

template <Number Y, Number A, Number B>
MANYCHAIN_INLINE auto uniform_lpdf(Y y, A low, B high) {
  // NOLINTNEXTLINE(misc-redundant-expression): a test for NaN
  return core::density(y < low || y > high || high <= low, select(y == y, 0.0, y),
                       -log(core::promote(high) - low));
}

template <Number Y, Number A, Number S>
MANYCHAIN_INLINE auto weibull_lpdf(Y y, A shape, S sigma) {
  const auto log_ratio = log(y) - log(sigma);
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
                       -log(2.0 * sigma));
}

template <Number P>
MANYCHAIN_INLINE auto bernoulli_lpmf(double n, P p) {
  return core::density((n != 0 && n != 1) || core::bad_probability(p),
                       log(select(n == 1, p, 1.0 - p)));
}

template <Number A>
MANYCHAIN_INLINE auto bernoulli_logit_lpmf(double n, A log_odds) {
  return core::density(n != 0 && n != 1, -log1p_exp((1 - 2 * n) * log_odds));
}

template <Number P>
MANYCHAIN_INLINE auto binomial_lpmf(double n, double trials, P p) {
  return core::density(
      core::bad_count(n) || core::bad_count(trials - n) || core::bad_probability(p),
      core::times(n, log(p)), core::times(trials - n, log1p(-core::promote(p))),
      core::log_choose(trials, n));
}

template <Number A>
MANYCHAIN_INLINE auto binomial_logit_lpmf(double n, double trials, A log_odds) {
  const auto size = core::apply<core::op::Fold>(log_odds);
  const auto against = select(log_odds > 0.0, core::times(trials - n, size), core::times(n, size));
  return core::density(core::bad_count(n) || core::bad_count(trials - n),
                       -against - trials * log1p_exp(-size), core::log_choose(trials, n));
}

template <Number L>
MANYCHAIN_INLINE auto poisson_lpmf(double n, L rate) {
  return core::density(core::bad_count(n) || (rate < 0.0 || rate == infinity),
                       core::times(n, log(rate)) - rate, -lgamma(n + 1));
}

template <Number A>
MANYCHAIN_INLINE auto poisson_log_lpmf(double n, A log_rate) {
  return core::density(core::bad_count(n) || log_rate == infinity,
                       core::times(n, core::promote(log_rate)) - exp(log_rate), -lgamma(n + 1));
}

namespace core {

/// log(Gamma(phi + n) / (Gamma(phi) phi^n)). A difference of two lgammas is all rounding error
/// when phi is large, as it is when counts are nearly Poisson, so Stirling's series takes over.
template <class T>
MANYCHAIN_INLINE auto log_scaled_rising_factorial(T phi, double n) {
  const auto series = (phi + (n - 0.5)) * log1p(n / phi) - n - n / (12.0 * phi * (phi + n));
  return select(phi > 2000.0, series, lgamma(phi + n) - lgamma(phi) - n * log(phi));
}

}  // namespace core

template <Number M, Number P>
MANYCHAIN_INLINE auto neg_binomial_2_lpmf(double n, M mu, P phi) {
  return core::density(core::bad_count(n) || core::bad_scale(mu) || core::bad_scale(phi),
                       n * log(mu) - (phi + n) * log1p(mu * (1.0 / phi)),
                       core::log_scaled_rising_factorial(core::promote(phi), n), -lgamma(n + 1));
}

}  // namespace MANYCHAIN_ISA
}  // namespace manychain

#pragma once

#include <manychain/detail/math/terms.hpp>

// A matrix is anything with rows(), cols() and (i, j), or a local `real a[N][N]`.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

template <class T, int N>
struct LocalMatrix {
  static constexpr int max_rows = N;
  T (*values)[N];

  [[nodiscard]] MANYCHAIN_INLINE int rows() const { return N; }
  MANYCHAIN_INLINE T& operator()(int i, int j) const { return values[i][j]; }
};

template <class M>
MANYCHAIN_INLINE const M& as_matrix(const M& matrix) {
  return matrix;
}
template <class T, int N>
MANYCHAIN_INLINE LocalMatrix<T, N> as_matrix(T (&matrix)[N][N]) {
  return {matrix};
}
template <class T, int N>
MANYCHAIN_INLINE LocalMatrix<const T, N> as_matrix(const T (&matrix)[N][N]) {
  return {matrix};
}

/// Element i of an array; a single number stands for every element.
template <class A>
MANYCHAIN_INLINE auto element(const A& array, int i) {
  if constexpr (requires { array[i]; }) {
    return promote(array[i]);
  } else {
    return promote(array);
  }
}

template <class Y, class M, class L>
MANYCHAIN_INLINE auto multi_normal(const Y& y, const M& mu, const L& factor) {
  using Diagonal = decltype(promote(factor(0, 0)));
  using R = Common<decltype(element(y, 0)), decltype(element(mu, 0)), Diagonal>;
  Buffer<R, L::max_rows> whitened;
  R squares = 0;
  Diagonal log_determinant = 0;
  auto outside = Diagonal(1) < 0.0;
  for (int i = 0; i < factor.rows(); ++i) {
    R residual = element(y, i) - element(mu, i);
    for (int j = 0; j < i; ++j) residual -= factor(i, j) * whitened.at[j];
    whitened.at[i] = residual * (1.0 / factor(i, i));
    squares += square(whitened.at[i]);
    log_determinant += log(factor(i, i));
    outside = outside || factor(i, i) <= 0.0;
  }
  return density(outside, -0.5 * squares, -log_determinant, -half_log_2pi * factor.rows());
}

}  // namespace core

/// Replaces a symmetric matrix, of which only the lower triangle is read, by its lower Cholesky
/// factor. A matrix that is not positive definite gives NaN.
template <class M>
MANYCHAIN_INLINE void cholesky(M&& matrix) {
  const auto& a = core::as_matrix(matrix);
  if constexpr (requires { a.require_square(); }) a.require_square();
  for (int j = 0; j < a.rows(); ++j) {
    auto pivot = a(j, j);
    for (int k = 0; k < j; ++k) pivot -= a(j, k) * a(j, k);
    a(j, j) = sqrt(pivot);
    const auto inverse = 1.0 / a(j, j);
    for (int i = j + 1; i < a.rows(); ++i) {
      auto entry = a(i, j);
      for (int k = 0; k < j; ++k) entry -= a(i, k) * a(j, k);
      a(i, j) = entry * inverse;
      a(j, i) = 0;
    }
  }
}

/// `y` and `mu` are arrays, or `mu` is one number; `factor` is the covariance's Cholesky factor.
template <class Y, class M, class L>
MANYCHAIN_INLINE auto multi_normal_cholesky_lpdf(const Y& y, const M& mu, const L& factor) {
  static_assert(!Number<Y>,
                "y is one number where a vector is needed; for row i of a matrix Y, copy each "
                "Y(i, k) into an array from m.scratch");
  const auto& matrix = core::as_matrix(factor);
  if constexpr (requires { matrix.require_square(); }) matrix.require_square();
  if constexpr (requires { y.require_size(0); }) y.require_size(matrix.rows());
  if constexpr (requires { mu.require_size(0); }) mu.require_size(matrix.rows());
  return core::multi_normal(y, mu, matrix);
}

/// Advances `y` from time `from` to `to` by the classical Runge-Kutta method, in equal steps.
/// `derivative(t, y, dy)` fills `dy`.
template <class F, class Real, int N, Number From, Number To>
MANYCHAIN_INLINE void rk4(F&& derivative, Real (&y)[N], From from, To to, int steps) {
  const auto h = (core::promote(to) - from) / static_cast<double>(steps);
  for (int step = 0; step < steps; ++step) {
    const auto t = from + h * static_cast<double>(step);
    Real slope[N], stage[N], next[N];
    const auto advance = [&](auto weight, auto reach) MANYCHAIN_LAMBDA {
      core::each<N>(N, [&](int i) MANYCHAIN_LAMBDA {
        next[i] += weight * slope[i];
        stage[i] = y[i] + reach * slope[i];
      });
    };
    core::each<N>(N, [&](int i) MANYCHAIN_LAMBDA { stage[i] = next[i] = y[i]; });
    derivative(t, stage, slope);
    advance(h * (1.0 / 6), 0.5 * h);
    derivative(t + 0.5 * h, stage, slope);
    advance(h * (1.0 / 3), 0.5 * h);
    derivative(t + 0.5 * h, stage, slope);
    advance(h * (1.0 / 3), h);
    derivative(t + h, stage, slope);
    core::each<N>(N, [&](int i) MANYCHAIN_LAMBDA { y[i] = next[i] + h * (1.0 / 6) * slope[i]; });
  }
}

}  // namespace MANYCHAIN_ISA
}  // namespace manychain

#pragma once

#include <manychain/detail/math/algebra.hpp>
#include <manychain/detail/model/traced.hpp>

namespace manychain::model::check {

/// The last argument of multi_normal_cholesky_lpdf, which reads only its lower triangle. A factor
/// that was made in place may have anything above that, so just two patterns are mistakes.
template <class L>
const auto& factor(int line, L&& given) {
  constexpr bool may_be_unset_above = requires {
    requires core::same<decltype(given[0][0]), double&>;
  };
  const auto& matrix = core::as_matrix(given);
  if constexpr (requires { matrix.require_square(); }) matrix.require_square();
  bool is_symmetric = true, is_zero_below = true, is_zero_above = true;
  for (int i = 1; i < matrix.rows(); ++i) {
    for (int j = 0; j < i; ++j) {
      const double below = Traced(matrix(i, j)).used(), above = Traced(matrix(j, i)).used();
      // Entries such as sd[i] * r * sd[j] differ by rounding from their mirror images.
      is_symmetric &= __builtin_fabs(below - above) <= 1e-12 * __builtin_fabs(below);
      is_zero_below &= below == 0;
      is_zero_above &= above == 0;
    }
  }
  if (is_zero_above) return given;
  if (is_symmetric) {
    report(line,
           "the matrix is symmetric, but multi_normal_cholesky_lpdf takes the covariance's lower "
           "Cholesky factor; put the covariance in `real L[N][N]` or m.scratch, and call "
           "cholesky(L) first");
  } else if (is_zero_below && !may_be_unset_above) {
    report(line,
           "the matrix is upper triangular, as R's chol() gives it, but "
           "multi_normal_cholesky_lpdf takes the lower Cholesky factor; transpose it");
  }
  return given;
}

}  // namespace manychain::model::check

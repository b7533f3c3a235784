// The parts of component.hpp that need a Cholesky factorisation.
#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "tuning/component.hpp"

namespace manychain::detail {
namespace {

Eigen::MatrixXd unpack_lower(int d, const double* packed) {
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(d, d);
  for (int i = 0; i < d; ++i) {
    for (int j = 0; j <= i; ++j) matrix(i, j) = *packed++;
  }
  return matrix;
}

void pack_lower(const Eigen::MatrixXd& matrix, double* packed) {
  for (int i = 0; i < matrix.rows(); ++i) {
    for (int j = 0; j <= i; ++j) *packed++ = matrix(i, j);
  }
}

void pack_inverse(const Eigen::MatrixXd& lower, double* packed) {
  Eigen::MatrixXd solved = Eigen::MatrixXd::Identity(lower.rows(), lower.rows());
  for (int j = 0; j < lower.rows(); ++j) {
    lower.triangularView<Eigen::Lower>().solveInPlace(solved.col(j));
  }
  pack_lower(solved, packed);
}

}  // namespace

Component::Component(std::span<const double> centre, std::span<const double> factor)
    : Component(static_cast<int>(centre.size())) {
  std::ranges::copy(centre, mean().begin());
  std::ranges::copy(factor, &values_[layout().factor()]);
  double* const inverse = &values_[layout().inverse()];
  if (layout().dense) pack_inverse(unpack_lower(dimension_, factor.data()), inverse);
  for (int i = 0; i < dimension_; ++i) {
    if (!layout().dense) inverse[i] = 1 / factor[i];
    log_scale_ -= std::log(factor[diagonal_index(layout(), i)]);
  }
}

void Component::reshape(std::span<const double> covariance) {
  double* const factor = &values_[layout().factor()];
  double* const inverse = &values_[layout().inverse()];
  if (!layout().dense) {
    for (int i = 0; i < dimension_; ++i) {
      if (!(covariance[i] > 0) || std::isinf(covariance[i])) continue;
      factor[i] *= std::sqrt(covariance[i]);
      inverse[i] = 1 / factor[i];
      log_scale_ -= 0.5 * std::log(covariance[i]);
    }
    return;
  }
  const Eigen::LLT<Eigen::MatrixXd> cholesky(unpack_lower(dimension_, covariance.data()));
  if (cholesky.info() != Eigen::Success || !cholesky.matrixLLT().allFinite()) return;
  const Eigen::MatrixXd step = cholesky.matrixL();
  const Eigen::MatrixXd product = unpack_lower(dimension_, factor).lazyProduct(step);
  pack_lower(product, factor);
  pack_inverse(product, inverse);
  for (int j = 0; j < dimension_; ++j) log_scale_ -= std::log(step(j, j));
}

bool has_spectrum_within(launch::ComponentLayout layout, std::span<const double> matrix, double low,
                         double high) {
  if (!layout.dense) {
    return std::ranges::all_of(matrix, [&](double value) { return value > low && value < high; });
  }
  const auto exceeds = [&](double sign, double bound) {
    Eigen::MatrixXd difference = sign * unpack_lower(layout.dimension, matrix.data());
    difference.diagonal().array() -= sign * bound;
    return Eigen::LLT<Eigen::MatrixXd>(difference).info() == Eigen::Success;
  };
  return exceeds(1, low) && exceeds(-1, high);
}

}  // namespace manychain::detail

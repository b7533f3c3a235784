#pragma once

#include <manychain/detail/core/layout.hpp>
#include <span>
#include <vector>

namespace manychain::detail {

/// What defines a Component. The matrices are packed as in launch::ComponentLayout.
struct ComponentState {
  double weight = 1;
  double log_scale = 0;
  std::vector<double> mean, factor, inverse;
};

/// The location and shape of one part of a tuned proposal, laid out as a kernel reads it.
class Component {
 public:
  double weight = 1;

  Component() = default;
  /// At the origin, with the identity as its factor L.
  explicit Component(int dimension);
  /// `factor` is packed, with a positive diagonal.
  Component(std::span<const double> centre, std::span<const double> factor);
  /// Throws InputError if the sizes do not agree.
  explicit Component(const ComponentState& state);

  [[nodiscard]] ComponentState state() const;
  [[nodiscard]] launch::ComponentLayout layout() const {
    return launch::ComponentLayout::of(dimension_);
  }
  /// Its density there lacks the weight and the determinant; see `log_scale`.
  [[nodiscard]] const double* values() const { return values_.data(); }
  [[nodiscard]] std::span<double> mean() {
    return {&values_[launch::ComponentLayout::mean], static_cast<std::size_t>(dimension_)};
  }
  /// -log det L
  [[nodiscard]] double log_scale() const { return log_scale_; }
  /// The spread of a coordinate, and its spread when all the others are held still.
  [[nodiscard]] double marginal_sd(int j) const;
  [[nodiscard]] double conditional_sd(int j) const;
  /// How far each coordinate moves on average when coordinate j moves by 1. It must be dense.
  void regress_on(int j, double* slopes) const;

  /// z = L^-1 v
  void whiten(const double* v, double* z) const;
  /// x = mean + L z
  void colour(const double* z, double* x) const;
  /// mean += L z
  void shift(std::span<const double> z);
  /// L becomes L chol(S), for a covariance S of whitened points, packed like L. Working in
  /// whitened coordinates keeps the accuracy when scales differ by many orders. Nothing changes
  /// if S is not positive definite.
  void reshape(std::span<const double> covariance);
  void rescale(double factor);

 private:
  int dimension_ = 0;
  double log_scale_ = 0;
  std::vector<double> values_;
};

/// Where entry (i, i) of a packed matrix is.
inline int diagonal_index(launch::ComponentLayout layout, int i) {
  return layout.dense ? i * (i + 3) / 2 : i;
}

/// Whether every eigenvalue of a packed symmetric matrix lies between `low` and `high`.
bool has_spectrum_within(launch::ComponentLayout layout, std::span<const double> matrix, double low,
                         double high);

/// The log of what a component's density lacks besides its weight and determinant.
double log_body_normaliser(int dimension);

using Mixture = std::vector<Component>;

const Component& heaviest(const Mixture& mixture);

/// The weights that are used: each component keeps a share, so that no mode is left out.
double floored_weight(const Mixture& mixture, std::size_t k);

/// Appends the mixture as a kernel reads it.
void pack_mixture(const Mixture& mixture, std::vector<double>& record);

}  // namespace manychain::detail

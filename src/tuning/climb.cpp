#include "tuning/climb.hpp"

namespace manychain::detail {
namespace {

/// The shape is right if noise explains this share of its departure from the displacements, or if
/// no direction's variance is outside these factors, which is 13% in its step. Empirical: tighter
/// limits lengthen the climb, and the fit that follows refines the shape anyway.
constexpr double noise_share_when_right = 0.8;
constexpr double least_variance_when_right = 0.78, most_variance_when_right = 1.27;

/// At stationarity the log-density rises in half of all moves, and two standard errors of that
/// share are 1 / sqrt(moves). The least margin is empirical: it spares many chains from waiting for
/// their last stragglers.
bool is_rising(double risen, double moves) {
  constexpr double least_margin = 0.05;
  return risen / moves > 0.5 + std::max(least_margin, 1 / std::sqrt(moves));
}

}  // namespace

bool learn_from_displacements(const Snapshots& window, Component& shape) {
  const launch::ComponentLayout layout = shape.layout();
  const int d = layout.dimension;
  std::vector<double> scatter(layout.matrix_size()), move(d), direction(d);
  double moved = 0, risen = 0;
  for (int point = window.chains; point < window.points(); ++point) {
    const auto change = [&](int column) {
      return window.column(column)[point] - window.column(column)[point - window.chains];
    };
    for (int j = 0; j < d; ++j) move[j] = change(j);
    shape.whiten(move.data(), direction.data());
    double length2 = 0;
    for (const double z : direction) length2 += z * z;
    if (!std::isnormal(length2)) continue;
    ++moved;
    risen += change(window.columns.log_density()) > 0 ? 1 : 0;
    double* entry = scatter.data();
    for (int i = 0; i < d; ++i) {
      const double scaled = direction[i] * d / length2;
      for (int j = layout.dense ? 0 : i; j <= i; ++j) *entry++ += scaled * direction[j];
    }
  }
  if (moved == 0) return false;

  // Shrink towards the identity by the share of the departure that noise explains. The scatter has
  // trace d, so its squared distance from the identity is norm2 - d. One move's term has the
  // squared norm d^2, and on a diagonal each entry has a variance of about twice its squared mean.
  double norm2 = 0, diagonal2 = 0;
  for (double& entry : scatter) {
    entry /= moved;
    norm2 += 2 * entry * entry;
  }
  for (int i = 0; i < d; ++i) diagonal2 += std::pow(scatter[diagonal_index(layout, i)], 2);
  norm2 -= diagonal2;
  const double noise = (layout.dense ? norm2 + d * d : 2 * norm2) / moved;
  const double shrinkage = noise / std::max(noise, norm2 - d);
  for (double& entry : scatter) entry *= 1 - shrinkage;
  for (int i = 0; i < d; ++i) scatter[diagonal_index(layout, i)] += shrinkage;
  shape.reshape(scatter);

  if (is_rising(risen, moved)) return false;
  return shrinkage > noise_share_when_right ||
         has_spectrum_within(layout, scatter, least_variance_when_right, most_variance_when_right);
}

}  // namespace manychain::detail

#include "verdict/reach.hpp"

#include <cmath>

namespace manychain::detail {
namespace {

bool chains_are_in_light_mode(const Measured& run) {
  const Positions& at = run.positions;
  const int d = run.plan.dimension;
  const launch::Columns columns = run.plan.columns();
  std::vector<double> values(std::size_t{1} * at.chains() * (columns.log_density() + 1));
  for (int chain = 0; chain < at.chains(); ++chain) {
    for (int j = 0; j < d; ++j) values[j * at.chains() + chain] = at.point(chain)[j];
    values[columns.log_density() * at.chains() + chain] = at.log_density(chain);
  }
  return have_missed_modes(
      *run.found, *run.mixture,
      {.values = values, .draws = 1, .chains = at.chains(), .columns = columns});
}

/// By Chebyshev's inequality, at most 1 / z^2 of the draws lie z sds from their mean.
bool draws_leave_out_mode(const Measured& run) {
  // Empirical: more than the search overrates a share by.
  constexpr double most_shortfall = 32;
  // In many dimensions a peak can lie far from its own draws, so another must lie among them.
  constexpr double sds_among_draws = 3;
  const int parameters = run.plan.info().parameters;
  std::vector<double> nearest(parameters, HUGE_VAL), shortfall(parameters);
  for (const Mode& mode : run.found->modes) {
    const std::vector<double> top = run.parameters_at(mode.top);
    for (int i = 0; i < parameters; ++i) {
      const double z = std::abs(top[i] - run.channels[i].mean) / run.channels[i].sd;
      nearest[i] = std::fmin(nearest[i], z);
      shortfall[i] = std::fmax(shortfall[i], mode.shape.weight * z * z);
    }
  }
  for (int i = 0; i < parameters; ++i) {
    if (shortfall[i] > most_shortfall && nearest[i] < sds_among_draws) return true;
  }
  return false;
}

}  // namespace

bool has_unreached_mode(const Measured& run) {
  if (run.found == nullptr || run.found->is_plain || run.mixture == nullptr) return false;
  return chains_are_in_light_mode(run) || (run.found->separate > 1 && draws_leave_out_mode(run));
}

}  // namespace manychain::detail

#include "verdict/resolution.hpp"

#include <cmath>
#include <map>

namespace manychain::detail {
namespace {

constexpr double epsilon = 0x1p-52;

/// The variables once every parameter has moved by about `distance`. The moves differ, so that they
/// do not cancel in a difference.
std::vector<double> after_move(const Measured& run, double distance) {
  const auto from = run.positions.point(0);
  std::vector<double> x(from.begin(), from.end());
  for (int j = 0; j < run.plan.dimension; ++j) {
    const double move = distance * (2 + std::sin(j));
    x[j] = run.plan.info().coordinates[j].is_transformed ? std::log(std::exp(x[j]) + move)
                                                         : x[j] + move;
  }
  return run.variables_in_double(x);
}

/// It hardly varies in the run, but follows the parameters when they move by far more than its
/// last digit. A constant does not, nor does a step or a probability that has saturated.
std::optional<int> lost_in_its_size(const Measured& run) {
  constexpr double fewest_spacings_in_sd = 20;  // as for a coordinate
  constexpr double spacings_moved = 1e6, fewest_spacings_followed = 64;
  constexpr std::size_t most_sizes = 8;  // each costs three evaluations on the host
  std::map<int, std::vector<int>, std::greater<>> by_exponent;
  for (int i = run.plan.info().parameters; i < run.plan.variables; ++i) {
    const ChannelSummary& channel = run.channels[i];
    if (channel.sd < fewest_spacings_in_sd * epsilon * std::abs(channel.mean)) {
      by_exponent[std::ilogb(channel.mean)].push_back(i);
    }
  }
  for (std::size_t sizes = 0; const auto& [exponent, variables] : by_exponent) {
    if (sizes++ == most_sizes) break;
    const double spacing = std::ldexp(epsilon, exponent), distance = spacings_moved * spacing;
    const std::vector<double> here = after_move(run, 0), once = after_move(run, distance),
                              twice = after_move(run, 2 * distance);
    if (here.empty() || once.empty() || twice.empty()) continue;
    for (const int i : variables) {
      const double change = std::min(std::abs(once[i] - here[i]), std::abs(twice[i] - once[i]));
      if (change > fewest_spacings_followed * spacing) return i;
    }
  }
  return std::nullopt;
}

/// Where the chains are, the kernel's floats are not the host's doubles.
std::optional<int> lost_in_single(const Measured& run) {
  constexpr double most_error = 0.02;  // in sds: twice the MCSE of a default run
  // A quantity that only rounding moves varies by some 1e-16 of its size in double, and by 5e8
  // times as much in float.
  constexpr double least_variation = 1e-12, most_error_if_it_varies = 1e6;
  constexpr double float_spacing = 0x1p-23;
  const std::size_t variables = run.plan.variables;
  const std::size_t points = run.variables_at_positions.size() / variables;
  std::vector<std::vector<double>> exact;
  for (std::size_t chain = 0; chain < points; ++chain) {
    exact.push_back(run.variables_in_double(run.positions.point(static_cast<int>(chain))));
    if (exact.back().empty()) return std::nullopt;
  }
  for (int i = run.plan.info().parameters; i < run.plan.variables && points > 0; ++i) {
    double variation = 0, error = 0;
    for (std::size_t chain = 0; chain < points; ++chain) {
      variation = std::hypot(variation, exact[chain][i] - exact[0][i]);
      error =
          std::hypot(error, run.variables_at_positions[chain * variables + i] - exact[chain][i]);
    }
    const double size = std::abs(exact[0][i]), root = std::sqrt(points);
    // A probability or a correlation that rounds to 1 is right as far as anyone reads it.
    const bool has_saturated = std::abs(size - 1) + variation / root < float_spacing;
    const bool varies =
        variation > least_variation * size * root && error < most_error_if_it_varies * variation;
    const double spread = std::fmax(variation, run.channels[i].sd * root);
    if (varies && !has_saturated && error > most_error * spread) return i;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Reason> unresolved_quantity(const Measured& run) {
  std::optional<int> variable = lost_in_single(run);
  if (!variable) variable = lost_in_its_size(run);
  if (!variable) return std::nullopt;
  return reason::UnresolvedQuantity{.channel = *variable, .size = run.channels[*variable].mean};
}

}  // namespace manychain::detail

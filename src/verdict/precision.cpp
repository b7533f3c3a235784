#include "verdict/precision.hpp"

#include <cmath>

#include "verdict/resolution.hpp"

namespace manychain::detail {
namespace {

using Trouble = std::optional<Reason>;

/// With fewer chains, their spread says too little.
constexpr int fewest_points = 8;

double epsilon_of(Precision precision) {
  return precision == Precision::single ? 0x1p-23 : 0x1p-52;
}

double in_double(const Measured& run, std::span<const double> point) {
  return run.in_double(point).value_or(undefined);
}

Trouble noise_in_single(const Measured& run) {
  constexpr int most_points = 64;      // each is an evaluation on the host
  constexpr double most_noise = 0.01;  // which reweights the posterior by 1%
  // A rejected point has mass if it is within e^-5 of the lowest that a chain is at.
  constexpr double depth_with_mass = 5;
  if (run.plan.precision != Precision::single) return std::nullopt;
  const Positions& at = run.positions;
  const int points = std::min(at.chains(), most_points);
  double sum = 0, squares = 0, largest = 0, lowest = HUGE_VAL;
  for (int chain = 0; chain < points; ++chain) {
    const double exact = in_double(run, at.point(chain));
    const double error = at.log_density(chain) - exact;
    sum += error;
    squares += error * error;
    largest = std::max(largest, std::abs(exact));
    lowest = std::min(lowest, exact);
  }
  // An error that is the same everywhere is harmless, but a few points cannot show that.
  const double shared = points < fewest_points ? 0 : sum * sum / points / points;
  const double noise = std::sqrt(std::max(0.0, squares / points - shared));
  if (std::isnan(sum) || noise > most_noise) {
    return reason::NoisyInSingle{.size = largest, .error = noise};
  }
  for (int chain = 0; chain < at.chains(); ++chain) {
    const auto rejected = at.suspect(chain);
    if (!std::isnan(rejected[0]) && in_double(run, rejected) > lowest - depth_with_mass) {
      return reason::RejectedInSingle{};
    }
  }
  return std::nullopt;
}

Trouble trouble_with_coordinate(const Measured& run, int j) {
  const Precision precision = run.plan.precision;
  constexpr double sds_in_range = 4;
  constexpr double most_spacing = 0.05;  // in sds; rounding then adds 0.02% to the variance
  const Coordinate& coordinate = run.plan.info().coordinates[j];
  const Positions& at = run.positions;
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (int chain = 0; chain < at.chains(); ++chain) {
    low = std::min(low, at.point(chain)[j]);
    high = std::max(high, at.point(chain)[j]);
  }
  if (coordinate.is_transformed && (low < -reach_of(coordinate, false, precision) ||
                                    high > reach_of(coordinate, true, precision))) {
    return reason::AtEndOfRange{j};
  }
  double sd = at.chains() >= fewest_points && high > low ? (high - low) / sds_in_range : HUGE_VAL;
  if (run.shape != nullptr) sd = std::min(sd, run.shape->conditional_sd(j));
  const double size = low * high > 0 ? std::min(std::abs(low), std::abs(high)) : 0;
  // A transform rounds its own result, and then the sum of that and the bound.
  const double in_transform = coordinate.is_transformed
                                  ? std::max({1.0, coordinate.lower_scale * std::exp(-high),
                                              coordinate.upper_scale * std::exp(low)})
                                  : 0;
  if (epsilon_of(precision) * std::max(size, in_transform) > most_spacing * sd) {
    return reason::Unresolved{.coordinate = j, .sd = sd, .size = size};
  }
  return std::nullopt;
}

Trouble huge_log_density(const Positions& at) {
  constexpr double most = 1e14;  // where doubles are 0.016 apart
  double smallest = HUGE_VAL;
  for (int chain = 0; chain < at.chains(); ++chain) {
    smallest = std::min(smallest, std::abs(at.log_density(chain)));
  }
  if (smallest > most) return reason::HugeLogDensity{smallest};
  return std::nullopt;
}

/// A model's own arithmetic may cancel far out, such as two lgammas of a huge argument. Chains
/// then settle on the peaks of the rounding error.
Trouble roughness(const Measured& run) {
  constexpr double far_out =
      20;  // as a logarithm, 5e8; nearer chains are not worth the evaluations
  // Over a millionth of a coordinate's own width, a smooth log-density changes by next to nothing.
  constexpr double nudge = 1e-6, most_change = 0.25;
  constexpr int most_tries = 8, tries_if_smooth = 3;
  const Plan& plan = run.plan;
  if (plan.move == Move::custom) return std::nullopt;  // its states may be discrete
  const Positions& at = run.positions;
  std::vector<int> rough;
  for (int chain = 0, tried = 0; chain < at.chains() && tried < most_tries; ++chain) {
    const auto point = at.point(chain);
    const auto size = [&](int j) {  // a far logarithm stands for more than any free coordinate
      const bool is_far = std::abs(point[j]) >= far_out;
      return std::pair(is_far && plan.info().coordinates[j].is_transformed, std::abs(point[j]));
    };
    int j = 0;
    for (int other = 1; other < plan.dimension; ++other) j = size(other) > size(j) ? other : j;
    if (std::abs(point[j]) < far_out) continue;
    ++tried;
    // Another chain may be in another mode, or far along a ridge that this coordinate alone leaves.
    const double widest =
        run.shape != nullptr ? run.shape->conditional_sd(j) : plan.step_size.value_or(HUGE_VAL);
    const double apart = at.point((chain + 1) % at.chains())[j] - point[j];
    std::vector<double> nudged(point.begin(), point.end());
    nudged[j] += nudge * std::clamp(apart, -widest, widest);
    if (std::abs(in_double(run, nudged) - at.log_density(chain)) > most_change) rough.push_back(j);
    if (tried == tries_if_smooth && rough.empty()) break;
  }
  if (rough.size() < 2) return std::nullopt;
  return reason::Rough{rough.front()};
}

}  // namespace

double reach_of(const Coordinate& coordinate, bool is_upward, Precision precision) {
  constexpr double spacings_from_bound = 16;
  const double range = precision == Precision::single ? 80 : 650;  // short of where exp overflows
  const double scale = is_upward ? coordinate.upper_scale : coordinate.lower_scale;
  return std::min(range, -std::log(spacings_from_bound * epsilon_of(precision) * scale));
}

void check_precision(const Measured& run, Verdict& verdict) {
  Trouble trouble = noise_in_single(run);
  for (int j = 0; j < run.plan.dimension && !trouble; ++j)
    trouble = trouble_with_coordinate(run, j);
  if (!trouble) trouble = huge_log_density(run.positions);
  if (!trouble && !verdict.needs_new_round) trouble = roughness(run);
  if (!trouble && !verdict.needs_new_round) trouble = unresolved_quantity(run);
  if (!trouble) return;
  // Chains that are still on their way may only be passing through.
  verdict.is_hopeless = !verdict.needs_new_round;
  verdict.needs_new_round = true;
  verdict.reasons.insert(verdict.reasons.begin(), *trouble);
}

}  // namespace manychain::detail

#include "schedule/faults.hpp"

#include <fmt/format.h>

#include <cmath>
#include <manychain/error.hpp>

namespace manychain::detail {
namespace {

std::string describe_point(const Course& course, std::span<const double> x) {
  constexpr std::size_t most = 12;
  const Plan& plan = course.plan();
  const std::vector<double> values = plan.target->constrain(course.group().data_set, x);
  std::string text;
  for (std::size_t i = 0; i < std::min(most, values.size()); ++i) {
    text += fmt::format("{}{} = {:.6g}", i == 0 ? "" : ", ", plan.info().variables[i], values[i]);
  }
  return values.size() > most ? text + ", ..." : text;
}

}  // namespace

void check_faults(const Course& course, const Observation& seen) {
  const CounterTotals& faults = seen.counters[launch::fault];
  if (faults.sum == 0) return;
  const Plan& plan = course.plan();
  const Suspect& suspect = seen.suspect;
  if (suspect.fault == launch::misused_proposal) {
    throw InputError(fmt::format(
        "the proposal used an index outside 0 to {}, or more than 32,000 random numbers in one "
        "step; keep its indices below p.size()",
        plan.dimension - 1));
  }
  // Describing the point runs the model on the host, which throws if an index is the cause.
  const std::string point = describe_point(course, suspect.point);
  const bool is_given = course.leg().operation == Operation::start && plan.starts.is_complete;
  if (suspect.fault == launch::infinite_density) {
    throw InputError(fmt::format(
        "the log-density is +infinity at {}{}; a density must be finite, so correct the model or "
        "bound the parameters away from that point",
        is_given ? "the start given by --init, " : "", point));
  }
  const char* const value = std::isnan(suspect.log_density) ? "NaN" : "-infinity";
  if (is_given) {
    throw InputError(
        fmt::format("the log-density is {} at the start that --init gives chain {}, {}; start "
                    "inside the support",
                    value, faults.first_nonzero, point));
  }
  throw InputError(fmt::format(
      "no start with a finite log-density was found for chain {} in {} attempts; it is {} at the "
      "last, {}. Check that the data lie in the domains of their densities, declare the "
      "parameters' bounds, or give a start with --init",
      faults.first_nonzero, start_attempts, value, point));
}

void compare_with_host(const Course& course, const Snapshots& starts) {
  constexpr int most_points = 8;
  constexpr double tolerance = 1e-6;  // far above the rounding of a long sum
  // At a wild start, rounding alone can part a chaotic or ill-conditioned model. So most points
  // must differ; and of too few for a majority to mean much, one must differ grossly.
  constexpr int fewest_for_majority = 3;
  constexpr double gross_difference = 1e-2;
  const Plan& plan = course.plan();
  if (course.device() != Device::cuda || plan.precision != Precision::double_ ||
      !plan.kernel.with_jacobian || !course.group().is_spot_checked) {
    return;
  }
  const int points = std::min(starts.chains, most_points);
  std::vector<double> x(plan.dimension);
  for (int chain = 0, differing = 0; chain < points; ++chain) {
    for (int j = 0; j < plan.dimension; ++j) x[j] = starts.coordinate(j)[chain];
    const std::optional<double> on_host = course.host_log_density(x);
    const double on_device = starts.log_density()[chain];
    if (!on_host || std::abs(*on_host - on_device) <= tolerance * (1 + std::abs(on_device))) {
      continue;
    }
    if (2 * ++differing <= points ||
        (points < fewest_for_majority && std::abs(*on_host / on_device - 1) < gross_difference)) {
      continue;
    }
    throw Error(fmt::format(
        "the GPU gives the log-density {} where the host gives {}, at {}; check that the target "
        "reads no uninitialised value and calls no host-only function, or use --device cpu",
        on_device, *on_host, describe_point(course, x)));
  }
}

}  // namespace manychain::detail

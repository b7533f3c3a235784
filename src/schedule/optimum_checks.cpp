#include "schedule/optimum_checks.hpp"

#include <fmt/format.h>

#include <cmath>

namespace manychain::detail {
namespace {

std::string listed(std::span<const std::string_view> names) {
  constexpr std::size_t most = 6;
  return fmt::format("{}{}", fmt::join(names.first(std::min(names.size(), most)), ", "),
                     names.size() > most ? " and others" : "");
}

}  // namespace

std::optional<int> count_agreeing(const Plan& plan, const Snapshots& window,
                                  std::span<const double> best_point, double tolerance,
                                  Optimum& best) {
  // A flat peak is located to about the fourth root of the roundoff; these are a little wider.
  const double nearby = plan.precision == Precision::single ? 3e-2 : 1e-3;
  const auto log_density = window.log_density().last();
  std::vector<int> agreeing;
  std::string rival;
  for (int chain = 0; chain < window.chains; ++chain) {
    if (best.log_density - log_density[chain] > tolerance) continue;
    int i = 0;
    const auto value = [&] { return window.variable(i).last()[chain]; };
    while (i < plan.info().parameters &&
           std::abs(value() - best.variables[i]) <= nearby * (1 + std::abs(value()))) {
      ++i;
    }
    if (i == plan.info().parameters) {
      agreeing.push_back(chain);
    } else if (rival.empty()) {
      rival = fmt::format("{} = {:.6g}", plan.info().variables[i], value());
    }
  }
  best.chains_agreeing = std::ssize(agreeing);
  if (!rival.empty()) {
    best.notes.push_back(fmt::format(
        "not unique: the log-density is as high at another point, with {}; the model has a "
        "symmetry or a flat direction, which a constraint or a prior would remove",
        rival));
  }
  if (agreeing.size() < 2) return std::nullopt;
  std::ranges::stable_sort(agreeing, std::greater{}, [&](int chain) { return log_density[chain]; });
  return window.coordinate(0).last()[agreeing[0]] == best_point[0] ? agreeing[1] : agreeing[0];
}

/// A bound lies at an infinite coordinate, so chains that near it never agree on where they are.
void check_edges(const Course& course, const Snapshots& window, std::span<const double> best_point,
                 std::optional<int> agreeing, Optimum& best) {
  constexpr double far_out = 8;  // e^-8 of the way from a bound
  constexpr double pinned_within = 1e-4;
  // A smooth peak is located to the root of the roundoff, so a wall is sought well beyond that.
  constexpr double probe_reach = 100, least_size = 1e-3;
  const Plan& plan = course.plan();
  std::vector<std::string_view> at_bound, at_wall;
  std::vector<double> probe(best_point.begin(), best_point.end());
  for (int j = 0; j < plan.dimension; ++j) {
    const Coordinate& coordinate = plan.info().coordinates[j];
    const double x = best_point[j];
    const auto is_outside = [&](double offset) {
      probe[j] = x + offset;
      const double log_density = course.host_log_density(probe).value_or(0);
      probe[j] = x;
      return !std::isfinite(log_density);
    };
    const double near = probe_reach * std::sqrt(plan.roundoff()) * (std::abs(x) + least_size);
    if (coordinate.is_transformed && std::abs(x) > far_out) {
      const bool is_pinned =
          agreeing && std::abs(window.coordinate(j).last()[*agreeing] - x) < pinned_within;
      if (!is_pinned || is_outside(std::copysign(1, x))) at_bound.emplace_back(coordinate.name);
    } else if (is_outside(near) || is_outside(-near)) {
      at_wall.emplace_back(coordinate.name);
    }
  }
  if (!at_bound.empty()) {
    best.notes.push_back(fmt::format(
        "on a bound: the best point has {} at an end of the allowed range, where the density may "
        "be unbounded; if a mode inside is wanted, use a prior that vanishes there",
        listed(at_bound)));
  }
  if (!at_wall.empty()) {
    best.notes.push_back(fmt::format(
        "on a wall: the log-density is not finite just beside the best point in {}, so fewer "
        "digits may be right; declare that limit as a bound if it is one",
        listed(at_wall)));
  }
}

}  // namespace manychain::detail

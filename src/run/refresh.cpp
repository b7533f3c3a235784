#include "run/refresh.hpp"

#include <cmath>

#include "run/evaluate.hpp"

namespace manychain::detail {
namespace {

/// One replica of every chain, in a stored block: [coordinates, then the log-density][chain].
struct StoredReplicas {
  std::span<double> rows;
  std::size_t chains;

  [[nodiscard]] std::span<double> log_densities() const { return rows.last(chains); }
  [[nodiscard]] std::vector<double> points() const {
    const std::size_t d = rows.size() / chains - 1;
    std::vector<double> values(chains * d);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = rows[i % d * chains + i / d];
    return values;
  }
};

/// The cold ones first.
std::vector<StoredReplicas> replicas_of(SavedGroup& group, const Plan& plan) {
  const std::size_t chains = plan.chains, size = chains * plan.layout().replica_rows();
  std::vector<StoredReplicas> replicas = {{group.chains.blocks.at("position"), chains}};
  if (!group.schedule.course.move.method.has(launch::Part::tempering)) return replicas;
  for (std::span hot(group.chains.blocks.at("hot positions")); !hot.empty();
       hot = hot.subspan(size)) {
    replicas.push_back({hot.first(size), chains});
  }
  return replicas;
}

/// In the sums' shift, and in the draws that have been stored.
void add_to_records(double constant, SavedGroup& group, const Plan& plan) {
  CourseState& course = group.schedule.course;
  course.shifts[plan.layout().log_density_channel()] += constant;
  const SinkPlan& sink = course.leg.sink;
  const int column = plan.columns().log_density() - sink.first_column;
  if (column < 0 || column >= sink.columns()) return;
  const std::size_t size = group.chains.sink.size() / sink.columns();
  for (double& value : std::span(group.chains.sink).subspan(column * size, size)) value += constant;
}

/// As release 0.1.0 mapped a coordinate between the stated bounds.
double value_in_version_1(const CoordinateFacts& range, double x) {
  const double low = range.stated_low, high = range.stated_high;
  if (std::isinf(low) && std::isinf(high)) return undefined;
  if (std::isinf(high)) return low + std::exp(x);
  if (std::isinf(low)) return high - std::exp(x);
  const double gap = (high - low) / (1 + std::exp(std::abs(x)));
  return x > 0 ? high - gap : low + gap;
}

}  // namespace

bool has_other_coordinates(const Plan& plan, int data_set) {
  return std::ranges::any_of(plan.target->landmarks(data_set).ranges,
                             &CoordinateFacts::has_idle_bound);
}

std::vector<double> positions_as_starts(SavedGroup& group, const Plan& plan, int data_set) {
  // Those chains began as far out as the bounds are. Superchains must share their starts.
  if (group.schedule.course.leg.phase == Phase::warm_up || plan.superchains > 0) return {};
  const std::vector<CoordinateFacts> ranges = plan.target->landmarks(data_set).ranges;
  std::vector<double> points = replicas_of(group, plan).front().points();
  for (std::size_t i = 0; i < points.size(); ++i) {
    const CoordinateFacts& range = ranges[i % ranges.size()];
    if (range.has_idle_bound)
      points[i] = coordinate_of(range, value_in_version_1(range, points[i]));
    if (std::isinf(points[i])) points[i] = undefined;
  }
  return points;
}

bool refresh_log_densities(SavedGroup& group, const Plan& plan, Backend& backend, Program& program,
                           int data_set) {
  // Two kernels may round differently. An error of a thousandth reweights a point by as much.
  constexpr double harmless = 1e-3;
  const double relative = plan.precision == Precision::single ? 1e-4 : 1e-9;
  const auto are_apart = [&](double now, double before) {
    return !(std::abs(now - before) <= harmless + relative * std::abs(before));
  };
  const auto evaluate = [&](const StoredReplicas& replicas) {
    return evaluate_points(plan, backend, program, data_set, replicas.points());
  };
  const std::vector<StoredReplicas> replicas = replicas_of(group, plan);
  const std::span<const double> before = replicas.front().log_densities();
  const std::vector<double> now = evaluate(replicas.front());

  // The highest chain has the least rounding error. One that has no start yet has no value.
  const auto depth = [](double value) { return std::isfinite(value) ? -value : HUGE_VAL; };
  const auto best = std::ranges::min_element(before, {}, depth) - before.begin();
  const bool has_moved = std::isfinite(before[best]) && are_apart(now[best], before[best]);
  const double constant = has_moved ? now[best] - before[best] : 0;
  const bool is_constant = std::ranges::equal(now, before, [&](double fresh, double stored) {
    return !std::isfinite(stored) || !are_apart(fresh - constant, stored);
  });
  if (is_constant && !has_moved) return true;

  std::ranges::copy(now, replicas.front().log_densities().begin());
  for (const StoredReplicas& rung : std::span(replicas).subspan(1)) {
    std::ranges::copy(evaluate(rung), rung.log_densities().begin());
  }
  add_to_records(constant, group, plan);
  return is_constant || group.schedule.course.leg.phase != Phase::sampling;
}

}  // namespace manychain::detail

#include "tuners/step_tuner.hpp"

#include <cmath>

#include "plan/windows.hpp"

namespace manychain::detail {
namespace {

// These are empirical. Too few windows freeze a poor move, which costs a round; too many cost time.
// `make bench BENCH_FLAGS=nuts` shows both.
constexpr int most_fit_windows = 40, most_refit_windows = 4;
constexpr int calm_fit_windows = 2, calm_refit_windows = 1;
/// A step size that changes by less than e^this has settled; efficiency is flat near its peak.
constexpr double calm_log_change = 0.5;
/// Where chains are too few to test for drift, this many windows are taken to have it.
constexpr int assumed_drifting_windows = 2;
/// Far outside any scale that a model means, and within float's range.
constexpr double largest_step_size = 1e30, smallest_step_size = 1e-30;

/// A window that is cut to fit a budget takes at most one part in this many, and the last such part
/// is left for burn-in.
constexpr int budget_parts = 8;
/// It keeps enough points for a covariance.
constexpr int fewest_points = 64, fewest_points_per_coordinate = 16;

/// A replica needs many sweeps to cross the ladder, and swap rates need them to be estimated. So
/// windows double, up to a length that grows with the rungs.
int steps_for_ladder(int rungs, int windows) {
  constexpr int first = 64, most_doublings = 8, per_rung = 32;
  return rungs == 1 ? 0 : std::min(first << std::min(windows, most_doublings), per_rung * rungs);
}

/// Until replicas have crossed the ladder, calm cold chains say nothing about other modes.
bool has_crossed_ladder(const Plan& plan, const StepTunerState& state) {
  constexpr int fewest_windows = 4, fewest_chains = 64;
  constexpr double trips_per_chain = 2;
  return state.windows >= fewest_windows &&
         state.round_trips >= trips_per_chain * std::max(plan.chains, fewest_chains);
}

}  // namespace

double best_step_size(int dimension) {
  constexpr double in_sds = 2.38;  // Roberts, Gelman and Gilks (1997)
  return in_sds / std::sqrt(dimension);
}

/// The two moves' efficiencies add. A chain that is renewed with probability r has r / (2 - r).
double autocorrelation_time(int dimension, IndependenceShare share) {
  // A walk's efficiency is about 0.3 / d: Gelman, Roberts and Gilks (1996).
  constexpr double walk_steps_per_coordinate = 3.3;
  constexpr double least_efficiency = 1e-6;  // keeps the time finite
  const double renewal = share.of_steps * share.acceptance;
  return 1 /
         (renewal / (2 - renewal) +
          (1 - share.of_steps) / (walk_steps_per_coordinate * dimension + 1) + least_efficiency);
}

void StepTuner::take_first_step_size() {
  state_.step_size = plan_.step_size.value_or(best_step_size(plan_.dimension));
}

void StepTuner::begin(const Snapshots& starts, Room) {
  take_first_step_size();
  const double sd = state_.step_size / best_step_size(plan_.dimension);
  light_ladder(starts, std::vector(plan_.dimension, sd));
}

void StepTuner::light_ladder(const Snapshots& window, std::span<const double> sd) {
  if (plan_.rungs == 1) return;
  std::vector<double> centre(plan_.dimension);
  for (int j = 0; j < plan_.dimension; ++j) centre[j] = typical(window.coordinate(j).last());
  state_.ladder = Ladder(plan_.rungs, centre, sd);
}

MoveSetting StepTuner::setting() const {
  return {.method = plan_.method.with(launch::Part::tempering, !state_.ladder.empty()),
          .step_size = state_.step_size,
          .ladder = state_.ladder.record()};
}

std::optional<Window> StepTuner::plan_window(Room room) const { return fitting_window(room, true); }

std::optional<Window> StepTuner::fitting_window(Room room, bool has_one_component) const {
  if (state_.is_settled || (plan_.step_size && plan_.rungs == 1)) return std::nullopt;
  const int least_steps =
      std::max(state_.least_window_steps, steps_for_ladder(plan_.rungs, state_.windows));
  SinkPlan window =
      fit_window(plan_, {.has_one_component = has_one_component, .least_steps = least_steps});
  const std::int64_t part = room.budget / budget_parts;
  while (window.points() > fewest_points_per_coordinate * plan_.dimension + fewest_points &&
         window.capacity > 2 && window.steps() > part) {
    --window.capacity;
  }
  if (room.taken + window.steps() >= room.budget - part) return std::nullopt;
  return Window{window, setting()};
}

void StepTuner::observe(const Observation& seen, int steps, Room) {
  count_window(adjust(seen, steps, 0).is_calm);
}

StepTuner::Review StepTuner::adjust(const Observation& seen, int steps, int independence_steps) {
  ++state_.windows;
  const int independent = steps / launch::cycle * independence_steps +
                          std::min(steps % launch::cycle, independence_steps);
  const double accepted_independent =
      seen.counters[launch::accepted_independent].sum / plan_.chains;
  const double acceptance =
      (seen.counters[launch::accepted].sum / plan_.chains - accepted_independent) /
      (steps - independent);
  const double before = state_.step_size;
  if (!plan_.step_size) {
    const double correction = step_correction(acceptance, launch::best_acceptance(plan_.dimension));
    state_.step_size = std::clamp(before * correction, smallest_step_size, largest_step_size);
  }
  if (plan_.rungs > 1) adjust_ladder(seen, steps);
  const bool drifts = is_drifting(seen.snapshots);
  return {
      .drifts = drifts,
      .is_calm = !drifts && std::abs(std::log(state_.step_size / before)) < calm_log_change,
      .independent_acceptance = independent > 0 ? accepted_independent / independent : undefined};
}

void StepTuner::adjust_ladder(const Observation& seen, int steps) {
  std::vector<double> acceptance(plan_.rungs);
  for (int rung = 0; rung < plan_.rungs; ++rung) {
    acceptance[rung] = seen.counters[launch::accepted_at(rung)].sum / plan_.chains / steps;
  }
  const Tempering swaps = tempering_of(plan_, state_.ladder.record(), seen, steps);
  state_.ladder.tune(swaps.swap_rates, acceptance, launch::best_acceptance(plan_.dimension));
  state_.round_trips += static_cast<double>(swaps.round_trips);
}

/// Paired t tests of the last snapshot against the first, across chains.
bool StepTuner::is_drifting(const Snapshots& window) const {
  const auto has_changed = [&](Series series, auto transform) {
    double sum = 0, squares = 0;
    const auto first = series.at(0), last = series.last();
    for (int chain = 0; chain < window.chains; ++chain) {
      const double change = transform(last[chain]) - transform(first[chain]);
      sum += change;
      squares += change * change;
    }
    const double n = window.chains;
    return sum * sum * (n - 1) > std::pow(plan_.window_drift_limit, 2) * (n * squares - sum * sum);
  };
  if (std::isinf(plan_.window_drift_limit)) return state_.windows <= assumed_drifting_windows;
  const auto as_is = [](double x) { return x; };
  for (int j = 0; j < plan_.dimension; ++j) {
    const Series coordinate = window.coordinate(j);
    const double centre = typical(coordinate.all);
    const auto distance = [&](double x) { return std::abs(x - centre); };
    if (has_changed(coordinate, as_is) || has_changed(coordinate, distance)) return true;
  }
  return has_changed(window.log_density(), as_is);
}

bool StepTuner::is_last_window() const {
  return state_.windows >= (state_.is_retuning ? most_refit_windows : most_fit_windows);
}

void StepTuner::count_window(bool is_calm) {
  const bool counts = is_calm && (plan_.rungs == 1 || has_crossed_ladder(plan_, state_));
  state_.calm_windows = counts ? state_.calm_windows + 1 : 0;
  state_.is_settled =
      is_last_window() ||
      state_.calm_windows >= (state_.is_retuning ? calm_refit_windows : calm_fit_windows);
}

void StepTuner::reopen(int steps) {
  state_.is_retuning = true;
  state_.is_settled = false;
  state_.windows = state_.calm_windows = 0;
  state_.least_window_steps = steps;
}

FrozenMove StepTuner::freeze() const {
  // Over a thousand autocorrelation times of a well-shaped walk, and about ten times what R-hat
  // needs.
  constexpr int longest_round = 1 << 17, longest_round_per_coordinate = 4096;
  const int d = plan_.dimension;
  return {.setting = setting(),
          .autocorrelation_time = autocorrelation_time(d, {}),
          .record_every = launch::random_walk_record_spacing(d),
          .longest_round = std::max(longest_round, longest_round_per_coordinate * d),
          .round_trips = state_.round_trips};
}

}  // namespace manychain::detail

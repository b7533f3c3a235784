#include "tuners/shape_tuner.hpp"

#include <cmath>

#include "plan/windows.hpp"
#include "tuning/climb.hpp"
#include "tuning/mixture_fit.hpp"

// Unless a comment derives it, a number here is empirical. Judge a change by `make bench
// BENCH_FLAGS='nuts moves'`, which times the ten posteriors, and by tests/cli/test_default.py.
namespace manychain::detail {
namespace {

/// One calm window can be chance. The most is enough to learn scales that are many orders apart,
/// and ends the climb of a target that never looks normal.
constexpr int most_climb_windows = 80, calm_climb_windows = 2;
/// Where the search has fitted the modes, the climb only gives the starts a chance to find others.
constexpr int climb_windows_with_modes = 4;
/// Of a bounded warm-up, the climb takes at most half, and one of its windows a sixteenth.
constexpr int climb_parts = 2, climb_window_parts = 16;
/// With fewer, most chains have not moved between two snapshots.
constexpr int fewest_steps_between_snapshots = 4;

/// Scales that no proper posterior has: of one chain's step, and of a coordinate.
constexpr double runaway_step = 1e40, runaway_sd = 1e35;
/// Ratios of sds that leave only four of a double's digits.
constexpr double runaway_ratio = 1e12;
/// A coordinate that still drifts in the last window has run away if it has grown this much.
constexpr double drifting_growth = 1e3;

/// A settled normal moves only this part of the way to each new fit, which averages out noise.
constexpr double averaging_pace = 0.6;
/// The mixture has moved if its log width changes by this, plus two standard errors.
constexpr double calm_log_width = 0.03;
/// More iterations follow a mixture that has moved, up to the dimension at which they cost more
/// than a window.
constexpr int iterations_after_move = 3, iterations_after_new_component = 2, most_iterated = 40;
/// With fewer points for each coordinate of each mode, a fit is worse than the search's own.
constexpr int least_points_to_refit = 16;
/// New components are tried until this many have failed, or this many windows have passed.
constexpr int most_failed_trials = 3, most_windows_with_trials = 16;

}  // namespace

void ShapeTuner::begin(const Snapshots& starts, Room room) {
  step_.take_first_step_size();
  state_.mixture = {Component(plan_.dimension)};
  for (int j = 0; j < plan_.dimension; ++j) {
    state_.mixture[0].mean()[j] = typical(starts.coordinate(j).last());
  }
  state_.is_climbing = next_climb(room).has_value();
  if (!state_.is_climbing) end_climb(starts);
}

std::optional<SinkPlan> ShapeTuner::next_climb(Room room) const {
  SinkPlan window = climb_window(plan_);
  const std::int64_t left = room.budget / climb_parts - room.taken;
  // A short warm-up cannot wait for few chains to make many displacements.
  while (window.capacity > 2 && window.steps() > room.budget / climb_window_parts) {
    --window.capacity;
  }
  if (state_.climb_windows == 0) {
    window.every = static_cast<int>(std::min<std::int64_t>(window.every, left - 1));
  }
  if (window.every < fewest_steps_between_snapshots || window.steps() > left) return std::nullopt;
  return window;
}

std::optional<Window> ShapeTuner::plan_window(Room room) const {
  std::optional<Window> window;
  if (!state_.is_climbing) {
    window = step_.fitting_window(room, state_.mixture.size() == 1);
    // A plain walk gets independence steps too while it warms up: they bring its stragglers in.
    if (window) window->move.method = with_mixture(window->move.method, state_.independence_steps);
  } else if (const std::optional<SinkPlan> snapshots = next_climb(room)) {
    window = {*snapshots, step_.setting()};
    window->move.method = window->move.method.with(launch::Part::own_scale);
  }
  if (window) window->move.mixture = state_.mixture;
  return window;
}

void ShapeTuner::observe(const Observation& seen, int steps, Room room) {
  state_.is_climbing ? observe_climb(seen.snapshots, room) : observe_fit(seen, steps);
}

void ShapeTuner::observe_climb(const Snapshots& window, Room room) {
  ++state_.climb_windows;
  // Starts that a user chose may lead somewhere, and a ladder needs chains that have arrived.
  const bool may_end_early = plan_.starts.points == 0 && plan_.init_radius == 0 && plan_.rungs == 1;
  if (may_end_early && state_.climb_windows >= climb_windows_with_modes &&
      explains_chains(found_, window)) {
    state_.is_climbing = false;
    state_.mixture = mixture_of(found_);
    return share_cycle(undefined);
  }
  Component& shape = state_.mixture[0];
  state_.calm_climb_windows =
      learn_from_displacements(window, shape) ? state_.calm_climb_windows + 1 : 0;
  const double own_scale = typical(window.own_scale().last());
  state_.is_climbing = !(own_scale > runaway_step) && !finds_runaways() &&
                       state_.calm_climb_windows < calm_climb_windows &&
                       state_.climb_windows < most_climb_windows && next_climb(room).has_value();
  if (state_.is_climbing) return;
  shape.rescale(own_scale / step_state_.step_size);
  end_climb(window);
  step_state_.is_settled = finds_runaways() || !state_.runaways.empty();
}

void ShapeTuner::end_climb(const Snapshots& window) {
  Component& shape = state_.mixture[0];
  std::vector<double> sd(plan_.dimension);
  for (int j = 0; j < plan_.dimension; ++j) {
    shape.mean()[j] = typical(window.coordinate(j).last());
    sd[j] = shape.marginal_sd(j);
  }
  step_.light_ladder(window, sd);
  adopt_modes(window);
}

void ShapeTuner::adopt_modes(const Snapshots& window) {
  const bool is_lost = have_missed_modes(found_, state_.mixture, window);
  if (is_lost) state_.runaways.clear();
  if (is_lost || found_.separate > 1) {
    state_.mixture = mixture_of(found_);
  } else if (!restore_modes(window)) {
    return;
  }
  share_cycle(undefined);
}

bool ShapeTuner::restore_modes(const Snapshots& window) {
  // A lighter mode has too few points to be fitted, so each fit drops it and this adds it again.
  constexpr double unsettling_weight = 0.02;
  if (cover_modes(found_, state_.mixture, window) < unsettling_weight) return false;
  state_.sd_at_first_fit.clear();
  return true;
}

void ShapeTuner::observe_fit(const Observation& seen, int steps) {
  const StepTuner::Review review = step_.adjust(seen, steps, state_.independence_steps);
  share_cycle(review.independent_acceptance);
  const bool has_settled = refit_mixture(seen.snapshots, review.drifts);
  step_.count_window(!restore_modes(seen.snapshots) && has_settled && review.is_calm);
  const bool never_stopped = step_.is_last_window() && !step_state_.is_retuning && review.drifts;
  if (finds_runaways(never_stopped ? drifting_growth : runaway_ratio))
    step_state_.is_settled = true;
}

/// Shares each cycle by how far the two moves jump, in whitened squared distance. An accepted
/// independence step covers 2d.
void ShapeTuner::share_cycle(double independent_acceptance) {
  constexpr double untried_acceptance = 0.3;
  // The best walk on a normal covers 0.74 in one dimension, and 1.3 in the limit.
  constexpr double walk_jump_in_the_limit = 1.3, less_in_one_dimension = 0.55;
  constexpr double shared_steps = launch::cycle + 0.5;  // which favours the mixture in rounding
  const double d = plan_.dimension;
  state_.independent_acceptance =
      std::isnan(independent_acceptance) ? untried_acceptance : independent_acceptance;
  const double jump = 2 * d * state_.independent_acceptance;
  const double walk_jump = walk_jump_in_the_limit - less_in_one_dimension / d;
  const auto steps = static_cast<int>(std::lround(shared_steps * jump / (jump + walk_jump)));
  state_.independence_steps = std::clamp(steps, 1, launch::cycle - 1);
}

bool ShapeTuner::refit_mixture(const Snapshots& window, bool is_drifting) {
  Mixture& mixture = state_.mixture;
  const int d = plan_.dimension;
  const auto log_width = [&] {
    double sum = 0;
    for (const Component& component : mixture) sum -= component.weight * component.log_scale() / d;
    return sum;
  };
  if (found_.is_plain && window.points() < least_points_to_refit * d * (found_.count - 1))
    return true;
  const bool is_first = state_.sd_at_first_fit.empty();
  const double before = log_width();
  MixtureFit fit(window, d, mixture.size());
  fit.refit(mixture, 1, !is_first && !is_drifting && mixture.size() == 1 ? averaging_pace : 1);
  const bool has_moved =
      std::abs(log_width() - before) > calm_log_width + 2 / std::sqrt(window.points() * d);
  if (has_moved || is_first || mixture.size() > 1) {
    fit.refit(mixture, has_moved && d <= most_iterated ? iterations_after_move : 1, 1);
  }
  if (is_first) {
    for (int j = 0; j < d; ++j) state_.sd_at_first_fit.push_back(heaviest(mixture).marginal_sd(j));
    return !has_moved;
  }
  // With tempering, a new mode may arrive at any time.
  const bool has_given_up = plan_.rungs == 1 && (state_.failed_trials >= most_failed_trials ||
                                                 step_state_.windows > most_windows_with_trials);
  if (!plan_.has_mixture() || has_given_up) return !has_moved;
  const int modes = std::clamp(found_.count, 1, most_modes);
  if (!fit.try_new_component(mixture, has_moved ? 1 : state_.independent_acceptance, modes)) {
    state_.failed_trials += is_drifting || has_moved ? 0 : 1;
    return !has_moved;
  }
  fit.refit(mixture, iterations_after_new_component, 1);
  return false;
}

bool ShapeTuner::finds_runaways(double growth) {
  std::vector<int> runaways;
  const Component& shape = heaviest(state_.mixture);
  for (int j = 0; j < plan_.dimension; ++j) {
    const double sd = shape.marginal_sd(j);
    // A direction that is free while a sum of coordinates is held makes their correlation 1.
    if (!(sd < runaway_sd) || sd > runaway_ratio * shape.conditional_sd(j) ||
        (!state_.sd_at_first_fit.empty() && sd > growth * state_.sd_at_first_fit[j])) {
      runaways.push_back(j);
    }
  }
  if (runaways.empty()) return false;
  state_.runaways = std::move(runaways);
  return true;
}

void ShapeTuner::reopen(int steps) {
  step_.reopen(steps);
  state_.failed_trials = 0;
}

FrozenMove ShapeTuner::freeze() const {
  const int independence_steps = plan_.move == Move::independence ? launch::cycle
                                 : plan_.move == Move::automatic  ? state_.independence_steps
                                                                  : 0;
  FrozenMove frozen = step_.freeze();
  frozen.setting.method = with_mixture(frozen.setting.method, independence_steps);
  frozen.setting.mixture = state_.mixture;
  frozen.autocorrelation_time = autocorrelation_time(
      plan_.dimension, {.of_steps = static_cast<double>(independence_steps) / launch::cycle,
                        .acceptance = state_.independent_acceptance});
  if (plan_.has_mixture()) frozen.record_every = 1;
  frozen.runaways = state_.runaways;
  return frozen;
}

}  // namespace manychain::detail

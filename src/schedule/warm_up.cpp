#include "schedule/warm_up.hpp"

#include <cmath>

#include "schedule/verdict.hpp"
#include "schedule/windows.hpp"
#include "tuning/climb.hpp"
#include "tuning/mixture_fit.hpp"

namespace manychain::detail {
namespace {

constexpr int most_climb_windows = 80, most_fit_windows = 40;

double best_scale(const Plan& plan) { return 2.38 / std::sqrt(plan.dimension); }

}  // namespace

std::size_t WarmUp::sink_size() const {
  return std::max(
      {climb_window(plan_).size(), fit_window(plan_).size(), centre_snapshot(plan_, 1).size()});
}

void WarmUp::archive(Archive& fields) {
  Schedule::archive(fields);
  fields(stage_, windows_, calm_windows_, failed_trials_, least_window_steps_, scale_,
         independent_per_cycle_, independent_acceptance_, is_fitted_, is_retuning_, fills_rungs_,
         sd_at_first_fit_, ladder_, round_trips_, fatal_reason_);
}

std::int64_t WarmUp::warm_up_budget() const {
  if (plan_.warmup) return *plan_.warmup;
  if (!plan_.max_steps) return INT64_MAX / 2;
  return plan_.lengths.empty() ? *plan_.max_steps / 2 : *plan_.max_steps - plan_.lengths.back();
}

void WarmUp::begin(const Observation& seen) {
  scale_ = plan_.step_size.value_or(best_scale(plan_));
  if (plan_.is_shaped()) {
    tuning_.mixture = {Component(plan_.dimension)};
    for (int j = 0; j < plan_.dimension; ++j)
      tuning_.mixture[0].mean()[j] = typical(seen.snapshots.column(j));
    if (begin_climb_window()) return;
  }
  light_ladder(seen.snapshots);
  if (warm_up_budget() == 0) {
    stage_ = Stage::frozen;
    on_tuned(&seen.snapshots);
  } else {
    begin_fit_window();
  }
}

void WarmUp::proceed(Observation& seen) {
  if (stage_ == Stage::frozen) return on_frozen_leg(seen);
  if (is_hurried()) return freeze();
  ++windows_;
  if (stage_ == Stage::fitting) return after_fit_window(seen);
  calm_windows_ =
      learn_from_displacements(seen.snapshots, tuning_.mixture[0]) ? calm_windows_ + 1 : 0;
  const double own_scale = typical(seen.snapshots.last(plan_.dimension));
  const bool has_run_away = own_scale > 1e40 || check_runaway(HUGE_VAL);
  if (has_run_away || calm_windows_ >= 2 || windows_ >= most_climb_windows ||
      !begin_climb_window()) {
    end_climb(seen.snapshots);
  }
}

bool WarmUp::begin_climb_window() {
  SinkPlan window = climb_window(plan_);
  const std::int64_t room = warm_up_budget() / 2 - steps_taken();
  // A short warm-up cannot wait for few chains to make many displacements.
  while (window.capacity > 2 && steps_of(window) > warm_up_budget() / 16) --window.capacity;
  if (windows_ == 0)
    window.every = static_cast<int>(std::min<std::int64_t>(window.every, room - 1));
  if (is_hurried() || window.every < 4 || steps_of(window) > room) return false;
  const u32 features =
      (plan_.features() & ~(launch::independence | launch::tempering)) | launch::own_scale;
  Leg& leg = begin_segment(steps_of(window), features, scale_);
  leg.sink = window;
  leg.wants = want_snapshots;
  return true;
}

void WarmUp::end_climb(const Snapshots& last) {
  Component& shape = tuning_.mixture[0];
  shape.rescale(typical(last.last(plan_.dimension)) / scale_);
  for (int j = 0; j < plan_.dimension; ++j) shape.mean()[j] = typical(last.last(j));
  light_ladder(last);
  windows_ = calm_windows_ = 0;
  if (check_runaway(HUGE_VAL)) return freeze();
  begin_fit_window();
}

void WarmUp::light_ladder(const Snapshots& window) {
  if (plan_.rungs == 1) return;
  std::vector<double> centre, sd;
  for (int j = 0; j < plan_.dimension; ++j) {
    centre.push_back(typical(window.last(j)));
    sd.push_back(plan_.is_shaped() ? tuning_.mixture[0].marginal_sd(j)
                                   : scale_ / best_scale(plan_));
  }
  ladder_ = Ladder(plan_.rungs, centre, sd);
  tuning_.ladder = ladder_.record();
  fills_rungs_ = true;
}

u32 WarmUp::current_features() const {
  return plan_.features() & ~(ladder_.empty() ? launch::tempering : 0U);
}

void WarmUp::retune(int steps) {
  is_retuning_ = true;
  windows_ = calm_windows_ = failed_trials_ = 0;
  least_window_steps_ = steps;
  begin_fit_window();
}

void WarmUp::begin_fit_window() {
  // A replica needs many sweeps to cross the ladder, and swap rates need them to be estimated.
  const int for_ladder =
      plan_.rungs == 1 ? 0 : std::min(64 << std::min(windows_, 8), 32 * plan_.rungs);
  SinkPlan window = fit_window(plan_, {.has_one_component = tuning_.mixture.size() <= 1,
                                       .least_steps = std::max(least_window_steps_, for_ladder)});
  const std::int64_t budget = warm_up_budget();
  while (window.points() > 16 * plan_.dimension + 64 && window.capacity > 2 &&
         steps_of(window) > budget / 8) {
    --window.capacity;
  }
  const bool has_work = !plan_.step_size || plan_.rungs > 1;
  if (!has_work || is_hurried() || steps_taken() + steps_of(window) >= budget - budget / 8)
    return freeze();
  stage_ = Stage::fitting;
  Leg& leg = begin_segment(steps_of(window), current_features(), scale_);
  leg.independence_steps = (1U << independent_per_cycle_) - 1;
  leg.fills_rungs = std::exchange(fills_rungs_, false);
  leg.sink = window;
  leg.wants = want_snapshots;
}

void WarmUp::after_fit_window(const Observation& seen) {
  const double scale_before = scale_;
  tune_steps(seen);
  const bool drifts = is_drifting(seen.snapshots);
  bool is_calm = !drifts && std::abs(std::log(scale_ / scale_before)) < 0.5;
  if (plan_.is_shaped()) is_calm = refit_mixture(seen.snapshots, drifts) && is_calm;
  // Until replicas have crossed the ladder, calm cold chains say nothing about other modes.
  if (plan_.rungs > 1)
    is_calm = is_calm && windows_ >= 4 && round_trips_ >= 2.0 * std::max(plan_.chains, 64);
  calm_windows_ = is_calm ? calm_windows_ + 1 : 0;
  const bool is_last = windows_ >= (is_retuning_ ? 4 : most_fit_windows);
  if (check_runaway(is_last && !is_retuning_ && drifts ? 1e3 : 1e12) || is_last ||
      calm_windows_ >= (is_retuning_ ? 1 : 2)) {
    return freeze();
  }
  begin_fit_window();
}

void WarmUp::tune_steps(const Observation& seen) {
  const double d = plan_.dimension, best = launch::best_acceptance(d);
  const int independent = leg_.end / launch::cycle * independent_per_cycle_ +
                          std::min(leg_.end % launch::cycle, independent_per_cycle_);
  const double accepted_independent =
      seen.counters[launch::accepted_independent].sum / plan_.chains;
  const double walk_acceptance =
      (seen.counters[launch::accepted].sum / plan_.chains - accepted_independent) /
      (leg_.end - independent);
  if (!plan_.step_size)
    scale_ = std::clamp(scale_ * step_correction(walk_acceptance, best), 1e-30, 1e30);
  // A plain walk gets independence steps too while it warms up: they drain its stragglers.
  if (plan_.is_shaped()) {
    // Share each cycle by how far the two moves jump, in whitened squared distance.
    independent_acceptance_ = independent > 0 ? accepted_independent / independent : 0.3;
    const double jump = 2 * d * independent_acceptance_, walk_jump = 1.3 - 0.55 / d;
    independent_per_cycle_ =
        std::clamp(static_cast<int>(std::lround(8.5 * jump / (jump + walk_jump))), 1, 7);
  }
  if (plan_.rungs == 1) return;
  std::vector<double> acceptance;
  acceptance.reserve(plan_.rungs);
  for (int rung = 0; rung < plan_.rungs; ++rung) {
    acceptance.push_back(seen.counters[launch::fixed_counters + 2 * rung].sum / plan_.chains /
                         leg_.end);
  }
  const Tempering swaps = tempering_so_far(seen);
  ladder_.tune(swaps.swap_rates, acceptance, best);
  tuning_.ladder = ladder_.record();
  round_trips_ += static_cast<double>(swaps.round_trips);
}

/// Returns whether the mixture has settled.
bool WarmUp::refit_mixture(const Snapshots& window, bool is_drifting) {
  Mixture& mixture = tuning_.mixture;
  const int d = plan_.dimension;
  const auto log_width = [&] {
    double sum = 0;
    for (const Component& component : mixture) sum -= component.weight * component.log_scale() / d;
    return sum;
  };
  const double before = log_width();
  MixtureFit fit(window, d);
  fit.refit(mixture, 1, is_fitted_ && !is_drifting && mixture.size() == 1 ? 0.6 : 1);
  const bool has_moved = std::abs(log_width() - before) > 0.03 + 2 / std::sqrt(window.points() * d);
  if (has_moved || !is_fitted_ || mixture.size() > 1)
    fit.refit(mixture, d > 40 || !has_moved ? 1 : 3, 1);
  if (!std::exchange(is_fitted_, true)) {
    for (int j = 0; j < d; ++j) sd_at_first_fit_.push_back(mixture[0].marginal_sd(j));
    return !has_moved;
  }
  if (!plan_.has_mixture() || (plan_.rungs == 1 && (failed_trials_ >= 3 || windows_ > 16)))
    return !has_moved;
  if (!fit.try_new_component(mixture, has_moved ? 1 : independent_acceptance_)) {
    failed_trials_ += is_drifting || has_moved ? 0 : 1;
    return !has_moved;
  }
  fit.refit(mixture, 2, 1);
  return false;
}

/// Paired t tests of the last snapshot against the first, across chains.
bool WarmUp::is_drifting(const Snapshots& window) const {
  const auto has_changed = [&](int column, auto transform) {
    double sum = 0, squares = 0;
    const auto first = window.row(column, 0), last = window.last(column);
    for (int chain = 0; chain < window.chains; ++chain) {
      const double change = transform(last[chain]) - transform(first[chain]);
      sum += change;
      squares += change * change;
    }
    const double n = window.chains;
    return sum * sum * (n - 1) > std::pow(plan_.window_drift_limit, 2) * (n * squares - sum * sum);
  };
  if (std::isinf(plan_.window_drift_limit)) return windows_ < 3;
  const auto as_is = [](double x) { return x; };
  for (int j = 0; j < plan_.dimension; ++j) {
    const double centre = typical(window.column(j));
    if (has_changed(j, as_is) || has_changed(j, [&](double x) { return std::abs(x - centre); }))
      return true;
  }
  return has_changed(plan_.dimension + 1, as_is);
}

bool WarmUp::check_runaway(double growth) {
  if (!plan_.is_shaped()) return false;
  std::vector<int> runaways;
  const Component& heaviest = *std::ranges::max_element(tuning_.mixture, {}, &Component::weight);
  for (int j = 0; j < plan_.dimension; ++j) {
    const double sd = heaviest.marginal_sd(j);
    // A direction that is free while a sum of coordinates is held makes their correlation 1.
    if (!(sd < 1e35) || sd > 1e12 * heaviest.conditional_sd(j) ||
        (is_fitted_ && sd > growth * sd_at_first_fit_[j])) {
      runaways.push_back(j);
    }
  }
  if (!runaways.empty()) fatal_reason_ = improper_reason(plan_, runaways);
  return !runaways.empty();
}

void WarmUp::freeze() {
  stage_ = Stage::frozen;
  on_tuned(nullptr);
}

int WarmUp::frozen_independent_per_cycle() const {
  if (plan_.move == Move::independence) return launch::cycle;
  return plan_.move == Move::automatic ? independent_per_cycle_ : 0;
}

Leg& WarmUp::begin_frozen_segment(int steps) {
  Leg& leg = begin_segment(steps, current_features(), scale_);
  leg.independence_steps = (1U << frozen_independent_per_cycle()) - 1;
  leg.fills_rungs = std::exchange(fills_rungs_, false);
  return leg;
}

double WarmUp::expected_autocorrelation_time() const {
  const double independent = frozen_independent_per_cycle() / 8.0;
  const double renewal = independent * independent_acceptance_;
  return 1 / (renewal / (2 - renewal) + (1 - independent) / (3.3 * plan_.dimension + 1) + 1e-6);
}

Tempering WarmUp::tempering_so_far(const Observation& seen) const {
  Tempering tempering{ladder_.inverse_temperatures(),
                      {},
                      static_cast<std::int64_t>(seen.counters[launch::round_trips].sum)};
  const int sweeps = leg_.end / launch::cycle;
  for (int rung = 0; rung + 1 < plan_.rungs; ++rung) {
    const int attempts = (sweeps + 1 - rung % 2) / 2;
    tempering.swap_rates.push_back(seen.counters[launch::fixed_counters + 2 * rung + 1].sum /
                                   plan_.chains / attempts);
  }
  return tempering;
}

}  // namespace manychain::detail

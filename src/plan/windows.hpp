#pragma once

#include <algorithm>

#include "plan/leg.hpp"
#include "plan/plan.hpp"

// How long each kind of segment is, and which draws it stores. Unless a comment derives it, a size
// is empirical: a larger one tunes better and takes longer.
// `make bench BENCH_FLAGS='nuts moves'` shows both on the ten posteriors.
namespace manychain::detail {

/// Snapshots far enough apart that a chain crosses the target in its tightest directions.
inline SinkPlan climb_window(const Plan& plan) {
  constexpr int fewest_chains = 512, chains_per_coordinate = 8;
  constexpr int fewest_displacements = 32, displacements_per_coordinate = 4;
  // A walk needs about 3d steps per independent draw.
  constexpr int fewest_steps_between = 24, steps_between_per_coordinate = 4;
  const int d = plan.dimension, dense = std::min(d, launch::max_dense_dimension);
  const int chains = std::min(plan.chains, std::max(fewest_chains, chains_per_coordinate * dense));
  const int displacements = std::max(fewest_displacements, displacements_per_coordinate * dense);
  return {.chains = chains,
          .capacity = (displacements - 1) / chains + 2,
          .end_column = plan.columns().variable(0),
          .every = std::max(fewest_steps_between, steps_between_per_coordinate * d)};
}

/// With this many chains, the error bars are small enough for the far tails to matter.
inline constexpr int many_chains = 128;

struct FitWindowSize {
  bool has_one_component = false;
  int least_steps = 0;
};

/// Enough points to fit a mixture.
inline SinkPlan fit_window(const Plan& plan, FitWindowSize size = {}) {
  struct Points {
    int fewest, per_coordinate;
  };
  constexpr Points of_many_chains{1024, 256}, of_few_chains{192, 96};
  constexpr int for_several_components = 4;  // those in the tails rest on the rarest points
  constexpr int most_points = 4096;  // bounds the host's work, however many chains there are
  constexpr int fewest_steps = 32, steps_per_coordinate = 4, fewest_steps_between = 4;
  const int d = plan.dimension;
  const Points wanted = plan.chains >= many_chains ? of_many_chains : of_few_chains;
  const int usual = std::max(wanted.fewest, wanted.per_coordinate * d);
  const int points =
      std::min(size.has_one_component ? usual : for_several_components * usual, most_points);
  const int chains = std::min(plan.chains, std::min(usual, most_points) / 2);
  const int draws = (points - 1) / chains + 1;
  const int steps = std::max({fewest_steps, steps_per_coordinate * d, size.least_steps});
  const int every = std::max(fewest_steps_between, (steps - 1) / draws + 1);
  return {.chains = chains,
          .capacity = draws,
          .end_column = plan.columns().variable(0),
          .first_step = every - 1,
          .every = every};
}

/// One draw of everything after `steps` steps, from which the sums take their shifts.
inline SinkPlan centre_snapshot(const Plan& plan, int steps) {
  constexpr int most_chains = 64;  // a shift need only be within an sd or so of the mean
  return {.chains = std::min(plan.chains, most_chains),
          .capacity = 1,
          .end_column = plan.columns().variable(plan.variables),
          .first_step = steps - 1};
}

/// The log-density and the variables, as the user gets them.
inline SinkPlan kept_draws(const Plan& plan) {
  constexpr int least_per_chain = 16;  // so that a file of draws can be diagnosed
  if (plan.keep == 0) return {};
  const std::int64_t longest =
      plan.lengths.empty() ? plan.max_steps.value_or(max_segment_steps) : plan.lengths.back();
  const std::int64_t per_chain =
      plan.lengths.empty() ? least_per_chain : std::min(plan.lengths.back(), least_per_chain);
  const auto chains = std::clamp<std::int64_t>(plan.keep / per_chain, 1, plan.chains);
  return {.chains = static_cast<int>(chains),
          .capacity = static_cast<int>(std::min(plan.keep / chains, longest)),
          .first_column = plan.columns().log_density(),
          .end_column = plan.columns().variable(plan.variables)};
}

/// `kept` with more chains and draws, if it has too few to show a heavy tail. With nothing kept it
/// is the same for every length of run.
inline SinkPlan stored_draws(const Plan& plan, const SinkPlan& kept = {}) {
  // With a quarter as many, one Cauchy in 25 would pass.
  constexpr int draws_for_tails = 4096, per_chain = 16;
  const auto least = static_cast<int>(std::min<std::int64_t>(
      draws_for_tails, sample_defaults.most_kept_values / (plan.variables + 1)));
  if (kept.chains > 0 && plan.keep >= least) return kept;
  const int chains = std::max(kept.chains, std::min(plan.chains, least / per_chain));
  const int unit = std::max(1, kept.capacity);
  return {.chains = chains,
          .capacity = unit * std::max(1, least / chains / unit),
          .first_column = plan.columns().log_density(),
          .end_column = plan.columns().variable(plan.variables)};
}

/// The part of a leg's stored draws that the user gets: the first chains, at an even spacing.
inline SinkPlan kept_part(const Plan& plan, const Leg& leg) {
  SinkPlan kept = kept_draws(plan);
  const int filled = leg.sink.filled(leg.end), stride = recorded(filled, kept.capacity);
  kept.chains = std::min(kept.chains, leg.sink.chains);
  kept.capacity = recorded(filled, stride);
  kept.every = leg.sink.every * stride;
  return kept;
}

/// As many chains and draws as a plot can show, within a few megabytes.
inline SinkPlan trace_draws(const Plan& plan) {
  constexpr int most_chains = 8, fewest_draws = 64, most_draws = 2048, values_per_chain = 250000;
  if (!plan.trace) return {};
  return {.chains = std::min(plan.chains, most_chains),
          .capacity = std::clamp(values_per_chain / plan.variables, fewest_draws, most_draws),
          .first_column = plan.columns().variable(0),
          .end_column = plan.columns().variable(plan.variables)};
}

}  // namespace manychain::detail

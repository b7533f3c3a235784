#pragma once

#include <algorithm>

#include "schedule/leg.hpp"
#include "schedule/plan.hpp"

// How long each kind of segment is, and which draws it stores.
namespace manychain::detail {

/// The steps of a window that ends with its last snapshot.
inline int steps_of(const SinkPlan& window) {
  return window.first_step + (window.capacity - 1) * window.every + 1;
}

/// Snapshots far enough apart that a chain crosses the target in its tightest directions.
inline SinkPlan climb_window(const Plan& plan) {
  const int d = plan.dimension;
  const int chains = std::min(plan.chains, std::max(512, 8 * std::min(d, 128)));
  const int moves = (std::max(32, 4 * std::min(d, launch::max_dense_dimension)) - 1) / chains + 1;
  return {chains, moves + 1, 0, d + 2, 0, std::max(24, 4 * d)};
}

struct FitWindowSize {
  bool has_one_component = false;
  int least_steps = 0;
};

/// Enough points to fit a mixture. Their number stays the same however many chains there are,
/// which bounds the host's work.
inline SinkPlan fit_window(const Plan& plan, FitWindowSize size = {}) {
  const int d = plan.dimension;
  const int usual = plan.chains >= 128 ? std::max(256 * d, 1024) : std::max(96 * d, 192);
  // Components that reach into the tails rest on the rarest points.
  const int points = std::min(size.has_one_component ? usual : 4 * usual, 4096);
  const int chains = std::min(plan.chains, std::min(usual, 4096) / 2);
  const int draws = (points - 1) / chains + 1;
  const int every = std::max(4, (std::max({32, 4 * d, size.least_steps}) - 1) / draws + 1);
  return {chains, draws, 0, d + 2, every - 1, every};
}

/// One draw of everything after `steps` steps, from which the sums take their shifts.
inline SinkPlan centre_snapshot(const Plan& plan, int steps) {
  return {std::min(plan.chains, 64), 1, 0, plan.dimension + 2 + plan.variables, steps - 1, 1};
}

/// The log-density and the variables, as the user gets them. `steps` is 0 if the run may grow.
inline SinkPlan kept_draws(const Plan& plan, int steps) {
  constexpr int least_per_chain = 16;
  if (plan.keep == 0) return {};
  const std::int64_t per_chain = steps > 0 ? std::min(steps, least_per_chain) : least_per_chain;
  const auto chains = std::clamp<std::int64_t>(plan.keep / per_chain, 1, plan.chains);
  const std::int64_t longest = steps > 0 ? steps : plan.max_steps.value_or(max_segment_steps);
  return {static_cast<int>(chains),
          static_cast<int>(std::min(plan.keep / chains, longest)),
          plan.dimension + 1,
          plan.dimension + 2 + plan.variables,
          0,
          1};
}

inline SinkPlan trace_draws(const Plan& plan) {
  if (!plan.trace) return {};
  return {std::min(plan.chains, 8),
          std::clamp(250000 / plan.variables, 64, 2048),
          plan.dimension + 2,
          plan.dimension + 2 + plan.variables,
          0,
          1};
}

}  // namespace manychain::detail

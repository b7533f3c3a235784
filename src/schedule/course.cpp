#include "schedule/course.hpp"

#include <manychain/error.hpp>
#include <utility>

#include "plan/windows.hpp"

namespace manychain::detail {

Leg& Course::begin_segment(int steps, MoveSetting move) {
  constexpr u32 segments = 1024;  // the bits that a stream's counter has for them
  MANYCHAIN_EXPECT(move.method.is_legal() && plan_.kernel.recipe.serves(move.method));
  MANYCHAIN_EXPECT(move.mixture.empty() != move.method.has(launch::Part::shape));
  const u32 segment = leg().segment + 1;
  if (segment >= segments) throw Error("a run has used all 1,024 segments of its random streams");
  state_.steps_before = steps_taken();
  state_.nans_before += std::exchange(state_.nans_in_segment, 0);
  leg() = {.operation = Operation::advance,
           .segment = segment,
           .end = steps,
           .segment_end = steps,
           .fills_rungs = move.method.has(launch::Part::tempering) &&
                          !state_.move.method.has(launch::Part::tempering),
           .wants_first_nan = state_.first_nan.empty()};
  state_.move = std::move(move);
  state_.placement = {};
  plan_trace();
  return leg();
}

Leg& Course::begin_window(const SinkPlan& snapshots, MoveSetting move) {
  Leg& window = begin_segment(snapshots.steps(), std::move(move));
  window.sink = snapshots;
  window.wants = want_snapshots;
  return window;
}

Leg& Course::continue_segment(int end) {
  Leg& next = leg();
  MANYCHAIN_EXPECT(end >= next.end);
  next.begin = next.end;
  next.end = end;
  next.segment_end = std::max(next.segment_end, end);
  next.mark = -1;
  next.wants = 0;
  next.wants_first_nan = state_.first_nan.empty();
  next.thin_sink_by = 1;
  next.fills_rungs = next.fills_rungs && next.begin == 0;
  plan_trace();
  return next;
}

void Course::centre_sums(const Snapshots& centre) {
  const launch::Layout layout = plan_.layout();
  std::vector<double>& shifts = state_.shifts;
  for (int i = 0; i < plan_.variables; ++i) shifts[i] = typical(centre.variable(i).all);
  shifts[layout.log_density_channel()] = typical(centre.log_density().all);
  for (int j = 0; j < plan_.dimension; ++j) {
    shifts[layout.spread_channel(j)] = typical(centre.coordinate(j).all);
  }
}

void Course::keep(const Observation& seen) {
  state_.nans_in_segment = static_cast<std::int64_t>(seen.counters[launch::nan_count].sum);
  if (state_.first_nan.empty() && state_.nans_in_segment > 0) {
    state_.first_nan = plan_.target->constrain(group_.data_set, seen.suspect.point);
  }
  for (int draw = 0; draw < seen.trace.draws; ++draw) {
    for (int i = 0; i < plan_.variables; ++i) {
      const auto values = seen.trace.variable(i).at(draw);
      state_.trace.values.insert(state_.trace.values.end(), values.begin(), values.end());
    }
  }
}

/// The trace takes every `thin`-th step of the whole run, and is halved when it fills.
void Course::plan_trace() {
  SinkPlan& sink = leg().trace = trace_draws(plan_);
  if (sink.chains == 0) return;
  auto& [values, thin] = state_.trace;
  const std::size_t series = std::size_t{1} * sink.chains * sink.columns();
  for (; steps_taken() > thin * sink.capacity; thin *= 2) {
    const std::size_t kept = (values.size() / series + 1) / 2;
    for (std::size_t i = 1; i < kept; ++i) {
      std::copy_n(&values[2 * i * series], series, &values[i * series]);
    }
    values.resize(kept * series);
  }
  const std::int64_t next = static_cast<std::int64_t>(values.size() / series) * thin;
  sink.first_step = static_cast<int>(std::min<std::int64_t>(next - steps_before(), leg().end));
  sink.every = static_cast<int>(thin);
}

std::optional<Draws> Course::trace() const {
  const auto& [values, thin] = state_.trace;
  if (values.empty()) return std::nullopt;
  const std::size_t chains = trace_draws(plan_).chains, series = chains * plan_.variables;
  Draws draws{.names = plan_.info().variables,
              .chains = chains,
              .draws = values.size() / series,
              .thin = thin,
              .values = values,
              .log_density = {}};
  for (std::size_t i = 0; i < values.size(); ++i) {
    draws.values[i % series * draws.draws + i / series] = values[i];
  }
  return draws;
}

Posterior Course::posterior_so_far(const Observation& seen) const {
  Posterior posterior;
  posterior.seed = group_.seed;
  posterior.warmup = steps_before();
  posterior.steps = leg().end;
  posterior.acceptance = seen.counters[launch::accepted].sum / plan_.chains / leg().end;
  posterior.nan_count = state_.nans_before + state_.nans_in_segment;
  posterior.first_nan = state_.first_nan;
  return posterior;
}

Measured Course::measured(const Observation& seen) const {
  const Mixture& mixture = state_.move.mixture;
  return {
      .plan = plan_,
      .steps = leg().end,
      .accepted = seen.counters[launch::accepted],
      .channels = summarise(plan_, leg(), state_.shifts, seen),
      .longest_hold = seen.counters[launch::longest_hold].largest,
      .watched_steps = static_cast<double>(leg().end),
      .positions = seen.positions,
      .shape = mixture.empty() ? nullptr : &heaviest(mixture),
      .mixture = mixture.empty() ? nullptr : &mixture,
      .parameters_at =
          [this](std::span<const double> x) { return plan_.target->constrain(group_.data_set, x); },
      .in_double = [this](std::span<const double> x) { return host_log_density(x); },
      .variables_in_double =
          [this](std::span<const double> x) {
            return plan_.target->host_variables(group_.data_set, x);
          },
      .variables_at_positions = seen.variables_at_positions,
      .plateau = seen.plateau};
}

std::optional<double> Course::host_log_density(std::span<const double> x) const {
  return plan_.target->host_log_density(backend_, group_.data_set, x);
}

}  // namespace manychain::detail

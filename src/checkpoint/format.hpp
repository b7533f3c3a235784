#pragma once

#include "checkpoint/state.hpp"
#include "support/pack.hpp"

// The fields of checkpoint version 2, in their stored order. Each struct is stored with a version
// of its own, which is 0 so far. To add a field, raise that struct's version with
// CEREAL_CLASS_VERSION, and transfer the field last, if the version is high enough.
namespace manychain::detail {

/// Throws InputError for a struct that a later release has added to.
template <class T>
void require_known(const T&, std::uint32_t version) {
  if (version <= cereal::detail::Version<T>::version) return;
  throw InputError("it is from a later manychain, which stores more than this one knows");
}

/// The version of a result is the length of its list of fields.
template <class Result>
constexpr std::uint32_t count_fields() {
  std::uint32_t count = 0;
  Result::for_each_field([&](auto&&...) { ++count; });
  return count;
}

template <class Result>
void transfer_fields(auto& archive, Result& result, std::uint32_t count) {
  require_known(result, count);
  std::uint32_t done = 0;
  Result::for_each_field([&](const char*, auto member, auto&&...) {
    if (done++ < count) archive(result.*member);
  });
}

}  // namespace manychain::detail

CEREAL_CLASS_VERSION(manychain::VariableSummary,
                     manychain::detail::count_fields<manychain::VariableSummary>())
CEREAL_CLASS_VERSION(manychain::Posterior, manychain::detail::count_fields<manychain::Posterior>())
CEREAL_CLASS_VERSION(manychain::Tempering, manychain::detail::count_fields<manychain::Tempering>())

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MANYCHAIN_STORED(Type, ...)                            \
  template <class A>                                           \
  void serialize(A& archive, Type& s, std::uint32_t version) { \
    ::manychain::detail::require_known(s, version);            \
    archive(__VA_ARGS__);                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace manychain {

template <class A>
void serialize(A& archive, VariableSummary& variable, std::uint32_t fields) {
  archive(variable.name);
  detail::transfer_fields(archive, variable, fields);
}
template <class A>
void serialize(A& archive, Posterior& posterior, std::uint32_t fields) {
  detail::transfer_fields(archive, posterior, fields);
  for (const ReasonKind kind : posterior.reason_kinds) {
    detail::Unpacker::require(static_cast<std::size_t>(kind) < reason_kind_names.size());
  }
}
template <class A>
void serialize(A& archive, Tempering& tempering, std::uint32_t fields) {
  detail::transfer_fields(archive, tempering, fields);
}
MANYCHAIN_STORED(Draws, s.names, s.chains, s.draws, s.first_step, s.thin, s.values, s.log_density)

namespace launch {
MANYCHAIN_STORED(Method, s.move, s.parts.bits, s.independence_steps)
}  // namespace launch

namespace detail {

MANYCHAIN_STORED(ComponentState, s.weight, s.log_scale, s.mean, s.factor, s.inverse)
template <class A>
void save(A& archive, const Component& component) {
  archive(component.state());
}
template <class A>
void load(A& archive, Component& component) {
  ComponentState state;
  archive(state);
  component = Component(state);
}
MANYCHAIN_STORED(Ladder, s.reference, s.log_floor, s.levels, s.log_scales)

MANYCHAIN_STORED(SinkPlan, s.chains, s.capacity, s.first_column, s.end_column, s.first_step,
                 s.every)
MANYCHAIN_STORED(Leg, s.operation, s.phase, s.segment, s.begin, s.end, s.segment_end,
                 s.record_every, s.mark, s.fills_rungs, s.sink, s.trace, s.thin_sink_by, s.wants,
                 s.wants_first_nan, s.split_mark, s.split_step)
MANYCHAIN_STORED(MoveSetting, s.method, s.step_size, s.mixture, s.ladder, s.annealing_beta)
MANYCHAIN_STORED(Placement, s.chains, s.point)
MANYCHAIN_STORED(TraceState, s.values, s.thin)
MANYCHAIN_STORED(CourseState, s.leg, s.move, s.shifts, s.steps_before, s.nans_before,
                 s.nans_in_segment, s.first_nan, s.trace, s.placement, s.is_hurried, s.is_finished)

MANYCHAIN_STORED(Mode, s.shape, s.top, s.log_density, s.log_mass)
MANYCHAIN_STORED(FoundModes, s.modes, s.count, s.separate, s.least_separate_share, s.is_plain,
                 s.is_unfinished)
MANYCHAIN_STORED(SearchState, s.stage, s.answers, s.questions_hash, s.found)

MANYCHAIN_STORED(StepTunerState, s.step_size, s.windows, s.calm_windows, s.least_window_steps,
                 s.is_retuning, s.is_settled, s.ladder, s.round_trips)
MANYCHAIN_STORED(ShapeTunerState, s.is_climbing, s.climb_windows, s.calm_climb_windows, s.mixture,
                 s.sd_at_first_fit, s.failed_trials, s.independence_steps, s.independent_acceptance,
                 s.runaways)
MANYCHAIN_STORED(TunerState, s.step, s.shape)
MANYCHAIN_STORED(FrozenMove, s.setting, s.autocorrelation_time, s.record_every, s.longest_round,
                 s.round_trips, s.runaways)

MANYCHAIN_STORED(WordedReason, s.kind, s.text)
MANYCHAIN_STORED(RoundState, s.length, s.is_pilot, s.is_last, s.was_extended_for_rhat,
                 s.hopeless_rounds, s.frozen_rounds, s.earlier_hold)
MANYCHAIN_STORED(MeasurementState, s.marked_step, s.is_cut_short, s.batch_sums)
MANYCHAIN_STORED(SamplingState, s.stage, s.frozen, s.round, s.measurement, s.pilot_reasons,
                 s.pilot_was_only_short)
MANYCHAIN_STORED(AnnealingState, s.temperature, s.first_temperature, s.stages, s.calm_stages,
                 s.origin, s.least_width, s.best_point, s.shape, s.has_moved_chains)

MANYCHAIN_STORED(Trial, s.acceptance, s.squared_jump, s.means, s.between, s.within)
MANYCHAIN_STORED(Trials, s.trials, s.reasons, s.shape)
MANYCHAIN_STORED(Optimum, s.variables, s.log_density, s.chains_agreeing, s.notes)
MANYCHAIN_STORED(Outcome, s.failure, s.posteriors, s.draws, s.traces, s.tempering, s.trials,
                 s.optimum)
MANYCHAIN_STORED(ScheduleState, s.course, s.outcome, s.tuner, s.sampling, s.calibration,
                 s.annealing, s.search)

MANYCHAIN_STORED(SavedChains, s.blocks, s.sink, s.trace)
MANYCHAIN_STORED(SavedGroup, s.schedule, s.at, s.chains)
MANYCHAIN_STORED(CommandDefaults, s.cpu_chains, s.gpu_chains, s.ess, s.keep, s.most_kept_values,
                 s.move, s.trial_steps)
MANYCHAIN_STORED(PartState, s.defaults, s.finished, s.running, s.witness)
MANYCHAIN_STORED(RunState, s.identity, s.defaults, s.parts)

}  // namespace detail
}  // namespace manychain

#undef MANYCHAIN_STORED

// The migration of groups in flight.
#include <bit>

#include "checkpoint/version_1_reader.hpp"

// Every order, offset and number here is that of release 0.1.0, and never changes.
namespace manychain::detail::version_1 {
namespace {

launch::Method method_of(u32 features, u32 independence_mask, const Plan& plan) {
  using launch::Part;
  enum Bit { uniform, shaped, own_scale, independence, custom, tempering, annealing, jumps };
  const auto has = [&](Bit bit) { return (features >> bit & 1U) != 0; };
  const launch::Method method =
      detail::method_of(has(custom) ? Move::custom : Move::gaussian, plan.info())
          .with(Part::uniform_noise, has(uniform))
          .with(Part::shape, has(shaped))
          .with(Part::own_scale, has(own_scale))
          .with(Part::tempering, has(tempering))
          .with(Part::annealing, has(annealing))
          .with(Part::single_site, has(annealing) && !has(custom))
          .with(Part::jumps, has(jumps));
  return with_mixture(method, has(independence) ? std::popcount(independence_mask) : 0);
}

/// Returns the group's one mixture, which a move without a shape did not use.
Mixture read_course(Reader& in, const Plan& plan, ScheduleState& state) {
  CourseState& course = state.course;
  Leg& leg = course.leg;
  u32 features = 0, independence_mask = 0;
  Mixture mixture;
  in(leg.operation, leg.phase, leg.segment, leg.begin, leg.end, leg.segment_end, features,
     independence_mask, course.move.step_size, course.move.annealing_beta, leg.record_every,
     leg.mark, leg.fills_rungs, leg.sink, leg.trace, leg.thin_sink_by, leg.wants,
     leg.wants_first_nan, leg.split_mark, leg.split_step);
  in(course.shifts, course.move.ladder, mixture, state.outcome, course.steps_before,
     course.is_finished, course.is_hurried, course.nans_before, course.nans_in_segment,
     course.first_nan, course.trace.values, course.trace.thin);
  course.move.method = method_of(features, independence_mask, plan);
  if (course.move.method.has(launch::Part::shape)) course.move.mixture = mixture;
  return mixture;
}

/// Only the sentence was kept: "possibly improper: a, b keep spreading, so ...".
std::vector<int> runaways_in(std::string_view reason, const Plan& plan) {
  const std::string names(reason.substr(0, reason.rfind(" spreading, so")));
  std::vector<int> runaways;
  for (int j = 0; j < plan.dimension; ++j) {
    for (const char* after : {", ", " keep", " and others"}) {
      if (names.find(" " + plan.info().coordinates[j].name + after) == std::string::npos) continue;
      runaways.push_back(j);
      break;
    }
  }
  return runaways;
}

void read_sampling(Reader& in, const Plan& plan, const Mixture& mixture, ScheduleState& state) {
  enum class WarmUp { climbing, fitting, frozen } warm_up{};
  enum class Stage { burning, measuring, concluding, collecting } stage{};
  auto& [step, shape] = state.tuner;
  SamplingState& sampling = state.sampling;
  RoundState& round = sampling.round;
  bool is_fitted = false, fills_rungs = false,
       pilots_are_done = false;  // the first two are implied
  std::string fatal_reason;
  in(warm_up, step.windows, step.calm_windows, shape.failed_trials, step.least_window_steps,
     step.step_size, shape.independence_steps, shape.independent_acceptance, is_fitted,
     step.is_retuning, fills_rungs, shape.sd_at_first_fit, step.ladder.reference,
     step.ladder.log_floor, step.ladder.levels, step.ladder.log_scales, step.round_trips,
     fatal_reason);
  in(sampling.pilot_reasons, stage, round.length, sampling.measurement.marked_step, pilots_are_done,
     round.is_last, round.was_extended_for_rhat, round.hopeless_rounds, round.frozen_rounds,
     round.earlier_hold, sampling.measurement.batch_sums);

  shape.mixture = mixture;
  shape.runaways = runaways_in(fatal_reason, plan);
  shape.is_climbing = warm_up == WarmUp::climbing;
  if (shape.is_climbing) {
    shape.climb_windows = std::exchange(step.windows, 0);
    shape.calm_climb_windows = std::exchange(step.calm_windows, 0);
  }
  sampling.pilot_was_only_short =
      !sampling.pilot_reasons.empty() &&
      std::ranges::all_of(sampling.pilot_reasons, [](const WordedReason& reason) {
        return reason.kind == ReasonKind::too_few_draws;
      });
  round.is_pilot = !plan.lengths.empty() && !pilots_are_done;
  if (warm_up != WarmUp::frozen) return;
  using Now = SamplingState::Stage;
  sampling.stage = stage == Stage::burning      ? Now::burning
                   : stage == Stage::collecting ? Now::collecting
                                                : Now::measuring;
  sampling.measurement.is_cut_short = stage == Stage::concluding;
  sampling.frozen = make_tuner(plan, state.tuner, state.search.found)->freeze();
}

/// From [tile][row][32 chains].
std::map<std::string, std::vector<double>> blocks_of(const std::vector<double>& tiles,
                                                     const Plan& plan) {
  constexpr std::size_t tile = 32;
  const std::size_t d = plan.dimension, rungs = plan.rungs, chains = plan.chains;
  const std::size_t sums = 2 * (plan.variables + 1 + d);
  const std::pair<const char*, std::size_t> heights[] = {
      {"position", d + 1},
      {"own scale", 1},
      {"log proposal", 1},
      {"suspect", d},
      {"sums", sums},
      {"accepted", 1},
      {"accepted independent", 1},
      {"squared jumps", 1},
      {"round trips", 1},
      {"held", 1},
      {"longest hold", 1},
      {"NaN count", 1},
      {"fault", 1},
      {"rung counters", 2 * rungs},
      {"rung labels", 2 * rungs},
      {"hot positions", (rungs - 1) * (d + 1)},
      {"marks", std::max<std::size_t>(1, plan.lengths.size()) * sums}};
  std::size_t rows = 0;
  for (const auto& [name, height] : heights) rows += height;
  Unpacker::require(tiles.size() == (chains + tile - 1) / tile * tile * rows);
  std::map<std::string, std::vector<double>> blocks;
  for (std::size_t row = 0; const auto& [name, height] : heights) {
    std::vector<double>& block = blocks[name];
    for (const std::size_t end = row + height; row < end; ++row) {
      for (std::size_t chain = 0; chain < chains; ++chain) {
        block.push_back(tiles[(chain / tile * rows + row) * tile + chain % tile]);
      }
    }
  }
  return blocks;
}

SavedGroup read_group(std::string_view bytes, Job job, const Plan& plan) {
  Reader in(bytes, job);
  SavedGroup group;
  ScheduleState& state = group.schedule;
  const Mixture mixture = read_course(in, plan, state);
  if (job == Job::optimize) {
    AnnealingState& annealing = state.annealing;
    in(annealing.temperature, annealing.first_temperature, annealing.stages, annealing.calm_stages,
       annealing.origin, annealing.least_width, annealing.best_point, state.outcome.optimum);
    annealing.shape = mixture;
  } else {
    read_sampling(in, plan, mixture, state);
  }
  if (job == Job::calibrate) in(state.calibration, state.outcome.trials);
  in(group.at);
  group.chains.blocks = blocks_of(in.next<std::vector<double>>(), plan);
  in(group.chains.sink, group.chains.trace);
  in.finish();
  return group;
}

}  // namespace

PartState migrate(Part part, const Identity& identity, const Plan& plan) {
  PartState state{.defaults = plan.resolved,
                  .finished = std::move(part.finished),
                  .running = {},
                  .witness = std::move(part.witness),
                  .is_migrated = true};
  for (const auto& [group, bytes] : part.running) {
    state.running[group] = read_group(bytes, job_of(identity), plan);
  }
  return state;
}

}  // namespace manychain::detail::version_1

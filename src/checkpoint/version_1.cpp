#include "checkpoint/version_1.hpp"

#include <bit>

#include "support/pack.hpp"

// Every order, offset and number here is that of release 0.1.0, and never changes.
namespace manychain::detail::version_1 {
namespace {

enum class Job { sample, calibrate, optimize };

std::string_view command_of(const Identity& identity) {
  const auto command = identity.find("command");
  Unpacker::require(command != identity.end());
  return command->second;
}

Job job_of(const Identity& identity) {
  const std::string_view command = command_of(identity);
  return command == "calibrate"  ? Job::calibrate
         : command == "optimize" ? Job::optimize
                                 : Job::sample;
}

/// That release had no kinds, but each reason began with the name of its kind.
WordedReason with_kind(std::string text) {
  const auto kind = std::ranges::find_if(
      reason_kind_names, [&](std::string_view name) { return text.starts_with(name); });
  Unpacker::require(kind != reason_kind_names.end());
  return {static_cast<ReasonKind>(kind - reason_kind_names.begin()), std::move(text)};
}

class Reader {
 public:
  Reader(std::string_view bytes, Job job) : in_(bytes), job_(job) {}

  template <class... T>
  void operator()(T&... values) {
    (read(values), ...);
  }
  template <class T>
  T next() {
    T value{};
    read(value);
    return value;
  }
  void finish() const { Unpacker::require(in_.unread() == 0); }

 private:
  template <class T>
  void read(T& value) {
    in_(value);
  }
  template <class T>
  requires std::is_class_v<T>
  void read(std::vector<T>& values) {
    for (auto count = next<std::uint64_t>(); count > 0; --count) values.push_back(next<T>());
  }
  void read(WordedReason& reason) { reason = with_kind(next<std::string>()); }
  void read(SinkPlan& s) {
    in_(s.chains, s.capacity, s.first_column, s.end_column, s.first_step, s.every);
  }
  void read(Draws& d) {
    in_(d.names, d.chains, d.draws, d.first_step, d.thin, d.values, d.log_density);
  }
  void read(Trial& t) { in_(t.acceptance, t.squared_jump, t.means, t.between, t.within); }
  void read(Trials& t) { (*this)(t.trials, t.reasons, t.shape); }
  void read(Optimum& o) { in_(o.variables, o.log_density, o.chains_agreeing, o.notes); }
  void read(VariableSummary& v) {
    in_(v.name, v.mean, v.sd, v.mcse_mean, v.q025, v.q05, v.q50, v.q95, v.q975, v.ess, v.rhat,
        v.rhat_nested);
  }
  void read(Posterior& p) {
    in_(p.seed, p.warmup, p.steps, p.acceptance, p.converged);
    for (WordedReason& reason : next<std::vector<WordedReason>>()) add_reason(p, std::move(reason));
    (*this)(p.nan_count, p.first_nan, p.variables);
  }

  void read(Component& component) {
    constexpr std::ptrdiff_t before_mean = 3;
    ComponentState state;
    int d = 0;
    std::vector<double> values;
    in_(state.weight, d, state.log_scale, values);
    Unpacker::require(d >= 0 && std::ssize(values) >= before_mean + d);
    const auto factor = values.begin() + before_mean + d;
    const auto inverse = factor + (values.end() - factor) / 2;
    state.mean.assign(factor - d, factor);
    state.factor.assign(factor, inverse);
    state.inverse.assign(inverse, values.end());
    component = Component(state);
  }

  void read(Outcome& outcome) {
    if (const auto mistake = next<std::string>(); !mistake.empty()) {
      outcome.failure = bad_input(mistake);
    }
    read(outcome.posteriors);
    if (const auto record = next<std::string>(); !record.empty()) {
      Reader inner(record, job_);
      job_ == Job::optimize ? inner(outcome.optimum) : inner(outcome.trials);
      inner.finish();
    }
    (*this)(outcome.draws, outcome.traces);
    if (!next<bool>()) return;
    Tempering& tempering = outcome.tempering.emplace();
    in_(tempering.inverse_temperatures, tempering.swap_rates, tempering.round_trips);
  }

  void read(Part& part) {
    for (auto count = next<std::uint64_t>(); count > 0; --count) {
      const auto group = next<std::uint64_t>();
      part.finished[group] = next<Outcome>();
    }
    in_(part.running, part.witness);
  }

  Unpacker in_;
  Job job_;
};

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
  sampling.pilot_was_only_short = std::ranges::all_of(
      sampling.pilot_reasons,
      [](const WordedReason& reason) { return reason.kind == ReasonKind::too_few_draws; });
  round.is_pilot = !plan.lengths.empty() && !pilots_are_done;
  if (warm_up != WarmUp::frozen) return;
  using Now = SamplingState::Stage;
  sampling.stage = stage == Stage::burning      ? Now::burning
                   : stage == Stage::collecting ? Now::collecting
                                                : Now::measuring;
  sampling.measurement.is_cut_short = stage == Stage::concluding;
  sampling.frozen = make_tuner(plan, state.tuner)->freeze();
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

Run read(std::string_view contents) {
  Run run;
  Unpacker{contents}(run.identity);
  Reader in(contents, job_of(run.identity));
  in(run.identity, run.parts);
  in.finish();
  return run;
}

PartState migrate(Part part, const Identity& identity, const Plan& plan) {
  PartState state{.defaults = plan.resolved,
                  .finished = std::move(part.finished),
                  .running = {},
                  .witness = std::move(part.witness)};
  for (const auto& [group, bytes] : part.running) {
    state.running[group] = read_group(bytes, job_of(identity), plan);
  }
  return state;
}

CommandDefaults defaults(const Identity& identity, int dimension) {
  const std::string_view command = command_of(identity);
  if (command == "optimize") return {.cpu_chains = 512, .gpu_chains = 8192};
  if (command == "study") return {.cpu_chains = 256, .gpu_chains = 256, .ess = 10000};
  if (command == "calibrate") {
    return {.cpu_chains = std::clamp(256 / dimension, 2, 16) * 32,
            .gpu_chains = 1024,
            .ess = 10000,
            .move = dimension > 32 ? Move::gaussian : Move::automatic,
            .trial_steps = std::max(512, 32 * dimension)};
  }
  if (identity.contains("--by"))
    return {.cpu_chains = 32, .gpu_chains = 32, .ess = 400, .keep = 1024};
  return {.cpu_chains = 256, .gpu_chains = 65536, .ess = 10000, .keep = 100000};
}

}  // namespace manychain::detail::version_1

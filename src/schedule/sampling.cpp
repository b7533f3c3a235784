#include "schedule/sampling.hpp"

#include <cmath>

#include "plan/windows.hpp"
#include "verdict/estimates.hpp"

namespace manychain::detail {
namespace {

/// A pilot need only show that the chains have arrived; the run that follows is judged in full.
constexpr double pilot_rhat_limit = 1.05;
/// After a pilot, one cycle gives the snapshot that centres the sums.
constexpr std::int64_t steps_after_pilot = launch::cycle;

}  // namespace

Sampling::Sampling(Course& course, ScheduleState& state, Goal goal)
    : course_(course),
      plan_(course.plan()),
      state_(state.sampling),
      found_(state.search.found),
      outcome_(state.outcome),
      tuner_(make_tuner(plan_, state.tuner, found_)),
      goal_(goal) {}

std::size_t Sampling::sink_size() const {
  return std::max({largest_window(plan_), stored_draws(plan_).size(),
                   stored_draws(plan_, kept_draws(plan_)).size()});
}

Room Sampling::room() const {
  return {.budget = course_.is_hurried() ? 0 : plan_.warm_up_budget(),
          .taken = course_.steps_taken()};
}

Measurement Sampling::measurement() const {
  const bool is_round = plan_.lengths.empty() || state_.round.is_pilot;
  return {course_, state_.measurement,
          is_round ? std::span<const int>(&state_.round.length, 1) : std::span(plan_.lengths)};
}

void Sampling::begin(const Snapshots& starts) {
  tuner_->begin(starts, room());
  if (plan_.warm_up_budget() > 0) return tune_or_burn_in();
  freeze();
  course_.centre_sums(starts);
  begin_measuring();
}

void Sampling::proceed(Observation& seen) {
  MANYCHAIN_EXPECT(!is_warmed_up());
  if (state_.stage == Stage::burning) return after_burn_in(seen);
  if (state_.stage == Stage::measuring) return after_measured_leg(seen);
  if (state_.stage == Stage::collecting) return collect(seen);
  if (!course_.is_hurried()) tuner_->observe(seen, course_.leg().end, room());
  tune_or_burn_in();
}

void Sampling::tune_or_burn_in() {
  std::optional<Window> window = tuner_->plan_window(room());
  if (!window) return begin_burn_in(freeze());
  state_.stage = Stage::tuning;
  course_.begin_window(window->snapshots, std::move(window->move));
}

std::int64_t Sampling::freeze() {
  state_.frozen = tuner_->freeze();
  const Opening opening =
      open_round(state_.round, plan_, state_.frozen, course_.steps_taken(), course_.is_hurried());
  state_.round = opening.round;
  if (state_.round.is_last) {
    const Reason why = course_.is_hurried() ? Reason(reason::OutOfTime{course_.steps_taken()})
                                            : reason::Spreading{state_.frozen.runaways};
    state_.pilot_reasons = {word(why, plan_, undefined)};
  }
  return opening.burn_in;
}

void Sampling::begin_burn_in(std::int64_t steps) {
  state_.stage = Stage::burning;
  const auto length = static_cast<int>(std::max<std::int64_t>(1, steps));
  course_.begin_window(centre_snapshot(plan_, length), state_.frozen.setting);
}

void Sampling::after_burn_in(const Observation& seen) {
  if (seen.snapshots.points() == 0) return begin_burn_in(1);  // it was cut short
  course_.centre_sums(seen.snapshots);
  RoundState& round = state_.round;
  // Superchains may take too few steps to show a hold, so their warm-up is watched too.
  if (plan_.superchains > 0) {
    round.earlier_hold = std::max(round.earlier_hold, seen.counters[launch::longest_hold].largest);
  }
  if (course_.is_hurried()) round.is_pilot = false;
  begin_measuring();
}

void Sampling::begin_measuring() {
  RoundState& round = state_.round;
  if (goal_ == Goal::warm_up && !round.is_pilot) {
    state_.stage = Stage::warmed_up;
    return;
  }
  state_.stage = Stage::measuring;
  const RoundLimits limits = limits_of(plan_, state_.frozen, round.is_pilot, course_.steps_taken());
  round.length = static_cast<int>(std::clamp<std::int64_t>(limits.steps_left, 1, round.length));
  measurement().begin(state_.frozen, round.is_pilot);
}

void Sampling::after_measured_leg(const Observation& seen) {
  std::optional<Measured> run = measurement().observe(seen);
  if (!run) return;
  Verdict verdict = judge_round(*run);
  const bool is_hurried = course_.is_hurried();
  if (!is_hurried && (plan_.lengths.empty() || state_.round.is_pilot) && goes_on(verdict)) return;
  if (!is_hurried && state_.round.is_pilot) {
    if (!verdict.is_sound()) state_.pilot_reasons = word(verdict, *run);
    state_.pilot_was_only_short = !verdict.needs_new_round && !verdict.has<reason::LongHold>();
    state_.round.is_pilot = false;
    return begin_burn_in(std::min(steps_after_pilot, room().budget - room().taken));
  }
  record(seen, *run, std::move(verdict));
  const Leg& leg = course_.leg();
  if (!is_hurried && leg.end < leg.segment_end) return measurement().go_on();
  if (plan_.keep == 0 || leg.sink.chains == 0) return course_.finish();
  state_.stage = Stage::collecting;
  course_.continue_segment(leg.end).wants = want_quantiles |
                                            (plan_.return_draws ? want_draws : 0U) |
                                            (plan_.draws_on_device ? want_device_draws : 0U);
}

Verdict Sampling::judge_round(Measured& run) {
  RoundState& round = state_.round;
  const double hold = run.longest_hold;
  run.longest_hold = std::max(hold, round.earlier_hold);
  if (plan_.superchains > 0) {
    run.watched_steps = static_cast<double>(course_.steps_taken());
    round.earlier_hold = run.longest_hold;
  }
  run.found = &found_;
  if (round.is_pilot) run.rhat_limit = pilot_rhat_limit;
  round = note_hold(round, run.steps, hold);
  return judge(run);
}

bool Sampling::goes_on(const Verdict& verdict) {
  const RoundLimits limits =
      limits_of(plan_, state_.frozen, state_.round.is_pilot, course_.steps_before());
  const auto [action, round] = next_round(state_.round, verdict, limits);
  state_.round = round;
  if (action == Decision::Action::extend) measurement().extend();
  if (action == Decision::Action::retune) {
    tuner_->reopen(retuning_steps(round));
    tune_or_burn_in();
  }
  return action != Decision::Action::stop;
}

void Sampling::record(const Observation& seen, Measured& run, Verdict verdict) {
  const FrozenMove& move = state_.frozen;
  run.runaways = move.runaways;
  if (course_.is_hurried()) run.out_of_time_after = course_.steps_taken();
  if (plan_.rungs > 1) {
    outcome_.tempering = tempering_of(plan_, move.setting.ladder, seen, run.steps);
    run.round_trips = move.round_trips + static_cast<double>(outcome_.tempering->round_trips);
  }
  conclude(run, verdict);

  Posterior& posterior = outcome_.posteriors.emplace_back(course_.posterior_so_far(seen));
  if (found_.count > 0) posterior.modes = found_.count;
  posterior.converged = verdict.reasons.empty();
  for (WordedReason& reason : word(verdict, run)) add_reason(posterior, std::move(reason));
  posterior.variables = estimates_of(run, verdict);
}

void Sampling::collect(Observation& seen) {
  const double* quantile = seen.quantiles.data();
  for (VariableSummary& variable : outcome_.posteriors.back().variables) {
    for (double* field :
         {&variable.q025, &variable.q05, &variable.q50, &variable.q95, &variable.q975}) {
      *field = std::isnan(variable.mean) && !variable.is_withheld() ? undefined : *quantile;
      ++quantile;
    }
  }
  if (plan_.return_draws) {
    const SinkPlan kept = kept_part(plan_, course_.leg());
    outcome_.draws = {.names = plan_.info().variables,
                      .chains = static_cast<std::size_t>(kept.chains),
                      .draws = static_cast<std::size_t>(kept.capacity),
                      .thin = kept.every,
                      .values = std::move(seen.draws),
                      .log_density = std::move(seen.draws_log_density)};
  }
  outcome_.device_draws = seen.device_draws;
  course_.finish();
}

}  // namespace manychain::detail

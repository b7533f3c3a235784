#include "schedule/rounds.hpp"

#include <cmath>

#include "plan/windows.hpp"

// Unless a comment derives it, a number here is empirical: it trades a round that is longer than it
// needed to be against one that fails and is thrown away.
// `make bench BENCH_FLAGS=nuts` shows the cost of a change, and the tests of coverage and of hard
// targets in tests/cli/test_default.py show its harm.
namespace manychain::detail {
namespace {

using Action = Decision::Action;

/// R-hat^2 - 1 is about (time - 1) / (steps in half a chain), so R-hat falls to 1.01 after 100
/// autocorrelation times, and to a pilot's 1.05 after 20. These leave a quarter to spare.
constexpr double times_for_rhat = 125, times_for_pilot = 25;
/// On the tuner's guess of that time, and on the growth that a failed R-hat asks for.
constexpr double margin = 1.25;
constexpr double shortest_round = 64, round_of_superchains = 32;
/// A first round stays short, since it may fail: within this of what R-hat needs, and a small part
/// of the longest.
constexpr double most_for_ess = 4, first_round_parts = 16;
/// The far tails of a curved posterior fill much more slowly than its bulk mixes.
constexpr int round_for_tails = 1536, pilot_for_tails = 512, tail_round_parts = 4;
/// Enough to report something of an improper target.
constexpr int round_of_runaways = 32;
/// The burn-in is this part of its round, which makes it tens of autocorrelation times.
constexpr int burn_in_parts = 4, shortest_burn_in = 16;

/// An extension for ESS aims a tenth over, and is bounded since a short run's ESS is noisy.
constexpr double ess_margin = 1.1, most_extension = 64;
constexpr double least_growth = 2, most_growth = 4;
/// Up to this shortfall in R-hat, the burn-in that was made is long enough for an extended run.
constexpr double most_rhat_factor_to_extend = 3;
/// A round is hopeless if its R-hat asks for this many of the longest. A fixed step cannot improve,
/// so it gets fewer such rounds.
constexpr double hopeless_factor = 16;
constexpr int most_hopeless_rounds = 3, most_hopeless_rounds_at_fixed_step = 2;
/// Shorter rounds may still have had stragglers or a poor fit, so their holds are forgotten.
constexpr int long_round = 2048;
constexpr double frozen_share = 0.25;
constexpr int most_frozen_rounds = 3;

int rounded(double steps, const RoundLimits& limits) {
  constexpr double most = 1e9;  // within an int, once rounded up
  return static_cast<int>(std::ceil(std::min(steps, most) / limits.unit)) * limits.unit;
}

int length_after_tuning(const RoundState& round, const Plan& plan, const FrozenMove& move,
                        const RoundLimits& limits) {
  int length = round.length;
  if (length == 0) {
    const double time = margin * move.autocorrelation_time;
    const double times = round.is_pilot ? times_for_pilot : times_for_rhat;
    const double for_rhat =
        plan.superchains > 0 ? round_of_superchains : std::max(shortest_round, times * (time - 1));
    const double for_ess =
        round.is_pilot ? 0 : std::min(most_for_ess * for_rhat, plan.ess * time / plan.chains);
    length =
        rounded(std::min(std::max(for_rhat, for_ess), limits.longest / first_round_parts), limits);
  }
  if (move.setting.mixture.size() > 1 && plan.chains >= many_chains && plan.superchains == 0) {
    const int for_tails = round.is_pilot ? pilot_for_tails : round_for_tails;
    length =
        std::max(length, rounded(std::min(for_tails, limits.longest / tail_round_parts), limits));
  }
  return length;
}

/// By a whole factor of 2 or more, to at most `most` steps; or else a stop.
Decision extension(RoundState round, const RoundLimits& limits, double factor,
                   double most = HUGE_VAL) {
  const double room =
      std::min({most, static_cast<double>(limits.steps_left), double{max_segment_steps}});
  const double times = std::min(std::max(2.0, std::ceil(factor)), std::floor(room / round.length));
  if (times < 2) return {Action::stop, round};
  round.length *= static_cast<int>(times);
  return {Action::extend, round};
}

}  // namespace

RoundLimits limits_of(const Plan& plan, const FrozenMove& move, bool is_pilot,
                      std::int64_t steps_taken) {
  // Whole batches, and whole cycles in each half.
  const int draws = plan.chains < few_chains ? batches_per_chain(plan.chains) : 2 * launch::cycle;
  const std::int64_t total =
      is_pilot ? plan.warm_up_budget() - 1 : plan.max_steps.value_or(INT64_MAX);
  return {.unit = move.record_every * draws,
          .longest = static_cast<int>(plan.max_steps.value_or(move.longest_round)),
          .steps_left = total - steps_taken,
          .has_fixed_step = plan.step_size.has_value(),
          .has_warmup = plan.warmup.has_value(),
          .has_max_steps = plan.max_steps.has_value()};
}

Opening open_round(RoundState round, const Plan& plan, const FrozenMove& move,
                   std::int64_t steps_taken, bool is_hurried) {
  const bool is_automatic = plan.lengths.empty();
  round.is_last = is_hurried || !move.runaways.empty();
  round.is_pilot = !is_automatic && !plan.warmup && !round.is_last;
  round.was_extended_for_rhat = false;
  const RoundLimits limits = limits_of(plan, move, round.is_pilot, steps_taken);
  round.length = is_hurried      ? 1
                 : round.is_last ? round_of_runaways
                                 : length_after_tuning(round, plan, move, limits);

  std::int64_t burn_in =
      round.is_last ? 1 : std::max(shortest_burn_in, round.length / burn_in_parts);
  const bool has_no_room_for_pilot = round.is_pilot && burn_in + round.length > limits.steps_left;
  if (has_no_room_for_pilot || (plan.warmup && !is_hurried)) {
    round.is_pilot = false;
    burn_in = plan.warm_up_budget() - steps_taken;
  } else if (is_automatic && !plan.warmup) {
    burn_in = std::min(burn_in, limits.steps_left / burn_in_parts);
  }
  return {round, burn_in};
}

RoundState note_hold(RoundState round, int steps, double hold) {
  const bool is_long = steps >= long_round;
  if (is_long) round.earlier_hold = std::max(round.earlier_hold, hold);
  round.frozen_rounds = is_long && hold >= frozen_share * steps ? round.frozen_rounds + 1 : 0;
  return round;
}

Decision next_round(RoundState round, const Verdict& verdict, const RoundLimits& limits) {
  if (round.is_last || verdict.is_hopeless) return {Action::stop, round};
  if (verdict.is_sound()) {
    if (round.is_pilot || verdict.reasons.empty()) return {Action::stop, round};
    return extension(round, limits, std::min(ess_margin * verdict.ess_factor, most_extension));
  }

  const bool is_hopeless = verdict.rhat_factor * round.length > hopeless_factor * limits.longest;
  round.hopeless_rounds = is_hopeless ? round.hopeless_rounds + 1 : 0;
  const int patience =
      limits.has_fixed_step ? most_hopeless_rounds_at_fixed_step : most_hopeless_rounds;
  if (round.length >= limits.longest || round.hopeless_rounds >= patience ||
      (round.frozen_rounds >= most_frozen_rounds && !limits.has_max_steps)) {
    return {Action::stop, round};
  }

  const double growth = std::clamp(margin * verdict.rhat_factor, least_growth, most_growth);
  // With a given warm-up, nothing more may be dropped.
  if (limits.has_warmup) return extension(round, limits, growth, least_growth * limits.longest);
  if (!verdict.needs_new_round && verdict.rhat_factor < most_rhat_factor_to_extend &&
      !round.was_extended_for_rhat) {
    round.was_extended_for_rhat = true;
    const Decision once = extension(round, limits, growth, limits.longest);
    if (once.action == Action::extend) return once;
  }
  const bool has_room_for_round = limits.steps_left - round.length >= 2LL * round.length;
  if (!has_room_for_round) return extension(round, limits, growth);
  round.length = rounded(std::min<double>(growth * round.length, limits.longest), limits);
  return {Action::retune, round};
}

int retuning_steps(const RoundState& round) {
  constexpr int parts = 16;  // so that its few windows cost no more than the burn-in
  return round.length / parts;
}

}  // namespace manychain::detail

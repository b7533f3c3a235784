#pragma once

#include "tuners/tuner.hpp"
#include "verdict/verdict.hpp"

// A round is a burn-in and then a measured run, which is judged. With fixed lengths the rounds are
// pilots that end the warm-up. These functions decide how rounds go, and do nothing.
namespace manychain::detail {

struct RoundState {
  int length = 0;  ///< of the measured run
  bool is_pilot = false;
  bool is_last = false;
  bool was_extended_for_rhat = false;
  int hopeless_rounds = 0;  ///< in a row, whose R-hat asked for far more than the longest round
  int frozen_rounds = 0;    ///< in a row, in which some chain held still for much of the round
  double earlier_hold = 0;  ///< the longest of the long rounds so far

  bool operator==(const RoundState&) const = default;
};

struct RoundLimits {
  int unit = 1;     ///< a length is a multiple of this
  int longest = 0;  ///< a round of this length is not followed by another
  /// What `--max-steps` leaves, from the start of the measured run.
  std::int64_t steps_left = INT64_MAX;
  bool has_fixed_step = false, has_warmup = false, has_max_steps = false;
};

RoundLimits limits_of(const Plan& plan, const FrozenMove& move, bool is_pilot,
                      std::int64_t steps_taken);

struct Opening {
  RoundState round;
  std::int64_t burn_in;  ///< steps
};

/// The round that follows tuning.
Opening open_round(RoundState round, const Plan& plan, const FrozenMove& move,
                   std::int64_t steps_taken, bool is_hurried);

/// Takes note of the longest hold in a measured run of `steps` steps.
RoundState note_hold(RoundState round, int steps, double hold);

struct Decision {
  enum class Action { stop, extend, retune };

  Action action;
  RoundState round;  ///< with the new length, which an extension makes a multiple of the old
};

/// A run that is only too short is extended; any other failure leads to a longer round.
Decision next_round(RoundState round, const Verdict& verdict, const RoundLimits& limits);

/// The steps that a window of retuning should span, before a round of this length.
int retuning_steps(const RoundState& round);

}  // namespace manychain::detail

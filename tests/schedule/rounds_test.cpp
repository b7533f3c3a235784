#include "schedule/rounds.hpp"

#include <gtest/gtest.h>

#include "schedule/calibration.hpp"
#include "verdict/made_up_target.hpp"

namespace manychain::detail {
namespace {

using Action = Decision::Action;

constexpr RoundLimits usual_limits{.unit = 16, .longest = 1 << 17};

Verdict lacks_ess(double factor) { return {.reasons = {reason::NoEss{}}, .ess_factor = factor}; }
Verdict lacks_rhat(double factor) {
  return {.reasons = {reason::HighRhat{}}, .rhat_factor = factor};
}
Verdict drifts() { return {.reasons = {reason::Drifting{}}, .needs_new_round = true}; }

RoundLimits limits_with(auto RoundLimits::*limit, auto value) {
  RoundLimits limits = usual_limits;
  limits.*limit = value;
  return limits;
}

TEST(NextRound, FollowsTheTable) {
  struct Row {
    const char* what;
    RoundState round;
    Verdict verdict;
    RoundLimits limits;
    Action action;
    int length;
  };
  const RoundState fresh{.length = 160};
  const auto left = [](int steps) { return limits_with(&RoundLimits::steps_left, steps); };
  const RoundLimits given_warmup = limits_with(&RoundLimits::has_warmup, true);
  const RoundLimits fixed_step = limits_with(&RoundLimits::has_fixed_step, true);
  const RoundLimits given_most = limits_with(&RoundLimits::has_max_steps, true);
  // clang-format off
  const Row table[] = {
      {"a pass ends the run", fresh, {}, usual_limits, Action::stop, 160},
      {"a low ESS extends, a tenth over", fresh, lacks_ess(3), usual_limits, Action::extend, 640},
      {"by 2 at least", fresh, lacks_ess(1.01), usual_limits, Action::extend, 320},
      {"and by 64 at most", fresh, lacks_ess(1e6), usual_limits, Action::extend, 10240},
      {"within --max-steps", fresh, lacks_ess(10), left(500), Action::extend, 480},
      {"or not at all", fresh, lacks_ess(10), left(319), Action::stop, 160},
      {"a pilot needs no ESS", {.length = 160, .is_pilot = true}, lacks_ess(3), usual_limits, Action::stop, 160},
      {"the last round is last", {.length = 160, .is_last = true}, drifts(), usual_limits, Action::stop, 160},
      {"rounding is hopeless", fresh, {.needs_new_round = true, .is_hopeless = true}, usual_limits, Action::stop, 160},
      {"drift retunes", fresh, drifts(), usual_limits, Action::retune, 320},
      {"a near miss of R-hat extends", fresh, lacks_rhat(2), usual_limits, Action::extend, 480},
      {"but only once", {.length = 160, .was_extended_for_rhat = true}, lacks_rhat(2), usual_limits, Action::retune, 400},
      {"a wide miss retunes, by 4 at most", fresh, lacks_rhat(50), usual_limits, Action::retune, 640},
      {"up to the longest round", {.length = 100000}, drifts(), usual_limits, Action::retune, 1 << 17},
      {"whose failure ends the run", {.length = 1 << 17}, drifts(), usual_limits, Action::stop, 1 << 17},
      {"a given warm-up drops nothing", fresh, drifts(), given_warmup, Action::extend, 320},
      {"nor does a want of steps", fresh, drifts(), left(479), Action::extend, 320},
      {"a second hopeless round goes on", {.length = 160, .hopeless_rounds = 1}, lacks_rhat(1e5), usual_limits, Action::retune, 640},
      {"but not at a fixed step", {.length = 160, .hopeless_rounds = 1}, lacks_rhat(1e5), fixed_step, Action::stop, 160},
      {"a third does not", {.length = 160, .hopeless_rounds = 2}, lacks_rhat(1e5), usual_limits, Action::stop, 160},
      {"unless there is hope again", {.length = 160, .hopeless_rounds = 2}, lacks_rhat(50), usual_limits, Action::retune, 640},
      {"three frozen rounds end the run", {.length = 160, .frozen_rounds = 3}, drifts(), usual_limits, Action::stop, 160},
      {"unless --max-steps insists", {.length = 160, .frozen_rounds = 3}, drifts(), given_most, Action::retune, 320},
  };
  // clang-format on
  for (const Row& row : table) {
    const Decision decision = next_round(row.round, row.verdict, row.limits);
    EXPECT_EQ(decision.action, row.action) << row.what;
    EXPECT_EQ(decision.round.length, row.length) << row.what;
  }
}

TEST(NextRound, EndsEveryRunOfFailures) {
  for (const Verdict& verdict : {drifts(), lacks_rhat(1.1), lacks_rhat(1e9)}) {
    Decision decision{Action::retune, {.length = 64}};
    int rounds = 0;
    for (; decision.action != Action::stop && rounds < 100; ++rounds) {
      decision = next_round(decision.round, verdict, usual_limits);
    }
    EXPECT_LE(rounds, 12);
  }
}

TEST(NoteHold, RemembersLongRoundsOnly) {
  EXPECT_EQ(note_hold({.frozen_rounds = 2}, 1000, 900), RoundState{});
  EXPECT_EQ(note_hold({.frozen_rounds = 2}, 4000, 1000),
            (RoundState{.frozen_rounds = 3, .earlier_hold = 1000}));
  EXPECT_EQ(note_hold({.frozen_rounds = 2, .earlier_hold = 1500}, 4000, 999),
            RoundState{.earlier_hold = 1500});
}

TEST(OpenRound, FollowsTheTable) {
  struct Row {
    const char* what;
    Options options;
    FrozenMove move;
    bool is_pilot;
    int length;
    std::int64_t burn_in;
  };
  constexpr int taken = 100;
  const FrozenMove quick{.autocorrelation_time = 1, .longest_round = 1 << 17};
  FrozenMove slow = quick, curved = quick, improper = quick;
  slow.autocorrelation_time = 20;
  curved.setting.mixture.resize(2);
  improper.runaways = {0};
  const Row table[] = {
      {"the shortest round", {}, quick, false, 64, 16},
      {"what R-hat needs", {}, slow, false, 3008, 752},
      {"what the ESS needs, within reason", {.ess = 1e6}, quick, false, 256, 64},
      {"whole batches", {.chains = 2, .ess = 200}, quick, false, 128, 32},
      {"time for the tails to fill", {}, curved, false, 1536, 384},
      {"a small part of --max-steps", {.max_steps = 8000}, slow, false, 512, 128},
      {"a given warm-up is spent", {.warmup = 900}, slow, false, 3008, 800},
      {"a pilot", {.steps = 50}, slow, true, 608, 152},
      {"no room for a pilot", {.steps = 50, .max_steps = 160}, slow, false, 16, 10},
      {"just enough to report", {.steps = 50}, improper, false, 32, 1},
  };
  const test::MadeUpTarget target;
  for (const Row& row : table) {
    const Opening opening = open_round({}, target.plan(row.options), row.move, taken, false);
    EXPECT_EQ(opening.round.is_pilot, row.is_pilot) << row.what;
    EXPECT_EQ(opening.round.length, row.length) << row.what;
    EXPECT_EQ(opening.burn_in, row.burn_in) << row.what;
  }
  const Opening hurried = open_round({}, target.plan({.warmup = 900}), slow, taken, true);
  EXPECT_EQ(hurried.round, (RoundState{.length = 1, .is_last = true}));
  EXPECT_EQ(hurried.burn_in, 1);
}

TEST(Survey, LastsForManyAutocorrelationTimesWhenItMustJudge) {
  for (const int dimension : {1, 8, 45, 120}) {
    const test::MadeUpTarget target(dimension);
    const FrozenMove walk{.autocorrelation_time = 3.3 * dimension + 1};
    EXPECT_GE(survey_window(target.plan({.chains = 64}), walk).steps(), 256);
    EXPECT_GE(survey_window(target.plan({.chains = 64, .warmup = 1000}), walk).steps(),
              60 * walk.autocorrelation_time);
  }
}

}  // namespace
}  // namespace manychain::detail

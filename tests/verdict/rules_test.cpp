// Each test spoils a sound run in one way, and expects exactly one rule to object.
#include <gtest/gtest.h>

#include "verdict/made_up_target.hpp"
#include "verdict/verdict.hpp"

namespace manychain::detail {
namespace {

constexpr int event = 2, log_density = 3, spread_of_x0 = 4;

class Rules : public testing::Test {
 protected:
  Rules() {
    for (int chain = 0; chain < inspected; ++chain)
      place(chain, 0.1 * chain - 0.8, 1 + 0.1 * chain);
  }

  static double standard(std::span<const double> x) { return -0.5 * (x[0] * x[0] + x[1] * x[1]); }

  double& row(int chain, int index) { return rows[chain * plan.layout().sums() + index]; }

  void place(int chain, double x0, double x1) {
    row(chain, 0) = x0;
    row(chain, 1) = x1;
    row(chain, plan.layout().log_density(0)) = standard(run.positions.point(chain));
    row(chain, plan.layout().suspect()) = undefined;
  }

  [[nodiscard]] Verdict final_verdict() const {
    Verdict verdict = judge(run);
    conclude(run, verdict);
    return verdict;
  }

  /// The one reason, which must be of this type and be worded with its kind and these words.
  template <class Expected>
  Expected only_reason(const char* words) {
    const Verdict verdict = final_verdict();
    const std::vector<WordedReason> worded = word(verdict, run);
    if (worded.size() != 1 || !verdict.has<Expected>()) {
      ADD_FAILURE() << worded.size() << " reasons" << (worded.empty() ? "" : ": " + worded[0].text);
      return {};
    }
    EXPECT_EQ(worded[0].kind, Expected::kind);
    EXPECT_TRUE(worded[0].text.starts_with(std::string(name_of(Expected::kind)) + ": "));
    EXPECT_NE(worded[0].text.find(words), std::string::npos) << worded[0].text;
    return std::get<Expected>(verdict.reasons[0]);
  }

  [[nodiscard]] bool passes() const { return final_verdict().reasons.empty(); }

  static constexpr int inspected = 16, steps = 1000;
  static constexpr ChannelSummary sound{.mean = 0,
                                        .sd = 1,
                                        .mcse = 0.005,
                                        .ess = 40000,
                                        .rhat = 1.002,
                                        .within_variance = 1,
                                        .first_half = 1,
                                        .second_half = 1,
                                        .draws = steps};

  test::MadeUpTarget target;
  Plan plan = target.plan();
  std::vector<double> rows = std::vector<double>(std::size_t{inspected} * plan.layout().sums());
  Measured run{.plan = plan,
               .steps = steps,
               .accepted = {.sum = 0.5 * steps * plan.chains,
                            .first_nonzero = 0,
                            .first_zero = -1,
                            .largest = 0},
               .channels = std::vector(plan.layout().channels(), sound),
               .longest_hold = 20,
               .watched_steps = steps,
               .positions = {rows, plan.layout()},
               .in_double = standard};
};

TEST_F(Rules, ASoundRunPasses) {
  EXPECT_TRUE(passes());
  EXPECT_TRUE(judge(run).is_sound());
  EXPECT_DOUBLE_EQ(judge(run).ess_factor, 0.25);
}

TEST_F(Rules, AVariableThatIsNotFinite) {
  run.channels[event].within_variance = undefined;
  EXPECT_EQ(only_reason<reason::NotFinite>("event was NaN").channel, event);
  EXPECT_FALSE(judge(run).is_sound());
}

TEST_F(Rules, AParameterThatNeverMoves) {
  run.channels[1].within_variance = 0;
  run.channels[1].drift = 50;  // which that explains
  EXPECT_TRUE(only_reason<reason::Stuck>("x[1] never moves").never_moves);
}

TEST_F(Rules, WhatCannotMoveIsNotStuck) {
  run.channels[1].within_variance = run.channels[event].within_variance = 0;
  target.facts.fixed_parameters = {1};
  EXPECT_TRUE(passes());
}

TEST_F(Rules, ChainsThatHardlyMove) {
  run.accepted.sum /= 100;
  EXPECT_TRUE(passes());
  run.channels[0].rhat = 1.5;
  EXPECT_FALSE(only_reason<reason::Stuck>("hardly moves, with 0.5% of steps").never_moves);
}

TEST_F(Rules, Drift) {
  run.channels[log_density].drift = -0.99 * plan.drift_limit;
  EXPECT_TRUE(passes());
  run.channels[log_density].drift = -1.01 * plan.drift_limit;
  only_reason<reason::Drifting>("the mean of the log-density");
  EXPECT_TRUE(judge(run).needs_new_round);
}

TEST_F(Rules, CoordinatesThatSpreadAtALevelDensityMayBeImproper) {
  run.channels[spread_of_x0].drift = 20;
  run.channels[spread_of_x0].second_half = 1.8;
  run.channels[spread_of_x0].rhat = 1.5;
  EXPECT_FALSE(judge(run).has<reason::Spreading>()) << "the probe saw it fall along its axis";
  run.channels[spread_of_x0 + 1] = run.channels[spread_of_x0];
  const Verdict verdict = judge(run);
  ASSERT_TRUE(verdict.has<reason::Spreading>());
  EXPECT_EQ(std::get<reason::Spreading>(verdict.reasons[0]).coordinates, (std::vector{0, 1}));
  run.channels[log_density].drift = 20;
  EXPECT_FALSE(judge(run).has<reason::Spreading>());
}

TEST_F(Rules, SuperchainsTakeThePlaceOfRhat) {
  plan = target.plan({.superchains = 16});
  run.channels[0].rhat = 3;
  run.channels[event].nested_f = 100;  // a rare event's F is not to be trusted
  EXPECT_TRUE(passes());
  run.channels[1].nested_f = 1.01 * plan.nested_limit;
  EXPECT_EQ(only_reason<reason::SuperchainsDiffer>("remember their starts in x[1]").channel, 1);
}

TEST_F(Rules, HighRhatAsksForStepsInProportion) {
  run.channels[0].rhat = 1.0099;
  EXPECT_TRUE(passes());
  run.channels[0].rhat = 1.02;
  only_reason<reason::HighRhat>("R-hat of x[0] is 1.020");
  EXPECT_NEAR(judge(run).rhat_factor, 2.01, 0.01);
  plan = target.plan({.steps = steps});
  only_reason<reason::RhatWantsSteps>("use about --steps 4000");
}

TEST_F(Rules, AVariableIsNamedBeforeACheck) {
  run.channels[spread_of_x0].rhat = 2;
  only_reason<reason::HighRhat>("R-hat of the spread of x[0]");
  run.channels[1].rhat = 1.2;
  only_reason<reason::HighRhat>("R-hat of x[1]");
}

TEST_F(Rules, TooFewDrawsForRhat) {
  run.channels[0].draws = run.steps = 3;
  only_reason<reason::TooShortForRhat>("3 steps per chain");
}

TEST_F(Rules, OneChainApartFromTheRest) {
  run.channels[event].apart = 50;
  run.channels[1].apart = 5.9;
  EXPECT_TRUE(passes());
  run.channels[1].apart = 8;
  run.channels[1].apart_chain = 77;
  only_reason<reason::LoneChain>("chain 77 stayed 8 sds from the others in x[1]");
  EXPECT_TRUE(judge(run).needs_new_round);
}

TEST_F(Rules, OneChainThatNeverMoved) {
  run.accepted.first_zero = 9;
  only_reason<reason::StillChain>("chain 9 never moved");
}

TEST_F(Rules, TooLowAnEssIsSoundButRefused) {
  run.channels[event].ess = 2500;
  only_reason<reason::LowEss>("the ESS of event is 2500, and 10000 is wanted");
  EXPECT_TRUE(judge(run).is_sound());
  EXPECT_DOUBLE_EQ(judge(run).ess_factor, 4);
  plan = target.plan({.steps = steps});
  EXPECT_TRUE(passes());
}

TEST_F(Rules, AnEssThatCannotBeEstimated) {
  for (ChannelSummary& channel : run.channels) channel.ess = undefined;
  only_reason<reason::NoEss>("cannot be estimated");
}

TEST_F(Rules, ALongHold) {
  // A tenth of 256 chains over the root of 40,000 allows 12.8% of the run.
  run.watched_steps = 10000;
  run.longest_hold = 1270;
  EXPECT_TRUE(passes());
  run.longest_hold = 1290;
  only_reason<reason::LongHold>("stood still for 1290 steps");
  EXPECT_FALSE(judge(run).is_sound());
}

TEST_F(Rules, AShorterHoldWhereTheDensityVariesAsInAFunnel) {
  run.watched_steps = 10000;
  run.longest_hold = 200;
  EXPECT_TRUE(passes());
  run.channels[log_density].sd = 5;
  only_reason<reason::LongHold>("non-centred");
}

TEST_F(Rules, ACoordinateAtTheEndOfItsRange) {
  target.facts.coordinates[1] = bounded_coordinate("p", 0, 1);
  place(3, 0, 30);
  EXPECT_TRUE(passes());
  place(3, 0, 35);
  only_reason<reason::AtEndOfRange>("p comes as near to a bound");
  EXPECT_TRUE(judge(run).is_hopeless);
}

TEST_F(Rules, ACoordinateThatTheNumberTypeCannotResolve) {
  for (int chain = 0; chain < inspected; ++chain) row(chain, 0) = 1e15 + 0.125 * chain;
  only_reason<reason::Unresolved>("x[0] varies by about 0.47 around 1e+15");
}

TEST_F(Rules, AHugeLogDensity) {
  for (int chain = 0; chain < inspected; ++chain) row(chain, plan.layout().log_density(0)) = -1e15;
  only_reason<reason::HugeLogDensity>("beyond 1e+15");
}

TEST_F(Rules, ALogDensityThatIsRoughFarOut) {
  place(0, 25, 1);
  place(1, 26, 1);
  EXPECT_TRUE(passes());
  run.in_double = [](std::span<const double> x) { return standard(x) + 1; };
  only_reason<reason::Rough>("jumps at the least change of x[0]");
}

TEST_F(Rules, NoiseInSinglePrecision) {
  plan = target.plan({.precision = Precision::single});
  run.in_double = [](std::span<const double> x) { return standard(x) + 7; };
  EXPECT_TRUE(passes());
  run.in_double = [](std::span<const double> x) { return standard(x) + 0.1 * x[0]; };
  only_reason<reason::NoisyInSingle>("is off by 0.046");
}

TEST_F(Rules, APointWithMassThatOnlySinglePrecisionRejects) {
  plan = target.plan({.precision = Precision::single});
  row(5, plan.layout().suspect()) = 9;
  EXPECT_TRUE(passes());
  row(5, plan.layout().suspect()) = 1;
  only_reason<reason::RejectedInSingle>("where in double it is not");
}

TEST_F(Rules, RunawaysOfWarmUpExplainTheRest) {
  run.channels[0].rhat = 2;
  run.runaways = {0, 1};
  only_reason<reason::Spreading>("x[0], x[1] keep spreading");
}

TEST_F(Rules, ARunawayIsImproperOnlyIfTheProbeAgrees) {
  run.runaways = {1};
  only_reason<reason::ScaleLost>("the steps of x[1] grew");
  run.plateau = {.coordinate = 1};
  only_reason<reason::Spreading>("x[1] keeps spreading");
}

TEST_F(Rules, APlateauExplainsTheRest) {
  run.channels[0].rhat = 2;
  run.plateau = {.coordinate = 1, .sign = -1};
  only_reason<reason::NeverFalls>("x[1] can go to -infinity");
  EXPECT_TRUE(judge(run).is_hopeless);
}

TEST_F(Rules, TooFewRoundTrips) {
  plan = target.plan({.temperatures = 4});
  run.round_trips = 64;
  EXPECT_TRUE(passes());
  run.round_trips = 63;
  only_reason<reason::FewRoundTrips>("crossed the ladder 63 times");
  EXPECT_TRUE(judge(run).reasons.empty()) << "more rounds would not help";
}

TEST_F(Rules, MoreModesThanTheSearchCouldFind) {
  FoundModes found{.modes = {}, .count = 300, .separate = 300};
  run.found = &found;
  EXPECT_TRUE(passes());
  found.is_unfinished = true;
  only_reason<reason::TooManyModes>("found 300 separate modes");
  EXPECT_TRUE(judge(run).is_hopeless);
}

TEST_F(Rules, AWalkAndAModeTooLightForRhatToSee) {
  FoundModes found{.modes = {}, .count = 2, .separate = 2, .least_separate_share = 0.01};
  run.found = &found;
  EXPECT_TRUE(passes());
  plan = target.plan({.move = Move::gaussian});
  only_reason<reason::WalkBetweenModes>("2 separate modes");
  found.least_separate_share = 0.1;
  EXPECT_TRUE(passes());
}

TEST_F(Rules, AModeThatNoChainReaches) {
  const auto mode_at = [](double x0, double share) {
    Mode mode{.shape = Component(2), .top = {x0, 0}, .log_mass = std::log(6.28)};
    mode.shape.weight = share;
    return mode;
  };
  const Mixture mixture = {Component(2)};
  FoundModes found{.modes = {mode_at(0, 0.99), mode_at(10, 0.01)}, .count = 2, .separate = 2};
  run.found = &found;
  run.mixture = &mixture;
  run.parameters_at = [](std::span<const double> x) { return std::vector(x.begin(), x.end()); };
  EXPECT_TRUE(passes()) << "a mode that is visited so seldom can lie 10 sds out";
  found.modes[1].top[0] = 100;
  only_reason<reason::UnreachedMode>("the chains do not reach it");
  found.modes[0].top[0] = 100;
  EXPECT_TRUE(passes()) << "peaks need not lie among their draws";

  found = {.modes = {mode_at(100, 1)}, .count = 1, .separate = 1};
  found.modes[0].log_mass += 10;
  only_reason<reason::UnreachedMode>("the chains do not reach it");
}

TEST_F(Rules, TimeRanOut) {
  run.out_of_time_after = 1234;
  only_reason<reason::OutOfTime>("after 1234 steps");
}

}  // namespace
}  // namespace manychain::detail

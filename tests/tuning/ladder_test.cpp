#include "tuning/ladder.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "tuning/distributions.hpp"

namespace manychain::test {
namespace {

using detail::Ladder;
using detail::step_correction;

constexpr int rungs = 5;
constexpr double wanted_rate = 0.3;
const std::vector<double> wanted_rates(rungs, wanted_rate);

Ladder ladder_for(double sd) { return {rungs, std::array{7.0}, std::array{sd}}; }

/// In one dimension a record is the centre, the reciprocal width, then each rung's beta and step.
double reference_sd(const Ladder& ladder) { return 1 / ladder.record()[1]; }
double step_of(const Ladder& ladder, int rung) { return ladder.record()[3 + 2 * rung]; }

TEST(Ladder, RunsFromTheTargetToAWideReference) {
  const Ladder ladder = ladder_for(2);
  const std::vector<double> betas = ladder.inverse_temperatures();
  EXPECT_EQ(betas.front(), 1);
  EXPECT_EQ(betas.back(), 0);
  EXPECT_TRUE(std::ranges::is_sorted(betas, std::greater{}));
  EXPECT_EQ(ladder.record()[0], 7);
  EXPECT_GT(reference_sd(ladder), 20 * 2);
  // Each rung's step grows as the sd of its Gaussian does.
  for (int rung = 0; rung < rungs; ++rung) {
    const double precision =
        betas[rung] / 4 + (1 - betas[rung]) / std::pow(reference_sd(ladder), 2);
    EXPECT_NEAR(2 * step_of(ladder, rung) * std::sqrt(precision), 1, 1e-12);
  }
}

TEST(Ladder, TheReferenceOfANarrowModeSpansTheDefaultStarts) {
  EXPECT_GT(reference_sd(ladder_for(0.01)), 2);
}

TEST(Ladder, TuningLeavesEvenRatesAlone) {
  Ladder ladder = ladder_for(1);
  const std::vector<double> before = ladder.record();
  ladder.tune(std::vector(rungs - 1, 0.6), wanted_rates, wanted_rate);
  for (std::size_t i = 0; i < before.size(); ++i) EXPECT_NEAR(ladder.record()[i], before[i], 1e-12);
}

TEST(Ladder, TuningEvensTheSwapRates) {
  // Neighbours reject by the difference of a barrier that is steepest at the cold end.
  const auto rejections = [](const Ladder& ladder) {
    const std::vector<double> betas = ladder.inverse_temperatures();
    std::vector<double> values(rungs - 1);
    for (int i = 0; i + 1 < rungs; ++i) values[i] = std::sqrt(betas[i]) - std::sqrt(betas[i + 1]);
    return values;
  };
  Ladder ladder = ladder_for(1);
  ASSERT_GT(rejections(ladder)[0], 0.5);
  for (int window = 0; window < 10; ++window) {
    std::vector<double> rates = rejections(ladder);
    for (double& rate : rates) rate = 1 - rate;
    ladder.tune(rates, wanted_rates, wanted_rate);
  }
  for (const double rejection : rejections(ladder)) EXPECT_NEAR(rejection, 0.25, 0.01);
}

TEST(Ladder, RungsStayApartWhenAllButOnePairAlwaysSwap) {
  Ladder ladder = ladder_for(1);
  ladder.tune(std::array{1.0, 1.0, 0.0, 1.0}, wanted_rates, wanted_rate);
  const std::vector<double> betas = ladder.inverse_temperatures();
  for (int i = 0; i + 1 < rungs; ++i) EXPECT_GT(betas[i], betas[i + 1]);
}

TEST(Ladder, TuningCorrectsTheStepsOfHotRungsOnly) {
  Ladder ladder = ladder_for(1);
  const Ladder before = ladder;
  ladder.tune(std::vector(rungs - 1, 0.6), std::array{0.9, 0.3, 0.1, 0.3, 0.6}, wanted_rate);
  EXPECT_EQ(step_of(ladder, 0), 1);
  EXPECT_NEAR(step_of(ladder, 2) / step_of(before, 2), step_correction(0.1, wanted_rate), 1e-12);
  EXPECT_NEAR(step_of(ladder, 4) / step_of(before, 4), step_correction(0.6, wanted_rate), 1e-12);
}

TEST(StepCorrection, IsExactForAWalkInManyDimensions) {
  const auto acceptance = [](double step) { return std::erfc(step / 2 / std::numbers::sqrt2); };
  for (const double step : {0.8, 2.38, 6.0}) {
    EXPECT_NEAR(step * step_correction(acceptance(step), acceptance(2.38)), 2.38, 1e-9);
  }
}

TEST(StepCorrection, IsBoundedWhenAllOrNoStepsAreAccepted) {
  EXPECT_EQ(step_correction(1, 0.234), 4);
  EXPECT_EQ(step_correction(0, 0.234), 0.25);
}

TEST(Distributions, LimitsHaveTheirClosedForms) {
  EXPECT_NEAR(detail::t_limit(0.05, 1), std::tan(0.45 * std::numbers::pi), 1e-9);
  EXPECT_NEAR(detail::f_limit(0.05, 2, 2), 19, 1e-9);
  EXPECT_NEAR(detail::f_limit(0.1, 1, 7), std::pow(detail::t_limit(0.05, 7), 2), 1e-9);
}

}  // namespace
}  // namespace manychain::test

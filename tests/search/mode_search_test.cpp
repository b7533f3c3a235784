// The search is answered by plain functions, with no kernel and no chain.
#include "search/mode_search.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <numbers>
#include <random>

#include "verdict/made_up_target.hpp"

namespace manychain::detail {
namespace {

using Density = std::function<double(std::span<const double>)>;

struct Searched {
  FoundModes found;
  std::vector<double> asked;
};

struct Problem {
  int dimension;
  Density density;
  SearchGoal goal = SearchGoal::mass;
  std::size_t points_per_answer = SIZE_MAX;
  std::vector<DataColumn> columns{};
};

Searched search(const Problem& problem) {
  const test::MadeUpTarget target(problem.dimension);
  Landmarks landmarks = target.landmarks(0);
  landmarks.columns = problem.columns;
  ModeSearch search(target.info(), landmarks, {.seed = 1, .goal = problem.goal, .roundoff = 1e-16});
  Searched result;
  const std::size_t d = problem.dimension;
  while (!search.questions().empty()) {
    std::vector<double> values(std::min(search.questions().size() / d, problem.points_per_answer));
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto point = search.questions().subspan(i * d, d);
      result.asked.insert(result.asked.end(), point.begin(), point.end());
      values[i] = problem.density(point);
    }
    search.answer(values);
  }
  result.found = search.found();
  return result;
}

double normal(double x, double mean, double sd) {
  return -0.5 * std::pow((x - mean) / sd, 2) - std::log(sd * std::sqrt(2 * std::numbers::pi));
}

double log_add(double a, double b) {
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

double two_modes(std::span<const double> x) {
  return log_add(std::log(0.8) + normal(x[0], 0, 1) + normal(x[1], x[0], 0.1),
                 std::log(0.2) + normal(x[0], 900, 5) + normal(x[1], -40, 2));
}

Density signs(int dimension) {
  return [dimension](std::span<const double> x) {
    double sum = 0;
    for (int j = 0; j < dimension; ++j) sum += normal(x[j] * x[j], 25, 1);
    return sum;
  };
}

TEST(ModeSearch, FindsThePlaceShapeAndMassOfEachMode) {
  const FoundModes found = search({2, two_modes}).found;
  ASSERT_EQ(found.modes.size(), 2U);
  EXPECT_EQ(found.count, 2);
  EXPECT_EQ(found.separate, 2);
  EXPECT_TRUE(found.is_plain);
  const Mode &near = found.modes[0], &far = found.modes[1];
  EXPECT_NEAR(far.top[0], 900, 1e-3);
  EXPECT_NEAR(far.shape.marginal_sd(1), 2, 1e-3);
  EXPECT_NEAR(near.shape.marginal_sd(1), std::hypot(1, 0.1), 1e-3);
  EXPECT_NEAR(near.shape.conditional_sd(1), 0.1, 1e-3);
  // A weight's sd is about a quarter of its mean, and there are 256.
  constexpr double standard_error = 0.25 / 16;
  EXPECT_NEAR(near.log_mass, std::log(0.8), 5 * standard_error);
  EXPECT_NEAR(far.log_mass, std::log(0.2), 5 * standard_error);
}

TEST(ModeSearch, AsksTheSameHoweverItsAnswersAreCutUp) {
  EXPECT_EQ(search({.dimension = 2, .density = two_modes, .points_per_answer = 7}).asked,
            search({2, two_modes}).asked);
}

TEST(ModeSearch, FindsScalesFromTinyToHugeAndACorrelationOfNearlyOne) {
  const auto density = [](std::span<const double> x) {
    return normal(x[0], 3e-28, 1e-30) + normal(x[1], -4e31, 1e30) + normal(x[2], 0, 1) +
           normal(x[3], x[2], 1e-7);
  };
  const FoundModes found = search({4, density}).found;
  ASSERT_EQ(found.modes.size(), 1U);
  EXPECT_NEAR(found.modes[0].top[0], 3e-28, 1e-32);
  EXPECT_NEAR(found.modes[0].top[1], -4e31, 1e28);
  EXPECT_NEAR(found.modes[0].shape.marginal_sd(3), 1, 0.01);
  EXPECT_NEAR(found.modes[0].shape.conditional_sd(3), 1e-7, 1e-9);
}

TEST(ModeSearch, FindsASpikeOnlyWhereTheDataPointToIt) {
  const auto density = [](std::span<const double> x) {
    return log_add(normal(x[0], 0, 1e4) + normal(x[1], 0, 1e4),
                   normal(x[0], 7123, 1e-3) + normal(x[1], -251, 1e-3));
  };
  const std::vector<double> first = {5, 7123.001, 90}, second = {3, -251.002, 17};
  EXPECT_EQ(search({2, density}).found.modes.size(), 1U);
  EXPECT_EQ(search({.dimension = 2, .density = density, .columns = {{first}, {second}}})
                .found.modes.size(),
            2U);
}

TEST(ModeSearch, FindsAModeThatAllCoordinatesMustMoveTo) {
  constexpr int d = 24;
  const auto density = [](std::span<const double> x) {
    double sum = log_add(normal(x[0], 0, 30), normal(x[0], 3000, 30));
    for (int j = 1; j < d; ++j) sum += normal(x[j], j * x[0], 1);
    return sum;
  };
  EXPECT_EQ(search({d, density}).found.count, 2);
}

TEST(ModeSearch, IsUnfinishedOnlyWhenTheMixtureCannotHoldTheModes) {
  const FoundModes most = search({7, signs(7)}).found;
  EXPECT_EQ(most.count, most_modes);
  EXPECT_FALSE(most.is_unfinished);
  EXPECT_TRUE(search({8, signs(8)}).found.is_unfinished);
}

TEST(ModeSearch, CountsThePeaksOfACurvedRidgeButNotALevelOne) {
  const auto ring = [](std::span<const double> x) {
    return normal(std::hypot(x[0], x[1]), 10, 0.5);
  };
  const auto hyperbola = [](std::span<const double> x) {
    return normal(x[0] * x[1], 30, 1) + normal(x[0], 0, 5) + normal(x[1], 0, 5);
  };
  EXPECT_EQ(search({2, ring}).found.count, 1);
  EXPECT_EQ(search({2, hyperbola}).found.count, 2);
}

TEST(ModeSearch, TakesNeitherAFunnelsNeckNorAnEndlessSlopeForAMode) {
  const auto funnel = [](std::span<const double> x) {
    return normal(std::exp(x[0]), 0, 1) + x[0] + normal(x[1], 0, std::exp(x[0])) +
           normal(x[2], 0, std::exp(x[0])) + normal(x[3], 0, std::exp(x[0]));
  };
  const auto slope = [](std::span<const double> x) { return -std::log1p(std::exp(x[0])); };
  for (const Problem& problem : {Problem{4, funnel}, Problem{1, slope}}) {
    const FoundModes found = search(problem).found;
    EXPECT_EQ(found.count, 1);
    EXPECT_EQ(found.separate, 0);
    EXPECT_FALSE(found.is_plain);
  }
}

TEST(ModeSearch, GivesUpOnADensityThatIsItselfRandom) {
  std::mt19937 engine(1);
  std::normal_distribution<> noise;
  const auto density = [&](std::span<const double> x) {
    return normal(x[0], 0, 1) + noise(engine);
  };
  EXPECT_EQ(search({1, density}).found.count, 0);
}

TEST(ModeSearch, GivesTheHighestPeakForOptimizeHoweverLittleItHolds) {
  const auto density = [](std::span<const double> x) {
    return std::max(-0.5 * std::pow(x[0] / 1e3, 2), 1 - 0.5 * std::pow(x[0] - 20, 2) * 100);
  };
  EXPECT_NEAR(search({1, density, SearchGoal::height}).found.modes.at(0).top[0], 20, 1e-3);
  EXPECT_NEAR(search({1, density, SearchGoal::mass}).found.modes.at(0).top[0], 0, 1);
}

}  // namespace
}  // namespace manychain::detail

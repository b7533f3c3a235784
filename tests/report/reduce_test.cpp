#include "report/reduce.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <bit>
#include <numeric>

#include "report/synthetic.hpp"

namespace manychain::detail::report {
namespace {

TEST(Histogram, AccountsForEveryFiniteValueOfAnyBitPattern) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint64_t>& patterns, bool whole) {
    std::vector<double> values;
    values.reserve(patterns.size());
    for (const auto bits : patterns) {
      values.push_back(whole ? static_cast<double>(bits)
                             : std::bit_cast<double>(bits * 0x9E3779B97F4A7C15));
    }
    const auto sorted = sorted_finite(values);
    const auto [range, counts, outside] = histogram(sorted, 20);
    RC_ASSERT(counts.size() <= 20U);
    RC_ASSERT(counts.empty() ||
              std::reduce(counts.begin(), counts.end(), outside) == sorted.size());
  }));
}

TEST(Histogram, CentresBinsOnWholeNumbers) {
  const Histogram binned = histogram(std::vector<double>{0, 0, 0, 2}, 48);
  EXPECT_EQ(binned.counts, (std::vector<std::size_t>{3, 0, 1}));
  EXPECT_EQ(binned.range.low, -0.5);
  EXPECT_EQ(binned.range.high, 2.5);
}

TEST(Histogram, LeavesOutAFarOutlier) {
  auto values = synthetic::draws(1, 1, 1000).values;
  values[0] = 1e12;
  const Histogram binned = histogram(sorted_finite(values), 48);
  EXPECT_LT(binned.range.high, 5);
  EXPECT_GE(binned.outside, 1U);
}

TEST(RankDensity, IsLevelForMixedChainsEvenWithTiesAndNotForAShiftedOne) {
  constexpr std::size_t length = 4000;
  constexpr std::size_t bins = 10;
  const double tolerance = 5 * std::sqrt((bins - 1.0) / length);
  Draws draws = synthetic::draws(1, 4, length);
  const auto worst_bin = [&] {
    double worst = 0;
    for (const double x :
         rank_density(pick_chains(draws, 0, 4)[0], sorted_finite(draws.values), bins)) {
      worst = std::max(worst, std::abs(x - 1));
    }
    return worst;
  };
  EXPECT_LT(worst_bin(), tolerance);
  for (double& x : draws.values) x = x > 0.5 ? 1 : 0;
  EXPECT_LT(worst_bin(), tolerance);
  for (double& x : std::span(draws.values).first(length)) x += 0.5;
  EXPECT_GT(worst_bin(), tolerance);
}

TEST(Autocorrelation, FollowsAnAutoregressionOverItsDecay) {
  constexpr double memory = 0.97;
  const Draws draws = synthetic::draws(1, 8, 20'000, memory);
  const auto [stride, values] = autocorrelation(pick_chains(draws, 0, 8), 30);
  // Bartlett's standard error at long lags.
  const double error = std::sqrt((1 + memory * memory) / (1 - memory * memory) / 160'000);
  ASSERT_EQ(values.size(), 31U);
  EXPECT_EQ(stride, 4U);
  for (std::size_t i = 0; i < values.size(); ++i) {
    EXPECT_NEAR(values[i], std::pow(memory, i * stride), 5 * error);
  }
}

TEST(Autocorrelation, StaysHighWhenChainsDisagreeAndIsUndefinedForAConstant) {
  Draws draws = synthetic::draws(1, 2, 1000);
  for (double& x : std::span(draws.values).first(1000)) x += 20;
  EXPECT_GT(autocorrelation(pick_chains(draws, 0, 2), 30).values.back(), 0.9);
  std::ranges::fill(draws.values, 0.1);
  EXPECT_TRUE(autocorrelation(pick_chains(draws, 0, 2), 30).values.empty());
}

TEST(Pack, WritesTheTopOfEachFloat) {
  EXPECT_EQ(pack(std::vector<double>{1e9, 1e9 + 2, 1e9 - 3, 1e300}, 1e9, 2),
            "0000003f8000bfc0007f8000");
}

}  // namespace
}  // namespace manychain::detail::report

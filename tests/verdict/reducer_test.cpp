// The reducer sees only totals of running sums. These tests hold it to the textbook formulas on the
// draws themselves.
#include "verdict/reducer.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "verdict/made_up_target.hpp"

namespace manychain::detail {
namespace {

using Chain = std::vector<double>;
constexpr int reduced_chains = 32, reduced_steps = 200;

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double variance_of(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / static_cast<double>(values.size() - 1);
}

/// Autoregressive about 100, and `trend` higher in their second halves.
std::vector<Chain> made_up_chains(double trend) {
  std::mt19937_64 random(3);
  std::normal_distribution normal;
  std::vector<Chain> chains(reduced_chains);
  for (Chain& chain : chains) {
    double x = normal(random);
    for (int t = 0; t < reduced_steps; ++t) {
      x = 0.8 * x + 0.6 * normal(random);
      chain.push_back(100 + x + (2 * t >= reduced_steps ? trend : 0));
    }
  }
  return chains;
}

/// Through the task that reduces one tile of stored sums.
ChannelSummary summary_of(const std::vector<Chain>& chains) {
  constexpr double shift = 99;
  constexpr int sums_row = 0, mark_row = 2, rows = 4, half = reduced_steps / 2;
  std::vector<double> tile(std::size_t{rows} * launch::tile);
  for (int c = 0; c < reduced_chains; ++c) {
    for (int t = 0; t < reduced_steps; ++t) {
      for (const int row : {sums_row, mark_row}) {
        if (row == mark_row && t >= half) continue;
        tile[row * launch::tile + c] += chains[c][t] - shift;
        tile[(row + 1) * launch::tile + c] += std::pow(chains[c][t] - shift, 2);
      }
    }
  }
  Task task{};
  task.from = tile.data();
  task.reading.tile_rows = rows;
  task.halves = {
      .mark_row = mark_row, .first_check = 1, .of_variables = {half, half}, .of_checks = {}};
  Observation seen;
  seen.channels = {total_channel(task, 0, reduced_chains, 0)};
  const test::MadeUpTarget target;
  const Leg leg{.end = reduced_steps, .record_every = 1, .split_step = half};
  return summarise(target.plan({.chains = reduced_chains}), leg, std::vector{shift}, seen).front();
}

TEST(Reducer, GivesTheTextbookStatistics) {
  const std::vector<Chain> chains = made_up_chains(0.3);
  Chain all, means, half_means, half_variances, changes;
  for (const Chain& chain : chains) {
    all.insert(all.end(), chain.begin(), chain.end());
    means.push_back(mean_of(chain));
    const auto first = std::span(chain).first(reduced_steps / 2);
    const auto second = std::span(chain).last(reduced_steps / 2);
    half_means.insert(half_means.end(), {mean_of(first), mean_of(second)});
    half_variances.insert(half_variances.end(), {variance_of(first), variance_of(second)});
    changes.push_back(mean_of(second) - mean_of(first));
  }
  const double n = reduced_steps / 2.0, within = mean_of(half_variances);
  const double mcse = std::sqrt(variance_of(means) / reduced_chains);

  const ChannelSummary found = summary_of(chains);
  EXPECT_NEAR(found.mean, mean_of(all), 1e-10);
  EXPECT_NEAR(found.sd, std::sqrt(variance_of(all)), 1e-10);
  EXPECT_NEAR(found.mcse, mcse, 1e-10);
  EXPECT_NEAR(found.ess, variance_of(all) / (mcse * mcse), 1e-6);
  EXPECT_NEAR(found.rhat, std::sqrt(((n - 1) / n * within + variance_of(half_means)) / within),
              1e-10);
  EXPECT_NEAR(found.drift, mean_of(changes) / std::sqrt(variance_of(changes) / reduced_chains),
              1e-8);
}

TEST(Reducer, FindsTheChainThatStaysApart) {
  std::vector<Chain> chains = made_up_chains(0);
  for (double& x : chains[7]) x += 1000;
  const ChannelSummary found = summary_of(chains);
  EXPECT_EQ(found.apart_chain, 7);
  EXPECT_NEAR(found.apart, std::sqrt(reduced_chains - 1), 0.01);
}

TEST(Reducer, ChainsThatNeverMoveHaveNoEss) {
  std::vector<Chain> chains;
  chains.reserve(reduced_chains);
  for (int c = 0; c < reduced_chains; ++c) chains.emplace_back(reduced_steps, 100 + 0.1 * c);
  const ChannelSummary found = summary_of(chains);
  EXPECT_EQ(found.within_variance, 0);
  EXPECT_TRUE(std::isnan(found.ess));
}

TEST(Reducer, BatchesOfALongerRunEndWhereThoseOfAShorterDid) {
  const test::MadeUpTarget target;
  const Plan plan = target.plan({.chains = 4});
  const std::vector<int> shorter = batch_ends(plan, 2, 640), longer = batch_ends(plan, 2, 3 * 640);
  ASSERT_EQ(shorter.size(), 32);
  for (const int end : longer)
    EXPECT_TRUE(end > 640 || std::ranges::count(shorter, end) == 1) << end;
  EXPECT_TRUE(batch_ends(target.plan({.chains = few_chains}), 2, 640).empty());
}

}  // namespace
}  // namespace manychain::detail

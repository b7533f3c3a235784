// The fast paths against their plain definitions.
#include "diagnostics/ranks.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "diagnostics/autocovariance.hpp"
#include "diagnostics/synthetic.hpp"

namespace manychain::test {
namespace {

/// Ties, signed zeros, clusters finer than a float, and the whole range of exponents.
std::vector<double> awkward_values(std::mt19937_64& engine) {
  std::vector<double> values(1 + engine() % 200);
  const auto kinds = 1 + engine() % 5;
  const auto first_kind = engine();
  for (double& value : values) {
    const double small = static_cast<double>(engine() % 21) - 10;
    const std::array choices = {small, 1e9 + small * 1e-6, small * 0.0,
                                std::ldexp(small, static_cast<int>(engine() % 2090) - 1070),
                                std::normal_distribution<double>()(engine)};
    value = choices[(first_kind + engine() % kinds) % choices.size()];
  }
  return values;
}

void expect_scores_of(const std::vector<double>& values, const std::vector<double>& scores) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    double rank = 0.5;
    for (const double other : values) rank += other < values[i] ? 1 : other == values[i] ? 0.5 : 0;
    const double probability = (rank - 0.375) / (static_cast<double>(values.size()) + 0.25);
    ASSERT_NEAR(std::erfc(-scores[i] / std::sqrt(2.0)) / 2, probability, 1e-13);
  }
}

TEST(Ranking, GivesTheNormalScoresOfAverageRanks) {
  std::mt19937_64 engine(1);
  detail::Ranking ranking;
  for (int trial = 0; trial < 300; ++trial) {
    auto values = awkward_values(engine);
    const detail::NormalScores table(values.size(), 1);
    std::vector<double> scores(values.size());
    ranking.sort(values);
    ASSERT_TRUE(std::ranges::is_sorted(ranking.sorted()));
    ranking.score(table, scores);
    expect_scores_of(values, scores);

    const double centre = values[engine() % values.size()] + (trial % 2 == 0 ? 0.5 : 0.0);
    ranking.score_folded(centre, table, scores);
    for (double& value : values) value = std::abs(value - centre);
    expect_scores_of(values, scores);
  }
}

TEST(Autocovariance, EqualsItsDefinitionAtEveryLag) {
  for (const std::size_t chains : {1, 2, 3, 9}) {
    for (const std::size_t length : {2, 7, 32, 33, 64, 65, 512, 513, 1100}) {
      auto values = autoregressive({chains, length}, 0.8).values;
      const auto centred = detail::centre(values, chains);
      detail::Autocovariance autocovariance(centred);
      for (std::size_t lag = 1; lag < length; ++lag) {
        double sum = 0;
        for (std::size_t i = 0; i < values.size(); ++i) {
          if (i % length + lag < length) sum += values[i] * values[i + lag];
        }
        ASSERT_NEAR(autocovariance(lag), sum / static_cast<double>(values.size()), 1e-12)
            << chains << " x " << length << ", lag " << lag;
      }
    }
  }
}

}  // namespace
}  // namespace manychain::test

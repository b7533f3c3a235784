#include "on_device.hpp"

namespace manychain::test {
namespace {

/// A Cauchy x, and a positive `scale` whose density is scale^(shape - 1) far below its peak.
Target plateau_callback(double shape, std::vector<std::size_t>& counts) {
  Callback callback;
  callback.parameters = {{"x"}, {"scale", 0}};
  callback.evaluate = [shape, &counts](const double* points, std::size_t count, double* values) {
    counts.push_back(count);
    for (std::size_t i = 0; i < count; ++i) {
      const double x = points[2 * i], scale = points[2 * i + 1];
      values[i] = -std::log1p(x * x) + (shape - 1) * std::log(scale) - std::pow(scale - 20, 2);
    }
  };
  return Target::from_callback(std::move(callback));
}

TEST_P(OnDevice, AHeavyTailIsWithheldThoughFewDrawsAreKept) {
  std::vector<std::size_t> counts;
  Options options = tuned(64);
  options.keep = 96;
  const SampleResult run = sample(plateau_callback(1, counts), options);
  EXPECT_TRUE(run.converged) << testing::PrintToString(run.reasons);
  EXPECT_TRUE(run["x"].is_withheld());
  EXPECT_TRUE(std::isnan(run["x"].mean));
  expect_mean(run["scale"], 20);
  ASSERT_EQ(run.draws.chains, 6);
  const auto [least, most] = std::ranges::minmax(run.draws.variable(0));
  EXPECT_TRUE(least <= run["x"].q025 && run["x"].q975 <= most);
}

TEST_P(OnDevice, APlateauIsFoundWithOnePointForEachChainInEveryCall) {
  constexpr int chains = 5;
  std::vector<std::size_t> counts;
  const SampleResult run = sample(plateau_callback(0, counts), fixed(chains, 200, 0.1, 200));
  EXPECT_EQ(run.reason_kinds, std::vector{ReasonKind::possibly_improper});
  EXPECT_EQ(std::ranges::count(counts, chains), std::ssize(counts));
}

}  // namespace
}  // namespace manychain::test

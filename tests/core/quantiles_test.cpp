#include "backend/quantiles.hpp"

#include <rapidcheck.h>

#include "checks.hpp"

namespace core_test {
namespace {

/// Runs with ties, outliers and huge or tiny ranges, which are what upset equal bins.
std::vector<double> awkward_values(std::mt19937_64 random, int length, int kind) {
  std::vector<double> values(length);
  for (double& value : values) {
    const double z = std::cauchy_distribution()(random);
    const std::array kinds = {z,
                              std::round(z),
                              3.0,
                              1e9 + 1e-6 * z,
                              1e-320 * z,
                              8e307 * std::tanh(z),
                              std::abs(z) > 50 ? HUGE_VAL : z};
    value = kinds.at(kind);
  }
  if (random() % 4 == 0) std::ranges::sort(values);
  return values;
}

TEST(Quantiles, SelectingEqualsSorting) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const int length = *rc::gen::inRange(1, *rc::gen::element(5, 300, 40000));
    std::vector<double> values =
        awkward_values(std::mt19937_64(seed), length, *rc::gen::element(0, 1, 2, 3, 4, 5, 6));
    const std::array probabilities = {0.0, 0.025, 0.5, 0.95, 1.0};
    std::array<double, 5> selected{};
    manychain::detail::select_quantiles(values, probabilities, selected.data());
    std::ranges::sort(values);
    for (int i = 0; i < 5; ++i) {
      const double position = probabilities[i] * (length - 1), fraction = std::fmod(position, 1);
      const double low = values[std::lround(std::floor(position))],
                   high = values[std::lround(std::ceil(position))];
      RC_ASSERT(selected[i] == (low == high ? low : low + fraction * (high - low)));
    }
  }));
}

TEST(Quantiles, AreUndefinedWithANan) {
  double median = 0;
  manychain::detail::select_quantiles(std::array{1.0, nan, 2.0}, std::array{0.5}, &median);
  EXPECT_TRUE(std::isnan(median));
}

}  // namespace
}  // namespace core_test

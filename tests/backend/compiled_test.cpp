// Generated loops run on each device, and give the log-density of the model's own text.
#include <numbers>

#include "on_device.hpp"

namespace manychain::test {
namespace {

TEST_P(OnDevice, GeneratedLoopsGiveTheLogDensityOfTheText) {
  constexpr int rows = 300;
  std::vector<double> x(rows), y(rows);
  for (int i = 0; i < rows; ++i) x[i] = std::sin(i), y[i] = x[i] + std::cos(7 * i);
  const Target model = Target::from_source(R"(
    void model(Model& m) {
      auto x = m.data("x"), y = m.data("y");
      auto a = m.params("a", 3);
      real b = m.param("b"), s = m.param("s", lower(0));
      for (int i = 0; i < x.size(); ++i) {
        m += normal_lpdf(y[i], a[i % 3] + b * x[i], s);
        if (i < 40) m -= log1p_exp(a[i % 2] * (i % 5) + s);
      }
    })",
                                           Data().set("x", x).set("y", y));
  ASSERT_TRUE(compile(model, fixed(33, 4, 0.1)).uses_trace);
  const Draws draws = sample(model, fixed(33, 4, 0.1)).draws;
  for (std::size_t chain = 0; chain < draws.chains; ++chain) {
    const auto drawn = [&](int variable) { return draw_of(draws, variable, chain, 3); };
    const double s = drawn(4);
    double expected = std::log(s);  // the Jacobian
    for (int i = 0; i < rows; ++i) {
      expected -= 0.5 * std::pow((y[i] - drawn(i % 3) - drawn(3) * x[i]) / s, 2) +
                  std::log(s * std::sqrt(2 * std::numbers::pi));
      const double odds = drawn(i % 2) * (i % 5) + s;
      if (i < 40) expected -= std::max(odds, 0.0) + std::log1p(std::exp(-std::abs(odds)));
    }
    EXPECT_NEAR(draws.log_density[chain * draws.draws + 3] / expected, 1, 1e-11) << chain;
  }
}

}  // namespace
}  // namespace manychain::test

#include <numbers>

#include "checks.hpp"

namespace core_test {
namespace {

TEST(Algebra, CholeskyAndTheMultivariateNormal) {
  for_flavours_with("multi_normal", [](const Flavour& flavour) {
    // The factor times (1, -2, 0.5) is the point less the mean. The upper triangle is not read.
    const Values factor = {2, 0, 0, 1, 3, 0, -1, 0.5, 0.5};
    const Values y =
        flavour("multi_normal", {4, nan, nan, 2, 10, nan, -2, 0.5, 1.5, 3, -3, 1.25, 1, 2, 3});
    for (int i = 0; i < 9; ++i) EXPECT_NEAR(y[i], factor[i], 8 * flavour.epsilon());
    EXPECT_NEAR(y[9], -5.25 / 2 - std::log(3) - 1.5 * std::log(2 * std::numbers::pi),
                64 * flavour.epsilon());

    const Values indefinite = flavour("multi_normal", {1, 0, 0, 2, 1, 0, 0, 0, 1});
    EXPECT_TRUE(std::isnan(indefinite[4]));
    EXPECT_TRUE(std::isnan(indefinite[9]));
  });
}

TEST(Algebra, CholeskyAndTheMultivariateNormalHaveTheirSlopes) {
  const Values x = {4, 0, 0, 2, 10, 0, -2, 0.5, 1.5, 3, -3, 1.25, 1, 2, 3};
  // The covariance's inverse, and its product with the point less the mean.
  const double precision[3][3] = {
      {14.75 / 9, -4.0 / 9, 21.0 / 9}, {-4.0 / 9, 2.0 / 9, -6.0 / 9}, {21.0 / 9, -6.0 / 9, 4}};
  const double pull[3] = {12.75 / 9, -7.5 / 9, 1};
  for_duals_with("multi_normal", [&](const Flavour& flavour) {
    const auto slope = [&](int by) { return flavour.slopes("multi_normal", x, by)[9]; };
    const double tolerance = 256 * flavour.epsilon();
    for (int i = 0; i < 3; ++i) {
      EXPECT_NEAR(slope(9 + i), -pull[i], tolerance);
      EXPECT_NEAR(slope(12 + i), pull[i], tolerance);
      for (int j = 0; j < 3; ++j) {
        const double weight = j < i ? 1 : j == i ? 0.5 : 0;  // only the lower triangle is read
        EXPECT_NEAR(slope(3 * i + j), weight * (pull[i] * pull[j] - precision[i][j]), tolerance);
      }
    }
  });
}

TEST(Algebra, Rk4HasTheSlopesOfItsSolution) {
  for_duals_with("rk4", [](const Flavour& flavour) {
    const Values slopes = flavour.slopes("rk4", {1.5, 64}, 0);
    EXPECT_NEAR(slopes[0], -2 * std::sin(3), 1e-5);
    EXPECT_NEAR(slopes[1], 2 * std::cos(3), 1e-5);
    EXPECT_EQ(slopes[2], 0);
  });
}

TEST(Algebra, Rk4IsOfFourthOrder) {
  for_flavours_with("rk4", [](const Flavour& flavour) {
    const auto error = [&](double steps) {
      const Values y = flavour("rk4", {1.5, steps});
      EXPECT_NEAR(y[2], std::sin(3) - std::sin(1), 1e-5);
      return std::hypot(y[0] - std::cos(3), y[1] - std::sin(3));
    };
    // On a rotation each step is wrong by about its angle^5 / 120.
    EXPECT_NEAR(error(8) / (8 * std::pow(3.0 / 8, 5) / 120), 1, 0.05);
    EXPECT_NEAR(error(8) / error(16), 16, 0.5);
  });
}

}  // namespace
}  // namespace core_test

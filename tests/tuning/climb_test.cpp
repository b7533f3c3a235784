#include "tuning/climb.hpp"

#include <gtest/gtest.h>

#include "tuning/made_up_window.hpp"

namespace manychain::test {
namespace {

using detail::learn_from_displacements;

constexpr Window::Size climb_size{.dimension = 2, .draws = 2, .chains = 4096};

/// Independent draws with sds 1 and `sd`, in modes that are `gap` apart along the first coordinate.
Window stationary(double sd, double gap, unsigned seed) {
  Normals normal(seed);
  return {climb_size,
          [&](int, int chain) {
            return Point{normal() + gap * (chain % 2), sd * normal()};
          },
          [&](const Point& x) {
            return standard_log_density({x[0] > gap / 2 ? x[0] - gap : x[0], x[1] / sd});
          }};
}

TEST(Climb, LearnsTheShapeInAFewWindowsAndThenSaysSo) {
  detail::Component shape(2);
  EXPECT_FALSE(learn_from_displacements(stationary(30, 0, 0).snapshots(), shape));
  bool is_right = false;
  for (unsigned seed = 1; seed <= 12; ++seed) {
    is_right = learn_from_displacements(stationary(30, 0, seed).snapshots(), shape);
  }
  EXPECT_TRUE(is_right);
  // From directions alone, the log of a ratio of sds has an error of sqrt(2 / moves).
  EXPECT_NEAR(std::log(shape.marginal_sd(1) / shape.marginal_sd(0)), std::log(30),
              4 * std::sqrt(2.0 / climb_size.chains));
}

TEST(Climb, IsNotMisledByTheGapBetweenModes) {
  detail::Component shape(2);
  EXPECT_TRUE(learn_from_displacements(stationary(1, 1000, 1).snapshots(), shape));
  EXPECT_NEAR(shape.marginal_sd(1) / shape.marginal_sd(0), 1,
              4 * std::sqrt(2.0 / climb_size.chains));
}

TEST(Climb, GoesOnWhileTheLogDensityRises) {
  Normals normal(1);
  const auto narrowing = [&](int draw, int) {
    const double sd = draw == 0 ? 2 : 1;
    return Point{sd * normal(), sd * normal()};
  };
  detail::Component shape(2);
  EXPECT_FALSE(learn_from_displacements(
      Window(climb_size, narrowing, standard_log_density).snapshots(), shape));
}

TEST(Climb, LearnsNothingFromChainsThatStandStill) {
  const Window still(
      climb_size,
      [](int, int chain) {
        return Point{1.0 * chain, 0};
      },
      standard_log_density);
  detail::Component shape(2);
  EXPECT_FALSE(learn_from_displacements(still.snapshots(), shape));
  EXPECT_EQ(shape.marginal_sd(0), 1);
}

}  // namespace
}  // namespace manychain::test

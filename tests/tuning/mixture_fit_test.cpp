#include "tuning/mixture_fit.hpp"

#include <gtest/gtest.h>

#include "tuning/made_up_window.hpp"

namespace manychain::test {
namespace {

using detail::Mixture;
using detail::MixtureFit;

constexpr Window::Size fit_size{.dimension = 2, .draws = 8, .chains = 512};
constexpr int fit_points = fit_size.draws * fit_size.chains;
/// Acceptance rates that do and do not make a mixture look wasteful.
constexpr double seldom = 0.1, often = 0.9;

/// Means 5 and -3, sds 10 and 0.1, and a correlation of 0.8.
Window tilted_normal(unsigned seed) {
  Normals normal(seed);
  return {fit_size,
          [&](int, int) {
            const double a = normal(), b = normal();
            return Point{5 + 10 * a, -3 + 0.1 * (0.8 * a + 0.6 * b)};
          },
          [](const Point& x) {
            const double a = (x[0] - 5) / 10;
            return standard_log_density({a, ((x[1] + 3) / 0.1 - 0.8 * a) / 0.6});
          }};
}

/// A t with 8 degrees, as the body of a component is.
Window student(unsigned seed) {
  Normals normal(seed);
  return {fit_size,
          [&](int, int) {
            double squares = 0;
            for (int i = 0; i < 8; ++i) squares += std::pow(normal(), 2);
            const double scale = std::sqrt(8 / squares);
            return Point{scale * normal(), scale * normal()};
          },
          [](const Point& x) { return -5 * std::log1p((x[0] * x[0] + x[1] * x[1]) / 8); }};
}

/// Unit normals at 0 and `gap`. The second has `weight`, and holds `chains` of the chains.
Window two_modes(double gap, double weight, int chains) {
  Normals normal(1);
  return {fit_size,
          [&](int, int chain) {
            // Scattered over the chains, so that both halves see both modes.
            const bool is_right = (chain * 77 + 300) % fit_size.chains < chains;
            return Point{normal() + (is_right ? gap : 0), normal()};
          },
          [&](const Point& x) {
            return std::log((1 - weight) * std::exp(standard_log_density(x)) +
                            weight * std::exp(standard_log_density({x[0] - gap, x[1]})));
          }};
}

Mixture fitted(MixtureFit& fit) {
  Mixture mixture{detail::Component(fit_size.dimension)};
  fit.refit(mixture, 20, 1);
  return mixture;
}

TEST(MixtureFit, RecoversANormal) {
  const Window window = tilted_normal(1);
  MixtureFit fit(window.snapshots(), 2);
  detail::Component found = fitted(fit).at(0);
  const double error = 1 / std::sqrt(fit_points);
  EXPECT_NEAR(found.mean()[0], 5, 4 * 10 * error);
  EXPECT_NEAR(found.mean()[1], -3, 4 * 0.1 * error);
  // The t with 8 degrees that best fits a normal in 2 dimensions has 0.909 of its sds: that s
  // solves E[10 r^2 / (8 s^2 + r^2)] = 2 for a chi-squared r^2.
  constexpr double narrowing = 0.909;
  EXPECT_NEAR(found.marginal_sd(0) / 10, narrowing, 4 * error);
  EXPECT_NEAR(found.marginal_sd(1) / 0.1, narrowing, 4 * error);
  EXPECT_NEAR(found.conditional_sd(1) / 0.06, narrowing, 4 * error);
}

TEST(MixtureFit, APaceBelowOneMovesPartOfTheWay) {
  const Window window = tilted_normal(1);
  MixtureFit fit(window.snapshots(), 2);
  Mixture whole{detail::Component(2)}, part = whole;
  fit.refit(whole, 1, 1);
  fit.refit(part, 1, 0.25);
  EXPECT_NEAR(part[0].mean()[1], 0.25 * whole[0].mean()[1], 1e-12);
  EXPECT_LT(whole[0].mean()[1], -2);
}

TEST(MixtureFit, AddsNoComponentToAWellAcceptedNormal) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Window window = tilted_normal(seed);
    MixtureFit fit(window.snapshots(), 2);
    Mixture mixture = fitted(fit);
    EXPECT_FALSE(fit.try_new_component(mixture, often)) << seed;
    EXPECT_EQ(mixture.size(), 1);
  }
}

TEST(MixtureFit, TheHeldOutChainsRejectAComponentWhereOneFitsExactly) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Window window = student(seed);
    MixtureFit fit(window.snapshots(), 2);
    Mixture mixture = fitted(fit);
    EXPECT_FALSE(fit.try_new_component(mixture, seldom)) << seed;
  }
}

TEST(MixtureFit, AddsAComponentForASecondMode) {
  constexpr int right_chains = 128;
  const Window window = two_modes(10, 0.25, right_chains);
  MixtureFit fit(window.snapshots(), 2);
  Mixture mixture = fitted(fit);
  ASSERT_TRUE(fit.try_new_component(mixture, seldom));
  fit.refit(mixture, 30, 1);
  ASSERT_EQ(mixture.size(), 2);
  std::ranges::sort(mixture, std::greater{}, &detail::Component::weight);
  const double error = 1 / std::sqrt(right_chains * fit_size.draws);
  EXPECT_NEAR(mixture[0].mean()[0], 0, 4 * error);
  EXPECT_NEAR(mixture[1].mean()[0], 10, 4 * error);
  EXPECT_NEAR(mixture[1].weight, 0.25, 4 * std::sqrt(0.25 * 0.75 / fit_points));
  EXPECT_DOUBLE_EQ(mixture[0].weight + mixture[1].weight, 1);
}

TEST(MixtureFit, AddsAComponentForAModeThatOneChainFound) {
  const Window window = two_modes(30, 0.5, 1);
  MixtureFit fit(window.snapshots(), 2);
  Mixture mixture = fitted(fit);
  ASSERT_TRUE(fit.try_new_component(mixture, often));
  const double sd = mixture.at(1).marginal_sd(0);
  fit.refit(mixture, 3, 1);
  EXPECT_NEAR(mixture.at(1).mean()[0], 30, 4 / std::sqrt(fit_size.draws));
  EXPECT_EQ(mixture[1].marginal_sd(0), sd) << "one chain must not set a component's shape";
}

TEST(MixtureFit, DropsAComponentThatExplainsNoPoint) {
  const Window window = tilted_normal(1);
  MixtureFit fit(window.snapshots(), 2);
  Mixture mixture = fitted(fit);
  mixture.emplace_back(2).mean()[1] = 1e6;
  mixture[0].weight = mixture[1].weight = 0.5;
  fit.refit(mixture, 1, 1);
  ASSERT_EQ(mixture.size(), 1);
  EXPECT_EQ(mixture[0].weight, 1);
}

}  // namespace
}  // namespace manychain::test

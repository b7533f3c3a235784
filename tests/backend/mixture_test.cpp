// The independence step, against the formulas of docs/random-numbers.md.
#include <array>
#include <numbers>

#include "frozen_chains.hpp"
#include "on_device.hpp"
#include "plan/plan.hpp"
#include "reference/reference.hpp"
#include "skewed_density.hpp"

namespace manychain::test {
namespace {

const reference::Mixture two_components = {
    {.weight = 0.3, .mean = {-1, 0, 3}, .factor = {1.5, 1, 1.2, 0, 0.2, 0.7}},
    {.weight = 0.7, .mean = {0.5, 1, 2.5}, .factor = {0.8, -0.5, 1, 0.1, 0, 0.4}}};

detail::MoveSetting independence_move() {
  detail::MoveSetting move{
      .method = detail::with_mixture(launch::Method{}.with(launch::Part::shape), launch::cycle)};
  for (const auto& [weight, mean, factor] : two_components) {
    // The library shares a tenth of the weight equally.
    move.mixture.push_back(component_with((weight - 0.05) / 0.9, mean, factor));
  }
  return move;
}

/// Under the mixture itself as the target, every step is accepted only if the kernel's density is
/// the documented one, and the chains then show the kernel's draws.
TEST_P(OnDevice, TheMixturesDrawsFollowItsDensity) {
  constexpr int chains = 1024, steps = 32;
  Callback mixture{.parameters = {{"a"}, {"b"}, {"c"}},
                   .evaluate = [](const double* points, std::size_t count, double* log_density) {
                     for (std::size_t i = 0; i < count; ++i) {
                       log_density[i] = reference::log_density(
                           two_components, {points + 3 * i, points + 3 * (i + 1)});
                     }
                   }};
  const auto device = backend();
  FrozenChains frozen(Target::from_callback(mixture), *device, independence_move(),
                      std::vector<double>(std::size_t{3} * chains));
  // If draws follow q, the mean of p / q over them is 1 for any density p: here, three normals.
  const std::array<std::array<double, 4>, 3> normals = {
      {{-1, 0, 3, 0.7}, {0.5, 1, 2.5, 0.4}, {0, 0, 3, 3}}};
  std::array<std::vector<double>, normals.size()> ratios;
  for (int step = 0; step < steps; ++step) {
    frozen.advance(1);
    for (int chain = 0; chain < chains; ++chain) {
      const std::vector<double> x = frozen.point(chain);
      for (std::size_t k = 0; k < normals.size(); ++k) {
        const double sd = normals[k][3];
        double log_p = -1.5 * std::log(2 * std::numbers::pi * sd * sd);
        for (int j = 0; j < 3; ++j) log_p -= 0.5 * std::pow((x[j] - normals[k][j]) / sd, 2);
        ratios[k].push_back(std::exp(log_p - reference::log_density(two_components, x)));
      }
    }
  }
  EXPECT_GT(frozen.acceptance(), 0.9999);
  for (const auto& ratio : ratios) EXPECT_LT(std::abs(z_score(ratio, 1)), 4.5);
  EXPECT_GT(std::abs(z_score(ratios[0], 1.1)), 4.5) << "a tenth more mass there would be missed";
}

TEST_P(OnDevice, IndependenceStepsFollowTheReference) {
#ifndef MANYCHAIN_HAS_REFERENCE
  GTEST_SKIP() << "the reference needs cuRAND's headers, and no CUDA toolkit was found";
#else
  constexpr int chains = 64, steps = 20;
  const auto device = backend();
  FrozenChains frozen(skewed_functor(), *device, independence_move(),
                      std::vector<double>(std::size_t{3} * chains, 1));
  reference::Chain chain{.log_density = skewed_density,
                         .dimension = 3,
                         .step_size = 0,
                         .uniform_steps = false,
                         .seed = FrozenChains::seed,
                         .number = 0};
  std::vector points(chains, reference::Point(3, 1));
  int accepted = 0;
  for (int t = 0; t < steps; ++t) {
    frozen.advance(1);
    for (int c = 0; c < chains; ++c) {
      chain.number = c;
      const auto [proposal, margin] = chain.independence_step(two_components, points[c], t);
      const reference::Point expected = margin > 0 ? proposal : points[c];
      points[c] = frozen.point(c);
      accepted += margin > 0 ? 1 : 0;
      // The noise and the mixture's density are made in float.
      for (int j = 0; j < 3 && std::abs(margin) > 1e-3; ++j) {
        EXPECT_NEAR(points[c][j], expected[j], 1e-3) << "chain " << c << ", step " << t;
      }
    }
  }
  EXPECT_GT(accepted, chains * steps / 10);
#endif
}

}  // namespace
}  // namespace manychain::test

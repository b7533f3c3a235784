#include "tuning/component.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

namespace manychain::test {
namespace {

using detail::Component;

/// L = [[2, 0], [3, 4]], whose covariance is [[4, 6], [6, 25]].
Component sheared() {
  Component component(2);
  component.reshape(std::array{4.0, 6.0, 25.0});
  return component;
}

TEST(Component, HasTheSpreadsAndDeterminantOfItsCovariance) {
  const Component component = sheared();
  EXPECT_DOUBLE_EQ(component.marginal_sd(0), 2);
  EXPECT_DOUBLE_EQ(component.marginal_sd(1), 5);
  EXPECT_DOUBLE_EQ(component.conditional_sd(0), std::sqrt(4 - 6.0 * 6 / 25));
  EXPECT_DOUBLE_EQ(component.conditional_sd(1), std::sqrt(25 - 6.0 * 6 / 4));
  EXPECT_DOUBLE_EQ(component.log_scale(), -std::log(8));
}

TEST(Component, WhiteningUndoesAShift) {
  Component component = sheared();
  component.shift(std::array{1.0, -2.0});
  EXPECT_DOUBLE_EQ(component.mean()[0], 2);
  EXPECT_DOUBLE_EQ(component.mean()[1], -5);
  std::array<double, 2> z{};
  component.whiten(component.mean().data(), z.data());
  EXPECT_DOUBLE_EQ(z[0], 1);
  EXPECT_DOUBLE_EQ(z[1], -2);
}

TEST(Component, ReshapingAndRescalingActInWhitenedCoordinates) {
  Component component = sheared();
  component.reshape(std::array{1.0, 1.0, 2.0});  // L becomes [[2, 0], [7, 4]]
  component.rescale(10);
  EXPECT_DOUBLE_EQ(component.marginal_sd(1), std::hypot(70, 40));
  EXPECT_DOUBLE_EQ(component.conditional_sd(1), 40);
  EXPECT_DOUBLE_EQ(component.log_scale(), -std::log(800));
}

TEST(Component, IgnoresACovarianceThatIsNotPositiveDefinite) {
  for (const double off_diagonal : {2.0, std::nan("")}) {
    Component component = sheared();
    component.reshape(std::array{1.0, off_diagonal, 1.0});
    EXPECT_EQ(component.marginal_sd(1), sheared().marginal_sd(1));
    EXPECT_EQ(component.log_scale(), sheared().log_scale());
  }
}

TEST(Component, IsDiagonalInManyDimensions) {
  constexpr int d = launch::max_dense_dimension + 1;
  Component component(d);
  std::vector<double> variances(d, 1);
  variances[1] = 0;
  variances[d - 1] = 9;
  component.reshape(variances);
  EXPECT_EQ(component.marginal_sd(1), 1);
  EXPECT_DOUBLE_EQ(component.marginal_sd(d - 1), 3);
  EXPECT_DOUBLE_EQ(component.conditional_sd(d - 1), 3);
  EXPECT_DOUBLE_EQ(component.log_scale(), -std::log(3));
}

TEST(Component, ASpectrumIsBoundedByEigenvaluesAndNotByEntries) {
  const std::array matrix{1.0, 0.5, 1.0};  // with eigenvalues 0.5 and 1.5
  const auto layout = Component(2).layout();
  EXPECT_TRUE(detail::has_spectrum_within(layout, matrix, 0.49, 1.51));
  EXPECT_FALSE(detail::has_spectrum_within(layout, matrix, 0.51, 1.51));
  EXPECT_FALSE(detail::has_spectrum_within(layout, matrix, 0.49, 1.49));
}

TEST(Component, OneWithNoWeightKeepsAShare) {
  detail::Mixture mixture(2, Component(1));
  mixture[1].weight = 0;
  EXPECT_GT(detail::floored_weight(mixture, 1), 0.01);
  EXPECT_DOUBLE_EQ(detail::floored_weight(mixture, 0) + detail::floored_weight(mixture, 1), 1);
}

}  // namespace
}  // namespace manychain::test

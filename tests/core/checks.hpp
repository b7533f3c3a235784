#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "flavours.hpp"

namespace core_test {

using Exact = long double;
using ExactValues = std::array<Exact, 4>;

inline constexpr double inf = HUGE_VAL, nan = NAN;

/// Calls `check` for each flavour that has this function.
template <class Check>
void for_flavours_with(const std::string& function, Check check) {
  static const std::vector<Flavour> flavours = [] {
    std::vector<Flavour> all;
    add_native_flavours(all);
    add_baseline_flavours(all);
    add_wide_flavours(all);
    add_dual_flavours(all);
    return all;
  }();
  static const std::string calling_sleef =
      " expm1 sin cos tanh erf erfc lgamma digamma floor pow pow_by_data atan2 student_t_lpdf "
      "gamma_lpdf inv_gamma_lpdf beta_lpdf neg_binomial_2_lpmf poisson_log_lpmf "
      "binomial_logit_lpmf ";
  for (const Flavour& flavour : flavours) {
    if (flavour.philox == nullptr && !flavour.functions.contains(function)) continue;
    if (!flavour.has_sleef && calling_sleef.find(' ' + function + ' ') != std::string::npos)
      continue;
    SCOPED_TRACE(function + " on " + flavour.name + " of " + std::to_string(flavour.width) +
                 (flavour.is_single ? " floats" : " doubles"));
    check(flavour);
  }
}

template <class Check>
void for_duals_with(const std::string& function, Check check) {
  int duals = 0;
  for_flavours_with(function, [&](const Flavour& flavour) {
    if (flavour.differentiate == nullptr) return;
    ++duals;
    check(flavour);
  });
  EXPECT_GT(duals, 0);
}

/// The derivative of `f` at `x`, by differences of the fourth order.
template <class F>
Exact difference(F f, Exact x, Exact h) {
  return (8 * (f(x + h) - f(x - h)) - (f(x + 2 * h) - f(x - 2 * h))) / (12 * h);
}

/// Where an argument is drawn from.
struct Range {
  enum Kind { linear, logarithmic, whole };

  double low, high;
  Kind kind = linear;

  double operator()(std::mt19937_64& random) const {
    const double u = std::uniform_real_distribution()(random);
    if (kind == logarithmic) return low * std::pow(high / low, u);
    return kind == whole ? std::floor(std::lerp(low, high + 1, u)) : std::lerp(low, high, u);
  }
};

/// The largest error over random arguments, in epsilons times `floor` plus the exact value's size.
inline double worst_error(const Flavour& flavour, const std::string& function,
                          Exact (*exact)(ExactValues), const std::vector<Range>& ranges,
                          double floor) {
  std::mt19937_64 random(1);
  double worst = 0;
  for (int point = 0; point < 400; ++point) {
    Values x{};
    for (std::size_t i = 0; i < ranges.size(); ++i) x[i] = flavour.rounded(ranges[i](random));
    const Exact truth = exact({x[0], x[1], x[2], x[3]});
    const double value = flavour(function, x)[0];
    if (value == truth) continue;
    const double error = static_cast<double>(std::abs(value - truth) /
                                             (flavour.epsilon() * (floor + std::abs(truth))));
    worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
  }
  return worst;
}

/// Compares the derivatives by each argument that is not whole with differences of `exact`. One
/// from a logarithmic range is taken by its logarithm.
inline void expect_slopes(const std::string& function, Exact (*exact)(ExactValues),
                          const std::vector<Range>& ranges, double floor) {
  for_duals_with(function, [&](const Flavour& flavour) {
    std::mt19937_64 random(3);
    int compared = 0;
    for (int point = 0; point < 40; ++point) {
      Values x{};
      for (std::size_t i = 0; i < ranges.size(); ++i) x[i] = flavour.rounded(ranges[i](random));
      for (int by = 0; by < std::ssize(ranges); ++by) {
        if (ranges[by].kind == Range::whole) continue;
        const double unit = ranges[by].kind == Range::logarithmic ? x[by] : 1;
        const auto along = [&](Exact moved) {
          ExactValues at{x[0], x[1], x[2], x[3]};
          at[by] = moved;
          return exact(at);
        };
        const Exact value = along(x[by]);
        if (!std::isfinite(value)) continue;
        const Exact truth = unit * difference(along, x[by], 1e-5 * unit);
        ASSERT_NEAR(unit * flavour.slopes(function, x, by)[0], truth,
                    (1e-9 + 32 * flavour.epsilon()) * (floor + std::abs(value) + std::abs(truth)))
            << "by argument " << by << " at " << x[0] << ", " << x[1] << ", " << x[2];
        ++compared;
      }
    }
    EXPECT_GE(compared, 40);
  });
}

struct SlopeAt {
  const char* function;
  Values arguments;
  int by;
  double slope;
};

inline void expect_slopes_at(const std::vector<SlopeAt>& points) {
  for (const SlopeAt& point : points) {
    for_duals_with(point.function, [&](const Flavour& flavour) {
      const double slope = flavour.slopes(point.function, point.arguments, point.by)[0];
      EXPECT_TRUE(slope == point.slope ||
                  std::abs(slope / point.slope - 1) < 32 * flavour.epsilon())
          << slope << ", not " << point.slope << ", by argument " << point.by << " at "
          << point.arguments[0] << ", " << point.arguments[1] << ", " << point.arguments[2];
    });
  }
}

struct Edge {
  const char* function;
  Values arguments;
  double value;
};

inline void expect_edges(const std::vector<Edge>& edges) {
  for (const Edge& edge : edges) {
    for_flavours_with(edge.function, [&](const Flavour& flavour) {
      const double value = flavour(edge.function, edge.arguments)[0];
      EXPECT_TRUE(value == edge.value || (std::isnan(value) && std::isnan(edge.value)) ||
                  std::abs(value / edge.value - 1) < 32 * flavour.epsilon())
          << value << ", not " << edge.value << ", at " << edge.arguments[0] << ", "
          << edge.arguments[1] << ", " << edge.arguments[2];
    });
  }
}

}  // namespace core_test

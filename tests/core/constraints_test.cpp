#include <cfloat>

#include "checks.hpp"

namespace core_test {
namespace {

// See round_trip in flavours.cpp. Arguments 3 and 4 are the lower and upper bounds.
constexpr int coordinates_again = 4, log_determinant = 7, is_rejected = 8;
constexpr std::array constraint_names = {
    "lower", "upper", "between", "ordered", "positive_ordered", "simplex"};

ExactValues constrained(const std::string& name, const std::array<Exact, 3>& x, Exact low,
                        Exact high) {
  ExactValues y{};
  Exact rest = 1;
  for (int i = 0; i < 3; ++i) {
    const Exact e = std::exp(x[i]);
    if (name == "lower") y[i] = low + e;
    if (name == "upper") y[i] = high - e;
    if (name == "between") y[i] = (low + high * e) / (1 + e);
    if (name == "ordered") y[i] = i == 0 ? x[0] : y[i - 1] + e;
    if (name == "positive_ordered") y[i] = i == 0 ? e : y[i - 1] + e;
    if (name == "simplex") y[3] = rest -= y[i] = rest * e / (e + 3 - i);
  }
  return y;
}

/// By differences. Every map is triangular, so its diagonal gives the determinant.
Exact log_volume_ratio(const std::string& name, const std::array<Exact, 3>& x, Exact low,
                       Exact high) {
  Exact sum = 0;
  for (int i = 0; i < 3; ++i) {
    const auto along = [&](Exact moved) {
      auto at = x;
      at[i] = moved;
      return constrained(name, at, low, high)[i];
    };
    sum += std::log(std::abs(difference(along, x[i], 1e-3)));
  }
  return sum;
}

TEST(Constraints, ValuesJacobiansAndRoundTrips) {
  for (const char* name : constraint_names) {
    for_flavours_with(name, [&](const Flavour& flavour) {
      std::mt19937_64 random(4);
      for (int point = 0; point < 50; ++point) {
        Values x{0, 0, 0, -1.5, 4.25};
        for (int i = 0; i < 3; ++i) x[i] = flavour.rounded(Range{-3, 3}(random));
        const Values y = flavour(name, x);
        const ExactValues truth = constrained(name, {x[0], x[1], x[2]}, x[3], x[4]);
        for (int i = 0; i < 4; ++i) {
          ASSERT_NEAR(y[i], truth[i], 8 * flavour.epsilon() * (1 + std::abs(y[i])));
        }
        for (int i = 0; i < 3; ++i) {
          ASSERT_NEAR(y[coordinates_again + i], x[i], 1000 * flavour.epsilon());
        }
        ASSERT_NEAR(y[log_determinant], log_volume_ratio(name, {x[0], x[1], x[2]}, x[3], x[4]),
                    1e-9 + 32 * flavour.epsilon());
        ASSERT_EQ(y[is_rejected], 0);
      }
    });
  }
}

/// By the coordinates and by the upper bound, which is a real. The first two points put a logistic
/// function at 0, for `between` and for `simplex`.
TEST(Constraints, HaveTheSlopesOfTheirValuesAndJacobians) {
  const std::vector<Values> points = {{0, 0, 0, -1.5, 4.25},
                                      {std::log(3), std::log(2), 0, -1.5, 4.25},
                                      {0.5, -2, 1.25, -1.5, 4.25}};
  for (const char* name : constraint_names) {
    for_duals_with(name, [&](const Flavour& flavour) {
      for (const Values& x : points) {
        for (const int by : {0, 1, 2, 4}) {
          const Values slopes = flavour.slopes(name, x, by);
          for (const int result : {0, 1, 2, 3, log_determinant}) {
            const auto along = [&](Exact moved) {
              std::array<Exact, 5> at{x[0], x[1], x[2], x[3], x[4]};
              at[by] = moved;
              const std::array coordinates{at[0], at[1], at[2]};
              return result == log_determinant
                         ? log_volume_ratio(name, coordinates, at[3], at[4])
                         : constrained(name, coordinates, at[3], at[4])[result];
            };
            EXPECT_NEAR(slopes[result], difference(along, x[by], 1e-3),
                        1e-9 + 32 * flavour.epsilon())
                << "result " << result << " by argument " << by << " at " << x[0];
          }
          for (int i = 0; i < 3; ++i) {
            EXPECT_NEAR(slopes[coordinates_again + i], i == by ? 1 : 0, 1000 * flavour.epsilon());
          }
        }
      }
    });
  }
}

/// Far out a value may round onto its bound; the point must then be rejected, never NaN.
TEST(Constraints, ExtremeCoordinatesAreUsableOrRejected) {
  for (const std::string name : constraint_names) {
    for_flavours_with(name, [&](const Flavour& flavour) {
      for (const double far : {-1e30, -1e3, -100.0, -32.0, 32.0, 100.0, 1e3, 1e30}) {
        const Values y = flavour(name, {0.5, far, 0.5, 0, 100});
        if (std::abs(far) >= 1e3) {
          EXPECT_EQ(y[is_rejected], 1) << far;
        }
        if (y[is_rejected] != 0) continue;
        for (int i = 0; i <= log_determinant; ++i) EXPECT_TRUE(std::isfinite(y[i])) << far;
      }
    });
  }
}

TEST(Constraints, AnInfiniteOrHugeBoundIsNotMeasuredFrom) {
  struct Case {
    const char* name;
    double low, high, value, log_slope;
  };
  const double x = 0.75, gap = std::exp(x), p = gap / (1 + gap);
  for (const Case& each : std::vector<Case>{
           {"lower", -inf, 0, x, 0},
           {"lower", -1e20, 0, x, 0},
           {"upper", 0, inf, x, 0},
           {"between", -inf, inf, x, 0},
           {"between", 2, inf, 2 + gap, x},
           {"between", -1e30, 2, 2 - gap, x},
           {"between_data", -3e16, 1e12, x, 0},
           {"between_data", -DBL_MAX, DBL_MAX, x, 0},
           {"between_data", 0, 1e30, gap, x},
           {"between_data", -inf, 1, 1 - gap, x},
           // These are ordinary.
           {"between_data", 0, 1e15, 1e15 * p, std::log(1e15 * p * (1 - p))},
           {"between_data", 1e20, 2e20, 1e20 * (1 + p), std::log(1e20 * p * (1 - p))}}) {
    SCOPED_TRACE(testing::PrintToString(std::pair(each.low, each.high)));
    for_flavours_with(each.name, [&](const Flavour& flavour) {
      const Values y = flavour(each.name, {x, x, x, each.low, each.high});
      EXPECT_NEAR(y[0] / each.value, 1, 32 * flavour.epsilon());
      EXPECT_NEAR(y[coordinates_again], x, 1000 * flavour.epsilon());
      EXPECT_NEAR(y[log_determinant], 3 * each.log_slope, 1000 * flavour.epsilon());
      EXPECT_EQ(y[is_rejected], 0);
    });
  }
}

TEST(Constraints, AHugeBoundStillRejectsWhatLiesBeyond) {
  for_flavours_with("between_data", [](const Flavour& flavour) {
    for (const Values& x : {Values{0, 2e12, 0, -1e20, 1e12}, Values{0, 50, 0, 0, 1e20}}) {
      const Values y = flavour("between_data", x);
      EXPECT_EQ(y[is_rejected], 1);
      EXPECT_EQ(y[coordinates_again + 1], inf);
    }
  });
}

}  // namespace
}  // namespace core_test

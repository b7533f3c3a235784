#include <boost/math/special_functions/digamma.hpp>

#include "checks.hpp"

namespace core_test {
namespace {

struct FunctionCase {
  const char* name;
  Exact (*exact)(ExactValues);
  std::vector<Range> ranges;
  double epsilons;
  double floor = 0;  ///< 1 where the function crosses 0 by cancellation
};

#define EXACTLY(expression) [](ExactValues x) -> Exact { return expression; }

std::vector<FunctionCase> function_cases() {
  constexpr Range both{-20, 20}, positive{1e-18, 1e18, Range::logarithmic}, small{-3, 3};
  return {{"expm1", EXACTLY(std::expm1(x[0])), {both}, 2},
          {"sqrt", EXACTLY(std::sqrt(x[0])), {positive}, 1},
          {"abs", EXACTLY(std::abs(x[0])), {both}, 0},
          {"sin", EXACTLY(std::sin(x[0])), {both}, 4},
          {"cos", EXACTLY(std::cos(x[0])), {both}, 4},
          {"tanh", EXACTLY(std::tanh(x[0])), {small}, 4},
          {"erf", EXACTLY(std::erf(x[0])), {small}, 3},
          {"erfc", EXACTLY(std::erfc(x[0])), {{-3, 8}}, 4},
          {"lgamma", EXACTLY(std::lgamma(x[0])), {{1e-3, 1e6, Range::logarithmic}}, 3, 1},
          {"floor", EXACTLY(std::floor(x[0])), {both}, 0},
          {"square", EXACTLY(x[0] * x[0]), {both}, 1},
          {"logit", EXACTLY(std::log(x[0]) - std::log1p(-x[0])), {{0, 1}}, 3, 1},
          {"inv_logit", EXACTLY(std::exp(x[0]) / (1 + std::exp(x[0]))), {both}, 3},
          {"log1p_exp", EXACTLY(std::log1p(std::exp(x[0]))), {{-60, 60}}, 3},
          {"pow", EXACTLY(std::pow(x[0], x[1])), {{0.1, 9}, small}, 2},
          {"pow_by_data", EXACTLY(std::pow(x[0], x[1])), {small, {-3, 7, Range::whole}}, 4},
          {"atan2", EXACTLY(std::atan2(x[0], x[1])), {both, both}, 4},
          {"min", EXACTLY(std::min(x[0], x[1])), {both, both}, 0},
          {"max", EXACTLY(std::max(x[0], x[1])), {both, both}, 0},
          {"log_sum_exp", EXACTLY(std::log(std::exp(x[0]) + std::exp(x[1]))), {both, both}, 3, 1},
          {"log_mix",
           EXACTLY(std::log(x[0] * std::exp(x[1]) + (1 - x[0]) * std::exp(x[2]))),
           {{0, 1}, both, both},
           8,
           1},
          {"select",
           EXACTLY((x[0] < 0 && x[1] < 0) || x[2] == 1 ? x[1] : 7),
           {both, both, {0, 3, Range::whole}},
           0}};
}

TEST(Functions, MatchLongDouble) {
  for (const FunctionCase& f : function_cases()) {
    for_flavours_with(f.name, [&](const Flavour& flavour) {
      EXPECT_LE(worst_error(flavour, f.name, f.exact, f.ranges, f.floor), f.epsilons);
    });
  }
}

TEST(Functions, HaveTheSlopesOfLongDouble) {
  for (const FunctionCase& f : function_cases()) expect_slopes(f.name, f.exact, f.ranges, 1);
  expect_slopes("exp", EXACTLY(std::exp(x[0])), {{-20, 20}}, 0);
  expect_slopes("log", EXACTLY(std::log(x[0])), {{1e-18, 1e18, Range::logarithmic}}, 0);
  expect_slopes("log1p", EXACTLY(std::log1p(x[0])), {{-0.9, 9}}, 0);
}

TEST(Functions, HaveTheRightSlopesAtKinksAndLimits) {
  expect_slopes_at({{"square", {2}, 0, 4},
                    {"exp", {2}, 0, std::exp(2)},
                    {"positive_part", {2}, 0, 1},
                    {"positive_part", {-2}, 0, 0},
                    // The idle side has a slope of NaN, and then of infinity.
                    {"guarded_root", {-2}, 0, 1},
                    {"guarded_root", {0}, 0, 1},
                    {"sqrt", {0}, 0, inf},
                    {"sqrt", {0}, 1, 0},
                    {"abs", {0}, 0, 0},
                    {"min", {1, 1}, 0, 0.5},
                    {"min", {1, 1}, 1, 0.5},
                    {"max", {1, 1}, 0, 0.5},
                    {"max", {1, 1}, 1, 0.5},
                    {"max", {1, -inf}, 0, 1},
                    {"pow", {0, 0}, 0, 0},
                    {"pow", {0, 1}, 0, 1},
                    {"pow", {0, 2.5}, 0, 0},
                    {"pow", {0, 2.5}, 1, 0},
                    {"pow_by_data", {-2, 5}, 0, 80},
                    {"tanh", {20}, 0, 4 * std::exp(-40)},
                    {"inv_logit", {-1e4}, 0, 0},
                    {"log_inv_logit", {-60}, 0, 1},
                    {"log1p_exp", {0}, 0, 0.5},
                    {"log1p_exp", {1e4}, 0, 1},
                    {"log1p_exp", {-inf}, 0, 0},
                    {"log_sum_exp", {3, 3}, 0, 0.5},
                    {"log_sum_exp", {-inf, 2}, 0, 0},
                    {"log_sum_exp", {-inf, 2}, 1, 1},
                    {"log_sum_exp", {-inf, -inf}, 1, 0.5},
                    {"log_mix", {0, 5, 2}, 2, 1},
                    {"log_mix", {0, 5, 2}, 1, 0},
                    {"log_mix", {0, 5, 2}, 0, std::expm1(3)},
                    {"log_mix", {1, 5, 2}, 0, -std::expm1(-3)},
                    {"log_mix", {0, -inf, 2}, 0, -1},
                    {"log_mix", {0.25, -1e4, 2}, 0, -4.0 / 3}});
}

TEST(Functions, DigammaMatchesBoost) {
  for_flavours_with("digamma", [](const Flavour& flavour) {
    const auto exact = EXACTLY(boost::math::digamma(x[0]));
    for (const Range range : {Range{1e-30, 1e30, Range::logarithmic}, {0, 12}, {-30, 0}}) {
      EXPECT_LE(worst_error(flavour, "digamma", exact, {range}, 3), 4) << "from " << range.low;
    }
  });
  expect_edges({{"digamma", {0}, -inf}, {"digamma", {inf}, inf}, {"digamma", {nan}, nan}});
}

TEST(Functions, ExpAndLogAreWithinTwoUlps) {
  constexpr Range tiny{1e-30, 1, Range::logarithmic};
  const std::vector<FunctionCase> cases = {
      {"exp", EXACTLY(std::exp(x[0])), {{-707, 709.7}, {-80, 80}, {-1, 1}, tiny}, 2},
      {"log",
       EXACTLY(std::log(x[0])),
       {{5e-324, 1e-290, Range::logarithmic},
        tiny,
        {1, 1e308, Range::logarithmic},
        {0.5, 2},
        {0.999, 1.001}},
       2},
      {"log1p",
       EXACTLY(std::log1p(x[0])),
       {{-1, 2}, tiny, {-1e-30, -1, Range::logarithmic}, {1, 1e30, Range::logarithmic}},
       2}};
  for (const FunctionCase& f : cases) {
    for_flavours_with(f.name, [&](const Flavour& flavour) {
      std::mt19937_64 random(2);
      double worst = 0;
      for (int point = 0; point < 20000; ++point) {
        const double x = flavour.rounded(f.ranges[point % f.ranges.size()](random));
        const Exact truth = f.exact({x});
        if (flavour.is_single && !std::isnormal(static_cast<float>(truth))) continue;
        const double ulp = std::ldexp(flavour.epsilon(), std::ilogb(truth));
        const double error = static_cast<double>(std::abs(flavour(f.name, {x})[0] - truth) / ulp);
        worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
      }
      EXPECT_LE(worst, f.epsilons);
    });
  }
}

TEST(Functions, KeepTheirLimitsAndNans) {
  expect_edges({{"exp", {-inf}, 0},
                {"exp", {-1e30}, 0},
                {"exp", {0}, 1},
                {"exp", {710}, inf},
                {"exp", {inf}, inf},
                {"log", {0}, -inf},
                {"log", {-0.0}, -inf},
                {"log", {1}, 0},
                {"log", {-1}, nan},
                {"log", {inf}, inf},
                {"log1p", {-1}, -inf},
                {"log1p", {-2}, nan},
                {"log1p", {inf}, inf},
                {"sqrt", {-1}, nan},
                {"logit", {0}, -inf},
                {"logit", {1}, inf},
                {"inv_logit", {-inf}, 0},
                {"inv_logit", {inf}, 1},
                {"log1p_exp", {-inf}, 0},
                {"log1p_exp", {1e4}, 1e4},
                {"pow_by_data", {9, 0.5}, 3},
                {"log_sum_exp", {-inf, -inf}, -inf},
                {"log_sum_exp", {-inf, 2}, 2},
                {"log_sum_exp", {inf, inf}, inf},
                {"log_sum_exp", {-1e4, -1e4}, -1e4 + std::log(2)},
                {"log_mix", {0, 5, 2}, 2},
                {"log_mix", {1, 5, 2}, 5}});
  for (const char* name : {"exp", "log", "log1p", "expm1", "sqrt", "abs", "sin", "cos", "tanh",
                           "erf", "erfc", "lgamma", "floor", "logit", "inv_logit", "log1p_exp"}) {
    expect_edges({{name, {nan}, nan}});
  }
  for (const char* name : {"pow", "atan2", "min", "max", "log_sum_exp"}) {
    expect_edges({{name, {nan, 2}, nan}, {name, {2, nan}, nan}});
  }
}

}  // namespace
}  // namespace core_test

// The densities at extreme arguments, against their textbook formulas in 100 digits.
#include <boost/math/special_functions/gamma.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <cfloat>

#include "checks.hpp"

namespace core_test {
namespace {

using Wide = boost::multiprecision::cpp_bin_float_100;
using Point = std::vector<Wide>;
using Points = std::vector<std::vector<double>>;

Wide lg(const Wide& x) { return boost::math::lgamma(x); }
Wide log_pi() { return log(boost::math::constants::pi<Wide>()); }

Wide normal(const Point& x) {
  return -pow((x[0] - x[1]) / x[2], 2) / 2 - log(2 * x[2] * x[2]) / 2 - log_pi() / 2;
}
Wide lognormal(const Point& x) { return normal({log(x[0]), x[1], x[2]}) - log(x[0]); }
Wide student_t(const Point& x) {
  const Wide &nu = x[1], z = (x[0] - x[2]) / x[3];
  return lg((nu + 1) / 2) - lg(nu / 2) - (log(nu) + log_pi()) / 2 - log(x[3]) -
         (nu + 1) / 2 * log(1 + z * z / nu);
}
Wide cauchy(const Point& x) { return student_t({x[0], 1, x[1], x[2]}); }
Wide logistic(const Point& x) {
  const Wide z = abs(x[0] - x[1]) / x[2];
  return -z - log(x[2]) - 2 * log(1 + exp(-std::min(z, Wide(300))));
}
Wide laplace(const Point& x) { return -abs(x[0] - x[1]) / x[2] - log(2 * x[2]); }
Wide uniform(const Point& x) { return -log(x[2] - x[1]); }
Wide gamma(const Point& x) { return x[1] * log(x[2] * x[0]) - x[2] * x[0] - lg(x[1]) - log(x[0]); }
Wide exponential(const Point& x) { return gamma({x[0], 1, x[1]}); }
Wide inv_gamma(const Point& x) { return gamma({1 / x[0], x[1], x[2]}) - 2 * log(x[0]); }
Wide weibull(const Point& x) {
  const Wide power = x[1] * log(x[0] / x[2]);
  return log(x[1] / x[0]) + power - exp(power);
}
Wide beta(const Point& x) {
  return (x[1] - 1) * log(x[0]) + (x[2] - 1) * log(1 - x[0]) + lg(x[1] + x[2]) - lg(x[1]) -
         lg(x[2]);
}
Wide log_choose(const Wide& n, const Wide& k) { return lg(n + 1) - lg(k + 1) - lg(n - k + 1); }
Wide binomial(const Point& x) {
  return log_choose(x[1], x[0]) + x[0] * log(x[2]) + (x[1] - x[0]) * log(1 - x[2]);
}
Wide binomial_logit(const Point& x) {
  return log_choose(x[1], x[0]) + x[0] * x[2] - x[1] * log(1 + exp(x[2]));
}
Wide poisson(const Point& x) { return x[0] * log(x[1]) - x[1] - lg(x[0] + 1); }
Wide poisson_log(const Point& x) { return poisson({x[0], exp(x[1])}); }
Wide neg_binomial(const Point& x) {
  const Wide &n = x[0], &mu = x[1], &phi = x[2];
  return lg(n + phi) - lg(phi) - lg(n + 1) + n * log(mu / (mu + phi)) + phi * log(phi / (mu + phi));
}

// The middle ones lie on each side of the switches between formulas.
constexpr std::array shapes = {1e-20, 0.5, 127.0, 129.0, 4095.0, 4097.0, 1e8, 1e15, 1e25};
constexpr std::array counts = {0.0, 3.0, 127.0, 128.0, 65535.0, 65536.0, 1e9, 1e15};
constexpr std::array scales = {1e-200, 1e-30, 1.0, 1e30, 1e200};

/// Factors that move the mean of `size` events by about an sd, and far into each tail.
std::array<double, 4> factors(double size) {
  return {1 + 0.9 / std::sqrt(1 + size), 0.3, 1e-6, 1e5};
}

Points for_locations() {
  Points points;
  for (const double scale : scales) {
    for (const double z : {0.4, -1e9, 1e25, 1e100}) points.push_back({z * scale, scale, 2 * scale});
  }
  points.push_back({1e100, 0, 1e-100});
  return points;
}

Points for_student_t() {
  Points points;
  for (const std::vector<double>& x : for_locations()) {
    for (const double nu : {1e-10, 3.0, 199.0, 201.0, 1e30})
      points.push_back({x[0], nu, x[1], x[2]});
  }
  return points;
}

Points for_gamma(bool is_inverse) {
  Points points;
  for (const double shape : shapes) {
    for (const double factor : factors(shape)) {
      for (const double y : {1e-30, 3.0, 1e30}) {
        points.push_back({y, shape, factor * shape * (is_inverse ? y : 1 / y)});
      }
    }
  }
  return points;
}

Points for_weibull() {
  Points points;
  for (const double shape : shapes) {
    for (const double y : scales) points.push_back({y, shape, y * (1 + 1 / (1 + shape))});
  }
  return points;
}

Points for_beta() {
  Points points;
  for (const double a : shapes) {
    for (const double b : shapes) {
      const double odds = a / b * factors(std::min(a, b))[0];
      for (const double y : {odds / (1 + odds), 1e-9}) {
        if (y < 1 - 1e-6) points.push_back({y, a, b});
      }
    }
  }
  return points;
}

Points for_binomial(bool is_logit) {
  Points points;
  for (const double n : counts) {
    for (const double failures : counts) {
      const double odds = (n + 0.5) / (failures + 0.5) * factors(std::min(n, failures))[0];
      for (const double at : {odds, 1e-7}) {
        if (is_logit) points.push_back({n, n + failures, std::log(at)});
        if (!is_logit && at < 1e6) points.push_back({n, n + failures, at / (1 + at)});
      }
    }
  }
  if (is_logit) points.insert(points.end(), {{5e8, 1e9, -2000}, {5e8, 1e9, 2000}, {0, 1e9, -2000}});
  return points;
}

Points for_poisson(bool is_log) {
  Points points;
  for (const double n : counts) {
    for (const double factor : factors(n)) {
      points.push_back({n, is_log ? std::log(factor * (n + 0.5)) : factor * (n + 0.5)});
    }
  }
  return points;
}

Points for_neg_binomial() {
  Points points;
  for (const std::vector<double>& x : for_poisson(false)) {
    for (const double phi : {1e-10, 2.0, 129.0, 4095.0, 1e12, 1e30})
      points.push_back({x[0], x[1], phi});
  }
  return points;
}

struct ExtremeCase {
  const char* name;
  Wide (*exact)(const Point&);
  Points points;
  int counts = 0;  ///< the leading arguments that are data
};

std::vector<ExtremeCase> extreme_cases() {
  return {{"normal_lpdf", normal, for_locations()},
          {"cauchy_lpdf", cauchy, for_locations()},
          {"logistic_lpdf", logistic, for_locations()},
          {"double_exponential_lpdf", laplace, for_locations()},
          {"student_t_lpdf", student_t, for_student_t()},
          {"lognormal_lpdf",
           lognormal,
           {{1e-30, -69, 0.1}, {1e30, 0, 1e-3}, {1e300, 0, 1e200}, {2, 0, 1e30}}},
          {"uniform_lpdf",
           uniform,
           {{0, -DBL_MAX, DBL_MAX}, {0, -FLT_MAX, FLT_MAX}, {0, -1e-30, 1e-30}}},
          {"exponential_lpdf", exponential, {{1e-30, 1e30}, {1e30, 1e-30}, {1e-200, 1e-200}}},
          {"gamma_lpdf", gamma, for_gamma(false)},
          {"inv_gamma_lpdf", inv_gamma, for_gamma(true)},
          {"weibull_lpdf", weibull, for_weibull()},
          {"beta_lpdf", beta, for_beta()},
          {"binomial_lpmf", binomial, for_binomial(false), 2},
          {"binomial_logit_lpmf", binomial_logit, for_binomial(true), 2},
          {"poisson_lpmf", poisson, for_poisson(false), 1},
          {"poisson_log_lpmf", poisson_log, for_poisson(true), 1},
          {"neg_binomial_2_lpmf", neg_binomial, for_neg_binomial(), 1}};
}

/// What a density is at a point, and how far the rounding of the point itself moves that.
struct Truth {
  Values arguments{};
  double value = 0, sensitivity = 0;
  Values slopes{};  ///< by the logarithm of each argument
};

/// Empty where the precision cannot hold the arguments or the result.
std::optional<Truth> truth_at(const ExtremeCase& f, const std::vector<double>& given,
                              bool is_single) {
  const double largest = is_single ? FLT_MAX : DBL_MAX, least = is_single ? FLT_MIN : DBL_MIN;
  Truth truth;
  Point x;
  for (int i = 0; const double argument : given) {
    if (std::abs(argument) > largest || (argument != 0 && std::abs(argument) < least)) return {};
    truth.arguments[i] = is_single && i >= f.counts ? static_cast<float>(argument) : argument;
    x.emplace_back(truth.arguments[i++]);
  }
  const Wide value = f.exact(x), nudge = 1e-45;
  truth.value = static_cast<double>(value);
  if (std::abs(truth.value) > largest / 1e3) return {};
  for (int by = f.counts; by < std::ssize(x); ++by) {
    Point moved = x;
    moved[by] *= 1 + nudge;
    truth.slopes[by] = static_cast<double>((f.exact(moved) - value) / nudge);
    truth.sensitivity += std::abs(truth.slopes[by]);
  }
  return truth;
}

class Extremes : public testing::TestWithParam<ExtremeCase> {};

TEST_P(Extremes, KeepTheirDigits) {
  const ExtremeCase& f = GetParam();
  for (const bool is_single : {false, true}) {
    const double cancelling = is_single ? 2e-3 : 1e-9;  // what the usual terms may lose
    int compared = 0;
    for (const std::vector<double>& point : f.points) {
      const std::optional<Truth> truth = truth_at(f, point, is_single);
      if (!truth) continue;
      SCOPED_TRACE(testing::PrintToString(point));
      ++compared;
      for_flavours_with(f.name, [&](const Flavour& flavour) {
        if (flavour.is_single != is_single) return;
        const double size = std::abs(truth->value) + truth->sensitivity;
        EXPECT_NEAR(flavour(f.name, truth->arguments)[0], truth->value,
                    cancelling + 64 * flavour.epsilon() * size);
      });
    }
    EXPECT_GT(5 * compared, std::ssize(f.points));
  }
}

INSTANTIATE_TEST_SUITE_P(Densities, Extremes, testing::ValuesIn(extreme_cases()),
                         [](const auto& each) { return each.param.name; });

TEST(Densities, KeepTheirSlopesAtLargeShapes) {
  const std::vector<ExtremeCase> cases = {
      {"gamma_lpdf", gamma, {{3, 1e8, 3.333e7}, {3, 1e8, 1}}},
      {"inv_gamma_lpdf", inv_gamma, {{3, 1e8, 3.001e8}}},
      {"beta_lpdf", beta, {{1e-12, 3, 2e12}, {0.2501, 1e8, 3e8}, {0.999, 1e4, 1}}},
      {"weibull_lpdf", weibull, {{1e30, 1e5, 1.00001e30}}},
      {"student_t_lpdf", student_t, {{1e100, 3, 1e-100, 1e-100}}},
      {"binomial_lpmf", binomial, {{0, 1e15, 1e-15}, {1e8, 4e8, 0.2501}}, 2},
      {"binomial_logit_lpmf", binomial_logit, {{1e8, 4e8, 1e-300}, {1e8, 4e8, -800}}, 2},
      {"poisson_lpmf", poisson, {{1e8, 1.0001e8}}, 1},
      {"poisson_log_lpmf", poisson_log, {{1e8, 18.42}}, 1},
      {"neg_binomial_2_lpmf",
       neg_binomial,
       {{1e8, 2e8, 3}, {1e8, 1.0001e8, 1e9}, {3, 2, 1e12}},
       1}};
  for (const ExtremeCase& f : cases) {
    for (const std::vector<double>& point : f.points) {
      const Truth truth = truth_at(f, point, false).value();
      for_duals_with(f.name, [&](const Flavour& flavour) {
        for (int by = f.counts; !flavour.is_single && by < std::ssize(point); ++by) {
          EXPECT_NEAR(point[by] * flavour.slopes(f.name, truth.arguments, by)[0], truth.slopes[by],
                      1e-9 * (1 + std::abs(truth.slopes[by])))
              << "by argument " << by << " at " << testing::PrintToString(point);
        }
      });
    }
  }
}

TEST(Densities, KeepTheirEdgesAtExtremeArguments) {
  expect_edges({{"bernoulli_lpmf", {0, 0x1p-70}, -0x1p-70},
                {"gamma_lpdf", {0, 1e9, 1}, -inf},
                {"gamma_lpdf", {1, 1e9, -1}, -inf},
                {"gamma_lpdf", {nan, 1e9, 1}, nan},
                {"inv_gamma_lpdf", {inf, 1e9, 1}, -inf},
                {"beta_lpdf", {0, 1, 1e9}, std::log(1e9)},
                {"beta_lpdf", {1, 1e9, 1e9}, -inf},
                {"beta_lpdf", {nan, 1e9, 1e9}, nan},
                {"binomial_lpmf", {0, 1e9, 0}, 0},
                {"binomial_lpmf", {1e9, 1e9, 1}, 0},
                {"binomial_lpmf", {1, 1e9, 0}, -inf},
                {"binomial_lpmf", {1e9 + 1, 1e9, 0.5}, -inf},
                {"binomial_logit_lpmf", {1, 1e9, inf}, -inf},
                {"binomial_logit_lpmf", {1, 1e9, nan}, nan},
                {"poisson_lpmf", {1e9, 0}, -inf},
                {"poisson_lpmf", {1e9 + 0.5, 1e9}, -inf},
                {"poisson_log_lpmf", {1e9, -inf}, -inf},
                {"neg_binomial_2_lpmf", {1e9, nan, 1}, nan}});
}

}  // namespace
}  // namespace core_test

#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/cauchy.hpp>
#include <boost/math/distributions/exponential.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/inverse_gamma.hpp>
#include <boost/math/distributions/laplace.hpp>
#include <boost/math/distributions/logistic.hpp>
#include <boost/math/distributions/lognormal.hpp>
#include <boost/math/distributions/negative_binomial.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/distributions/uniform.hpp>
#include <boost/math/distributions/weibull.hpp>
#include <filesystem>
#include <fstream>
#include <numbers>
#include <set>

#include "checks.hpp"

namespace core_test {
namespace {

struct DensityCase {
  const char* name;
  Exact (*exact)(ExactValues);
  std::vector<Range> ranges;
  double cancelling = 4;  ///< the size of the terms that may cancel
};

#define BOOST_DENSITY(name, ...)                                                      \
  [](ExactValues x) {                                                                 \
    return std::log(pdf(boost::math::name##_distribution<Exact>(__VA_ARGS__), x[0])); \
  }

Exact probability_of(Exact log_odds) { return 1 / (1 + std::exp(-log_odds)); }

Exact student_t(ExactValues x) {
  const boost::math::students_t_distribution<Exact> standard(x[1]);
  return std::log(pdf(standard, (x[0] - x[2]) / x[3]) / x[3]);
}

std::vector<DensityCase> density_cases() {
  constexpr Range any{-5, 5}, scale{0.1, 10, Range::logarithmic}, shape{0.3, 3}, share{0.01, 0.99};
  constexpr Range bit{0, 1, Range::whole}, count{0, 20, Range::whole}, trials{20, 40, Range::whole};
  const auto negative_binomial = BOOST_DENSITY(negative_binomial, x[2], x[2] / (x[1] + x[2]));
  return {{"normal_lpdf", BOOST_DENSITY(normal, x[1], x[2]), {any, any, scale}},
          {"normal_with_data_scale", BOOST_DENSITY(normal, x[1], x[2]), {any, any, scale}},
          {"lognormal_lpdf", BOOST_DENSITY(lognormal, x[1], x[2]), {scale, any, scale}, 16},
          {"student_t_lpdf", student_t, {any, scale, any, scale}},
          {"student_t_lpdf", student_t, {any, {300, 1e18, Range::logarithmic}, any, scale}},
          {"cauchy_lpdf", BOOST_DENSITY(cauchy, x[1], x[2]), {any, any, scale}},
          {"exponential_lpdf", BOOST_DENSITY(exponential, x[1]), {scale, scale}},
          {"gamma_lpdf", BOOST_DENSITY(gamma, x[1], 1 / x[2]), {scale, scale, scale}, 16},
          {"inv_gamma_lpdf", BOOST_DENSITY(inverse_gamma, x[1], x[2]), {scale, scale, scale}, 16},
          {"beta_lpdf", BOOST_DENSITY(beta, x[1], x[2]), {share, scale, scale}, 16},
          {"uniform_lpdf", BOOST_DENSITY(uniform, x[1], x[2]), {any, {-5, -1}, {1, 5}}},
          {"weibull_lpdf", BOOST_DENSITY(weibull, x[1], x[2]), {shape, shape, shape}},
          {"logistic_lpdf", BOOST_DENSITY(logistic, x[1], x[2]), {any, any, scale}},
          {"double_exponential_lpdf", BOOST_DENSITY(laplace, x[1], x[2]), {any, any, scale}},
          {"bernoulli_lpmf", BOOST_DENSITY(binomial, 1, x[1]), {bit, share}},
          {"bernoulli_logit_lpmf", BOOST_DENSITY(binomial, 1, probability_of(x[1])), {bit, any}},
          {"binomial_lpmf", BOOST_DENSITY(binomial, x[1], x[2]), {count, trials, share}, 32},
          {"binomial_logit_lpmf",
           BOOST_DENSITY(binomial, x[1], probability_of(x[2])),
           {count, trials, any},
           32},
          {"poisson_lpmf", BOOST_DENSITY(poisson, x[1]), {count, scale}, 16},
          {"poisson_log_lpmf", BOOST_DENSITY(poisson, std::exp(x[1])), {count, any}, 16},
          {"neg_binomial_2_lpmf", negative_binomial, {count, scale, scale}, 32},
          // Nearly Poisson counts, on each side of the switch to a series.
          {"neg_binomial_2_lpmf", negative_binomial, {count, scale, {1000, 2000}}, 1e4},
          {"neg_binomial_2_lpmf",
           negative_binomial,
           {count, scale, {2001, 1e6, Range::logarithmic}},
           1e4}};
}

TEST(Densities, MatchBoost) {
  for (const DensityCase& f : density_cases()) {
    for_flavours_with(f.name, [&](const Flavour& flavour) {
      EXPECT_LE(worst_error(flavour, f.name, f.exact, f.ranges, f.cancelling), 8);
    });
  }
}

TEST(Densities, HaveTheSlopesOfBoost) {
  for (DensityCase& f : density_cases()) {
    if (f.name == std::string("normal_with_data_scale")) f.ranges[2] = {1, 3, Range::whole};
    expect_slopes(f.name, f.exact, f.ranges, f.cancelling);
  }
}

TEST(Densities, HaveTheRightSlopesWhereTheirFormulasSwitch) {
  const double log2 = std::log(2), euler = std::numbers::egamma;
  expect_slopes_at({{"normal_lpdf", {2, 0, 1}, 0, -2},
                    {"normal_lpdf", {1, 0, 2}, 2, -0.375},
                    // A shape of 1 makes a factor 0.
                    {"gamma_lpdf", {2, 1, 1}, 1, log2 + euler},
                    {"beta_lpdf", {0.25, 1, 1}, 1, 1 - 2 * log2},
                    {"beta_lpdf", {0.75, 1, 1}, 2, 1 - 2 * log2},
                    {"weibull_lpdf", {2, 1, 1}, 1, 1 - log2},
                    // The other factor is infinite.
                    {"gamma_lpdf", {0, 1, 2}, 0, -2},
                    {"binomial_lpmf", {0, 3, 0}, 2, -3},
                    {"binomial_lpmf", {3, 3, 1}, 2, 3},
                    {"poisson_lpmf", {0, 0}, 1, -1},
                    // They go through |x|.
                    {"logistic_lpdf", {1, 1, 2}, 0, 0},
                    {"double_exponential_lpdf", {1, 1, 2}, 0, 0},
                    {"bernoulli_logit_lpmf", {1, 0}, 1, 0.5},
                    {"binomial_logit_lpmf", {1, 5, 0}, 2, -1.5},
                    {"binomial_logit_lpmf", {4, 5, 0}, 2, 1.5}});
}

TEST(Densities, AreAllListedHere) {
  std::set<std::string> listed = {"multi_normal_cholesky_lpdf"};  // in algebra_test.cpp
  for (const DensityCase& f : density_cases()) listed.insert(f.name);
  listed.erase("normal_with_data_scale");

  std::set<std::string> defined;
  for (const auto& header :
       std::filesystem::directory_iterator(MANYCHAIN_SOURCE_DIR "/include/manychain/detail/math")) {
    std::ifstream text(header.path());
    for (std::string word; text >> word;) {
      const std::string name = word.substr(0, word.find('('));
      if (name.ends_with("_lpdf") || name.ends_with("_lpmf")) defined.insert(name);
    }
  }
  EXPECT_EQ(defined, listed) << "add the density to density_cases, and to flavours.cpp";
}

TEST(Densities, TheComparisonNoticesAnotherParameterisation) {
  for_flavours_with("gamma_lpdf", [](const Flavour& flavour) {
    constexpr Range range{0.5, 2};
    const auto by_scale = BOOST_DENSITY(gamma, x[1], x[2]);
    EXPECT_GT(worst_error(flavour, "gamma_lpdf", by_scale, {range, range, range}, 16), 1e4);
  });
}

/// A NaN from a parameter must stay NaN, to be counted.
TEST(Densities, KeepNans) {
  for (const DensityCase& f : density_cases()) {
    for (std::size_t bad = 0; bad < f.ranges.size(); ++bad) {
      const bool is_data = f.ranges[bad].kind == Range::whole ||
                           (f.name == std::string("normal_with_data_scale") && bad == 2);
      if (is_data) continue;
      Values x{};
      for (std::size_t i = 0; i < f.ranges.size(); ++i) {
        x[i] = f.ranges[i].kind == Range::whole ? f.ranges[i].high : f.ranges[i].low;
      }
      x[bad] = nan;
      expect_edges({{f.name, x, nan}});
    }
  }
}

TEST(Densities, AreMinusInfinityOutsideTheirDomains) {
  const std::map<std::string, std::vector<Values>> outside = {
      {"normal_lpdf", {{1, 0, 0}, {0, 0, 0}, {1, 0, -1}, {inf, 0, 1}, {1, 0, inf}}},
      {"normal_with_data_scale", {{1, 0, 0}, {1, 0, -1}}},
      {"lognormal_lpdf", {{0, 0, 1}, {-1, 0, 1}, {1, 0, 0}, {inf, 0, 1}}},
      {"student_t_lpdf", {{1, 0, 0, 1}, {1, 3, 0, -1}, {inf, 3, 0, 1}}},
      {"cauchy_lpdf", {{1, 0, 0}, {1, 0, -1}, {-inf, 0, 1}}},
      {"exponential_lpdf", {{-1, 1}, {1, 0}, {1, -1}, {inf, 1}}},
      {"gamma_lpdf", {{-1, 2, 1}, {0, 2, 1}, {1, 0, 1}, {1, 2, -1}, {inf, 2, 1}}},
      {"inv_gamma_lpdf", {{0, 2, 1}, {-1, 2, 1}, {1, -2, 1}, {1, 2, 0}, {inf, 2, 1}}},
      {"beta_lpdf", {{-0.5, 2, 2}, {1.5, 2, 2}, {0, 2, 2}, {1, 2, 2}, {0.5, 0, 2}, {0.5, 2, -1}}},
      {"uniform_lpdf", {{-1, 0, 1}, {2, 0, 1}, {1, 1, 1}, {0, 1, -1}}},
      {"weibull_lpdf", {{-1, 2, 1}, {0, 2, 1}, {1, 0, 1}, {1, 2, 0}, {inf, 2, 1}}},
      {"logistic_lpdf", {{1, 0, 0}, {inf, 0, 1}}},
      {"double_exponential_lpdf", {{1, 0, -1}, {inf, 0, 1}}},
      {"bernoulli_lpmf", {{2, 0.5}, {0.5, 0.5}, {1, 1.5}, {0, -0.5}, {1, 0}, {0, 1}}},
      {"bernoulli_logit_lpmf", {{-1, 0}, {1, -inf}, {0, inf}}},
      {"binomial_lpmf",
       {{-1, 3, 0.5}, {4, 3, 0.5}, {1.5, 3, 0.5}, {1, 3, 2}, {1, 3, 0}, {1, 3, 1}}},
      {"binomial_logit_lpmf", {{4, 3, 0}, {-1, 3, 0}, {1, 3, inf}}},
      {"poisson_lpmf", {{-1, 1}, {0.5, 1}, {1, -1}, {1, 0}, {1, inf}}},
      {"poisson_log_lpmf", {{-1, 1}, {1, inf}, {1, -inf}}},
      {"neg_binomial_2_lpmf", {{-1, 1, 1}, {1, 0, 1}, {1, 1, 0}, {1, inf, 1}}}};
  for (const auto& [name, points] : outside) {
    for (const Values& x : points) expect_edges({{name.c_str(), x, -inf}});
  }
}

TEST(Densities, AreFiniteOnEdgesThatTheyInclude) {
  const double log2 = std::log(2);
  expect_edges({{"exponential_lpdf", {0, 2}, log2},
                {"gamma_lpdf", {0, 1, 2}, log2},
                {"beta_lpdf", {0, 1, 2}, log2},
                {"beta_lpdf", {1, 2, 1}, log2},
                {"uniform_lpdf", {2, 0, 2}, -log2},
                {"weibull_lpdf", {0, 1, 2}, -log2},
                {"bernoulli_lpmf", {0, 0}, 0},
                {"bernoulli_logit_lpmf", {1, inf}, 0},
                {"bernoulli_logit_lpmf", {1, -1e4}, -1e4},
                {"binomial_lpmf", {0, 3, 0}, 0},
                {"binomial_lpmf", {3, 3, 1}, 0},
                {"binomial_logit_lpmf", {3, 3, inf}, 0},
                {"poisson_lpmf", {0, 0}, 0},
                {"poisson_log_lpmf", {0, -inf}, 0},
                {"logistic_lpdf", {-1e4, 0, 1}, -1e4}});
}

}  // namespace
}  // namespace core_test

#include "model/domains.hpp"

#include <cmath>
#include <map>
#include <vector>

#include "model/names.hpp"

namespace manychain::detail {
namespace {

bool is_count(double x) { return x >= 0 && x < HUGE_VAL && x == std::floor(x); }

const std::vector<Domain>* listed_domains(std::string_view function) {
  constexpr Domain any{"a finite number", [](double x) { return std::isfinite(x); }};
  constexpr Domain positive{"a positive number", [](double x) { return x > 0 && x < HUGE_VAL; }};
  constexpr Domain from_zero{"a number that is 0 or more",
                             [](double x) { return x >= 0 && x < HUGE_VAL; }};
  constexpr Domain count{"a whole number that is 0 or more", is_count};
  constexpr Domain outcome{"0 or 1", [](double x) { return x == 0 || x == 1; }};
  constexpr Domain chance{"a number from 0 to 1", [](double x) { return x >= 0 && x <= 1; }};
  constexpr Domain share{"a number above 0 and below 1", [](double x) { return x > 0 && x < 1; }};
  constexpr Domain above_minus_one{"a number above -1",
                                   [](double x) { return x > -1 && x < HUGE_VAL; }};
  constexpr Domain off_poles{"a number that is positive or not whole",
                             [](double x) { return std::isfinite(x) && !is_count(-x); }};
  static const std::map<std::string_view, std::vector<Domain>> table = {
      {"", {any}},
      {"log", {positive}},
      {"log1p", {above_minus_one}},
      {"lgamma", {off_poles}},
      {"sqrt", {from_zero}},
      {"logit", {share}},
      {"normal_lpdf", {any, any, positive}},
      {"lognormal_lpdf", {positive, any, positive}},
      {"student_t_lpdf", {any, positive, any, positive}},
      {"cauchy_lpdf", {any, any, positive}},
      {"logistic_lpdf", {any, any, positive}},
      {"double_exponential_lpdf", {any, any, positive}},
      {"exponential_lpdf", {from_zero, positive}},
      {"gamma_lpdf", {positive, positive, positive}},
      {"inv_gamma_lpdf", {positive, positive, positive}},
      {"weibull_lpdf", {positive, positive, positive}},
      {"beta_lpdf", {share, positive, positive}},
      {"bernoulli_lpmf", {outcome, chance}},
      {"bernoulli_logit_lpmf", {outcome}},
      {"binomial_lpmf", {count, count, chance}},
      {"binomial_logit_lpmf", {count, count}},
      {"poisson_lpmf", {count, from_zero}},
      {"poisson_log_lpmf", {count}},
      {"neg_binomial_2_lpmf", {count, positive, positive}},
  };
  const auto row = table.find(function);
  return row == table.end() ? nullptr : &row->second;
}

}  // namespace

bool has_domain(std::string_view function) {
  return is_density(function) || listed_domains(function) != nullptr;
}

Domain domain_of(std::string_view function, int position) {
  const auto* const row = listed_domains(function);
  return row != nullptr && position < std::ssize(*row) ? (*row)[position]
                                                       : listed_domains("")->front();
}

bool takes_count(std::string_view function, int position) {
  return domain_of(function, position).holds == is_count;
}

bool must_not_exceed(std::string_view function, int lesser, int greater) {
  if (function == "uniform_lpdf") return (lesser == 1 || greater == 2) && lesser != greater;
  return function.starts_with("binomial_") && lesser == 0 && greater == 1;
}

}  // namespace manychain::detail

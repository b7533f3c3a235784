#include "jobs/gradient_check.hpp"

#include <cmath>
#include <manychain/detail/core/start.hpp>
#include <manychain/error.hpp>
#include <random>

namespace manychain::detail {
namespace {

constexpr int wanted_points = 4, most_attempts = 256;

/// A slope that is far smaller than the log-density is lost in its rounding.
double relative_error(double found, double expected, double log_density) {
  constexpr double least_slope = 1e-5;
  const double error =
      std::abs(found - expected) / (std::abs(expected) + least_slope * (1 + std::abs(log_density)));
  return std::isnan(error) ? HUGE_VAL : error;
}

/// By five-point differences. No one spacing suits every scale, so it is the least error of
/// several.
double error_along(Gradient& function, std::vector<double> x, int j, double slope, double value) {
  constexpr double good_enough = 1e-9;
  const double centre = x[j];
  const auto across = [&](double h) {
    x[j] = centre + h;
    const double up = function(x, {});
    x[j] = centre - h;
    return up - function(x, {});
  };
  double least = HUGE_VAL;
  for (const double spacing : {1e-3, 1e-5, 1e-1, 1e-7, 1e-9}) {
    const double h = spacing * std::max(1.0, std::abs(centre));
    least =
        std::min(least, relative_error(slope, (8 * across(h) - across(2 * h)) / (12 * h), value));
    if (least < good_enough) break;
  }
  return least;
}

std::vector<double> draw_start(const Plan& plan, int attempt, std::mt19937_64& engine) {
  std::vector<double> x(plan.dimension, undefined);
  if (plan.starts.points > 0) {
    const std::size_t size = plan.info().parameters, point = attempt % plan.starts.points;
    x = plan.target->unconstrain(0, std::span(plan.starts.values).subspan(point * size, size));
  }
  const double radius = plan.init_radius > 0 ? plan.init_radius : core::StartRule::usual_radius;
  std::uniform_real_distribution<> uniform(-radius, radius);
  for (double& value : x) value = std::isnan(value) ? uniform(engine) : value;
  return x;
}

}  // namespace

double gradient_error(const Plan& plan) {
  Gradient function = plan.target->gradient();
  std::mt19937_64 engine(plan.options.seed);
  std::vector<double> gradient(plan.dimension);
  double worst = 0;
  int points = 0;
  for (int attempt = 0; attempt < most_attempts && points < wanted_points; ++attempt) {
    const std::vector<double> x = draw_start(plan, attempt, engine);
    const double value = function(x, gradient);
    if (!std::isfinite(value)) continue;
    ++points;
    worst = std::max(worst, relative_error(value, plan.target->whole_log_density(x), value));
    for (int j = 0; j < plan.dimension; ++j) {
      worst = std::max(worst, error_along(function, x, j, gradient[j], value));
    }
  }
  if (points > 0) return worst;
  throw InputError(
      "the gradient cannot be checked, since no start has a finite log-density; give one with "
      "--init");
}

}  // namespace manychain::detail

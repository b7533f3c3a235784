#include "diagnostics/pareto.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "diagnostics/chains.hpp"

// The limits are empirical. Together they withhold the means of a Cauchy and of a Pareto of index
// 1.5, and keep those of a t(4), a lognormal of sd 1.5 and a slab that holds 5% of the mass.
namespace manychain::detail {
namespace {

/// How many draws carry the variance, in effect. NaN if one is not finite, or all are equal.
double carriers_of_variance(std::span<const double> draws) {
  double largest = 0;
  for (const double x : draws) largest = std::max(largest, std::abs(x));
  const double scale = unit_scale(largest);
  const std::size_t count = draws.size();
  const double mean = sum_terms(count, [&](std::size_t i) { return scale * draws[i]; }) /
                      static_cast<double>(count);
  const auto square = [&](std::size_t i) {
    const double deviation = scale * draws[i] - mean;
    return deviation * deviation;
  };
  const double squares = sum_terms(count, square);
  return squares * squares / sum_terms(count, [&](std::size_t i) { return square(i) * square(i); });
}

/// Hill (1975), from descending distances, the last of which is the threshold.
double hill_shape(std::span<const double> top) {
  const std::size_t count = top.size() - 1;
  const double logs = sum_terms(count, [&](std::size_t i) { return std::log(top[i]); });
  return logs / static_cast<double>(count) - std::log(top.back());
}

/// The generalised Pareto fit of Zhang and Stephens (2009), section 4, from the same distances.
double fitted_shape(std::span<const double> top) {
  const double threshold = top.back();
  // A chain that stands still repeats its draw, and those at the threshold exceed nothing.
  const auto count = static_cast<std::size_t>(std::ranges::find(top, threshold) - top.begin());
  const auto n = static_cast<double>(count);
  const auto shape_at = [&](double theta) {
    const auto term = [&](std::size_t i) { return std::log1p(-theta * (top[i] - threshold)); };
    return sum_terms(count, term) / n;
  };
  const double largest = top.front() - threshold, quartile = top[3 * count / 4] - threshold;
  const int grid = 20 + static_cast<int>(std::sqrt(n));
  std::vector<double> thetas(grid), profile(grid);
  for (int j = 0; j < grid; ++j) {
    thetas[j] = 1 / largest + (1 - std::sqrt(grid / (j + 0.5))) / (3 * quartile);
    const double shape = shape_at(thetas[j]);
    profile[j] = n * (std::log(-thetas[j] / shape) - shape - 1);
  }
  const double best = std::ranges::max(profile);
  double weights = 0, theta = 0;
  for (int j = 0; j < grid; ++j) {
    const double weight = std::exp(profile[j] - best);
    weights += weight;
    theta += weight * thetas[j];
  }
  return shape_at(theta / weights);
}

/// Whether Hill's estimate is high, and much the same all the way out.
bool is_power_law(std::span<const double> top) {
  constexpr double least_shape = 0.5, most_ratio = 1.6;
  const std::size_t count = top.size() - 1;
  const auto [low, high] = std::minmax({hill_shape(top), hill_shape(top.first(count / 3 + 1)),
                                        hill_shape(top.first(count / 9 + 1))});
  return low > least_shape && high < most_ratio * low;
}

/// From the positive distances from the median on one side.
std::optional<double> heavy_side(std::vector<double> distances, std::size_t wanted,
                                 bool rests_on_few) {
  constexpr double least_shape = 0.4, least_mean_shape = 0.45, margin = 2.8;
  constexpr std::size_t fewest_in_tail = 15;
  // A quantity that is mostly at one value has few distances, of which only the larger are a tail.
  const std::size_t count = std::min(wanted, distances.size() / 2);
  if (count < fewest_in_tail) return std::nullopt;
  const std::span top = std::span(distances).first(count + 1);
  std::ranges::nth_element(distances, distances.begin() + std::ssize(top) - 1, std::greater{});
  std::ranges::sort(top, std::greater{});
  if (!(hill_shape(top) > least_shape) || !(rests_on_few || is_power_law(top))) return std::nullopt;
  const double fitted = fitted_shape(top);
  const double shape = (fitted + hill_shape(top.first(count / 3 + 1))) / 2;
  if (fitted > least_shape && shape > least_mean_shape + margin / std::sqrt(count)) return shape;
  return std::nullopt;
}

}  // namespace

double middle_of(std::span<const double> values) {
  std::vector<double> copy(values.begin(), values.end());
  const auto middle = copy.begin() + std::ssize(copy) / 2;
  std::ranges::nth_element(copy, middle);
  return *middle;
}

std::optional<double> heavy_tail(std::span<const double> draws) {
  constexpr double most_carriers = 50, tail_per_carrier = 9;
  // A chain that lingers far out makes one visit count as many draws. So more may carry the
  // variance, if the tail is plainly a power law and not a second, wider population.
  constexpr double draws_per_visit = 10;
  const double tail = 3 * std::sqrt(draws.size());  // as in Vehtari et al. (2024)
  const double few = std::min(most_carriers, tail / tail_per_carrier);
  const double carriers = carriers_of_variance(draws);
  if (!(carriers < draws_per_visit * few)) return std::nullopt;
  const double median = middle_of(draws);
  std::optional<double> heaviest;
  for (const double side : {-1.0, 1.0}) {
    std::vector<double> distances;
    for (const double x : draws) {
      if (side * (x - median) > 0) distances.push_back(side * (x - median));
    }
    heaviest = std::max(
        heaviest, heavy_side(std::move(distances), static_cast<std::size_t>(tail), carriers < few));
  }
  return heaviest;
}

}  // namespace manychain::detail

#include "tuning/ladder.hpp"

#include <algorithm>
#include <cmath>

#include "tuning/distributions.hpp"

namespace manychain::detail {
namespace {

/// The reference of a narrow mode gets this sd, the width of the default starts' range (-2, 2).
constexpr double reference_sd = 4;
/// The reference's sd over the mode's. Empirical: the least reaches modes tens of sds away, and the
/// rungs that are needed grow with the logarithm of the most.
constexpr double least_widening = 32, most_widening = 1000;
/// Keeps neighbours that always swap apart. Empirical: more resists noise, and evens the rates
/// less.
constexpr double least_rejection = 0.02;

/// Keep the normal quantile of half the rate finite, and away from 0.
constexpr double least_acceptance = 1e-6, most_acceptance = 0.999;
/// Empirical: the law below is poor far from the wanted rate, so a window moves a step by no more.
constexpr double largest_correction = 4;

}  // namespace

Ladder::Ladder(int rungs, std::span<const double> centre, std::span<const double> sd)
    : reference(centre.begin(), centre.end()) {
  double log_sd = 0;
  for (const double value : sd) log_sd += std::log(value) / static_cast<double>(sd.size());
  const double widening =
      std::clamp(reference_sd * std::exp(-log_sd), least_widening, most_widening);
  for (const double value : sd) reference.push_back(1 / (widening * value));
  log_floor = -2 * std::log(widening);
  for (int rung = 0; rung < rungs; ++rung) {
    levels.push_back(log_floor * rung / (rungs - 1));
    log_scales.push_back(-0.5 * levels.back());
  }
}

void Ladder::tune(std::span<const double> swap_rates, std::span<const double> acceptance,
                  double best_acceptance) {
  const std::size_t rungs = levels.size();
  std::vector<double> barrier(rungs);
  for (std::size_t rung = 1; rung < rungs; ++rung) {
    barrier[rung] = barrier[rung - 1] + std::max(least_rejection, 1 - swap_rates[rung - 1]);
    log_scales[rung] += std::log(step_correction(acceptance[rung], best_acceptance));
  }
  const std::vector<double> old_levels = levels, old_log_scales = log_scales;
  for (std::size_t rung = 1, below = 0; rung + 1 < rungs; ++rung) {
    const double wanted =
        barrier.back() * static_cast<double>(rung) / static_cast<double>(rungs - 1);
    while (barrier[below + 1] < wanted) ++below;
    const double part = (wanted - barrier[below]) / (barrier[below + 1] - barrier[below]);
    levels[rung] = std::lerp(old_levels[below], old_levels[below + 1], part);
    log_scales[rung] = std::lerp(old_log_scales[below], old_log_scales[below + 1], part);
  }
}

std::vector<double> Ladder::inverse_temperatures() const {
  std::vector<double> betas;
  const double floor = std::exp(log_floor);
  for (const double level : levels) betas.push_back((std::exp(level) - floor) / (1 - floor));
  if (!betas.empty()) betas.back() = 0;
  return betas;
}

std::vector<double> Ladder::record() const {
  std::vector<double> values = reference;
  for (std::size_t rung = 0; const double beta : inverse_temperatures()) {
    values.insert(values.end(), {beta, std::exp(log_scales[rung++])});
  }
  return values;
}

double step_correction(double seen, double wanted) {
  // A Gaussian walk on a normal target accepts 2 Phi(-c step) (Roberts, Gelman and Gilks 1997).
  const double ratio = normal_quantile(wanted / 2) /
                       normal_quantile(std::clamp(seen, least_acceptance, most_acceptance) / 2);
  return std::clamp(ratio, 1 / largest_correction, largest_correction);
}

}  // namespace manychain::detail

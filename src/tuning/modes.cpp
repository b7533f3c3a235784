#include "tuning/modes.hpp"

#include "tuning/mixture_fit.hpp"

namespace manychain::detail {
namespace {

/// Where log(target / mixture) is this far above its usual value, a chain waits 55 times as long.
constexpr double most_excess = 4;

/// log(target / mixture), at the chains and at the modes.
struct Ratios {
  double of_chains;  ///< their median, which is about the log of the mass around them
  std::vector<double> of_modes;
};

Ratios ratios_at(const FoundModes& found, const Mixture& mixture, const Snapshots& window) {
  constexpr int most_points = 64;  // their median is good to a few tenths
  const int points = std::min(window.points(), most_points), d = window.columns.dimension;
  std::vector<double> values;
  for (int column = 0; column <= window.columns.log_density(); ++column) {
    const auto latest = window.column(column).all.last(points);
    values.insert(values.end(), latest.begin(), latest.end());
    for (const Mode& mode : found.modes) {
      values.push_back(column < d ? mode.top[column] : mode.log_density);
    }
  }
  const Snapshots both{.values = values,
                       .draws = 1,
                       .chains = points + static_cast<int>(found.modes.size()),
                       .columns = window.columns};
  const std::vector<double> ratios = MixtureFit(both, d, mixture.size()).log_ratios(mixture);
  return {typical(std::span(ratios).first(points)), {ratios.begin() + points, ratios.end()}};
}

}  // namespace

Mixture mixture_of(const FoundModes& found) {
  Mixture mixture;
  for (const Mode& mode : found.modes) mixture.push_back(mode.shape);
  return mixture;
}

bool explains_chains(const FoundModes& found, const Snapshots& window) {
  if (!found.is_plain) return false;
  const Mixture mixture = mixture_of(found);
  const double log_mass = found.modes[0].log_mass - std::log(mixture[0].weight);
  MixtureFit fit(window, window.columns.dimension, mixture.size());
  return std::ranges::max(fit.log_ratios(mixture)) < log_mass + most_excess;
}

bool have_missed_modes(const FoundModes& found, const Mixture& mixture, const Snapshots& window) {
  constexpr double log_far_more = 7;  // a thousand times
  if (found.modes.empty()) return false;
  return found.modes.front().log_mass > ratios_at(found, mixture, window).of_chains + log_far_more;
}

double cover_modes(const FoundModes& found, Mixture& mixture, const Snapshots& window) {
  // What the chains have learnt keeps some weight, in case the mode's mass is overrated.
  constexpr double most_odds = 9;
  // A lone peak is often the neck of the body that the chains fill, and a component there slows
  // every step. Below this excess, a run proposes it many times without one.
  constexpr double most_excess_of_lone_peak = 9;
  if (found.modes.empty()) return 0;
  const double limit = found.modes.size() == 1 ? most_excess_of_lone_peak : most_excess;
  const Ratios ratios = ratios_at(found, mixture, window);
  double added = 0;
  for (std::size_t i = 0; i < found.modes.size(); ++i) {
    const double odds = std::exp(found.modes[i].log_mass - ratios.of_chains);
    if (ratios.of_modes[i] < ratios.of_chains + limit || odds < least_mode_share ||
        std::ssize(mixture) >= most_modes + MixtureFit::most_grown) {
      continue;
    }
    mixture.push_back(found.modes[i].shape);
    added += mixture.back().weight = std::min(odds, most_odds);
  }
  if (added == 0) return 0;
  for (Component& component : mixture) component.weight /= 1 + added;
  return added / (1 + added);
}

}  // namespace manychain::detail

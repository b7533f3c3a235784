#pragma once

#include <vector>

#include "tuning/component.hpp"
#include "tuning/snapshots.hpp"

namespace manychain::detail {

/// Every independence step pays for each component, so the mixture takes no more modes than this.
inline constexpr int most_modes = 128;
/// A lighter mode moves no probability by as much as a default run can resolve.
inline constexpr double least_mode_share = 1e-5;

struct Mode {
  Component shape;  ///< whose weight is its share of the mass that was found
  std::vector<double> top;
  double log_density = 0, log_mass = 0;
};

/// What a search has found.
struct FoundModes {
  std::vector<Mode> modes;  ///< the heaviest first
  int count = 0;            ///< those that hold mass; 0 if there was no search
  int separate = 0;         ///< of those, the ones that a walk cannot pass between
  double least_separate_share = 1;
  /// The modes are near enough to normal to serve as a proposal, and nothing else was seen.
  bool is_plain = false;
  bool is_unfinished = false;  ///< there are more than it could find, or the mixture can hold
};

/// The modes' own components, with their weights.
Mixture mixture_of(const FoundModes& found);

/// Whether the modes are plain, and no chain is at a high place that they do not cover.
bool explains_chains(const FoundModes& found, const Snapshots& window);

/// Whether the modes hold far more mass than the place where the chains are, if `mixture` fits it.
bool have_missed_modes(const FoundModes& found, const Mixture& mixture, const Snapshots& window);

/// Adds a component for each mode that holds mass and is seldom proposed. Returns the weight that
/// they were given.
double cover_modes(const FoundModes& found, Mixture& mixture, const Snapshots& window);

}  // namespace manychain::detail

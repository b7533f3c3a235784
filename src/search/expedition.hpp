#pragma once

#include "search/atlas.hpp"
#include "search/terrain.hpp"

// The stages of a search for modes. docs/modes.md describes the whole.
namespace manychain::detail::search {

/// What the stages share.
struct Expedition {
  Terrain terrain;
  Dice dice;
  double roundoff;  ///< of the number type that the target is evaluated in
  Oracle oracle{terrain.dimension()};
  Atlas atlas{terrain.dimension()};

  [[nodiscard]] int dimension() const { return terrain.dimension(); }
  /// A change of a log-density near `height` that rounding leaves about three digits of. Terms of
  /// a sum cancel, so a small height is no more exact than one of 100.
  [[nodiscard]] double resolvable(double height) const {
    constexpr double roundoffs = 1e3, least_terms = 100;
    return roundoffs * roundoff * std::max(std::abs(height), least_terms);
  }
};

/// A point that is worth a climb.
struct Lead {
  Vector x;
  double height;
};
using Leads = std::vector<Lead>;

/// Leaves the highest `count` of those that have a finite height, in descending order.
void keep_highest(Leads& leads, std::size_t count);

// Each of these adds to `leads`.

/// Random points, from near zero to far out and at the values of the data.
Routine draw_leads(Expedition& expedition, int count, Leads& leads);
/// Other peaks on the lines through a peak along each coordinate and each array.
Routine scan_leads(Expedition& expedition, int peak, Leads& leads);
/// A peak's images under changes of sign and swaps.
Routine mirror_leads(Expedition& expedition, int peak, Leads& leads);
/// Of about `evaluations` points around a peak, those that do not slope towards it.
Routine probe_leads(Expedition& expedition, int peak, std::size_t evaluations, Leads& leads);

/// Where a climb ended.
struct Summit : Lead {
  Vector sd;  ///< of each coordinate, with the others held still
  bool has_settled;

  [[nodiscard]] double rough_log_mass() const { return height + sd.array().log().sum(); }
};

/// Climbs from all leads in lockstep. A climb that reaches a known peak, or crawls far below the
/// best, leaves no summit.
Routine ascend(Expedition& expedition, Leads leads, std::vector<Summit>& summits);

enum class Charted { never, before, as_rough, as_smooth };

/// Finds the peak at a summit, weighs it and adds it to the atlas, unless it is known or the
/// density rises on without end.
Routine chart(Expedition& expedition, Summit summit, Charted& charted);

/// Multiples of a quasi-Newton step that a line search tries.
inline constexpr std::array step_lengths = {1.0 / 16, 0.3, 1.0, 3.0, 9.0};

/// The index of the first peak among the heights of those steps, so that none crosses a valley;
/// -1 if even the shortest falls.
inline int first_peak(double start, const double* heights) {
  int best = -1;
  for (; best + 1 < std::ssize(step_lengths) && heights[best + 1] > start; ++best) {
    start = heights[best + 1];
  }
  return best;
}

}  // namespace manychain::detail::search

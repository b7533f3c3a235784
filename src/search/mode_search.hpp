#pragma once

#include <memory>
#include <span>

#include "target/source.hpp"
#include "tuning/modes.hpp"

namespace manychain::detail {

enum class SearchGoal { mass, height };

struct SearchSettings {
  std::uint64_t seed = 0;
  SearchGoal goal = SearchGoal::mass;
  bool is_brief = false;  ///< about a quarter of the work
  double roundoff = 0;    ///< of the number type that the target is evaluated in
};

/// Looks for the modes of a density, of which it needs only values. It never evaluates anything:
/// it asks, and goes on when it is answered. What it asks depends on its settings and on the
/// answers alone.
class ModeSearch {
 public:
  ModeSearch(const TargetInfo& info, Landmarks landmarks, SearchSettings settings);
  ModeSearch(const ModeSearch&) = delete;
  ModeSearch& operator=(const ModeSearch&) = delete;
  ~ModeSearch();

  /// [point][coordinate]; empty once the search is over.
  [[nodiscard]] std::span<const double> questions() const;
  /// The log-densities of the first of those points, or of all.
  void answer(std::span<const double> log_densities);
  /// What it has found so far.
  [[nodiscard]] FoundModes found() const;

 private:
  class Waves;

  std::unique_ptr<Waves> waves_;
};

}  // namespace manychain::detail

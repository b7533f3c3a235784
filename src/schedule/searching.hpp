#pragma once

#include <optional>

#include "schedule/course.hpp"
#include "search/mode_search.hpp"

namespace manychain::detail {

/// A group's search for modes, between its starts and its first step. The search's own state
/// cannot be stored, so a checkpoint holds its answers, and a resumed search is given them again.
class Searching {
 public:
  Searching(const Course& course, SearchState& state) : course_(course), state_(state) {}

  /// Does nothing if the plan has no search, or it has been begun before.
  void begin();
  /// After the state has been restored.
  void resume();
  /// Keeps what has been found so far.
  void end();

  [[nodiscard]] bool is_running() const { return search_.has_value(); }
  /// As ModeSearch has them, while it is running.
  [[nodiscard]] std::span<const double> questions() const { return search_->questions(); }
  void answer(std::span<const double> log_densities);

 private:
  void start_afresh();

  const Course& course_;
  SearchState& state_;
  std::optional<ModeSearch> search_;
};

}  // namespace manychain::detail

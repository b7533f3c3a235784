#pragma once

#include <functional>
#include <optional>

namespace manychain::detail {

/// How long a run waits for the trial of a target's code, which may never end.
struct Patience {
  std::optional<double> max_time{};  ///< the run's, in seconds
  /// Called now and then while a trial is slow. It throws to stop the run.
  std::function<void()> check_for_stop{};
};

}  // namespace manychain::detail

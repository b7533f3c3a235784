#pragma once

#include <memory>
#include <optional>

#include "plan/leg.hpp"
#include "plan/plan.hpp"
#include "tuning/ladder.hpp"
#include "tuning/modes.hpp"

namespace manychain::detail {

/// A segment of warm-up, whose snapshots the tuner wants to see.
struct Window {
  SinkPlan snapshots;
  MoveSetting move;
};

/// The steps that warm-up may take in all, and those that it has taken.
struct Room {
  std::int64_t budget = 0, taken = 0;
};

/// A move that no longer adapts, with all that sampling needs to know of it.
struct FrozenMove {
  MoveSetting setting{};
  double autocorrelation_time = 1;  ///< a guess, in steps
  int record_every = 1;
  int longest_round = 0;   ///< a run that fails at this length is refused, unless told otherwise
  double round_trips = 0;  ///< of tempered replicas, while it was tuned
  std::vector<int> runaways{};  ///< coordinates that spread without bound, so no run can succeed
};

struct StepTunerState {
  double step_size = 1;
  int windows = 0, calm_windows = 0, least_window_steps = 0;
  bool is_retuning = false, is_settled = false;
  Ladder ladder;
  double round_trips = 0;
};

struct ShapeTunerState {
  bool is_climbing = false;
  int climb_windows = 0, calm_climb_windows = 0;
  Mixture mixture;
  std::vector<double> sd_at_first_fit;  ///< empty until then
  int failed_trials = 0;                ///< of a new component
  int independence_steps = 0;
  double independent_acceptance = 0;
  std::vector<int> runaways;
};

/// Everything that tuners remember. Each uses the parts that it needs.
struct TunerState {
  StepTunerState step;
  ShapeTunerState shape;
};

/// Learns the numbers of one family of moves, a window at a time.
class Tuner {
 public:
  virtual ~Tuner() = default;

  virtual void begin(const Snapshots& starts, Room room) = 0;
  /// Empty once the move is good enough, or there is no room for another window.
  [[nodiscard]] virtual std::optional<Window> plan_window(Room room) const = 0;
  /// After the `steps` steps of the window that it planned.
  virtual void observe(const Observation& seen, int steps, Room room) = 0;
  /// The frozen move has failed: asks for more windows, of at least `steps` each.
  virtual void reopen(int steps) = 0;
  [[nodiscard]] virtual FrozenMove freeze() const = 0;
};

/// The tuner of the plan's move. It refers to its arguments.
std::unique_ptr<Tuner> make_tuner(const Plan& plan, TunerState& state, const FoundModes& found);

/// The most doubles that any tuner's window stores.
std::size_t largest_window(const Plan& plan);

/// How replicas have swapped in the `steps` steps of a segment.
Tempering tempering_of(const Plan& plan, std::span<const double> ladder, const Observation& seen,
                       int steps);

}  // namespace manychain::detail

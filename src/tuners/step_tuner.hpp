#pragma once

#include "tuners/tuner.hpp"

namespace manychain::detail {

/// The step size at which a walk with the target's own shape jumps furthest.
double best_step_size(int dimension);

struct IndependenceShare {
  double of_steps = 0, acceptance = 0;
};

/// About how many steps an independent draw takes, when such a walk shares them with a mixture.
double autocorrelation_time(int dimension, IndependenceShare share);

/// Tunes a step size by its acceptance rate, unless the options fix it, and settles the ladder.
class StepTuner final : public Tuner {
 public:
  StepTuner(const Plan& plan, StepTunerState& state) : plan_(plan), state_(state) {}

  void begin(const Snapshots& starts, Room room) override;
  [[nodiscard]] std::optional<Window> plan_window(Room room) const override;
  void observe(const Observation& seen, int steps, Room room) override;
  void reopen(int steps) override;
  [[nodiscard]] FrozenMove freeze() const override;

  // The pieces of the above, for a tuner that learns more in the same windows.

  struct Review {
    bool drifts, is_calm;
    double independent_acceptance;  ///< NaN if the window had no such step
  };

  void take_first_step_size();
  /// Puts the reference around the last snapshot, for a target with these sds.
  void light_ladder(const Snapshots& window, std::span<const double> sd);
  [[nodiscard]] std::optional<Window> fitting_window(Room room, bool has_one_component) const;
  /// Corrects the step size and the ladder, after a window with `independence_steps` to a cycle.
  Review adjust(const Observation& seen, int steps, int independence_steps);
  /// Settles after enough calm windows in a row, or after the last.
  void count_window(bool is_calm);
  [[nodiscard]] bool is_last_window() const;
  [[nodiscard]] MoveSetting setting() const;

 private:
  void adjust_ladder(const Observation& seen, int steps);
  [[nodiscard]] bool is_drifting(const Snapshots& window) const;

  const Plan& plan_;
  StepTunerState& state_;
};

}  // namespace manychain::detail

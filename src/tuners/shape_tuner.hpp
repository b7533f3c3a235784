#pragma once

#include "tuners/step_tuner.hpp"

namespace manychain::detail {

/// Climbs to the posterior while it learns a shape, and then fits a mixture there and at the modes
/// that the search found. The mixture's factors shape the move's steps, and independence steps draw
/// from it.
class ShapeTuner final : public Tuner {
 public:
  ShapeTuner(const Plan& plan, TunerState& state, const FoundModes& found)
      : plan_(plan),
        found_(found),
        state_(state.shape),
        step_state_(state.step),
        step_(plan, state.step) {}

  void begin(const Snapshots& starts, Room room) override;
  [[nodiscard]] std::optional<Window> plan_window(Room room) const override;
  void observe(const Observation& seen, int steps, Room room) override;
  void reopen(int steps) override;
  [[nodiscard]] FrozenMove freeze() const override;

 private:
  [[nodiscard]] std::optional<SinkPlan> next_climb(Room room) const;
  void observe_climb(const Snapshots& window, Room room);
  /// Centres the shape on the last snapshot, and puts the ladder's reference around it.
  void end_climb(const Snapshots& window);
  /// Gives the mixture the search's modes, if there are several or the climb has missed them.
  void adopt_modes(const Snapshots& window);
  /// Adds the modes that the mixture lacks. Returns whether they hold enough to unsettle it.
  bool restore_modes(const Snapshots& window);
  void observe_fit(const Observation& seen, int steps);
  void share_cycle(double independent_acceptance);
  /// Returns whether the mixture has settled.
  bool refit_mixture(const Snapshots& window, bool is_drifting);
  /// Notes the coordinates that are unbounded, or `growth` times as wide as at the first fit.
  bool finds_runaways(double growth = HUGE_VAL);

  const Plan& plan_;
  const FoundModes& found_;
  ShapeTunerState& state_;
  StepTunerState& step_state_;
  StepTuner step_;
};

}  // namespace manychain::detail

#pragma once

#include "schedule/schedule.hpp"

namespace manychain::detail {

/// The plan's move, as annealing makes it.
launch::Method annealing_method(const Plan& plan);

/// Simulated annealing, one segment for each temperature. Chains sample density^(1/T) times a wide
/// Gaussian reference, which keeps hot chains from drifting off under a flat prior or towards a
/// bound, and stops mattering as T falls.
class Annealing final : public Strategy {
 public:
  Annealing(Course& course, ScheduleState& state)
      : course_(course),
        plan_(course.plan()),
        state_(state.annealing),
        found_(state.search.found),
        best_(state.outcome.optimum) {}

  [[nodiscard]] std::size_t sink_size() const override { return window().size(); }
  void begin(const Snapshots& starts) override;
  void proceed(Observation& seen) override;

 private:
  void begin_stage();
  /// Returns how much the best log-density rose.
  double keep_best(const Snapshots& window);
  /// Returns the leading chains' typical own scale.
  double learn_shape(const Snapshots& window);
  [[nodiscard]] std::vector<double> reference() const;
  void cool(const Snapshots& window, double own_scale);
  /// If the search found a point far above every chain: fits the shape to it, and returns the
  /// chains to move there.
  Placement rescue(const Snapshots& window, double own_scale);
  void conclude(const Snapshots& window);

  [[nodiscard]] SinkPlan window() const;
  [[nodiscard]] int leaders() const;
  [[nodiscard]] int rescued_chains() const;
  [[nodiscard]] int stages_left() const;
  /// Differences in the log-density are measured against this.
  [[nodiscard]] double magnitude() const;
  [[nodiscard]] double coldest() const;
  [[nodiscard]] bool has_run_away() const;

  Course& course_;
  const Plan& plan_;
  AnnealingState& state_;
  const FoundModes& found_;
  Optimum& best_;
};

}  // namespace manychain::detail

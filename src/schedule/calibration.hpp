#pragma once

#include "schedule/sampling.hpp"

namespace manychain::detail {

/// The move under test.
struct TrialMove {
  std::vector<double> step_sizes;
  launch::Method method{};  ///< with a shape, a step is measured in posterior sds
  int record_every = 1;
};

/// Which draws the survey stores, and so how long it lasts. The survey is one more run of the
/// default move, which measures the chains' spread and, after a bounded warm-up, judges them.
SinkPlan survey_window(const Plan& plan, const FrozenMove& move);

/// Brings the chains to stationarity with the default move, then runs each step size in turn.
/// Every step size leaves the target invariant, so each finds the chains stationary still.
class Calibration final : public Strategy {
 public:
  Calibration(Course& course, ScheduleState& state, const TrialMove& move);

  [[nodiscard]] std::size_t sink_size() const override { return warm_up_.sink_size(); }
  void begin(const Snapshots& starts) override;
  void proceed(Observation& seen) override;

 private:
  void go_on_if_warmed_up();
  void after_survey_leg(const Observation& seen);
  void standardise_shape(const Snapshots& window);
  void record_trial(const Observation& seen);
  void next_trial();

  [[nodiscard]] bool is_shaped() const { return move_.method.has(launch::Part::shape); }

  Course& course_;
  const Plan& plan_;
  const TrialMove& move_;
  Sampling warm_up_;
  const SamplingState& warmed_;
  CalibrationStage& stage_;
  Trials& results_;
};

/// Traces chains from their starts, with a fixed move and no warm-up.
class Replay final : public Strategy {
 public:
  Replay(Course& course, MoveSetting move) : course_(course), move_(std::move(move)) {}

  [[nodiscard]] std::size_t sink_size() const override { return 0; }
  void begin(const Snapshots&) override {
    course_.begin_segment(course_.plan().lengths.back(), move_);
  }
  void proceed(Observation&) override { course_.finish(); }

 private:
  Course& course_;
  MoveSetting move_;
};

}  // namespace manychain::detail

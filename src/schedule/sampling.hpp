#pragma once

#include "schedule/measurement.hpp"
#include "schedule/schedule.hpp"

namespace manychain::detail {

/// Has a tuner freeze a move, and then runs the rounds that rounds.hpp decides on.
/// docs/architecture.md has a diagram of its stages.
class Sampling final : public Strategy {
 public:
  enum class Goal { posterior, warm_up };

  Sampling(Course& course, ScheduleState& state, Goal goal = Goal::posterior);

  [[nodiscard]] std::size_t sink_size() const override;
  void begin(const Snapshots& starts) override;
  void proceed(Observation& seen) override;

  /// With Goal::warm_up: the chains have passed their pilot or never will, and no leg is planned.
  [[nodiscard]] bool is_warmed_up() const { return state_.stage == Stage::warmed_up; }

 private:
  using Stage = SamplingState::Stage;

  [[nodiscard]] Room room() const;
  [[nodiscard]] Measurement measurement() const;
  /// Returns the steps of burn-in that the round should have.
  std::int64_t freeze();
  void tune_or_burn_in();
  void begin_burn_in(std::int64_t steps);
  void after_burn_in(const Observation& seen);
  void begin_measuring();
  void after_measured_leg(const Observation& seen);
  Verdict judge_round(Measured& run);
  /// Plans another round or more of this one, and returns true, unless the rounds are over.
  bool goes_on(const Verdict& verdict);
  void record(const Observation& seen, Measured& run, Verdict verdict);
  void collect(Observation& seen);

  Course& course_;
  const Plan& plan_;
  SamplingState& state_;
  const FoundModes& found_;
  Outcome& outcome_;
  std::unique_ptr<Tuner> tuner_;
  Goal goal_;
};

}  // namespace manychain::detail

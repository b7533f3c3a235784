#pragma once

#include "schedule/state.hpp"

namespace manychain::detail {

/// A set of chains with its own seed, data, tuning and verdict.
struct Group {
  std::uint64_t seed = 0;
  int data_set = 0;
  bool is_spot_checked = false;  ///< its starts are evaluated on the host too
  std::string_view mistake{};    ///< if it is known to have no start: why
};

/// A group's way through its segments. It numbers them, counts steps and NaNs, and keeps the trace.
class Course {
 public:
  Course(const Plan& plan, Group group, const Backend& backend, CourseState& state)
      : plan_(plan), group_(group), backend_(backend), state_(state) {}

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Group& group() const { return group_; }
  [[nodiscard]] Device device() const { return backend_.kind(); }
  [[nodiscard]] Leg& leg() const { return state_.leg; }
  [[nodiscard]] const MoveSetting& move() const { return state_.move; }
  [[nodiscard]] std::int64_t steps_before() const { return state_.steps_before; }
  [[nodiscard]] std::int64_t steps_taken() const { return state_.steps_before + state_.leg.end; }
  /// Time is up: finish in as few steps as give a result.
  [[nodiscard]] bool is_hurried() const { return state_.is_hurried; }

  /// Starts a segment of `steps` steps, as one leg, with nothing wanted or recorded.
  Leg& begin_segment(int steps, MoveSetting move);
  /// Starts a segment that ends with the last of these snapshots, and wants them.
  Leg& begin_window(const SinkPlan& snapshots, MoveSetting move);
  /// Goes on with the same segment, up to step `end`.
  Leg& continue_segment(int end);
  /// For the segment that was just begun.
  void place(Placement placement) { state_.placement = std::move(placement); }
  /// Takes the shifts of the sums from a centre_snapshot.
  void centre_sums(const Snapshots& centre);
  /// Counts the NaNs of the leg, and adds to the trace.
  void keep(const Observation& seen);
  void finish() { state_.is_finished = true; }
  /// Empty if the plan has none.
  [[nodiscard]] std::optional<Draws> trace() const;

  /// Seed, warm-up, steps, acceptance and NaNs, as of the current leg.
  [[nodiscard]] Posterior posterior_so_far(const Observation& seen) const;
  /// What the verdict sees of the current segment, if the leg wanted channels and positions.
  [[nodiscard]] Measured measured(const Observation& seen) const;
  [[nodiscard]] std::optional<double> host_log_density(std::span<const double> x) const;

 private:
  void plan_trace();

  const Plan& plan_;
  Group group_;
  const Backend& backend_;
  CourseState& state_;
};

}  // namespace manychain::detail

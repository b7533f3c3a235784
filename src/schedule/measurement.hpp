#pragma once

#include "schedule/course.hpp"

namespace manychain::detail {

/// One measured run. It is cut into legs wherever sums must be read or saved: at each length that
/// is judged, at its half, and with few chains at the end of each of its batches.
class Measurement {
 public:
  /// `lengths` ascend.
  Measurement(Course& course, MeasurementState& state, std::span<const int> lengths)
      : course_(course), plan_(course.plan()), state_(state), lengths_(lengths) {}

  /// A pilot stores only the draws that show its tails.
  void begin(const FrozenMove& move, bool is_pilot);
  void plan_leg();
  /// Gives the run so far if it is to be judged, and otherwise plans the next leg.
  std::optional<Measured> observe(const Observation& seen);
  /// Goes on to the next of several lengths.
  void go_on();
  /// Goes on to the one length, which has just become a multiple of the steps taken.
  void extend();

 private:
  [[nodiscard]] bool is_length(int step) const;
  /// The mark that holds the sums at this step, if it is half of a length.
  [[nodiscard]] std::optional<int> mark_at(int step) const;
  [[nodiscard]] std::vector<int> batches_of(int length) const;
  void plan_early_reading();
  /// The steps between stored draws that fit a run of this length into the sink.
  [[nodiscard]] int spacing_for(int length) const;

  Course& course_;
  const Plan& plan_;
  MeasurementState& state_;
  std::span<const int> lengths_;
};

}  // namespace manychain::detail

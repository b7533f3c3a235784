#pragma once

#include <functional>
#include <memory>

#include "schedule/searching.hpp"

namespace manychain::detail {

/// What a group does once its chains have starts: sample, calibrate, anneal or replay. Each call
/// leaves the course with a new leg, or finished.
class Strategy {
 public:
  virtual ~Strategy() = default;

  /// The most doubles that a leg's sink will hold.
  [[nodiscard]] virtual std::size_t sink_size() const = 0;
  /// `starts` is a centre_snapshot.
  virtual void begin(const Snapshots& starts) = 0;
  virtual void proceed(Observation& seen) = 0;
};

/// The strategy refers to both arguments.
using MakeStrategy = std::function<std::unique_ptr<Strategy>(Course&, ScheduleState&)>;

template <class Kind>
std::unique_ptr<Strategy> make_strategy(Course& course, ScheduleState& state) {
  return std::make_unique<Kind>(course, state);
}

/// Decides what one group does next: it finds the starts, searches for modes, and then follows its
/// strategy. Until it is hurried, its decisions depend on step numbers and observations, never on
/// time, threads or ranks.
class Schedule {
 public:
  Schedule(const Plan& plan, Group group, const Backend& backend, const MakeStrategy& make);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  ~Schedule() = default;

  [[nodiscard]] const Group& group() const { return course_.group(); }
  [[nodiscard]] const Leg& leg() const { return state_.course.leg; }
  [[nodiscard]] const ScheduleState& state() const { return state_; }
  [[nodiscard]] std::size_t sink_size() const;

  /// While it is running, it must be answered before the leg is observed.
  [[nodiscard]] Searching& search() { return search_; }

  void resume(ScheduleState saved);
  /// After the leg: plans the next, or finishes. Throws InputError for a mistake in the target.
  void observe(Observation& seen);
  /// Time is up at step `at` of the leg: finish in as few steps as give a result.
  void hurry(int at);
  Outcome take_outcome();

 private:
  void observe_starts(const Observation& seen);

  ScheduleState state_;
  Course course_;
  Searching search_;
  std::unique_ptr<Strategy> strategy_;
};

}  // namespace manychain::detail

#include "schedule/schedule.hpp"

#include <cmath>

#include "plan/windows.hpp"
#include "schedule/faults.hpp"

namespace manychain::detail {
namespace {

/// Nearly every chain starts within the first few attempts. Each further leg makes four times as
/// many.
constexpr int first_attempts = 8, attempts_growth = 4;

}  // namespace

Schedule::Schedule(const Plan& plan, Group group, const Backend& backend, const MakeStrategy& make)
    : course_(plan, group, backend, state_.course),
      search_(course_, state_.search),
      strategy_(make(course_, state_)) {
  state_.course.leg = {.end = plan.starts.is_complete ? 1 : first_attempts,
                       .sink = centre_snapshot(plan, 1),
                       .wants = want_snapshots};
  state_.course.move.step_size = 1 / std::sqrt(plan.dimension);  // each chain's first own scale
  state_.course.shifts.resize(plan.layout().channels());
}

std::size_t Schedule::sink_size() const {
  return std::max(strategy_->sink_size(), centre_snapshot(course_.plan(), 1).size());
}

void Schedule::resume(ScheduleState saved) {
  state_ = std::move(saved);
  search_.resume();
}

void Schedule::observe(Observation& seen) {
  if (leg().operation == Operation::start) {
    observe_starts(seen);
  } else {
    check_faults(course_, seen);
    course_.keep(seen);
    strategy_->proceed(seen);
  }
  MANYCHAIN_EXPECT(leg().sink.size() <= sink_size());
}

void Schedule::observe_starts(const Observation& seen) {
  Leg& attempts = course_.leg();
  const bool is_pending =
      static_cast<int>(seen.counters[launch::fault].largest) == launch::no_start;
  if (is_pending && attempts.end < start_attempts && !course_.plan().starts.is_complete) {
    attempts.begin = attempts.end;
    attempts.end = std::min(start_attempts, attempts_growth * attempts.end);
    return;
  }
  check_faults(course_, seen);
  search_.begin();
  if (search_.is_running()) {
    attempts.begin = attempts.end;  // the same starts are observed again after it
    return;
  }
  compare_with_host(course_, seen.snapshots);
  attempts.end = 0;  // they do not count as steps
  strategy_->begin(seen.snapshots);
}

void Schedule::hurry(int at) {
  state_.course.is_hurried = true;
  search_.end();
  Leg& current = course_.leg();
  if (current.operation == Operation::start || std::max(at, 1) >= current.end) return;
  current.end = std::max(at, 1);
  current.mark = -1;
  current.wants &= ~want_snapshots;
}

Outcome Schedule::take_outcome() {
  if (std::optional<Draws> trace = course_.trace()) {
    state_.outcome.traces.push_back(std::move(*trace));
  }
  return std::move(state_.outcome);
}

}  // namespace manychain::detail

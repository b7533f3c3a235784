#pragma once

#include <manychain/results.hpp>
#include <span>
#include <vector>

#include "kernels/utilities.hpp"
#include "support/archive.hpp"
#include "target/source.hpp"
#include "tuning/component.hpp"
#include "tuning/snapshots.hpp"

// The seam between a group's algorithm and whatever runs it: a Leg goes down, and an Observation
// comes back.
namespace manychain::detail {

/// As launch::Sink, with `chains` counted over all ranks.
struct SinkPlan {
  int chains = 0;
  int capacity = 0;
  int first_column = 0, end_column = 0;
  int first_step = 0, every = 1;

  [[nodiscard]] int columns() const { return end_column - first_column; }
  [[nodiscard]] int points() const { return chains * capacity; }
  [[nodiscard]] std::size_t size() const { return std::size_t{1} * chains * capacity * columns(); }
  /// How many draws it holds once `steps` steps of the segment are done.
  [[nodiscard]] int filled(int steps) const {
    return steps <= first_step ? 0 : std::min(capacity, (steps - first_step - 1) / every + 1);
  }
  void archive(Archive& fields) {
    fields(chains, capacity, first_column, end_column, first_step, every);
  }
};

/// What to read after a leg, besides the counters and the trace.
enum Want : unsigned {
  want_snapshots = 1U << 0,  ///< sink 0
  want_channels = 1U << 1,
  want_chain_sums = 1U << 2,
  want_positions = 1U << 3,
  want_quantiles = 1U << 4,  ///< of sink 0, after its first column
  want_draws = 1U << 5,
  want_device_draws = 1U << 6,
};

inline constexpr double reported_probabilities[] = {0.025, 0.05, 0.5, 0.95, 0.975};
/// `want_positions` reads this many chains at most.
inline constexpr int inspected_chains = 256;

enum class Phase { warm_up, sampling, annealing };

/// Some steps of one segment. Counters and sums restart with a segment, and its number selects a
/// fresh part of every chain's random stream.
struct Leg {
  Operation operation = Operation::start;
  Phase phase = Phase::warm_up;
  u32 segment = 0;
  int begin = 0, end = 0;
  int segment_end = 0;  ///< as planned, for the progress bar
  u32 features = 0;
  u32 independence_steps = 0;
  double scale = 1, beta = 1;
  int record_every = 0;
  int mark = -1;  ///< receives the sums at `end`
  bool fills_rungs = false;
  SinkPlan sink, trace;
  int thin_sink_by = 1;  ///< before the first step, sink 0 keeps every this-many-th draw

  unsigned wants = 0;
  bool wants_first_nan = false;
  int split_mark = 0;  ///< for `want_channels`: the mark that splits the sums, and its step
  int split_step = 0;

  void archive(Archive& fields) {
    fields(operation, phase, segment, begin, end, segment_end, features, independence_steps, scale,
           beta, record_every, mark, fills_rungs, sink, trace, thin_sink_by, wants, wants_first_nan,
           split_mark, split_step);
  }
};

/// How many of a segment's first `steps` steps are recorded, at one in `every`.
inline int recorded(int steps, int every) { return steps <= 0 ? 0 : (steps - 1) / every + 1; }

/// What a kernel reads besides the job itself; see launch::Job.
struct Tuning {
  std::vector<double> shifts, ladder;
  Mixture mixture;

  void archive(Archive& fields) { fields(shifts, ladder, mixture); }
};

/// Totals are over all chains of the group, on every rank, since the segment began. The spans
/// last until the schedule has observed them.
struct Observation {
  std::vector<CounterTotals> counters;
  std::vector<ChannelTotals> channels;
  Snapshots snapshots, trace;
  std::span<const double> chain_sums;  ///< [chain][channel]
  std::span<const double> positions;   ///< [chain][row], for the rows before Layout::sums
  std::span<const double> quantiles;   ///< [variable][probability]
  /// Of the first chain with a fault, or else with a NaN: the point at which it happened, the
  /// log-density if that was a start, and the fault.
  std::vector<double> evidence;
  std::vector<double> draws, draws_log_density;  ///< as in Draws
  DeviceDraws device_draws;
};

}  // namespace manychain::detail

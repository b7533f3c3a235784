#pragma once

#include <manychain/results.hpp>
#include <optional>
#include <span>
#include <vector>

#include "kernels/utilities.hpp"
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
  /// The steps of a segment that ends with the last draw.
  [[nodiscard]] int steps() const { return first_step + (capacity - 1) * every + 1; }
};

/// What to read after a leg, besides the counters and the trace.
enum Want : unsigned {
  want_snapshots = 1U << 0,  ///< sink 0
  want_channels = 1U << 1,   ///< and the tails, if sink 0 holds the variables
  want_chain_sums = 1U << 2,
  want_positions = 1U << 3,
  want_quantiles = 1U << 4,  ///< of the variables' kept draws
  want_draws = 1U << 5,
  want_device_draws = 1U << 6,
};

inline constexpr double reported_probabilities[] = {0.025, 0.05, 0.5, 0.95, 0.975};
/// `want_positions` reads this many chains at most, which bounds the host's work.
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
  int record_every = 0;
  int mark = -1;  ///< receives the sums at `end`
  bool fills_rungs = false;
  SinkPlan sink{}, trace{};
  int thin_sink_by = 1;  ///< before the first step, sink 0 keeps every this-many-th draw

  unsigned wants = 0;
  bool wants_first_nan = false;
  int split_mark = 0;  ///< for `want_channels`: the mark that splits the sums, and its step
  int split_step = 0;
};

/// How many of a segment's first `steps` steps are recorded, at one in `every`.
inline int recorded(int steps, int every) { return steps <= 0 ? 0 : (steps - 1) / every + 1; }

/// A method with the numbers that it needs.
struct MoveSetting {
  launch::Method method{};
  double step_size = 1;
  Mixture mixture{};
  std::vector<double> ladder{};  ///< as launch::LadderLayout
  double annealing_beta = 1;
};

/// Puts a group's first chains at one point.
struct Placement {
  int chains = 0;
  std::vector<double> point{};  ///< the coordinates, and then the log-density
};

/// Where some chains are now.
struct Positions {
  std::span<const double> values;  ///< [chain][row], for the rows before the sums
  launch::Layout layout{};

  [[nodiscard]] int chains() const { return static_cast<int>(values.size()) / layout.sums(); }
  [[nodiscard]] std::span<const double> point(int chain) const {
    return rows_of(chain).subspan(layout.position(0), layout.dimension);
  }
  [[nodiscard]] double log_density(int chain) const {
    return rows_of(chain)[layout.log_density(0)];
  }
  [[nodiscard]] std::span<const double> suspect(int chain) const {
    return rows_of(chain).subspan(layout.suspect(), layout.dimension);
  }
  [[nodiscard]] std::span<const double> rows_of(int chain) const {
    MANYCHAIN_EXPECT(chain >= 0 && chain < chains());
    return values.subspan(std::size_t{1} * chain * layout.sums(), layout.sums());
  }
};

/// What went wrong in the first chain that had a fault, or else a NaN.
struct Suspect {
  std::vector<double> point;
  double log_density = 0;  ///< the chain's own, which is that of `point` if it was a start
  launch::Fault fault = launch::no_fault;
};

/// What the stored draws show of a variable whose variance may rest on a few of them.
struct Tail {
  int variable = 0;
  double usual_value = undefined;  ///< of nearly every draw, as with a rare event
  double shape = undefined;        ///< if it is heavy, and only then are the rest defined
  double rhat = undefined, ess = undefined, draws = undefined;
};

/// The posterior's mass does not die away as a coordinate goes up, or down.
struct Plateau {
  int coordinate = 0, sign = 1;
};

/// Totals are over all chains of the group, on every rank, since the segment began. The spans
/// last until the schedule has observed them.
struct Observation {
  std::vector<CounterTotals> counters;
  std::vector<ChannelTotals> channels;
  std::vector<Tail> tails;
  Snapshots snapshots, trace;
  std::span<const double> chain_sums;  ///< [chain][channel]
  Positions positions;
  std::optional<Plateau> plateau;
  std::vector<double> variables_at_positions;  ///< in single precision: [chain][variable], of a few
  std::span<const double> quantiles;           ///< [variable][probability]
  Suspect suspect;
  std::vector<double> draws, draws_log_density;  ///< as in Draws
  DeviceDraws device_draws;
};

}  // namespace manychain::detail

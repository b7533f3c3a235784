#pragma once

#include <manychain/detail/core/contracts.hpp>
#include <manychain/detail/lanes/config.hpp>

// Where each number of a run lives. docs/architecture.md has a picture.
namespace manychain::launch {

/// Chains are stored in tiles of one warp: [tile][row][chain in tile], always in double.
inline constexpr int tile = 32;
/// Above this many parameters a proposal has a diagonal factor, since a dense one costs d^2 a step.
inline constexpr int max_dense_dimension = 128;

/// Per-chain counters. Those before `fault` restart with each segment.
enum Counter {
  accepted,
  accepted_independent,
  squared_jumps,
  round_trips,
  held,  ///< rejections in a row, and the most so far
  longest_hold,
  nan_count,
  fault,
  fixed_counters,
};

/// Checkpoints store each counter under its name, so a new one changes no format.
inline constexpr const char* counter_names[] = {
    "accepted", "accepted independent", "squared jumps", "round trips",
    "held",     "longest hold",         "NaN count",     "fault"};
static_assert(sizeof counter_names == fixed_counters * sizeof(const char*));

/// Two more counters for each rung follow the fixed ones.
MANYCHAIN_HD constexpr int accepted_at(int rung) { return fixed_counters + 2 * rung; }
MANYCHAIN_HD constexpr int swaps_with_hotter(int rung) { return accepted_at(rung) + 1; }

enum Fault { no_fault, infinite_density, misused_proposal, no_start };

/// The rows of a tile.
struct Layout {
  int dimension;
  int variables;
  int rungs;      ///< temperatures; rung 0 is the target itself
  int marks;      ///< saved copies of the sums
  int move_rows;  ///< what the chosen move keeps, for each rung

  /// A channel is a quantity with a running sum and sum of squares: the variables, then the
  /// checks, which are the log-density and each coordinate's distance from its centre.
  [[nodiscard]] MANYCHAIN_HD constexpr int channels() const { return variables + checks(); }
  [[nodiscard]] MANYCHAIN_HD constexpr int checks() const { return 1 + dimension; }
  [[nodiscard]] MANYCHAIN_HD constexpr int log_density_channel() const { return variables; }
  [[nodiscard]] MANYCHAIN_HD constexpr int spread_channel(int j) const { return variables + 1 + j; }

  /// A replica's coordinates, which its log-density follows.
  [[nodiscard]] MANYCHAIN_HD constexpr int position(int rung) const {
    MANYCHAIN_EXPECT(rung >= 0 && rung < rungs);
    return rung == 0 ? 0 : log_reference(rungs) + (rung - 1) * replica_rows();
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int log_density(int rung) const {
    return position(rung) + dimension;
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int replica_rows() const { return dimension + 1; }
  [[nodiscard]] MANYCHAIN_HD constexpr int own_scale() const { return replica_rows(); }
  /// The first rows, which are all that a point needs to be evaluated and written as a draw.
  [[nodiscard]] MANYCHAIN_HD constexpr int point_rows() const { return own_scale() + 1; }
  [[nodiscard]] MANYCHAIN_HD constexpr int log_proposal() const { return own_scale() + 1; }
  /// A point of this segment at which something went wrong, or NaN.
  [[nodiscard]] MANYCHAIN_HD constexpr int suspect() const { return log_proposal() + 1; }
  /// Before the first step, the same rows hold the coordinates that `--init` gives.
  [[nodiscard]] MANYCHAIN_HD constexpr int given_start() const { return suspect(); }
  /// A channel's sum, which its sum of squares follows.
  [[nodiscard]] MANYCHAIN_HD constexpr int sums(int channel = 0) const {
    return suspect() + dimension + 2 * channel;
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int counter(int which) const {
    MANYCHAIN_EXPECT(which >= 0 && which <= counters());
    return sums(channels()) + which;
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int counters() const { return accepted_at(rungs); }
  /// These two rows travel with a replica when it swaps.
  [[nodiscard]] MANYCHAIN_HD constexpr int log_reference(int rung) const {
    return counter(counters()) + 2 * rung;
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int has_been_hottest(int rung) const {
    return log_reference(rung) + 1;
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int move_state(int rung) const {
    return log_reference(rungs) + (rungs - 1) * replica_rows() + rung * move_rows;
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int mark(int which) const {
    MANYCHAIN_EXPECT(which >= 0 && which <= marks);
    return move_state(rungs) + which * 2 * channels();
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int rows() const { return mark(marks); }

  /// Calls `visit(name, first_row)` for each block of rows, in order. A checkpoint stores the
  /// blocks by name, and one that it lacks is zero.
  template <class Visit>
  void for_each_block(Visit visit) const {
    visit("position", position(0));
    visit("own scale", own_scale());
    visit("log proposal", log_proposal());
    visit("suspect", suspect());
    visit("sums", sums());
    for (int i = 0; i < fixed_counters; ++i) visit(counter_names[i], counter(i));
    visit("rung counters", counter(accepted_at(0)));
    visit("rung labels", log_reference(0));
    visit("hot positions", log_reference(rungs));
    visit("move state", move_state(0));
    visit("marks", mark(0));
  }
};

/// The columns that a draw can be stored with. The coordinates come first.
struct Columns {
  int dimension;

  [[nodiscard]] MANYCHAIN_HD constexpr int own_scale() const { return dimension; }
  [[nodiscard]] MANYCHAIN_HD constexpr int log_density() const { return dimension + 1; }
  [[nodiscard]] MANYCHAIN_HD constexpr int variable(int i) const { return dimension + 2 + i; }
};

/// Offsets in the record of a ladder. Annealing has its Gaussian reference and no rungs.
struct LadderLayout {
  int dimension;

  [[nodiscard]] static MANYCHAIN_HD constexpr int centre(int j) { return j; }
  [[nodiscard]] MANYCHAIN_HD constexpr int inverse_width(int j) const { return dimension + j; }
  [[nodiscard]] MANYCHAIN_HD constexpr int beta(int rung) const { return 2 * (dimension + rung); }
  [[nodiscard]] MANYCHAIN_HD constexpr int step_factor(int rung) const { return beta(rung) + 1; }
  [[nodiscard]] MANYCHAIN_HD constexpr int size(int rungs) const { return beta(rungs); }
};

/// Offsets in one component of a tuned proposal. Triangular matrices are packed by rows.
struct ComponentLayout {
  int dimension;
  bool dense;

  static constexpr int cumulative_weight = 0;
  static constexpr int log2_body = 1;  ///< the weight and normaliser of each t; see t_mixture.hpp
  static constexpr int log2_tail = 2;
  static constexpr int mean = 3;

  [[nodiscard]] static MANYCHAIN_HD constexpr ComponentLayout of(int dimension) {
    return {dimension, dimension <= max_dense_dimension};
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int matrix_size() const {
    return dense ? dimension * (dimension + 1) / 2 : dimension;
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int factor() const { return mean + dimension; }
  [[nodiscard]] MANYCHAIN_HD constexpr int inverse() const { return factor() + matrix_size(); }
  [[nodiscard]] MANYCHAIN_HD constexpr int size() const { return inverse() + matrix_size(); }
};

}  // namespace manychain::launch

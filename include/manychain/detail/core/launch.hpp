#pragma once

#include <manychain/detail/lanes/config.hpp>

// What the host tells a kernel. Everything here is plain data, the same on every device.
namespace manychain::launch {

/// Chains are stored in tiles of one warp: [tile][row][chain in tile], always in double.
inline constexpr int tile = 32;
/// Moves repeat, and tempered replicas swap, every this many steps.
inline constexpr int cycle = 8;
/// Above this many parameters a proposal has a diagonal factor.
inline constexpr int max_dense_dimension = 128;
/// Convergence checks take every this-many-th recorded draw.
inline constexpr int check_spacing = 4;

/// Departures from the isotropic Gaussian random walk.
enum Feature : u32 {
  uniform_noise = 1U << 0,
  shaped = 1U << 1,        ///< steps are multiplied by a tuned factor
  own_scale = 1U << 2,     ///< each chain adapts its own scale; only in warm-up
  independence = 1U << 3,  ///< some steps draw from a tuned mixture
  custom = 1U << 4,
  tempering = 1U << 5,
  annealing = 1U << 6,
  jumps = 1U << 7,  ///< squared jump distances are summed
  every_feature = (1U << 8) - 1,
};

/// Per-chain counters. All but `fault` restart with each segment.
enum Counter {
  accepted,
  accepted_independent,
  squared_jumps,
  round_trips,
  held,  ///< rejections in a row, and the most so far; only where a mixture is proposed
  longest_hold,
  nan_count,
  fault,
  fixed_counters,
};

enum Fault { no_fault, infinite_density, misused_proposal, no_start };

/// The rows of a tile.
struct Layout {
  int dimension;
  int variables;
  int rungs;  ///< temperatures; rung 0 is the target itself
  int marks;  ///< saved copies of the sums

  /// A channel is a quantity with a running sum and sum of squares: the variables, then the
  /// checks, which are the log-density and each coordinate's distance from its centre.
  [[nodiscard]] MANYCHAIN_HD constexpr int channels() const { return variables + 1 + dimension; }
  [[nodiscard]] MANYCHAIN_HD constexpr int scale() const { return dimension + 1; }
  [[nodiscard]] MANYCHAIN_HD constexpr int log_proposal() const { return dimension + 2; }
  /// A given start at first; then a point of this segment at which something went wrong, or NaN.
  [[nodiscard]] MANYCHAIN_HD constexpr int evidence() const { return dimension + 3; }
  [[nodiscard]] MANYCHAIN_HD constexpr int sums() const { return evidence() + dimension; }
  [[nodiscard]] MANYCHAIN_HD constexpr int counter(int which) const {
    return sums() + 2 * channels() + which;
  }
  /// Two more counters per rung: accepted steps, and swaps with the next hotter rung.
  [[nodiscard]] MANYCHAIN_HD constexpr int rung_counters(int rung) const {
    return counter(fixed_counters + 2 * rung);
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int counters() const { return fixed_counters + 2 * rungs; }
  /// Two rows per rung: its replica's reference log-density, and whether it has been hottest.
  [[nodiscard]] MANYCHAIN_HD constexpr int replica(int rung) const {
    return rung_counters(rungs) + 2 * rung;
  }
  /// The coordinates, then the log-density.
  [[nodiscard]] MANYCHAIN_HD constexpr int position(int rung) const {
    return rung == 0 ? 0 : replica(rungs) + (rung - 1) * (dimension + 1);
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int mark(int which) const {
    return replica(rungs) + (rungs - 1) * (dimension + 1) + which * 2 * channels();
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int rows() const { return mark(marks); }
};

/// Offsets in one component of a tuned proposal. Triangular matrices are packed by rows.
struct ComponentLayout {
  int dimension;
  bool dense;

  static constexpr int cumulative_weight = 0;
  static constexpr int log2_body = 1;  ///< weight and normaliser of its t with 8 degrees
  static constexpr int log2_tail = 2;  ///< and of its twice as wide t with 1 degree
  static constexpr int mean = 3;
  static constexpr double tail_weight = 0.05;

  [[nodiscard]] MANYCHAIN_HD constexpr int matrix_size() const {
    return dense ? dimension * (dimension + 1) / 2 : dimension;
  }
  [[nodiscard]] MANYCHAIN_HD constexpr int factor() const { return mean + dimension; }
  [[nodiscard]] MANYCHAIN_HD constexpr int inverse() const { return factor() + matrix_size(); }
  [[nodiscard]] MANYCHAIN_HD constexpr int size() const { return inverse() + matrix_size(); }
};

/// Where draws are stored, as [column][draw][chain]. The columns are a range of: coordinates,
/// own scale, log-density, variables.
struct Sink {
  double* values;
  int chains;  ///< the first this many of the job; 0 turns the sink off
  int capacity;
  int first_column, end_column;
  int first_step, every;  ///< draw i follows step first_step + i * every
};

/// Steps `begin` to `end` of one segment, for one group's chains on this rank.
struct Job {
  double* state;
  const double* shifts;    ///< [channel]: subtracted before summing
  const double* ladder;    ///< reference centre [d], reciprocal width [d], then [rung][beta, scale]
  const void* components;  ///< in the kernel's precision
  i64 first_point;         ///< of a callback's batch
  u64 seed;
  double scale;
  double beta;  ///< when annealing
  u32 first_chain;
  int chains;
  int data_set;
  u32 segment;  ///< numbers the part of each chain's stream that this segment reads
  int begin, end;
  u32 features;
  u32 independence_steps;  ///< bit i: step i of each cycle; the low bits only
  int num_components;
  int record_every;  ///< a power of two, or 0 for no sums
  int fills_rungs;   ///< tempering begins: the hot replicas start from the cold one
  Sink sinks[2];

  // For `start`, where a step is one attempt.
  double radius;  ///< 0 for the default, dispersed starts
  int explores;
  int chains_per_start;
  int start_is_given;
};

struct Launch {
  const Job* jobs;
  const void* target;  ///< a functor, a model's data, or a callback's buffers
  Layout layout;
  int chains;        ///< per job
  int only_propose;  ///< a callback's first pass, which changes nothing
};

inline constexpr int max_block_size = 128;

struct Grid {
  unsigned blocks_per_job, jobs, block_size;
};

/// An entry point. On a CPU it runs the `width` chains from `chain` on. On a GPU, `queue` starts
/// `function` through the CUDA runtime that knows it, and returns a cudaError_t.
struct Kernel {
  void (*on_cpu)(const Launch& launch, int job, int chain) = nullptr;
  int width = 1;
  int (*queue)(const void* function, const Launch& launch, Grid grid, void* stream) = nullptr;
  const void* function = nullptr;
};

/// The acceptance rate at which a Gaussian walk on a normal target jumps furthest.
MANYCHAIN_HD constexpr double best_acceptance(double dimension) {
  return 0.234 + 0.206 / dimension;
}

/// A random walk needs about 3d steps per independent draw, so sums that skip d/2 lose little.
MANYCHAIN_HD constexpr int random_walk_record_spacing(int dimension) {
  int spacing = 1;
  while (4 * spacing <= dimension && spacing < 64) spacing *= 2;
  return spacing;
}

/// A model's view of one name in one data set. A launch's `target` points at [data set][name].
struct DataSlot {
  i64 offset;  ///< in bytes, from the first slot
  int rows, cols;
};

}  // namespace manychain::launch

#pragma once

#include <manychain/detail/core/layout.hpp>
#include <manychain/detail/core/method.hpp>

// What the host tells a kernel. Everything here is plain data, the same on every device.
namespace manychain::launch {

/// Functors' kernels are compiled into users' programs. Raise this with any change to the records
/// of this file, of layout.hpp or of method.hpp, or to the catalogue's order.
inline constexpr int interface_version = 3;

/// Convergence checks take every this-many-th recorded draw, which keeps them cheap.
inline constexpr int check_spacing = 4;

/// Where draws are stored, as [column][draw][chain], for a range of the Columns.
struct Sink {
  double* values;
  int chains;  ///< the first this many of the job; 0 turns the sink off
  int capacity;
  int first_column, end_column;
  int first_step, every;  ///< draw i follows step first_step + i * every
};

struct MixtureParameters {
  const void* components;  ///< each a ComponentLayout, in the kernel's precision
  int count;
};

struct HeatParameters {
  const double* ladder;  ///< a LadderLayout
  double annealing_beta;
  bool fills_rungs;  ///< tempering begins: the hot replicas start from the cold one
};

/// For the start kernel, where a step is one attempt.
struct StartParameters {
  double radius;  ///< 0 for the default, dispersed starts
  int chains_per_start;
  bool sends_scouts;
  bool is_given;
  /// The tiles have only Layout::point_rows, and hold points whose log-densities are wanted.
  bool only_evaluates;
};

/// Steps `begin` to `end` of one segment, for one group's chains on this rank.
struct Job {
  double* state;
  const double* shifts;  ///< [channel]: subtracted before summing
  i64 first_point;       ///< of a callback's batch
  u64 seed;
  u32 first_chain;
  int chains;
  int data_set;
  u32 segment;  ///< numbers the part of each chain's stream that this segment reads
  int begin, end;
  int record_every;  ///< a power of two, or 0 for no sums
  Method method;
  double step_size;
  MixtureParameters mixture;
  HeatParameters heat;
  StartParameters start;
  Sink sinks[2];
};

struct Launch {
  const Job* jobs = nullptr;
  const void* target = nullptr;  ///< a functor, a model's data, or a callback's buffers
  Layout layout{};
  int chains = 0;        ///< per job
  int only_propose = 0;  ///< a callback's first pass, which changes nothing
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

/// A model's view of one name in one data set. A launch's `target` points at [data set][name].
struct DataSlot {
  i64 offset;  ///< in bytes, from the first slot
  int rows, cols;
};

}  // namespace manychain::launch

#pragma once

#include <manychain/options.hpp>
#include <optional>
#include <vector>

#include "options/options.hpp"
#include "target/source.hpp"

namespace manychain::detail {

/// Given starts, on the natural scale: [point][parameter], NaN where none was given.
struct Starts {
  std::vector<double> values;
  std::int64_t points = 0;
  bool is_complete = false;
};

/// The options of a run, checked and with every default filled in. It is the same for all of the
/// run's groups, and on every rank.
struct Plan {
  /// Throws InputError for options that cannot be used with each other or with this target.
  Plan(const Options& options, const BoundTarget& target, Device device,
       const CommandDefaults& defaults = sample_defaults);

  const BoundTarget* target;
  int dimension, variables;
  int chains;
  Move move;  ///< never `automatic` with a fixed step
  std::optional<double> step_size;
  std::optional<int> warmup;
  std::vector<int> lengths;  ///< ascending; empty to stop automatically
  std::optional<std::int64_t> max_steps;
  double ess;        ///< what an automatic run aims for
  double least_ess;  ///< what any run must reach
  int rungs;
  int superchains;  ///< 0 if there are none
  std::int64_t keep;
  Precision precision;
  double init_radius;  ///< 0 for the default
  Starts starts;
  bool return_draws, draws_on_device, trace;
  bool isolates_mistakes = false;  ///< a group's InputError ends that group only

  /// What a paired t of drift may reach: in a tuning window, and in a verdict. Then the limit on
  /// the F that compares superchains.
  double window_drift_limit, drift_limit, nested_limit;

  KernelRequest kernel;
  u32 reserved_features = 0;  ///< in the kernel for a job's own legs, and not part of the move

  [[nodiscard]] const TargetInfo& info() const { return target->info(); }
  [[nodiscard]] launch::Layout layout() const {
    return {dimension, variables, rungs, std::max(1, static_cast<int>(lengths.size()))};
  }
  [[nodiscard]] bool is_shaped() const { return !step_size && move != Move::custom; }
  [[nodiscard]] bool has_mixture() const {
    return move == Move::automatic || move == Move::independence;
  }
  /// Sums take every this-many-th draw.
  [[nodiscard]] int record_every() const {
    return has_mixture() ? 1 : launch::random_walk_record_spacing(dimension);
  }
  /// The features of the frozen move.
  [[nodiscard]] u32 features() const {
    return kernel.always | (kernel.maybe & ~(launch::own_scale | reserved_features));
  }
};

Starts read_starts(const Data& init, const TargetInfo& info);

}  // namespace manychain::detail

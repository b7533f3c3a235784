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

  /// As they were given, for those that have no default to fill in.
  Options options;
  const BoundTarget* target;
  int dimension, variables;
  int chains;
  Move move;  ///< never `automatic` with a fixed step
  /// The chosen move and its noise and shape, with none of the parts that come and go.
  launch::Method method;
  int move_rows = 0;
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
  /// The defaults that lead to this plan again, whatever a later release's are.
  CommandDefaults resolved;

  /// Makes room for `wanted`, with and without tempering, in the kernel and in the chains' state.
  void allow(launch::Method wanted);

  [[nodiscard]] const TargetInfo& info() const { return target->info(); }
  [[nodiscard]] launch::Layout layout() const {
    return {.dimension = dimension,
            .variables = variables,
            .rungs = rungs,
            .marks = std::max(1, static_cast<int>(lengths.size())),
            .move_rows = move_rows};
  }
  [[nodiscard]] launch::Columns columns() const { return {dimension}; }
  [[nodiscard]] bool is_shaped() const { return method.has(launch::Part::shape); }
  [[nodiscard]] bool has_mixture() const {
    return move == Move::automatic || move == Move::independence;
  }
  /// Whether it looks for modes. A fixed step and a user's proposal stay just as they are given.
  [[nodiscard]] bool searches() const { return is_shaped() && !options.no_search; }
  /// Roughly, the relative spacing of the numbers that the target is evaluated in.
  [[nodiscard]] double roundoff() const { return precision == Precision::single ? 1e-7 : 1e-16; }
  /// The steps that tuning and burn-in may take in all.
  [[nodiscard]] std::int64_t warm_up_budget() const;
  /// Roughly, the operations in one step of one replica.
  [[nodiscard]] double cost_of_step() const;
};

/// `method` with this many independence steps in each cycle. A chain that such steps cannot free is
/// a sign of a funnel, so its holds are counted.
launch::Method with_mixture(launch::Method method, int independence_steps);

/// The method that `move` names, with a tuned shape if it can have one.
launch::Method method_of(Move move, const TargetInfo& info);

Starts read_starts(const Data& init, const TargetInfo& info);

}  // namespace manychain::detail

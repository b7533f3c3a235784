#pragma once

#include <manychain/detail/core/kernel_target.hpp>

// How a kernel is laid out for speed. Nothing here changes what it computes. The GPU's figures were
// set by the instruction counts and spills that bench/sass.py reports for sm_90.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

template <KernelTarget Target, class Contents>
struct Policy {
  static constexpr int capacity = Target::capacity;

  /// The move has nothing around it.
  static constexpr bool is_plain =
      launch::Parts::of(launch::Part::uniform_noise).contains(Contents::recipe.possible);

  /// With its position in the cycle known, a step shares random blocks with others at no cost.
  static constexpr int most_unrolled_dimension = 16;
  static constexpr bool unrolls =
      on_gpu && is_plain && Target::is_light && capacity <= most_unrolled_dimension;
  static constexpr u32 unrolled_steps = !unrolls ? 1 : capacity == 1 ? launch::cycle : 4;

  /// How many channels' sums may stay in registers, or on a CPU's stack. A replica that takes few
  /// steps at a time would spend longer loading them than it saves.
  static constexpr int sums_on_cpu = 256, sums_in_plain_thread = 10, sums_in_tuned_thread = 4;
  static constexpr bool is_brief =
      Target::is_deferred || Contents::recipe.possible.has(launch::Part::tempering);
  static constexpr int local_sums = is_brief   ? 0
                                    : !on_gpu  ? sums_on_cpu
                                    : is_plain ? sums_in_plain_thread
                                               : sums_in_tuned_thread;
  static constexpr bool has_local_sums = Target::variable_capacity <= local_sums;
  static constexpr bool has_local_checks = capacity < local_sums / 2;

  /// Sums in registers cost less to take than to test for; unwanted ones are simply not saved.
  static constexpr bool always_records = unrolls && has_local_sums && has_local_checks;
  /// The spacing of records where it is known in advance, or else 0.
  static constexpr u32 record_spacing =
      is_plain && !Target::is_deferred ? launch::random_walk_record_spacing(capacity) : 0;

  /// A GPU selects a double in two instructions, and repeats an isotropic step in one.
  static constexpr bool repeats_steps =
      on_gpu && is_plain && same<typename Target::Real::Element, double> && capacity > 1;
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

#pragma once

#include <manychain/detail/core/step.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// Each chain adapts its own step size, by Robbins-Monro on its logarithm, towards the best
/// acceptance rate for the dimension. That does not leave the target invariant.
template <class R, class Inner>
struct WithOwnScale : Inner {
  MANYCHAIN_INLINE void load(R& replica) {
    Inner::load(replica);
    if (is_on(replica)) replica.step_size = replica.rows.get(replica.layout.own_scale());
  }

  MANYCHAIN_INLINE void settle(R& replica, Turn turn, typename R::Mask accepted) {
    Inner::settle(replica, turn, accepted);
    if (!is_on(replica)) return;
    // Empirical: a scale crosses an order of magnitude in tens of steps, and jitters less in high
    // dimensions, where the best range is narrower.
    constexpr double pace = 0.7, most_pace = 0.5;
    // The square of a step stays within the number type's range.
    constexpr double limit = R::is_single ? 1e15 : 1e60;
    const double d = replica.layout.dimension;
    const double rate = pace * min(most_pace, 2 / sqrt(d)), goal = launch::best_acceptance(d);
    const auto next =
        replica.step_size * select(accepted, exp(rate * (1 - goal)), exp(-rate * goal));
    replica.step_size = select(next > 1 / limit && next < limit, next, replica.step_size);
  }

  MANYCHAIN_INLINE void save(const R& replica) const {
    Inner::save(replica);
    if (is_on(replica)) replica.rows.set(replica.layout.own_scale(), replica.step_size);
  }

 private:
  static MANYCHAIN_INLINE bool is_on(const R& replica) {
    return replica.has(launch::Part::own_scale);
  }
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

#pragma once

#include <manychain/detail/core/step.hpp>

// Counters that watch a move, and change nothing.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// Sums the squared distances that accepted steps cover.
template <class R, class Inner>
class WithJumps : public Inner {
  using Real = typename R::Real;

 public:
  MANYCHAIN_INLINE void load(R& replica) {
    Inner::load(replica);
    if (is_on(replica)) sum_ = replica.rows.template get<SumOf<Real>>(row(replica));
  }

  MANYCHAIN_INLINE void settle(R& replica, Turn turn, typename R::Mask accepted) {
    Inner::settle(replica, turn, accepted);
    if (!is_on(replica)) return;
    Real jump = 0;
    replica.for_coordinates([&](int j)
                                MANYCHAIN_LAMBDA { jump += square(replica.y[j] - replica.x[j]); });
    sum_ += convert<SumOf<Real>>(select(accepted, jump, 0.0));
  }

  MANYCHAIN_INLINE void save(const R& replica) const {
    Inner::save(replica);
    if (is_on(replica)) replica.rows.set(row(replica), sum_);
  }

 private:
  static MANYCHAIN_INLINE bool is_on(const R& replica) {
    return replica.has(launch::Part::jumps) && replica.is_cold();
  }
  static MANYCHAIN_INLINE int row(const R& replica) {
    return replica.layout.counter(launch::squared_jumps);
  }

  SumOf<Real> sum_;
};

/// Finds the most steps in a row that a chain rejects, by which the verdict sees a funnel.
template <class R, class Inner>
class WithHolds : public Inner {
 public:
  MANYCHAIN_INLINE void load(R& replica) {
    Inner::load(replica);
    if (!is_on(replica)) return;
    held_ = replica.rows.get(replica.layout.counter(launch::held));
    longest_ = replica.rows.get(replica.layout.counter(launch::longest_hold));
  }

  /// Counting costs less than asking whether to.
  MANYCHAIN_INLINE void settle(R& replica, Turn turn, typename R::Mask accepted) {
    Inner::settle(replica, turn, accepted);
    held_ = select(accepted, 0.0, held_ + 1.0);
    longest_ = select(held_ > longest_, held_, longest_);
  }

  MANYCHAIN_INLINE void save(const R& replica) const {
    Inner::save(replica);
    if (!is_on(replica)) return;
    replica.rows.set(replica.layout.counter(launch::held), held_);
    replica.rows.set(replica.layout.counter(launch::longest_hold), longest_);
  }

 private:
  static MANYCHAIN_INLINE bool is_on(const R& replica) {
    return replica.has(launch::Part::holds) && replica.is_cold();
  }

  typename R::Real held_, longest_;
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

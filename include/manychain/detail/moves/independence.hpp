#pragma once

#include <manychain/detail/core/step.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// Independence Metropolis-Hastings: y is drawn from the tuned mixture, wherever x is.
template <class R>
class Independence {
  using Real = typename R::Real;

 public:
  /// The mixture is fitted to the cold replicas, so the others only walk.
  static MANYCHAIN_INLINE u32 turns(const R& replica) {
    const bool takes_part = replica.has(launch::Part::independence) && replica.is_cold();
    return takes_part ? (1U << replica.method.independence_steps) - 1 : 0;
  }

  MANYCHAIN_INLINE void load(const R& replica) {
    log_q_of_x_ = replica.rows.get(replica.layout.log_proposal());
  }

  MANYCHAIN_INLINE Real propose(const R& replica, Turn turn) {
    if (!turn.follows_own_step) log_q_of_x_ = replica.mixture.log_density(replica.x, replica.z);
    replica.mixture.draw(replica.noise.stream(), turn.step, replica.z, replica.y);
    log_q_of_y_ = replica.mixture.log_density(replica.y, replica.z);
    return log_q_of_x_ - log_q_of_y_;
  }

  MANYCHAIN_INLINE void settle(const R&, Turn, typename R::Mask accepted) {
    log_q_of_x_ = select(accepted, log_q_of_y_, log_q_of_x_);
    acceptances_.add(accepted);
  }

  MANYCHAIN_INLINE void save(const R& replica) const {
    replica.rows.set(replica.layout.log_proposal(), log_q_of_x_);
    replica.rows.add(replica.layout.counter(launch::accepted_independent), acceptances_.total());
  }

 private:
  Real log_q_of_x_, log_q_of_y_;
  Tally<Real> acceptances_;
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

#pragma once

#include <manychain/detail/core/step.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// The preconditioned Crank-Nicolson move, y = sqrt(1 - s^2) x + s z (Cotter et al. 2013). It
/// leaves a standard normal invariant, so it suits a non-centred model whose data are weak.
struct CrankNicolson {
  static constexpr launch::MoveTraits traits{.name = "crank-nicolson", .rows = 1};

  template <class R>
  class For {
    using Real = typename R::Real;

   public:
    MANYCHAIN_INLINE void load(const R& replica) {
      norm_of_x_ = replica.rows.get(replica.own_row(0));
    }

    MANYCHAIN_INLINE Real propose(const R& replica, Turn turn) {
      if (!turn.follows_own_step) norm_of_x_ = squared_norm(replica, replica.x);
      const Real fresh = min(replica.step_size, 1.0), kept = sqrt(1.0 - fresh * fresh);
      replica.draw_normals(turn.step);
      replica.for_coordinates([&](int j) MANYCHAIN_LAMBDA {
        replica.y[j] = kept * replica.x[j] + fresh * replica.z[j];
      });
      norm_of_y_ = squared_norm(replica, replica.y);
      return 0.5 * (norm_of_y_ - norm_of_x_);  // log q(x | y) - log q(y | x)
    }

    MANYCHAIN_INLINE void settle(const R&, Turn, typename R::Mask accepted) {
      norm_of_x_ = select(accepted, norm_of_y_, norm_of_x_);
    }

    MANYCHAIN_INLINE void save(const R& replica) const {
      replica.rows.set(replica.own_row(0), norm_of_x_);
    }

   private:
    static MANYCHAIN_INLINE Real squared_norm(const R& replica, const Real* point) {
      Real sum = 0;
      replica.for_coordinates([&](int j) MANYCHAIN_LAMBDA { sum += square(point[j]); });
      return sum;
    }

    Real norm_of_x_, norm_of_y_;
  };
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

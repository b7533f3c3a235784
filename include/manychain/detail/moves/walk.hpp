#pragma once

#include <manychain/detail/core/step.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// The random walk y = x + s z, or x + s L z with a tuned factor L.
struct Walk {
  static constexpr launch::MoveTraits traits{.name = "gaussian",
                                             .tuned = launch::Tuned::step_size_and_shape};

  template <class R>
  struct For : Stateless<R> {
    using Real = typename R::Real;
    static constexpr bool repeats = Policy<typename R::Target, typename R::Contents>::repeats_steps;

    MANYCHAIN_INLINE Real propose(const R& replica, Turn turn) const {
      const Real scale = replica.step_size * replica.noise.gain();
      const bool is_shaped = replica.has(launch::Part::shape);
      replica.noise.draw(turn.step, replica.layout.dimension, [&](int j, Real z) MANYCHAIN_LAMBDA {
        if (is_shaped || repeats) replica.z[j] = z;
        if (!is_shaped) replica.y[j] = replica.x[j] + scale * z;
      });
      if constexpr (R::Contents::recipe.possible.has(launch::Part::shape)) {
        if (is_shaped) replica.mixture.walk(turn.step, replica.x, scale, replica.z, replica.y);
      }
      return -0.0;
    }

    /// Moves x to y by taking the step again.
    MANYCHAIN_INLINE void repeat_where(const R& replica, typename R::Mask accepted) const
        requires(repeats) {
      const Real scale = select(accepted, replica.step_size * replica.noise.gain(), 0.0);
      replica.for_coordinates([&](int j)
                                  MANYCHAIN_LAMBDA { replica.x[j] += scale * replica.z[j]; });
    }
  };
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

#pragma once

#include <manychain/detail/core/step.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// On every other step one coordinate jumps, by anything from a thousandth of the reference's width
/// to all of it. This is how annealing crosses the walls of a rugged landscape.
template <class R>
struct SingleSite : Stateless<R> {
  using Real = typename R::Real;

  static MANYCHAIN_INLINE u32 turns(const R& replica) {
    constexpr u32 odd_steps = 0b10101010;
    return replica.has(launch::Part::single_site) ? odd_steps : 0;
  }

  MANYCHAIN_INLINE Real propose(const R& replica, Turn turn) const {
    using N = Noise<Real>;
    constexpr float octaves = 10;  // 2^-10 is the thousandth
    const int site = static_cast<int>(turn.step / 2 % replica.layout.dimension);
    const auto block = replica.noise.stream()(turn.step, for_choices);
    const Real jump = from_floats<Real>(approximate::exp2(-octaves * N::uniform(block.word[0])) *
                                        N::coarse_normals(block.word[1]).first) *
                      (1.0 / replica.ladder.inverse_width(site));
    replica.for_coordinates([&](int j) MANYCHAIN_LAMBDA {
      replica.y[j] = j == site ? replica.x[j] + jump : replica.x[j];
    });
    return -0.0;
  }
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

#pragma once

#include <manychain/detail/core/replica.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

struct Turn {
  u32 step;
  /// Nothing but this move has touched x since it last settled, so what it keeps about x holds.
  bool follows_own_step;
};

// clang-format off
/// A move fills `y` in `propose`, and returns the Hastings term; or, if it evaluates the target
/// itself, the whole Candidate. `settle` learns the outcome while `x` is still the old point.
/// Whatever it keeps between steps must pass through `save` and `load`, since a launch may end
/// after any step.
template <class M, class R>
concept MoveOf = requires(M move, R& replica, Turn turn, typename R::Mask accepted) {
  move.load(replica);
  { replica.evaluated(move.propose(replica, turn)) } -> Same<Candidate<typename R::Real>>;
  move.settle(replica, turn, accepted);
  move.save(replica);
};
// clang-format on

/// The hooks of a move that keeps nothing.
template <class R>
struct Stateless {
  MANYCHAIN_INLINE void load(const R&) {}
  MANYCHAIN_INLINE void settle(const R&, Turn, typename R::Mask) {}
  MANYCHAIN_INLINE void save(const R&) const {}
};

/// One Metropolis-Hastings step. Nothing else accepts.
template <class R, MoveOf<R> Move>
MANYCHAIN_INLINE void step(R& replica, Move& move, u32 t) {
  // Replicas swap, and segments begin, only between cycles.
  const Turn turn{t, t % launch::cycle != 0};
  const auto candidate = replica.evaluated(move.propose(replica, turn));
  if (replica.only_proposes) return;

  const typename R::Mask accepted =
      replica.noise.log_uniform(t) < candidate.gain + candidate.log_ratio;  // false for NaN

  move.settle(replica, turn, accepted);
  if constexpr (requires { move.repeat_where(replica, accepted); }) {
    move.repeat_where(replica, accepted);
  } else {
    replica.for_coordinates([&](int j) MANYCHAIN_LAMBDA {
      replica.x[j] = select(accepted, replica.y[j], replica.x[j]);
    });
  }
  replica.log_density = select(accepted, candidate.log_density, replica.log_density);
  replica.acceptances.add(accepted);
}

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

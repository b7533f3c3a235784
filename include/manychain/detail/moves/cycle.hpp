#pragma once

#include <manychain/detail/core/step.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

inline constexpr u32 every_turn = (1U << launch::cycle) - 1;

/// Two moves that take turns. Bit i of `First::turns` gives it step i of each cycle. If neither
/// evaluates the target itself, the kernel holds just one copy of the model for both.
template <class R, class First, class Second>
class Cycle {
 public:
  MANYCHAIN_INLINE void load(R& replica) {
    turns_ = First::turns(replica);
    if (turns_ != 0) first_.load(replica);
    if (turns_ != every_turn) second_.load(replica);
  }

  MANYCHAIN_INLINE auto propose(R& replica, Turn turn) {
    const Turn own = as_seen_inside(turn);
    if constexpr (same<decltype(first_.propose(replica, own)),
                       decltype(second_.propose(replica, own))>) {
      return is_first(turn.step) ? first_.propose(replica, own) : second_.propose(replica, own);
    } else {
      return is_first(turn.step) ? replica.evaluated(first_.propose(replica, own))
                                 : replica.evaluated(second_.propose(replica, own));
    }
  }

  MANYCHAIN_INLINE void settle(R& replica, Turn turn, typename R::Mask accepted) {
    if (is_first(turn.step)) {
      first_.settle(replica, as_seen_inside(turn), accepted);
    } else {
      second_.settle(replica, as_seen_inside(turn), accepted);
    }
  }

  MANYCHAIN_INLINE void save(const R& replica) const {
    if (turns_ != 0) first_.save(replica);
    if (turns_ != every_turn) second_.save(replica);
  }

 private:
  [[nodiscard]] MANYCHAIN_INLINE bool is_first(u32 step) const {
    return (turns_ >> (step % launch::cycle) & 1U) != 0;
  }
  [[nodiscard]] MANYCHAIN_INLINE Turn as_seen_inside(Turn turn) const {
    return {turn.step, turn.follows_own_step && is_first(turn.step - 1) == is_first(turn.step)};
  }

  First first_;
  Second second_;
  u32 turns_ = 0;
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

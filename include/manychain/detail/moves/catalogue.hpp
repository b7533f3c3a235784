#pragma once

#include <manychain/detail/moves/custom.hpp>
#include <manychain/detail/moves/walk.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

template <class... Moves>
struct MoveList {
  static constexpr int count = sizeof...(Moves);
  static constexpr launch::MoveTraits traits[count] = {Moves::traits...};

  /// A bit for each move that a target can make.
  static constexpr u32 suiting(bool has_proposal) {
    u32 moves = 0, bit = 1;
    ((moves |= has_proposal || !Moves::traits.needs_users_proposal ? bit : 0, bit *= 2), ...);
    return moves;
  }
};

/// The moves that `--move` chooses from. Checkpoints store a move's place, so a new one goes last.
using Catalogue = MoveList<Walk, Custom>;

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain

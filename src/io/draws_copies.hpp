#pragma once

#include <cstddef>
#include <manychain/draws.hpp>
#include <optional>

namespace manychain::detail::io {

struct ChainCopy {
  std::size_t original = 0;
  std::size_t copy = 0;
};

/// The first chain that equals an earlier one in every variable, beyond what chance explains.
std::optional<ChainCopy> find_copied_chain(const Draws& draws);

/// The same for all the draws of two files, whose chains may be too short to tell one by one.
bool are_copies(const Draws& first, const Draws& second);

}  // namespace manychain::detail::io

#include "io/draws_copies.hpp"

#include <bit>
#include <cstdint>
#include <set>
#include <string_view>
#include <unordered_set>

namespace manychain::detail::io {
namespace {

// Chains that are frozen, or short and discrete, can be equal by chance. Those with many values, or
// with many moves between a few, hardly can.
bool is_distinctive(std::span<const double> series) {
  constexpr std::size_t enough_values = 10;
  constexpr std::size_t enough_moves = 32;
  std::set<std::uint64_t> seen;
  std::size_t moves = 0;
  for (std::size_t i = 0; i < series.size(); ++i) {
    const auto bits = std::bit_cast<std::uint64_t>(series[i]);
    seen.insert(bits);
    if (i > 0 && bits != std::bit_cast<std::uint64_t>(series[i - 1])) ++moves;
    if (seen.size() == enough_values || moves == enough_moves) return true;
  }
  return false;
}

// Compared so, NaN equals NaN.
std::string_view bytes_of_series(std::span<const double> series) {
  return {reinterpret_cast<const char*>(series.data()), series.size_bytes()};
}

}  // namespace

std::optional<ChainCopy> find_copied_chain(const Draws& draws) {
  const std::size_t variables = draws.names.size();
  const auto series = [&](std::size_t variable, std::size_t chain) {
    return draws.variable(variable).subspan(chain * draws.draws, draws.draws);
  };
  const auto hash = [&](std::size_t chain) {
    std::size_t sum = 0;
    for (std::size_t variable = 0; variable < variables; ++variable)
      sum += std::hash<std::string_view>()(bytes_of_series(series(variable, chain)));
    return sum;
  };
  const auto equal = [&](std::size_t a, std::size_t b) {
    for (std::size_t variable = 0; variable < variables; ++variable) {
      if (bytes_of_series(series(variable, a)) != bytes_of_series(series(variable, b)))
        return false;
    }
    return true;
  };
  std::unordered_set<std::size_t, decltype(hash), decltype(equal)> chains(0, hash, equal);
  for (std::size_t chain = 0; chain < draws.chains; ++chain) {
    std::size_t variable = 0;
    while (variable < variables && !is_distinctive(series(variable, chain))) ++variable;
    if (variable == variables) continue;
    const auto [original, is_new] = chains.insert(chain);
    if (!is_new) return ChainCopy{*original, chain};
  }
  return {};
}

bool are_copies(const Draws& first, const Draws& second) {
  if (bytes_of_series(first.values) != bytes_of_series(second.values)) return false;
  for (std::size_t variable = 0; variable < first.names.size(); ++variable) {
    if (is_distinctive(first.variable(variable))) return true;
  }
  return false;
}

}  // namespace manychain::detail::io

#include "diagnostics/copies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <manychain/error.hpp>
#include <numeric>
#include <set>
#include <string_view>
#include <unordered_set>

namespace manychain::detail {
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

void refuse_copied_sets(const Draws& draws, std::span<const std::size_t> starts,
                        const NameOf& name) {
  std::vector<std::size_t> variables(draws.names.size());
  std::iota(variables.begin(), variables.end(), 0);
  const auto series = [&](std::size_t variable, std::size_t set) {
    return draws.variable(variable).subspan(starts[set] * draws.draws,
                                            (starts[set + 1] - starts[set]) * draws.draws);
  };
  const auto hash = [&](std::size_t set) {
    std::size_t sum = 0;
    for (const std::size_t variable : variables)
      sum += std::hash<std::string_view>()(bytes_of_series(series(variable, set)));
    return sum;
  };
  const auto equal = [&](std::size_t a, std::size_t b) {
    return std::ranges::all_of(variables, [&](std::size_t variable) {
      return bytes_of_series(series(variable, a)) == bytes_of_series(series(variable, b));
    });
  };
  std::unordered_set<std::size_t, decltype(hash), decltype(equal)> seen(0, hash, equal);
  for (std::size_t set = 0; set + 1 < starts.size(); ++set) {
    if (std::ranges::none_of(
            variables, [&](std::size_t variable) { return is_distinctive(series(variable, set)); }))
      continue;
    const auto [original, is_new] = seen.insert(set);
    if (is_new) continue;
    throw InputError(
        fmt::format("{} has the same draws as {} (chains count from 1); give each chain once, and "
                    "run each with a seed of its own",
                    name(set), name(*original)));
  }
}

void refuse_copied_chains(const Draws& draws, const NameOf& name) {
  std::vector<std::size_t> starts(draws.chains + 1);
  std::iota(starts.begin(), starts.end(), 0);
  refuse_copied_sets(draws, starts, name);
}

}  // namespace manychain::detail

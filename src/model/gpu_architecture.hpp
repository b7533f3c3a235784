#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <string>

namespace manychain::detail {

/// What to ask of a compiler for the card `wanted`, such as "sm_103". `supported` is ascending, as
/// in {75, 80, 90}. A card runs the machine code of an earlier one of its major version ("sm_100"),
/// and its driver compiles the PTX of any earlier one ("compute_90"). With no such choice the name
/// comes back as it is, for the compiler to judge.
inline std::string nearest_architecture(const std::string& wanted, std::span<const int> supported) {
  // Jetson and Drive. NVIDIA's promise about machine code leaves these out.
  constexpr std::array tegra = {72, 87, 101, 110};
  const std::string_view digits = std::string_view(wanted).substr(wanted.find('_') + 1);
  const char* const end = digits.data() + digits.size();
  int card = 0, nearest = 0;
  if (std::from_chars(digits.data(), end, card).ptr != end) return wanted;
  for (const int known : supported) {
    if (known == card || (known < card && std::ranges::count(tegra, known) == 0)) nearest = known;
  }
  if (nearest == 0) return wanted;
  return (nearest / 10 == card / 10 ? "sm_" : "compute_") + std::to_string(nearest);
}

}  // namespace manychain::detail

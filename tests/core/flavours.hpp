#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace core_test {

/// A function's arguments or results; those that it does not need are ignored.
using Values = std::array<double, 16>;
using Words = std::array<std::uint32_t, 4>;

/// The core for one number type. A call puts its arguments in one lane, and others beside them.
struct Flavour {
  std::string name;
  bool is_single;
  bool has_sleef;  ///< false where its vectors are wider than this processor's
  int width;
  std::map<std::string, void (*)()> functions;
  Values (*apply)(void (*function)(), const Values& arguments, int lane);

  /// Null for plain doubles and duals, which no sampler uses.
  Words (*philox)(std::uint64_t seed, std::uint32_t chain, std::uint64_t block);
  /// uniform, log_uniform, two coarse normals, two centred uniforms, two fine normals.
  Values (*noise)(std::uint32_t word, std::uint32_t angle);
  /// The derivatives of the results by one argument. Null except for duals.
  Values (*differentiate)(void (*function)(), const Values& arguments, int lane, int by) = nullptr;

  [[nodiscard]] Values slopes(const std::string& function, const Values& arguments, int by) const {
    static int calls = 0;
    return differentiate(functions.at(function), arguments, calls++ % width, by);
  }
  Values operator()(const std::string& function, const Values& arguments) const {
    static int calls = 0;
    return apply(functions.at(function), arguments, calls++ % width);
  }
  [[nodiscard]] double epsilon() const { return is_single ? 0x1p-23 : 0x1p-52; }
  [[nodiscard]] double rounded(double x) const { return is_single ? static_cast<float>(x) : x; }
};

void add_native_flavours(std::vector<Flavour>& flavours);
void add_baseline_flavours(std::vector<Flavour>& flavours);
void add_wide_flavours(std::vector<Flavour>& flavours);
void add_dual_flavours(std::vector<Flavour>& flavours);

}  // namespace core_test

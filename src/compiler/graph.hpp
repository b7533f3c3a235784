#pragma once

#include <array>
#include <cstdint>
#include <manychain/detail/model/tape.hpp>
#include <span>
#include <vector>

namespace manychain::detail::compiler {

using tape::Code;

/// A value that comes from outside a graph, and has no operands.
inline constexpr Code input = tape::codes;

inline constexpr Code negate = tape::code_of<core::op::Negate>;
inline constexpr Code add = tape::code_of<core::op::Add>;
inline constexpr Code subtract = tape::code_of<core::op::Subtract>;
inline constexpr Code multiply = tape::code_of<core::op::Multiply>;
inline constexpr Code divide = tape::code_of<core::op::Divide>;
inline constexpr Code choose = tape::code_of<core::op::Select>;

/// A node by its index, or a constant by the complement of its index.
using Ref = std::int32_t;
constexpr bool is_constant(Ref ref) { return ref < 0; }

struct Node {
  Code code = input;
  std::uint8_t arity = 0;
  bool is_rare = false;    ///< the model's own text computes it only at the few points that need it
  bool is_merged = false;  ///< the text computes it several times
  std::array<Ref, 3> at{};

  [[nodiscard]] std::span<const Ref> operands() const { return std::span(at).first(arity); }
  [[nodiscard]] std::span<Ref> operands() { return std::span(at).first(arity); }
};

/// Operations in an order in which they can be done. The inputs come first. A condition is a number
/// that is 0 or 1.
struct Graph {
  int inputs = 0;
  std::vector<Node> nodes;
  std::vector<double> constants;

  explicit Graph(int input_count = 0) : inputs(input_count), nodes(input_count) {}

  [[nodiscard]] Ref size() const { return static_cast<Ref>(nodes.size()); }
  [[nodiscard]] double value(Ref constant) const { return constants[~constant]; }
  [[nodiscard]] bool is(Ref ref, Code code) const { return ref >= 0 && nodes[ref].code == code; }

  Ref constant(double number) {
    constants.push_back(number);
    return ~static_cast<Ref>(constants.size() - 1);
  }
  Ref append(Code code, std::initializer_list<Ref> operands);
};

/// How often each node is an operand or one of `roots`, counting only the uses that lead to those.
/// Counts stop at `many_uses`.
std::vector<std::uint8_t> count_uses(const Graph& graph, std::span<const Ref> roots);
inline constexpr std::uint8_t many_uses = 255;

/// Removes what does not lead to `roots`, and renumbers those.
void prune(Graph& graph, std::span<Ref> roots);

}  // namespace manychain::detail::compiler

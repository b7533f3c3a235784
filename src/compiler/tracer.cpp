#include "compiler/tracer.hpp"

#include <cmath>

#include "compiler/operations.hpp"

namespace manychain::detail::compiler {

Tracer::Tracer(int dimension, std::size_t operations) : graph_(dimension) {
  for (int code = 0; code < tape::codes; ++code) {
    arities_[code] = static_cast<std::uint8_t>(operation(static_cast<Code>(code)).arity);
  }
  graph_.nodes.reserve(dimension + operations);
  graph_.constants.reserve(operations);
}

int Tracer::record(Code code, const tape::Operand* operands) {
  const int arity = arities_[code];
  for (int k = 0; arity == 2 && k < 2; ++k) {
    const auto [handle, value] = operands[k];
    const int other = operands[1 - k].handle;
    if (handle != 0) continue;
    // Densities pad their sums with -0.0, and their conditions with tests of data.
    if (code == add && value == 0 && std::signbit(value)) return other;
    if (code == tape::both) return value != 0 ? other : 0;
    if (code == tape::either) return value != 0 ? 0 : other;
  }
  if (code == choose && operands[0].handle == 0)
    return operands[operands[0].value != 0 ? 1 : 2].handle;
  Node& node = graph_.nodes.emplace_back();
  node.code = code;
  node.arity = arities_[code];
  node.is_rare = rare_depth > 0;
  for (int k = 0; k < arity; ++k) node.at[k] = ref_of(operands[k]);
  return graph_.size();
}

Trace Tracer::finish(tape::Operand result) && {
  const Ref ref = ref_of(result);
  return {std::move(graph_), ref};
}

}  // namespace manychain::detail::compiler

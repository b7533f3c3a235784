#pragma once

#include <string>

#include "compiler/graph.hpp"

namespace manychain::detail::compiler {

/// What the passes know of an operation. It follows from the table of primitives.
struct Operation {
  std::string name;  ///< of its type in core::op, or the operator of a condition
  int arity = 0;
  int cost = 1;  ///< roughly, in additions
  /// Appends the partial derivatives of node `result` to its graph. Null for a condition.
  std::array<Ref, 3> (*partials)(Graph& graph, Ref result) = nullptr;
  /// A partial can be exactly 0 where what it is multiplied by is infinite or NaN.
  bool may_ignore_operand = false;
};

const Operation& operation(Code code);

constexpr bool is_condition(Code code) { return code >= tape::less && code < tape::codes; }

}  // namespace manychain::detail::compiler

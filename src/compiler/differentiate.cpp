// Reverse-mode differentiation of one shape.
#include "compiler/operations.hpp"
#include "compiler/passes.hpp"

namespace manychain::detail::compiler {
namespace {

constexpr Code times = tape::code_of<core::op::Times>;

/// The shape's graph with one more input.
Graph with_seed(const Graph& own) {
  Graph graph(own.inputs + 1);
  for (Node node : std::span(own.nodes).subspan(own.inputs)) {
    for (Ref& operand : node.operands()) operand += operand >= own.inputs ? 1 : 0;
    graph.nodes.push_back(node);
  }
  return graph;
}

struct Adjoint {
  std::optional<Ref> sum;
  /// It can be 0 where the node's partials are not finite, as on the idle side of a `select`.
  bool may_be_idle = false;
};

Ref chain(Graph& graph, Adjoint adjoint, Ref partial) {
  const Ref outer = *adjoint.sum;
  if (is_constant(partial) && graph.value(partial) == 1) return outer;
  if (is_constant(partial) && graph.value(partial) == -1) return graph.append(negate, {outer});
  return graph.append(adjoint.may_be_idle ? times : multiply, {outer, partial});
}

}  // namespace

Derivative differentiate(const Shape& shape, bool may_be_idle) {
  const Ref seed = shape.graph.inputs;
  const Ref result = shape.result + (shape.result >= seed ? 1 : 0);
  Graph graph = with_seed(shape.graph);
  std::vector<Adjoint> adjoints(graph.nodes.size());
  adjoints[result] = {seed, may_be_idle};
  for (Ref i = result; i > seed; --i) {
    const Node node = graph.nodes[i];
    const Operation& own = operation(node.code);
    if (!adjoints[i].sum || own.partials == nullptr) continue;
    const std::array<Ref, 3> partials = own.partials(graph, i);
    for (int k = 0; k < node.arity; ++k) {
      if (is_constant(partials[k]) && graph.value(partials[k]) == 0) continue;
      Adjoint& inner = adjoints[node.at[k]];
      const Ref part = chain(graph, adjoints[i], partials[k]);
      inner.sum = inner.sum ? graph.append(add, {*inner.sum, part}) : part;
      inner.may_be_idle |= adjoints[i].may_be_idle || own.may_ignore_operand;
    }
  }
  Derivative derivative{std::move(graph), seed, {}, result};
  for (int k = 0; k < shape.reads; ++k) derivative.adjoints.push_back(adjoints[k].sum);
  return derivative;
}

}  // namespace manychain::detail::compiler

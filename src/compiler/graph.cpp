#include "compiler/graph.hpp"

#include <algorithm>

namespace manychain::detail::compiler {

Ref Graph::append(Code code, std::initializer_list<Ref> operands) {
  Node& node = nodes.emplace_back(Node{code, static_cast<std::uint8_t>(operands.size())});
  std::ranges::copy(operands, node.at.begin());
  return size() - 1;
}

std::vector<std::uint8_t> count_uses(const Graph& graph, std::span<const Ref> roots) {
  std::vector<std::uint8_t> uses(graph.nodes.size());
  const auto use = [&](Ref ref) {
    if (!is_constant(ref) && uses[ref] < many_uses) ++uses[ref];
  };
  std::ranges::for_each(roots, use);
  for (Ref i = graph.size() - 1; i >= 0; --i) {
    if (uses[i] > 0) std::ranges::for_each(graph.nodes[i].operands(), use);
  }
  return uses;
}

void prune(Graph& graph, std::span<Ref> roots) {
  const std::vector<std::uint8_t> uses = count_uses(graph, roots);
  std::vector<Ref> moved_to(graph.nodes.size());
  std::vector<double> constants;
  const auto renumber = [&](Ref& ref) {
    if (is_constant(ref)) constants.push_back(graph.value(ref));
    ref = is_constant(ref) ? ~static_cast<Ref>(constants.size() - 1) : moved_to[ref];
  };
  Ref kept = 0;
  for (Ref i = 0; i < graph.size(); ++i) {
    if (uses[i] == 0 && i >= graph.inputs) continue;
    std::ranges::for_each(graph.nodes[i].operands(), renumber);
    graph.nodes[moved_to[i] = kept++] = graph.nodes[i];
  }
  std::ranges::for_each(roots, renumber);
  graph.nodes.resize(kept);
  graph.nodes.shrink_to_fit();
  graph.constants = std::move(constants);
}

}  // namespace manychain::detail::compiler

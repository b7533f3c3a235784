#pragma once

#include <cmath>
#include <optional>

#include "compiler/passes.hpp"

namespace manychain::detail::compiler {

/// If a node is a multiple of one operand by a constant, that operand and the factor.
inline std::optional<Term> as_multiple(const Graph& graph, Ref ref) {
  const Node& node = graph.nodes[ref];
  if (node.code == negate) return Term{node.at[0], -1};
  if (node.code != multiply && node.code != divide) return {};
  const int k = is_constant(node.at[1]) ? 1 : 0;
  if (!is_constant(node.at[k]) || (node.code == divide && k == 0)) return {};
  const double factor = graph.value(node.at[k]);
  return Term{node.at[1 - k], node.code == divide ? 1 / factor : factor};
}

/// Calls `take(term)` for each term of `whole`, from left to right. `opens(term)` says whether a
/// sum, a difference or a multiple is taken apart; `take` may push more onto `pending`.
template <class Opens, class Take>
void for_each_term(const Graph& graph, Term whole, std::vector<Term>& pending, Opens opens,
                   Take take) {
  pending.assign(1, whole);
  while (!pending.empty()) {
    const Term term = pending.back();
    pending.pop_back();
    const bool is_sum = graph.is(term.node, add) || graph.is(term.node, subtract);
    const auto multiple = is_constant(term.node) ? std::nullopt : as_multiple(graph, term.node);
    if (is_sum && opens(term)) {
      const Node& node = graph.nodes[term.node];
      pending.push_back({node.at[1], node.code == add ? term.weight : -term.weight});
      pending.push_back({node.at[0], term.weight});
    } else if (multiple && opens(term)) {
      pending.push_back({multiple->node, term.weight * multiple->weight});
    } else {
      take(term);
    }
  }
}

}  // namespace manychain::detail::compiler

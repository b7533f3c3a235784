// Takes a log-density apart into terms, and puts those of one row together again.
#include <algorithm>
#include <utility>

#include "compiler/linear.hpp"

namespace manychain::detail::compiler {
namespace {

/// Weights within these stay normal numbers in single precision, and so do their ratios.
constexpr double least_weight = 1e-15, most_weight = 1e15;
/// A row's density has a few terms. Work that more of them share is worth a slot.
constexpr int most_joined = 8;

bool is_tame(double weight) {
  return std::abs(weight) > least_weight && std::abs(weight) < most_weight;
}

void add_rejections(Sum& sum, std::span<const std::uint8_t> uses, Ref condition) {
  for (std::vector<Ref> pending{condition}; !pending.empty();) {
    const Ref ref = pending.back();
    pending.pop_back();
    const Node& node = sum.graph.nodes[ref];
    // The two ends of one parameter's range stay together.
    const auto is_list = [&](Ref side) { return sum.graph.is(side, tape::either); };
    if (node.code == tape::either && uses[ref] == 1 &&
        (std::ranges::any_of(node.operands(), is_list) ||
         sum.graph.is(node.at[1], tape::opposite))) {
      pending.insert(pending.end(), {node.at[1], node.at[0]});
    } else if (sum.rejections.empty() || sum.rejections.back() != ref) {
      sum.rejections.push_back(ref);
    }
  }
}

/// For each term, the last one that it shares a node with, if no distant term uses that node too.
std::vector<int> last_partners(const Sum& sum) {
  const auto count = static_cast<int>(sum.terms.size());
  struct Users {
    int first = INT32_MAX, last = -1;
  };
  constexpr Users everywhere{0, INT32_MAX};
  std::vector<Users> users(sum.graph.nodes.size());
  const auto use = [&](Ref ref, Users by) {
    if (is_constant(ref)) return;
    users[ref] = {std::min(users[ref].first, by.first), std::max(users[ref].last, by.last)};
  };
  for (int i = 0; i < count; ++i) use(sum.terms[i].node, {i, i});
  for (const Ref rejection : sum.rejections) use(rejection, everywhere);
  std::vector<int> partners(count);
  for (Ref i = sum.graph.size() - 1; i >= sum.graph.inputs; --i) {
    if (users[i].last < 0) continue;
    // Rows that only happen to compute the same would join in groups of every size.
    if (sum.graph.nodes[i].is_merged) users[i] = everywhere;
    const auto [first, last] = users[i];
    if (last - first < most_joined) partners[first] = std::max(partners[first], last);
    for (const Ref operand : sum.graph.nodes[i].operands()) use(operand, users[i]);
  }
  return partners;
}

Term joined(Graph& graph, std::span<const Term> terms) {
  Term whole = terms.front();
  for (const Term& term : terms.subspan(1)) {
    const double ratio = term.weight / whole.weight;
    const Ref part = std::abs(ratio) == 1
                         ? term.node
                         : graph.append(multiply, {graph.constant(ratio), term.node});
    whole.node = graph.append(ratio == -1 ? subtract : add, {whole.node, part});
  }
  return whole;
}

/// Also adds up the terms that are constants, and returns the size of those that were statements.
double restore_statements(Sum& sum) {
  std::vector<Term> terms;
  long double constant = 0;
  const auto keep = [&](Term term) {
    if (term.weight == 0) return;
    if (!is_constant(term.node)) return terms.push_back(term);
    constant += term.weight * sum.graph.value(term.node);
  };
  double loose = 0;
  std::size_t first = 0;
  for (const auto& [whole, end] : std::exchange(sum.statements, {})) {
    const auto parts = std::span(sum.terms).first(end).subspan(std::exchange(first, end));
    if (is_constant(whole.node)) loose += std::abs(whole.weight * sum.graph.value(whole.node));
    if (std::ranges::count(parts, 0, &Term::weight) == 0) {
      keep(whole);
    } else {
      std::ranges::for_each(parts, keep);
    }
  }
  std::ranges::for_each(std::span(sum.terms).subspan(first), keep);
  if (constant != 0) terms.push_back({sum.graph.constant(static_cast<double>(constant)), 1});
  sum.terms = std::move(terms);
  return loose;
}

}  // namespace

std::vector<Ref> Sum::roots() const {
  std::vector<Ref> all = rejections;
  for (const Term& term : terms) all.push_back(term.node);
  return all;
}

Sum split_terms(Trace trace) {
  Sum sum{std::move(trace.graph), {}, {}};
  const Graph& graph = sum.graph;
  const std::vector<std::uint8_t> uses = count_uses(graph, {&trace.result, 1});
  const auto opens = [&](Term term) {
    const auto multiple = as_multiple(graph, term.node);
    return uses[term.node] == 1 && (!multiple || is_tame(term.weight * multiple->weight));
  };
  // A condition of one row stays with it, since the two share their work.
  const auto rejects = [&](Term term) {
    if (!graph.is(term.node, choose) || uses[term.node] > 1 || term.weight < 0) return false;
    const auto [condition, outside, inside] = graph.nodes[term.node].at;
    return is_constant(outside) && graph.value(outside) == -infinity &&
           (uses[condition] > 1 || term.node == trace.result);
  };
  std::vector<Term> pending;
  const auto is_long = [&](Term whole) {
    int count = 0;
    for_each_term(
        graph, whole, pending, [&](Term term) { return ++count <= 2 * most_joined && opens(term); },
        [](Term) {});
    return count > 2 * most_joined;
  };
  const auto add_statement = [&](Term whole) {
    for_each_term(graph, whole, pending, opens, [&](Term term) {
      if (!rejects(term)) return sum.terms.push_back(term);
      add_rejections(sum, uses, graph.nodes[term.node].at[0]);
      pending.push_back({graph.nodes[term.node].at[2], term.weight});
    });
    sum.statements.push_back({whole, sum.terms.size()});
  };
  // A running total is the left operand of each addition, and a statement is the right one.
  struct Part {
    Term term;
    bool is_total;
  };
  for (std::vector<Part> parts{{{trace.result, 1}, true}}; !parts.empty();) {
    const auto [term, is_total] = parts.back();
    parts.pop_back();
    if (is_constant(term.node) || !opens(term) || !(is_total || is_long(term))) {
      add_statement(term);
      continue;
    }
    const Node& node = graph.nodes[term.node];
    if (node.code == add || node.code == subtract) {
      parts.push_back({{node.at[1], node.code == add ? term.weight : -term.weight}, false});
      parts.push_back({{node.at[0], term.weight}, true});
    } else if (const auto multiple = as_multiple(graph, term.node)) {
      parts.push_back({{multiple->node, term.weight * multiple->weight}, true});
    } else if (term.node == trace.result && rejects(term)) {
      add_rejections(sum, uses, node.at[0]);
      parts.push_back({{node.at[2], term.weight}, true});
    } else {
      add_statement(term);
    }
  }
  return sum;
}

double join_terms(Sum& sum) {
  const double loose_constants = restore_statements(sum);
  const std::vector<int> partners = last_partners(sum);
  std::vector<Term> terms;
  for (int first = 0, last = 0; first < std::ssize(sum.terms); first = ++last) {
    for (int i = first; i <= last; ++i) last = std::max(last, partners[i]);
    const auto group = std::span(sum.terms).subspan(first, last - first + 1);
    if (std::ssize(group) <= most_joined) {
      terms.push_back(joined(sum.graph, group));
    } else {
      terms.insert(terms.end(), group.begin(), group.end());  // each row shares with the next
    }
  }
  sum.terms = std::move(terms);
  return loose_constants;
}

}  // namespace manychain::detail::compiler

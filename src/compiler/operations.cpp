#include "compiler/operations.hpp"

#include <boost/core/demangle.hpp>
#include <manychain/detail/math/digamma.hpp>
#include <typeinfo>

namespace manychain::detail::compiler {
namespace {

namespace op = core::op;

struct Symbol;

struct SymbolCondition {
  using ConditionOf = Symbol;

  Graph* graph;
  Ref ref;
  double value;

  SymbolCondition operator!() const {
    return {graph, graph != nullptr ? graph->append(tape::opposite, {ref}) : 0, 1 - value};
  }
};

/// A number whose arithmetic is appended to a graph. Without a graph it is a constant.
struct Symbol : NumberOperators<Symbol, SymbolCondition> {
  using Mask = SymbolCondition;

  Graph* graph = nullptr;
  Ref ref = 0;
  double value = 0;

  Symbol() = default;
  Symbol(double constant) : value(constant) {}
  Symbol(Mask test) : graph(test.graph), ref(test.ref), value(test.value) {}
  Symbol(Graph& owner, Ref node) : graph(&owner), ref(node) {}

  [[nodiscard]] Ref in(Graph& owner) const {
    return graph != nullptr ? ref : owner.constant(value);
  }

  template <class... Symbols>
  static Symbol append(Code code, double if_constant, Symbols... x) {
    Graph* owner = nullptr;
    ((owner = x.graph != nullptr ? x.graph : owner), ...);
    if (owner == nullptr) return if_constant;
    return {*owner, owner->append(code, {x.in(*owner)...})};
  }
  template <class Op, class... Symbols>
  static Symbol apply(Op, Symbols... x) {
    return append(tape::code_of<Op>, Op::value(x.value...), x...);
  }
  static Symbol apply(op::Select, Mask test, Symbol a, Symbol b) {
    return append(choose, test.value != 0 ? a.value : b.value, Symbol(test), a, b);
  }
  template <class Comparison>
  static Mask compare(Comparison, Symbol a, Symbol b) {
    const Symbol test =
        append(tape::code_of<Comparison>, Comparison::holds(a.value, b.value) ? 1 : 0, a, b);
    return {test.graph, test.ref, test.value};
  }
};

template <class Op, class... Others>
constexpr bool is_among = (core::same<Op, Others> || ...);

template <class Op>
constexpr int arity_of =
    core::same<Op, op::Select> || op::HasPartials<Op, double, double, double> ? 3
    : op::HasPartials<Op, double, double>                                     ? 2
                                                                              : 1;

/// By the instructions of our own exp and log, and of SLEEF's functions, on AVX2.
template <class Op>
constexpr int cost_of =
    op::Linear<Op> || is_among<Op, op::Select, op::Multiply, op::Abs, op::Fold> ? 1
    : is_among<Op, op::Times, op::Min, op::Max, op::Floor>                      ? 3
    : is_among<Op, op::Divide, op::Sqrt>                                        ? 6
    : is_among<Op, op::Lgamma, op::Pow, op::LogMix>                             ? 60
                                                                                : 20;

template <class Op>
std::array<Ref, 3> partials_of(Graph& graph, Ref result) {
  const Node node = graph.nodes[result];
  const Symbol own(graph, result), x(graph, node.at[0]), y(graph, node.at[1]), z(graph, node.at[2]);
  if constexpr (core::same<Op, op::Select>) {
    const auto [by] = Op::partials(own, SymbolCondition{&graph, x.ref, 0}, y, z);
    return {graph.constant(0), by[0].in(graph), by[1].in(graph)};
  } else if constexpr (arity_of<Op> == 3) {
    const auto [by] = Op::partials(own, x, y, z);
    return {by[0].in(graph), by[1].in(graph), by[2].in(graph)};
  } else if constexpr (arity_of<Op> == 2) {
    const auto [by] = Op::partials(own, x, y);
    return {by[0].in(graph), by[1].in(graph)};
  } else {
    return {Op::partials(own, x).by[0].in(graph)};
  }
}

template <class Op>
Operation describe() {
  const std::string type = boost::core::demangle(typeid(Op).name());
  return {.name = type.substr(type.rfind(':') + 1),
          .arity = arity_of<Op>,
          .cost = cost_of<Op>,
          .partials = partials_of<Op>,
          .may_ignore_operand =
              is_among<Op, op::Select, op::Times, op::Min, op::Max, op::LogSumExp, op::LogMix>};
}

template <class... Op>
std::vector<Operation> describe_all(const op::List<Op...>&) {
  return {describe<Op>()..., {"<", 2},  {"<=", 2}, {"==", 2},      {"!=", 2},
          {"&&", 2},         {"||", 2}, {"!", 1},  {"input", 0, 0}};
}

}  // namespace

const Operation& operation(Code code) {
  static const std::vector<Operation> all = describe_all(op::Table{});
  return all[code];
}

}  // namespace manychain::detail::compiler

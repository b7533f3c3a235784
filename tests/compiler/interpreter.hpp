#pragma once

#include <algorithm>
#include <manychain/detail/model/program.hpp>

#include "compiler/operations.hpp"
#include "compiler/passes.hpp"

// Builds graphs by hand, and evaluates what each pass makes of them without generating code.
namespace manychain::detail::compiler {

/// A node of a graph that is being built.
struct Value {
  Graph* graph;
  Ref ref;

  [[nodiscard]] Value with(Code code) const { return {graph, graph->append(code, {ref})}; }
  [[nodiscard]] Value with(Code code, Value other) const {
    return {graph, graph->append(code, {ref, other.ref})};
  }
  [[nodiscard]] Value constant(double number) const { return {graph, graph->constant(number)}; }
  [[nodiscard]] Value chooses(Value a, Value b) const {
    return {graph, graph->append(choose, {ref, a.ref, b.ref})};
  }
  [[nodiscard]] Value squared() const { return with(multiply, *this); }

  Value operator+(Value other) const { return with(add, other); }
  Value operator-(Value other) const { return with(subtract, other); }
  Value operator*(Value other) const { return with(multiply, other); }
  Value operator/(Value other) const { return with(divide, other); }
  Value operator+(double other) const { return *this + constant(other); }
  Value operator-(double other) const { return *this - constant(other); }
  Value operator*(double other) const { return *this * constant(other); }
};

inline constexpr Code exponential = tape::code_of<core::op::Exp>;
inline constexpr Code logarithm = tape::code_of<core::op::Log>;
inline constexpr Code root = tape::code_of<core::op::Sqrt>;

template <class Op>
double value_of(const double* x) {
  if constexpr (core::same<Op, core::op::Select>) {
    return x[0] != 0 ? x[1] : x[2];
  } else if constexpr (requires { Op::value(x[0], x[1], x[2]); }) {
    return Op::value(x[0], x[1], x[2]);
  } else if constexpr (requires { Op::value(x[0], x[1]); }) {
    return Op::value(x[0], x[1]);
  } else {
    return Op::value(x[0]);
  }
}

template <class... Op>
double apply_code(const core::op::List<Op...>&, Code code, const double* x) {
  if (!is_condition(code)) return std::array{value_of<Op>...}[code](x);
  const bool a = x[0] != 0, b = x[1] != 0;
  const std::array results = {x[0] < x[1], x[0] <= x[1], x[0] == x[1], x[0] != x[1], a && b, a || b,
                              !a};
  return results[code - tape::less] ? 1 : 0;
}

/// The values of all nodes of a graph.
class Values {
 public:
  Values(const Graph& graph, std::vector<double> inputs) : graph_(graph), all_(std::move(inputs)) {
    for (const Node& node : std::span(graph.nodes).subspan(graph.inputs)) {
      std::array<double, 3> x{};
      for (int k = 0; k < node.arity; ++k) x[k] = (*this)[node.at[k]];
      all_.push_back(apply_code(core::op::Table{}, node.code, x.data()));
    }
  }
  double operator[](Ref ref) const { return is_constant(ref) ? graph_.value(ref) : all_[ref]; }

 private:
  const Graph& graph_;
  std::vector<double> all_;
};

inline double evaluate(const Trace& trace, const std::vector<double>& x) {
  return Values(trace.graph, x)[trace.result];
}

inline double evaluate(const Sum& sum, const std::vector<double>& x) {
  const Values values(sum.graph, x);
  double total = 0;
  for (const Term& term : sum.terms) total += term.weight * values[term.node];
  const auto holds = [&](Ref rejection) { return values[rejection] != 0; };
  return std::ranges::any_of(sum.rejections, holds) ? -infinity : total;
}

struct Evaluated {
  double value;
  std::vector<double> gradient;
};

inline Evaluated evaluate(const Program& code, std::vector<double> slots) {
  slots.resize(code.slots);
  std::vector<double> adjoints(code.slots);
  const int total = code.dimension + program::total;
  adjoints[total] = 1;
  const auto do_row = [&](const Run& run, std::size_t row, const Derivative* derivative) {
    const Shape& shape = *run.shape;
    const int* const indices = &run.indices[row * shape.index_columns()];
    std::vector<double> inputs(shape.reads);
    for (int k = 0; k < shape.reads; ++k) inputs[k] = slots[indices[k]];
    const auto data = std::span(run.data).subspan(row * shape.data_columns(), shape.data_columns());
    inputs.insert(inputs.end(), data.begin(), data.end());
    const double weight = shape.role == Role::assign ? 1 : data.back();
    const int own = indices[shape.reads];
    inputs.resize(shape.graph.inputs);
    if (derivative == nullptr) {
      slots[own] += weight * Values(shape.graph, inputs)[shape.result];
      return;
    }
    inputs.push_back(weight * adjoints[own]);
    const Values values(derivative->graph, inputs);
    for (int k = 0; k < shape.reads; ++k) {
      if (const auto& adjoint = derivative->adjoints[k]) adjoints[indices[k]] += values[*adjoint];
    }
  };
  for (const Run& run : code.runs) {
    for (std::size_t row = 0; row < run.rows(); ++row) do_row(run, row, nullptr);
  }
  for (std::size_t i = code.runs.size(); i-- > 0;) {
    const Run& run = code.runs[i];
    const Derivative derivative = differentiate(*run.shape, run.shape->role != Role::term);
    for (std::size_t row = run.rows(); row-- > 0;) do_row(run, row, &derivative);
  }
  adjoints.resize(code.dimension);
  return {slots[code.dimension + program::rejections] > 0 ? -infinity : slots[total], adjoints};
}

}  // namespace manychain::detail::compiler

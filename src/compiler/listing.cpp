#include <fmt/format.h>

#include "compiler/operations.hpp"
#include "compiler/passes.hpp"

namespace manychain::detail::compiler {
namespace {

/// A line for each of the first items, and one for the rest.
template <class Line>
std::string lines(std::size_t first, std::size_t end, std::size_t most, Line line) {
  std::string text;
  for (std::size_t i = first; i < std::min(end, first + most); ++i) text += "  " + line(i) + "\n";
  return end > first + most ? text + fmt::format("  and {} more\n", end - first - most) : text;
}

constexpr std::size_t most_lines = 200, most_rows = 4;

std::string name_of(const Graph& graph, Ref ref) {
  return is_constant(ref) ? fmt::format("{:g}", graph.value(ref)) : fmt::format("v{}", ref);
}

std::string operations_of(const Graph& graph) {
  return lines(graph.inputs, graph.size(), most_lines, [&](std::size_t i) {
    std::string line = fmt::format("v{} = {}", i, operation(graph.nodes[i].code).name);
    for (const Ref operand : graph.nodes[i].operands()) line += " " + name_of(graph, operand);
    return line;
  });
}

}  // namespace

std::string listing(const Trace& trace) {
  const Graph& graph = trace.graph;
  return fmt::format("{} coordinates, {} operations, result {}\n{}", graph.inputs,
                     graph.size() - graph.inputs, name_of(graph, trace.result),
                     operations_of(graph));
}

std::string listing(const Sum& sum) {
  const auto term = [&](std::size_t i) {
    return fmt::format("{:+g} {}", sum.terms[i].weight, name_of(sum.graph, sum.terms[i].node));
  };
  const auto rejection = [&](std::size_t i) {
    return "unless " + name_of(sum.graph, sum.rejections[i]);
  };
  return fmt::format("{} terms, {} rejections\n{}{}", sum.terms.size(), sum.rejections.size(),
                     lines(0, sum.terms.size(), most_lines, term),
                     lines(0, sum.rejections.size(), most_lines, rejection));
}

std::string listing(const Program& program) {
  constexpr std::array roles = {"assigns", "accumulates", "adds the term"};
  const auto run_text = [&](std::size_t i) {
    const Run& run = program.runs[i];
    const Shape& shape = *run.shape;
    const std::size_t indices = shape.index_columns(), data = shape.data_columns();
    const auto row_text = [&](std::size_t row) {
      return fmt::format("slots {}; data {:g}",
                         fmt::join(std::span(run.indices).subspan(row * indices, indices), " "),
                         fmt::join(std::span(run.data).subspan(row * data, data), " "));
    };
    return fmt::format("run {}: {} rows, each of which {} v{}\n{}{}", i, run.rows(),
                       roles[static_cast<int>(shape.role)], shape.result,
                       operations_of(shape.graph), lines(0, run.rows(), most_rows, row_text));
  };
  return fmt::format("{} runs, {} slots, {} operations of code, cost {:.0f}\n{}",
                     program.runs.size(), program.slots, program.code_size(), program.cost(),
                     lines(0, program.runs.size(), most_lines, run_text));
}

}  // namespace manychain::detail::compiler

// What is done to the tables of a program's runs, and what those then cost.
#include <algorithm>
#include <bit>
#include <cstring>
#include <set>
#include <string_view>

#include "compiler/operations.hpp"
#include "compiler/passes.hpp"

namespace manychain::detail::compiler {
namespace {

template <class T>
std::string_view bytes_of(const T* values, std::size_t count) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

void merge_rows_of(Run& run) {
  const std::size_t indices = run.shape->index_columns(), data = run.shape->data_columns();
  const auto contents = [&](std::size_t row) {
    return std::pair(bytes_of(&run.indices[row * indices], indices),
                     bytes_of(&run.data[row * data], data - 1));
  };
  const auto weight = [&](std::size_t row) -> double& { return run.data[(row + 1) * data - 1]; };
  // Open addressing: a million rows would be a million allocations in a standard map.
  constexpr int empty = -1;
  std::vector<int> table(std::bit_ceil(2 * run.rows()), empty);
  const std::hash<std::string_view> hash;
  std::size_t kept = 0;
  for (std::size_t row = 0; row < run.rows(); ++row) {
    const auto own = contents(row);
    std::size_t place = hash(own.first) * 3 + hash(own.second);
    // Weights of opposite signs could cancel, and hide an infinity.
    const auto is_same = [&](int other) {
      return contents(other) == own && (weight(other) > 0) == (weight(row) > 0);
    };
    while (table[place %= table.size()] != empty && !is_same(table[place])) ++place;
    if (table[place] != empty) {
      weight(table[place]) += weight(row);
      continue;
    }
    std::memmove(&run.indices[kept * indices], &run.indices[row * indices], indices * sizeof(int));
    std::memmove(&run.data[kept * data], &run.data[row * data], data * sizeof(double));
    table[place] = static_cast<int>(kept++);
  }
  run.indices.resize(kept * indices);
  run.data.resize(kept * data);
}

}  // namespace

void merge_rows(Program& program) {
  for (Run& run : program.runs) {
    if (run.shape->role != Role::assign && !run.is_sequence) merge_rows_of(run);
  }
}

void find_fixed_columns(Program& program) {
  for (Run& run : program.runs) {
    const std::size_t columns = run.shape->index_columns();
    run.is_fixed.assign(columns, 1);
    for (std::size_t row = columns; row < run.indices.size(); row += columns) {
      for (std::size_t k = 0; k < columns; ++k) {
        if (run.indices[row + k] != run.indices[k]) run.is_fixed[k] = 0;
      }
    }
  }
}

double Program::cost() const {
  // Empirical: finding a run's loop and tables, gathering from a slot, storing in one, and waiting
  // for the row before with no other work to do.
  constexpr double per_run = 12, per_gather = 0.5, per_store = 3, per_wait = 20;
  double total = slots;
  for (const Run& run : runs) {
    const Shape& shape = *run.shape;
    // The C++ compiler lifts what depends on fixed columns alone out of the loop.
    std::vector<char> varies(shape.graph.nodes.size());
    double once = per_run, per_row = run.is_fixed[shape.reads] != 0 ? 1 : per_store;
    if (run.is_sequence) per_row += per_wait;
    for (Ref i = 0; i < shape.graph.size(); ++i) {
      const Node& node = shape.graph.nodes[i];
      if (i < shape.graph.inputs) varies[i] = i >= shape.reads || run.is_fixed[i] == 0 ? 1 : 0;
      for (const Ref operand : node.operands()) varies[i] = std::max(varies[i], varies[operand]);
      (varies[i] != 0 ? per_row : once) += i < shape.reads ? per_gather : operation(node.code).cost;
    }
    total += once + per_row * static_cast<double>(run.rows());
  }
  return total;
}

std::size_t Program::code_size() const {
  std::set<std::pair<const Shape*, std::string_view>> loops;
  std::size_t size = 0;
  for (const Run& run : runs) {
    const Graph& graph = run.shape->graph;
    if (loops.emplace(run.shape.get(), run.is_fixed).second)
      size += 1 + graph.size() - graph.inputs;
  }
  return size;
}

}  // namespace manychain::detail::compiler

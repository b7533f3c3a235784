#include "compiler/emit.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <manychain/detail/model/program.hpp>

#include "compiler/operations.hpp"
#include "compiler/passes.hpp"

namespace manychain::detail::compiler {
namespace {

void append_indices(const std::vector<int>& rows, std::string_view is_fixed,
                    std::vector<int>& table) {
  for (std::size_t k = 0; k < is_fixed.size(); ++k) {
    if (is_fixed[k] != 0) table.push_back(rows[k]);
  }
  for (std::size_t first = 0; first < rows.size(); first += is_fixed.size()) {
    for (std::size_t k = 0; k < is_fixed.size(); ++k) {
      if (is_fixed[k] == 0) table.push_back(rows[first + k]);
    }
  }
}

enum class Sweep { forward, forward_with_terms, backward };

/// Writes the loop over one run's rows. In it, sK is the slot of index column K,
/// vK is node K, and gK collects the adjoint of a slot that is fixed.
class LoopWriter {
 public:
  LoopWriter(const Shape& shape, std::string_view is_fixed) : shape_(shape), is_fixed_(is_fixed) {}

  /// Empty if the loop has nothing to do in this sweep.
  std::string write(Sweep sweep) {
    const bool is_term = shape_.role == Role::term, is_backward = sweep == Sweep::backward;
    if (is_backward && is_term) return "";
    const bool has_adjoints = is_backward || (is_term && sweep == Sweep::forward_with_terms);
    const Derivative full = differentiate(shape_, !is_term);
    std::vector<Ref> wanted;
    for (const std::optional<Ref>& adjoint : full.adjoints) {
      if (adjoint && has_adjoints) wanted.push_back(*adjoint);
    }
    if (is_backward && wanted.empty()) return "";
    if (!is_backward) wanted.push_back(full.result);
    graph_ = &full.graph;

    read_columns();
    if (has_adjoints) read_seed(full.seed);
    const std::vector<std::uint8_t> uses = count_uses(full.graph, wanted);
    for (Ref i = full.graph.inputs; i < full.graph.size(); ++i) {
      if (uses[i] > 0) inside_ += fmt::format("const auto v{} = {};\n", i, expression(i));
    }
    if (!is_backward) write_result(full.result);
    for (int k = 0; has_adjoints && k < shape_.reads; ++k) {
      if (const std::optional<Ref>& adjoint = full.adjoints[k]) write_adjoint(k, *adjoint);
    }
    return fmt::format("{}for (i64 row = {}) {{\n{}}}\n{}", before_,
                       is_backward ? "run.rows - 1; row >= 0; --row" : "0; row < run.rows; ++row",
                       inside_, after_);
  }

 private:
  std::string& place_of(int column) { return is_fixed_[column] != 0 ? before_ : inside_; }

  /// Where an index column's value lies in its table.
  [[nodiscard]] std::string position(int column) const {
    const auto fixed = std::ranges::count(is_fixed_, 1);
    const auto alike_before = std::ranges::count(is_fixed_.substr(0, column), is_fixed_[column]);
    if (is_fixed_[column] != 0) return std::to_string(alike_before);
    return fmt::format("{} + {} * row", fixed + alike_before, std::ssize(is_fixed_) - fixed);
  }

  void read_columns() {
    for (int k = 0; k < shape_.index_columns(); ++k) {
      place_of(k) += fmt::format("const int s{} = run.index({});\n", k, position(k));
      if (k < shape_.reads) place_of(k) += fmt::format("const Real v{0} = slots[s{0}];\n", k);
    }
    for (int k = 0; k < shape_.data_columns(); ++k) {
      const Ref node = shape_.reads + k;
      inside_ += fmt::format("const Real {} = run.datum({} + {} * row);\n",
                             node < shape_.graph.inputs ? fmt::format("v{}", node) : "weight", k,
                             shape_.data_columns());
    }
  }

  void read_seed(Ref seed) {
    const std::string adjoint = fmt::format("adjoints[s{}]", shape_.reads);
    inside_ += fmt::format("const Real v{} = {};\n", seed,
                           shape_.role == Role::term     ? "weight"
                           : shape_.role == Role::assign ? adjoint
                                                         : "weight * " + adjoint);
  }

  /// Adds to an element of an array, through a register if every row adds to the same.
  void add_to(std::string_view array, int column, const std::string& amount) {
    if (is_fixed_[column] == 0) {
      inside_ += fmt::format("{}[s{}] += {};\n", array, column, amount);
      return;
    }
    before_ += fmt::format("Real g{} = 0;\n", column);
    inside_ += fmt::format("g{} += {};\n", column, amount);
    after_ += fmt::format("{0}[s{1}] += g{1};\n", array, column);
  }

  void write_result(Ref result) {
    if (shape_.role != Role::assign)
      return add_to("slots", shape_.reads, "weight * " + number(result));
    inside_ += fmt::format("slots[s{}] = {};\n", shape_.reads, number(result));
  }
  void write_adjoint(int column, Ref adjoint) { add_to("adjoints", column, number(adjoint)); }

  [[nodiscard]] std::string number(Ref ref) const {
    if (is_constant(ref)) return fmt::format("Real({:a})", graph_->value(ref));
    return fmt::format(fmt::runtime(is_condition(graph_->nodes[ref].code) ? "Real(v{})" : "v{}"),
                       ref);
  }
  [[nodiscard]] std::string condition(Ref ref) const {
    if (!is_constant(ref) && is_condition(graph_->nodes[ref].code)) return fmt::format("v{}", ref);
    return fmt::format("({} != 0.0)", number(ref));
  }

  [[nodiscard]] std::string expression(Ref ref) const {
    const Code code = graph_->nodes[ref].code;
    const std::span<const Ref> at = graph_->nodes[ref].operands();
    const std::string& name = operation(code).name;
    if (code == choose) {
      return fmt::format("select({}, {}, {})", condition(at[0]), number(at[1]), number(at[2]));
    }
    if (code == tape::opposite) return name + condition(at[0]);
    if (code == tape::both || code == tape::either) {
      return fmt::format("{} {} {}", condition(at[0]), name, condition(at[1]));
    }
    if (is_condition(code)) return fmt::format("{} {} {}", number(at[0]), name, number(at[1]));
    std::string call = fmt::format("Real::apply(core::op::{}{{}}", name);
    for (const Ref operand : at) call += ", " + number(operand);
    return call + ")";
  }

  const Shape& shape_;
  std::string_view is_fixed_;
  const Graph* graph_ = nullptr;
  std::string before_, inside_, after_;
};

}  // namespace

Tables Emitter::add(const Program& program) {
  slots_ = std::max(slots_, program.slots);
  const auto runs = static_cast<int>(program.runs.size());
  Tables tables{{program.dimension, program.first_assigned_slot, program.slots, runs}, {}};
  tables.integers.resize(program::header_fields + program::run_fields * runs);
  for (int i = 0; i < runs; ++i) {
    const Run& run = program.runs[i];
    const auto [kind, is_new] = kinds_.try_emplace({run.shape->key, run.is_fixed}, loops_.size());
    if (is_new) loops_.push_back({run.shape, run.is_fixed});
    int* const fields = &tables.integers[program::header_fields + program::run_fields * i];
    fields[program::kind] = kind->second;
    fields[program::rows] = static_cast<int>(run.rows());
    fields[program::first_index] = static_cast<int>(tables.integers.size());
    fields[program::first_datum] = static_cast<int>(tables.data.size());
    append_indices(run.indices, run.is_fixed, tables.integers);
    tables.data.insert(tables.data.end(), run.data.begin(), run.data.end());
  }
  return tables;
}

std::string Emitter::source(bool with_gradient) const {
  const auto function = [&](Sweep sweep, const char* name, const char* arrays) {
    std::string cases;
    for (std::size_t kind = 0; kind < loops_.size(); ++kind) {
      const std::string loop = LoopWriter(*loops_[kind].shape, loops_[kind].is_fixed).write(sweep);
      if (!loop.empty()) cases += fmt::format("case {}: {{\n{}break;\n}}\n", kind, loop);
    }
    return fmt::format(
        "template <class Run, class Real>\nstatic MANYCHAIN_INLINE void {}(const Run& run, {}) {{\n"
        "switch (run.kind) {{\n{}}}\n}}\n",
        name, arrays, cases);
  };
  std::string functions = function(Sweep::forward, "forward", "Real* __restrict slots");
  if (with_gradient) {
    constexpr const char* both = "Real* __restrict slots, Real* __restrict adjoints";
    functions += function(Sweep::forward_with_terms, "forward_with_terms", both) +
                 function(Sweep::backward, "backward", both);
  }
  // Rounded up, so that data of nearly the same size find the kernel in the cache.
  return fmt::format("struct Code {{\nstatic constexpr int slots = {};\n{}}};\n",
                     std::bit_ceil(static_cast<unsigned>(slots_)), functions);
}

}  // namespace manychain::detail::compiler

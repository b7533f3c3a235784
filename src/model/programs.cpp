#include "model/programs.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "compiler/compiler.hpp"
#include "model/compilers.hpp"
#include "support/parallel.hpp"

namespace manychain::detail {
namespace {

/// Enough for 16 million rows of a regression with group effects.
constexpr long most_operations = 1L << 28;
constexpr long bytes_per_operation = 40;
/// A model of fewer additions stays in registers, which no loop over tables can match.
constexpr long fewest_additions = 100;
/// Loops that count as this much dearer still win, since the count leaves out the work on data
/// alone, which they do not repeat.
constexpr double break_even = 1.15;
/// Beyond these, besides two for each coordinate, slots would fall out of a core's fastest cache.
constexpr int most_slots = 1024;

/// Empty if it can be.
std::string why_not_traced(const ModelCode& code, const Declarations& found) {
  if (code.module().branches) {
    return "it uses `if`, `while` or `?:` on a real; write select(condition, a, b) instead";
  }
  if (found.steps > most_operations) {
    return fmt::format(
        "one evaluation has {} operations on reals, and the limit is {}; sum up the data in "
        "`prepare`, or split them with --by",
        found.steps, most_operations);
  }
  const double gigabytes = 1e-9 * static_cast<double>(found.steps * bytes_per_operation);
  if (gigabytes > 1 && 2e9 * gigabytes > static_cast<double>(host_memory())) {
    return fmt::format("that takes {:.1f} GB, over half of the memory; use a larger machine",
                       gigabytes);
  }
  return "";
}

compiler::Compiled compile_set(const DescribedSets& model, std::size_t index, TraceForm form,
                               std::string* log = nullptr) {
  const Declarations& found = model.declarations[index];
  if (const std::string why = why_not_traced(model.code, found); !why.empty()) {
    throw InputError(fmt::format("the model '{}' cannot be traced: {}", model.code.name(), why));
  }
  compiler::Tracer tracer(found.dimension, found.steps);
  tracer.drops_constants = form.drops_constants;
  const model::Evaluation result = model.pass(index).trace(tracer, form.with_jacobian);
  return compiler::compile(std::move(tracer).finish({result.handle, result.log_density}), log);
}

std::optional<compiler::Program> program_if_faster(const DescribedSets& model, std::size_t index,
                                                   TraceForm form) {
  const Declarations& found = model.declarations[index];
  if (found.operations <= fewest_additions || !why_not_traced(model.code, found).empty()) return {};
  // With their constants, densities of counts take other forms in single precision than traced.
  if (form.is_single && !form.drops_constants) return {};
  auto [program, cost_as_written, loose_constants] = compile_set(model, index, form);
  // A sum of this size is rounded by about 1e-6, or 1e-4 in single precision.
  constexpr double most_in_double = 1e10, most_in_single = 1e3;
  if (!(loose_constants < (form.is_single ? most_in_single : most_in_double))) return {};
  if (program.cost() > break_even * cost_as_written ||
      program.slots > most_slots + 2 * program.dimension) {
    return {};
  }
  return std::move(program);
}

}  // namespace

DescribePass DescribedSets::pass(std::size_t index) const {
  DescribePass fresh(code, data, sets[index]);
  fresh.assume(declarations[index]);
  return fresh;
}

Programs programs_of(const DescribedSets& model, TraceForm form, int threads) {
  constexpr std::size_t held_at_once = 256;
  constexpr long most_steps_in_parallel = 1L << 22;  // larger traces take turns with the memory
  if (std::ranges::max_element(model.declarations, {}, &Declarations::steps)->steps >
      most_steps_in_parallel) {
    threads = 1;
  }
  Programs programs;
  programs.tables.resize(model.sets.size());
  for (std::size_t first = 0; first < model.sets.size(); first += held_at_once) {
    std::vector<std::optional<compiler::Program>> some(
        std::min(held_at_once, model.sets.size() - first));
    parallel_for(std::ssize(some), threads,
                 [&](std::size_t i) { some[i] = program_if_faster(model, first + i, form); });
    for (std::size_t index = first; const auto& program : some) {
      if (program) programs.tables[index] = programs.loops.add(*program), ++programs.count;
      ++index;
    }
  }
  return programs;
}

Gradient gradient_of(const DescribedSets& model) {
  const compiler::Program program = compile_set(model, 0, {}).program;
  compiler::Emitter loops;
  compiler::Tables tables = loops.add(program);
  const std::string source = fmt::format(
      "#include <manychain/detail/math/digamma.hpp>\n"
      "#include <manychain/detail/model/program.hpp>\nnamespace manychain::program {{\n{}}}\n"
      "#include <manychain/detail/model/gradient_entry.hpp>\n",
      loops.source(true));
  const auto module = load_module(compile_for_host(source, HostBuild::kernel).folder / "module.so");
  using Entry = double (*)(const int*, const double*, const double*, double*, double*);
  const auto entry = reinterpret_cast<Entry>(::dlsym(module.get(), "manychain_gradient"));
  return [module, entry, tables = std::move(tables), work = std::vector<double>(2 * program.slots)](
             std::span<const double> x, std::span<double> gradient) mutable {
    double* const adjoints = gradient.empty() ? nullptr : &work[work.size() / 2];
    const double value =
        entry(tables.integers.data(), tables.data.data(), x.data(), work.data(), adjoints);
    std::copy_n(adjoints, gradient.size(), gradient.begin());
    return value;
  };
}

std::string passes_of(const DescribedSets& model, TraceForm form) {
  std::string log;
  const compiler::Compiled compiled = compile_set(model, 0, form, &log);
  compiler::Emitter loops;
  loops.add(compiled.program);
  return fmt::format("{}== cost as written: {:.0f}\n\n== emit:\n{}", log, compiled.cost_as_written,
                     loops.source(true));
}

}  // namespace manychain::detail

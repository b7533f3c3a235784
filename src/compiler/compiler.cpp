#include "compiler/compiler.hpp"

#include <fmt/format.h>

#include "compiler/passes.hpp"

namespace manychain::detail::compiler {
namespace {

/// g++ takes about a second for this many operations, and six times as long for twice as many.
constexpr std::size_t code_budget = 600;

/// Smaller blocks have fewer shapes, and pass more values through slots. With the last rule, each
/// operation is a block.
const std::array<CutRule, 4> rules = {{{128, 320}, {4, 64}, {4, 8}, {2, 1}}};

}  // namespace

Compiled compile(Trace trace, std::string* log) {
  const auto show = [&](std::string_view pass, const auto& made) {
    if (log != nullptr) *log += fmt::format("== {}: {}\n", pass, listing(made));
  };
  show("trace", trace);
  share(trace);
  show("share", trace);
  Compiled compiled{{}, cost_as_written(trace)};
  Sum sum = split_terms(std::move(trace));
  show("split terms", sum);
  collapse_squares(sum);
  show("collapse squares", sum);
  compiled.loose_constants = join_terms(sum);
  show("join terms", sum);
  Program& program = compiled.program;
  for (const CutRule& rule : rules) {
    program = cut(sum, rule);
    merge_rows(program);
    find_fixed_columns(program);
    if (program.code_size() <= code_budget) break;
  }
  show("cut, and merge rows", program);
  return compiled;
}

}  // namespace manychain::detail::compiler

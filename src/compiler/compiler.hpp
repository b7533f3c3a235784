#pragma once

#include "compiler/program.hpp"
#include "compiler/tracer.hpp"

// The model compiler: from a trace to loops over tables. It knows nothing of samplers.
namespace manychain::detail::compiler {

struct Compiled {
  Program program;
  double cost_as_written;  ///< of the model's own text, as Program::cost counts
  /// The size of the constants that were added on their own. Large ones may be there to cancel
  /// other terms row by row, which the program does not do.
  double loose_constants = 0;
};

/// Runs the passes. If there is a `log`, it appends what each of them made.
Compiled compile(Trace trace, std::string* log = nullptr);

}  // namespace manychain::detail::compiler

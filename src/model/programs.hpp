#pragma once

#include <functional>

#include "compiler/emit.hpp"
#include "model/describe.hpp"
#include "target/source.hpp"

// Where model files meet the model compiler.
namespace manychain::detail {

/// A model with some of its data sets, and what the describe pass found in each.
struct DescribedSets {
  const ModelCode& code;
  const DataSets& data;
  std::span<const std::size_t> sets;
  std::span<const Declarations> declarations;

  [[nodiscard]] DescribePass pass(std::size_t index) const;
};

/// Which log-density is wanted.
struct TraceForm {
  bool with_jacobian = true, drops_constants = false, is_single = false;
};

/// What a kernel gets of the compiler.
struct Programs {
  compiler::Emitter loops;
  /// For each data set; empty for one whose own text is faster, or that cannot be traced.
  std::vector<compiler::Tables> tables;
  std::size_t count = 0;  ///< of those that are not empty
};

Programs programs_of(const DescribedSets& model, TraceForm form, int threads);

// These two are for the first data set, and throw InputError if it cannot be traced.

Gradient gradient_of(const DescribedSets& model);
/// What each pass made, and then the generated source.
std::string passes_of(const DescribedSets& model, TraceForm form);

}  // namespace manychain::detail

#pragma once

#include <vector>

#include "verdict/verdict.hpp"

namespace manychain::detail {

/// What a run reports of each variable, but for its quantiles. A number that cannot be trusted is
/// left undefined.
std::vector<VariableSummary> estimates_of(const Measured& run, const Verdict& verdict);

}  // namespace manychain::detail

#pragma once

#include "verdict/verdict.hpp"

namespace manychain::detail {

/// The rule on whether the number type can represent the posterior, from where the chains are now.
void check_precision(const Measured& run, Verdict& verdict);

}  // namespace manychain::detail

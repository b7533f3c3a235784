#pragma once

#include <optional>

#include "verdict/verdict.hpp"

namespace manychain::detail {

/// A derived quantity whose variation is lost to rounding, if there is one. One that is constant,
/// or is so but for rounding, such as the sum of a simplex, has none to lose.
std::optional<Reason> unresolved_quantity(const Measured& run);

}  // namespace manychain::detail

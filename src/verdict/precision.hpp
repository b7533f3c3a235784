#pragma once

#include "verdict/verdict.hpp"

namespace manychain::detail {

/// How far a coordinate can go up, or down, before its parameter rounds to a bound or overflows.
double reach_of(const Coordinate& coordinate, bool is_upward, Precision precision);

/// The rule on whether the number type can represent the posterior, from where the chains are now.
void check_precision(const Measured& run, Verdict& verdict);

}  // namespace manychain::detail

#pragma once

#include <span>

#include "run/evaluate.hpp"

namespace manychain::detail {

/// Adds to the observations that will be judged what only further evaluations of the target can
/// show: a plateau far out and, in single precision, the variables where the chains are.
/// `data_sets` has that of each observation.
void inspect(const ChainStore& store, Evaluator& evaluator, std::span<const int> data_sets,
             std::span<Observation> seen);

}  // namespace manychain::detail

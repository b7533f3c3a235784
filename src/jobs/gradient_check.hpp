#pragma once

#include "plan/plan.hpp"

namespace manychain::detail {

/// The largest relative difference, at a few starts, between the target's gradient and
/// differences of its values, or between those values and the ones that the host computes.
double gradient_error(const Plan& plan);

}  // namespace manychain::detail

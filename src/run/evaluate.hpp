#pragma once

#include <span>
#include <vector>

#include "plan/plan.hpp"

namespace manychain::detail {

/// The log-densities that a run's kernels give at `points`, which is [point][coordinate]. It goes
/// through the start kernel, which every kind of target has, on either device.
std::vector<double> evaluate_points(const Plan& plan, Backend& backend, Program& program,
                                    int data_set, std::span<const double> points);

}  // namespace manychain::detail

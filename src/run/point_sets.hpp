#pragma once

#include <span>
#include <vector>

#include "plan/plan.hpp"

// Evaluates a target at given points with a run's own kernels. It goes through the start kernel,
// which every kind of target has, on either device.
namespace manychain::detail {

struct PointSet {
  int data_set;
  std::span<const double> points;  ///< [point][coordinate]
};

struct EvaluationForm {
  /// For a callback, the points of each call, which are repeated to fill it. 0 leaves that open.
  int width = 0;
  bool gives_variables = false;  ///< as [point][variable], in place of the log-densities
};

/// The log-densities at the points of each set, from as few launches as fit in memory.
std::vector<std::vector<double>> evaluate_sets(const Plan& plan, Backend& backend, Program& program,
                                               std::span<const PointSet> sets,
                                               EvaluationForm form = {});

}  // namespace manychain::detail

#pragma once

#include "schedule/course.hpp"

// What the chains' last positions say about the best point that annealing found.
namespace manychain::detail {

/// The relative error of one operation in the plan's precision.
inline double roundoff(const Plan& plan) {
  return plan.precision == Precision::single ? 1e-7 : 1e-16;
}

/// Counts the chains that ended at the best point, within `tolerance` of its log-density, and notes
/// any that are as high elsewhere. Returns one that agrees, other than the best.
std::optional<int> count_agreeing(const Plan& plan, const Snapshots& window,
                                  std::span<const double> best_point, double tolerance,
                                  Optimum& best);

/// Notes a best point that lies on a bound, or beside a wall.
void check_edges(const Course& course, const Snapshots& window, std::span<const double> best_point,
                 std::optional<int> agreeing, Optimum& best);

}  // namespace manychain::detail

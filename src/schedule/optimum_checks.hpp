#pragma once

#include "schedule/course.hpp"

// What the chains' last positions say about the best point that annealing found.
namespace manychain::detail {

/// Counts the chains that ended at the best point, within `tolerance` of its log-density, and notes
/// any that are as high elsewhere. Returns one that agrees, other than the best.
std::optional<int> count_agreeing(const Plan& plan, const Snapshots& window,
                                  std::span<const double> best_point, double tolerance,
                                  Optimum& best);

/// Notes a best point that lies on a bound, or beside a wall.
void check_edges(const Course& course, const Snapshots& window, std::span<const double> best_point,
                 std::optional<int> agreeing, Optimum& best);

}  // namespace manychain::detail

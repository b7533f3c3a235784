#pragma once

#include "schedule/course.hpp"

namespace manychain::detail {

/// The last attempt at a start, which an error quotes, has radius 1: at a huge one every bound
/// would be hit.
inline constexpr int start_attempts = 1008;

/// Turns a fault that a kernel has flagged into an InputError.
void check_faults(const Course& course, const Observation& seen);

/// Throws Error if a GPU's log-densities at the starts are not the host's. A fault of a compiler or
/// a driver would make every result wrong, and no diagnostic would show it.
void compare_with_host(const Course& course, const Snapshots& starts);

}  // namespace manychain::detail

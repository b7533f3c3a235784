#pragma once

#include "checkpoint/state.hpp"

namespace manychain::detail {

/// Brings the log-densities that another release stored with a group into line with our kernel,
/// which may drop other constants. Returns false, and the group is then of no use, if they differ
/// by more than a constant and its draws have begun to count.
bool refresh_log_densities(SavedGroup& group, const Plan& plan, Backend& backend, Program& program,
                           int data_set);

}  // namespace manychain::detail

#pragma once

#include "checkpoint/state.hpp"

namespace manychain::detail {

/// Whether release 0.1.0, which measured from every finite bound, had other coordinates.
bool has_other_coordinates(const Plan& plan, int data_set);

/// For a group with such coordinates, whose tuning and sums are therefore of no use: where its
/// chains are, as [chain][coordinate] of ours, with NaN for what cannot be told. It is empty if new
/// starts would be better.
std::vector<double> positions_as_starts(SavedGroup& group, const Plan& plan, int data_set);

/// Brings the log-densities that another release stored with a group into line with our kernel,
/// which may drop other constants. Returns false, and the group is then of no use, if they differ
/// by more than a constant and its draws have begun to count.
bool refresh_log_densities(SavedGroup& group, const Plan& plan, Backend& backend, Program& program,
                           int data_set);

}  // namespace manychain::detail

#pragma once

#include <span>
#include <vector>

#include "verdict/reducer.hpp"

// Variables whose variance rests on a few draws: heavy tails, and rare events. The running sums
// single them out, so the stored draws of all other variables are never read.
namespace manychain::detail {

/// Whether a few of the chains may hold most of a variable's sum of squares.
bool may_rest_on_few_draws(const ChannelTotals& totals, int chains);

/// From such a variable's stored draws, which are [chain][draw].
Tail examine_tail(int variable, std::span<const double> draws, int chains);

/// A variable with a heavy tail is judged by its bulk, as if it were bounded.
void allow_for_tails(const Plan& plan, std::span<const Tail> tails,
                     std::vector<ChannelSummary>& channels);

}  // namespace manychain::detail

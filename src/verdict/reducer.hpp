#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "plan/leg.hpp"
#include "plan/plan.hpp"

namespace manychain::detail {

/// The statistics of one channel, over all chains of a group.
struct ChannelSummary {
  double mean = undefined, sd = undefined, mcse = undefined, ess = undefined;
  double rhat = undefined, rhat_nested = undefined;
  double within_variance = undefined;                      ///< of one chain about its own mean
  double variance_of_means = undefined;                    ///< between whole chains
  double first_half = undefined, second_half = undefined;  ///< means
  double drift = 0;     ///< the paired t of the second half against the first
  double nested_f = 0;  ///< variance between superchains over variance within them
  double apart = 0;     ///< in sds, how far one chain stayed from the mean throughout
  int apart_chain = 0;
  int draws = 0;                                           ///< per chain
  double usual_value = undefined, tail_shape = undefined;  ///< as in Tail
  double most_wanted_ess = HUGE_VAL;  ///< an ESS of the stored draws cannot grow without limit

  [[nodiscard]] bool has_heavy_tail() const { return !std::isnan(tail_shape); }
};

/// Turns totals of running sums into statistics. Errors come from the spread of the chains' means,
/// which are independent whatever the autocorrelation.
std::vector<ChannelSummary> summarise(const Plan& plan, const Leg& leg,
                                      std::span<const double> shifts, const Observation& seen);

/// With fewer chains than this their means are too few, and each is cut into batches.
inline constexpr int few_chains = 32;

/// How many batches each of so few chains has, which gives over a hundred means in all.
inline int batches_per_chain(int chains) { return chains < 4 ? 128 : 32; }

/// The steps at which the batches of a run end. They nest: a run m times as long ends its batches
/// at every m-th of these, and beyond.
std::vector<int> batch_ends(const Plan& plan, int record_every, int length);

/// Replaces the variables' errors by those of Geyer's estimator on batch means. `sums` has a
/// [chain][channel] table of running sums for each of `ends`.
void use_batch_means(const Plan& plan, int record_every, std::span<const int> ends,
                     std::span<const std::span<const double>> sums,
                     std::vector<ChannelSummary>& channels);

}  // namespace manychain::detail

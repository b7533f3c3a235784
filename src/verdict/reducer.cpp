#include "verdict/reducer.hpp"

#include <cmath>

#include "diagnostics/ess.hpp"

namespace manychain::detail {
namespace {

/// The relative error that a long sum of squares may have gathered.
constexpr double sum_roundoff = 1e-11;

/// A difference of sums that rounding could account for is zero.
double excess_of(double total, double explained) {
  return total - explained <= sum_roundoff * total ? 0 : total - explained;
}

ChannelSummary summarise_channel(const ChannelTotals& sum, double chains, double n_a, double n_b,
                                 double shift) {
  const double n = n_a + n_b, squares = sum.squares_a + sum.squares_b;
  const double mean = (n_a * sum.a + n_b * sum.b) / (n * chains);
  const double mean_squares =
      (n_a * n_a * sum.aa + 2 * n_a * n_b * sum.ab + n_b * n_b * sum.bb) / (n * n);
  ChannelSummary summary;
  summary.draws = static_cast<int>(n);
  summary.mean = shift + mean;
  if (n_a >= 1 && n_b >= 1) {
    summary.first_half = shift + sum.a / chains;
    summary.second_half = shift + sum.b / chains;
  }
  if (!std::isfinite(squares)) return summary;
  if (chains * n > 1)
    summary.sd = std::sqrt(excess_of(squares, chains * n * mean * mean) / (chains * n - 1));
  summary.within_variance = n > 1 ? excess_of(squares, n * mean_squares) / (chains * (n - 1)) : 0;
  if (chains > 1) {
    summary.variance_of_means = excess_of(mean_squares, chains * mean * mean) / (chains - 1);
    summary.mcse = std::sqrt(summary.variance_of_means / chains);
    // Chains that never moved have no effective draws, however their starts differ.
    const bool has_moved = n == 1 || summary.within_variance > 0;
    if (has_moved && summary.mcse > 0) summary.ess = std::pow(summary.sd / summary.mcse, 2);
  }
  if (n_a < 1 || n_b < 1) return summary;

  const double change = (sum.b - sum.a) / chains, changes2 = sum.aa + sum.bb - 2 * sum.ab;
  if (chains > 1 && changes2 > sum_roundoff * (sum.aa + sum.bb)) {
    // Few chains may happen to change alike, which says nothing about how much they could have.
    constexpr double least_share = 0.25;  // of the variance that independent draws would give
    const double variance = std::max(excess_of(changes2, chains * change * change) / (chains - 1),
                                     least_share * summary.within_variance * (1 / n_a + 1 / n_b));
    summary.drift = change / std::sqrt(variance / chains);
  }
  if (summary.sd > 0) summary.apart = (sum.apart - std::abs(mean)) / summary.sd;
  summary.apart_chain = static_cast<int>(sum.apart_chain);
  if (n_a < 2 || n_b < 2 || summary.sd == 0) return summary;

  // Split R-hat: Gelman et al. (2013), eq. 11.4, over the 2N half chains.
  const double within = (excess_of(sum.squares_a, n_a * sum.aa) / (n_a - 1) +
                         excess_of(sum.squares_b, n_b * sum.bb) / (n_b - 1)) /
                        (2 * chains);
  const double between =
      excess_of(sum.aa + sum.bb, std::pow(sum.a + sum.b, 2) / (2 * chains)) / (2 * chains - 1);
  summary.rhat = std::sqrt(1 - 2 / n + between / within);
  return summary;
}

/// Nested R-hat (Margossian et al. 2024), and the F of the same comparison.
void compare_superchains(const Plan& plan, std::span<const double> chain_sums,
                         std::vector<ChannelSummary>& channels) {
  const int groups = plan.superchains, size = plan.chains / groups;
  const std::size_t count = channels.size();
  std::vector<double> sum(count), total(count), group_squares(count), chain_squares(count);
  for (int group = 0; group < groups; ++group) {
    std::ranges::fill(sum, 0);
    for (std::size_t chain = std::size_t{1} * group * size, end = chain + size; chain < end;
         ++chain) {
      for (std::size_t c = 0; c < count; ++c) {
        const double mean = chain_sums[chain * count + c] / channels[c].draws;
        sum[c] += mean;
        chain_squares[c] += mean * mean;
      }
    }
    for (std::size_t c = 0; c < count; ++c) {
      total[c] += sum[c] / size;
      group_squares[c] += std::pow(sum[c] / size, 2);
    }
  }
  for (std::size_t c = 0; c < count; ++c) {
    if (!(channels[c].sd > 0)) continue;
    const double between = excess_of(group_squares[c], total[c] * total[c] / groups) / (groups - 1);
    const double among =
        excess_of(chain_squares[c], size * group_squares[c]) / (plan.chains - groups);
    channels[c].rhat_nested = std::sqrt(1 + between / (among + channels[c].within_variance));
    channels[c].nested_f = between > 0 ? size * between / among : 0;
  }
}

}  // namespace

std::vector<ChannelSummary> summarise(const Plan& plan, const Leg& leg,
                                      std::span<const double> shifts, const Observation& seen) {
  std::vector<ChannelSummary> channels;
  channels.reserve(seen.channels.size());
  for (int c = 0; c < std::ssize(seen.channels); ++c) {
    const int every = leg.record_every * (c < plan.variables ? 1 : launch::check_spacing);
    const int n_a = recorded(leg.split_step, every);
    channels.push_back(summarise_channel(seen.channels[c], plan.chains, n_a,
                                         recorded(leg.end, every) - n_a,
                                         c <= plan.layout().log_density_channel() ? shifts[c] : 0));
  }
  if (plan.superchains > 0 && !seen.chain_sums.empty())
    compare_superchains(plan, seen.chain_sums, channels);
  return channels;
}

std::vector<int> batch_ends(const Plan& plan, int record_every, int length) {
  if (plan.chains >= few_chains) return {};
  const std::int64_t every = record_every, draws = recorded(length, record_every);
  const std::int64_t batches = std::min<std::int64_t>(draws, batches_per_chain(plan.chains));
  std::vector<int> ends;
  for (std::int64_t batch = 1; batch <= batches; ++batch) {
    ends.push_back(
        static_cast<int>(std::min<std::int64_t>(length, draws * batch / batches * every)));
  }
  return ends;
}

void use_batch_means(const Plan& plan, int record_every, std::span<const int> ends,
                     std::span<const std::span<const double>> sums,
                     std::vector<ChannelSummary>& channels) {
  const std::size_t batches = ends.size(), count = batches * plan.chains;
  std::vector<double> means(count);
  for (int c = 0; c < plan.variables; ++c) {
    double total = 0, squares = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t batch = i % batches, at = i / batches * channels.size() + c;
      const int before = batch == 0 ? 0 : recorded(ends[batch - 1], record_every);
      means[i] = (sums[batch][at] - (batch == 0 ? 0 : sums[batch - 1][at])) /
                 (recorded(ends[batch], record_every) - before);
      total += means[i];
    }
    for (const double mean : means)
      squares += std::pow(mean - total / static_cast<double>(count), 2);
    const double effective = geyer_ess(means, plan.chains, batches);
    ChannelSummary& channel = channels[c];
    if (std::isnan(effective) || !(channel.within_variance > 0)) continue;
    channel.mcse = std::sqrt(squares / static_cast<double>(count - 1) /
                             std::min<double>(effective, static_cast<double>(count)));
    channel.ess = std::pow(channel.sd / channel.mcse, 2);
  }
}

}  // namespace manychain::detail

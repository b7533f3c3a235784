#include "verdict/tails.hpp"

#include <cmath>

#include "diagnostics/ess.hpp"
#include "diagnostics/pareto.hpp"

namespace manychain::detail {
namespace {

/// The value of at least nine draws in ten, if there is one. Boyer and Moore's vote finds it.
double usual_value(std::span<const double> draws) {
  double leader = undefined;
  for (std::size_t lead = 0; const double x : draws) {
    if (lead == 0) leader = x;
    x == leader ? ++lead : --lead;
  }
  return 10 * std::ranges::count(draws, leader) >= 9 * std::ssize(draws) ? leader : undefined;
}

/// Into (-1, 1), in the same order, with the median at 0 and half of the draws within 1/2 of it.
std::vector<double> squashed(std::span<const double> draws) {
  const double median = middle_of(draws);
  std::vector<double> values;
  for (const double x : draws) {
    if (x != median) values.push_back(std::abs(x - median));
  }
  const double scale = middle_of(values);
  values.clear();
  for (const double x : draws) values.push_back((x - median) / (scale + std::abs(x - median)));
  return values;
}

/// Split R-hat, less what chance adds when each chain has stored only a few draws.
double rhat_of_stored(std::span<const double> values, std::size_t chains) {
  constexpr double standard_errors = 3;
  const std::size_t draws = values.size() / chains, half = draws / 2;
  if (half < 2) return undefined;
  std::vector<double> halves;
  for (std::size_t chain = 0; chain < chains; ++chain) {
    const auto own = values.subspan(chain * draws, 2 * half);
    halves.insert(halves.end(), own.begin(), own.end());
  }
  const double rhat = centre(halves, 2 * chains).rhat();
  const double noise =
      std::sqrt(2 / static_cast<double>(2 * chains - 1)) / static_cast<double>(half);
  return std::sqrt(std::max(rhat * rhat - standard_errors * noise, 1.0));
}

double ess_of_stored(std::vector<double> values, int chains) {
  const CentredChains centred = centre(values, chains);
  const double ess = chains < few_chains ? geyer_ess(centred)
                                         : chains * centred.pooled_variance() / centred.between;
  return std::min(ess, static_cast<double>(values.size()));
}

}  // namespace

bool may_rest_on_few_draws(const ChannelTotals& totals, int chains) {
  // At least twice the visits that `heavy_tail` allows. An event seen more often needs no bound.
  const double most_carriers = std::clamp(chains, 100, 400);
  const double squares = totals.squares_a + totals.squares_b;
  if (squares == 0) return false;
  // Equal shares give 1 / chains, and n draws that carry it all add about 1 / n.
  const double excess = totals.squared_squares / (squares * squares) - 1.0 / chains;
  return chains < few_chains || !std::isnormal(squares * squares) || excess > 1 / most_carriers;
}

Tail examine_tail(int variable, std::span<const double> draws, int chains) {
  Tail tail{.variable = variable, .usual_value = usual_value(draws)};
  const std::optional<double> shape = heavy_tail(draws);
  if (!shape) return tail;
  tail.shape = *shape;
  tail.draws = static_cast<double>(draws.size());
  std::vector<double> bulk = squashed(draws);
  tail.ess = ess_of_stored(bulk, chains);
  tail.rhat = rhat_of_stored(bulk, chains);
  for (double& x : bulk) x = std::abs(x);
  tail.rhat = std::fmax(tail.rhat, rhat_of_stored(bulk, chains));
  return tail;
}

void allow_for_tails(const Plan& plan, std::span<const Tail> tails,
                     std::vector<ChannelSummary>& channels) {
  constexpr double draws_per_effective = 4;  // which a longer run always reaches, by thinning
  const TargetInfo& info = plan.info();
  for (const Tail& tail : tails) {
    ChannelSummary& channel = channels[tail.variable];
    channel.usual_value = tail.usual_value;
    if (std::isnan(tail.shape) || !std::isfinite(channel.mean)) continue;
    channel.tail_shape = tail.shape;
    channel.rhat = tail.rhat;
    channel.ess = tail.ess;
    channel.most_wanted_ess = tail.draws / draws_per_effective;
    // A coordinate that is the variable itself has the same tail in its spread.
    for (int j = 0; j < plan.dimension; ++j) {
      const Coordinate& coordinate = info.coordinates[j];
      if (coordinate.is_transformed || coordinate.name != info.variables[tail.variable]) continue;
      channels[plan.layout().spread_channel(j)].rhat = tail.rhat;
    }
  }
}

}  // namespace manychain::detail

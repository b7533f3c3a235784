#include "verdict/estimates.hpp"

#include <cmath>

namespace manychain::detail {
namespace {

/// The mean size of a variable's departures from its usual value: 1 for an event. Departures to
/// both sides cancel in their sum, but none exceeds the root of their squares.
double size_of_departures(const ChannelSummary& channel, double draws) {
  const double sum = draws * std::abs(channel.mean - channel.usual_value);
  const double squares = (draws - 1) * channel.sd * channel.sd + sum * sum / draws;
  return std::fmin(squares / sum, std::sqrt(squares));
}

double error_of_mean(const Measured& run, int variable, double ess_of_parameters) {
  // An event that n independent draws miss has a probability under 3 / n, at 95% confidence.
  constexpr double unseen = 3;
  // Empirical: with this much added, 1.96 errors cover normal tails of 1e-2 to 3e-6 in 94% of runs.
  constexpr double seldom_seen = 1.5;
  const ChannelSummary& channel = run.channels[variable];
  const bool may_be_event =
      variable >= run.plan.info().parameters && (channel.mean == 0 || channel.mean == 1);
  if (may_be_event && channel.sd == 0) return unseen / ess_of_parameters;
  if (channel.within_variance == 0 && channel.draws > 1) return undefined;
  if (std::isnan(channel.usual_value)) return channel.mcse;
  const double size = size_of_departures(channel, 1.0 * channel.draws * run.plan.chains);
  return std::hypot(channel.mcse, seldom_seen * size / ess_of_parameters);
}

}  // namespace

std::vector<VariableSummary> estimates_of(const Measured& run, const Verdict& verdict) {
  const TargetInfo& info = run.plan.info();
  double ess_of_parameters = undefined;
  for (int i = 0; i < info.parameters; ++i) {
    ess_of_parameters = std::fmin(ess_of_parameters, run.channels[i].ess);
  }
  std::vector<VariableSummary> variables;
  variables.reserve(run.plan.variables);
  for (int i = 0; i < run.plan.variables; ++i) {
    const ChannelSummary& channel = run.channels[i];
    VariableSummary& variable =
        variables.emplace_back(VariableSummary{.name = info.variables[i],
                                               .ess = channel.ess,
                                               .rhat = channel.rhat,
                                               .rhat_nested = channel.rhat_nested});
    // Chains that have not mixed look like a tail, and the run is refused for them.
    if (channel.has_heavy_tail() && verdict.is_sound()) {
      variable.tail_shape = channel.tail_shape;
      continue;
    }
    variable.mean = channel.mean;
    variable.sd = channel.sd;
    variable.mcse_mean = error_of_mean(run, i, ess_of_parameters);
  }
  return variables;
}

}  // namespace manychain::detail

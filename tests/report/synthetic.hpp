#pragma once

#include <fmt/format.h>

#include <cmath>
#include <manychain/results.hpp>
#include <numbers>
#include <random>
#include <string>
#include <vector>

// Made-up results of any size and shape. Their draws and summaries are of a standard normal.
namespace manychain::synthetic {

inline const std::string markup = "</script><!--<script><img src=x onerror=alert(1)>{data}&amp;";

inline std::vector<std::string> names(std::size_t count) {
  std::vector<std::string> all(count);
  for (std::size_t i = 0; i < count; ++i) all[i] = fmt::format("x[{}]", i);
  return all;
}

/// Autoregressive chains, whose autocorrelation at lag k is memory^k.
inline Draws draws(std::size_t variables, std::size_t chains, std::size_t length,
                   double memory = 0) {
  Draws made;
  made.names = names(variables);
  made.chains = chains;
  made.draws = length;
  made.values.resize(variables * chains * length);
  std::mt19937_64 random(chains + length);
  std::normal_distribution<double> normal;
  for (std::size_t i = 0; i < made.values.size(); ++i) {
    const double kept = i % length == 0 ? 0 : memory;
    made.values[i] = std::sqrt(1 - kept * kept) * normal(random);
    if (kept != 0) made.values[i] += kept * made.values[i - 1];
  }
  return made;
}

inline void fill(Posterior& posterior, std::size_t variables, double mean = 0) {
  posterior.warmup = 500;
  posterior.steps = 1500;
  posterior.acceptance = 0.3;
  posterior.converged = true;
  for (const auto& name : names(variables)) {
    posterior.variables.push_back({name, mean, 1, 0.01, mean - 1.96, mean - 1.64, mean, mean + 1.64,
                                   mean + 1.96, 1e4, 1.001});
  }
}

inline SampleResult sample(std::size_t variables, std::size_t chains, std::size_t length) {
  SampleResult result;
  fill(result, variables);
  result.device = "cpu";
  result.chains = static_cast<std::int64_t>(chains);
  result.draws = draws(variables, chains, length, 0.8);
  result.draws.first_step = result.warmup;
  result.trace = draws(variables, std::min<std::size_t>(chains, 8), 2000, 0.8);
  return result;
}

/// Every seventh group fails.
inline GroupedResult grouped(std::size_t groups, std::size_t variables) {
  GroupedResult result;
  result.column = "site";
  const auto means = draws(1, 1, groups).values;
  for (std::size_t i = 0; i < groups; ++i) {
    auto& group = result.groups.emplace_back();
    fill(group, variables, means[i]);
    group.label = fmt::format("site {}", i);
    group.converged = i % 7 != 0;
    if (group.converged) continue;
    group.reasons = {"R-hat: 1.3 for x[0]; run longer"};
    group.reason_kinds = {ReasonKind::chains_disagree};
  }
  return result;
}

inline CalibrateResult calibration(std::size_t rows, std::size_t variables, std::size_t steps) {
  CalibrateResult result;
  result.parameters = names(variables);
  for (std::size_t i = 0; i < rows; ++i) {
    auto& row = result.rows.emplace_back();
    row.step_size = 0.1 * std::pow(1.5, i);
    row.acceptance = 2 / std::numbers::pi * std::atan(2 / row.step_size);
    row.esjd = row.ess_per_step = row.acceptance * (1 - row.acceptance);
    row.acceptance_se = row.esjd_se = row.ess_per_step_se = 0.004;
    row.trace = draws(variables, 4, steps, 1 - row.esjd);
  }
  return result;
}

inline StudyResult study(std::size_t settings, std::size_t variables) {
  StudyResult result;
  for (std::size_t setting = 1; setting <= settings; ++setting) {
    for (const std::int64_t steps : {100, 1000, 10'000}) {
      auto& row = result.rows.emplace_back();
      row.settings = {{"scale", std::to_string(setting)}};
      row.steps = steps;
      row.replicates.resize(50);
      const double error = setting / std::sqrt(steps);
      row.converged_fraction = std::exp(-error);
      for (const auto& name : names(variables)) {
        row.variables.push_back({name, 0, error, 0.9 * error, 1 + error * error, 1, 1 + error,
                                 error / 10, error, 0.95 * std::exp(-error)});
      }
    }
  }
  return result;
}

}  // namespace manychain::synthetic

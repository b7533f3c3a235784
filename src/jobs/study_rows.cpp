#include "jobs/study_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <manychain/error.hpp>

#include "backend/quantiles.hpp"

namespace manychain::detail {
namespace {

/// "x[*]" and "x" both stand for every element of x.
bool matches(std::string_view pattern, std::string_view name) {
  if (pattern == name) return true;
  if (pattern.ends_with("[*]")) pattern.remove_suffix(3);
  return name.starts_with(pattern) && name.substr(pattern.size()).starts_with('[');
}

/// A variable's own name outranks a pattern; otherwise the last counts.
double truth_of(const std::string& name, const Truths& truths) {
  double own = undefined, shared = undefined;
  for (const auto& [pattern, value] : truths) {
    if (matches(pattern, name)) (pattern == name ? own : shared) = value;
  }
  return std::isnan(own) ? shared : own;
}

/// Of the replicates that give a mean.
void compare_means(std::span<const VariableSummary* const> given, double truth,
                   StudyResult::Variable& across) {
  const auto count = static_cast<double>(given.size());
  double sum = 0, errors = 0, with_error = 0, covered = 0, squared_misses = 0, squares = 0;
  for (const VariableSummary* variable : given) {
    sum += variable->mean;
    squared_misses += std::pow(variable->mean - truth, 2);
    if (std::isnan(variable->mcse_mean)) continue;
    ++with_error;
    errors += variable->mcse_mean;
    if (std::abs(variable->mean - truth) <= 1.96 * variable->mcse_mean) ++covered;
  }
  across.mean = sum / count;
  for (const VariableSummary* variable : given)
    squares += std::pow(variable->mean - across.mean, 2);
  if (count > 1) across.sd_of_means = std::sqrt(squares / (count - 1));
  if (with_error > 0) across.mean_mcse = errors / with_error;
  across.bias = across.mean - truth;
  across.rmse = std::sqrt(squared_misses / count);
  // A replicate without an error bar counts as a miss.
  if (with_error > 0 && !std::isnan(truth)) across.coverage = covered / count;
}

StudyResult::Variable across_replicates(const std::vector<Posterior>& replicates, std::size_t index,
                                        double truth) {
  StudyResult::Variable across;
  if (replicates.empty()) return across;
  std::vector<const VariableSummary*> given;
  std::vector<double> rhats;
  for (const Posterior& run : replicates) {
    const VariableSummary& variable = run.variables[index];
    if (!variable.is_withheld()) given.push_back(&variable);
    if (!std::isnan(variable.rhat)) rhats.push_back(std::min(variable.rhat, 1e300));
  }
  across.withheld_fraction = static_cast<double>(replicates.size() - given.size()) /
                             static_cast<double>(replicates.size());
  // A minority that gives a mean has merely not seen the tail.
  if (2 * given.size() >= replicates.size()) compare_means(given, truth, across);
  if (rhats.empty()) return across;
  constexpr std::array probabilities = {0.05, 0.5, 0.95};
  std::array<double, 3> quantiles{};
  select_quantiles(rhats, probabilities, quantiles.data());
  for (double& quantile : quantiles) quantile = quantile < 1e290 ? quantile : HUGE_VAL;
  across.rhat_q05 = quantiles[0];
  across.rhat_median = quantiles[1];
  across.rhat_q95 = quantiles[2];
  return across;
}

}  // namespace

void check_truths(const Truths& truths, std::span<const TargetInfo* const> targets) {
  for (const auto& truth : truths) {
    if (!std::isfinite(truth.second)) {
      throw InputError(fmt::format("--truth gives '{}' the value {}; give a finite number",
                                   truth.first, truth.second));
    }
    const auto has_match = [&](const TargetInfo* info) {
      return std::ranges::any_of(info->variables,
                                 [&](const auto& name) { return matches(truth.first, name); });
    };
    if (std::ranges::any_of(targets, has_match)) continue;
    const std::span names(targets.front()->variables);
    throw InputError(fmt::format(
        "--truth '{}' matches no variable; give a name, or NAME[*] for an array, from {}{}",
        truth.first, fmt::join(names.first(std::min<std::size_t>(names.size(), 12)), ", "),
        names.size() > 12 ? " and more" : ""));
  }
}

StudyResult::Row study_row(std::vector<Posterior> replicates, const std::vector<std::string>& names,
                           const Truths& truths) {
  StudyResult::Row row;
  for (std::size_t i = 0; i < names.size(); ++i) {
    row.variables.push_back(across_replicates(replicates, i, truth_of(names[i], truths)));
    row.variables.back().name = names[i];
  }
  if (!replicates.empty()) {
    row.converged_fraction =
        static_cast<double>(std::ranges::count_if(replicates, &Posterior::converged)) /
        static_cast<double>(replicates.size());
  }
  row.replicates = std::move(replicates);
  return row;
}

}  // namespace manychain::detail

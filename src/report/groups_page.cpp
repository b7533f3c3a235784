#include <algorithm>
#include <cmath>
#include <manychain/report.hpp>
#include <map>
#include <unordered_map>

#include "report/page.hpp"

namespace manychain::detail::report {
namespace {

constexpr std::size_t max_failed_groups = 300;
constexpr std::size_t max_drawn_groups = 100;

struct Estimate {
  const GroupedResult::Group* group;
  const VariableSummary* variable;
};

Json estimate_json(const Estimate& estimate) {
  Json row = summary_json(*estimate.variable);
  row["label"] = clipped(estimate.group->label);
  row["converged"] = estimate.group->converged;
  return row;
}

// Only converged groups count: the estimates of the others mean nothing.
Json spread_json(std::string_view name, std::vector<Estimate> estimates) {
  std::erase_if(estimates, [](const Estimate& estimate) {
    return !estimate.group->converged || !std::isfinite(estimate.variable->mean);
  });
  std::sort(estimates.begin(), estimates.end(), [](const Estimate& a, const Estimate& b) {
    return a.variable->mean < b.variable->mean;
  });
  std::vector<double> means;
  means.reserve(estimates.size());
  for (const auto& estimate : estimates) means.push_back(estimate.variable->mean);
  Json drawn = Json::array();
  for (const std::size_t i : spread_indices(estimates.size(), max_drawn_groups)) {
    const auto& [group, variable] = estimates[i];
    drawn.push_back(
        {i + 1, clipped(group->label, 40), variable->mean, variable->q025, variable->q975});
  }
  const auto bins = static_cast<std::size_t>(std::clamp(std::sqrt(means.size()) * 1.5, 5.0, 48.0));
  return {{"name", clipped(name)}, {"histogram", histogram_json(means, bins)}, {"drawn", drawn}};
}

Json failures_json(const GroupedResult& result) {
  std::size_t count = 0;
  std::map<std::string, std::size_t> kinds;
  Json groups = Json::array();
  for (const auto& group : result.groups) {
    if (group.converged) continue;
    if (++count <= max_failed_groups) {
      groups.push_back({{"label", clipped(group.label)},
                        {"seed", std::to_string(group.seed)},
                        {"reasons", messages_json(group.reasons, 4)}});
    }
    for (const ReasonKind kind : group.reason_kinds) ++kinds[std::string(name_of(kind))];
  }
  return {{"count", count}, {"kinds", kinds}, {"groups", groups}};
}

Json groups_json(const GroupedResult& result) {
  Json table = Json::array();
  std::size_t estimate_count = 0;
  // Groups of different sizes may have different variables, so these are matched by name.
  std::unordered_map<std::string_view, std::size_t> places;
  std::vector<std::vector<Estimate>> plotted;
  for (const auto& group : result.groups) {
    for (const auto& variable : group.variables) {
      if (++estimate_count <= max_table_rows) table.push_back(estimate_json({&group, &variable}));
      const std::size_t place = places.try_emplace(variable.name, places.size()).first->second;
      if (place >= max_plotted_variables) continue;
      if (place == plotted.size()) plotted.emplace_back();
      plotted[place].push_back({&group, &variable});
    }
  }
  Json plots = Json::array();
  for (const auto& estimates : plotted) {
    plots.push_back(spread_json(estimates.front().variable->name, estimates));
  }
  return {{"column", clipped(result.column)},  {"groupCount", result.groups.size()},
          {"variableCount", places.size()},    {"estimateCount", estimate_count},
          {"failures", failures_json(result)}, {"table", std::move(table)},
          {"plots", std::move(plots)}};
}

}  // namespace
}  // namespace manychain::detail::report

void manychain::write_report(const GroupedResult& result, const std::filesystem::path& file) {
  detail::report::write_page(detail::report::groups_json(result), result, {"groups.js"}, file);
}

#include <algorithm>
#include <cmath>
#include <manychain/report.hpp>
#include <unordered_map>

#include "report/page.hpp"

namespace manychain::detail::report {
namespace {

constexpr std::size_t max_study_cells = 10'000;

Json cell_json(const StudyResult::Variable& variable) {
  return {{"mean", variable.mean},
          {"sdOfMeans", variable.sd_of_means},
          {"mcse", variable.mean_mcse},
          {"rhat", variable.rhat_median},
          {"rhatQ05", variable.rhat_q05},
          {"rhatQ95", variable.rhat_q95},
          {"bias", variable.bias},
          {"rmse", variable.rmse},
          {"coverage", variable.coverage},
          {"withheld", variable.withheld_fraction > 0 ? variable.withheld_fraction : undefined}};
}

Json study_json(const StudyResult& result) {
  const auto rows = std::span(result.rows).first(std::min(result.rows.size(), max_table_rows));
  // A setting may change the dimension, so variables are matched by name.
  std::unordered_map<std::string_view, std::size_t> places;
  std::vector<std::string_view> names;
  std::vector<double> rhats;
  for (const auto& row : rows) {
    for (const auto& variable : row.variables) {
      const std::size_t place = places.try_emplace(variable.name, places.size()).first->second;
      if (place == names.size()) {
        names.emplace_back(variable.name);
        rhats.push_back(undefined);
      }
      rhats[place] = std::fmax(rhats[place], variable.rhat_median);
    }
  }
  const auto shown = worst_first(rhats, max_study_cells / std::max<std::size_t>(rows.size(), 50));
  Json shown_names = Json::array();
  std::unordered_map<std::string_view, std::size_t> columns;
  for (const std::size_t place : shown) {
    columns.emplace(names[place], columns.size());
    shown_names.push_back(clipped(names[place]));
  }

  Json shown_rows = Json::array();
  for (const auto& row : rows) {
    Json cells(shown.size(), nullptr);
    for (const auto& variable : row.variables) {
      const auto column = columns.find(variable.name);
      if (column != columns.end()) cells[column->second] = cell_json(variable);
    }
    shown_rows.push_back({{"setting", clipped(settings_text(row.settings), 200)},
                          {"steps", row.steps},
                          {"converged", row.converged_fraction},
                          {"cells", std::move(cells)}});
  }
  return {{"seed", std::to_string(result.seed)},
          {"seeds", rows.empty() ? 0 : rows.front().replicates.size()},
          {"variableCount", names.size()},
          {"variables", std::move(shown_names)},
          {"rowCount", result.rows.size()},
          {"rows", std::move(shown_rows)}};
}

}  // namespace
}  // namespace manychain::detail::report

void manychain::write_report(const StudyResult& result, const std::filesystem::path& file) {
  detail::report::write_page(detail::report::study_json(result), result, {"study.js"}, file);
}

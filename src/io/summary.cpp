#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <concepts>
#include <functional>
#include <manychain/io.hpp>
#include <span>
#include <tuple>

#include "io/csv_writer.hpp"
#include "support/fields.hpp"

namespace manychain {
namespace detail::io {
namespace {

using ColumnNames = std::span<const char* const>;

// The columns that have been released, which keep their places. A new field with a single value
// follows them without being named here; a list gets a column only if it is named.
constexpr std::array posterior_order = {
    "seed",        "variable", "mean",  "sd",         "mcse_mean", "q025",
    "q05",         "q50",      "q95",   "q975",       "ess",       "rhat",
    "rhat_nested", "warmup",   "steps", "acceptance", "converged", "reasons"};
constexpr std::array calibration_order = {"seed", "variable", "acceptance", "esjd", "ess_per_step"};
constexpr std::array diagnosis_order = {
    "variable",   "mean",     "sd",       "q05",      "q50",       "q95",         "rhat",
    "rhat_basic", "ess_bulk", "ess_tail", "ess_mean", "mcse_mean", "rhat_nested", "notes"};

/// The columns of a table that has a row for each variable: its name, and the fields of `Records`.
template <class... Records>
class FieldColumns {
 public:
  struct Row {
    std::string_view variable;
    std::size_t place;  ///< of the variable, in a field that has a number for each
    std::tuple<const Records&...> records;
  };

  explicit FieldColumns(ColumnNames released) : released_(released) {
    columns_.push_back({"variable", [](CsvWriter& csv, const Row& row) { csv.add(row.variable); }});
    (add_columns<Records>(), ...);
    std::ranges::stable_sort(columns_, {}, [&](const Column& column) { return rank(column.name); });
  }

  [[nodiscard]] bool has(std::string_view name) const {
    return std::ranges::find(columns_, name, &Column::name) != columns_.end();
  }

  void end_header(CsvWriter& csv) const {
    for (const Column& column : columns_) csv.add(column.name);
    csv.end_row();
  }

  void end_row(CsvWriter& csv, const Row& row) const {
    for (const Column& column : columns_) column.add_cell(csv, row);
    csv.end_row();
  }

 private:
  struct Column {
    std::string_view name;
    std::function<void(CsvWriter&, const Row&)> add_cell;
  };

  [[nodiscard]] std::size_t rank(std::string_view name) const {
    return std::find(released_.begin(), released_.end(), name) - released_.begin();
  }

  template <class Record>
  void add_columns() {
    for_each_field<Record>([&]<class Value>(const char* name, Value Record::*member) {
      if constexpr (requires(Value value) { cell(value, 0); }) {
        const bool is_single = !std::ranges::range<Value> || std::is_same_v<Value, std::string>;
        if (!is_single && rank(name) == released_.size()) return;
        if (is_same_member(member, &Posterior::nan_count)) return;  // it goes with `first_nan`
        const auto add_cell = [member](CsvWriter& csv, const Row& row) {
          csv.add(cell(std::get<const Record&>(row.records).*member, row.place));
        };
        columns_.push_back({name, add_cell});
      }
    });
  }

  static auto cell(std::integral auto number, std::size_t) { return number; }
  static double cell(double number, std::size_t) { return number; }
  static double cell(std::optional<std::int64_t> count, std::size_t) {
    return count ? static_cast<double>(*count) : undefined;
  }
  static const char* cell(bool flag, std::size_t) { return flag ? "true" : "false"; }
  static std::string_view cell(const std::string& text, std::size_t) { return text; }
  static std::string cell(const std::vector<std::string>& sentences, std::size_t) {
    return fmt::format("{}", fmt::join(sentences, " | "));
  }
  static double cell(const std::vector<double>& by_variable, std::size_t place) {
    return place < by_variable.size() ? by_variable[place] : undefined;
  }

  ColumnNames released_;
  std::vector<Column> columns_;
};

using PosteriorColumns = FieldColumns<Posterior, VariableSummary>;

// `group` holds the cells that lead each row. A group that failed still gets one, for its reasons.
void add_posterior_rows(CsvWriter& csv, const PosteriorColumns& columns,
                        const std::vector<std::string_view>& group, const Posterior& posterior) {
  const auto add_row = [&](const VariableSummary& variable, std::size_t place) {
    for (const std::string_view cell : group) csv.add(cell);
    columns.end_row(csv, {variable.name, place, {posterior, variable}});
  };
  if (posterior.variables.empty()) add_row({}, 0);
  for (std::size_t i = 0; i < posterior.variables.size(); ++i) add_row(posterior.variables[i], i);
}

}  // namespace
}  // namespace detail::io

void write_summary(const SampleResult& result, const std::filesystem::path& file) {
  const detail::io::PosteriorColumns columns(detail::io::posterior_order);
  detail::io::CsvWriter csv(file);
  csv.add("group");
  columns.end_header(csv);
  add_posterior_rows(csv, columns, {""}, result);
  csv.commit();
}

void write_summary(const GroupedResult& result, const std::filesystem::path& file) {
  const detail::io::PosteriorColumns columns(detail::io::posterior_order);
  detail::io::CsvWriter csv(file);
  csv.add("group");
  columns.end_header(csv);
  for (const auto& group : result.groups) add_posterior_rows(csv, columns, {group.label}, group);
  csv.commit();
}

void write_summary(const CalibrateResult& result, const std::filesystem::path& file) {
  const detail::io::FieldColumns<CalibrateResult::Replicate> columns(detail::io::calibration_order);
  detail::io::CsvWriter csv(file);
  csv.add("step_size");
  columns.end_header(csv);
  for (const auto& row : result.rows) {
    for (const auto& run : row.replicates) {
      for (std::size_t i = 0; i < result.parameters.size(); ++i) {
        csv.add(row.step_size);
        columns.end_row(csv, {result.parameters[i], i, {run}});
      }
    }
  }
  csv.commit();
}

void write_summary(const StudyResult& result, const std::filesystem::path& file) {
  const detail::io::PosteriorColumns columns(detail::io::posterior_order);
  detail::io::CsvWriter csv(file);
  if (!result.rows.empty()) {
    for (const auto& [name, value] : result.rows[0].settings) {
      csv.add(columns.has(name) ? "vary_" + name : name);
    }
  }
  columns.end_header(csv);
  for (const auto& row : result.rows) {
    std::vector<std::string_view> values;
    values.reserve(row.settings.size());
    for (const auto& [name, value] : row.settings) values.emplace_back(value);
    for (const Posterior& run : row.replicates) add_posterior_rows(csv, columns, values, run);
  }
  csv.commit();
}

void write_summary(const Diagnosis& result, const std::filesystem::path& file) {
  const detail::io::FieldColumns<VariableDiagnosis> columns(detail::io::diagnosis_order);
  detail::io::CsvWriter csv(file);
  columns.end_header(csv);
  for (std::size_t i = 0; i < result.variables.size(); ++i) {
    columns.end_row(csv, {result.variables[i].name, i, {result.variables[i]}});
  }
  csv.commit();
}

}  // namespace manychain

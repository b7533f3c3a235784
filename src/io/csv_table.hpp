#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv_layout.hpp"

namespace manychain::detail::io {

/// A CSV file as columns of numbers. It keeps the text, for labels and for messages.
class CsvTable {
 public:
  struct Column {
    std::vector<double> values;  ///< NaN where a cell is not a number
    std::optional<std::size_t>
        first_unreadable;  ///< the first row with text or an ambiguous number
    bool has_numbers = false;
  };

  /// `origin` names the file in messages.
  CsvTable(std::string bytes, std::string origin);
  CsvTable(const CsvTable&) = delete;
  CsvTable& operator=(const CsvTable&) = delete;

  [[nodiscard]] const std::string& origin() const { return origin_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return layout_.names; }
  [[nodiscard]] std::size_t header_line() const { return layout_.header.line; }
  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  /// The text above the first row.
  [[nodiscard]] std::string_view preamble() const;

  /// The first row that ends before the last column.
  [[nodiscard]] std::optional<std::size_t> first_short_row() const { return first_short_row_; }

  /// Whether the text stops on the line of the last row.
  [[nodiscard]] bool ends_within_row() const;

  /// Valid until the column is taken.
  [[nodiscard]] const Column& column(std::size_t column) const { return columns_[column]; }
  /// The table gives the column up.
  Column take_column(std::size_t column) { return std::move(columns_[column]); }

  [[nodiscard]] std::string cell(std::size_t row, std::size_t column) const;
  /// "row 3 (line 5) of 'a.csv'"
  [[nodiscard]] std::string place(std::size_t row) const;
  /// For a cell that became NaN: where it is, what it holds and what to do.
  [[nodiscard]] std::string fault(std::size_t row, std::size_t column) const;

 private:
  void check(const CsvRecord& record) const;
  void refuse_joined_rows(const CsvRecord& record, CsvPosition end) const;
  void refuse_total() const;

  std::string bytes_;
  std::string origin_;
  std::string_view text_;
  CsvLayout layout_;
  std::vector<CsvPosition> rows_;
  std::optional<std::size_t> first_short_row_;
  std::vector<Column> columns_;
};

}  // namespace manychain::detail::io

#include "io/csv_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <manychain/error.hpp>

#include "io/text.hpp"

namespace manychain::detail::io {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The decimal marks for which there is proof: "1.5" proves the point, "1.234" proves nothing.
struct Marks {
  bool point = false;
  bool comma = false;
};

/// Reads the cells of one column, and leaves those like "1,234" open until the mark is known.
class ColumnReader {
 public:
  void add(std::string_view cell) { values_.push_back(read(cell)); }
  void reserve(std::size_t rows) { values_.reserve(rows); }
  [[nodiscard]] Marks marks() const { return first_unreadable_ ? Marks{} : marks_; }

  CsvTable::Column finish(Marks file, bool semicolons) {
    const bool proven = marks_.point || marks_.comma;
    const Marks marks = proven ? marks_ : file;
    for (const OpenCell& cell : open_) {
      bool point = marks.point;
      bool comma = marks.comma;
      // Custom counts as proof too: semicolons go with decimal commas, the rest with points.
      if (semicolons && cell.has_comma) comma = true;
      if (!semicolons && !cell.has_comma && !proven) {
        comma = comma && !point;
        point = true;
      }
      if (point == comma) {
        values_[cell.row] = not_a_number;
        first_unreadable_ = std::min(cell.row, first_unreadable_.value_or(cell.row));
      } else if (comma) {
        values_[cell.row] = cell.with_decimal_comma;
      }
    }
    const bool has_numbers = non_numbers_ < values_.size();
    return {std::move(values_), first_unreadable_, has_numbers};
  }

 private:
  struct OpenCell {
    std::size_t row;
    double with_decimal_comma;
    bool has_comma;
  };

  double read(std::string_view cell) {
    const auto plain = parse_number(cell);
    if (plain && (marks_.point || cell.find('.') == std::string_view::npos)) return *plain;
    const bool is_word = cell.empty() || (cell.front() >= 'A' && cell.front() <= 'z');
    if (is_word) return read_word(cell);
    const auto point = plain ? plain : parse_number(cell, '.');
    const auto comma = parse_number(cell, ',');
    if (point && comma) {
      if (*point != *comma) open_.push_back({values_.size(), *comma, !plain});
      return *point;
    }
    if (point) {
      marks_.point = true;
      return *point;
    }
    if (comma) {
      marks_.comma = true;
      return *comma;
    }
    return read_word(cell);
  }

  double read_word(std::string_view cell) {
    if (is_one_of(cell, {"true", "false"})) return cell.size() == 4 ? 1 : 0;
    if (!first_unreadable_ && !is_missing(cell)) first_unreadable_ = values_.size();
    ++non_numbers_;
    return not_a_number;
  }

  std::vector<double> values_;
  std::vector<OpenCell> open_;
  Marks marks_;
  std::optional<std::size_t> first_unreadable_;
  std::size_t non_numbers_ = 0;
};

}  // namespace

CsvTable::CsvTable(std::string bytes, std::string origin)
    : bytes_(std::move(bytes)),
      origin_(std::move(origin)),
      text_(text_of(bytes_, origin_)),
      layout_(find_csv_layout(text_, origin_)) {
  const std::size_t width = names().size();
  std::vector<ColumnReader> readers(width);
  const std::size_t expected_rows =
      std::min<std::size_t>(std::count(text_.begin(), text_.end(), '\n'), text_.size() / width);
  rows_.reserve(expected_rows);
  for (ColumnReader& reader : readers) reader.reserve(expected_rows);

  CsvRecords records(text_, layout_.separator, layout_.body);
  for (CsvRecord record; records.next(record);) {
    if (!record.stray_quote && !layout_.is_row(record)) continue;
    check(record);
    refuse_joined_rows(record, records.position());
    if (!first_short_row_ && record.fields.size() < width) first_short_row_ = rows_.size();
    rows_.push_back(record.start);
    record.fields.resize(width);
    for (std::size_t i = 0; i < width; ++i) readers[i].add(record.fields[i].raw);
  }
  refuse_total();

  Marks file;
  for (const ColumnReader& reader : readers) {
    file = {file.point || reader.marks().point, file.comma || reader.marks().comma};
  }
  columns_.reserve(width);
  for (ColumnReader& reader : readers) {
    columns_.push_back(reader.finish(file, layout_.separator == ';' && width > 1));
  }
}

void CsvTable::check(const CsvRecord& record) const {
  const std::size_t width = names().size();
  if (record.stray_quote) {
    throw InputError(
        fmt::format("line {} of {} opens a quote that is not closed; close or remove it",
                    record.start.line, origin_));
  }
  // A short row ends in gaps, unless so many do that a small file could fill the memory. Between
  // spaces, it is not known which cell is absent.
  const bool may_be_short =
      layout_.separator != ' ' && rows_.size() * width <= 8 * text_.size() + 100'000;
  if (record.used() > width || (!may_be_short && record.fields.size() < width)) {
    throw InputError(fmt::format(
        "line {} of {} has {} cells, but the header on line {} has {}; give each row one cell per "
        "column, and put quotes around a cell that contains the separator",
        record.start.line, origin_, record.used(), header_line(), width));
  }
}

// Two stray quotes, such as ditto marks, make one cell of all that is between them.
void CsvTable::refuse_joined_rows(const CsvRecord& record, CsvPosition end) const {
  if (end.line == record.start.line + 1) return;
  std::string unquoted(text_.substr(record.start.offset, end.offset - record.start.offset));
  std::replace(unquoted.begin(), unquoted.end(), '"', '_');
  std::vector<bool> numeric(record.fields.size(), true);
  CsvRecords lines(unquoted, layout_.separator);
  for (CsvRecord line; lines.next(line);) {
    if (line.used() == 0) continue;
    if (line.fields.size() != numeric.size()) return;
    for (std::size_t i = 0; i < numeric.size(); ++i)
      numeric[i] = numeric[i] && line.fields[i].is_number();
  }
  if (std::find(numeric.begin(), numeric.end(), true) == numeric.end()) return;
  throw InputError(
      fmt::format("a quote joins lines {} to {} of {} into one row, but each seems to be a row; "
                  "remove the quotes, or the line breaks between them",
                  record.start.line, end.line - 1, origin_));
}

// Under an unused column of labels, a row of totals would pass for one more observation.
void CsvTable::refuse_total() const {
  if (rows() < 2) return;
  for (std::size_t column = 0; column < std::min<std::size_t>(names().size(), 3); ++column) {
    const std::string label = cell(rows() - 1, column);
    if (!is_one_of(label, {"total", "total:", "totals", "grand total", "sum"})) continue;
    for (std::size_t row = 0; row + 1 < rows(); ++row) {
      if (cell(row, column) == label) return;
    }
    throw InputError(fmt::format(
        "{} is labelled {}, so it seems to be a total; delete it, or rename it if it is data",
        place(rows() - 1), cite(label)));
  }
}

std::string_view CsvTable::preamble() const {
  return rows_.empty() ? text_ : text_.substr(0, rows_.front().offset);
}

bool CsvTable::ends_within_row() const {
  return !rows_.empty() &&
         text_.find_first_of("\r\n", rows_.back().offset) == std::string_view::npos;
}

std::string CsvTable::cell(std::size_t row, std::size_t column) const {
  CsvRecord record;
  record.fields.reserve(names().size());
  CsvRecords(text_, layout_.separator, rows_[row]).next(record);
  return column < record.fields.size() ? record.fields[column].text() : std::string();
}

std::string CsvTable::place(std::size_t row) const {
  return fmt::format("row {} (line {}) of {}", row + 1, rows_[row].line, origin_);
}

std::string CsvTable::fault(std::size_t row, std::size_t column) const {
  const std::string text = cell(row, column);
  const std::string name = cite(names()[column]);
  if (is_missing(text) || std::isnan(parse_number(text).value_or(0))) {
    return fmt::format("column {} has a missing value{} in {}; fill it in or remove the row", name,
                       text.empty() ? "" : ", " + cite(text) + ",", place(row));
  }
  const auto point = parse_number(text, '.');
  const auto comma = parse_number(text, ',');
  if (point && comma) {
    return fmt::format(
        "column {} has {} in {}, which is ambiguous: it may be {} or {}; save the file with commas "
        "between cells, decimal points and no thousands separators",
        name, cite(text), place(row), *point, *comma);
  }
  return fmt::format(
      "column {} has {} in {}, which is not a number; write a plain number, with no unit or symbol",
      name, cite(text), place(row));
}

}  // namespace manychain::detail::io

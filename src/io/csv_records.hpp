#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// The syntax of CSV (RFC 4180), in both directions.
namespace manychain::detail::io {

struct CsvField {
  std::string_view raw;  ///< trimmed and without its outer quotes; inner quotes are still doubled
  bool quoted = false;

  /// Undoes `csv_text`.
  [[nodiscard]] std::string text() const;
  /// With either decimal mark.
  [[nodiscard]] bool is_number() const;
};

struct CsvPosition {
  std::size_t offset = 0;
  std::size_t line = 1;
};

struct CsvRecord {
  CsvPosition start;
  std::vector<CsvField> fields;  ///< at most `max_names + 1`
  bool stray_quote = false;      ///< a quote opens a cell, and no quote ends it

  /// The number of fields up to the last that is not empty.
  [[nodiscard]] std::size_t used() const;
};

/// Splits text into records. Lines end with LF, CRLF or CR; a run of spaces is one separator.
class CsvRecords {
 public:
  CsvRecords(std::string_view text, char separator, CsvPosition start = {})
      : text_(text), separator_(separator), position_(start) {}

  bool next(CsvRecord& record);
  [[nodiscard]] CsvPosition position() const { return position_; }

 private:
  CsvField next_field(bool& stray_quote);
  [[nodiscard]] std::size_t end_of_field(std::size_t from) const;

  std::string_view text_;
  char separator_;
  CsvPosition position_;
};

/// A cell for text: quoted if need be, and led by an apostrophe if a spreadsheet would evaluate it.
std::string csv_text(std::string_view text, bool always_quoted = false);

inline constexpr std::size_t max_csv_number_bytes = 24;

/// Writes the shortest digits that read back as `value`, or NaN, Inf or -Inf. Returns their end.
char* write_csv_number(char* out, double value);

}  // namespace manychain::detail::io

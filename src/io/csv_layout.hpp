#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/csv_records.hpp"

namespace manychain::detail::io {

/// Where the table is in a CSV file, and how it is written.
struct CsvLayout {
  char separator = ',';
  std::vector<std::string> names;  ///< "" for a column without one, such as a pandas index
  CsvPosition header;
  CsvPosition body;

  /// False for an empty row or a comment.
  [[nodiscard]] bool is_row(const CsvRecord& record) const;
};

/// Judges by the first rows. Throws InputError, naming `origin`, if there is no header, or if
/// there are rows above it.
CsvLayout find_csv_layout(std::string_view text, std::string_view origin);

}  // namespace manychain::detail::io

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace manychain::detail::text {

/// The text with its control characters spelled out ("\x1b"), except for those in `allowed`.
std::string printable(std::string_view text, std::string_view allowed = "");

std::string with_commas(std::int64_t number);
/// "1 chain", "1,024 chains".
std::string counted(std::int64_t number, std::string_view noun);

// Each of these gives "-" for NaN.
std::string fixed(double value, int decimals);
std::string significant(double value, int digits);
/// Rounded at the last of the first `digits` digits of `error`.
std::string rounded_by(double value, double error, int digits);

/// Columns as wide as their contents. Cells are made printable.
class Table {
 public:
  /// A heading that starts with '<' marks a column of text, which is aligned to the left.
  explicit Table(std::vector<std::string> headings);

  void add(std::vector<std::string> cells);
  /// Leaves out the columns whose cells are all empty.
  [[nodiscard]] std::string text() const;

 private:
  std::vector<bool> left_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace manychain::detail::text

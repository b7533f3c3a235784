#include "text/format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "json/spell_out.hpp"

namespace manychain::detail::text {
namespace {

std::size_t width_of(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_utf8_continuation);
}

bool is_control(std::string_view character) {
  return character < " " || character == "\x7f" ||
         (character >= "\xc2\x80" && character < "\xc2\xa0");
}

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

}  // namespace

std::string printable(std::string_view text, std::string_view allowed) {
  return spell_out(text, [&](std::string_view character) {
    return !is_control(character) || allowed.find(character) != std::string_view::npos;
  });
}

std::string with_commas(std::int64_t number) {
  std::string digits = std::to_string(number);
  const std::size_t sign = number < 0 ? 1 : 0;
  for (std::size_t end = digits.size(); end > 3 + sign; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string counted(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string fixed(double value, int decimals) {
  if (std::isnan(value)) return "-";
  if (std::abs(value) >= 1e12) return significant(value, 3);
  if (std::abs(value) < 0.5 * std::pow(10.0, -decimals)) value = 0;  // not "-0.00"
  return fmt::format("{:.{}f}", value, decimals);
}

std::string significant(double value, int digits) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}g}", value, digits);
}

std::string rounded_by(double value, double error, int digits) {
  if (!std::isfinite(value) || !std::isfinite(error) || error <= 0) return significant(value, 6);
  const int last = exponent_of(error) - digits + 1;
  if (last >= -7 && last <= 3 && std::abs(value) < 1e12) return fixed(value, std::max(-last, 0));
  if (value == 0) return "0";
  return fmt::format("{:.{}e}", value, std::clamp(exponent_of(value) - last, 0, 15));
}

Table::Table(std::vector<std::string> headings) {
  for (auto& heading : headings) {
    left_.push_back(heading.starts_with('<'));
    if (left_.back()) heading.erase(0, 1);
  }
  add(std::move(headings));
}

void Table::add(std::vector<std::string> cells) {
  cells.resize(left_.size());
  for (auto& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::string Table::text() const {
  constexpr std::size_t widest_padding = 60;  // one huge label must not widen every row
  std::vector<std::size_t> widths(left_.size());
  for (std::size_t column = 0; column < widths.size(); ++column) {
    std::size_t& width = widths[column];
    for (std::size_t row = 1; row < rows_.size(); ++row) {
      width = std::max(width, std::min(width_of(rows_[row][column]), widest_padding));
    }
    if (width > 0) width = std::max(width, width_of(rows_[0][column]));
  }
  std::string result;
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string& cell = row[column];
      const std::string padding(widths[column] - std::min(widths[column], width_of(cell)), ' ');
      result.append(left_[column] ? cell + padding : padding + cell).append("  ");
    }
    result.erase(result.find_last_not_of(' ') + 1);
    result += '\n';
  }
  return result;
}

}  // namespace manychain::detail::text

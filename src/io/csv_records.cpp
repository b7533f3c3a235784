#include "io/csv_records.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/limits.hpp"
#include "io/text.hpp"

namespace manychain::detail::io {
namespace {

// Apostrophes are looked through, so that text which already starts with one reads back too.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' \t\r\n");
  if (first == std::string_view::npos) return false;
  if (std::string_view("=+-@").find(text[first]) == std::string_view::npos) return false;
  const auto number = parse_number(text.substr(first));
  return !number || !std::isfinite(*number);
}

}  // namespace

std::string CsvField::text() const {
  std::string plain;
  for (std::size_t i = raw.starts_with('\'') && looks_like_formula(raw) ? 1 : 0; i < raw.size();
       ++i) {
    plain += raw[i];
    if (quoted && raw[i] == '"') ++i;
  }
  return plain;
}

bool CsvField::is_number() const { return parse_number(raw, '.') || parse_number(raw, ','); }

std::size_t CsvRecord::used() const {
  std::size_t count = fields.size();
  while (count > 0 && fields[count - 1].raw.empty()) --count;
  return count;
}

std::size_t CsvRecords::end_of_field(std::size_t from) const {
  for (; from < text_.size(); ++from) {
    const char c = text_[from];
    if (c == separator_ || c == '\n' || c == '\r') break;
  }
  return from;
}

CsvField CsvRecords::next_field(bool& stray_quote) {
  std::size_t& offset = position_.offset;
  while (offset < text_.size() && text_[offset] == ' ') ++offset;
  const std::size_t start = offset;
  if (start < text_.size() && text_[start] == '"') {
    std::size_t close = text_.find('"', start + 1);
    while (close < text_.size() - 1 && text_[close + 1] == '"') close = text_.find('"', close + 2);
    close = std::min(close, text_.size());
    const std::string_view inside = text_.substr(start + 1, close - start - 1);
    const auto line_breaks = std::count(inside.begin(), inside.end(), '\n');
    position_.line += line_breaks;
    if (close == text_.size()) {
      offset = close;
      stray_quote = true;
      return {};
    }
    offset = end_of_field(close + 1);
    if (trim(text_.substr(close + 1, offset - close - 1)).empty()) return {trim(inside), true};
    if (line_breaks > 0 || inside.find('\r') != std::string_view::npos) stray_quote = true;
  } else {
    offset = end_of_field(start);
  }
  return {trim(text_.substr(start, offset - start)), false};
}

bool CsvRecords::next(CsvRecord& record) {
  if (position_.offset >= text_.size()) return false;
  record.start = position_;
  record.fields.clear();
  record.stray_quote = false;
  char end = separator_;
  while (end == separator_) {
    const CsvField field = next_field(record.stray_quote);
    if (record.fields.size() <= max_names) record.fields.push_back(field);
    end = position_.offset < text_.size() ? text_[position_.offset++] : '\n';
  }
  if (end == '\r' && text_.substr(position_.offset).starts_with('\n')) ++position_.offset;
  ++position_.line;
  return true;
}

std::string csv_text(std::string_view text, bool always_quoted) {
  std::string cell = looks_like_formula(text) ? "'" : "";
  // Semicolons and tabs too: a spreadsheet in another locale would start a new cell there.
  if (!always_quoted && text.find_first_of(",;\t\"\r\n#") == std::string_view::npos)
    return cell.append(text);
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return '"' + cell + '"';
}

char* write_csv_number(char* out, double value) {
  if (std::isfinite(value)) return std::to_chars(out, out + max_csv_number_bytes, value).ptr;
  const std::string_view word = std::isnan(value) ? "NaN" : value > 0 ? "Inf" : "-Inf";
  return std::copy(word.begin(), word.end(), out);
}

}  // namespace manychain::detail::io

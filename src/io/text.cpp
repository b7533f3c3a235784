#include "io/text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <algorithm>
#include <array>
#include <manychain/error.hpp>
#include <span>

namespace manychain::detail::io {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr std::string_view narrow_no_break_space = "\xE2\x80\xAF";
constexpr std::string_view minus_sign = "\xE2\x88\x92";
constexpr std::string_view curly_apostrophe = "\xE2\x80\x99";

// Unicode's category Zs, less the space of ASCII.
constexpr auto wide_spaces = std::to_array<std::string_view>(
    {no_break_space, "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
     "\u2007", "\u2008", "\u2009", "\u200A", narrow_no_break_space, "\u205F", "\u3000"});
constexpr auto zero_width_spaces = std::to_array<std::string_view>({"\u200B", "\u2060", "\uFEFF"});

char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool consume_any(std::string_view& text, std::span<const std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return consume(text, prefix); });
}

std::string_view take_digits(std::string_view& text) {
  const auto digits =
      text.substr(0, std::find_if_not(text.begin(), text.end(), is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

bool consume_group_mark(std::string_view& text, char decimal_mark) {
  return consume(text, decimal_mark == '.' ? "," : ".") || consume(text, " ") ||
         consume(text, "'") || consume(text, no_break_space) ||
         consume(text, narrow_no_break_space) || consume(text, curly_apostrophe);
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty()) {
    if (is_space(text.front())) {
      text.remove_prefix(1);
    } else if (is_space(text.back())) {
      text.remove_suffix(1);
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else if (!consume(text, no_break_space)) {
      break;
    }
  }
  return text;
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    char c = text.front();
    const bool is_ascii = static_cast<unsigned char>(c) < 0x80;
    if (!is_ascii && consume_any(text, zero_width_spaces)) continue;
    if (!is_ascii && consume_any(text, wide_spaces)) {
      c = ' ';
    } else {
      text.remove_prefix(1);
    }
    if (!is_space(c)) {
      plain += c;
    } else if (!plain.empty() && !plain.ends_with(' ')) {
      plain += ' ';
    }
  }
  if (plain.ends_with(' ')) plain.pop_back();
  return plain;
}

std::string fold(std::string_view text) {
  std::string folded = with_plain_spaces(text);
  std::transform(folded.begin(), folded.end(), folded.begin(), lower_case);
  return folded;
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    return std::equal(text.begin(), text.end(), word.begin(), word.end(),
                      [](char a, char b) { return lower_case(a) == b; });
  });
}

bool is_utf8(std::string_view text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  for (unsigned code_point = 0; stream.Tell() < text.size();) {
    if (!rapidjson::UTF8<>::Decode(stream, &code_point)) return false;
  }
  return true;
}

std::string cite(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  std::string shown(text.substr(0, length));
  const bool valid = is_utf8(shown);
  std::replace_if(
      shown.begin(), shown.end(),
      [&](unsigned char c) { return c < 0x20 || c == 0x7F || (c > 0x7F && !valid); }, '?');
  return fmt::format("'{}{}'", shown, length < text.size() ? "..." : "");
}

std::string_view text_of(std::string_view bytes, std::string_view origin) {
  if (bytes.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format(
        "{} is not UTF-8 text: it has zero bytes, as UTF-16, workbooks and compressed files do; "
        "save it as UTF-8 (in Excel, \"CSV UTF-8\")",
        origin));
  }
  while (consume(bytes, "\xEF\xBB\xBF")) {
  }
  return bytes;
}

bool is_missing(std::string_view cell) {
  return is_one_of(cell, {"", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", ".", "-"});
}

std::optional<double> parse_number(std::string_view text) {
  if (consume(text, "+") && text.starts_with('-')) return {};
  if (text.empty()) return {};
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto result = fast_float::from_chars(text.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return {};
  return value;
}

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  std::string plain;
  if (consume(text, "-") || consume(text, minus_sign)) {
    plain = "-";
  } else if (consume(text, "+")) {
    plain = "+";
  }
  const std::string_view leading = take_digits(text);
  plain += leading;
  if (!leading.empty() && leading.size() <= 3 && leading.front() != '0') {
    while (consume_group_mark(text, decimal_mark)) {
      const std::string_view group = take_digits(text);
      if (group.size() != 3 || text.starts_with('e') || text.starts_with('E')) return {};
      plain += group;
    }
  }
  if (consume(text, {&decimal_mark, 1})) plain += '.';
  if (text.find('.') != std::string_view::npos) return {};
  return parse_number(plain.append(text));
}

}  // namespace manychain::detail::io

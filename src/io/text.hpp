#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace manychain::detail::io {

/// Without the spaces, tabs and no-break spaces at either end.
std::string_view trim(std::string_view text);

/// Trimmed, with each run of spaces of any kind made one space, and without those of no width.
std::string with_plain_spaces(std::string_view text);

/// The same, in lower case.
std::string fold(std::string_view text);

/// Whether `text` is one of `words`, which are in lower case, whatever its own case.
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words);

bool is_utf8(std::string_view text);

/// In quotes, short and printable, for a message.
std::string cite(std::string_view text);

/// What follows the byte-order mark. Throws InputError, naming `origin`, if it is not text.
std::string_view text_of(std::string_view bytes, std::string_view origin);

/// An empty cell, or one of the ways in which R, pandas and spreadsheets spell it.
bool is_missing(std::string_view cell);

/// A number as programs write it: "-1.5e3", "+2", "inf", "NaN".
std::optional<double> parse_number(std::string_view text);

/// The same, or as people write it: digits grouped in threes, and `decimal_mark` for the point.
std::optional<double> parse_number(std::string_view text, char decimal_mark);

}  // namespace manychain::detail::io

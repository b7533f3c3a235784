#include "options/member.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <manychain/error.hpp>

#include "io/starts_file.hpp"

namespace manychain::detail {
namespace {

[[noreturn]] void refuse_text(OptionValue given, std::string_view wanted) {
  throw InputError(fmt::format("--{} cannot be '{:.80}'; give {}", given.name, given.text, wanted));
}

[[noreturn]] void refuse_number(std::string_view name, auto value, std::string_view wanted) {
  throw InputError(fmt::format("--{} {} is out of range; give {}", name, value, wanted));
}

template <class T>
bool parse_all(std::string_view text, T& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size();
}

template <class T>
T whole_number(OptionValue given) {
  if (T value = 0; parse_all(given.text, value)) return value;
  double number = 0;  // such as 1e4
  if (!parse_all(given.text, number) || number != std::floor(number) || std::abs(number) > 0x1p53 ||
      !std::in_range<T>(static_cast<std::int64_t>(number))) {
    refuse_text(given, std::is_signed_v<T> ? "a whole number, within its range"
                                           : "a whole number from 0 to 2^64 - 1");
  }
  return static_cast<T>(number);
}

std::filesystem::path file_name(OptionValue given) {
  if (given.text.empty()) refuse_text(given, "a file name");
  return given.text;
}

}  // namespace

void check_range(std::string_view name, std::int64_t value, Range range) {
  if (range.kind != Range::Kind::whole) return check_range(name, static_cast<double>(value), range);
  if (value >= range.low && value <= range.high) return;
  refuse_number(name, value, fmt::format("a whole number from {} to {}", range.low, range.high));
}

void check_range(std::string_view name, double value, Range range) {
  if (range.kind == Range::Kind::positive && !(value > 0 && std::isfinite(value))) {
    refuse_number(name, value, "a finite number above 0");
  }
  if (range.kind == Range::Kind::seconds && !(value >= 0)) {
    refuse_number(name, value, "0 or more seconds");
  }
}

std::size_t OptionValue::choice(Choices choices) const {
  const auto found = std::find(choices.begin(), choices.end(), text);
  if (found == choices.end())
    refuse_text(*this, fmt::format("one of {}", fmt::join(choices, ", ")));
  return static_cast<std::size_t>(found - choices.begin());
}

void OptionValue::read(bool& value) const {
  value = choice(std::array{"false", "true", "0", "1"}) % 2 == 1;
}

void OptionValue::read(int& value) const { value = whole_number<int>(*this); }
void OptionValue::read(std::int64_t& value) const { value = whole_number<std::int64_t>(*this); }
void OptionValue::read(std::uint64_t& value) const { value = whole_number<std::uint64_t>(*this); }
void OptionValue::read(std::filesystem::path& value) const { value = file_name(*this); }
void OptionValue::read(Data& value) const { value = io::read_starts_file(file_name(*this)); }

void OptionValue::read(double& value) const {
  double number = 0;
  if (!parse_all(text, number) || !std::isfinite(number)) {
    refuse_text(*this, "a finite number, with a decimal point");
  }
  value = number;
}

}  // namespace manychain::detail

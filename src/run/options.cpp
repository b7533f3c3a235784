#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <manychain/error.hpp>
#include <manychain/options.hpp>
#include <utility>

#include "io/starts_file.hpp"

namespace manychain {
namespace {

template <class Enum>
constexpr auto choices() {
  if constexpr (std::is_same_v<Enum, Device>) return std::array{"auto", "cuda", "cpu"};
  if constexpr (std::is_same_v<Enum, Precision>) return std::array{"double", "single"};
  if constexpr (std::is_same_v<Enum, Move>) return move_names;
}

template <class T>
bool parse_whole(std::string_view text, T& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size();
}

template <class T>
void parse_value(std::string_view name, std::string_view text, T& value) {
  const auto refuse = [&](std::string_view wanted) {
    return InputError(fmt::format("--{} cannot be '{:.80}'; give {}", name, text, wanted));
  };
  if constexpr (std::is_enum_v<T>) {
    constexpr auto names = choices<T>();
    const auto found =
        std::ranges::find(names, text, [](const char* c) { return std::string_view(c); });
    if (found == names.end()) throw refuse(fmt::format("one of {}", fmt::join(names, ", ")));
    value = static_cast<T>(found - names.begin());
  } else if constexpr (std::is_integral_v<T>) {
    if (parse_whole(text, value)) return;
    double number = 0;  // such as 1e4
    if (!parse_whole(text, number) || number != std::floor(number) || std::abs(number) > 0x1p53 ||
        !std::in_range<T>(static_cast<std::int64_t>(number))) {
      throw refuse(std::is_signed_v<T> ? "a whole number, within its range"
                                       : "a whole number from 0 to 2^64 - 1");
    }
    value = static_cast<T>(number);
  } else if constexpr (std::is_floating_point_v<T>) {
    if (!parse_whole(text, value) || !std::isfinite(value))
      throw refuse("a finite number, with a decimal point");
  } else {
    if (text.empty()) throw refuse("a file name");
    if constexpr (std::is_same_v<T, Data>) {
      value = detail::io::read_starts_file(text);
    } else {
      value = text;
    }
  }
}

template <class T>
void parse_value(std::string_view name, std::string_view text, std::optional<T>& value) {
  T parsed{};
  parse_value(name, text, parsed);
  value = std::move(parsed);
}

template <class T>
std::string text_of(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return choices<T>()[static_cast<std::size_t>(value)];
  } else if constexpr (std::is_arithmetic_v<T>) {
    return fmt::format("{}", value);
  } else if constexpr (std::is_same_v<T, Data>) {
    return "given";
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    return value.string();
  } else {
    return value ? text_of(*value) : "";
  }
}

template <class Visit>
void for_each_option(Visit visit) {
  visit("device", &Options::device);
  visit("threads", &Options::threads);
  visit("chains", &Options::chains);
  visit("warmup", &Options::warmup);
  visit("steps", &Options::steps);
  visit("ess", &Options::ess);
  visit("max-steps", &Options::max_steps);
  visit("max-time", &Options::max_time);
  visit("move", &Options::move);
  visit("temperatures", &Options::temperatures);
  visit("step-size", &Options::step_size);
  visit("seed", &Options::seed);
  visit("init", &Options::init);
  visit("init-radius", &Options::init_radius);
  visit("superchains", &Options::superchains);
  visit("precision", &Options::precision);
  visit("keep", &Options::keep);
  visit("checkpoint", &Options::checkpoint);
  visit("checkpoint-interval", &Options::checkpoint_interval);
  visit("gpu", &Options::gpu);
}

bool is_spelling_of(std::string_view given, std::string_view name) {
  return std::ranges::equal(given, name, [](char a, char b) { return (a == '_' ? '-' : a) == b; });
}

}  // namespace

bool is_option(std::string_view name) {
  bool found = false;
  for_each_option([&](const char* known, auto) { found = found || is_spelling_of(name, known); });
  return found;
}

void set_option(Options& options, std::string_view name, std::string_view value) {
  std::vector<std::string_view> names;
  for_each_option([&](const char* known, auto member) {
    names.emplace_back(known);
    if (is_spelling_of(name, known)) parse_value(known, value, options.*member);
  });
  if (!is_option(name)) {
    throw InputError(
        fmt::format("'{:.80}' is not an option; the options are {}", name, fmt::join(names, ", ")));
  }
}

std::vector<std::pair<std::string, std::string>> list_options(const Options& options) {
  const Options defaults;
  std::vector<std::pair<std::string, std::string>> changed;
  for_each_option([&](const char* name, auto member) {
    if (std::string text = text_of(options.*member); text != text_of(defaults.*member)) {
      changed.emplace_back(name, std::move(text));
    }
  });
  return changed;
}

}  // namespace manychain

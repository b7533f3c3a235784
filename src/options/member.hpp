#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <functional>
#include <manychain/options.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace manychain::detail {

/// The values that a number may take.
struct Range {
  enum class Kind { any, whole, positive, seconds };
  Kind kind = Kind::any;
  std::int64_t low = 0, high = 0;  ///< of whole numbers
};

constexpr Range whole(std::int64_t low, std::int64_t high) {
  return {.kind = Range::Kind::whole, .low = low, .high = high};
}
inline constexpr Range positive{.kind = Range::Kind::positive};
inline constexpr Range zero_or_more_seconds{.kind = Range::Kind::seconds};

/// Each throws InputError, which calls the value `--name`.
void check_range(std::string_view name, std::int64_t value, Range range);
void check_range(std::string_view name, double value, Range range);

/// What an enumeration's values are called, in their order.
using Choices = std::span<const char* const>;

/// The text that was given for an option. Each way to read it throws InputError.
struct OptionValue {
  std::string_view name, text;

  [[nodiscard]] std::size_t choice(Choices choices) const;
  void read(bool& value) const;
  void read(int& value) const;
  void read(std::int64_t& value) const;
  void read(std::uint64_t& value) const;
  void read(double& value) const;
  void read(std::filesystem::path& value) const;
  void read(Data& value) const;

  template <class T>
  void read(std::optional<T>& value) const {
    T given{};
    read(given);
    value = std::move(given);
  }
};

/// A member of Options, of any type, as text.
class Member {
 public:
  template <class T>
  Member(T Options::*member)
      : set_([member](Options& options, OptionValue value) { value.read(options.*member); }),
        text_([member](const Options& options) { return text_of(options.*member); }),
        check_([member](const Options& options, std::string_view name, Range range) {
          check_value(name, options.*member, range);
        }),
        is_flag_(std::is_same_v<T, bool>) {}

  template <class Enum>
  Member(Enum Options::*member, Choices choices)
      : set_([=](Options& options, OptionValue value) {
          options.*member = static_cast<Enum>(value.choice(choices));
        }),
        text_([=](const Options& options) {
          return std::string(choices[static_cast<std::size_t>(options.*member)]);
        }),
        choices_(choices) {}

  void set(Options& options, OptionValue value) const { set_(options, value); }
  /// Empty for an option that is left out. Checkpoints record this text.
  [[nodiscard]] std::string text(const Options& options) const { return text_(options); }
  void check(const Options& options, std::string_view name, Range range) const {
    if (range.kind != Range::Kind::any) check_(options, name, range);
  }
  [[nodiscard]] Choices choices() const { return choices_; }
  [[nodiscard]] bool is_flag() const { return is_flag_; }

 private:
  template <class T>
  static std::string text_of(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      return fmt::format("{}", value);
    } else if constexpr (std::is_same_v<T, Data>) {
      return "given";
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
      return value.string();
    } else {
      return value ? text_of(*value) : "";
    }
  }

  template <class T>
  static void check_value(std::string_view name, const T& value, Range range) {
    if constexpr (std::is_integral_v<T>) {
      check_range(name, static_cast<std::int64_t>(value), range);
    } else if constexpr (std::is_floating_point_v<T>) {
      check_range(name, value, range);
    } else if constexpr (requires { value.has_value(); }) {
      if (value) check_value(name, *value, range);
    }
  }

  std::function<void(Options&, OptionValue)> set_;
  std::function<std::string(const Options&)> text_;
  std::function<void(const Options&, std::string_view, Range)> check_;
  Choices choices_;
  bool is_flag_ = false;
};

}  // namespace manychain::detail

#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace manychain::detail {

/// Writes JSON as it goes. A tree of 100,000 groups would take ten times the memory of its text.
class JsonWriter {
 public:
  /// A name from the program, which needs no escaping.
  JsonWriter& key(const char* name);
  /// A name from the user.
  JsonWriter& key(const std::string& name);

  void value(double number);
  void value(std::int64_t number);
  void value(std::uint64_t number);
  void value(int number) { value(std::int64_t{number}); }
  void value(std::same_as<bool> auto flag) { token(flag ? "true" : "false"); }
  /// Bytes that are not UTF-8 are spelled out, as "\xfc".
  void value(const std::string& text);
  void null() { token("null"); }

  void object(const std::invocable auto& members) { enclose("{", members, '}'); }
  void array(const std::invocable auto& items) { enclose("[", items, ']'); }

  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  void token(std::string_view text);

  void enclose(std::string_view open, const std::invocable auto& contents, char close) {
    token(open);
    needs_comma_ = false;
    contents();
    text_ += close;
    needs_comma_ = true;
  }

  std::string text_;
  bool needs_comma_ = false;
};

}  // namespace manychain::detail

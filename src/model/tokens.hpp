#pragma once

#include <string>
#include <string_view>
#include <vector>

// A model file as tokens with their brackets matched. It is no parser: what is built on it must
// leave alone whatever it does not recognise.
namespace manychain::detail {

struct Token {
  enum class Kind { none, name, number, quoted, symbol, directive };

  Kind kind = Kind::none;
  std::string_view text;
  std::size_t offset = 0;
  int line = 0, column = 0;  ///< from 1, in bytes
  std::string_view indent;   ///< of its line
  int partner = -1;          ///< of a bracket, a template's included
  int parent = -1;           ///< the nearest open bracket

  [[nodiscard]] bool starts_line() const { return column == std::ssize(indent) + 1; }
  [[nodiscard]] std::size_t end() const { return offset + text.size(); }
};

/// The tokens from `begin` up to, and without, `end`.
struct TokenRange {
  int begin = 0, end = 0;

  [[nodiscard]] bool holds(int i) const { return begin <= i && i < end; }
};

/// Whether `word` is among `words`, which are separated by spaces.
bool is_among(std::string_view word, std::string_view words);

inline constexpr std::string_view assignments = "= += -= *= /= %= &= |= ^= <<= >>=";

/// The bodies of macros come last, each between the brackets "#" and "\n". If the brackets of the
/// file do not match there are no tokens, and the compiler will say why.
class Tokens {
 public:
  /// The source must outlive this object.
  explicit Tokens(std::string_view source);

  [[nodiscard]] std::string_view source() const { return source_; }
  [[nodiscard]] const std::vector<Token>& directives() const { return directives_; }
  [[nodiscard]] int size() const { return static_cast<int>(tokens_.size()); }
  /// Beyond either end lie tokens of the kind `none`.
  const Token& operator[](int i) const;

  [[nodiscard]] bool is(int i, std::string_view words) const;
  /// A name that is not a keyword of statements or expressions. Types count as names.
  [[nodiscard]] bool is_name(int i) const;
  [[nodiscard]] bool is_member(int i) const { return is(i - 1, ". -> ::"); }
  /// A whole number in decimal digits, with no suffix.
  [[nodiscard]] bool is_decimal(int i) const;
  [[nodiscard]] bool is_floating(int i) const;
  [[nodiscard]] bool ends_operand(int i) const;
  [[nodiscard]] bool is_subscript(int i) const;
  /// The "(" after `if`, `for`, `while` or `switch`.
  [[nodiscard]] bool opens_header(int i) const;
  /// A "{" that is not a namespace's or a type's.
  [[nodiscard]] bool opens_code(int i) const;
  [[nodiscard]] bool is_in_macro(int i) const { return i >= first_macro_; }

  /// The neighbours of a token, or of the group that it opens or closes.
  [[nodiscard]] int after(int i) const;
  [[nodiscard]] int before(int i) const;
  /// Whether `i` is past the last token within its brackets.
  [[nodiscard]] bool is_end(int i) const;
  /// The first token of the simple statement, or of the group, that directly holds `i`.
  [[nodiscard]] int statement_start(int i) const;
  /// The token after the statement that starts at `i`.
  [[nodiscard]] int statement_end(int i) const;
  /// The first comma, semicolon or closing bracket from `i` on, at its depth.
  [[nodiscard]] int expression_end(int i) const;
  /// What lies between a bracket and its partner, split at each `separator`.
  [[nodiscard]] std::vector<TokenRange> parts(int bracket, std::string_view separator) const;
  [[nodiscard]] std::string_view text(TokenRange range) const;

 private:
  bool match_brackets();
  void match_template_brackets(int opening);

  std::string_view source_;
  std::vector<Token> tokens_, directives_;
  int first_macro_ = 0;
};

/// Changes to a source. None adds or removes a line, so messages keep the user's line numbers.
/// What is put around the same tokens later lies further in.
class Edits {
 public:
  void put_before(const Token& token, std::string text);
  void put_after(const Token& token, std::string text);
  void replace(const Token& token, std::string text);
  void wrap(const Tokens& tokens, TokenRange range, std::string left, std::string right);

  [[nodiscard]] std::string applied_to(std::string_view source);

 private:
  struct Edit {
    std::size_t offset, length;
    long order;  ///< at one offset
    std::string text;
  };

  std::vector<Edit> edits_;
};

}  // namespace manychain::detail

#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "model/slips.hpp"

namespace manychain::detail {
namespace {

constexpr std::string_view comparisons = "< <= > >= == !=";

/// Each rule looks at one token, and returns what is wrong there, or nothing.
class SyntaxRules {
 public:
  SyntaxRules(const Tokens& tokens, const Names& names) : t_(tokens), names_(names) {}

  [[nodiscard]] std::string chained_comparison(int i) const {
    if (!is_comparison(i)) return {};
    const auto family = t_.is(i, "< <=") ? "< <=" : t_.is(i, "> >=") ? "> >=" : "== !=";
    int next = i + 1;
    while (!ends_condition(next) && !is_comparison(next)) next = t_.after(next);
    if (!is_comparison(next) || !t_.is(next, family) || t_.is(i, "!=")) return {};
    return fmt::format(
        "`a {0} x {1} b` compares the 0 or 1 of `a {0} x` with b; write `a {0} x && x {1} b`",
        t_[i].text, t_[next].text);
  }

  [[nodiscard]] std::string list_of_values(int i) const {
    if (!t_.is(i, "|| or") || !t_.is(i - 2, "== !=") || t_[i - 1].kind != Token::Kind::number ||
        t_[i + 1].kind != Token::Kind::number || !ends_condition(i + 2)) {
      return {};
    }
    return fmt::format(
        "`a == {0} || {1}` does not compare a with {1}; write `a == {0} || a == {1}`",
        t_[i - 1].text, t_[i + 1].text);
  }

  [[nodiscard]] std::string leading_zero(int i) const {
    if (!t_.is_decimal(i) || t_[i].text[0] != '0' || number(i) < 10) return {};
    return fmt::format("C++ reads {} as an octal number; write {}", t_[i].text, number(i));
  }

  [[nodiscard]] std::string caret(int i) const {
    if (!t_.is(i, "^") || !t_.ends_operand(i - 1) || is_among_bits(i)) return {};
    const auto is_base_or_power = [&](int j) { return t_.is_decimal(j) && !t_.is(j, "0 1"); };
    const bool is_plainly_power = is_base_or_power(i - 1) || is_base_or_power(i + 1);
    if (!is_plainly_power && (t_.is(i + 1, "1") || t_.is_subscript(t_[i].parent))) return {};
    return "`^` is not a power in C++; write pow(a, b), square(a) or a number such as 1e6, or "
           "`xor` for an exclusive or";
  }

  [[nodiscard]] std::string comma_in_subscript(int i) const {
    if (!t_.is(i, ",") || !t_.is_subscript(t_[i].parent)) return {};
    return "C++ reads `Y[i, k]` as `Y[k]`; write `Y(i, k)`, or `a[i][k]` for a local array";
  }

  /// GCC warns of a dropped value only on the left of a comma.
  [[nodiscard]] std::string comma_between_terms(int i) const {
    if (!t_.is(i, ",") || !t_.is(t_.statement_start(i) + 1, "+= -=")) return {};
    bool has_density = false;
    for (int j = i + 1, end = t_.expression_end(j); j < end; j = t_.after(j)) {
      if (t_.is(j, assignments)) return {};
      has_density |= is_density(t_[j].text) && t_.is(j + 1, "(");
    }
    return has_density ? "the density after this `,` is dropped; join the terms with `+`" : "";
  }

  /// The describe pass finds the other divisions, but only in code that it runs.
  [[nodiscard]] std::string fraction(int i) const {
    if (!t_.is(i, "/") || !t_.is_decimal(i - 1) || !t_.is_decimal(i + 1)) return {};
    const int sign = t_.is(i - 2, "+ -") && !t_.ends_operand(i - 3) ? 1 : 0;
    const bool follows_cast = t_.is(i - 2 - sign, ")") && t_.ends_operand(i - 2 - sign);
    if (t_.is(i - 2 - sign, "* / %") || follows_cast || number(i - 1) == 0 ||
        number(i - 1) >= number(i + 1)) {
      return {};
    }
    return fmt::format("{0}/{1} is 0, since both are integers; write {0}.0/{1}", t_[i - 1].text,
                       t_[i + 1].text);
  }

  [[nodiscard]] std::string assignment_as_value(int i) const {
    const int bracket = t_[i].parent;
    if (!t_.is(i, "=") || !t_.is(bracket, "(") || is_declared(i - 1)) return {};
    if (is_density(t_[bracket - 1].text)) {
      return "C++ has no named arguments, so this `=` changes a variable; give the values alone, "
             "in order";
    }
    const bool is_condition =
        t_.is(bracket - 1, "if while") ? t_.parts(bracket, ";").back().holds(i)
        : t_.is(bracket - 1, "select") ? t_.parts(bracket, ",").front().holds(i)
                                       : t_.is(t_.after(bracket), "?") && !t_.is_name(bracket - 1);
    return is_condition ? "`=` in a condition assigns; write `==` to compare" : "";
  }

  [[nodiscard]] std::string reversed_update(int i) const {
    const auto touches_next = [&](int j) { return t_[j].end() == t_[j + 1].offset; };
    if (!t_.is(i, "=") || !t_.is(i + 1, "+ -") || !touches_next(i) || touches_next(i + 1) ||
        is_declared(i - 1)) {
      return {};
    }
    return fmt::format("`={0}` replaces the value; write `{0}=` to change it", t_[i + 1].text);
  }

  [[nodiscard]] std::string empty_body(int i) const {
    const int body = body_of(i);
    if (!t_.is(body, ";") || t_.is(body + 1, "else") || t_[body].starts_line()) return {};
    const Token& next = t_[body + 1];
    const bool seems_to_have_body =
        !t_.is_end(body + 1) && (t_.is(body + 1, "{") || next.indent.size() > t_[i].indent.size() ||
                                 (t_.is(i, "for") && !next.starts_line()));
    // A search such as `while (y[++k] < limit);` does its work in its header.
    if (!seems_to_have_body && !t_.is(i, "if else") && changes_outer_variable(i + 1)) return {};
    return fmt::format(
        "the `;` after this `{}` is its whole body, so what follows does not belong to it; remove "
        "the `;`",
        t_[i].text);
  }

  [[nodiscard]] std::string indented_without_braces(int i) const {
    const int body = body_of(i);
    if (body < 0 || t_.is(body, "{") || !t_[body].starts_line() ||
        t_[body].indent.size() <= t_[i].indent.size()) {
      return {};
    }
    const int next = t_.statement_end(body);
    if (t_.is_end(next) || t_.is(next, "else") || !t_[next].starts_line() ||
        t_[next].indent != t_[body].indent) {
      return {};
    }
    return fmt::format(
        "line {} is indented under this `{}`, which governs only one statement; put braces around "
        "its body",
        t_[next].line, t_[i].text);
  }

 private:
  [[nodiscard]] bool is_comparison(int i) const {
    return t_.is(i, comparisons) && t_[i].partner < 0 && t_.ends_operand(i - 1);
  }
  [[nodiscard]] bool ends_condition(int i) const {
    return t_.is_end(i) || t_.is(i, "&& || and or ? : , ; & | ^ xor {") || t_.is(i, assignments);
  }
  [[nodiscard]] bool is_declared(int i) const {
    const Variable* const variable = names_.variable_at(i);
    return variable != nullptr && variable->name == i;
  }

  [[nodiscard]] double number(int i) const {
    std::string digits(t_[i].text);
    std::erase(digits, '\'');
    return std::strtod(digits.c_str(), nullptr);
  }

  /// Whether the expression around a token is plainly about bits or truth values.
  [[nodiscard]] bool is_among_bits(int i) const {
    const auto is_truth = [&](int bracket) {
      return t_.is(bracket, "(") && !t_.is_name(bracket - 1) &&
             t_.parts(bracket, comparisons).size() > 1;
    };
    if (is_truth(t_[i - 1].partner) || is_truth(i + 1) || t_.is(i + 1, "!")) return true;
    while (t_.is(t_[i].parent, "(") && !t_.opens_header(t_[i].parent) &&
           !t_.is_name(t_[i].parent - 1)) {
      i = t_[i].parent;
    }
    int first = i;
    while (first - 1 > t_[i].parent && !t_.is(first - 1, ", ; { } && || ?"))
      first = t_.before(first - 1) + 1;
    first = std::max(first, t_.statement_start(i));
    for (int j = first, end = t_.expression_end(i); j < end; ++j) {
      const Variable* const variable = names_.variable_at(j);
      if (t_.is(j, "<< >> | ~ ^= &= |=") || (t_.is(j, "&") && t_.ends_operand(j - 1)) ||
          (variable != nullptr && is_among(variable->type, "bool unsigned u32 u64")) ||
          (t_[j].kind == Token::Kind::number && t_[j].text.find_first_of("xXbBuU") != npos)) {
        return true;
      }
    }
    return false;
  }

  /// The first token that an `if`, `else` or loop governs, or -1.
  [[nodiscard]] int body_of(int i) const {
    if (t_.is(i, "else")) return i + 1;
    if (!t_.is(i, "if for while") || !t_.is(i + 1, "(") || t_.is_in_macro(i)) return -1;
    if (t_.is(i, "while") && t_.is(i - 1, "} ;")) {
      const int previous = t_.is(i - 1, "}") ? t_[i - 1].partner : t_.statement_start(i - 1);
      if (t_.is(previous - 1, "do")) return -1;
    }
    return t_.after(i + 1);
  }

  [[nodiscard]] bool changes_outer_variable(int header) const {
    for (int i = header + 1; i < t_[header].partner; ++i) {
      const Variable* const variable = names_.variable_at(i);
      if (variable != nullptr && variable->name < header &&
          (t_.is(i - 1, "++ --") || t_.is(i + 1, "++ --") || t_.is(i + 1, assignments))) {
        return true;
      }
    }
    return false;
  }

  static constexpr auto npos = std::string_view::npos;

  const Tokens& t_;
  const Names& names_;
};

}  // namespace

void find_syntax_slips(const Tokens& tokens, const Names& names, std::vector<Slip>& slips) {
  constexpr std::array rules = {
      &SyntaxRules::chained_comparison,  &SyntaxRules::caret,
      &SyntaxRules::list_of_values,      &SyntaxRules::leading_zero,
      &SyntaxRules::comma_in_subscript,  &SyntaxRules::fraction,
      &SyntaxRules::assignment_as_value, &SyntaxRules::reversed_update,
      &SyntaxRules::empty_body,          &SyntaxRules::indented_without_braces,
      &SyntaxRules::comma_between_terms};
  const SyntaxRules file(tokens, names);
  for (int i = 0; i < tokens.size(); ++i) {
    for (const auto rule : rules) {
      if (std::string what = (file.*rule)(i); !what.empty())
        slips.push_back({tokens[i].line, std::move(what)});
    }
  }
  for (const Function& function : names.functions()) {
    if (tokens.is(function.name, "model") && !function.is_member && function.type == "real") {
      slips.push_back({tokens[function.name].line,
                       "what `model` returns is ignored; declare it `void model(Model& m)`, and "
                       "add the log-density with `m +=`"});
    }
  }
}

}  // namespace manychain::detail

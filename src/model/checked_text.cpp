#include <fmt/format.h>

#include <algorithm>

#include "model/domains.hpp"
#include "model/rewrite.hpp"

namespace manychain::detail {
namespace {

/// Whether the brackets around a token make its value a whole number on purpose.
bool is_meant_whole(const Tokens& tokens, int i) {
  int bracket = tokens[i].parent;
  while (tokens.is(bracket, "(") && !tokens.opens_header(bracket) && !tokens.is_name(bracket - 1))
    bracket = tokens[bracket].parent;
  if (!tokens.is(bracket, "(")) return tokens.is(bracket, "[ <");
  const std::string_view function = tokens[bracket - 1].text;
  if (!function.ends_with("_lpmf")) return is_among(function, "floor switch");
  const auto arguments = tokens.parts(bracket, ",");
  const auto position = std::ranges::count_if(arguments, [&](TokenRange a) { return a.end <= i; });
  return takes_count(function, static_cast<int>(position));
}

/// `auto half = n / 2` is an int like any other if it serves as an index, a bound or a size.
bool serves_as_integer(const Tokens& tokens, const Variable& variable) {
  return std::ranges::any_of(variable.uses, [&](int use) {
    const int bracket = tokens[use].parent;
    return tokens.is(bracket, "[") || tokens.is(bracket - 1, "for while params scratch array");
  });
}

/// The expression whose value is converted, given any token at its top level.
TokenRange converted_at(const Tokens& tokens, int i) {
  const auto divides = [&](int j) {
    const bool is_range_for = tokens.is(j, ":") && tokens.is(tokens[j].parent - 1, "for");
    return tokens.is(j, ", ; return") || tokens.is(j, assignments) || is_range_for;
  };
  if (tokens.is_end(i)) i = tokens[i].partner;
  int end = i;
  while (!tokens.is_end(end) && !divides(end)) end = tokens.after(end);
  if (!tokens.is_end(end) && !tokens.is(end, ", ;"))
    return {end + 1, tokens.expression_end(end + 1)};
  int begin = i;
  for (const int start = tokens.statement_start(i); begin > start && !divides(begin - 1);)
    begin = tokens.before(begin - 1) + 1;
  return {begin, end};
}

/// In `c ? k / n : 0`, a plain 0 would make a plain int of the quotient too.
void keep_quotient_in_choice(const Tokens& tokens, int slash, Edits& edits) {
  const int start = tokens.statement_start(slash), end = tokens.expression_end(slash);
  int literal = -1;
  if (tokens.is(end - 2, ":") && tokens.is_decimal(end - 1)) literal = end - 1;
  for (int i = slash - 1; i > start && !tokens.is(i, ", / ?"); i = tokens.before(i)) {
    if (tokens.is(i, ":") && tokens.is(i - 2, "?") && tokens.is_decimal(i - 1)) literal = i - 1;
  }
  for (int i = slash + 1; literal > slash && i < end; i = tokens.after(i)) {
    if (tokens.is(i, "/ ?")) return;  // the last division of the branch does it
  }
  if (literal >= 0 && !tokens.is(tokens[slash].parent - 1, "for"))
    edits.wrap(tokens, {literal, literal + 1}, " check::Quotient<int>{", "}");
}

/// `auto s = 0` is an int by accident, so `s /= n` should leave no remainder.
void check_updates(const Tokens& tokens, const Variable& variable, Edits& edits) {
  for (const int use : variable.uses) {
    if (!tokens.is(use + 1, "/=")) continue;
    edits.wrap(tokens, {use + 2, tokens.expression_end(use)},
               fmt::format("check::divides(__LINE__, {}, ", tokens[use].text), ")");
  }
}

/// Compilers cannot say which argument is cut within MANYCHAIN_OWN, whose bracket this is.
void check_own_call(const Tokens& tokens, const Names& names, int bracket, Edits& edits) {
  const std::vector<TokenRange> arguments = tokens.parts(tokens.after(bracket), ",");
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    const bool is_int = std::ranges::all_of(names.functions(), [&](const Function& function) {
      if (tokens[function.name].text != tokens[bracket + 1].text) return true;
      const std::vector<TokenRange> parameters = tokens.parts(function.name + 1, ",");
      return position < parameters.size() && tokens.is(parameters[position].end - 2, "int long");
    });
    if (is_int) edits.wrap(tokens, arguments[position], "check::whole(__LINE__, ", ")");
  }
}

/// Whether a function is declared as `template <class T> T f(...)`.
bool returns_template_parameter(const Tokens& tokens, const Function& function) {
  int closing = function.name - 2;
  while (tokens.is_name(closing)) --closing;
  const int opening = tokens[closing].partner;
  return tokens.is(closing, ">") && tokens.is(opening - 1, "template") &&
         std::ranges::any_of(tokens.parts(opening, ","), [&](TokenRange parameter) {
           return tokens[parameter.begin + 1].text == tokens[function.name - 1].text;
         });
}

/// `T ratio(T a, T b)` is an int by accident of its arguments, so its quotient stays one.
void keep_quotient_in_result(const Tokens& tokens, const Names& names, const Function& function,
                             Edits& edits) {
  // A deduced result must come from one statement, and before any use of the function.
  const std::string_view name = tokens[function.name].text;
  const auto is_its_declaration = [&](const Function& other) {
    return tokens[other.name].text == name && other.body.begin == other.body.end;
  };
  if (!returns_template_parameter(tokens, function) ||
      std::ranges::any_of(names.functions(), is_its_declaration)) {
    return;
  }
  TokenRange value;
  bool divides = false;
  for (int i = function.body.begin; i < function.body.end; ++i) {
    if (tokens[i].text == name || (tokens.is(i, "return") && value.begin != 0)) return;
    if (tokens.is(i, "return")) value = {i + 1, tokens.expression_end(i)};
    divides |= tokens.is(i, "/");
  }
  if (!divides || tokens.is(value.begin, "{") || !tokens.is(value.end, ";")) return;
  edits.replace(tokens[function.name - 1], "auto");
  edits.wrap(tokens, value, fmt::format(" check::result<{}>(__LINE__, ", function.type), ")");
}

void check_factor(const Tokens& tokens, int bracket, Edits& edits) {
  const std::vector<TokenRange> arguments = tokens.parts(bracket, ",");
  if (arguments.size() == 3) edits.wrap(tokens, arguments[2], "check::factor(__LINE__, ", ")");
}

}  // namespace

std::string with_checked_values(std::string_view text, const std::set<int>& but_lines) {
  const Tokens tokens(text);
  const Names names(tokens);
  Edits edits;
  std::vector<bool> is_exempt(tokens.size());
  for (const Variable& variable : names.variables()) {
    if (variable.type != "auto" || tokens.is(variable.name + 2, "[")) continue;
    if (serves_as_integer(tokens, variable)) {
      for (int i = variable.initializer.begin; i < variable.initializer.end; ++i)
        is_exempt[i] = tokens[i].parent == tokens[variable.name].parent || is_exempt[i];
    } else if (tokens.is_decimal(variable.name + 2) && tokens.is(variable.name + 3, ", ;")) {
      check_updates(tokens, variable, edits);
    }
  }
  for (const Function& function : names.functions()) {
    if (but_lines.empty()) keep_quotient_in_result(tokens, names, function, edits);
  }
  for (int i = 0; i < tokens.size(); ++i) {
    if (but_lines.contains(tokens[i].line)) continue;
    if (tokens.is(i, "multi_normal_cholesky_lpdf") && tokens.is(i + 1, "(") &&
        !names.declares_function(tokens[i].text)) {
      check_factor(tokens, i + 1, edits);
    }
    if (tokens.is(i, "MANYCHAIN_OWN")) check_own_call(tokens, names, i + 1, edits);
    if (tokens.is(i, "/") && tokens.ends_operand(i - 1) && !tokens.is_floating(i - 1) &&
        !tokens.is_floating(i + 1) && !is_exempt[i] && !is_meant_whole(tokens, i)) {
      edits.put_after(tokens[i], " check::Slash{__LINE__} / ");
      keep_quotient_in_choice(tokens, i, edits);
    }
  }
  return edits.applied_to(text);
}

std::string with_checked_cuts(std::string_view text, std::span<const Position> cuts) {
  const Tokens tokens(text);
  Edits edits;
  std::set<int> wrapped;
  for (int i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const bool is_cut = std::ranges::any_of(cuts, [&](Position cut) {
      return cut.line == token.line && cut.column >= token.column &&
             cut.column < token.column + std::ssize(token.text);
    });
    if (!is_cut || tokens.is(i, "MANYCHAIN_OWN")) continue;
    const TokenRange range = converted_at(tokens, i);
    if (range.begin < range.end && wrapped.insert(range.begin).second) {
      const int dividend = tokens.statement_start(range.begin);
      edits.wrap(tokens, range,
                 tokens.is(range.begin - 1, "/=") && tokens.is(dividend + 1, "/=")
                     ? fmt::format("check::divides(__LINE__, {}, ", tokens[dividend].text)
                     : "check::whole(__LINE__, ",
                 ")");
    }
  }
  return edits.applied_to(text);
}

}  // namespace manychain::detail

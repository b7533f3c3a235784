#include "model/rewrite.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/cache.hpp"
#include "model/domains.hpp"

namespace manychain::detail {
namespace {

/// Whether one of our headers defines a free function of this name.
bool is_built_in(std::string_view name) {
  const std::string declared = fmt::format(" {}(", name);
  return std::ranges::any_of(model_headers(), [&](const EmbeddedFile& header) {
    const std::string_view text = header.text;
    for (auto at = text.find(declared); at != text.npos; at = text.find(declared, at + 1)) {
      const std::size_t line = text.rfind('\n', at) + 1;
      if (text.substr(line).starts_with("MANYCHAIN_INLINE ") && text.find('(', line) > at)
        return true;
    }
    return false;
  });
}

/// Argument-dependent look-up lets a built-in compete with the file's own function, and a template
/// wins unless the types match exactly. `(f)(...)` sees only the file's own. Within its body, and
/// for arguments that it cannot take, the name may still mean the built-in.
void prefer_own_function(const Tokens& tokens, const Names& names, std::string_view name,
                         Edits& edits, std::vector<Slip>& slips) {
  const bool may_differ =
      !is_among(name, "square abs min max logit inv_logit log1p_exp log_sum_exp");
  int first = tokens.size();
  std::vector<TokenRange> own;
  for (const Function& function : names.functions()) {
    if (tokens[function.name].text != name) continue;
    if (function.is_member) return;
    first = std::min(first, function.name);
    own.push_back({function.name, function.body.end});
  }
  for (int i = 0; i < tokens.size(); ++i) {
    if (tokens[i].text != name || !tokens.is(i + 1, "(") || tokens.is_member(i) ||
        names.variable_at(i) != nullptr ||
        std::ranges::any_of(own, [&](TokenRange range) { return range.holds(i); })) {
      continue;
    }
    if (i < first) {
      if (!may_differ || tokens[first].parent >= 0) continue;
      slips.push_back({tokens[i].line,
                       fmt::format("this calls the built-in {}, since the file's own comes only on "
                                   "line {}; move that one up, or rename it",
                                   name, tokens[first].line)});
      continue;
    }
    const bool can_forward = std::ranges::none_of(
        tokens.parts(i + 1, ","), [&](TokenRange part) { return tokens.is(part.begin, "{"); });
    if (can_forward)
      edits.replace(tokens[i], fmt::format("MANYCHAIN_OWN({}, {})", name, may_differ));
  }
}

/// One that is read on a path that does not set it then gives NaN, which is never overlooked.
void mark_unset_doubles(const Tokens& tokens, const Names& names, Edits& edits) {
  if (tokens.source().find("goto") != std::string_view::npos) return;  // it may not skip a value
  for (const Variable& variable : names.variables()) {
    const int block = tokens[variable.name].parent;
    if (variable.type == "double" && variable.home == Variable::Home::block &&
        !variable.has_initializer && !variable.is_array && !variable.is_alias &&
        !variable.is_static && !tokens.is(tokens.before(block - 1), "switch")) {
      edits.put_after(tokens[variable.name], " = core::not_a_number");
    }
  }
}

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

void wrap(const Tokens& tokens, TokenRange range, std::string left, std::string right,
          Edits& edits) {
  edits.put_before(tokens[range.begin], std::move(left));
  edits.put_after(tokens[range.end - 1], std::move(right));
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
    wrap(tokens, {literal, literal + 1}, " check::Quotient<int>{", "}", edits);
}

/// `auto s = 0` is an int by accident, so `s /= n` should leave no remainder.
void check_updates(const Tokens& tokens, const Variable& variable, Edits& edits) {
  for (const int use : variable.uses) {
    if (!tokens.is(use + 1, "/=")) continue;
    wrap(tokens, {use + 2, tokens.expression_end(use)},
         fmt::format("check::divides(__LINE__, {}, ", tokens[use].text), ")", edits);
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
    if (is_int) wrap(tokens, arguments[position], "check::whole(__LINE__, ", ")", edits);
  }
}

void watch_loop(const Tokens& tokens, const Names& names, int header, Edits& edits) {
  const std::vector<TokenRange> parts = tokens.parts(header, ";");
  if (tokens.is(header - 1, "for") && parts.size() != 3) return;
  const TokenRange condition = parts[parts.size() / 2];
  const Variable* const second = names.variable_at(condition.begin + 1);
  if (condition.begin == condition.end) {
    edits.put_before(tokens[condition.end], "watch::turn(__LINE__, true)");
  } else if (second == nullptr || second->name != condition.begin + 1) {
    wrap(tokens, condition, "watch::turn(__LINE__, !!(", "))", edits);
  }
}

}  // namespace

PortableText portable_text(const Tokens& tokens, const Names& names) {
  PortableText result;
  Edits edits;
  for (const Token& directive : tokens.directives()) {
    const std::string_view text = directive.text;
    const std::size_t open = text.find('<');
    if (text.find("include") > open || open == text.npos) continue;
    const std::string_view header = text.substr(open + 1, text.find('>') - open - 1);
    if (is_among(header, "cmath math.h algorithm limits numbers")) {
      result.uses_cmath = true;
      edits.replace(directive, "");
    } else {
      result.slips.push_back(
          {directive.line,
           fmt::format("a model also runs on a GPU, which has no <{}>; remove the line. <cmath> is "
                       "there, and m.scratch(name, n) gives an array of any size",
                       header)});
    }
  }
  for (int i = 0; i < tokens.size(); ++i) {
    result.uses_cmath |=
        (tokens[i].text == "std" && (tokens.is(i + 1, "::") || tokens.is(i - 1, "namespace"))) ||
        tokens[i].text.starts_with("M_");
  }
  std::set<std::string_view> shared_names;
  for (const Function& function : names.functions()) {
    const std::string_view name = tokens[function.name].text;
    if (!is_among(name, "model prepare propose") && is_built_in(name)) shared_names.insert(name);
  }
  for (const std::string_view name : shared_names)
    prefer_own_function(tokens, names, name, edits, result.slips);
  mark_unset_doubles(tokens, names, edits);
  result.text = edits.applied_to(tokens.source());
  return result;
}

std::string with_checked_divisions(std::string_view text, const std::set<int>& but_lines) {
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
  for (int i = 0; i < tokens.size(); ++i) {
    if (but_lines.contains(tokens[i].line)) continue;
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
      wrap(tokens, range,
           tokens.is(range.begin - 1, "/=") && tokens.is(dividend + 1, "/=")
               ? fmt::format("check::divides(__LINE__, {}, ", tokens[dividend].text)
               : "check::whole(__LINE__, ",
           ")", edits);
    }
  }
  return edits.applied_to(text);
}

std::string watched_text(std::string_view text, std::vector<WatchedCall>& calls) {
  const Tokens tokens(text);
  const Names names(tokens);
  Edits edits;
  for (int i = 0; i < tokens.size(); ++i) {
    const int block = tokens[i].parent;
    const bool follows_statement =
        tokens.is(i - 1, ";") || (i - 1 == block && tokens.is(block - 1, ") else do const"));
    if (follows_statement && tokens.opens_code(block) && !tokens.is_end(i) &&
        !tokens.is(i, "else while case default")) {
      edits.put_before(tokens[i], "watch::at(__LINE__); ");
    }
    if (!tokens.is(i + 1, "(")) continue;
    if (tokens.is(i, "for while")) watch_loop(tokens, names, i + 1, edits);
    if (!has_domain(tokens[i].text) || names.declares_function(tokens[i].text) ||
        names.variable_at(i) != nullptr) {
      continue;
    }
    WatchedCall call{tokens[i].line, std::string(tokens[i].text), {}};
    for (const TokenRange argument : tokens.parts(i + 1, ",")) {
      wrap(tokens, argument,
           fmt::format("(watch::begin_argument(), watch::argument({}, {}, ", calls.size(),
                       call.arguments.size()),
           "))", edits);
      call.arguments.emplace_back(tokens.text(argument));
    }
    calls.push_back(std::move(call));
  }
  return edits.applied_to(text);
}

}  // namespace manychain::detail

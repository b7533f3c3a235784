#include "model/names.hpp"

#include <algorithm>

namespace manychain::detail {
namespace {

constexpr std::string_view qualifiers = "const constexpr constinit static thread_local inline";

/// The last word of the type that stands before a name, or -1 if the name is not being declared.
int type_before(const Tokens& tokens, int name) {
  if (!tokens.is_name(name) || !tokens.is(name + 1, "= ; , : [ ( { )")) return -1;
  int type = name - 1;
  while (tokens.is(type, "& && * const")) --type;
  const bool is_type =
      tokens.is(type + 1, "& && *")
          ? tokens.is(type, "auto real double float int long unsigned char Model Data Proposal") ||
                (tokens.is_name(type) && tokens.is(type - 1, "const"))
          : tokens.is_name(type) || (tokens.is(type, ">") && tokens[type].partner >= 0);
  return is_type && !tokens.is(tokens[name].parent, "<") && !tokens.is(name, "const mutable") ? type
                                                                                              : -1;
}

/// The body that follows a list of parameters.
TokenRange body_after(const Tokens& tokens, int list) {
  int i = tokens.after(list);
  while (!tokens.is_end(i) && !tokens.is(i, "{ ; =")) i = tokens.after(i);
  return {i, tokens.is(i, "{") ? tokens.after(i) : i};
}

Variable::Home home_within(const Tokens& tokens, int bracket) {
  if (tokens.is(bracket, "(") && !tokens.opens_header(bracket)) return Variable::Home::parameter;
  if (bracket >= 0 && (!tokens.is(bracket, "{") || tokens.opens_code(bracket)))
    return Variable::Home::block;
  return bracket < 0 || tokens.is(tokens.statement_start(bracket), "namespace extern inline")
             ? Variable::Home::file
             : Variable::Home::type;
}

int scope_end(const Tokens& tokens, int name, Variable::Home home) {
  const int bracket = tokens[name].parent;
  if (home == Variable::Home::file) return tokens.size();
  if (home == Variable::Home::parameter) return body_after(tokens, bracket).end;
  if (tokens.opens_header(bracket))
    return tokens.statement_end(bracket - (tokens.is(bracket - 1, "constexpr") ? 2 : 1));
  const int start = tokens.statement_start(name);
  // A declaration may be the whole body of a loop or an `if`.
  return tokens.is(start - 1, ") else") ? tokens.statement_end(start) : tokens[bracket].partner;
}

}  // namespace

Names::Names(const Tokens& tokens) {
  for (int i = 0; i < tokens.size(); ++i) {
    if (type_before(tokens, i) >= 0 && !tokens.is_in_macro(i)) read_declaration(tokens, i);
  }
  std::ranges::sort(variables_, {}, &Variable::name);
  std::unordered_map<std::string_view, std::vector<std::size_t>> visible;
  std::size_t next = 0;
  for (int i = 0; i < tokens.size(); ++i) {
    if (!tokens.is_name(i)) continue;
    std::vector<std::size_t>& stack = visible[tokens[i].text];
    while (!stack.empty() && !variables_[stack.back()].scope.holds(i)) stack.pop_back();
    if (next < variables_.size() && variables_[next].name == i) {
      if (!stack.empty()) variables_[next].hides = variables_[stack.back()].name;
      by_token_[i] = next;
      stack.push_back(next++);
    } else if (!stack.empty() && !tokens.is_member(i)) {
      by_token_[i] = stack.back();
      variables_[stack.back()].uses.push_back(i);
    }
  }
}

void Names::read_declaration(const Tokens& tokens, int name) {
  const int type = type_before(tokens, name);
  Variable shared;
  shared.type = tokens[type].text;
  shared.home = home_within(tokens, tokens[name].parent);
  const bool is_outside =
      shared.home == Variable::Home::file || shared.home == Variable::Home::type;
  if (tokens.is(name + 1, "(") && is_outside) {
    function_names_.insert(tokens[name].text);
    functions_.push_back(
        {name, shared.type, body_after(tokens, name + 1), shared.home == Variable::Home::type});
    return;
  }
  for (int i = name - 1; tokens.is_name(i) || tokens.is(i, "& && * ::"); --i) {
    shared.is_const |= tokens.is(i, "const constexpr");
    shared.is_static |= tokens.is(i, "static thread_local");
  }
  const int end = scope_end(tokens, name, shared.home);
  for (;;) {
    Variable& variable = variables_.emplace_back(shared);
    variable.name = name;
    variable.scope = {name, end};
    variable.is_alias = tokens.is(name - 1, "& && *") || tokens.is(name - 2, "*");
    int i = name + 1;
    for (; tokens.is(i, "["); i = tokens.after(i)) variable.is_array = true;
    variable.has_initializer = tokens.is(i, "= ( { :");
    variable.initializer = {i, tokens.expression_end(i)};

    name = variable.initializer.end;
    if (!tokens.is(name, ",") || shared.home == Variable::Home::parameter) return;
    for (++name; tokens.is(name, "& *");) ++name;
    if (!tokens.is_name(name) || tokens.is(name, qualifiers) ||
        !tokens.is(name + 1, "= ; , [ ( {")) {
      return;
    }
  }
}

const Variable* Names::variable_at(int token) const {
  const auto found = by_token_.find(token);
  return found == by_token_.end() ? nullptr : &variables_[found->second];
}

bool Names::declares_function(std::string_view name) const {
  return function_names_.contains(name);
}

bool is_density(std::string_view name) {
  return name.ends_with("_lpdf") || name.ends_with("_lpmf");
}

}  // namespace manychain::detail

#include <fmt/format.h>

#include <algorithm>

#include "model/cache.hpp"
#include "model/rewrite.hpp"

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

}  // namespace manychain::detail

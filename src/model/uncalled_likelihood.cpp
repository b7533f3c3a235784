#include <fmt/format.h>

#include <algorithm>

#include "model/slips.hpp"

namespace manychain::detail {
namespace {

/// A call in a comment counts, since that is how a user samples the prior on purpose.
bool is_named_elsewhere(const Tokens& tokens, int name) {
  for (int i = 0; i < tokens.size(); ++i) {
    if (i != name && tokens[i].text == tokens[name].text) return true;
  }
  const std::string call = fmt::format("{}(", tokens[name].text);
  const std::string_view source = tokens.source();
  for (auto at = source.find(call); at != source.npos; at = source.find(call, at + 1)) {
    if (at != tokens[name].offset) return true;
  }
  return false;
}

/// Each function or lambda, from its name to the end of its body.
std::vector<TokenRange> uncalled_helpers(const Tokens& tokens, const Names& names) {
  std::vector<TokenRange> helpers;
  for (const Function& function : names.functions()) {
    if (!function.is_member && !tokens.is(function.name, "model prepare propose"))
      helpers.push_back({function.name, function.body.end});
  }
  for (const Variable& variable : names.variables()) {
    if (tokens.is(variable.name + 1, "=") && tokens.is(variable.name + 2, "["))
      helpers.push_back({variable.name, variable.initializer.end});
  }
  std::erase_if(helpers,
                [&](TokenRange helper) { return is_named_elsewhere(tokens, helper.begin); });
  return helpers;
}

}  // namespace

void find_uncalled_likelihood(const Tokens& tokens, const Names& names, std::vector<Slip>& slips) {
  const std::vector<TokenRange> helpers = uncalled_helpers(tokens, names);
  const auto never_runs = [&](int i) {
    return std::ranges::any_of(helpers, [&](TokenRange helper) { return helper.holds(i); });
  };
  bool reads_data = false;
  for (int i = 0; i < tokens.size(); ++i) {
    if (!tokens.is(i, "data integers scalar integer") || !tokens.is_member(i)) continue;
    reads_data = true;
    if (never_runs(i)) continue;
    const int name = i - 4;  // of `y = m.data(...)`
    const Variable* const variable = names.variable_at(name);
    if (variable == nullptr || variable->name != name ||
        variable->initializer.end != tokens.after(i + 1) ||
        !std::ranges::all_of(variable->uses, never_runs)) {
      return;
    }
  }
  if (!reads_data) return;
  for (const TokenRange helper : helpers) {
    const Token& name = tokens[helper.begin];
    slips.push_back(
        {name.line, fmt::format("'{}' is never called and nothing else uses the data, so the "
                                "result would be the prior; call it in `model`, or remove it",
                                name.text)});
  }
}

}  // namespace manychain::detail

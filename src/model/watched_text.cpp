#include <fmt/format.h>

#include "model/domains.hpp"
#include "model/rewrite.hpp"

namespace manychain::detail {
namespace {

void watch_loop(const Tokens& tokens, const Names& names, int header, Edits& edits) {
  const std::vector<TokenRange> parts = tokens.parts(header, ";");
  if (tokens.is(header - 1, "for") && parts.size() != 3) return;
  const TokenRange condition = parts[parts.size() / 2];
  const Variable* const second = names.variable_at(condition.begin + 1);
  if (condition.begin == condition.end) {
    edits.put_before(tokens[condition.end], "watch::turn(__LINE__, true)");
  } else if (second == nullptr || second->name != condition.begin + 1) {
    edits.wrap(tokens, condition, "watch::turn(__LINE__, !!(", "))");
  }
}

}  // namespace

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
      edits.wrap(tokens, argument,
                 fmt::format("(watch::begin_argument(), watch::argument({}, {}, ", calls.size(),
                             call.arguments.size()),
                 "))");
      call.arguments.emplace_back(tokens.text(argument));
    }
    calls.push_back(std::move(call));
  }
  return edits.applied_to(text);
}

}  // namespace manychain::detail

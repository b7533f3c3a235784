#include "model/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>
#include <utility>

#include "model/tokens.hpp"

namespace manychain::detail {
namespace {

/// The fewest insertions, deletions and replacements that make one text of the other, in any case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced =
          diagonal +
          (std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1])) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, replaced}));
    }
  }
  return row.back();
}

struct QuotedNames {
  std::set<std::string> read, parameters;
};

/// A name may reach `m.data` through a macro, so any literal counts that is not plainly another's.
QuotedNames quoted_names(const Tokens& tokens) {
  QuotedNames names;
  for (int i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (!text.starts_with('"')) continue;
    const std::string name(text.substr(1, text.size() - 2));
    const int call = tokens.is(i - 1, "(") ? i - 2 : -1;
    if (tokens.is(call, "param params")) {
      names.parameters.insert(name);
    } else if (!tokens.is(call, "derived scratch set array")) {
      names.read.insert(name);
    }
  }
  return names;
}

/// Data are matched to names without regard to letter case, unless an exact match hides them.
bool is_reached(const Data& data, const std::string& setting, const std::string& name) {
  if (name == setting) return true;
  const std::vector<std::string> all = data.names();
  return Data().set(setting, 0).contains(name) && std::ranges::count(all, name) == 0;
}

}  // namespace

std::string remedy_for_unread(const std::string& setting, const Data& data, std::string_view source,
                              const std::optional<std::string>& column) {
  const Tokens tokens(source);
  if (tokens.size() == 0) return {};  // the compiler has more to say
  const QuotedNames names = quoted_names(tokens);
  const auto reaches = [&](const std::string& name) { return is_reached(data, setting, name); };
  if (std::ranges::any_of(names.read, reaches) || (column && reaches(*column))) return {};
  if (names.parameters.contains(setting)) return "it is a parameter, whose start --init gives";
  if (names.read.empty()) return "the model reads no data, so leave it out";
  const auto distance = [&](const std::string& name) {
    const bool starts_otherwise = name[0] != setting[0];  // "sigma" is nearer to "sd" than to "mu"
    return std::pair(edit_distance(name, setting), starts_otherwise);
  };
  return fmt::format("did you mean '{}'?", *std::ranges::min_element(names.read, {}, distance));
}

}  // namespace manychain::detail

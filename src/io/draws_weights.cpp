#include "io/draws_weights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <manychain/error.hpp>

#include "io/text.hpp"

namespace manychain::detail::io {
namespace {

// ".log_weight", "Log weight" and "logWeight__" all become "logweight".
std::string without_punctuation(std::string_view name) {
  std::string word = fold(name);
  std::erase_if(word, [](char c) { return c == '.' || c == '_' || c == '-' || c == ' '; });
  return word;
}

// Such a name may as well be a regression's coefficient, which shows by going below 0.
bool is_plain_weight(std::string_view name) {
  return is_one_of(without_punctuation(name), {"weight", "weights", "wt", "wts"});
}

bool holds_weights(std::string_view name, std::span<const double> values, SeriesOrigin origin) {
  if (!is_named_like_weights(name)) return false;
  // R's posterior and Stan keep these forms of name for themselves.
  if (name.starts_with('.') || name.ends_with("__")) return true;
  if (origin == SeriesOrigin::model) return false;
  return !is_plain_weight(name) || std::ranges::none_of(values, [](double x) { return x < 0; });
}

}  // namespace

bool is_named_like_weights(std::string_view name) {
  std::string word = without_punctuation(name);
  const auto strip = [&](std::string_view prefix) {
    if (word.starts_with(prefix)) word.erase(0, prefix.size());
  };
  if (is_one_of(word,
                {"logw", "lnw", "lw", "multiplicity", "logimportanceratio", "logimportanceratios"}))
    return true;
  for (const char* prefix :
       {"log", "ln", "un", "normalized", "normalised", "importance", "imp", "psis", "is", "smc",
        "particle", "posterior", "post", "sample", "draw"}) {
    strip(prefix);
  }
  return is_plain_weight(word);
}

void refuse_weights(std::string_view name, std::span<const double> values, SeriesOrigin origin,
                    std::string_view file) {
  if (!holds_weights(name, values, origin)) return;
  if (std::ranges::adjacent_find(values, std::not_equal_to()) == values.end()) return;
  throw InputError(fmt::format(
      "{} in {} seems to hold weights of the draws, and diagnose counts every draw the same; "
      "remove it to judge the unweighted chains, resample the draws by their weights, or rename it "
      "if it is a variable",
      cite(name), file));
}

}  // namespace manychain::detail::io

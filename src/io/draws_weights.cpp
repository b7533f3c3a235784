#include "io/draws_weights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <manychain/error.hpp>
#include <numeric>

#include "io/text.hpp"

namespace manychain::detail::io {
namespace {

// ".log_weight", "Log weight" and "logWeight__" all become "logweight".
std::string without_punctuation(std::string_view name) {
  std::string word = fold(name);
  std::erase_if(word, [](char c) { return c == '.' || c == '_' || c == '-' || c == ' '; });
  return word;
}

// Counts of repeats, or shares that sum to a whole number: 1, the chains or the draws.
bool are_counts_or_shares(std::span<const double> values) {
  constexpr double tolerance = 1e-3;  // allows for shares saved with few digits
  if (std::ranges::all_of(values, [](double x) { return x == std::floor(x); })) return true;
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  return std::abs(sum - 1) < tolerance || std::abs(sum - std::round(sum)) < tolerance * tolerance;
}

bool holds_weights(std::string_view name, std::span<const double> values, SeriesOrigin origin) {
  const std::string word = without_punctuation(name);
  const bool is_log = is_one_of(word, {"logweight", "logweights", "lnweight", "logwt", "logw", "lw",
                                       "logimportanceweight", "logimportanceweights"});
  const bool is_qualified =
      is_one_of(word, {"importanceweight", "importanceweights", "sampleweight", "sampleweights"});
  if (!is_log && !is_qualified && !is_one_of(word, {"weight", "weights", "wt"})) return false;
  // R's posterior and Stan keep these forms of name for themselves.
  if (name.starts_with('.') || name.ends_with("__")) return true;
  if (origin == SeriesOrigin::model) return false;
  if (is_log || is_qualified) return true;
  if (std::ranges::any_of(values, [](double x) { return x < 0; })) return false;
  return origin == SeriesOrigin::sampler || are_counts_or_shares(values);
}

}  // namespace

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

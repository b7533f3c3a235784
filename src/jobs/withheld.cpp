#include "jobs/withheld.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace manychain::detail {
namespace {

/// The first few distinct names.
class Names {
 public:
  void add(std::string_view name) {
    if (names_.size() <= most && std::ranges::count(names_, name) == 0) names_.push_back(name);
  }
  [[nodiscard]] std::string text() const {
    const auto end = names_.begin() + std::min<std::ptrdiff_t>(most, std::ssize(names_));
    return fmt::format("{}{}", fmt::join(names_.begin(), end, ", "),
                       end == names_.end() ? "" : " and others");
  }

 private:
  static constexpr std::size_t most = 6;
  std::vector<std::string_view> names_;
};

struct Withheld {
  Names variables;
  std::size_t posteriors = 0;
  bool has_quantiles = true;

  /// Returns whether the posterior withholds any mean.
  bool add(const Posterior& posterior) {
    bool has_any = false;
    for (const VariableSummary& variable : posterior.variables) {
      if (!variable.is_withheld()) continue;
      has_any = true;
      variables.add(variable.name);
      has_quantiles = has_quantiles && !std::isnan(variable.q50);
    }
    if (has_any) ++posteriors;
    return has_any;
  }

  [[nodiscard]] std::string note(std::string_view where) const {
    return fmt::format(
        "the mean and sd of {} are withheld{}: the tail is so heavy that they may not exist, and "
        "no error bar could be trusted; use the quantiles{}, or derive a logarithm or a "
        "probability",
        variables.text(), where, has_quantiles ? "" : ", which need --keep above 0");
  }
};

}  // namespace

void note_withheld_means(SampleResult& result) {
  if (Withheld withheld; withheld.add(result)) result.notes.push_back(withheld.note(""));
}

void note_withheld_means(GroupedResult& result) {
  Withheld withheld;
  Names labels;
  for (const GroupedResult::Group& group : result.groups) {
    if (withheld.add(group)) labels.add(group.label);
  }
  if (withheld.posteriors == 0) return;
  result.notes.push_back(withheld.note(fmt::format(
      " in {} of {} data sets ({})", withheld.posteriors, result.groups.size(), labels.text())));
}

void note_withheld_means(StudyResult& result) {
  Withheld withheld;
  for (const StudyResult::Row& row : result.rows) {
    for (const Posterior& replicate : row.replicates) withheld.add(replicate);
  }
  if (withheld.posteriors == 0) return;
  result.notes.push_back(
      withheld.note(" in some replicates, and a row describes the rest if they are at least half"));
}

}  // namespace manychain::detail

#include <fmt/format.h>

#include <cmath>
#include <manychain/error.hpp>
#include <set>

#include "plan/plan.hpp"

namespace manychain::detail {
namespace {

/// Some consecutive parameters, and the values given for them.
struct GivenValues {
  int first, count;
  ArrayView values;
};

}  // namespace

Starts read_starts(const Data& init, const TargetInfo& info) {
  std::set<std::string_view> known;
  for (const std::string& variable : info.variables) known.insert({variable, base_name(variable)});
  const std::vector<std::string> names = init.names();
  const std::set<std::string_view> offered(names.begin(), names.end());
  for (const std::string& name : names) {
    if (known.contains(name)) continue;
    throw InputError(
        fmt::format("--init gives '{}', which is not a parameter; the parameters are {}{}", name,
                    fmt::join(std::span(info.variables).first(std::min(info.parameters, 12)), ", "),
                    info.parameters > 12 ? " and more" : ""));
  }

  Starts starts{{}, 1, true};
  std::vector<GivenValues> given;
  for (int first = 0, count = 1; first < info.parameters; first += count) {
    const std::string_view base = base_name(info.variables[first]);
    const std::string_view name = offered.contains(base) ? base : info.variables[first];
    for (count = 1; name != info.variables[first] && first + count < info.parameters &&
                    base_name(info.variables[first + count]) == base;) {
      ++count;
    }
    if (!offered.contains(name)) {
      starts.is_complete = false;
      continue;
    }
    const ArrayView view = init.at(name);
    const bool fits =
        view.size > 0 && (count == 1 ? view.shape.size() < 2 || view.size == view.shape[0]
                                     : !view.shape.empty() && view.shape.size() <= 2 &&
                                           std::cmp_equal(view.shape.back(), count));
    const auto points = static_cast<std::int64_t>(view.size) / count;
    if (!fits || (points > 1 && starts.points > 1 && points != starts.points)) {
      throw InputError(fmt::format(
          "--init gives '{}' the shape [{}], and it has {} value{}; give one start, or a list with "
          "the same number of starts for every parameter",
          name, fmt::join(view.shape, ", "), count, count == 1 ? "" : "s"));
    }
    starts.points = std::max(starts.points, points);
    given.push_back({first, count, view});
  }

  starts.values.assign(starts.points * info.parameters, undefined);
  for (const auto& [first, count, view] : given) {
    for (std::int64_t point = 0; point < starts.points; ++point) {
      std::copy_n(view.values + point * count % view.size, count,
                  &starts.values[point * info.parameters + first]);
    }
  }
  return starts;
}

}  // namespace manychain::detail

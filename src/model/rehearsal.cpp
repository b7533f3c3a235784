#include "model/rehearsal.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <manychain/error.hpp>
#include <unordered_map>

#include "model/describe.hpp"
#include "support/child_process.hpp"

namespace manychain::detail {
namespace {

using How = ChildEnd::How;

/// Seconds of processor time. A run makes millions of evaluations, so none that takes this long
/// could be sampled.
constexpr double longest_evaluation = 10;
/// `prepare` runs only a few times. A longer --max-time extends this.
constexpr double longest_preparation = 30;
/// An evaluation gets this much more for each value of data: enough for several densities.
constexpr double seconds_per_value = 1e-6;
/// Hardly a run has fewer steps, so an evaluation may always take this share of --max-time.
constexpr double share_of_max_time = 0.01;
/// A short --max-time lowers both limits, but not so far that it stops a sound model.
constexpr double shortest_limit = 2;
/// Enough for an endless loop to turn more often than those that end.
constexpr double loop_hunt = 0.5;

struct Limits {
  double preparation, evaluation;
};

Limits limits_within(const Patience& patience) {
  const double preparation =
      std::max(patience.max_time.value_or(longest_preparation), shortest_limit);
  return {preparation,
          std::max(std::min(preparation, longest_evaluation), share_of_max_time * preparation)};
}

/// What a child was last doing.
struct Whereabouts {
  std::size_t set;
  bool is_preparing;
  double limit;   ///< in seconds
  int line;       ///< of the last statement that it began
  int loop_line;  ///< of the loop that has turned most often without ending
};

class LineWatcher final : public model::Watcher {
 public:
  explicit LineWatcher(Whereabouts& where) : where_(where) {}

 private:
  void at(int line) override { where_.line = line; }
  void turn(int line, bool goes_on) override {
    where_.line = line;
    long& turns = turns_[line];
    turns = goes_on ? turns + 1 : 0;
    if (turns > turns_[where_.loop_line]) where_.loop_line = line;
  }

  Whereabouts& where_;
  std::unordered_map<int, long> turns_;
};

/// Returns false if the model gives two values at one point, which the first set is enough to show.
bool describe_set(const ModelCode& code, const DataSets& sets, Limits limits, Whereabouts& where,
                  ChildClock& clock) {
  const auto allow = [&](double seconds) {
    where.limit = seconds;
    clock.allow(seconds);
  };
  try {
    where.is_preparing = true;
    allow(limits.preparation);
    DescribePass pass(code, sets, where.set);
    where.is_preparing = false;
    pass.on_new_work([&](double values) { allow(limits.evaluation + seconds_per_value * values); });
    pass.describe();
    return where.set > 0 || pass.repeats();
  } catch (const InputError&) {
    return true;
  }
}

/// Runs the set that failed once more, watched. Returns 0 if that does not fail in the same way.
int line_of_failure(const ModelCode& code, const DataSets& sets, How how, const Patience& patience,
                    Whereabouts& where) {
  const std::optional<ModelCode> watched = code.watched();
  if (!watched) return 0;
  Limits limits = limits_within(patience);
  if (how == How::overran)
    (where.is_preparing ? limits.preparation : limits.evaluation) = loop_hunt;
  const ChildEnd end = run_in_child(patience.check_for_stop, [&](ChildClock& clock) {
    LineWatcher watcher(where);
    watched->module().set_watcher(&watcher);
    describe_set(*watched, sets, limits, where, clock);
    return std::string();
  });
  if (end.how != How::crashed && end.how != How::overran) return 0;
  return end.how == How::overran && where.loop_line != 0 ? where.loop_line : where.line;
}

std::string worded(const ChildEnd& end, std::string_view what, double limit) {
  if (end.how == How::overran) {
    return fmt::format(
        "{} was still running after {:.4g} s of processor time; check that each loop changes its "
        "counter and that each recursion ends, or allow more with --max-time",
        what, limit);
  }
  return fmt::format(
      "{} crashed{}; check that each recursion ends and each pointer stays within its array, and "
      "use m.scratch in place of a very large local array",
      what, end.signal != 0 ? fmt::format(" ({})", ::strsignal(end.signal)) : "");
}

}  // namespace

void rehearse_loading(const std::filesystem::path& module, const std::string& name,
                      const Patience& patience) {
  const double limit = limits_within(patience).evaluation;
  const ChildEnd end = run_in_child(patience.check_for_stop, [&](ChildClock& clock) {
    clock.allow(limit);
    ::dlopen(module.c_str(), RTLD_NOW | RTLD_LOCAL);
    return std::string();
  });
  if (end.how == How::crashed || end.how == How::overran) {
    throw InputError(
        fmt::format("{}: {}", name, worded(end, "the computation of the file's constants", limit)));
  }
}

void rehearse(const ModelCode& code, const DataSets& sets, const Patience& patience) {
  const Limits limits = limits_within(patience);
  const auto where = shared_with_children<Whereabouts>();
  const ChildEnd end = run_in_child(patience.check_for_stop, [&](ChildClock& clock) -> std::string {
    for (; where->set < sets.size(); ++where->set) {
      if (describe_set(code, sets, limits, *where, clock)) continue;
      return "the model gives different values at the same point; it must not draw random "
             "numbers, change a static or global variable, or read one that has no value";
    }
    return {};
  });
  if (!end.output.empty()) code.refuse(0, end.output);
  if (end.how != How::crashed && end.how != How::overran) return;
  const std::string label = sets.label(std::min(where->set, sets.size() - 1));
  const std::string what =
      worded(end,
             fmt::format("{}{}", where->is_preparing ? "`prepare`" : "the model",
                         label.empty() ? "" : fmt::format(", with the data set '{}',", label)),
             where->limit);
  code.refuse(line_of_failure(code, sets, end.how, patience, *where), what);
}

}  // namespace manychain::detail

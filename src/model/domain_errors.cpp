#include "model/domain_errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "model/describe.hpp"
#include "model/domains.hpp"

namespace manychain::detail {
namespace {

bool is_literal(std::string_view text) {
  return text.find_first_not_of("+-.0123456789") == std::string_view::npos;
}

class DomainWatcher final : public model::Watcher {
 public:
  DomainWatcher(const ModelCode& code, const DataSets& sets, std::size_t set) : code_(code) {
    code_.module().set_watcher(this);
    pass_.emplace(code, sets, set);
  }
  DomainWatcher(const DomainWatcher&) = delete;
  DomainWatcher& operator=(const DomainWatcher&) = delete;
  ~DomainWatcher() { code_.module().set_watcher(nullptr); }

  void run() { pass_->describe(); }

 private:
  struct Read {
    const char* name;
    int index;
    double value;
  };
  struct Argument {
    int position;
    double value;
    std::vector<Read> sources;
  };
  /// One argument outside its domain, or two in the wrong order.
  struct Violation {
    int call;
    Argument argument;
    std::optional<Argument> limit;
  };

  /// A loop over an array reads all of it at once, and this many values are remembered.
  static constexpr std::size_t most_reads = 1U << 22U;
  static constexpr std::size_t most_sources = 3;

  void read(const char* name, int index, double value) override {
    if (reads_.size() == most_reads) reads_.pop_front();
    reads_.push_back({name, index, value});
    ++reads_in_argument_;
  }

  void begin_argument() override { outer_reads_.push_back(std::exchange(reads_in_argument_, 0)); }

  void argument(int call, int position, double value) override {
    const std::size_t count = std::min({reads_in_argument_, reads_.size(), most_sources});
    const Argument given{position, value, {reads_.end() - static_cast<long>(count), reads_.end()}};
    const std::string& function = code_.watched_calls()[call].function;
    std::vector<Argument>& others = arguments_[call];
    if (std::ranges::count(others, position, &Argument::position) > 0) others.clear();
    if (!domain_of(function, position).holds(value)) suspect({call, given, {}});
    for (const Argument& other : others) {
      if (must_not_exceed(function, position, other.position) && value > other.value)
        suspect({call, given, other});
      if (must_not_exceed(function, other.position, position) && other.value > value)
        suspect({call, other, given});
    }
    others.push_back(given);
  }

  void end_argument() override {
    reads_in_argument_ += outer_reads_.back();
    outer_reads_.pop_back();
  }

  void added(double term) override {
    if (suspect_ && !std::isfinite(term)) refuse(*suspect_);
    suspect_.reset();
  }

  void suspect(Violation violation) {
    if (suspect_) return;
    suspect_ = std::move(violation);
    trace_variable(suspect_->argument);
    if (suspect_->limit) trace_variable(*suspect_->limit);
  }

  /// An argument that reads no data itself may be a variable that holds a value read earlier.
  void trace_variable(Argument& argument) const {
    const std::string& text = code_.watched_calls()[suspect_->call].arguments[argument.position];
    if (!argument.sources.empty() || is_literal(text)) return;
    const auto read = std::find_if(reads_.rbegin(), reads_.rend(),
                                   [&](const Read& r) { return r.value == argument.value; });
    if (read != reads_.rend()) argument.sources = {*read};
  }

  [[nodiscard]] std::string worded(const WatchedCall& call, const Argument& argument) const {
    const auto& sources = argument.sources;
    if (sources.size() == 1 && sources[0].value == argument.value) return worded(sources[0]);
    const std::string& text = call.arguments[argument.position];
    if (is_literal(text)) return fmt::format("{} is given", text);
    std::vector<std::string> parts;
    parts.reserve(sources.size());
    for (const Read& source : sources) parts.push_back(worded(source));
    return fmt::format("`{}` is {}{}{}", text,
                       std::isnan(argument.value) ? "NaN" : fmt::format("{}", argument.value),
                       parts.empty() ? "" : " where ", fmt::join(parts, " and "));
  }
  [[nodiscard]] std::string worded(const Read& read) const {
    return fmt::format("'{}' is {}{}", read.name, read.value, pass_->place(read.name, read.index));
  }

  [[noreturn]] void refuse(const Violation& violation) const {
    const auto& [index, argument, limit] = violation;
    const WatchedCall& call = code_.watched_calls()[index];
    const std::string need =
        limit ? fmt::format("must not exceed argument {}, and {}", limit->position + 1,
                            worded(call, *limit))
              : fmt::format("must be {}", domain_of(call.function, argument.position).wanted);
    code_.refuse(call.line,
                 fmt::format("{}, but argument {} of {} {}; correct the data or the model",
                             worded(call, argument), argument.position + 1, call.function, need));
  }

  const ModelCode& code_;
  std::deque<Read> reads_;
  std::size_t reads_in_argument_ = 0;
  std::vector<std::size_t> outer_reads_;            ///< of the arguments around this one
  std::map<int, std::vector<Argument>> arguments_;  ///< of each call's latest turn
  std::optional<Violation> suspect_;                ///< the first since the last term was added
  std::optional<DescribePass> pass_;
};

}  // namespace

void check_domains(const ModelCode& watched, const DataSets& sets, std::size_t set) {
  DomainWatcher(watched, sets, set).run();
}

}  // namespace manychain::detail

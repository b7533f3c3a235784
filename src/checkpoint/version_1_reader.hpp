#pragma once

#include "checkpoint/version_1.hpp"
#include "support/pack.hpp"

// Every order, offset and number here is that of release 0.1.0, and never changes.
namespace manychain::detail::version_1 {

enum class Job { sample, calibrate, optimize };

inline std::string_view command_of(const Identity& identity) {
  const auto command = identity.find("command");
  Unpacker::require(command != identity.end());
  return command->second;
}

inline Job job_of(const Identity& identity) {
  const std::string_view command = command_of(identity);
  return command == "calibrate"  ? Job::calibrate
         : command == "optimize" ? Job::optimize
                                 : Job::sample;
}

/// That release had no kinds, but each reason began with the name of its kind.
inline WordedReason with_kind(std::string text) {
  const auto kind = std::ranges::find_if(
      reason_kind_names, [&](std::string_view name) { return text.starts_with(name); });
  Unpacker::require(kind != reason_kind_names.end());
  return {static_cast<ReasonKind>(kind - reason_kind_names.begin()), std::move(text)};
}

/// Reads the records that finished groups and groups in flight have in common.
class Reader {
 public:
  Reader(std::string_view bytes, Job job) : in_(bytes), job_(job) {}

  template <class... T>
  void operator()(T&... values) {
    (read(values), ...);
  }
  template <class T>
  T next() {
    T value{};
    read(value);
    return value;
  }
  void finish() const { Unpacker::require(in_.unread() == 0); }

 private:
  template <class T>
  void read(T& value) {
    in_(value);
  }
  template <class T>
  requires std::is_class_v<T>
  void read(std::vector<T>& values) {
    for (auto count = next<std::uint64_t>(); count > 0; --count) values.push_back(next<T>());
  }
  void read(WordedReason& reason) { reason = with_kind(next<std::string>()); }
  void read(SinkPlan& s) {
    in_(s.chains, s.capacity, s.first_column, s.end_column, s.first_step, s.every);
  }
  void read(Draws& d) {
    in_(d.names, d.chains, d.draws, d.first_step, d.thin, d.values, d.log_density);
  }
  void read(Trial& t) { in_(t.acceptance, t.squared_jump, t.means, t.between, t.within); }
  void read(Trials& t) { (*this)(t.trials, t.reasons, t.shape); }
  void read(Optimum& o) { in_(o.variables, o.log_density, o.chains_agreeing, o.notes); }
  void read(VariableSummary& v) {
    in_(v.name, v.mean, v.sd, v.mcse_mean, v.q025, v.q05, v.q50, v.q95, v.q975, v.ess, v.rhat,
        v.rhat_nested);
  }
  void read(Posterior& p) {
    in_(p.seed, p.warmup, p.steps, p.acceptance, p.converged);
    for (WordedReason& reason : next<std::vector<WordedReason>>()) add_reason(p, std::move(reason));
    (*this)(p.nan_count, p.first_nan, p.variables);
  }

  void read(Component& component) {
    constexpr std::ptrdiff_t before_mean = 3;
    ComponentState state;
    int d = 0;
    std::vector<double> values;
    in_(state.weight, d, state.log_scale, values);
    Unpacker::require(d >= 0 && std::ssize(values) >= before_mean + d);
    const auto factor = values.begin() + before_mean + d;
    const auto inverse = factor + (values.end() - factor) / 2;
    state.mean.assign(factor - d, factor);
    state.factor.assign(factor, inverse);
    state.inverse.assign(inverse, values.end());
    component = Component(state);
  }

  void read(Outcome& outcome) {
    if (const auto mistake = next<std::string>(); !mistake.empty()) {
      outcome.failure = bad_input(mistake);
    }
    read(outcome.posteriors);
    if (const auto record = next<std::string>(); !record.empty()) {
      Reader inner(record, job_);
      job_ == Job::optimize ? inner(outcome.optimum) : inner(outcome.trials);
      inner.finish();
    }
    (*this)(outcome.draws, outcome.traces);
    if (!next<bool>()) return;
    Tempering& tempering = outcome.tempering.emplace();
    in_(tempering.inverse_temperatures, tempering.swap_rates, tempering.round_trips);
  }

  void read(Part& part) {
    for (auto count = next<std::uint64_t>(); count > 0; --count) {
      const auto group = next<std::uint64_t>();
      part.finished[group] = next<Outcome>();
    }
    in_(part.running, part.witness);
  }

  Unpacker in_;
  Job job_;
};

}  // namespace manychain::detail::version_1

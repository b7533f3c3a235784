#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <manychain/draws.hpp>
#include <manychain/export.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace manychain {

/// A statistic that is undefined is NaN.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

using Settings = std::vector<std::pair<std::string, std::string>>;

/// Why a run did not converge. docs/verdict.md gives the rules of each kind.
enum class ReasonKind {
  chains_disagree,
  still_drifting,
  stuck,
  possibly_improper,
  too_few_draws,
  not_finite,
  rounding,
  too_few_round_trips,
  out_of_time,
  bad_input,
  too_many_modes,
};

/// In the order of ReasonKind, which checkpoints store: a new kind goes last.
inline constexpr std::array<std::string_view, 11> reason_kind_names = {
    "chains disagree", "still drifting", "stuck",         "possibly improper",
    "too few draws",   "not finite",     "rounding",      "too few round trips",
    "out of time",     "bad input",      "too many modes"};

/// The words that a reason of this kind begins with, as `reason_kinds` has them in JSON.
constexpr std::string_view name_of(ReasonKind kind) {
  return reason_kind_names[static_cast<std::size_t>(kind)];
}

// A result lists its fields once, in `for_each_field`, which every writer follows. A checkpoint
// stores as many fields as its release had, so a new field goes last in its list. The library does
// not build if a member is left out, unless it is the record's `name` or `label`, or is counted in
// `members_not_in_json`.

struct VariableSummary {
  std::string name;
  double mean = undefined;
  double sd = undefined;
  double mcse_mean = undefined;
  double q025 = undefined;
  double q05 = undefined;
  double q50 = undefined;
  double q95 = undefined;
  double q975 = undefined;
  double ess = undefined;
  double rhat = undefined;
  double rhat_nested = undefined;
  /// Undefined, unless a tail is so heavy that `mean`, `sd` and `mcse_mean` are withheld: then its
  /// Pareto shape. `ess` and `rhat` are then those of the bulk of the stored draws.
  double tail_shape = undefined;

  [[nodiscard]] bool is_withheld() const { return tail_shape > 0; }

  static constexpr void for_each_field(auto visit) {
    visit("mean", &VariableSummary::mean);
    visit("sd", &VariableSummary::sd);
    visit("mcse_mean", &VariableSummary::mcse_mean);
    visit("q025", &VariableSummary::q025);
    visit("q05", &VariableSummary::q05);
    visit("q50", &VariableSummary::q50);
    visit("q95", &VariableSummary::q95);
    visit("q975", &VariableSummary::q975);
    visit("ess", &VariableSummary::ess);
    visit("rhat", &VariableSummary::rhat);
    visit("rhat_nested", &VariableSummary::rhat_nested);
    visit("tail_shape", &VariableSummary::tail_shape);
  }
};

/// What the chains of one group found. It is the whole answer for one seed and data set.
struct Posterior {
  std::uint64_t seed = 0;
  std::int64_t warmup = 0;  ///< steps per chain that were dropped
  std::int64_t steps = 0;   ///< steps per chain that were used
  double acceptance = undefined;
  bool converged = false;
  std::vector<std::string> reasons;  ///< why not, each as "kind: what was seen; what to try"
  std::int64_t nan_count = 0;        ///< proposals rejected because the log-density was NaN
  std::vector<double> first_nan;     ///< the first such point, in the order of `variables`
  std::vector<VariableSummary> variables;
  std::vector<ReasonKind> reason_kinds;  ///< one for each of `reasons`
  std::optional<std::int64_t> modes;     ///< those that hold mass; empty without a search

  static constexpr void for_each_field(auto visit) {
    visit("seed", &Posterior::seed);
    visit("warmup", &Posterior::warmup);
    visit("steps", &Posterior::steps);
    visit("acceptance", &Posterior::acceptance);
    visit("converged", &Posterior::converged);
    visit("reasons", &Posterior::reasons);
    visit("nan_count", &Posterior::nan_count);
    visit("first_nan", &Posterior::first_nan);
    visit("variables", &Posterior::variables);
    visit("reason_kinds", &Posterior::reason_kinds);
    visit("modes", &Posterior::modes);
  }

  /// Throws InputError if there is no such variable.
  [[nodiscard]] MANYCHAIN_API const VariableSummary& operator[](const std::string& name) const;
};

struct Seconds {
  double compile = 0;
  double warmup = 0;
  double sampling = 0;
  double host = 0;  ///< the part of warm-up and sampling spent tuning and judging
  double total = 0;

  static constexpr void for_each_field(auto visit) {
    visit("compile", &Seconds::compile);
    visit("warmup", &Seconds::warmup);
    visit("sampling", &Seconds::sampling);
    visit("host", &Seconds::host);
    visit("total", &Seconds::total);
  }
};

/// What every kind of run reports about itself.
struct RunInfo {
  std::string device;       ///< "cpu" or "cuda"
  std::string device_name;  ///< "NVIDIA H100", "2 threads, 8 lanes"
  std::int64_t chains = 0;  ///< per group
  Settings options;         ///< those that differ from their defaults
  double steps_per_second = undefined;
  Seconds seconds;
  std::vector<std::string> notes;  ///< advice that does not affect the verdict

  static constexpr void for_each_field(auto visit) {
    visit("device", &RunInfo::device);
    visit("device_name", &RunInfo::device_name);
    visit("chains", &RunInfo::chains);
    visit("options", &RunInfo::options);
    visit("steps_per_second", &RunInfo::steps_per_second);
    visit("seconds", &RunInfo::seconds);
    visit("notes", &RunInfo::notes);
  }
};

struct Tempering {
  std::vector<double> inverse_temperatures;  ///< from 1, the target, to 0, the reference
  std::vector<double> swap_rates;            ///< between neighbours
  std::int64_t round_trips = 0;              ///< over all chains

  static constexpr void for_each_field(auto visit) {
    visit("inverse_temperatures", &Tempering::inverse_temperatures);
    visit("swap_rates", &Tempering::swap_rates);
    visit("round_trips", &Tempering::round_trips);
  }
};

/// Draws in the memory of the device that made them: [variable][chain][draw].
struct DeviceDraws {
  std::shared_ptr<double> values;
  std::size_t chains = 0;
  std::size_t draws = 0;
};

struct SampleResult : Posterior, RunInfo {
  Draws draws;
  DeviceDraws device_draws;
  /// With Options::trace: a few chains from the first warm-up step to the last step.
  Draws trace;
  std::optional<Tempering> tempering;

  static constexpr int members_not_in_json = 3;  ///< the three kinds of draws
  static constexpr void for_each_field(auto visit) {
    RunInfo::for_each_field(visit);
    Posterior::for_each_field(visit);
    visit("tempering", &SampleResult::tempering);
  }
};

struct GroupedResult : RunInfo {
  struct Group : Posterior {
    std::string label;
  };

  std::string column;
  std::vector<Group> groups;

  /// Whether every group did.
  [[nodiscard]] bool converged() const {
    for (const Group& group : groups) {
      if (!group.converged) return false;
    }
    return true;
  }

  static constexpr void for_each_field(auto visit) {
    RunInfo::for_each_field(visit);
    visit("by", &GroupedResult::column);
    visit("converged", &GroupedResult::converged);
    visit("groups", &GroupedResult::groups);
  }
};

struct CalibrateResult : RunInfo {
  struct Replicate {
    std::uint64_t seed = 0;
    double acceptance = undefined;
    double esjd = undefined;
    std::vector<double> ess_per_step;  ///< in the order of `parameters`

    static constexpr void for_each_field(auto visit) {
      visit("seed", &Replicate::seed);
      visit("acceptance", &Replicate::acceptance);
      visit("esjd", &Replicate::esjd);
      visit("ess_per_step", &Replicate::ess_per_step);
    }
  };

  struct Row {
    double step_size = undefined;
    double acceptance = undefined;
    double acceptance_se = undefined;
    double esjd = undefined;
    double esjd_se = undefined;
    double ess_per_step = undefined;  ///< of the worst parameter
    double ess_per_step_se = undefined;
    std::string remark;  ///< "", "too small", "too large" or "stuck"
    std::vector<Replicate> replicates;
    /// With Options::trace: every step of a few chains that were started far from the mode.
    Draws trace;

    static constexpr int members_not_in_json = 2;  ///< `replicates` and `trace`
    static constexpr void for_each_field(auto visit) {
      visit("step_size", &Row::step_size);
      visit("acceptance", &Row::acceptance);
      visit("acceptance_se", &Row::acceptance_se);
      visit("esjd", &Row::esjd);
      visit("esjd_se", &Row::esjd_se);
      visit("ess_per_step", &Row::ess_per_step);
      visit("ess_per_step_se", &Row::ess_per_step_se);
      visit("remark", &Row::remark);
    }
  };

  struct Best {
    double step_size = undefined;
    double low = undefined;  ///< with `high`, a 95% interval
    double high = undefined;
    bool at_edge = false;  ///< the optimum may lie outside the grid

    static constexpr void for_each_field(auto visit) {
      visit("step_size", &Best::step_size);
      visit("low", &Best::low);
      visit("high", &Best::high);
      visit("at_edge", &Best::at_edge);
    }
  };

  std::uint64_t seed = 0;
  std::int64_t steps = 0;
  bool preconditioned = false;
  std::vector<std::string> parameters;
  std::vector<Row> rows;
  Best best;

  static constexpr int members_not_in_json = 1;  ///< `parameters`
  static constexpr void for_each_field(auto visit) {
    RunInfo::for_each_field(visit);
    visit("seed", &CalibrateResult::seed);
    visit("steps", &CalibrateResult::steps);
    visit("preconditioned", &CalibrateResult::preconditioned);
    visit("rows", &CalibrateResult::rows);
    visit("best", &CalibrateResult::best);
  }
};

struct StudyResult : RunInfo {
  struct Variable {
    std::string name;
    double mean = undefined;
    double sd_of_means = undefined;
    double mean_mcse = undefined;
    double rhat_median = undefined;
    double rhat_q05 = undefined;
    double rhat_q95 = undefined;
    double bias = undefined;  ///< this and the next two need a truth
    double rmse = undefined;
    double coverage = undefined;
    double withheld_fraction = undefined;  ///< of the replicates, which the means above leave out

    static constexpr void for_each_field(auto visit) {
      visit("mean", &Variable::mean);
      visit("sd_of_means", &Variable::sd_of_means);
      visit("mean_mcse", &Variable::mean_mcse);
      visit("rhat_median", &Variable::rhat_median);
      visit("rhat_q05", &Variable::rhat_q05);
      visit("rhat_q95", &Variable::rhat_q95);
      visit("bias", &Variable::bias);
      visit("rmse", &Variable::rmse);
      visit("coverage", &Variable::coverage);
      visit("withheld_fraction", &Variable::withheld_fraction);
    }
  };

  struct Row {
    Settings settings;
    std::int64_t steps = 0;
    double converged_fraction = undefined;
    std::vector<Variable> variables;
    std::vector<Posterior> replicates;

    static constexpr int members_not_in_json = 1;  ///< `replicates`
    static constexpr void for_each_field(auto visit) {
      visit("settings", &Row::settings);
      visit("steps", &Row::steps);
      visit("converged_fraction", &Row::converged_fraction);
      visit("variables", &Row::variables);
    }
  };

  std::uint64_t seed = 0;
  std::vector<Row> rows;  ///< by setting, then in the order of StudyOptions::at

  static constexpr void for_each_field(auto visit) {
    RunInfo::for_each_field(visit);
    visit("seed", &StudyResult::seed);
    visit("rows", &StudyResult::rows);
  }
};

struct OptimizeResult : RunInfo {
  std::uint64_t seed = 0;
  std::vector<std::pair<std::string, double>> mode;
  double log_density = undefined;    ///< constants included, no Jacobian
  std::int64_t chains_agreeing = 0;  ///< those that ended at the same optimum

  static constexpr void for_each_field(auto visit) {
    RunInfo::for_each_field(visit);
    visit("seed", &OptimizeResult::seed);
    visit("mode", &OptimizeResult::mode);
    visit("log_density", &OptimizeResult::log_density);
    visit("chains_agreeing", &OptimizeResult::chains_agreeing);
  }
};

}  // namespace manychain

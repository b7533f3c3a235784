#pragma once

#include <cstdint>
#include <manychain/draws.hpp>
#include <manychain/export.hpp>
#include <manychain/results.hpp>
#include <optional>
#include <string>
#include <vector>

namespace manychain {

struct DiagnoseOptions {
  /// For nested R-hat: this many sets of consecutive chains, each of which shared a start.
  std::optional<std::int64_t> superchains{};
  std::optional<int> threads{};
};

struct VariableDiagnosis {
  std::string name;
  double mean = undefined;
  double sd = undefined;
  double q05 = undefined;
  double q50 = undefined;
  double q95 = undefined;
  double rhat = undefined;
  double rhat_basic = undefined;
  double ess_bulk = undefined;
  double ess_tail = undefined;
  double ess_mean = undefined;
  double mcse_mean = undefined;
  double rhat_nested = undefined;
  std::vector<std::string> notes;  ///< why a statistic is undefined; which chains are frozen

  static constexpr void for_each_field(auto visit) {
    visit("mean", &VariableDiagnosis::mean);
    visit("sd", &VariableDiagnosis::sd);
    visit("q05", &VariableDiagnosis::q05);
    visit("q50", &VariableDiagnosis::q50);
    visit("q95", &VariableDiagnosis::q95);
    visit("rhat", &VariableDiagnosis::rhat);
    visit("rhat_basic", &VariableDiagnosis::rhat_basic);
    visit("ess_bulk", &VariableDiagnosis::ess_bulk);
    visit("ess_tail", &VariableDiagnosis::ess_tail);
    visit("ess_mean", &VariableDiagnosis::ess_mean);
    visit("mcse_mean", &VariableDiagnosis::mcse_mean);
    visit("rhat_nested", &VariableDiagnosis::rhat_nested);
    visit("notes", &VariableDiagnosis::notes);
  }
};

struct Diagnosis {
  std::size_t chains = 0;
  std::size_t draws = 0;
  std::vector<VariableDiagnosis> variables;

  static constexpr void for_each_field(auto visit) {
    visit("chains", &Diagnosis::chains);
    visit("draws", &Diagnosis::draws);
    visit("variables", &Diagnosis::variables);
  }
};

/// Convergence diagnostics for draws from any sampler.
MANYCHAIN_API Diagnosis diagnose(const Draws& draws, const DiagnoseOptions& options = {});

}  // namespace manychain

#pragma once

#include <span>
#include <vector>

namespace manychain::detail {

/// The temperatures of parallel tempering, with the Gaussian reference at their hot end.
struct Ladder {
  Ladder() = default;
  /// For a target whose known mode has this centre and these sds.
  Ladder(int rungs, std::span<const double> centre, std::span<const double> sd);

  /// Moves the rungs so that all neighbours would reject swaps equally often (Syed et al. 2022),
  /// and scales each rung's step towards `best_acceptance`.
  void tune(std::span<const double> swap_rates, std::span<const double> acceptance,
            double best_acceptance);

  [[nodiscard]] bool empty() const { return levels.empty(); }
  [[nodiscard]] std::vector<double> inverse_temperatures() const;
  /// As launch::LadderLayout.
  [[nodiscard]] std::vector<double> record() const;

  std::vector<double> reference;  ///< centre, then reciprocal widths
  /// A rung's level is the log of its precision over the target's, were the target Gaussian: from
  /// 0 down to this.
  double log_floor = 0;
  std::vector<double> levels, log_scales;
};

/// The factor on a random walk's step that takes its acceptance rate from `seen` to `wanted`.
double step_correction(double seen, double wanted);

}  // namespace manychain::detail

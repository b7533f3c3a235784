#pragma once

#include <manychain/results.hpp>
#include <optional>
#include <string>
#include <vector>

#include "tuning/component.hpp"
#include "verdict/reasons.hpp"

namespace manychain::detail {

/// What one seed's chains did at one step size.
struct Trial {
  double acceptance = 0, squared_jump = 0;
  /// For each parameter: the mean of the chains' means, the mean square of their distances from
  /// it, and the mean square of the draws' distances from their own chain's mean.
  std::vector<double> means, between, within;
};

struct Trials {
  std::vector<Trial> trials;          ///< fewer than the step sizes if time ran out
  std::vector<WordedReason> reasons;  ///< why the chains may not have been stationary
  Mixture shape;                      ///< of a shaped move
};

struct Optimum {
  std::vector<double> variables;
  double log_density = -HUGE_VAL;
  std::int64_t chains_agreeing = 0;
  std::vector<std::string> notes;
};

/// What a group has found. Each strategy fills its own fields.
struct Outcome {
  std::optional<WordedReason> failure{};  ///< why it has nothing else
  std::vector<Posterior> posteriors{};    ///< one for each run length
  Draws draws{};
  std::vector<Draws> traces{};
  std::optional<Tempering> tempering{};
  Trials trials{};
  Optimum optimum{};
  DeviceDraws device_draws{};  ///< never stored
};

}  // namespace manychain::detail

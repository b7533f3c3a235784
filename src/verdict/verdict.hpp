#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "tuning/modes.hpp"
#include "verdict/reasons.hpp"
#include "verdict/reducer.hpp"

namespace manychain::detail {

/// Vehtari et al. (2021).
inline constexpr double usual_rhat_limit = 1.01;

/// Everything that a rule may look at.
struct Measured {
  const Plan& plan;
  int steps = 0;
  CounterTotals accepted{};
  std::vector<ChannelSummary> channels{};
  double rhat_limit = usual_rhat_limit;

  /// The most steps in a row that any chain has rejected, and the steps in which it was looked for.
  double longest_hold = 0, watched_steps = 0;

  Positions positions{};
  const Component* shape = nullptr;  ///< of a tuned move
  const FoundModes* found = nullptr;
  const Mixture* mixture = nullptr;  ///< as tuned, if there was a search
  /// As BoundTarget::constrain.
  std::function<std::vector<double>(std::span<const double>)> parameters_at{};
  /// The log-density as the host computes it, if it can.
  std::function<std::optional<double>(std::span<const double>)> in_double{};
  /// As BoundTarget::host_variables.
  std::function<std::vector<double>(std::span<const double>)> variables_in_double{};
  std::span<const double> variables_at_positions{};  ///< as in Observation
  std::optional<Plateau> plateau{};

  // For `conclude`.
  std::vector<int> runaways{};
  double round_trips = 0;
  std::optional<std::int64_t> out_of_time_after{};  ///< steps

  [[nodiscard]] double acceptance() const { return accepted.sum / plan.chains / steps; }
};

struct Verdict {
  std::vector<Reason> reasons{};
  /// How many times longer the run must be for its R-hat, and for its ESS.
  double rhat_factor = 0, ess_factor = 0;
  bool needs_new_round = false;  ///< what was recorded is not from one stationary distribution
  bool is_hopeless = false;      ///< no number of steps would help

  /// Nothing is wrong, but perhaps the ESS.
  [[nodiscard]] bool is_sound() const { return !needs_new_round && rhat_factor <= 1; }
  template <class Which>
  [[nodiscard]] bool has() const {
    return std::ranges::any_of(reasons,
                               [](const Reason& r) { return holds_alternative<Which>(r); });
  }
};

/// Applies the rules that every round must pass. docs/verdict.md explains each.
Verdict judge(const Measured& run);

/// Adds the rules that no further round could change, for a run that is over.
void conclude(const Measured& run, Verdict& verdict);

std::vector<WordedReason> word(const Verdict& verdict, const Measured& run);

}  // namespace manychain::detail

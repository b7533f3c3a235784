#pragma once

#include <manychain/results.hpp>
#include <string>
#include <variant>
#include <vector>

#include "plan/leg.hpp"
#include "plan/plan.hpp"

// What a rule can find, as numbers. wording.cpp alone turns them into sentences, and no code reads
// those. A channel is numbered as in launch::Layout.
namespace manychain::detail {
namespace reason {

using Kind = ReasonKind;

struct NotFinite {
  static constexpr Kind kind = Kind::not_finite;
  int channel;
};
struct Stuck {
  static constexpr Kind kind = Kind::stuck;
  int channel;
  bool never_moves;
};
struct StillChain {
  static constexpr Kind kind = Kind::stuck;
  int chain;
};
struct LongHold {
  static constexpr Kind kind = Kind::stuck;
  int channel;
  double hold, steps;
};
struct Drifting {
  static constexpr Kind kind = Kind::still_drifting;
  int channel;
  double first_half, second_half, standard_errors;
};
struct Spreading {
  static constexpr Kind kind = Kind::possibly_improper;
  std::vector<int> coordinates;
};
struct ScaleLost {
  static constexpr Kind kind = Kind::still_drifting;
  int coordinate;
};
struct NeverFalls {
  static constexpr Kind kind = Kind::possibly_improper;
  Plateau plateau;
};
struct AtEndOfRange {
  static constexpr Kind kind = Kind::rounding;
  int coordinate;
};
struct SuperchainsDiffer {
  static constexpr Kind kind = Kind::chains_disagree;
  int channel;
  double rhat_nested;
};
struct HighRhat {
  static constexpr Kind kind = Kind::chains_disagree;
  int channel;
  double rhat, limit;
};
struct LoneChain {
  static constexpr Kind kind = Kind::chains_disagree;
  int channel, chain;
  double sds;
};
struct RhatWantsSteps {
  static constexpr Kind kind = Kind::too_few_draws;
  int channel;
  double rhat, limit, steps;
};
struct TooShortForRhat {
  static constexpr Kind kind = Kind::too_few_draws;
  int steps;
};
struct LowEss {
  static constexpr Kind kind = Kind::too_few_draws;
  int channel;
  double ess;
};
struct NoEss {
  static constexpr Kind kind = Kind::too_few_draws;
};
struct Unresolved {
  static constexpr Kind kind = Kind::rounding;
  int coordinate;
  double sd, size;
};
struct UnresolvedQuantity {
  static constexpr Kind kind = Kind::rounding;
  int channel;
  double size;
};
struct NoisyInSingle {
  static constexpr Kind kind = Kind::rounding;
  double size, error;
};
struct RejectedInSingle {
  static constexpr Kind kind = Kind::rounding;
};
struct HugeLogDensity {
  static constexpr Kind kind = Kind::rounding;
  double size;
};
struct Rough {
  static constexpr Kind kind = Kind::rounding;
  int coordinate;
};
struct FewRoundTrips {
  static constexpr Kind kind = Kind::too_few_round_trips;
  double trips;
};
struct TooManyModes {
  static constexpr Kind kind = Kind::too_many_modes;
  int found;
};
struct WalkBetweenModes {
  static constexpr Kind kind = Kind::chains_disagree;
  int modes;
};
struct UnreachedMode {
  static constexpr Kind kind = Kind::chains_disagree;
};
struct OutOfTime {
  static constexpr Kind kind = Kind::out_of_time;
  std::int64_t steps;
};

using Any = std::variant<NotFinite, Stuck, StillChain, LongHold, Drifting, Spreading, ScaleLost,
                         NeverFalls, AtEndOfRange, SuperchainsDiffer, HighRhat, LoneChain,
                         RhatWantsSteps, TooShortForRhat, LowEss, NoEss, Unresolved,
                         UnresolvedQuantity, NoisyInSingle, RejectedInSingle, HugeLogDensity, Rough,
                         FewRoundTrips, TooManyModes, WalkBetweenModes, UnreachedMode, OutOfTime>;

}  // namespace reason

using Reason = reason::Any;

inline ReasonKind kind_of(const Reason& reason) {
  return std::visit([](const auto& one) { return one.kind; }, reason);
}

/// A reason as a user gets it.
struct WordedReason {
  ReasonKind kind{};
  std::string text;  ///< "kind: what was seen; what to try"
};

/// The advice depends on the options, and on the run's acceptance rate.
WordedReason word(const Reason& reason, const Plan& plan, double acceptance);

/// The reasons of groups that never ran.
WordedReason bad_input(std::string_view mistake);
WordedReason never_began();

inline void add_reason(Posterior& posterior, WordedReason reason) {
  posterior.reason_kinds.push_back(reason.kind);
  posterior.reasons.push_back(std::move(reason.text));
}

}  // namespace manychain::detail

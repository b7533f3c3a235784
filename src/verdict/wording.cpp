#include <fmt/format.h>

#include "verdict/reasons.hpp"

namespace manychain::detail {
namespace {

/// For each reason, "what was seen; what to try".
class Wording {
 public:
  Wording(const Plan& plan, double acceptance) : plan_(plan), acceptance_(acceptance) {}

  std::string operator()(const reason::NotFinite& r) const {
    return fmt::format(
        "{} was NaN or too large to square in some draws; check its formula, and that it is set on "
        "every path through the model",
        channel(r.channel));
  }

  std::string operator()(const reason::Stuck& r) const {
    const std::string remedy =
        plan_.move == Move::custom
            ? "check that the proposal moves every coordinate, by steps that can be accepted"
        : plan_.step_size
            ? fmt::format("--step-size {} is too {}: change it, or leave it out", *plan_.step_size,
                          acceptance_ < 0.5 ? "large" : "small")
            : advice("check the model for a support that is nearly a point, or give --init");
    return fmt::format("{} {} moves, with {:.2g}% of steps accepted; {}", channel(r.channel),
                       r.never_moves ? "never" : "hardly", 100 * acceptance_, remedy);
  }

  std::string operator()(const reason::StillChain& r) const {
    return fmt::format(
        "chain {} never moved in {}, while others accepted {:.0f}% of their steps; {}", r.chain,
        channel(0), 100 * acceptance_,
        advice(
            "reparameterise, since the posterior is far narrower in some places than in others"));
  }

  std::string operator()(const reason::LongHold& r) const {
    return fmt::format(
        "a chain stood still for {:.0f} steps, against a run of {:.0f}, so part of the posterior "
        "of {} is too narrow for the move and may be missed; reparameterise (a funnel wants a "
        "non-centred form), or use more chains and steps",
        r.hold, r.steps, channel(r.channel));
  }

  std::string operator()(const reason::Drifting& r) const {
    return fmt::format(
        "the mean of {} went from {:.6g} in the first half of the run to {:.6g} in the second "
        "({:.1f} standard errors); {}",
        channel(r.channel), r.first_half, r.second_half, r.standard_errors,
        advice("raise --max-steps, or start nearer with --init"));
  }

  std::string operator()(const reason::Spreading& r) const {
    constexpr std::size_t most_named = 6;
    std::vector<std::string_view> names;
    for (const int j : r.coordinates) {
      if (names.size() < most_named) names.emplace_back(coordinate(j));
    }
    const bool is_one = r.coordinates.size() == 1;
    return fmt::format(
        "{}{} keep{} spreading, so nothing in the model may pin {} down; give {} a proper prior{}",
        fmt::join(names, ", "), r.coordinates.size() > names.size() ? " and others" : "",
        is_one ? "s" : "", is_one ? "it" : "them", is_one ? "it" : "each",
        plan_.step_size ? ", or try a larger step" : "");
  }

  std::string operator()(const reason::ScaleLost& r) const {
    return fmt::format(
        "the steps of {} grew by many orders of magnitude in warm-up without settling; check its "
        "prior, rescale it, or start nearer with --init",
        coordinate(r.coordinate));
  }

  std::string operator()(const reason::NeverFalls& r) const {
    const auto [j, sign] = r.plateau;
    const char* const limit = plan_.info().coordinates[j].is_transformed ? "an end of its range"
                              : sign > 0                                 ? "+infinity"
                                                                         : "-infinity";
    return fmt::format(
        "{} can go to {} while the density falls too slowly to integrate, so infinite mass lies "
        "there, even if no chain reaches it; give it a proper prior",
        coordinate(j), limit);
  }

  std::string operator()(const reason::AtEndOfRange& r) const {
    return fmt::format(
        "{} comes as near to a bound, or to infinity, as {} precision can hold, so mass beyond "
        "that is lost; give it a prior with less weight there",
        coordinate(r.coordinate), is_single() ? "single" : "double");
  }

  std::string operator()(const reason::SuperchainsDiffer& r) const {
    return fmt::format("superchains remember their starts in {} (nested R-hat {:.4f}); {}",
                       channel(r.channel), r.rhat_nested, advice_on_mixing());
  }

  std::string operator()(const reason::HighRhat& r) const {
    return fmt::format("R-hat of {} is {:.3f}, and must be below {}; {}", channel(r.channel),
                       r.rhat, r.limit, advice_on_mixing());
  }

  std::string operator()(const reason::LoneChain& r) const {
    return fmt::format(
        "chain {} stayed {:.0f} sds from the others in {}, perhaps in another mode; try "
        "--temperatures, or --init near that mode",
        r.chain, r.sds, channel(r.channel));
  }

  std::string operator()(const reason::RhatWantsSteps& r) const {
    return fmt::format("R-hat of {} is {:.3f}, and must be below {}; use about --steps {:.0f}",
                       channel(r.channel), r.rhat, r.limit, r.steps);
  }

  std::string operator()(const reason::TooShortForRhat& r) const {
    return fmt::format("{} step{} per chain cannot show whether {} has converged; run longer",
                       r.steps, r.steps == 1 ? "" : "s", channel(0));
  }

  std::string operator()(const reason::LowEss& r) const {
    return fmt::format("the ESS of {} is {:.0f}, and {:.0f} is wanted; use more --chains or {}",
                       channel(r.channel), r.ess, plan_.least_ess,
                       plan_.lengths.empty() ? "raise --max-steps" : "--steps");
  }

  std::string operator()(const reason::NoEss&) const {
    return fmt::format("the ESS of {} cannot be estimated; run longer", channel(0));
  }

  std::string operator()(const reason::Unresolved& r) const {
    if (plan_.info().coordinates[r.coordinate].is_transformed) {
      return fmt::format(
          "{} varies too little beside its bounds, or its own size, for {} precision to resolve; "
          "{}remove a bound that is far away, or centre it in the model",
          coordinate(r.coordinate), is_single() ? "single" : "double",
          is_single() ? "use --precision double, " : "");
    }
    return fmt::format(
        "{} varies by about {:.2g} around {:.6g}, which {} precision cannot resolve; {}centre it "
        "in the model",
        coordinate(r.coordinate), r.sd, r.size, is_single() ? "single" : "double",
        is_single() ? "use --precision double, or " : "");
  }

  std::string operator()(const reason::UnresolvedQuantity& r) const {
    return fmt::format(
        "{}, near {:.6g}, varies by less than {} precision can resolve in its formula; {}take the "
        "large constant out of it",
        channel(r.channel), r.size, is_single() ? "single" : "double",
        is_single() ? "use --precision double, or " : "");
  }

  std::string operator()(const reason::NoisyInSingle& r) const {
    return fmt::format(
        "in single precision the log-density, near {:.3g} in size, is off by {:.2g}, which would "
        "bias the result; use --precision double",
        r.size, r.error);
  }

  std::string operator()(const reason::RejectedInSingle&) const {
    return "in single precision the log-density is NaN or -infinity at points where in double it "
           "is not, which would bias the result; use --precision double";
  }

  std::string operator()(const reason::HugeLogDensity& r) const {
    return fmt::format(
        "the log-density is beyond {:.3g} in size, where double precision cannot resolve its "
        "changes; take the constant out of it, or start nearer",
        r.size);
  }

  std::string operator()(const reason::Rough& r) const {
    return fmt::format(
        "the log-density jumps at the least change of {}, so the chains are following rounding "
        "errors; rewrite terms that cancel at extreme values, or bound the parameter",
        coordinate(r.coordinate));
  }

  std::string operator()(const reason::FewRoundTrips& r) const {
    return fmt::format(
        "replicas crossed the ladder {} times, so other modes may be missed; use more than "
        "--temperatures {}, or a longer --warmup",
        r.trips, plan_.rungs);
  }

  std::string operator()(const reason::TooManyModes& r) const {
    return fmt::format(
        "the search found {} separate modes, and there are more than it can find and weigh; if "
        "they are copies of one another, remove the symmetry with ordered() or a bound, and "
        "otherwise narrow the priors, or use --temperatures with --no-search",
        r.found);
  }

  std::string operator()(const reason::UnreachedMode&) const {
    return "the search found a mode that holds mass, and the chains do not reach it; use "
           "--temperatures, or sample each mode by itself with a bound";
  }

  std::string operator()(const reason::WalkBetweenModes& r) const {
    return fmt::format(
        "the posterior has {} separate modes, which a random walk cannot weigh; use --move auto, "
        "or --temperatures",
        r.modes);
  }

  std::string operator()(const reason::OutOfTime& r) const {
    return fmt::format(
        "the run was ended after {} steps; raise --max-time, or add --checkpoint to resume",
        r.steps);
  }

 private:
  [[nodiscard]] bool is_single() const { return plan_.precision == Precision::single; }

  [[nodiscard]] const std::string& coordinate(int j) const {
    return plan_.info().coordinates[j].name;
  }

  [[nodiscard]] std::string channel(int index) const {
    const launch::Layout layout = plan_.layout();
    if (index < plan_.variables) return plan_.info().variables[index];
    if (index == layout.log_density_channel()) return "the log-density";
    return "the spread of " + coordinate(index - layout.spread_channel(0));
  }

  /// An option that the user has fixed is the first thing to change.
  [[nodiscard]] std::string advice(const char* when_automatic) const {
    constexpr double timid_acceptance =
        0.9;  // a walk then has under a third of its best efficiency
    if (!plan_.step_size) {
      return plan_.warmup ? "lengthen --warmup and --steps, or leave them out" : when_automatic;
    }
    if (acceptance_ > timid_acceptance && plan_.move != Move::custom) {
      return fmt::format(
          "{:.1f}% of steps are accepted, so --step-size {} is too small: raise it, or leave it "
          "out",
          100 * acceptance_, *plan_.step_size);
    }
    return "run longer, or leave out --step-size so that the proposal is tuned";
  }

  [[nodiscard]] std::string advice_on_mixing() const {
    return advice(
        "reparameterise (a funnel wants a non-centred form), use --temperatures for separate "
        "modes, or raise --max-steps");
  }

  const Plan& plan_;
  double acceptance_;
};

WordedReason under_kind(ReasonKind kind, std::string_view rest) {
  return {kind, fmt::format("{}: {}", name_of(kind), rest)};
}

}  // namespace

WordedReason word(const Reason& reason, const Plan& plan, double acceptance) {
  return under_kind(kind_of(reason), std::visit(Wording(plan, acceptance), reason));
}

WordedReason bad_input(std::string_view mistake) {
  return under_kind(ReasonKind::bad_input, mistake);
}

WordedReason never_began() {
  return under_kind(ReasonKind::out_of_time,
                    "the run ended before this part of it began; raise --max-time, or add "
                    "--checkpoint to resume");
}

}  // namespace manychain::detail

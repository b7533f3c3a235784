#include "verdict/verdict.hpp"

#include <cmath>

#include "verdict/precision.hpp"
#include "verdict/reach.hpp"

namespace manychain::detail {
namespace {

/// Two draws in each half are the fewest that give a variance.
constexpr int fewest_draws = 4;
/// The classic limit (Gelman et al. 2013). Above it, a longer run alone is unlikely to help.
constexpr double gross_rhat = 1.1;

/// R-hat^2 - 1 falls as 1 / steps.
double steps_factor(double rhat, double limit) { return (rhat * rhat - 1) / (limit * limit - 1); }

/// It may be a rare event, whose chain means are too far from normal for some rules.
bool is_derived(const Plan& plan, int channel) {
  return channel >= plan.info().parameters && channel < plan.variables;
}

/// The channel that most exceeds `limit`, if any; a variable is named before a check.
template <class Score>
std::optional<int> worst(const Measured& run, double limit, Score score) {
  std::optional<int> found;
  for (int c = 0; c < std::ssize(run.channels) && !(found && c == run.plan.variables); ++c) {
    if (score(c) > (found ? score(*found) : limit)) found = c;
  }
  return found;
}

template <class Test>
std::optional<int> first_of(int count, Test test) {
  for (int c = 0; c < count; ++c) {
    if (test(c)) return c;
  }
  return std::nullopt;
}

void check_finite(const Measured& run, Verdict& verdict) {
  const auto c = first_of(run.plan.variables, [&](int i) {
    return !std::isfinite(run.channels[i].within_variance) && !run.channels[i].has_heavy_tail();
  });
  if (!c) return;
  verdict.reasons.emplace_back(reason::NotFinite{*c});
  verdict.needs_new_round = true;
  verdict.rhat_factor = HUGE_VAL;
}

void check_stuck(const Measured& run, Verdict& verdict) {
  constexpr double least_acceptance = 0.01;  // a twentieth of the best rate
  const TargetInfo& info = run.plan.info();
  const auto still = first_of(info.parameters, [&](int i) {
    return run.channels[i].draws >= fewest_draws && run.channels[i].within_variance == 0 &&
           std::ranges::count(info.fixed_parameters, i) == 0;
  });
  const auto slow = worst(run, gross_rhat, [&](int i) { return run.channels[i].rhat; });
  if (!still && !(slow && run.acceptance() < least_acceptance)) return;
  verdict.reasons.emplace_back(
      reason::Stuck{.channel = still ? *still : *slow, .never_moves = still.has_value()});
  verdict.needs_new_round = true;
  verdict.rhat_factor = still ? HUGE_VAL : steps_factor(run.channels[*slow].rhat, usual_rhat_limit);
}

/// Coordinates that diffuse while the log-density stays level.
std::vector<int> spreading_coordinates(const Measured& run) {
  // Empirical: well short of free diffusion, which widens by 1.8 from half to half.
  constexpr double least_widening = 1.1, least_rhat = 1.2;
  const launch::Layout layout = run.plan.layout();
  const double limit = run.plan.drift_limit;
  std::vector<int> spreading;
  if (!(std::abs(run.channels[layout.log_density_channel()].drift) < limit)) return spreading;
  for (int j = 0; j < run.plan.dimension; ++j) {
    const ChannelSummary& spread = run.channels[layout.spread_channel(j)];
    if (spread.drift > limit && spread.second_half > least_widening * spread.first_half &&
        spread.rhat > least_rhat) {
      spreading.push_back(j);
    }
  }
  return spreading;
}

/// Coordinates that spread may only be very wide. The probe tells which, unless they are tied to
/// each other in a direction that it cannot follow.
bool may_be_improper(const Measured& run, std::span<const int> spreading) {
  constexpr double least_tie = 10;  // a coordinate's sd, over its sd when the others are held still
  if (run.plateau || run.plan.move == Move::custom) return true;
  if (run.shape == nullptr) return spreading.size() > 1;
  return std::ranges::any_of(spreading, [&](int j) {
    return run.shape->marginal_sd(j) > least_tie * run.shape->conditional_sd(j);
  });
}

void check_drift(const Measured& run, Verdict& verdict) {
  const auto c =
      worst(run, run.plan.drift_limit, [&](int i) { return std::abs(run.channels[i].drift); });
  if (!c) return;
  verdict.needs_new_round = true;
  if (std::vector<int> spreading = spreading_coordinates(run);
      !spreading.empty() && may_be_improper(run, spreading)) {
    verdict.reasons.emplace_back(reason::Spreading{std::move(spreading)});
  }
  const ChannelSummary& channel = run.channels[*c];
  verdict.reasons.emplace_back(reason::Drifting{.channel = *c,
                                                .first_half = channel.first_half,
                                                .second_half = channel.second_half,
                                                .standard_errors = std::abs(channel.drift)});
}

void check_superchains(const Measured& run, Verdict& verdict) {
  const auto c = worst(run, run.plan.nested_limit, [&](int i) {
    return is_derived(run.plan, i) ? 0 : run.channels[i].nested_f;
  });
  if (!c) return;
  verdict.reasons.emplace_back(
      reason::SuperchainsDiffer{.channel = *c, .rhat_nested = run.channels[*c].rhat_nested});
  verdict.needs_new_round = true;
}

void check_rhat(const Measured& run, Verdict& verdict) {
  constexpr double growth_when_too_short = 4;  // the most by which a round grows
  constexpr double margin_in_advice = 1.5;     // since R-hat is itself noisy
  // Superchains take this rule's place, unless they all have one start and so could not disagree.
  if (run.plan.superchains > 0 && run.plan.starts.points != 1) return;
  if (run.channels[0].draws < fewest_draws || std::isnan(run.channels[0].first_half)) {
    verdict.reasons.emplace_back(reason::TooShortForRhat{run.steps});
    verdict.rhat_factor = growth_when_too_short;
    return;
  }
  const double limit = run.rhat_limit;
  const auto c = worst(run, limit, [&](int i) { return run.channels[i].rhat; });
  if (!c) return;
  for (const ChannelSummary& channel : run.channels) {
    verdict.rhat_factor = std::fmax(verdict.rhat_factor, steps_factor(channel.rhat, limit));
  }
  const double rhat = run.channels[*c].rhat;
  if (rhat > gross_rhat || run.plan.lengths.empty()) {
    verdict.reasons.emplace_back(reason::HighRhat{.channel = *c, .rhat = rhat, .limit = limit});
  } else {
    const double steps = std::ceil(margin_in_advice * verdict.rhat_factor) * run.steps;
    verdict.reasons.emplace_back(
        reason::RhatWantsSteps{.channel = *c, .rhat = rhat, .limit = limit, .steps = steps});
  }
}

/// In a shorter run, one chain's means say little.
constexpr int fewest_steps_to_single_out = 64;

/// R-hat averages over chains, so among thousands it misses one that has found another mode.
void check_lone_chain(const Measured& run, Verdict& verdict) {
  constexpr double most_sds = 6;  // one normal draw in 500 million
  if (run.steps < fewest_steps_to_single_out || !verdict.reasons.empty()) return;
  const auto c = worst(run, most_sds,
                       [&](int i) { return is_derived(run.plan, i) ? 0 : run.channels[i].apart; });
  if (!c) return;
  const ChannelSummary& channel = run.channels[*c];
  verdict.reasons.emplace_back(
      reason::LoneChain{.channel = *c, .chain = channel.apart_chain, .sds = channel.apart});
  verdict.needs_new_round = true;
}

void check_still_chain(const Measured& run, Verdict& verdict) {
  constexpr double fewest_acceptances =
      100;  // of the usual chain, beside which none is no accident
  if (!verdict.reasons.empty() || run.accepted.first_zero < 0 ||
      !(run.acceptance() * run.steps > fewest_acceptances)) {
    return;
  }
  verdict.reasons.emplace_back(reason::StillChain{static_cast<int>(run.accepted.first_zero)});
  verdict.needs_new_round = true;
}

void check_ess(const Measured& run, Verdict& verdict) {
  const Plan& plan = run.plan;
  const auto shortfall = [&](double wanted) {
    return [&, wanted](int i) {
      const ChannelSummary& channel = run.channels[i];
      return i < plan.variables ? std::min(wanted, channel.most_wanted_ess) / channel.ess : 0;
    };
  };
  if (const auto c = worst(run, 0, shortfall(plan.ess)))
    verdict.ess_factor = shortfall(plan.ess)(*c);
  if (!verdict.reasons.empty()) return;
  if (const auto c = worst(run, 1, shortfall(plan.least_ess))) {
    verdict.reasons.emplace_back(reason::LowEss{.channel = *c, .ess = run.channels[*c].ess});
  } else if (verdict.ess_factor == 0) {
    verdict.reasons.emplace_back(reason::NoEss{});
  }
}

/// A place that holds a chain for long is as slow to enter as to leave, so its neighbours that are
/// slower still have not been entered at all. R-hat cannot see mass that every chain has missed.
/// That mass is a few times the hold's share of all steps, and must be small beside the error bars.
void check_holds(const Measured& run, Verdict& verdict) {
  // Empirical: they refuse Neal's funnel, and pass the non-centred eight schools.
  constexpr double harmless_hold = 128, harmless_hold_per_coordinate = 2;
  constexpr double most_of_run = 0.25, most_of_error = 0.1;
  const Plan& plan = run.plan;
  const double hold = run.longest_hold;
  if (plan.rungs > 1 ||
      hold <= std::max(harmless_hold, harmless_hold_per_coordinate * plan.dimension)) {
    return;
  }
  int slowest = 0;
  for (int i = 0; i < plan.info().parameters; ++i) {
    if (run.channels[i].ess < run.channels[slowest].ess) slowest = i;
  }
  // A log-concave density has var(log p) <= d. More shows that the width of the posterior changes
  // by orders of magnitude, and then far more mass lies beyond the longest hold.
  const double sd_of_log_density = run.channels[plan.layout().log_density_channel()].sd;
  const double narrowing = std::fmax(1, std::pow(sd_of_log_density, 2) / plan.dimension);
  const double share =
      std::fmin(most_of_run, most_of_error * plan.chains / std::sqrt(run.channels[slowest].ess));
  const double allowed = run.watched_steps * share / narrowing;
  if (hold <= allowed) return;
  verdict.rhat_factor = std::max(verdict.rhat_factor, hold / allowed);
  verdict.reasons.emplace_back(
      reason::LongHold{.channel = slowest, .hold = hold, .steps = run.watched_steps});
}

/// Whatever else a run on an improper target shows follows from that.
void check_plateau(const Measured& run, Verdict& verdict) {
  if (!run.plateau) return;
  verdict.reasons = {reason::NeverFalls{*run.plateau}};
  verdict.needs_new_round = verdict.is_hopeless = true;
}

/// Likewise, unless it is rounding.
void check_runaways(const Measured& run, Verdict& verdict) {
  if (run.runaways.empty()) return;
  std::vector<Reason>& reasons = verdict.reasons;
  const bool is_improper = may_be_improper(run, run.runaways);
  if (!is_improper && verdict.has<reason::AtEndOfRange>()) return;
  std::erase_if(reasons, [](const Reason& r) { return kind_of(r) != ReasonKind::rounding; });
  // A float that cannot resolve a coordinate upsets its tuning too.
  reasons.emplace(run.plan.precision == Precision::single ? reasons.end() : reasons.begin(),
                  is_improper ? Reason(reason::Spreading{run.runaways})
                              : reason::ScaleLost{run.runaways.front()});
}

void check_round_trips(const Measured& run, Verdict& verdict) {
  // Empirical: with fewer crossings, a mode that only the hot rungs see may not have arrived.
  constexpr double trips_per_chain = 0.25;
  constexpr int fewest_chains = 64;
  if (run.plan.rungs > 1 &&
      run.round_trips < trips_per_chain * std::max(run.plan.chains, fewest_chains)) {
    verdict.reasons.emplace_back(reason::FewRoundTrips{run.round_trips});
  }
}

void check_modes(const Measured& run, Verdict& verdict) {
  // A mode that should hold this many chains holds none in one run of 9 million; R-hat then speaks.
  constexpr double chains_for_rhat = 16;
  if (run.found == nullptr) return;
  const FoundModes& found = *run.found;
  if (found.is_unfinished) {
    verdict.reasons.emplace_back(reason::TooManyModes{found.separate});
    verdict.is_hopeless = true;
  } else if (found.separate > 1 && !run.plan.has_mixture() && run.plan.rungs == 1 &&
             found.least_separate_share * run.plan.chains < chains_for_rhat) {
    verdict.reasons.emplace_back(reason::WalkBetweenModes{found.separate});
    verdict.is_hopeless = true;
  }
}

void check_reach(const Measured& run, Verdict& verdict) {
  if (!verdict.is_sound() || verdict.is_hopeless || !has_unreached_mode(run)) return;
  verdict.reasons.emplace_back(reason::UnreachedMode{});
  verdict.needs_new_round = true;
  verdict.rhat_factor = HUGE_VAL;
}

void check_time(const Measured& run, Verdict& verdict) {
  if (!run.out_of_time_after) return;
  verdict.reasons.emplace(verdict.reasons.begin(), reason::OutOfTime{*run.out_of_time_after});
}

enum class Applies { always, if_chains_move, at_the_end };

struct Rule {
  void (*check)(const Measured&, Verdict&);
  Applies applies;
};

/// In order: a rule may keep quiet about what an earlier one explains.
constexpr Rule rules[] = {
    {check_modes, Applies::always},
    {check_finite, Applies::always},
    {check_stuck, Applies::always},
    {check_drift, Applies::if_chains_move},
    {check_superchains, Applies::if_chains_move},
    {check_rhat, Applies::if_chains_move},
    {check_lone_chain, Applies::if_chains_move},
    {check_still_chain, Applies::if_chains_move},
    {check_ess, Applies::if_chains_move},
    {check_holds, Applies::always},
    {check_reach, Applies::if_chains_move},
    {check_precision, Applies::always},
    {check_plateau, Applies::always},
    {check_runaways, Applies::at_the_end},
    {check_round_trips, Applies::at_the_end},
    {check_time, Applies::at_the_end},
};

}  // namespace

Verdict judge(const Measured& run) {
  MANYCHAIN_EXPECT(std::ssize(run.channels) == run.plan.layout().channels());
  Verdict verdict;
  for (const auto [check, applies] : rules) {
    if (applies == Applies::always ||
        (applies == Applies::if_chains_move && !verdict.has<reason::Stuck>())) {
      check(run, verdict);
    }
  }
  return verdict;
}

void conclude(const Measured& run, Verdict& verdict) {
  for (const auto [check, applies] : rules) {
    if (applies == Applies::at_the_end) check(run, verdict);
  }
}

std::vector<WordedReason> word(const Verdict& verdict, const Measured& run) {
  std::vector<WordedReason> worded;
  worded.reserve(verdict.reasons.size());
  for (const Reason& reason : verdict.reasons) {
    worded.push_back(word(reason, run.plan, run.acceptance()));
  }
  return worded;
}

}  // namespace manychain::detail

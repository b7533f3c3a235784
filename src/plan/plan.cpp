#include "plan/plan.hpp"

#include <fmt/format.h>

#include <cmath>
#include <manychain/error.hpp>

#include "plan/windows.hpp"
#include "tuning/distributions.hpp"

namespace manychain::detail {
namespace {

/// The least that Vehtari et al. (2021) recommend.
constexpr double least_ess_of_fixed_run = 400;

int resolve_chains(const Options& options, const Starts& starts, std::int64_t usual) {
  const std::int64_t superchains = options.superchains.value_or(1);
  std::int64_t chains =
      std::max<std::int64_t>(2, (usual + superchains - 1) / superchains) * superchains;
  if (starts.points > 1 && starts.points != superchains) chains = starts.points;
  chains = options.chains.value_or(chains);
  check_range("chains", chains, whole(1, max_chains));
  if (options.superchains && (chains % superchains != 0 || chains < 2 * superchains)) {
    const std::int64_t below = std::max<std::int64_t>(2, chains / superchains) * superchains;
    throw InputError(fmt::format(
        "--chains {} does not divide into {} superchains of 2 or more chains; use {} or {}", chains,
        superchains, below, below + superchains));
  }
  const std::int64_t wanted = options.superchains.value_or(chains);
  if (starts.points > 1 && starts.points != wanted) {
    throw InputError(fmt::format("--init has {} starts for {} {}; give one start, or one for each",
                                 starts.points, wanted,
                                 options.superchains ? "superchains" : "chains"));
  }
  return static_cast<int>(chains);
}

std::int64_t default_keep(const CommandDefaults& defaults, int variables) {
  if (defaults.most_kept_values == 0) return defaults.keep;
  return std::min(defaults.keep,
                  defaults.most_kept_values / (variables + 1));  // and the log-density
}

Move resolve_move(const Options& options, const CommandDefaults& defaults) {
  if (options.move != Move::automatic) return options.move;
  return options.step_size ? Move::gaussian : defaults.move;
}

/// Bonferroni limits: a sound window fails 1 time in 100, and a sound run 1 in 1,000.
void set_limits(Plan& plan) {
  constexpr double window_alarms = 0.01, run_alarms = 0.001;
  constexpr int fewest_watched = 8;  // with fewer, the t limit is too wide to show anything
  const int channels = plan.layout().channels(), watched = fit_window(plan).chains;
  const int window_tests = 2 * plan.dimension + 1;
  plan.window_drift_limit =
      watched < fewest_watched ? HUGE_VAL : t_limit(window_alarms / 2 / window_tests, watched - 1);
  plan.drift_limit =
      plan.chains < 2 ? HUGE_VAL : t_limit(run_alarms / 2 / channels, plan.chains - 1);
  plan.nested_limit = plan.superchains == 0 ? HUGE_VAL
                                            : f_limit(run_alarms / channels, plan.superchains - 1,
                                                      plan.chains - plan.superchains);
}

}  // namespace

launch::Method with_mixture(launch::Method method, int independence_steps) {
  return method.with_independence(independence_steps)
      .with(launch::Part::holds, independence_steps > 0);
}

launch::Method method_of(Move move, const TargetInfo& info) {
  const bool is_walk =
      move == Move::automatic || move == Move::independence || move == Move::uniform;
  const std::string_view name = move_names[static_cast<int>(is_walk ? Move::gaussian : move)];
  const auto found = std::ranges::find(info.moves, name, &launch::MoveTraits::name);
  if (found == info.moves.end()) {
    throw InputError(fmt::format(
        "--move {} is newer than the headers that the functor was compiled with; compile it again",
        name));
  }
  if (found->needs_users_proposal && !info.has_proposal) {
    throw InputError(fmt::format(
        "--move {} needs a proposal, and the target has none; define `propose`, or choose another "
        "move",
        name));
  }
  return launch::Method{.move = static_cast<int>(found - info.moves.begin())}
      .with(launch::Part::uniform_noise, move == Move::uniform)
      .with(launch::Part::shape, found->tuned == launch::Tuned::step_size_and_shape);
}

Plan::Plan(const Options& given, const BoundTarget& bound, Device device,
           const CommandDefaults& defaults)
    : options(given),
      target(&bound),
      dimension(bound.info().dimension()),
      variables(static_cast<int>(bound.info().variables.size())),
      move(resolve_move(options, defaults)),
      step_size(options.step_size),
      warmup(options.warmup),
      max_steps(options.max_steps),
      ess(options.ess.value_or(defaults.ess)),
      least_ess(options.ess || !options.steps ? ess : std::min(ess, least_ess_of_fixed_run)),
      rungs(options.temperatures),
      superchains(static_cast<int>(options.superchains.value_or(0))),
      keep(options.keep.value_or(default_keep(defaults, variables))),
      precision(options.precision),
      init_radius(options.init_radius.value_or(0)),
      return_draws(options.return_draws && !options.draws_on_device),
      draws_on_device(options.draws_on_device),
      trace(options.trace) {
  check_options(options);
  method = method_of(move, info());
  if (step_size) method = method.with(launch::Part::shape, false);
  if (precision == Precision::single && !info().has_single) {
    throw InputError(
        "--precision single needs a model file, or a functor that runs on the host too "
        "and sets single_precision; use --precision double");
  }
  if (options.init) starts = read_starts(*options.init, info());
  chains = resolve_chains(options, starts,
                          device == Device::cuda ? defaults.gpu_chains : defaults.cpu_chains);
  if (options.steps) lengths = {static_cast<int>(*options.steps)};

  kernel.precision = precision;
  allow(method);
  if (is_shaped()) {
    kernel.recipe = kernel.recipe.serving(method.with(launch::Part::own_scale));
    allow(with_mixture(method, 1));
  }
  set_limits(*this);
  resolved = {.cpu_chains = chains,
              .gpu_chains = chains,
              .ess = ess,
              .keep = keep,
              .move = move,
              .trial_steps = defaults.trial_steps};
}

void Plan::allow(launch::Method wanted) {
  kernel.recipe =
      kernel.recipe.serving(wanted).serving(wanted.with(launch::Part::tempering, rungs > 1));
  const launch::MoveTraits& needs = info().moves[wanted.move];
  move_rows = std::max(move_rows, needs.rows + needs.rows_per_coordinate * dimension);
}

std::int64_t Plan::warm_up_budget() const {
  if (warmup) return *warmup;
  if (!max_steps) return INT64_MAX / 2;
  return lengths.empty() ? *max_steps / 2 : *max_steps - lengths.back();
}

double Plan::cost_of_step() const {
  constexpr double per_coordinate = 10;  // mostly the making of a normal
  const double d = dimension;
  return info().cost + per_coordinate * d + (is_shaped() ? d * d : 0);
}

}  // namespace manychain::detail

#include "schedule/plan.hpp"

#include <fmt/format.h>

#include <cmath>
#include <manychain/error.hpp>

#include "schedule/windows.hpp"
#include "tuning/distributions.hpp"

namespace manychain::detail {
namespace {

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

KernelRequest kernel_for(const Plan& plan) {
  KernelRequest kernel;
  kernel.precision = plan.precision;
  if (plan.move == Move::uniform) kernel.always |= launch::uniform_noise;
  if (plan.move == Move::custom) kernel.always |= launch::custom;
  if (plan.is_shaped()) {
    kernel.always |= launch::shaped;
    kernel.maybe |= launch::own_scale | launch::independence;
  }
  if (plan.rungs > 1) kernel.maybe |= launch::tempering;
  return kernel;
}

}  // namespace

Plan::Plan(const Options& options, const BoundTarget& bound, Device device,
           const CommandDefaults& defaults)
    : target(&bound),
      dimension(bound.info().dimension()),
      variables(static_cast<int>(bound.info().variables.size())),
      move(options.step_size && options.move == Move::automatic ? Move::gaussian : options.move),
      step_size(options.step_size),
      warmup(options.warmup),
      max_steps(options.max_steps),
      ess(options.ess.value_or(defaults.ess)),
      least_ess(options.ess || !options.steps ? ess : std::min(ess, 400.0)),
      rungs(options.temperatures),
      superchains(static_cast<int>(options.superchains.value_or(0))),
      keep(options.keep.value_or(defaults.keep)),
      precision(options.precision),
      init_radius(options.init_radius.value_or(0)),
      return_draws(options.return_draws && !options.draws_on_device),
      draws_on_device(options.draws_on_device),
      trace(options.trace) {
  check_options(options);
  if (move == Move::custom && !info().has_proposal) {
    throw InputError(
        "--move custom needs a proposal, and the target has none; define `propose`, or "
        "choose another move");
  }
  if (precision == Precision::single && !info().has_single) {
    throw InputError(
        "--precision single needs a model file, or a functor that runs on the host too "
        "and sets single_precision; use --precision double");
  }
  if (options.init) starts = read_starts(*options.init, info());
  chains = resolve_chains(options, starts,
                          device == Device::cuda ? defaults.gpu_chains : defaults.cpu_chains);
  if (options.steps) lengths = {static_cast<int>(*options.steps)};
  kernel = kernel_for(*this);

  // Bonferroni limits: a sound window fails 1 time in 100, and a sound run 1 in 1,000.
  const int channels = layout().channels(), watched = fit_window(*this).chains;
  window_drift_limit = watched < 8 ? HUGE_VAL : t_limit(0.005 / (2 * dimension + 1), watched - 1);
  drift_limit = chains < 2 ? HUGE_VAL : t_limit(0.0005 / channels, chains - 1);
  nested_limit = superchains == 0
                     ? HUGE_VAL
                     : f_limit(0.001 / channels, superchains - 1, chains - superchains);
}

}  // namespace manychain::detail

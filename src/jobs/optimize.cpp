#include <manychain/run.hpp>

#include "run/session.hpp"
#include "schedule/annealing.hpp"

namespace manychain {
namespace detail {
namespace {

Plan annealing_plan(const Options& options, const BoundTarget& target, Device device,
                    const CommandDefaults& defaults) {
  if (options.move == Move::independence) {
    throw InputError("optimize cannot use --move independence; use gaussian, uniform or custom");
  }
  if (options.step_size || options.temperatures > 1) {
    throw InputError(
        "optimize chooses its own steps and temperatures; leave out --step-size and "
        "--temperatures");
  }
  Plan plan(options, target, device, defaults);
  plan.return_draws = plan.draws_on_device = plan.trace = false;
  plan.kernel.recipe = launch::Recipe{}.serving(annealing_method(plan));
  plan.kernel.with_jacobian = false;
  return plan;
}

}  // namespace
}  // namespace detail

OptimizeResult optimize(const Target& target, const Options& options) {
  detail::Session session(options);
  return session.on_every_rank([&] {
    const detail::Binding binding = session.bind(target);
    const auto plan_on = [&](Device device) {
      return detail::annealing_plan(options, binding.only_target(), device,
                                    detail::optimize_defaults);
    };
    session.open(binding, plan_on, "optimize");
    const detail::Plan plan =
        detail::annealing_plan(options, binding.only_target(), session.device(),
                               session.defaults(detail::optimize_defaults, binding.only_target()));
    const detail::Group group{options.seed};
    detail::Optimum optimum = std::move(
        session.run(plan, {&group, 1}, detail::make_strategy<detail::Annealing>).front().optimum);

    OptimizeResult result;
    result.seed = options.seed;
    for (int i = 0; i < plan.variables; ++i) {
      result.mode.emplace_back(plan.info().variables[i], optimum.variables[i]);
    }
    result.log_density = optimum.log_density;
    result.chains_agreeing = optimum.chains_agreeing;
    result.notes = std::move(optimum.notes);
    session.close(result, plan.chains);
    return result;
  });
}

}  // namespace manychain

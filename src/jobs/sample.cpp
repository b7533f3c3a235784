#include <manychain/run.hpp>

#include "jobs/withheld.hpp"
#include "run/session.hpp"
#include "schedule/sampling.hpp"

namespace manychain {

SampleResult sample(const Target& target, const Options& options) {
  detail::Session session(options);
  return session.on_every_rank([&] {
    const detail::Binding binding = session.bind(target);
    const auto plan_on = [&](Device device) {
      return detail::Plan(options, binding.only_target(), device);
    };
    session.open(binding, plan_on, "sample");
    detail::Plan plan(options, binding.only_target(), session.device(),
                      session.defaults(detail::sample_defaults, binding.only_target()));
    // Whoever resumes a run may want outputs that were not asked for when it began.
    if (!options.checkpoint.empty()) plan.return_draws = plan.trace = true;
    const detail::Group group{options.seed};
    detail::Outcome outcome =
        std::move(session.run(plan, {&group, 1}, detail::make_strategy<detail::Sampling>).front());

    SampleResult result;
    static_cast<Posterior&>(result) = std::move(outcome.posteriors.front());
    if (options.return_draws) result.draws = std::move(outcome.draws);
    if (options.trace && !outcome.traces.empty()) result.trace = std::move(outcome.traces.front());
    result.device_draws = outcome.device_draws;
    result.tempering = outcome.tempering;
    detail::note_withheld_means(result);
    session.close(result, plan.chains);
    return result;
  });
}

const VariableSummary& Posterior::operator[](const std::string& name) const {
  const auto found = std::ranges::find(variables, name, &VariableSummary::name);
  if (found != variables.end()) return *found;
  throw InputError("there is no variable '" + name +
                   "'; the names are in `variables`, as in \"theta[0]\"");
}

}  // namespace manychain

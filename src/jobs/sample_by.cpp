#include <manychain/run.hpp>

#include "run/session.hpp"
#include "schedule/sampler.hpp"
#include "support/digest.hpp"

namespace manychain {

GroupedResult sample_by(const Target& target, const std::string& column, const Options& options) {
  detail::Session session(options);
  return session.on_every_rank([&] {
    const detail::Binding binding = session.bind(target, column);
    const auto plan_on = [&](Device device, const detail::BoundTarget& bound) {
      return detail::Plan(options, bound, device, detail::sample_by_defaults);
    };
    const auto first_plan = [&](Device device) { return plan_on(device, binding.only_target()); };
    session.open(binding, first_plan, "sample", {{"--by", column}});
    GroupedResult result;
    result.column = column;
    result.groups.resize(binding.labels.size());
    for (std::size_t set = 0; set < binding.labels.size(); ++set) {
      result.groups[set].label = binding.labels[set];
      // From the label, so that a group's result does not depend on the rest of the file. It has
      // 53 bits, which any reader of JSON or CSV keeps exactly.
      result.groups[set].seed = detail::checksum(binding.labels[set], options.seed) >> 11U;
    }
    const auto fail = [&](std::size_t set, const std::string& mistake) {
      result.groups[set].reasons = {mistake.starts_with("out of time") ? mistake
                                                                       : "bad input: " + mistake};
    };
    for (const auto& [set, mistake] : binding.mistakes) fail(set, mistake);

    int chains = 0;
    for (const auto& [bound, sets] : binding.shapes) {
      detail::Plan plan = plan_on(session.device(), *bound);
      plan.return_draws = plan.draws_on_device = plan.trace = false;
      plan.isolates_mistakes = true;
      chains = plan.chains;
      std::vector<detail::Group> groups;
      groups.reserve(sets.size());
      for (const std::size_t set : sets) {
        groups.push_back({result.groups[set].seed, static_cast<int>(groups.size())});
      }
      auto outcomes = session.run(plan, groups, detail::make_schedule<detail::Sampler>);
      for (std::size_t i = 0; i < sets.size(); ++i) {
        if (outcomes[i].mistake.empty()) {
          static_cast<Posterior&>(result.groups[sets[i]]) =
              std::move(outcomes[i].posteriors.front());
        } else {
          fail(sets[i], outcomes[i].mistake);
        }
      }
    }
    session.close(result, chains);
    return result;
  });
}

}  // namespace manychain

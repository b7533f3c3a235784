#include <manychain/run.hpp>

#include "jobs/withheld.hpp"
#include "run/session.hpp"
#include "schedule/sampling.hpp"
#include "support/digest.hpp"

namespace manychain {

GroupedResult sample_by(const Target& target, const std::string& column, const Options& options) {
  detail::Session session(options);
  return session.on_every_rank([&] {
    const detail::Binding binding = session.bind(target, column);
    const auto first_plan = [&](Device device) {
      return detail::Plan(options, binding.only_target(), device, detail::sample_by_defaults);
    };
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
    for (const auto& [set, mistake] : binding.mistakes) {
      detail::add_reason(result.groups[set], detail::bad_input(mistake));
    }

    int chains = 0;
    for (const auto& [bound, sets] : binding.shapes) {
      detail::Plan plan(options, *bound, session.device(),
                        session.defaults(detail::sample_by_defaults, *bound));
      plan.return_draws = plan.draws_on_device = plan.trace = false;
      plan.isolates_mistakes = true;
      chains = plan.chains;
      std::vector<detail::Group> groups;
      groups.reserve(sets.size());
      for (const std::size_t set : sets) {
        groups.push_back({result.groups[set].seed, static_cast<int>(groups.size())});
        const auto error = binding.domain_errors.find(set);
        if (error != binding.domain_errors.end()) groups.back().mistake = error->second;
      }
      auto outcomes = session.run(plan, groups, detail::make_strategy<detail::Sampling>);
      for (std::size_t i = 0; i < sets.size(); ++i) {
        Posterior& posterior = result.groups[sets[i]];
        if (const auto& failure = outcomes[i].failure) {
          detail::add_reason(posterior, *failure);
        } else {
          posterior = std::move(outcomes[i].posteriors.front());
        }
      }
    }
    detail::note_withheld_means(result);
    session.close(result, chains);
    return result;
  });
}

}  // namespace manychain

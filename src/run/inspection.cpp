#include "run/inspection.hpp"

#include "verdict/plateau.hpp"

namespace manychain::detail {
namespace {

/// Floats overflow long before a prior's scale can be ruled out.
void evaluate_in_double(const ChainStore& store, Evaluator::Request& request) {
  const Plan& plan = store.plan();
  for (auto left = request.points; !left.empty(); left = left.subspan(plan.dimension)) {
    const auto point = left.first(plan.dimension);
    try {
      request.values.push_back(
          plan.target->host_log_density(store.backend(), request.data_set, point)
              .value_or(undefined));
    } catch (const InputError&) {
      request.values.push_back(undefined);  // a model need not be defined far from its mass
    }
  }
}

void find_plateaus(const ChainStore& store, Evaluator& evaluator, std::span<const int> data_sets,
                   std::span<Observation> seen, std::span<const std::size_t> judged) {
  std::vector<PlateauProbe> probes;
  for (const std::size_t i : judged) probes.emplace_back(store.plan(), seen[i].positions);
  for (;;) {
    std::vector<PlateauProbe*> asking;
    std::vector<Evaluator::Request> requests;
    for (std::size_t k = 0; k < probes.size(); ++k) {
      if (probes[k].questions().empty()) continue;
      asking.push_back(&probes[k]);
      requests.push_back({data_sets[judged[k]], probes[k].questions()});
    }
    if (requests.empty()) break;
    if (store.plan().precision == Precision::single) {
      for (Evaluator::Request& request : requests) evaluate_in_double(store, request);
    } else {
      evaluator.run(requests);
    }
    for (std::size_t k = 0; k < asking.size(); ++k) asking[k]->answer(requests[k].values);
  }
  for (std::size_t k = 0; k < probes.size(); ++k) seen[judged[k]].plateau = probes[k].found();
}

void evaluate_positions(Evaluator& evaluator, std::span<const int> data_sets,
                        std::span<Observation> seen, std::span<const std::size_t> judged) {
  constexpr int most_chains = 16;  // each is an evaluation on the host too
  std::vector<std::vector<double>> points(judged.size());
  std::vector<Evaluator::Request> requests;
  for (std::size_t k = 0; k < judged.size(); ++k) {
    const Positions& at = seen[judged[k]].positions;
    for (int chain = 0; chain < std::min(at.chains(), most_chains); ++chain) {
      points[k].insert(points[k].end(), at.point(chain).begin(), at.point(chain).end());
    }
    requests.push_back({data_sets[judged[k]], points[k]});
  }
  evaluator.run(requests, Evaluator::Wanted::variables);
  for (std::size_t k = 0; k < judged.size(); ++k) {
    seen[judged[k]].variables_at_positions = std::move(requests[k].values);
  }
}

}  // namespace

void inspect(const ChainStore& store, Evaluator& evaluator, std::span<const int> data_sets,
             std::span<Observation> seen) {
  const Plan& plan = store.plan();
  std::vector<std::size_t> judged;
  for (std::size_t i = 0; i < seen.size(); ++i) {
    if (!seen[i].channels.empty() && seen[i].positions.chains() > 0) judged.push_back(i);
  }
  if (judged.empty()) return;
  find_plateaus(store, evaluator, data_sets, seen, judged);
  if (plan.precision == Precision::single && plan.variables > plan.info().parameters) {
    evaluate_positions(evaluator, data_sets, seen, judged);
  }
}

}  // namespace manychain::detail

#include "run/inspection.hpp"

#include "run/point_sets.hpp"
#include "verdict/plateau.hpp"

namespace manychain::detail {
namespace {

/// Floats overflow long before a prior's scale can be ruled out.
std::vector<double> evaluate_in_double(const ChainStore& store, const PointSet& set) {
  const Plan& plan = store.plan();
  std::vector<double> values;
  for (auto left = set.points; !left.empty(); left = left.subspan(plan.dimension)) {
    try {
      values.push_back(
          plan.target->host_log_density(store.backend(), set.data_set, left.first(plan.dimension))
              .value_or(undefined));
    } catch (const InputError&) {
      values.push_back(undefined);
    }
  }
  return values;
}

/// A target need not be defined far from its mass, so a failure there is no finding.
std::vector<std::vector<double>> evaluate_far_out(const ChainStore& store, Program& program,
                                                  std::span<const PointSet> sets) {
  const Plan& plan = store.plan();
  std::vector<std::vector<double>> values;
  if (plan.precision == Precision::single) {
    for (const PointSet& set : sets) values.push_back(evaluate_in_double(store, set));
    return values;
  }
  if (!plan.info().evaluates_whole_steps)
    return evaluate_sets(plan, store.backend(), program, sets);
  const int width = store.share().chains * plan.rungs;
  for (const PointSet& set : sets) {
    try {
      values.push_back(
          evaluate_sets(plan, store.backend(), program, {&set, 1}, {.width = width}).front());
    } catch (const std::exception&) {
      values.emplace_back(set.points.size() / plan.dimension, undefined);
    }
  }
  return values;
}

/// The rank that holds the first chain evaluates, so that all ranks decide alike.
template <class Evaluate>
std::vector<std::vector<double>> on_one_rank(ChainStore& store, Evaluate evaluate) {
  if (!store.is_split()) return evaluate();
  const bool is_first = store.share().among_first(1) == 1;
  return {store.join(is_first ? evaluate().front() : std::vector<double>(), 1)};
}

void find_plateaus(ChainStore& store, Program& program, std::span<const int> data_sets,
                   std::span<Observation> seen, std::span<const std::size_t> judged) {
  std::vector<PlateauProbe> probes;
  for (const std::size_t i : judged) probes.emplace_back(store.plan(), seen[i].positions);
  for (;;) {
    std::vector<PlateauProbe*> asking;
    std::vector<PointSet> sets;
    for (std::size_t k = 0; k < probes.size(); ++k) {
      if (probes[k].questions().empty()) continue;
      asking.push_back(&probes[k]);
      sets.push_back({data_sets[judged[k]], probes[k].questions()});
    }
    if (sets.empty()) break;
    const auto values = on_one_rank(store, [&] { return evaluate_far_out(store, program, sets); });
    for (std::size_t k = 0; k < asking.size(); ++k) asking[k]->answer(values[k]);
  }
  for (std::size_t k = 0; k < probes.size(); ++k) seen[judged[k]].plateau = probes[k].found();
}

void evaluate_positions(ChainStore& store, Program& program, std::span<const int> data_sets,
                        std::span<Observation> seen, std::span<const std::size_t> judged) {
  constexpr int most_chains = 16;  // each is an evaluation on the host too
  std::vector<std::vector<double>> points(judged.size());
  std::vector<PointSet> sets;
  for (std::size_t k = 0; k < judged.size(); ++k) {
    const Positions& at = seen[judged[k]].positions;
    for (int chain = 0; chain < std::min(at.chains(), most_chains); ++chain) {
      points[k].insert(points[k].end(), at.point(chain).begin(), at.point(chain).end());
    }
    sets.push_back({data_sets[judged[k]], points[k]});
  }
  auto values = on_one_rank(store, [&] {
    return evaluate_sets(store.plan(), store.backend(), program, sets, {.gives_variables = true});
  });
  for (std::size_t k = 0; k < judged.size(); ++k) {
    seen[judged[k]].variables_at_positions = std::move(values[k]);
  }
}

}  // namespace

void inspect(ChainStore& store, Program& program, std::span<const int> data_sets,
             std::span<Observation> seen) {
  const Plan& plan = store.plan();
  std::vector<std::size_t> judged;
  for (std::size_t i = 0; i < seen.size(); ++i) {
    if (!seen[i].channels.empty() && seen[i].positions.chains() > 0) judged.push_back(i);
  }
  if (judged.empty()) return;
  find_plateaus(store, program, data_sets, seen, judged);
  if (plan.precision == Precision::single && plan.variables > plan.info().parameters) {
    evaluate_positions(store, program, data_sets, seen, judged);
  }
}

}  // namespace manychain::detail

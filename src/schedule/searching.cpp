#include "schedule/searching.hpp"

#include <bit>
#include <utility>

namespace manychain::detail {

void Searching::begin() {
  if (course_.plan().searches() && !course_.is_hurried() && state_.stage == SearchStage::waiting) {
    start_afresh();
  }
}

void Searching::start_afresh() {
  // A run that wants few effective draws, as each data set of --by does, is itself this short.
  constexpr double brief_ess = 1000;
  const Plan& plan = course_.plan();
  const bool anneals = !plan.kernel.with_jacobian;
  state_ = {.stage = SearchStage::running};
  search_.emplace(plan.info(), plan.target->landmarks(course_.group().data_set),
                  SearchSettings{.seed = course_.group().seed,
                                 .goal = anneals ? SearchGoal::height : SearchGoal::mass,
                                 .is_brief = !anneals && plan.ess < brief_ess,
                                 .roundoff = plan.roundoff()});
}

void Searching::resume() {
  if (state_.stage != SearchStage::running) return;
  const SearchState saved = std::move(state_);
  start_afresh();
  std::span<const double> left = saved.answers;
  while (!left.empty() && is_running()) {
    const std::size_t count = std::min(left.size(), questions().size() / course_.plan().dimension);
    answer(left.first(count));
    left = left.subspan(count);
  }
  // Another build may round differently, and so ask about other points.
  if (!is_running() || state_.questions_hash != saved.questions_hash) start_afresh();
}

void Searching::answer(std::span<const double> log_densities) {
  if (!course_.plan().options.checkpoint.empty()) {
    constexpr std::uint64_t prime = 0x100000001b3;  // of the FNV hash
    state_.answers.insert(state_.answers.end(), log_densities.begin(), log_densities.end());
    for (const double x : questions().first(log_densities.size() * course_.plan().dimension)) {
      state_.questions_hash = (state_.questions_hash ^ std::bit_cast<std::uint64_t>(x)) * prime;
    }
  }
  search_->answer(log_densities);
  if (questions().empty()) end();
}

void Searching::end() {
  if (!is_running()) return;
  state_ = {.stage = SearchStage::over, .found = search_->found()};
  search_.reset();
}

}  // namespace manychain::detail

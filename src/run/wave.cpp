#include "run/wave.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "run/inspection.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace manychain::detail {
namespace {

/// Turns the doubles from `first` on into floats, in place.
void narrow_tail(std::vector<double>& values, std::size_t first) {
  const std::vector<float> floats(values.begin() + static_cast<std::ptrdiff_t>(first),
                                  values.end());
  if (!floats.empty()) std::memcpy(&values[first], floats.data(), floats.size() * sizeof(float));
}

}  // namespace

Wave::Wave(ChainStore& store, Program& program, int threads, Effort& effort)
    : store_(store),
      plan_(store.plan()),
      program_(program),
      threads_(threads),
      effort_(effort),
      readout_(store, threads),
      evaluator_(plan_, store.backend(), program, &store),
      record_memory_(store.backend()) {
  for (int slot = store.slots() - 1; slot >= 0; --slot) free_.push_back(slot);
}

std::vector<double> Wave::starts_of(int data_set) const {
  const std::size_t parameters = plan_.info().parameters;
  std::vector<double> starts;
  for (std::int64_t point = 0; point < plan_.starts.points; ++point) {
    const auto given = std::span(plan_.starts.values).subspan(point * parameters, parameters);
    for (std::size_t j = 0; const double x : plan_.target->unconstrain(data_set, given)) {
      const std::string& name = plan_.info().coordinates[j++].name;
      starts.push_back(x);
      if (!std::isinf(x)) continue;
      const auto index =
          std::ranges::find(plan_.info().variables, name) - plan_.info().variables.begin();
      throw InputError(fmt::format(
          "--init gives {} = {}{}, which breaks its constraint or lies on its "
          "bound; start strictly inside",
          name, given[index], plan_.starts.points > 1 ? fmt::format(" in start {}", point) : ""));
    }
  }
  return starts;
}

void Wave::admit(std::size_t group, std::unique_ptr<Schedule> schedule, SavedGroup* saved,
                 std::span<const double> first_starts) {
  Member member{group, free_.back(), std::move(schedule)};
  if (saved != nullptr) {
    member.schedule->resume(std::move(saved->schedule));
    member.at = saved->at;
    store_.restore(member.slot, member.schedule->leg(), member.at, saved->chains);
  } else if (!first_starts.empty()) {
    member.has_first_starts = true;
    store_.set_starts(member.slot, first_starts);
  } else if (plan_.starts.points > 0) {
    if (const int data_set = member.schedule->group().data_set; data_set != starts_are_for_) {
      starts_ = starts_of(data_set);
      starts_are_for_ = data_set;
    }
    store_.set_starts(member.slot, starts_);
  }
  free_.pop_back();
  members_.push_back(std::move(member));
}

launch::Job Wave::job_of(const Member& member, int end) const {
  const Leg& leg = member.schedule->leg();
  const MoveSetting& move = member.schedule->state().course.move;
  const Group& group = member.schedule->group();
  // `launch` fills in the addresses of the records, once they are uploaded.
  return {
      .state = store_.state(member.slot),
      .shifts = nullptr,
      .first_point = 0,
      .seed = group.seed,
      .first_chain = static_cast<u32>(store_.share().first_chain),
      .chains = store_.share().chains,
      .data_set = group.data_set,
      .segment = leg.segment,
      .begin = member.at,
      .end = end,
      .record_every = leg.record_every,
      .method = move.method,
      .step_size = move.step_size,
      .mixture = {.components = nullptr, .count = static_cast<int>(move.mixture.size())},
      .heat = {.ladder = nullptr,
               .annealing_beta = move.annealing_beta,
               .fills_rungs = leg.fills_rungs},
      .start = {.radius = plan_.init_radius,
                .chains_per_start = plan_.superchains > 0 ? plan_.chains / plan_.superchains : 1,
                .sends_scouts = plan_.has_mixture() && plan_.init_radius == 0,
                .is_given = member.has_first_starts ? leg.begin == 0 : plan_.starts.points > 0,
                .only_evaluates = false},
      .sinks = {store_.sink(member.slot, leg), store_.trace(member.slot, leg)}};
}

void Wave::launch(Operation operation, int slice) {
  std::vector<launch::Job> jobs;
  std::vector<std::array<std::size_t, 3>> offsets;
  records_.clear();
  for (Member& member : members_) {
    const Leg& leg = member.schedule->leg();
    if (leg.operation != operation || member.at == leg.end) continue;
    const CourseState& course = member.schedule->state().course;
    if (member.at == 0) store_.place(member.slot, course.placement);
    jobs.push_back(job_of(member, member.at + std::min(slice, leg.end - member.at)));
    member.at = jobs.back().end;
    auto& [shifts, ladder, components] = offsets.emplace_back();
    shifts = records_.size();
    records_.insert(records_.end(), course.shifts.begin(), course.shifts.end());
    ladder = records_.size();
    records_.insert(records_.end(), course.move.ladder.begin(), course.move.ladder.end());
    components = records_.size();
    pack_mixture(course.move.mixture, records_);
    if (plan_.precision == Precision::single) narrow_tail(records_, components);
  }
  if (jobs.empty()) return;
  const double* const records = record_memory_.fill<double>(records_);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    jobs[i].shifts = records + offsets[i][0];
    jobs[i].heat.ladder = records + offsets[i][1];
    jobs[i].mixture.components = records + offsets[i][2];
  }
  const Stopwatch kernel;
  program_.run(operation, jobs, {.layout = plan_.layout(), .chains = store_.share().chains});
  store_.backend().wait();
  effort_.host_seconds -= kernel.seconds();
}

int Wave::search(int slice) {
  constexpr std::size_t most_at_once = 1024;  // each holds a few hundred kilobytes
  const std::size_t per_step = evaluator_.points_per_step() * plan_.dimension;
  std::vector<Searching*> searches;
  std::vector<Evaluator::Request> requests;
  for (const Member& member : members_) {
    if (!member.schedule->search().is_running() || searches.size() == most_at_once) continue;
    searches.push_back(&member.schedule->search());
    requests.push_back({member.schedule->group().data_set, {}});
  }
  const Stopwatch clock;
  std::size_t steps = 0;
  while (!searches.empty() && std::cmp_less(steps, slice)) {
    const std::size_t room = plan_.info().evaluates_whole_steps ? 1 : slice - steps;
    std::size_t most = 0;
    for (std::size_t i = 0; i < searches.size(); ++i) {
      const std::span<const double> points = searches[i]->questions();
      requests[i].points = points.first(std::min(points.size(), room * per_step));
      most = std::max(most, requests[i].points.size());
    }
    steps += (most - 1) / per_step + 1;
    const Stopwatch evaluating;
    evaluator_.run(requests);
    effort_.host_seconds -= evaluating.seconds();
    parallel_for(std::ssize(searches), threads_,
                 [&](std::size_t i) { searches[i]->answer(requests[i].values); });
    for (std::size_t i = searches.size(); i-- > 0;) {
      if (searches[i]->is_running()) continue;
      std::swap(searches[i], searches.back()), std::swap(requests[i], requests.back());
      searches.pop_back(), requests.pop_back();
    }
  }
  effort_.host_seconds += clock.seconds();
  return static_cast<int>(steps);
}

int Wave::tick(int slice, const Retire& retire) {
  int most = search(slice);
  const Stopwatch clock;
  // A tick's time is shared out by steps; a leg of no steps, which only reads, counts as one.
  std::vector<std::pair<int, Phase>> work;
  double all_work = 0;
  for (const Member& member : members_) {
    const Leg& leg = member.schedule->leg();
    const int steps = std::min(slice, leg.end - member.at);
    work.emplace_back(steps, leg.phase);
    all_work += std::max(steps, 1);
    if (leg.operation == Operation::advance) most = std::max(most, steps);
  }
  launch(Operation::start, slice);
  launch(Operation::advance, slice);
  const std::vector<char> has_left = observe(retire);

  const double seconds = clock.seconds();
  effort_.host_seconds += seconds;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    Member& member = members_[i];
    const bool counts = work[i].second != Phase::warm_up;
    member.seconds = counts ? member.seconds + seconds * std::max(work[i].first, 1) / all_work : 0;
    member.steps = counts ? member.steps + work[i].first : 0;
    if (has_left[i] == 0) {
      if (kept++ != i) members_[kept - 1] = std::move(member);
      continue;
    }
    effort_.sampling_seconds += member.seconds;
    effort_.sampling_steps += member.steps * store_.share().chains;
    free_.push_back(member.slot);
  }
  members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(kept), members_.end());
  return most;
}

std::vector<char> Wave::observe(const Retire& retire) {
  std::vector<std::size_t> ready;
  std::vector<Readout::Request> requests;
  std::vector<int> data_sets;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    Schedule& schedule = *members_[i].schedule;
    if (members_[i].at < schedule.leg().end || schedule.search().is_running()) continue;
    ready.push_back(i);
    data_sets.push_back(schedule.group().data_set);
    requests.push_back({members_[i].slot, &schedule.leg()});
  }
  std::vector<char> has_left(members_.size());
  if (ready.empty()) return has_left;
  std::vector<Observation> seen = readout_.read(requests);
  effort_.host_seconds -= readout_.device_seconds();
  inspect(store_, evaluator_, data_sets, seen);
  std::vector<std::optional<WordedReason>> failures(ready.size());
  parallel_for(std::ssize(ready), threads_, [&](std::size_t i) {
    try {
      members_[ready[i]].schedule->observe(seen[i]);
    } catch (const InputError& error) {
      if (!plan_.isolates_mistakes) throw;
      failures[i] = bad_input(error.what());
    }
  });

  std::vector<Task> thinning;
  for (std::size_t i = 0; i < ready.size(); ++i) {
    Member& member = members_[ready[i]];
    if (member.schedule->state().course.is_finished || failures[i]) {
      retire(member.group,
             failures[i] ? Outcome{.failure = failures[i]} : member.schedule->take_outcome());
      has_left[ready[i]] = 1;
      continue;
    }
    const Leg& next = member.schedule->leg();
    member.at = next.begin;
    if (next.thin_sink_by > 1) thinning.push_back(store_.thin_task(member.slot, next));
  }
  store_.backend().run(thinning);
  return has_left;
}

void Wave::hurry() {
  for (Member& member : members_) member.schedule->hurry(member.at);
}

void Wave::save(std::map<std::uint64_t, SavedGroup>& saved) {
  for (const Member& member : members_) {
    // Its start has not run, so it has no state yet, and is simply begun again.
    if (member.schedule->leg().operation == Operation::start && member.at == 0) continue;
    saved[member.group] = {.schedule = member.schedule->state(),
                           .at = member.at,
                           .chains = store_.save(member.slot, member.schedule->leg(), member.at)};
  }
}

Progress Wave::progress() const {
  if (members_.empty()) return {"sampling", 1};
  const Member& first = members_.front();
  const Leg& leg = first.schedule->leg();
  constexpr std::array names = {"warm-up", "sampling", "annealing"};
  const int at = leg.operation == Operation::start ? 0 : first.at;
  return {names[static_cast<int>(leg.phase)],
          static_cast<double>(at) / std::max(1, leg.segment_end),
          first.schedule->state().course.steps_before + at};
}

}  // namespace manychain::detail

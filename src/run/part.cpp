#include "run/part.hpp"

#include <fmt/format.h>

#include "run/refresh.hpp"
#include "run/witness.hpp"
#include "support/pack.hpp"

namespace manychain::detail {
namespace {

/// Long enough to hide a launch's overhead, and short enough for progress and Ctrl-C.
constexpr double seconds_per_launch = 0.05;
/// Ranks that hold different groups need each other only to stop or save. A meeting makes each wait
/// for the others' launches to end.
constexpr double seconds_between_meetings = 1;
/// A kernel's tallies count in float, which is exact to 2^24.
constexpr int longest_slice = 1 << 20;
/// Until a launch has been timed, it is given what even one slow core does in that time.
constexpr double first_launch_operations = 2e7, longest_first_slice = 4096;
/// The time of a very short launch is mostly overhead, so it is not extrapolated further than this.
constexpr double most_slice_growth = 64;

}  // namespace

Session::Part::Part(Session& session, PartState& state, const Plan& plan,
                    std::span<const Group> groups, const MakeStrategy& make)
    : session_(session),
      state_(state),
      plan_(plan),
      groups_(groups),
      make_(make),
      splits_chains_(std::cmp_less(groups.size(), session.ranks_.size())) {
  for (std::size_t group = 0, turn = 0; group < groups.size(); ++group) {
    if (state.finished.contains(group)) continue;
    if (splits_chains_ || std::cmp_equal(turn++ % session.ranks_.size(), session.ranks_.rank())) {
      waiting_.push_back(group);
    }
  }
  own_groups_ = waiting_.size();
}

void Session::Part::run() {
  if (session_.is_out_of_time_) return;
  Backend& backend = *session_.backend_;
  const Options& options = session_.options_;
  Ranks& sharing = splits_chains_ ? session_.ranks_ : alone_;
  const std::size_t sink_size = Schedule(plan_, groups_.front(), backend, make_).sink_size();
  ChainStore store(backend, sharing, plan_, sink_size, splits_chains_ ? 1 : waiting_.size());
  const Stopwatch compiling;
  const std::unique_ptr<Program> program = plan_.target->load(backend, plan_.kernel);
  session_.compile_seconds_ += compiling.seconds();

  if (state_.is_migrated) refresh(*program);

  const Stopwatch running;
  Wave wave(store, *program, session_.threads_, session_.effort_);
  const double operations = plan_.cost_of_step() * plan_.chains * plan_.rungs * store.slots();
  slice_ =
      static_cast<int>(std::clamp(first_launch_operations / operations, 1.0, longest_first_slice));
  double last_meeting = 0;
  if (groups_.size() == 1 && !state_.running.empty()) {
    fill(wave);
    const Progress resumed = wave.progress();
    session_.notes_.push_back(
        fmt::format("the run went on from step {}, in {}", resumed.steps, resumed.phase));
  }
  for (Wishes own;;) {
    fill(wave);
    if (!wave.is_empty()) {
      const Stopwatch launch;
      const int steps = wave.tick(
          slice_, [&](std::size_t group, Outcome outcome) { retire(group, std::move(outcome)); });
      adapt_slice(steps, launch.seconds());
    }
    session_.has_unsaved_work_ = true;

    Progress progress = wave.progress();
    progress.seconds = session_.clock_.seconds();
    if (groups_.size() > 1)
      progress.fraction = static_cast<double>(retired_) /
                          static_cast<double>(std::max<std::size_t>(1, own_groups_));
    own.cancel = session_.is_cancelled_ = session_.is_cancelled_ || !session_.goes_on(progress);
    own.time_is_up = progress.seconds >= options.max_time.value_or(HUGE_VAL);
    own.save = session_.has_checkpoint() && progress.seconds >= session_.next_save_;
    own.is_done = wave.is_empty() && waiting_.empty();
    own.slice = slice_;
    const bool is_urgent =
        own.cancel || own.time_is_up || own.save || own.is_done || splits_chains_;
    if (!is_urgent && running.seconds() < last_meeting + seconds_between_meetings) continue;
    const Wishes all = agree(own);
    last_meeting = running.seconds();
    const bool is_stopping = all.cancel || all.time_is_up;
    const bool saves = session_.has_checkpoint() && (all.save || is_stopping);
    if ((saves || all.is_done) && session_.needs_witness_) state_.witness = take_witness(store);
    if (all.is_done) break;
    if (splits_chains_) slice_ = all.slice;
    if (saves) save(wave, is_stopping);
    if (all.cancel || (all.time_is_up && session_.has_checkpoint())) {
      const std::string cause = all.cancel ? "the run was stopped" : "the run reached --max-time";
      if (!session_.has_checkpoint()) throw Stopped(cause, false);
      throw Stopped(fmt::format("{}; it is saved in '{}', and the same command resumes it", cause,
                                options.checkpoint.string()),
                    true);
    }
    if (all.time_is_up && !std::exchange(session_.is_out_of_time_, true)) {
      waiting_.clear();
      wave.hurry();
    }
  }
  share_results({});
  session_.run_seconds_ += running.seconds();
}

void Session::Part::refresh(Program& program) {
  for (auto& [index, group] : state_.running) {
    const int data_set = index < groups_.size() ? groups_[index].data_set : 0;
    if (has_other_coordinates(plan_, data_set)) {
      carried_starts_[index] = positions_as_starts(group, plan_, data_set);
      continue;
    }
    if (!state_.witness.empty()) continue;  // such a target drops no constants
    if (refresh_log_densities(group, plan_, *session_.backend_, program, data_set)) continue;
    session_.refuse_checkpoint(
        "the release that saved it computed another density for this model, so its draws are "
        "wrong");
  }
  if (carried_starts_.empty()) return;
  for (const auto& [index, starts] : carried_starts_) state_.running.erase(index);
  session_.notes_.emplace_back(
      "the release that saved the run measured a parameter from a huge bound, which cost it "
      "digits, so the unfinished chains were tuned and run again");
}

void Session::Part::fill(Wave& wave) {
  for (; wave.has_room() && !waiting_.empty(); waiting_.pop_front()) {
    const std::size_t index = waiting_.front();
    Group group = groups_[index];
    group.is_spot_checked = index == 0;
    auto saved = state_.running.extract(index);
    if (!group.mistake.empty()) {
      retire(index, {.failure = bad_input(group.mistake)});
      continue;
    }
    auto starts = carried_starts_.extract(index);
    try {
      wave.admit(index, std::make_unique<Schedule>(plan_, group, *session_.backend_, make_),
                 saved ? &saved.mapped() : nullptr,
                 starts ? starts.mapped() : std::span<const double>());
    } catch (const InputError& error) {
      if (!plan_.isolates_mistakes || saved) throw;
      retire(index, {.failure = bad_input(error.what())});
    }
  }
}

void Session::Part::retire(std::size_t group, Outcome outcome) {
  state_.finished[group] = std::move(outcome);
  if (!splits_chains_ && session_.ranks_.size() > 1) unshared_.push_back(group);
  ++retired_;
}

void Session::Part::adapt_slice(int steps, double seconds) {
  if (steps == 0) return;
  const double fitting = steps * seconds_per_launch / seconds;
  if (fitting < slice_ && steps < slice_ && seconds < seconds_per_launch) return;
  slice_ = static_cast<int>(
      std::clamp(fitting, 1.0, std::min<double>(longest_slice, most_slice_growth * slice_)));
  if (slice_ > launch::cycle) slice_ -= slice_ % launch::cycle;
}

Session::Part::Wishes Session::Part::agree(const Wishes& own) {
  Wishes all;
  for (const std::string& bytes :
       session_.ranks_.gather(pack(own.cancel, own.time_is_up, own.save, own.is_done, own.slice))) {
    Wishes theirs;
    unpack(bytes, theirs.cancel, theirs.time_is_up, theirs.save, theirs.is_done, theirs.slice);
    all = {all.cancel || theirs.cancel, all.time_is_up || theirs.time_is_up,
           all.save || theirs.save, all.is_done && theirs.is_done,
           std::min(all.slice, theirs.slice)};
  }
  return all;
}

/// Brings every rank's copy of the state up to date. `running` has this rank's groups in flight.
void Session::Part::share_results(std::map<std::uint64_t, SavedGroup> running) {
  PartState news;
  news.running = std::move(running);
  const auto adopt = [&](PartState& from) {
    for (const auto& [group, outcome] : from.finished) state_.running.erase(group);
    state_.finished.merge(from.finished);
    for (auto& [group, saved] : from.running) state_.running[group] = std::move(saved);
  };
  if (splits_chains_ || session_.ranks_.size() == 1) {
    adopt(news);
  } else {
    for (const std::size_t group : std::exchange(unshared_, {}))
      news.finished.insert(state_.finished.extract(group));
    for (const std::string& bytes : session_.ranks_.gather(encode_part(news))) {
      news = decode_part(bytes);
      adopt(news);
    }
  }
  std::erase_if(state_.running,
                [&](const auto& entry) { return state_.finished.contains(entry.first); });
}

void Session::Part::save(Wave& wave, bool is_stopping) {
  const Stopwatch saving;
  std::map<std::uint64_t, SavedGroup> running;
  wave.save(running);
  share_results(std::move(running));
  if (session_.ranks_.rank() == 0) {
    is_stopping ? session_.write_checkpoint()
                : session_.try_to_write_checkpoint("the run went on after a save had failed");
  }
  session_.ranks_.gather("");  // so that no rank says "saved" before it is
  // At the default interval a large state is saved less often, so that saving stays under 1%.
  const double interval = session_.options_.checkpoint_interval;
  const double patience = interval >= Options{}.checkpoint_interval ? 100 : 1;
  session_.next_save_ = session_.clock_.seconds() + std::max(interval, patience * saving.seconds());
}

}  // namespace manychain::detail

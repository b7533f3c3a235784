#include "run/session.hpp"

#include <fmt/format.h>

#include <manychain/io.hpp>

#include "run/part.hpp"
#include "run/refresh.hpp"
#include "run/witness.hpp"
#include "support/atomic_file.hpp"
#include "support/digest.hpp"
#include "support/pack.hpp"

namespace manychain::detail {
namespace {

std::string identity_of(const Data& init) {
  std::string bytes;
  for (const std::string& name : init.names()) {
    const ArrayView view = init.at(name);
    bytes += pack(name, view.shape, std::vector<double>(view.values, view.values + view.size));
  }
  return fmt::format("starts with checksum {:x}", checksum(bytes));
}

}  // namespace

Session::Session(const Options& options)
    : options_(options), ranks_(options.communicator), threads_(thread_count(options)) {}

Binding Session::bind(const Target& target, const std::optional<std::string>& column) {
  check_options(options_);
  if (options_.device == Device::cuda) require_gpu();
  const auto check_for_stop = [this] {
    is_cancelled_ = is_cancelled_ || !goes_on({"compiling", 0, 0, clock_.seconds()});
    // With a checkpoint the run goes on for one launch, so that it has something to save.
    if (is_cancelled_ && !has_checkpoint()) throw Stopped("the run was stopped", false);
  };
  check_for_stop();
  const Stopwatch compiling;
  Binding binding = target.source().bind(column, threads_, {options_.max_time, check_for_stop});
  compile_seconds_ += compiling.seconds();
  return binding;
}

void Session::open(const Binding& binding, const PlanOn& plan_on, std::string_view command,
                   const Settings& settings) {
  DeviceChoice choice = choose_device(options_, ranks_, binding, plan_on);
  compile_seconds_ += choice.compile_seconds;
  backend_ = std::move(choice.backend);
  notes_ = std::move(choice.notes);
  if (options_.draws_on_device && (has_checkpoint() || ranks_.size() > 1)) {
    throw InputError(
        "draws_on_device cannot be used with a checkpoint or several ranks; use return_draws");
  }
  auto& identity = state_.identity;
  identity = {{"command", std::string(command)},
              {"model", binding.model_identity},
              {"data", binding.data_identity},
              {"--device", device() == Device::cuda ? "cuda" : "cpu"}};
  identity.insert(settings.begin(), settings.end());
  for (const auto& [name, value] : list_options(options_)) {
    if (identifies_run(name)) identity["--" + name] = value;
  }
  if (options_.init) identity["--init"] = identity_of(*options_.init);
  for (int rank = 0; const std::string& bytes : ranks_.gather(pack(identity))) {
    Identity theirs;
    unpack(bytes, theirs);
    if (const std::string name = first_difference(theirs, identity); !name.empty()) {
      throw InputError(fmt::format("ranks {} and {} differ in their {}; give every rank the same",
                                   rank, ranks_.rank(), name));
    }
    ++rank;
  }
  needs_witness_ = has_checkpoint() && ranks_.rank() == 0 && binding.data_identity.empty();
  if (has_checkpoint()) resume();
}

void Session::resume() {
  const std::filesystem::path& file = options_.checkpoint;
  std::string bytes;
  if (std::error_code absent; ranks_.rank() == 0) {
    check_writable(file);
    if (lock_.emplace(file).is_held_elsewhere()) {
      throw InputError(
          fmt::format("the checkpoint '{}' is in use by another run; wait for that one to end, or "
                      "name another file",
                      file.string()));
    }
    AtomicFile::remove_leftovers(file);
    if (exists(file, absent)) bytes = "+" + read_file(file, "the checkpoint", SIZE_MAX);
  }
  bytes = std::move(ranks_.gather(std::move(bytes)).front());
  next_save_ = clock_.seconds() + options_.checkpoint_interval;
  if (bytes.empty()) return;
  try {
    stored_ = StoredRun(std::string_view(bytes).substr(1));
    const Identity& saved = stored_.identity();
    if (const std::string name = first_difference(saved, state_.identity); !name.empty()) {
      throw InputError(describe_change(name, saved, state_.identity));
    }
  } catch (const InputError& error) {
    refuse_checkpoint(error.what());
  }
  notes_.push_back(fmt::format("resumed from '{}'", file.string()));
}

void Session::refuse_checkpoint(std::string_view cause) const {
  throw InputError(fmt::format(
      "cannot resume from the checkpoint '{}': {}. It is left as it is; repeat the run that saved "
      "it, or name another file to start afresh",
      options_.checkpoint.string(), cause));
}

void Session::write_checkpoint() {
  AtomicFile file(options_.checkpoint);
  file.write(encode_checkpoint(state_));
  file.commit();
  has_unsaved_work_ = false;
}

void Session::try_to_write_checkpoint(std::string_view words) {
  try {
    write_checkpoint();
  } catch (const Error& error) {
    std::string note = fmt::format("{}: {}", words, error.what());
    if (std::ranges::count(notes_, note) == 0) notes_.push_back(std::move(note));
  }
}

CommandDefaults Session::defaults(const CommandDefaults& usual, const BoundTarget& target) {
  if (stored_.parts() == 0) return state_.defaults = usual;
  try {
    const int dimension = target.info().dimension();
    state_.defaults = stored_.defaults(stored_.parts(), dimension);
    return stored_.defaults(state_.parts.size(), dimension);
  } catch (const InputError& error) {
    refuse_checkpoint(error.what());
  }
}

/// A save holds only the parts that have begun again. None is lost by that: of those that were
/// stored, all but the last are finished, and so nothing is saved before the last begins.
PartState& Session::begin_part(const Plan& plan) {
  const std::size_t index = state_.parts.size();
  try {
    state_.parts.push_back(index < stored_.parts() ? stored_.take(index, plan) : PartState{});
  } catch (const InputError& error) {
    refuse_checkpoint(error.what());
  }
  state_.parts.back().defaults = plan.resolved;
  return state_.parts.back();
}

std::vector<Outcome> Session::run(const Plan& plan, std::span<const Group> groups,
                                  const MakeStrategy& make) {
  PartState& part = begin_part(plan);
  if (part.is_migrated && !part.witness.empty() && has_other_coordinates(plan, 0)) {
    part.witness.clear();  // the rounding of its points cannot be repeated
    notes_.emplace_back(
        "a huge bound prevents the check that the saved run had the same log-density");
  }
  if (const std::string change = check_witness(part.witness, plan, *backend_); !change.empty()) {
    refuse_checkpoint(change);
  }
  if (part.finished.size() < groups.size()) Part(*this, part, plan, groups, make).run();

  std::vector<Outcome> outcomes(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto finished = part.finished.find(i);
    if (finished == part.finished.end()) {
      outcomes[i].failure = never_began();
    } else {
      outcomes[i] =
          has_checkpoint() ? finished->second : std::move(part.finished.extract(finished).mapped());
    }
  }
  return outcomes;
}

void Session::close(RunInfo& info, std::int64_t chains) {
  if (has_checkpoint() && has_unsaved_work_ && ranks_.rank() == 0) {
    try_to_write_checkpoint("the finished run was not saved");
  }
  info.device = device() == Device::cuda ? "cuda" : "cpu";
  info.device_name = backend_->name();
  if (ranks_.size() > 1) info.device_name += fmt::format(" on each of {} ranks", ranks_.size());
  info.chains = chains;
  info.options = list_options(options_);
  info.notes.insert(info.notes.begin(), notes_.begin(), notes_.end());
  double steps = 0, seconds = 0;
  for (const std::string& bytes :
       ranks_.gather(pack(effort_.sampling_steps, effort_.sampling_seconds))) {
    Effort effort;
    unpack(bytes, effort.sampling_steps, effort.sampling_seconds);
    steps += effort.sampling_steps;
    seconds = std::max(seconds, effort.sampling_seconds);
  }
  if (steps > 0) info.steps_per_second = steps / seconds;
  info.seconds = {compile_seconds_, std::max(0.0, run_seconds_ - seconds), seconds,
                  effort_.host_seconds, clock_.seconds()};
}

}  // namespace manychain::detail
